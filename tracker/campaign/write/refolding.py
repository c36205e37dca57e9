"""What a draft does to each character's timeline. Nothing here changes the draft or the database."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tracker.campaign.state import projections
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.errors import Refusal
from tracker.history.fold import STRIDE, Fold, Page, Snapshot
from tracker.history.record import CAMPAIGN, END, START, Entry, Position, Record, at_slot, in_order
from tracker.history.refold import Orphan, Refold, Revision
from tracker.store.cache import Member


class Refolded(NamedTuple):
    """One character, before and after. There is no `before` for one who is being created."""

    before: Member | None
    after: Member
    # The position from which they were folded again, and the two folds side by side.
    base: Position
    refold: Refold
    # Their events that come into force, and whether those only add to the end of their timeline.
    added: list[Record]
    appends: bool
    # The snapshots that take the place of those after `base`, as far as `stale_until`.
    snapshots: list[Snapshot]
    stale_until: Position


class _Touch(Struct):
    """Where a draft changes one character's timeline."""

    positions: list[Position] = []
    added: list[Record] = []
    retimed: dict[int, Entry | None] = {}


def timeline_after(draft: Draft) -> Timeline:
    """With the rules and the retimes that the draft leaves. Its log is still the one before the draft."""
    timeline = draft.timeline
    added = [draft.entry(record) for record in draft.added.values() if draft.is_setting(record)]
    if added or any(entry.id in draft.dropped for entry in timeline.settings):
        kept = [entry for entry in timeline.settings if entry.id not in draft.dropped]
        timeline = replace(timeline, settings=in_order(kept + added))
    return timeline if draft.retimes is timeline.retimes else timeline.with_retimes(draft.retimes)


def refold(draft: Draft, after: Timeline) -> dict[int, Refolded]:
    touches: dict[int, _Touch] = defaultdict(_Touch)
    everywhere = [*_find_events(draft, touches), *_find_retimed(draft, touches)]
    before, members = draft.timeline, dict(draft.members)
    for member in before.cache.busy(min(everywhere)[0], END[0]) if everywhere else ():
        if member.who <= before.upto and (member.head.position > min(everywhere) or before.is_past):
            members[member.who] = member
            touches[member.who].positions += everywhere
    starts = ((who, min(touch.positions)) for who, touch in touches.items() if who <= before.upto)
    behind = ((who, at) for who, at in starts if who not in members or at <= members[who].head.position)
    firsts = (partial(_first_page, before, who, at) for who, at in behind)
    read_others = partial(before.cache.members, touches.keys() - members.keys())
    before.log.db.read_ahead(chain([read_others], firsts))
    members |= {member.who: member for member in read_others()}
    return {who: _refold_one(draft, after, who, members.get(who), touch) for who, touch in touches.items()}


def _first_page(timeline: Timeline, who: int, at: Position) -> Page | None:
    base = timeline.snapshot_before(who, at)
    return next(timeline.pages(who, base.position if base else START, END), None)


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
    at_the_end = not member or (member.head.position < min(touch.positions) and not before.is_past)
    if not at_the_end:
        base, due = before.snapshot_before(who, min(touch.positions)), STRIDE
    else:
        base, due = (member.head, member.due) if member else (None, STRIDE)
    old, new = Fold(before.shared, base), Fold(after.shared, base, due)
    start, added = new.position, {record.id for record in touch.added}
    revision = Revision(
        added, draft.dropped, {n for n in added if n in draft.events}, added & draft.judged, touch.retimed
    )
    entries = [*map(draft.entry, touch.added), *filter(None, touch.retimed.values())]
    appends = at_the_end and not touch.retimed and all(r.origin > before.upto and not r.cause for r in touch.added)
    both, last_change = Refold(old, new, revision), max(touch.positions)
    joins_later = member and member.present and member.joined > last_change[0] and not (entries or before.is_past)
    try:
        if appends:
            both.run([Page(in_order(entries), [])], last_change)
        elif not (joins_later and both.pass_over(last_change)):
            both.run(before.pages(who, start, END, entries), last_change)
        if not (new.state.name or joins_later):
            _find_orphaned_results(draft, who)
    except Orphan as orphan:
        assert member
        raise _orphaned(draft, member, orphan.event) from None
    seconds = [draft.retimes.position(record)[0] for record in touch.added]
    seconds += [move.slot[0] for move in draft.retimes.moves_of.get(who, ())]
    latest = max([member.latest if member else 0, *seconds])
    snapshots, stale_until, head = new.snapshots, END, new
    if member and (later := both.converged):
        head = Fold(after.shared, later.of(before.system, member.head), member.due)
        if later.lag:
            snapshots = snapshots + [later.of(before.system, one) for one in before.cache.after(who, new.position)]
        else:
            stale_until = new.position
    kept = projections.member_of(before, who, head, latest)
    return Refolded(member, kept, start, both, touch.added, appends, snapshots, stale_until)


def _find_orphaned_results(draft: Draft, who: int) -> None:
    """A result whose cause is gone is on no timeline, and would be left without its character unnoticed."""
    upto = draft.timeline.upto
    for _, _, _, number, *_ in draft.timeline.log.results(who, 1, upto, upto):
        if number not in draft.dropped:
            raise Orphan(number)


def _orphaned(draft: Draft, member: Member, number: int) -> Refusal:
    if (family := draft.families.get(member.who)) and not family.holds:
        hint = "`character retire` takes them out of play, and keeps their history."
        return Refusal(f"{member.name}'s creation cannot be undone: #{number} needs it.", hint)
    hint = "Choose a later moment." if member.present else f"`redo {member.who}` brings them back."
    return Refusal(f"That would put an event of {member.name}'s before their creation (#{member.who}).", hint)
