"""Settling the rolls that are owed."""

from typing import Unpack

from tracker.campaign.answers import Recorded
from tracker.campaign.read.who import Chosen, Rolls, Who, rolls_by_character
from tracker.campaign.write.draft import Moment
from tracker.campaign.write.work import Deciding, Decision, Placed
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.history.record import FIRST, Position, at_slot, just_before, slot_of
from tracker.history.settle import oldest, settle
from tracker.rules.character import Owed
from tracker.rules.inputs import either, listed


class Rolling(Deciding):
    def roll(
        self,
        who: Who,
        kind: str | None = None,
        *,
        roll: Rolls = None,
        die: int | None = None,
        mod: int = 0,
        **options: Unpack[Placed],
    ) -> Recorded:
        """A typed roll or die settles the oldest roll owed. Whoever has neither rolls until they owe none."""
        with self._deciding(options, "roll") as decision:
            if kind:
                self.system.known("kind of roll", kind := kind.lower(), self.system.rolls)
            kinds = [kind] if kind else list(self.system.rolls)
            chosen = decision.choose(who)
            typed = rolls_by_character(chosen, roll)
            if die is not None and len(chosen) > 1:
                raise Refusal("One die cannot stand for several characters.", "Settle them one at a time.")
            for done, one in enumerate(chosen):
                if decision.draft.records:
                    self.progress("Rolling", done, len(chosen))
                first = oldest(one.state, kinds)
                if one.member.who in typed or die is not None:
                    owed = self._only_kind(one, kinds, first)
                    event = self.system.result(owed, self.dice, typed.get(one.member.who), die, mod)
                    decision.add(one, event, _beside(owed.cause, _due_at(decision, owed)))
                elif first:
                    self._roll_all(decision, one, first, kinds, mod)
            if not decision.draft.records:
                raise _nothing_owed(chosen, kinds)
            return decision.finish()

    def _only_kind(self, one: Chosen, kinds: list[str], first: Owed | None) -> Owed:
        if not first:
            raise _nothing_owed([one], kinds)
        if len(owed := [kind for kind in kinds if oldest(one.state, [kind])]) > 1:
            raise Refusal(f"{one.member.name} owes rolls of several kinds.", f"Say which: --kind {either(owed)}.")
        return first

    def _roll_all(self, decision: Decision, one: Chosen, first: Owed, kinds: list[str], mod: int) -> None:
        timeline, until = decision.timeline, decision.moment.position
        start = timeline.fold_to(one.member, just_before(_due_at(decision, first)))
        # A result may keep an earlier roll from lapsing, so the pass starts before that one too.
        if earlier := oldest(start.state, list(self.system.lapsing)):
            start = timeline.fold_to(one.member, just_before(_due_at(decision, earlier)))
        base, ahead = start.snapshot(), timeline.ahead(one.member.who, start, until)
        for entry in settle(
            lambda: Fold(timeline.shared, base),
            ahead,
            until,
            kinds,
            lambda owed: self.system.result(owed, self.dice, None, None, mod),
        ):
            decision.add(one, entry.event, _beside(entry.cause, entry.position))


def _due_at(decision: Decision, owed: Owed) -> Position:
    timeline = decision.timeline
    if owed.cause:
        return timeline.retimes.position(timeline.family(owed.cause).current)
    return at_slot(timeline.retimes.timescale.first(owed.time), FIRST)


def _beside(cause: int, due: Position) -> Moment:
    return Moment(due[0], f"{due[1]}.{FIRST}.") if cause else Moment(*at_slot(slot_of(due), f"{FIRST}."))


def _nothing_owed(chosen: list[Chosen], kinds: list[str]) -> Refusal:
    names, what = listed([one.member.name for one in chosen]), f"{kinds[0]} roll" if len(kinds) == 1 else "roll"
    return Refusal(f"No {what} is owed by {names}.", "`status` shows what is owed, and `check` records any other roll.")
