"""Working out all that a draft would do. Everything that can refuse comes here, before the first write."""

from collections.abc import Mapping
from operator import attrgetter

from msgspec import Struct, structs
from msgspec.structs import replace

from tracker.campaign.answers import Battle, Line, Shift, Turn
from tracker.campaign.options import Id
from tracker.campaign.read.battles import fighter
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write import calendars
from tracker.campaign.write.draft import Draft, encode
from tracker.campaign.write.names import refuse_shared_names
from tracker.campaign.write.notices import worded
from tracker.campaign.write.refolding import Refolded, refold, timeline_after
from tracker.campaign.write.telling import tell
from tracker.history.fold import Fold
from tracker.history.record import Record, link
from tracker.history.refold import Ripple
from tracker.history.retimes import Retimes
from tracker.history.told import Told
from tracker.rules.events import TIMELESS
from tracker.rules.turns import TurnTaken


class Effects(Struct, frozen=True):
    before: Timeline
    after: Timeline
    # The draft's events, with what the table is told and their hashes.
    records: list[Record]
    characters: Mapping[int, Refolded]
    lines: list[Line]
    changes: list[Shift]
    # Only for a command that reaches into the past.
    ripple: Ripple | None
    notices: list[str]
    battle: Battle | None


def work_out(draft: Draft) -> Effects:
    before, after = draft.timeline, timeline_after(draft)
    characters = refold(draft, after)
    refuse_shared_names(draft, characters)
    after = replace(after, clock=_clock(draft, after), calendar=calendars.calendar_after(draft, after))
    in_the_past = _reaches_back(draft, characters)
    telling = tell(draft, after, characters, in_the_past)
    records = _hashed(draft, telling.told)
    after = replace(
        after,
        upto=records[-1].id,
        head=records[-1].hash,
        members=before.members + sum(not one.before for one in characters.values()),
        retimes=_with_hashes(after.retimes, records) if after.retimes is not before.retimes else after.retimes,
    )
    view = View(after, telling.members)
    causes = {record.cause for record in records if record.cause} - draft.families.keys()
    view.causes = before.families(before.log.numbered(causes)) | draft.families
    lines = [view.full_line(record, draft.families[record.origin], telling.told[record.id]) for record in records]
    said = [(notice, one.after.name, event) for one in characters.values() for notice, event in one.refold.notices]
    said += [(notice, name, 0) for notice, name in (*draft.shared_notices, *telling.advice)]
    notices = draft.notices + worded(draft, said, in_the_past or after.clock > before.clock)
    notices += calendars.moved(before, after)
    ripple = _ripple(characters) if in_the_past else None
    return Effects(
        before,
        after,
        records,
        characters,
        lines,
        telling.changes,
        ripple,
        notices,
        _turn_given(draft, after, characters),
    )


def _turn_given(draft: Draft, after: Timeline, characters: Mapping[int, Refolded]) -> Battle | None:
    last = draft.records[-1]
    if not (isinstance(event := draft.events[last.id], TurnTaken) and last.origin == last.id):
        return None
    state = Fold(after.shared, characters[last.who].after.head).reach(after.now)
    return Battle(Turn(state.name, event.round, last.id), [fighter(after.system, state)])


def past_ripple(timeline: Timeline, event: Id) -> Ripple:
    """What the command that recorded an event did to the events after it, at the time."""
    if (first := timeline.record(event_number(event)).command) == 1:
        return Ripple()
    records = timeline.log.command(first, timeline.upto)
    draft = Draft(timeline.as_of(first - 1), records[0].author)
    for record in records:
        draft.repeat(record)
    return _ripple(refold(draft, timeline_after(draft)))


def _ripple(characters: Mapping[int, Refolded]) -> Ripple:
    ripple = Ripple()
    for one in characters.values():
        if not one.appends:
            one.refold.report(one.after.name, ripple)
    for part in structs.astuple(ripple):
        part.sort(key=attrgetter("event"))
    return ripple


def _reaches_back(draft: Draft, characters: Mapping[int, Refolded]) -> bool:
    timeline = draft.timeline
    return (
        draft.retimes is not timeline.retimes
        or not all(one.appends for one in characters.values())
        or any(r.origin != r.id or (r.who and draft.retimes.time(r) < timeline.clock) for r in draft.records)
    )


def _clock(draft: Draft, after: Timeline) -> int:
    before, clock = draft.timeline, draft.timeline.clock
    if after.retimes is not before.retimes or any(before.retimes.time(r) == clock for r in draft.dropped.values()):
        clock = after.read_clock(lambda record: record.id in draft.dropped)
    added = (r for r in draft.added.values() if not r.is_a(*TIMELESS) and not after.retimes.is_lost(r.id))
    return max([clock, *map(after.retimes.time, added)])


def _hashed(draft: Draft, told: Mapping[int, Told]) -> list[Record]:
    head, records = draft.timeline.head, []
    for record in draft.timeline.counting("Recording", draft.records):
        fields = (*record[:-2], encode(told[record.id]).decode())
        head = link(head, fields)
        records.append(Record._make((*fields, head)))
    return records


def _with_hashes(retimes: Retimes, records: list[Record]) -> Retimes:
    hashed = {record.id: record for record in records}
    return Retimes([(hashed.get(record.id, record), shifts) for record, shifts in retimes.steps])
