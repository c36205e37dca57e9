"""Commands about who is in the campaign, and their sheets."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Unpack

from tracker.campaign.answers import Recorded
from tracker.campaign.read.who import Chooser, Who
from tracker.campaign.write.work import Deciding, Decision, Placed
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.rules import limits
from tracker.rules.character import Character
from tracker.rules.events import Event, Retired, Unretired

Values = Mapping[str, int | bool | None]


class Imported(NamedTuple):
    """A character as a file gives it. `pools` holds the current values of those that are not full."""

    name: str
    npc: bool
    sheet: dict[str, int]
    pools: dict[str, int]
    # Where it stands in its file, for a refusal to name.
    source: str


def sheet_inputs(values: Values | None) -> dict[str, int]:
    given = {key.replace("_", "-"): value for key, value in (values or {}).items() if value is not None}
    return {key: int(value) if isinstance(value, bool) else value for key, value in given.items()}


class Characters(Deciding):
    def add_character(
        self,
        name: str,
        sheet: Values | None = None,
        *,
        npc: bool = False,
        count: int | None = None,
        force: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        name = limits.name(name)
        if count is not None and not (name and 1 <= count <= limits.MOB):
            raise Refusal(f"Cannot add {count} of {name!r}.", f"Give a name, and a count from 1 to {limits.MOB}.")
        with self._deciding(options, "character-add") as decision:
            names = [name]
            if count:
                stem = limits.folded(name)
                endings = (m.folded[len(stem) + 1 :] for m in decision.timeline.cache.named(f"{stem} *") if m.present)
                last = max((int(ending) for ending in endings if re.fullmatch("[0-9]+", ending)), default=0)
                names = [f"{name} {last + number}" for number in range(1, count + 1)]
            for each in names:
                given = {"name": each, "npc": npc, "sheet": sheet_inputs(sheet), "force": force}
                decision.add(None, self.system.event("character-add", given))
            return decision.finish()

    def edit_character(self, who: Who, sheet: Values, *, force: bool = False, **options: Unpack[Placed]) -> Recorded:
        if not sheet_inputs(sheet):
            raise Refusal("Nothing on the sheet was given.", "`character edit --help` lists what can change.")
        with self._deciding(options, "character-edit") as decision:
            event = self.system.event("character-edit", {"sheet": sheet_inputs(sheet), "force": force})
            for one in decision.choose(who):
                decision.add(one, event)
            return decision.finish()

    def rename_character(self, who: Who, name: str, **options: Unpack[Placed]) -> Recorded:
        with self._deciding(options, "character-rename") as decision:
            decision.add(decision.chooser.one(who), self.system.event("character-rename", {"name": name}))
            return decision.finish()

    def retire_character(self, who: Who, *, with_dead: bool = True, **options: Unpack[Placed]) -> Recorded:
        """Here a group takes in its dead, since they are the ones most often cleared from the table."""
        with self._deciding(options, "character-retire") as decision:
            for one in Chooser(decision.chooser.view, decision.moment.position, with_dead).choose(
                who, decision.exclude
            ):
                decision.add(one, Retired())
            return decision.finish()

    def unretire_character(self, who: Who, **options: Unpack[Placed]) -> Recorded:
        with self._deciding(options, "character-unretire") as decision:
            for one in decision.choose(who):
                decision.add(one, Unretired())
            return decision.finish()

    def import_characters(
        self, characters: Sequence[Imported], *, update: bool = False, **options: Unpack[Placed]
    ) -> Recorded:
        """One command. A sheet beyond the limits keeps its true values, under a waiver."""
        with self._deciding(options, "character-add") as decision:
            seen: dict[str, str] = {}
            for character in characters:
                try:
                    character = character._replace(name=limits.name(character.name))
                    if (key := limits.folded(character.name)) in seen:
                        raise Refusal(f"{character.name} is in {seen[key]} too.", "Give each character once.")
                    seen[key] = character.source
                    self._import(decision, character, update)
                except Refusal as refusal:
                    raise refusal.within(character.source) from None
            if not decision.draft.records:
                raise Refusal("There is nothing to import.", "The files give no values.")
            return decision.finish()

    def _import(self, decision: Decision, character: Imported, update: bool) -> None:
        name, timeline = character.name, decision.timeline
        if not any(m.present and m.folded == limits.folded(name) for m in timeline.cache.named(limits.folded(name))):
            given = {"name": name, "npc": character.npc, "sheet": character.sheet, "pools": character.pools}
            blank = Fold(timeline.shared).reach(decision.moment.position)
            decision.add(None, self._waived(decision, blank, "character-add", given))
        elif not update:
            raise Refusal(f"There is a character called {name} already.", "--update records the file as a sheet edit.")
        elif character.sheet:
            one = decision.chooser.one([name])
            decision.add(one, self._waived(decision, one.state, "character-edit", {"sheet": character.sheet}))
            if character.pools:
                decision.draft.notices.append(f"{name} keeps the damage that the log knows of, not the file's.")

    def _waived(self, decision: Decision, state: Character, kind: str, given: Mapping[str, object]) -> Event:
        event = self.system.event(kind, given)
        if objection := self.system.objection(state, event):
            event = self.system.event(kind, {**given, "force": True})
            if self.system.objection(state, event):
                raise objection
            decision.draft.notices.append(f"{objection.message} The true values stand, under a waiver.")
        return event
