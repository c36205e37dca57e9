"""`--only`: picks characters from those that the files offer."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.sheets import Imported
from tracker.rules.words import listed


def typable(name: str) -> str:
    """Without what would be read as a list, a pattern or an option wherever the name is typed."""
    return " ".join(re.sub(r"[,*=]|^[-\s]+", " ", name).split())


def picked(characters: Sequence[Imported], only: Sequence[str]) -> list[int]:
    """Their indexes, in the files' order. With no names, all are picked."""
    return sorted({_one(characters, typed) for typed in only} if only else range(len(characters)))


def _one(characters: Sequence[Imported], typed: str) -> int:
    """By the whole name, or else by its number among them all, or else by the beginning of any word."""
    word = limits.folded(typable(limits.text(typed, "name", limits.TITLE)))
    names = [limits.folded(typable(one.name)) for one in characters]
    found = (
        [index for index, name in enumerate(names) if name == word]
        or [index for index in range(len(names)) if str(index + 1) == word]
        or [index for index, name in enumerate(names) if word and f" {word}" in f" {name}"]
    )
    if len(found) > 1:
        both = listed([f"{characters[index].name[: limits.NAME]!r} (number {index + 1})" for index in found])
        raise Refusal(f"--only {typed!r} could be {both}.", "Give more of the name, or the number.")
    if not found:
        close = get_close_matches(word, names)
        offered = [one for one, name in zip(characters, names, strict=True) if name in close or not close]
        offer = listed([repr(one.name[: limits.NAME]) for one in offered])
        hint = f"Did you mean {offer}?" if close else f"They hold {offer}."
        raise Refusal(f"Nobody in the files is called {typed!r}.", hint)
    return found[0]
