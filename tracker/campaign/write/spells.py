"""A spell's conditions are recorded beside its casting, and are undone, redone, hidden and revealed with it."""

from itertools import pairwise

from tracker.campaign.write.draft import Draft
from tracker.history.family import Family
from tracker.history.record import Record
from tracker.history.told import Audience
from tracker.rules.events import ConditionAdded


def _conditions(draft: Draft, cast: Family) -> list[Family]:
    """As the command has left them so far. There are none for an event of another kind."""
    timeline, first = draft.timeline, cast.records[0]
    action = timeline.system.actions.get(first.kind.partition(".")[0])
    if not (action and (second := ConditionAdded if action.renews else action.second)):
        return []
    together = timeline.log.command(first.command, timeline.upto)
    return list(map(draft.latest, timeline.families(r for r in together if r.is_a(second)).values()))


def undo_with(draft: Draft, cast: Family, version: Record) -> None:
    """That version has just been undone."""
    for family in _conditions(draft, cast):
        while (now := draft.latest(family)).holds and (
            version.id == version.origin or now.current.command == version.command
        ):
            draft.undo(family)


def redo_with(draft: Draft, cast: Family, version: Record) -> None:
    """That version has just been redone. What had been undone before it, on its own, stays undone."""
    undone_by = _undos(cast, version.id)[-1:]
    for family in _conditions(draft, cast):
        for number in family.versions:
            now = draft.latest(family)
            if _undos(now, number)[-1:] == undone_by and now.holds == now.replaces.get(number, 0):
                draft.redo(now, number)


def _undos(family: Family, number: int) -> list[int]:
    """The commands that took a version out of force."""
    pairs = pairwise(family.records)
    return [after.command for before, after in pairs if before.holds == number and after.holds < number]


def hide_with(draft: Draft, cast: Family, only_for: Audience | None) -> None:
    for family in _conditions(draft, cast):
        version = family.current
        if family.holds and version.only_for != only_for:
            entry = draft.entry(version)
            draft.amend(family, entry.event, version.who, entry.position, version.note, only_for)
