"""What each event does in a rulebook's game."""

import re
from functools import partial
from hashlib import sha256
from typing import Any

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import lists, owed, pools, resting, turns
from tracker.rules.character import Character
from tracker.rules.definitions import Occasion
from tracker.rules.dice import Dice
from tracker.rules.formulas import cut, key_of, plain_name
from tracker.rules.lists import SKILL
from tracker.rules.repeat_events import Repeated
from tracker.rules.rulebook.book import Deed, Rulebook, Test
from tracker.rules.rulebook.events import Attempted, Resolved
from tracker.rules.rulebook.runner import Run, Triggered
from tracker.rules.system import GameSystem
from tracker.rules.trace import Check, Trace, Verdict


class Figure(Character):
    # Which of the campaign's rulebooks holds: see `digest`. It is empty for the one that the campaign began with.
    book: str = ""
    # The stats and traits that have been given, by key.
    scores: dict[str, int] = {}
    # The latest action whose roll is owed: its event, its inputs and its score. The result applies right after it.
    call: tuple[int, dict[str, int], str] | None = None


def digest(text: tuple[str, ...]) -> str:
    return sha256("\n".join(text).encode()).hexdigest()[:16]


class Rules(GameSystem[Figure]):
    """A part of `RulebookGame`."""

    # By digest.
    books: dict[str, Rulebook]

    def join(self, c: Figure, event: ev.CharacterAdded, number: int, trace: Trace | None) -> None:
        c.join(event.name, event.npc, number)
        c.scores = {key_of(name): value for name, value in event.sheet.items()}
        pools.refresh(self, c)
        defined = self.definitions(c)
        for name, value in event.pools.items():
            if name in defined.pools:
                pools.put(c, defined, defined.pools[name], value)
        self._on_sheet(c, number, trace)

    def edit(self, c: Figure, event: ev.SheetEdited, number: int, trace: Trace | None) -> None:
        c.scores |= {key_of(name): value for name, value in event.sheet.items()}
        pools.refresh(self, c, resize=True)
        self._on_sheet(c, number, trace)

    def _on_sheet(self, c: Figure, number: int, trace: Trace | None) -> None:
        if not (script := self.books[c.book].on.get("sheet")):
            return
        # Without its conditions a pool may seem full, and must not lose its count for that.
        held, counts, c.conditions = c.conditions, c.counts.copy(), {}
        if held:
            pools.work_out_again(self, c, with_maxima=True)
        # What it reads is on the sheet, and would only clutter the answer.
        first = len(trace.asides) if trace else 0
        Triggered(script)(self, c, Occasion(number), trace, {})
        if trace:
            trace.asides[first:] = [
                one for one in trace.asides[first:] if one.value is None or one.label in ("", *script.sets)
            ]
        if held:
            c.conditions, c.counts = c.conditions | held, counts
            pools.refresh(self, c)

    def set_book(self, c: Figure, event: ev.RulebookSet, number: int, trace: Trace | None) -> None:
        carried = [key for pool in pools.definitions_of(self, c).pools.values() for key in (pool.key, pool.max_key)]
        c.book = digest(event.text)
        if c.name:
            c.numbers = {key: c.numbers[key] for key in carried if key in c.numbers}
            pools.refresh(self, c, resize=True)

    def set_rule(self, c: Figure, event: ev.RuleSet, number: int, trace: Trace | None) -> None:
        """The one house rule is the length of a round, and that is read when a round is recorded."""

    def start_battle(self, c: Figure, event: turns.BattleStarted, number: int, trace: Trace | None) -> None:
        turns.start_battle(c, event, number, trace)
        resting.cut_short(c, trace)

    def take_turn(self, c: Figure, event: turns.TurnTaken, number: int, trace: Trace | None) -> None:
        turns.begin_turn(c, event, number, self.initiative(c))
        if c.in_turns and (script := self.books[c.book].on.get("turn")) and not self.why_out(c):
            Triggered(script)(self, c, Occasion(number), trace, {})

    # Actions.

    def act(self, c: Figure, event: Any, number: int, trace: Trace | None) -> None:
        """The event may be from another text of the rulebook, and any input that it lacks counts as 0."""
        book = self.books[c.book]
        if not ((action := book.actions.get(event.inputs.name)) and c.numbers):
            return _lie_idle(trace)
        names, score = {}, ""
        for key in action.keys:
            names[key] = +getattr(event, key, 0)  # A flag is 1 or 0.
        if action.is_plain and not (trace or c.own_pools or c.rested):
            # Most of a rebuild is this, and it has only its script to run.
            run = Run(self, c, book.defined, number, 1, None, None, False, False, [action.does])
            action.does.run(run, c.numbers, c.conditions, names)
            return None
        if action.inputs.score:
            if (value := self.score(c, score := getattr(event, "score", "") or "0")) is None:
                return _lie_idle(trace)
            names["score"] = value
        if thrown := action.inputs.dice:
            names["mod"] = getattr(event, "mod", 0)
        if thrown and not (isinstance(event, Attempted) and thrown.low <= event.roll <= thrown.high):
            c.call = number, names, score
            c.owe(action.inputs.name, number, step=0)
        else:
            names |= {"roll": event.roll} if thrown else {}
            self._perform(c, action, names, score, Occasion(number), trace)
        if c.rested:
            pools.stand_between_rests(c)
        return None

    def settle(self, c: Figure, event: Resolved, number: int, trace: Trace | None) -> None:
        action = self.books[c.book].actions.get(event.check)
        thrown = action.inputs.dice if action else None
        if not (action and thrown and thrown.low <= event.roll <= thrown.high and (due := owed.take(c, event))):
            return _lie_idle(trace)
        _, given, score = c.call if c.call and not due.step and c.call[0] == event.cause else (0, {}, "")
        extra = event.extra | {key_of(name): event.die or 0 for name, _ in action.inputs.extra[:1]}
        names = given | {key: extra[key] for key in extra if key in action.keys}
        names |= {"roll": event.roll, "mod": given.get("mod", 0) + event.mod}
        if trace and due.through:
            trace.remark(due.repeat.name if due.repeat else "rest", *dict.fromkeys(due.sources[1:]))
        return self._perform(c, action, names, score, Occasion(event.cause or number, due.step + 1), trace)

    def _as_check(self, c: Figure, words: str) -> tuple[Deed, dict[str, int], str] | None:
        """The action `check` with its inputs and its score, from what would follow `check WHO`."""
        action = self.books[c.book].actions.get("check")
        if not (action and action.test):
            return None
        flags = [word[2:] for word in words.split() if word.startswith("--")]
        rest = [word for word in words.split() if not word.startswith("--")]
        cut_at = len(rest) - len(action.inputs.amounts)
        score, amounts = "-".join(rest[:cut_at]), rest[cut_at:]
        if cut_at < 0 or bool(score) != action.inputs.score or not {*flags} <= dict(action.inputs.flags).keys():
            return None
        if not all(re.fullmatch("[0-9]{1,5}", amount) for amount in amounts):
            return None
        names = {key_of(name): int(amount) for name, amount in zip(action.inputs.amounts, amounts, strict=True)}
        names |= dict.fromkeys(map(key_of, flags), 1) | {"mod": 0}
        if score:
            try:
                named, names["mod"] = lists.with_modifier(score, partial(self.score_or_skill, c))
            except Refusal:
                return None
            if not named or (value := self.score(c, named)) is None:
                return None
            score, names["score"] = named, value
        return action, names, score

    def resistance(self, c: Figure, words: str) -> dict[str, Dice]:
        if not (found := self._as_check(c, words)) or not (inputs := found[0].inputs).dice:
            return {}
        return {"roll": inputs.dice} | {key_of(name): own for name, own in inputs.extra}

    def check_in_full(self, c: Figure, words: str) -> str:
        if not (found := self._as_check(c, words)) or not found[2]:
            return words
        action, names, score = found
        amounts = (str(names[key_of(name)]) for name in action.inputs.amounts)
        return " ".join([f"{score}{names['mod']:+}", *amounts, *(w for w in words.split() if w.startswith("--"))])

    def resists(self, c: Figure, words: str, result: Repeated, trace: Trace | None) -> bool:
        """The check is only judged. What its action `does` is left out."""
        found = self._as_check(c, words)
        assert found
        action, given, score = found
        assert action.test
        names = result.extra | given | {"roll": result.roll, "mod": given["mod"] + result.mod}
        run = Run.of(self, c, Occasion(result.condition), trace)
        run.scripts.append(action.does._replace(names=(key_of(score),) * bool(score), conditions=()))
        self._judge(c, run, action, action.test, names, score)
        return bool(names["passed"])

    def score_or_skill(self, c: Figure, typed: str) -> str | None:
        """The whole name of a score, or of the skill that it finds."""
        if self.score(c, typed) is not None:
            return typed
        skill = lists.find(typed, c.listed(SKILL))
        return skill and plain_name(skill)

    def score(self, c: Figure, name: str) -> int | None:
        """How much a stat, a value, a pool, a skill or a number is, or None if it is none of those."""
        if name.removeprefix("-").isdecimal():
            return cut(int(name))
        defined, key = pools.definitions_of(self, c), key_of(name)
        known = (
            key in self.books[c.book].defaults or name in defined.values or key.removeprefix("max_") in defined.by_key
        )
        if known and not (c.veiled and key in defined.secret):
            return c.numbers.get(key)
        return next((int(level) for skill, level in c.listed(SKILL).items() if plain_name(skill) == name), None)

    def _perform(
        self, c: Figure, action: Deed, names: dict[str, int], score: str, occasion: Occasion, trace: Trace | None
    ) -> None:
        run = Run.of(self, c, occasion, trace)
        if score:
            # What the score is made of is among what the outcome draws on.
            run.scripts.append(action.does._replace(names=(key_of(score),), conditions=()))
        if action.test:
            self._judge(c, run, action, action.test, names, score)
        if trace:
            run.explain(action.does, names)
            run.mark_secrecy()
        else:
            run.value(action.does, names)

    def _judge(self, c: Figure, run: Run, action: Deed, test: Test, names: dict[str, int], score: str) -> None:
        trace, given = run.trace, names.pop("mod")
        mod = given + c.mods.get(key_of(action.inputs.name), 0)
        target = plain = run.value(test.target, names)
        bonus = run.value(test.bonus, names) if test.bonus else 0
        target, bonus = (target, cut(bonus + mod)) if test.passes == "over" else (cut(target + mod), bonus)
        names["target"], total = target, names["roll"] + bonus
        if isinstance(test.passes, str):
            passed = total >= target if test.passes == "over" else total <= target
        else:
            passed = bool(run.value(test.passes, names))
        names |= {"passed": int(passed), "margin": cut(abs(total - target))}
        names["critical"] = critical = int(bool(test.critical and run.value(test.critical, names)))
        if not trace:
            return
        verdict: Verdict = "passed" if passed else "critical" if critical else "failed"
        trace.check = Check(target, verdict, names["margin"])
        trace.best, trace.bonus = bool(passed and critical), bonus
        if run.read is not None:
            self._explain_check(c, run, trace, action, names, score, plain, given)

    def _explain_check(
        self, c: Figure, run: Run, trace: Trace, action: Deed, names: dict[str, int], score: str, plain: int, given: int
    ) -> None:
        """The target is one term, under its own name if it has one. Whatever else was read stands beside it."""
        assert action.test and run.read is not None
        book, target, read = self.books[c.book], action.test.target, dict(run.read)
        bare = (
            target.names[0]
            if target.size == 1 and target.names
            else key_of(score) * (target.size == 1 and plain == names.get("score"))
        )
        if score and not score.lstrip("-").isdecimal():
            read[key_of(score)] = names["score"]
        own = run.drawn_on() + tuple(held.source for held in c.conditions_on(action.inputs.name))
        trace.term(book.title_of(bare.replace("_", "-")) if read.pop(bare, None) is not None else "target", plain, *own)
        trace.asides += run.as_reasons(read)
        for held in c.conditions_on(action.inputs.name):
            trace.term(held.name, held.mods[action.inputs.name], held.source)
        trace.term("modifier", given)


def _lie_idle(trace: Trace | None) -> None:
    if trace:
        trace.idle = True
