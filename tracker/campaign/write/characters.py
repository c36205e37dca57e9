"""Commands about who is in the campaign, and their sheets."""

import re
from collections.abc import Sequence

from tracker.campaign.options import SheetValues, Who
from tracker.campaign.read.who import Chooser
from tracker.campaign.write.work import Work
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.rules import limits
from tracker.rules.character import Character
from tracker.rules.events import CharacterAdded, Event, Retired, SheetEdited, Values
from tracker.rules.sheets import Imported


def add(work: Work, name: str, sheet: SheetValues, npc: bool, count: int | None, force: bool) -> None:
    name, values = limits.name(name), work.system.sheet_values(sheet)
    for each in [name] if count is None else _numbered(work, name, count):
        work.add(None, work.system.event(CharacterAdded, {"name": each, "npc": npc, "sheet": values, "force": force}))


def _numbered(work: Work, name: str, count: int) -> list[str]:
    """The names of a mob, which go on from the highest number that is taken."""
    if not (name and 1 <= count <= limits.MOB):
        raise Refusal(f"Cannot add {count} of {name!r}.", f"Give a name, and a count from 1 to {limits.MOB}.")
    stem = limits.folded(name)
    endings = (member.folded[len(stem) + 1 :] for member in work.timeline.cache.named(f"{stem} *") if member.present)
    last = max((int(ending) for ending in endings if re.fullmatch("[0-9]+", ending)), default=0)
    return [f"{name} {last + number}" for number in range(1, count + 1)]


def edit(work: Work, who: Who, sheet: SheetValues, force: bool) -> None:
    if SheetEdited not in work.system.rules:
        raise work.system.lacks(SheetEdited.command())
    if not (values := work.system.sheet_values(sheet)):
        raise Refusal("Nothing on the sheet was given.", "`help character edit` lists what can change.")
    event = work.system.event(SheetEdited, {"sheet": values, "force": force})
    for one in work.choose(who):
        work.add(one, event)


def retire(work: Work, who: Who, with_dead: bool) -> None:
    for one in Chooser(work.chooser.view, work.moment.position, with_dead).choose(who, work.exclude):
        work.add(one, Retired())


def import_all(work: Work, characters: Sequence[Imported], update: bool) -> None:
    seen: dict[str, str] = {}
    for character in characters:
        try:
            character = character._replace(name=limits.name(character.name))
            if (key := limits.folded(character.name)) in seen:
                raise Refusal(f"{character.name} is in {seen[key]} too.", "Give each character once.")
            seen[key] = character.source
            _import(work, character, update)
        except Refusal as refusal:
            raise refusal.within(character.source) from None
    if not work.draft.records:
        raise Refusal("There is nothing to import.", "The files give no values.")


def _import(work: Work, character: Imported, update: bool) -> None:
    name, timeline = character.name, work.timeline
    if not any(m.present and m.folded == limits.folded(name) for m in timeline.cache.named(limits.folded(name))):
        values = {"name": name, "npc": character.npc, "sheet": character.sheet, "pools": character.pools}
        work.add(None, _waived(work, Fold(timeline.shared).reach(work.moment.position), CharacterAdded, values))
    elif not update:
        raise Refusal(f"There is a character called {name} already.", "--update records the file as a sheet edit.")
    elif SheetEdited not in work.system.rules:
        raise work.system.lacks(SheetEdited.command())
    elif character.sheet:
        one = work.chooser.one([name])
        work.add(one, _waived(work, one.state, SheetEdited, {"sheet": character.sheet}))
        if character.pools:
            work.draft.notices.append(f"{name} keeps the damage that the log knows of, not the file's.")


def _waived(work: Work, state: Character, cls: type[Event], values: Values) -> Event:
    """A sheet beyond the limits keeps its true values, under a waiver."""
    event = work.system.event(cls, values)
    if objection := work.system.objection(state, event):
        event = work.system.event(cls, {**values, "force": True})
        if work.system.objection(state, event):
            raise objection
        work.draft.notices.append(f"{objection.message} The true values stand, under a waiver.")
    return event
