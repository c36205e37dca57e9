"""`character import --update`: what the file has changed is taken, and what the GM has edited since stays."""

from tracker.campaign.read.selection import Chosen
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.history.record import START
from tracker.rules.character import Character
from tracker.rules.events import CharacterAdded, SheetEdited, SheetImported, Values


def changes(work: UnitOfWork, one: Chosen, file: dict[str, int]) -> Values:
    """The values of the event's fields. The notices give old and new."""
    system, last = work.system, _last_imported(work, one.member.who)
    changed = {key: value for key, value in file.items() if last.get(key) != value}
    edited = system.copy(one.state)
    system.rules[SheetEdited](edited, SheetEdited(changed), 0, None)
    stored, before, after = system.stored_sheet(one.state), _numbers(work, one.state), _numbers(work, edited)
    moved = [key for key in before if key not in changed and after.get(key) != before[key]]
    kept = {key: stored.get(key, file.get(key, 0)) for key in moved if key in file or key not in after | last}

    name, label = one.member.name, {key: field.label for key, field in system.fields.items()}
    news = [
        f"{label[key]} {before.get(key, 'none')} -> {new}" for key, new in changed.items() if before.get(key) != new
    ]
    own = [
        f"{label[key]} {stored[key]}, not {old}"
        for key, old in file.items()
        if key not in changed and stored.get(key, old) != old
    ]
    work.draft.notices += [f"{name}, from the file: {', '.join(news)}."] * bool(news)
    work.draft.notices += [f"{name} keeps your edits, where the file is as it was: {'; '.join(own)}."] * bool(own)
    return {"sheet": changed, "file": file, "kept": kept}


def _numbers(work: UnitOfWork, state: Character) -> dict[str, int]:
    pools = work.system.pools(state).items()
    return {key: pool.max or 0 for key, pool in pools if key in work.system.fields} | work.system.stored_sheet(state)


def _last_imported(work: UnitOfWork, who: int) -> dict[str, int]:
    """Before the first update, that is the sheet with which they joined."""
    timeline = work.timeline
    updates = timeline.in_force(timeline.log.uncaused_after(who, START, SheetEdited.kind))
    events = [timeline.event(record) for record in (timeline.record(who), *sorted(updates))]
    sheets = [
        e.file if isinstance(e, SheetImported) else e.sheet
        for e in events
        if isinstance(e, CharacterAdded | SheetImported)
    ]
    return sheets[-1]
