"""Names and rolls as they are said at the table."""

import re
from collections.abc import Sequence

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.words import listed, without_accents
from tracker.store.cache import Member


def loosely(word: str, members: list[Member]) -> list[Member]:
    """For a word that begins no name: those that it fits without accents, by a later word, or as `g1` fits Ghoul 1."""
    word, names = without_accents(word), {member: without_accents(member.folded) for member in members}
    parts = {member: [name, *re.findall(r"[\w']+", name), *re.findall(r"\w+", name)] for member, name in names.items()}
    if whole := [member for member, name in names.items() if name == word]:
        return whole
    if numbered := re.fullmatch(r"(.*?[^\d ]) ?([0-9]+)", word):
        stem, number = numbered.groups()
        return [m for m, said in parts.items() if said[-1] == number and any(part.startswith(stem) for part in said)]
    exact = [member for member, said in parts.items() if word in said]
    return exact or [member for member, said in parts.items() if any(part.startswith(word) for part in said)]


def rolls_by_character(rolling: list[Member], typed: object) -> dict[int, object]:
    """ROLL: a total for each in their order, as `11,13,8`; or for any of them by name, as `ada=11,bram=15`."""
    if typed is None:
        return {}
    if isinstance(typed, dict):
        return _by_name(rolling, list(typed.items()))
    parts = [str(part) for part in typed] if isinstance(typed, list | tuple) else str(typed).split(",")
    if any("=" in part for part in parts):
        return _by_name(rolling, [part.partition("=")[::2] for part in parts])
    if len(parts) != len(rolling):
        names = listed([member.name for member in rolling])
        if len(rolling) == 1:
            raise Refusal(f"There are {len(parts)} rolls for {names}.", "Give the total, or the dice as 4+5+6.")
        cause = "One roll" if len(parts) == 1 else f"{len(parts)} rolls"
        hint = f"Give one for each, in this order: {names}. Or name whose each is, as in ada=11."
        raise Refusal(f"{cause} cannot stand for {len(rolling)} characters.", hint)
    return {member.who: part for member, part in zip(rolling, parts, strict=True)}


def _by_name(rolling: list[Member], pairs: Sequence[tuple[str, object]]) -> dict[int, object]:
    rolls: dict[int, object] = {}
    for name, roll in pairs:
        word = limits.folded(name)
        begun = [member for member in rolling if member.folded.startswith(word)]
        exact = [member for member in begun if member.folded == word]
        found = (exact or begun or loosely(word, rolling)) if word else []
        if len(found) != 1:
            names = listed([member.name for member in found or rolling])
            raise Refusal(f"The roll for {name[:40]!r} fits {len(found)} of those rolling.", f"Choose from {names}.")
        if found[0].who in rolls:
            raise Refusal(f"{found[0].name} is given two rolls.", "Give each character one.")
        rolls[found[0].who] = roll
    return rolls
