"""A character's sheet as it is typed or imported."""

import re
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits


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


class SheetFile(NamedTuple):
    characters: list[Imported]
    # What holds for the file as a whole, in whole sentences that name it.
    remarks: list[str]
