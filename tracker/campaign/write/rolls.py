"""Settling the rolls that are owed."""

from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.selection import Chosen
from tracker.campaign.read.spoken import rolls_by_character
from tracker.campaign.write.draft import Moment
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.history.record import FIRST, Position, at_slot, just_before, slot_of
from tracker.history.settle import Known, Roller, oldest, settle
from tracker.rules.character import Character, Owed
from tracker.rules.events import Event, Settled, Values
from tracker.rules.limits import folded
from tracker.rules.repeat_events import REPEAT, Repeated
from tracker.rules.words import either, listed


def roll(work: UnitOfWork, cls: type[Settled], chosen: list[Chosen], values: Values) -> None:
    """Typed dice settle the oldest roll owed. Whoever has none rolls until they owe nothing."""
    system, kind = work.system, str(values.get("check", ""))
    condition = kind not in system.rolls and any(_condition(o) == folded(kind) for c in chosen for o in c.state.owed)
    if kind and not condition:
        system.known("kind of roll", kind, system.rolls)
    kinds = [REPEAT if condition else kind] if kind else list(system.rolls)
    typed = rolls_by_character([one.member for one in chosen], values.get("roll"))
    other_dice = values.keys() - {"check", "roll", "mod"}
    if other_dice and len(chosen) > 1:
        raise Refusal(f"One {min(other_dice)} cannot stand for several characters.", "Settle them one at a time.")

    def wanted(owed: Owed) -> bool:
        return not condition or _condition(owed) == folded(kind)

    def result(state: Character, owed: Owed, total: object = None) -> Event:
        given = {**values, "check": owed.check, "cause": owed.cause, "roll": total}
        if owed.check == REPEAT and owed.repeat:
            resistance = system.game.resistance(state, owed.repeat.resist) if owed.repeat.resist else {}
            return system.event(Repeated, Repeated.thrown_for(owed, resistance, given, work.dice))
        given |= scripting.result_of(state, owed) if (scripting := system.game.scripting) else {}
        return system.event(cls, cls.with_dice(given, work.dice))

    for done, one in enumerate(chosen):
        if work.draft.records:
            work.timeline.progress("Rolling", done, len(chosen))
        first = oldest(one.state, kinds, wanted)
        if one.member.who in typed or other_dice:
            owed = _called_out(work, one, _only_kind(one, kinds, first, wanted))
            due = _due_at(work, owed)
            # The dice are those of the rulebook, and of the sheet, that held then.
            state = work.timeline.state(one.member, due) if system.game.scripting or owed.repeat else one.state
            work.add(one, result(state, owed, typed.get(one.member.who)), _beside(owed.cause, due))
        elif first:
            _roll_all(work, one, first, kinds, result, wanted)
    if not work.draft.records:
        raise _nothing_owed(chosen, kinds)


def _condition(owed: Owed) -> str | None:
    """Its name, for a repeat's roll."""
    return folded(owed.repeat.name) if owed.repeat and owed.check == REPEAT else None


def _only_kind(one: Chosen, kinds: list[str], first: Owed | None, wanted: Known) -> Owed:
    if not first:
        raise _nothing_owed([one], kinds)
    owed = [o for kind in kinds for o in one.state.owed if o.check == kind and wanted(o)]
    if len(names := list(dict.fromkeys(_condition(o) or o.check for o in owed))) > 1:
        raise Refusal(f"{one.member.name} owes rolls of several kinds.", f"Say which: --kind {either(names)}.")
    return first


def _called_out(work: UnitOfWork, one: Chosen, first: Owed) -> Owed:
    """Typed dice are for the oldest call that the player knows of or, with --secret, that they do not.

    With --private they are for the oldest that is private to that audience.
    """
    if first.step:
        return first
    draft, shared = work.draft, Secrecy(work.timeline)
    theirs = Secrecy(work.timeline, draft.audience or (work.player.plays if work.player else (one.member.who,)))

    def is_meant(owed: Owed) -> bool:
        if draft.audience:
            return shared.hides_event(owed.cause) and not theirs.hides_event(owed.cause)
        return theirs.hides_event(owed.cause) == draft.secret

    return oldest(one.state, [first.check], is_meant) or first


def _roll_all(work: UnitOfWork, one: Chosen, first: Owed, kinds: list[str], result: Roller, wanted: Known) -> None:
    timeline, until = work.timeline, work.moment.position
    start = timeline.fold_to(one.member, just_before(_due_at(work, first)))
    # A result may keep an earlier roll from lapsing, so the pass starts before that one too.
    if earlier := oldest(start.state, list(work.system.lapsing)):
        start = timeline.fold_to(one.member, just_before(_due_at(work, earlier)))
    base, ahead = start.snapshot(), timeline.ahead(one.member.who, start, until)

    def known(owed: Owed) -> bool:
        """A player rolls none that is secret. A number past the log's end is a result of this very command."""
        return wanted(owed) and all(n > timeline.upto or work.chooser.view.shows(n) for n in owed.sources)

    for entry in settle(lambda: Fold(timeline.shared, base), ahead, until, kinds, result, known):
        work.add(one, entry.event, _beside(entry.cause, entry.position))


def _due_at(work: UnitOfWork, owed: Owed) -> Position:
    timeline = work.timeline
    if owed.cause:
        return timeline.retimes.position(timeline.family(owed.cause).current)
    return at_slot(timeline.retimes.timescale.first(owed.time), FIRST)


def _beside(cause: int, due: Position) -> Moment:
    return Moment(due[0], f"{due[1]}.{FIRST}.") if cause else Moment(*at_slot(slot_of(due), f"{FIRST}."))


def _nothing_owed(chosen: list[Chosen], kinds: list[str]) -> Refusal:
    names = listed([one.member.name for one in chosen])
    what = f"{kinds[0]} roll" if len(kinds) == 1 else "roll"
    return Refusal(f"No {what} is owed by {names}.", "`status` shows what is owed, and `check` records any other roll.")
