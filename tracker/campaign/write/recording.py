"""The commands that record what happens in play. Each is one transaction, with an event for each character."""

from collections.abc import Mapping
from typing import Any, Unpack

from tracker.campaign.answers import Recorded
from tracker.campaign.read import sessions
from tracker.campaign.read.who import Chosen, Rolls, Who, rolls_by_character
from tracker.campaign.write.draft import moment_at
from tracker.campaign.write.recurring import mind_the_threat
from tracker.campaign.write.work import Deciding, Decision, Options, Placed
from tracker.errors import Refusal
from tracker.rules import dice, limits
from tracker.rules.clock import parse_duration
from tracker.rules.events import Checked, Measured, Settled
from tracker.rules.system import UNTYPED

Amount = int | str
Duration = int | str


def _lower(word: str | None) -> str | None:
    return word and word.lower()


class Recording(Deciding):
    def record(self, kind: str, who: Who, inputs: Mapping[str, Any], **options: Unpack[Placed]) -> Recorded:
        """Any plain event of the campaign's game system, by its kind and fields. The methods below are its callers."""
        with self._deciding(options, kind) as decision:
            self._for_each(decision, kind, decision.choose(who), inputs)
            return decision.finish()

    def _for_each(self, decision: Decision, kind: str, chosen: list[Chosen], inputs: Mapping[str, Any]) -> None:
        cls = self.system.event_type(kind)
        if cls not in self.system.rules or issubclass(cls, Settled) or kind in ("character-add", "rules-set"):
            raise Refusal(f"`{kind}` is not a plain event of a character's.", "It has a method of its own.")
        for name in inputs.keys() & UNTYPED:
            raise Refusal(f"`{name}` is filled in by the program, when it rolls the dice.", "Leave it out.")
        rolls = rolls_by_character(chosen, inputs.get("roll"))
        for one in chosen:
            given = dict(inputs)
            if issubclass(cls, Checked):
                given |= dice.check(self.dice, rolls.get(one.member.who))
            if issubclass(cls, Measured):
                given |= dice.amount(self.dice, inputs.get("amount"))
            decision.add(one, self.system.event(kind, given))
            if one.state.dead or one.state.retired:
                decision.draft.notices.append(f"{one.member.name} is {'dead' if one.state.dead else 'retired'}.")

    def _ending(self, kind: str, who: Who | None, inputs: Mapping[str, Any], options: Placed) -> Recorded:
        """A command that ends something: those of a group who do not have it are passed over."""
        with self._deciding(options, kind) as decision:
            event, chooser = self.system.event(kind, inputs), decision.chooser
            if who is None:
                chosen = [one for one in chooser.in_play() if not self.system.objection(one.state, event)]
                if not (chosen := chooser.without(chosen, decision.exclude)):
                    raise Refusal("Nobody is fighting.", "`battle start` begins a battle.")
            else:
                chosen = decision.willing(decision.choose(who), event)
            for one in chosen:
                decision.add(one, event)
            return decision.finish()

    def fright(
        self,
        who: Who,
        threat: str = "",
        *,
        roll: Rolls = None,
        mod: int = 0,
        fighting: bool = False,
        touched: bool = False,
        dark: bool = False,
        alone: bool = False,
        forewarned: int = 0,
        sure: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """A threat that is a player character's name is taken for a slip, unless the caller is `sure`."""
        with self._deciding(options, "fright") as decision:
            circumstances = {"fighting": fighting, "touched": touched, "dark": dark, "alone": alone}
            inputs = {"threat": threat, "roll": roll, "mod": mod, "forewarned": forewarned, **circumstances}
            self._for_each(decision, "fright", decision.choose(who), inputs)
            if key := limits.folded(threat):
                mind_the_threat(decision, key, sure)
            return decision.finish()

    def injure(
        self,
        who: Who,
        amount: Amount,
        *,
        dr: int | None = None,
        major: bool = False,
        direct: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        inputs = {"amount": amount, "dr": dr, "major": major or None, "direct": direct or None}
        return self.record("injure", who, inputs, **options)

    def spend(self, who: Who, amount: Amount, pool: str, **options: Unpack[Placed]) -> Recorded:
        return self.record("spend", who, {"amount": amount, "pool": pool.lower()}, **options)

    def lose(self, who: Who, amount: Amount, pool: str, **options: Unpack[Placed]) -> Recorded:
        return self.record("lose", who, {"amount": amount, "pool": pool.lower()}, **options)

    def scar(self, who: Who, amount: Amount, **options: Unpack[Placed]) -> Recorded:
        return self.record("scar", who, {"amount": amount}, **options)

    def heal(self, who: Who, amount: Amount, pool: str | None = None, **options: Unpack[Placed]) -> Recorded:
        return self.record(
            "heal", who, {"amount": amount, "pool": _lower(pool) or self.system.pool_names[0]}, **options
        )

    def set_pool(self, who: Who, pool: str, to: int, **options: Unpack[Placed]) -> Recorded:
        return self.record("set", who, {"pool": pool.lower(), "to": to}, **options)

    def rest(
        self,
        duration: Duration,
        who: Who = "party",
        *,
        noisy: bool = False,
        tense: bool = False,
        wait: bool = True,
        **options: Unpack[Placed],
    ) -> Recorded:
        with self._deciding(options, "rest") as decision:
            seconds = self.calendar.span(duration, decision.timeline.time(decision.moment.position))
            self._for_each(decision, "rest", decision.choose(who), {"seconds": seconds, "noisy": noisy, "tense": tense})
            if wait and not decision.moment.backdated:
                self._pass(decision, seconds)
            return decision.finish()

    def wait(self, duration: Duration, **options: Unpack[Options]) -> Recorded:
        with self._deciding(options, "wait") as decision:
            self._pass(decision, self.calendar.span(duration, decision.timeline.clock))
            return decision.finish()

    def _pass(self, decision: Decision, seconds: int) -> None:
        decision.add(
            None,
            self.system.event("wait", {"seconds": seconds}),
            moment_at(decision.timeline, decision.timeline.clock + seconds),
        )

    def indulge(self, who: Who, what: str = "", **options: Unpack[Placed]) -> Recorded:
        return self.record("indulge", who, {"what": what}, **options)

    def enter_dread(self, who: Who = "party", place: str = "", **options: Unpack[Placed]) -> Recorded:
        return self.record("dread-enter", who, {"place": place}, **options)

    def leave_dread(self, who: Who = "party", **options: Unpack[Placed]) -> Recorded:
        return self._ending("dread-leave", who, {}, options)

    def start_battle(self, who: Who = "party", **options: Unpack[Placed]) -> Recorded:
        return self.record("battle-start", who, {}, **options)

    def end_battle(self, who: Who | None = None, *, extra: int = 0, **options: Unpack[Placed]) -> Recorded:
        return self._ending("battle-end", who, {"extra": extra}, options)

    def waive(self, who: Who, kind: str | None = None, **options: Unpack[Placed]) -> Recorded:
        return self._ending("waive", who, {"check": _lower(kind)}, options)

    def fugue(self, who: Who, **options: Unpack[Placed]) -> Recorded:
        return self.record("fugue", who, {}, **options)

    def strain(self, who: Who, *, roll: Rolls = None, mod: int = 0, **options: Unpack[Placed]) -> Recorded:
        return self.record("strain", who, {"roll": roll, "mod": mod}, **options)

    def check(
        self,
        who: Who,
        kind: str,
        target: int | None = None,
        *,
        roll: Rolls = None,
        mod: int = 0,
        **options: Unpack[Placed],
    ) -> Recorded:
        return self.record("check", who, {"check": kind.lower(), "target": target, "roll": roll, "mod": mod}, **options)

    def add_condition(
        self,
        who: Who,
        name: str,
        mods: Mapping[str, int] | None = None,
        duration: Duration | None = None,
        **options: Unpack[Placed],
    ) -> Recorded:
        seconds = None if duration is None else parse_duration(duration)
        return self.record("condition-add", who, {"name": name, "mods": mods, "seconds": seconds}, **options)

    def remove_condition(self, who: Who, name: str, **options: Unpack[Placed]) -> Recorded:
        return self._ending("condition-remove", who, {"name": name}, options)

    def set_rule(self, name: str, value: str | int, **options: Unpack[Options]) -> Recorded:
        return self._campaign_event("rules-set", {"name": name.lower(), "value": str(value).lower()}, options)

    def note(self, text: str, **options: Unpack[Options]) -> Recorded:
        return self._campaign_event("note", {"text": text}, options)

    def _campaign_event(self, kind: str, inputs: Mapping[str, Any], options: Options) -> Recorded:
        with self._deciding(options, kind) as decision:
            decision.add(None, self.system.event(kind, inputs))
            return decision.finish()

    def start_session(self, title: str = "", **options: Unpack[Options]) -> Recorded:
        with self._deciding(options, "session-start") as decision:
            if sessions.one_is_open(decision.timeline):
                number = len(sessions.Sessions(decision.chooser.view))
                raise Refusal(f"Session {number} is still open.", "`session end` closes it.")
            decision.add(None, self.system.event("session-start", {"title": title}))
            return decision.finish()

    def end_session(self, **options: Unpack[Options]) -> Recorded:
        with self._deciding(options, "session-end") as decision:
            if not sessions.one_is_open(decision.timeline):
                raise Refusal("No session is open.", "`session start` opens one.")
            event = self.system.event("session-end", {})
            decision.add(None, event)
            for one in decision.chooser.in_play():
                if one.state.npc:
                    decision.draft.shared_notices += [
                        (n, one.member.name) for n in self.system.advice(one.state, event)
                    ]
            return decision.finish()
