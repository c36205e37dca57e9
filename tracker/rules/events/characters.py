"""The events about who a character is, and where they belong."""

from typing import Annotated

from tracker.rules.events.base import NAME, Event, Values
from tracker.rules.inputs import Input
from tracker.rules.limits import Name, Score
from tracker.rules.lists import Lists, in_words, merged

WAIVER = Input("Waive the limits on purchases, on the record.")


def _pairs(event: CharacterAdded | SheetEdited) -> str:
    return ", ".join([*(f"{key} {value}" for key, value in event.sheet.items()), *in_words(event.lists)])


def _with_lists(old: Lists, changes: Values) -> Values:
    """An amendment adds to each list, and does not replace it."""
    if not isinstance(new := changes.get("lists"), dict):
        return changes
    return {**changes, "lists": {key: merged([old.get(key, {}), entries]) for key, entries in new.items()}}


class CharacterAdded(Event, frozen=True):
    kind = "character-add"
    version = 2
    upcasts = (1,)
    public = ("name", "npc", "sheet", "pools", "force", "lists")
    name: Annotated[Name, NAME]
    npc: Annotated[bool, Input("Not a player character: left out of `party` and the players' view.")] = False
    sheet: dict[str, Score] = {}
    # Pools that do not start full, from an imported sheet.
    pools: dict[str, Score] = {}
    force: Annotated[bool, WAIVER] = False
    lists: Lists = {}

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_lists(self.lists, changes))

    def words(self) -> str:
        details = [_pairs(self), "limits waived" if self.force else ""]
        said = "; ".join(filter(None, details))
        return ("joins as an NPC" if self.npc else "joins") + (f" ({said})" if said else "")


class SheetEdited(Event, frozen=True):
    kind = "character-edit"
    version = 3
    upcasts = (1,)
    public = ("sheet", "force", "lists")
    rule = "Each pool moves by as much as its maximum moved."
    sheet: dict[str, Score] = {}
    force: Annotated[bool, WAIVER] = False
    lists: Lists = {}

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_lists(self.lists, changes))

    def words(self) -> str:
        return f"sheet edited: {_pairs(self)}" + (" (limits waived)" if self.force else "")


class SheetImported(SheetEdited, frozen=True):
    """From `character import --update`. `sheet` and `lists` have what the file has changed since the last import."""

    version = 4
    upcasts = (2,)
    public = SheetEdited.public

    # All the numbers that the file gave, for the next import to compare with.
    file: dict[str, Score] = {}
    # Values that stay as they are, though what changed would have moved them.
    kept: dict[str, Score] = {}

    def as_edit(self) -> SheetEdited:
        return SheetEdited(self.sheet | self.kept, self.force, self.lists)

    def words(self) -> str:
        return super().words() if self.sheet or self.lists else "is imported again, with nothing new"


class Renamed(Event, frozen=True):
    kind = "character-rename"
    public = ("name",)
    name: Annotated[Name, NAME]

    def words(self) -> str:
        return f"is now called {self.name}"


class Retired(Event, frozen=True):
    kind = "character-retire"
    public = ()

    def words(self) -> str:
        return "retires"


class Unretired(Event, frozen=True):
    kind = "character-unretire"
    public = ()
    shows = "the character is back among the party"
    ending = True

    def words(self) -> str:
        return "returns from retirement"


class WentAway(Event, frozen=True):
    kind = "away"
    public = ()
    rule = "Whoever is away shares the party's rests, and nothing else that befalls a group."

    def words(self) -> str:
        return "is away"


class CameBack(Event, frozen=True):
    kind = "back"
    public = ()
    ending = True

    def words(self) -> str:
        return "is back"


class GroupJoined(Event, frozen=True):
    kind = "group-join"
    public = ("name",)
    name: Name

    def words(self) -> str:
        return f"is in the group {self.name}"


class GroupLeft(Event, frozen=True):
    kind = "group-leave"
    public = ("name",)
    ending = True
    name: Name

    def words(self) -> str:
        return f"leaves the group {self.name}"


class Killed(Event, frozen=True):
    kind = "kill"
    public = ()
    rule = "The GM's word is enough. The dead recover nothing, and owe no rolls."

    def words(self) -> str:
        return "dies"
