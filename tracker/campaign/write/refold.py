"""What a correction does to each character's timeline. Nothing here changes the draft or the database."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from tracker.campaign.state import projections
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.effects import Folded
from tracker.errors import Refusal
from tracker.history.fold import STRIDE, Fold, Snapshot
from tracker.history.record import CAMPAIGN, END, Entry, Position, Record, at_slot
from tracker.history.refold import Orphan, Refold, Revision
from tracker.store.cache import Member


class Refolded(NamedTuple):
    folded: Folded
    # The two folds, side by side.
    refold: Refold
    # Their events that come into force.
    added: list[Record]


class _Touch(Struct):
    """Where a draft changes one character's timeline."""

    positions: list[Position] = []
    added: list[Record] = []
    retimed: dict[int, Entry | None] = {}


def refold(draft: Draft, after: Timeline) -> dict[int, Refolded]:
    touches: dict[int, _Touch] = defaultdict(_Touch)
    everywhere = [*_find_events(draft, touches), *_find_retimed(draft, touches)]
    before, members = draft.timeline, dict(draft.members)
    for member in before.cache.busy(min(everywhere)[0], END[0]) if everywhere else ():
        if member.who <= before.upto and (member.head.position > min(everywhere) or before.is_past):
            members[member.who] = member
            touches[member.who].positions += everywhere
    if sessions := [draft.retimes.position(record) for record in draft.session_starts()]:
        for member in before.cache.busy(min(sessions)[0], END[0]):
            behind = member.who <= before.upto and (member.head.position > min(sessions) or before.is_past)
            if behind and before.system.thaw(member.state).by_session:
                members[member.who] = member
                touches[member.who].positions += sessions
    starts = ((who, min(touch.positions)) for who, touch in touches.items() if who <= before.upto)
    before.prefetch_folds({who: at for who, at in starts if who not in members or at <= members[who].head.position})
    members |= {member.who: member for member in before.cache.members(touches.keys() - members.keys())}
    return {who: _refold_one(draft, after, who, members.get(who), touch) for who, touch in touches.items()}


def _find_events(draft: Draft, touches: Mapping[int, _Touch]) -> list[Position]:
    """Notes the events that come and go. Returns the positions of those that touch everyone."""
    everywhere: list[Position] = []
    causes: dict[int, Position] = {}
    for record in [*draft.added.values(), *draft.dropped.values()]:
        if draft.is_setting(record):
            everywhere.append(draft.retimes.position(record))
        elif record.who != CAMPAIGN and not (
            draft.retimes.is_lost(record.id) and draft.timeline.retimes.is_lost(record.id)
        ):
            if record.cause and record.cause not in causes:
                causes[record.cause] = draft.timeline.applies_at(record)
            touches[record.who].positions.append(causes.get(record.cause) or draft.retimes.position(record))
            if record.id in draft.added:
                touches[record.who].added.append(record)
    return everywhere


def _find_retimed(draft: Draft, touches: Mapping[int, _Touch]) -> list[Position]:
    """The same, for the events that a retime names, and for its stretches."""
    timeline, everywhere = draft.timeline, []
    for step, shifts in draft.retimes.steps[len(timeline.retimes.steps) :]:
        named = [r for r in timeline.log.numbered({*shifts.lengths, *(move.event for move in shifts.moves)}) if r.who]
        for record in named:
            touches[record.who].positions += [timeline.retimes.position(record), draft.retimes.position(record)]
        for record in timeline.in_force(named):
            touches[record.who].retimed[record.id] = None if draft.retimes.is_lost(record.id) else draft.entry(record)
        everywhere += [at_slot(slot) for one in draft.retimes.stretches[step.origin] for slot in (one.start, one.end)]
    return everywhere


def _refold_one(draft: Draft, after: Timeline, who: int, member: Member | None, touch: _Touch) -> Refolded:
    before = draft.timeline
    base, due = _base(before, member, min(touch.positions))
    added = {record.id for record in touch.added}
    revision = Revision(added, draft.dropped, added & draft.events.keys(), added & draft.judged, touch.retimed)
    both = Refold(Fold(before.shared, base), Fold(after.shared, base, due), revision)
    start = both.new.position
    try:
        _run(draft, who, member, touch, both)
    except Orphan as orphan:
        assert member
        raise _orphaned(draft, member, orphan.event) from None
    head, snapshots, stale_until = _joined_up(before, member, both)
    seconds = [draft.retimes.position(record)[0] for record in touch.added]
    seconds += [move.slot[0] for move in draft.retimes.moves_of.get(who, ())]
    kept = projections.member_of(before, who, head, max([member.latest if member else 0, *seconds]))
    stale = (start, stale_until) if member and start != member.head.position else None
    return Refolded(Folded(member, kept, snapshots, stale), both, touch.added)


def _base(before: Timeline, member: Member | None, first_change: Position) -> tuple[Snapshot | None, int]:
    """The state to fold from, and the events to go from there until a snapshot is due."""
    if not member:
        return None, STRIDE
    if member.head.position < first_change and not before.is_past:
        return member.head, member.due
    return before.snapshot_before(member.who, first_change), STRIDE


def _run(draft: Draft, who: int, member: Member | None, touch: _Touch, both: Refold) -> None:
    before, last_change = draft.timeline, max(touch.positions)
    entries = [*map(draft.entry, touch.added), *filter(None, touch.retimed.values())]
    joins_later = member and member.present and member.joined > last_change[0] and not (entries or before.is_past)
    if not (joins_later and both.pass_over(last_change)):
        both.run(before.pages(who, both.new.position, END, entries), last_change)
    if not (both.new.state.name or joins_later):
        _find_orphaned_results(draft, who)


def _joined_up(before: Timeline, member: Member | None, both: Refold) -> tuple[Fold, list[Snapshot], Position]:
    """The new head and snapshots, and how far the old ones are stale. From where the folds agree, those still serve."""
    new = both.new
    if not (member and (later := both.converged)):
        return new, new.snapshots, END
    head = Fold(new.shared, later.of(before.system, member.head), member.due)
    if not later.lag:
        return head, new.snapshots, new.position
    moved = [later.of(before.system, one) for one in before.cache.after(member.who, new.position)]
    return head, new.snapshots + moved, END


def _find_orphaned_results(draft: Draft, who: int) -> None:
    """A result whose cause is gone is on no timeline, and would be left without its character unnoticed."""
    upto = draft.timeline.upto
    for _, _, _, number, *_ in draft.timeline.log.results(who, upto):
        if number not in draft.dropped:
            raise Orphan(number)


def _orphaned(draft: Draft, member: Member, number: int) -> Refusal:
    if (family := draft.families.get(member.who)) and not family.holds:
        hint = "`character retire` takes them out of play, and keeps their history."
        return Refusal(f"{member.name}'s creation cannot be undone: #{number} needs it.", hint)
    hint = "Choose a later moment." if member.present else f"`redo {member.who}` brings them back."
    return Refusal(f"That would put an event of {member.name}'s before their creation (#{member.who}).", hint)
