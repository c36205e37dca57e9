"""`character import --update`: what the file has changed is taken, and what the GM has edited since stays."""

from tracker.campaign.read.selection import Chosen
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.history.record import START
from tracker.rules.character import Character
from tracker.rules.events import CharacterAdded, SheetEdited, SheetImported, Values
from tracker.rules.lists import Lists, merged, value_of
from tracker.rules.words import listed


def changes(work: UnitOfWork, one: Chosen, file: dict[str, int], lists: Lists) -> Values:
    """The values of the event's fields. The notices give old and new."""
    system, imports, fields = work.system, _imports(work, one.member.who), work.system.fields
    unset = {key: field.unset for key, field in fields.items() if field.seldom}
    last = unset | (imports[-1].file if isinstance(imports[-1], SheetImported) else imports[-1].sheet)
    changed = {key: value for key, value in file.items() if last.get(key) != value}
    edited = system.copy(one.state)
    system.rules[SheetEdited](edited, SheetEdited(changed), 0, None)
    stored = unset | system.stored_sheet(one.state)
    before, after = unset | _numbers(work, one.state), unset | _numbers(work, edited)
    moved = [key for key in before if key not in changed and after.get(key) != before[key]]
    kept = {key: stored.get(key, file.get(key, 0)) for key in moved if key in file or key not in after | last}
    entries = {key: _entries(merged(event.lists.get(key, {}) for event in imports), lists[key]) for key in lists}

    name = one.member.name
    news = [
        f"{fields[key].label} {fields[key].shown(before[key]) if key in before else 'none'} -> {fields[key].shown(new)}"
        for key, new in changed.items()
        if before.get(key) != new
    ]
    for key, theirs in entries.items():
        moves = ((entry, one.state.entry(key, entry)[0], new) for entry, new in theirs.items())
        said = [f"{entry} {old or 'none'} -> {new or 'none'}" for entry, old, new in moves if old != new]
        news += [listed(said)] * bool(said)
    own = [
        f"{fields[key].label} {fields[key].shown(stored[key])}, not {fields[key].shown(old)}"
        for key, old in file.items()
        if key not in changed and stored.get(key, old) != old
    ]
    work.draft.notices += [f"{name}, from the file: {', '.join(news)}."] * bool(news)
    work.draft.notices += [f"{name} keeps your edits, where the file is as it was: {'; '.join(own)}."] * bool(own)
    return {"sheet": changed, "lists": {key: new for key, new in entries.items() if new}, "file": file, "kept": kept}


def _entries(last: dict[str, int | str], file: dict[str, int | str]) -> dict[str, int | str]:
    """What turns one list as it was last imported into the file's."""
    now = merged([dict.fromkeys(last, 0), file])
    return {name: value for name, value in now.items() if value != (value_of(name, last) or 0)}


def _numbers(work: UnitOfWork, state: Character) -> dict[str, int]:
    pools = work.system.pools(state).items()
    return {key: pool.max or 0 for key, pool in pools if key in work.system.fields} | work.system.stored_sheet(state)


def _imports(work: UnitOfWork, who: int) -> list[CharacterAdded | SheetImported]:
    """The sheet with which they joined, and each update since."""
    timeline = work.timeline
    updates = timeline.in_force(timeline.log.uncaused_after(who, START, SheetEdited.kind))
    events = [timeline.event(record) for record in (timeline.record(who), *sorted(updates))]
    return [event for event in events if isinstance(event, CharacterAdded | SheetImported)]
