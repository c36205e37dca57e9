"""The end of every command that records: work out what its draft does and then, unless it is a dry run, write it."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from tracker.campaign.answers import Recorded
from tracker.campaign.read.view import View
from tracker.campaign.state import projections
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.append import append, only_adds
from tracker.campaign.write.draft import Draft, encode
from tracker.campaign.write.effects import Effects
from tracker.campaign.write.names import refuse_shared_names
from tracker.campaign.write.notices import worded
from tracker.history.record import Record, link
from tracker.history.retimes import Retimes
from tracker.history.told import Told, spell_private
lazy from tracker.campaign.write import calendars, rewrite


class Ready(NamedTuple):
    """A command that nothing can refuse any more."""

    effects: Effects
    # With what the table is told, and their hashes.
    records: list[Record]
    # As it will be once they are written.
    timeline: Timeline


def work_out(draft: Draft) -> Ready:
    effects = append(draft) if only_adds(draft) else rewrite.rewrite(draft)
    refuse_shared_names(draft, effects.characters)
    before, after, records = draft.timeline, effects.after, _hashed(draft, effects.told)
    after = replace(
        after,
        upto=records[-1].id,
        head=records[-1].hash,
        members=before.members + sum(not one.before for one in effects.characters.values()),
        retimes=_with_hashes(after.retimes, records) if after.retimes is not before.retimes else after.retimes,
    )
    return Ready(effects, records, after)


def commit(draft: Draft, dry_run: bool = False, upgrade: Ready | None = None) -> Recorded:
    """`upgrade` is what the draft's timeline takes for granted, and is written first."""
    ready = work_out(draft)
    done = _answer(draft, ready, dry_run)
    for command in () if dry_run else filter(None, (upgrade, ready)):
        _write(command)
    return done


def _hashed(draft: Draft, told: Mapping[int, Told]) -> list[Record]:
    head, records = draft.timeline.head, []
    for record in draft.timeline.counting("Recording", draft.records):
        said = told[record.id]
        fields = (*record[:-2], spell_private(said, record.audience) if record.told else encode(said).decode())
        head = link(head, fields)
        records.append(Record._make((*fields, head)))
    return records


def _with_hashes(retimes: Retimes, records: list[Record]) -> Retimes:
    hashed = {record.id: record for record in records}
    return Retimes([(hashed.get(record.id, record), shifts) for record, shifts in retimes.steps])


def _answer(draft: Draft, ready: Ready, dry_run: bool) -> Recorded:
    (effects, records, after), before = ready, draft.timeline
    view = View(after, effects.members)
    if causes := {record.cause for record in records if record.cause} - draft.families.keys():
        view.causes = before.families(before.log.numbered(causes)) | draft.families
    said = effects.notices + [(notice, name, 0) for notice, name in draft.shared_notices]
    notices = draft.notices + worded(draft, said, bool(effects.ripple) or after.clock > before.clock)
    return Recorded(
        events=[] if dry_run else [record.id for record in records],
        lines=[view.full_line(record, draft.families[record.origin], effects.told[record.id]) for record in records],
        changes=effects.changes,
        time_before=before.clock,
        time=after.clock,
        calendar=after.calendar,
        ripple=effects.ripple,
        notices=notices + calendars.moved(before, after) if effects.ripple else notices,
        dry_run=dry_run,
        battle=effects.battle,
        seal="" if dry_run else after.seal,
    )


def _write(ready: Ready) -> None:
    cache, characters = ready.timeline.cache, ready.effects.characters
    ready.timeline.log.append(ready.records)
    for who, one in characters.items():
        if one.stale:
            cache.forget(who, *one.stale)
    cache.keep({who: one.snapshots for who, one in characters.items()})
    known = [who for who, one in characters.items() if one.before]
    cache.save([one.after for one in characters.values()], replacing=known)
    projections.save_summary(ready.timeline)
