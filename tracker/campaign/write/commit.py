"""The one write path: work out what a draft does, and then, unless it is a dry run, write it all."""

from tracker.campaign.answers import Recorded
from tracker.campaign.state import projections
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.effects import Effects, work_out


def commit(draft: Draft, dry_run: bool = False, upgrade: Effects | None = None) -> Recorded:
    """`upgrade` is what the draft's timeline takes for granted, and is written first."""
    effects = work_out(draft)
    if not dry_run:
        if upgrade:
            _write(upgrade)
        _write(effects)
    return Recorded(
        events=[] if dry_run else [record.id for record in effects.records],
        lines=effects.lines,
        changes=effects.changes,
        time_before=effects.before.clock,
        time=effects.after.clock,
        calendar=effects.after.calendar,
        ripple=effects.ripple,
        notices=effects.notices,
        dry_run=dry_run,
        battle=effects.battle,
        seal="" if dry_run else effects.after.seal,
    )


def _write(effects: Effects) -> None:
    cache = effects.after.cache
    effects.after.log.append(effects.records)
    for who, one in effects.characters.items():
        if one.before and one.base != one.before.head.position:
            cache.forget(who, one.base, one.stale_until)
    cache.keep({who: one.snapshots for who, one in effects.characters.items()})
    known = [who for who, one in effects.characters.items() if one.before]
    cache.save([one.after for one in effects.characters.values()], replacing=known)
    projections.save_summary(effects.after)
