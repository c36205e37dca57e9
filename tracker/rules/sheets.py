"""A character's sheet as it is typed or imported."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.pool_events import PoolAdded
from tracker.rules.words import either

# It is stored for a value that follows its formula.
AUTO = -1


def is_dash(text: str) -> bool:
    """Whether this is how people write that a value does not apply."""
    return re.fullmatch(r"[-‐‑‒–—―−]+|n/?a|n\.a\.?|none", text.strip(), re.IGNORECASE) is not None


class Field(NamedTuple):
    """One value of a sheet: an option of `character add`, and a column of a spreadsheet."""

    label: str
    low: int = 0
    high: int = limits.SCORE
    # Other headings that people give it.
    aliases: tuple[str, ...] = ()
    flag: bool = False
    # The words that stand for the values 0, 1, 2 and so on.
    words: tuple[str, ...] = ()
    # The field whose option sets this one too, as in `3,skull=6`. Its key is that field's, a dash and its own name.
    part_of: str = ""
    # Most characters have none, so a sheet shows it only when it is set, and nobody is told that it is missing.
    seldom: bool = False
    # For the help, where the label is not enough.
    means: str = ""
    # It stands in place of a formula, until `auto` is given. An import takes it only for an NPC.
    overrides: bool = False
    # It is typed with up to two decimals, and stored in hundredths.
    hundredths: bool = False

    @property
    def unset(self) -> int:
        """What a seldom one is until it is given."""
        return AUTO if self.overrides else 0

    def shown(self, value: int) -> str:
        if self.overrides and value == AUTO:
            return "auto"
        return self.words[value] if self.words else f"{value / 100:g}" if self.hundredths else str(value)


class Imported(NamedTuple):
    """A character as a file gives it. `pools` holds the current values of those that are not full."""

    # Empty if the file gives none.
    name: str
    npc: bool
    sheet: dict[str, int]
    pools: dict[str, int]
    # Where it stands in its file, for a refusal to name.
    source: str
    # What was defaulted or left out, each as a part of a sentence.
    remarks: tuple[str, ...] = ()
    # Why it cannot be imported. That stops nobody who wants only others from the same file.
    refusal: Refusal | None = None
    # Each with its `value`. A reader gives them the file's own names, which the import then adapts.
    own_pools: tuple[PoolAdded, ...] = ()


class SheetFile(NamedTuple):
    characters: list[Imported]
    # What holds for the file as a whole, in whole sentences that name it.
    remarks: list[str]


def must_be_known(game: str, what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        hint = f"Use {either(choices)}." if choices else "It has none at all."
        raise Refusal(f"The {game} system has no {what} {value!r}.", hint)


class SheetForm(NamedTuple):
    """The fields of one game's sheet, and the reading of what is typed into them."""

    game: str
    fields: Mapping[str, Field]

    def read(self, given: Mapping[str, object]) -> dict[str, int]:
        """The values as they are stored. None is not given."""
        values: dict[str, int] = {}
        for name, value in given.items():
            if value is not None:
                field = self.field(key := name.replace("_", "-"))
                values |= (
                    {key: int(value)}
                    if isinstance(value, int) and not field.overrides
                    else self._typed(key, str(value))
                )
        return values

    def _typed(self, key: str, typed: str) -> dict[str, int]:
        field = self.fields[key]
        values: dict[str, int] = {}
        if field.words:
            must_be_known(self.game, key, word := limits.folded(typed), field.words)
            return {key: field.words.index(word)}
        if field.overrides:
            return {key: _in_place_of_a_formula(field, typed)}
        parts = [other.removeprefix(f"{key}-") for other, one in self.fields.items() if one.part_of == key]
        for piece in typed.split(",") if parts else [typed]:
            part, _, number = limits.folded(piece).rpartition("=") if parts else ("", "", piece)
            if part := part.strip():
                must_be_known(self.game, f"{key.upper()} for", part, parts)
            if (name := f"{key}-{part}" if part else key) in values:
                raise Refusal(f"{field.label} is given twice in {typed[:40]!r}.", "Give each value once.")
            values[name] = limits.whole(number, field.label)
        return values

    def field(self, key: str) -> Field:
        if key not in self.fields:
            hint = f"Its sheet has {', '.join(self.fields) or 'no numbers'}."
            raise Refusal(f"--{key} is not an option of the {self.game} system.", hint)
        return self.fields[key]

    def validate(self, sheet: Mapping[str, int]) -> None:
        for key, value in sheet.items():
            field = self.field(key)
            if not (field.low <= value <= field.high or (field.overrides and value == AUTO)):
                hint = f"Give a whole number from {field.low:,} to {field.high:,}."
                raise Refusal(f"{field.label} (--{key}) is out of range: {value}.", hint)


def _in_place_of_a_formula(field: Field, typed: str) -> int:
    if (text := limits.folded(typed)) == "auto":
        return AUTO
    found = re.fullmatch(r"([0-9]{1,9})(?:[.,]([0-9]{1,2}))?", text)
    hundredths = int(found[1]) * 100 + int((found[2] or "").ljust(2, "0")) if found else -1
    value, rest = (hundredths, 0) if field.hundredths else divmod(hundredths, 100)
    if rest or not 0 <= value <= field.high:
        what = "a number with up to two decimals" if field.hundredths else "a whole number"
        raise Refusal(
            f"{field.label} cannot be {typed[:40]!r}.", f"Give {what}, from 0 to {field.shown(field.high)}; or auto."
        )
    return value
