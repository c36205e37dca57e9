"""The lists on a sheet, such as its skills: how their entries are typed, kept and found."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Annotated, NamedTuple

from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.limits import Name
from tracker.rules.words import count, listed, quoted, without_accents

# A level, or text such as an attack's damage. In an event, 0 takes the entry off the sheet.
Entry = Annotated[int, Meta(ge=0, le=limits.SCORE)] | Annotated[str, Meta(min_length=1, max_length=limits.NAME)]
# By the list's option, and then by each entry's name.
Lists = dict[Name, dict[Name, Entry]]
# A line of the log names so many entries of a list, and counts them if there are more.
NAMED = 4
SKILL = "skill"

_folded = lru_cache(maxsize=4_096)(limits.folded)


class Lacking(Refusal):
    """The character has no such entry. A command for a group passes over them."""


def _level(typed: str) -> int:
    if not 0 <= (level := limits.whole(typed, "level", "Give one such as 13.")) <= limits.SCORE:
        raise Refusal(f"The level is out of range: {level}.", f"Give 1 to {limits.SCORE:,}, or 0 to remove it.")
    return level


class Listing(NamedTuple):
    """One list that a game's sheets have."""

    noun: str
    example: str
    # How many entries one character may have.
    most: int
    # What stands for an entry's value in the help, and what turns it from typed text into an `Entry`.
    label: str = "N"
    read: Callable[[str], int | str] = _level
    # A fighter's turn shows it.
    in_a_fight: bool = False

    @property
    def heading(self) -> str:
        return f"{self.noun}s".capitalize()

    def entries(self, given: object) -> dict[str, int | str]:
        """From `NAME=VALUE,NAME=VALUE`, from a list of such pairs, or from a mapping."""
        if isinstance(given, Mapping):
            pairs = [(str(name), str(value)) for name, value in given.items()]
        else:
            typed = given if isinstance(given, list | tuple) else str(given).split(",")
            pairs = [str(pair).partition("=")[::2] for pair in typed]
        if refusal := self.too_many(sum(value != "0" for _, value in pairs)):
            raise refusal
        found: dict[str, tuple[str, int | str]] = {}
        for typed_name, value in pairs:
            name = limits.name(typed_name, f"name of the {self.noun}")
            if not (value.strip() and is_typable(name)):
                hint = f"Write it as in {self.example}. A name has a letter in it, and no `,` or `=`."
                raise Refusal(f"The {self.noun} {typed_name[:40]!r} needs a name and a value.", hint)
            if _folded(name) in found:
                raise Refusal(f"The {self.noun} {name!r} is given twice.", "Give each once.")
            found[_folded(name)] = name, 0 if value.strip() == "0" else self.read(value)
        return dict(found.values())

    def too_many(self, number: int) -> Refusal | None:
        if number <= self.most:
            return None
        return Refusal(f"That makes {count(number, self.noun)}.", f"A sheet holds {self.most:,}. NAME=0 removes one.")


SKILLS = Listing("skill", '"first aid"=13', limits.SKILLS)


def is_typable(name: str) -> bool:
    return not ("," in name or "=" in name) and any(map(str.isalpha, name))


def merged(changes: Iterable[Mapping[str, int | str]]) -> dict[str, int | str]:
    """One list after these changes, with a 0 for each entry that they remove. Letter case makes no difference."""
    return dict({_folded(name): (name, value) for change in changes for name, value in change.items()}.values())


def value_of(name: str, entries: Mapping[str, int | str]) -> int | str | None:
    if name in entries:
        return entries[name]
    return next((value for other, value in entries.items() if _folded(other) == _folded(name)), None)


def in_words(lists: Lists) -> list[str]:
    said = []
    for key, entries in lists.items():
        if len(entries) > NAMED:
            said.append(count(len(entries), key))
        else:
            said += [f"{key} {name} {value}" if value else f"no {key} {name}" for name, value in entries.items()]
    return said


@lru_cache(maxsize=4_096)
def _spoken(name: str) -> str:
    """`Guns (Pistol)` is said as `guns pistol`."""
    return " ".join(re.findall(r"[\w']+", without_accents(_folded(name)).replace("_", " ")))


def find(typed: str, names: Collection[str]) -> str | None:
    """As a character is found: by the whole name, by its beginning, or by a later word."""
    word = _spoken(typed[: limits.TITLE])
    tests: tuple[Callable[[str], bool], ...] = (
        lambda name: _folded(name) == _folded(typed),
        lambda name: _spoken(name) == word,
        lambda name: _spoken(name).startswith(word),
        lambda name: f" {word} " in f"{_spoken(name)} ",
        lambda name: f" {word}" in _spoken(name),
    )
    for test in tests if word else ():
        if len(found := list(filter(test, names))) > 1:
            raise Refusal(f"{typed[:40]!r} could be {listed(found)}.", "Type more of the name.")
        if found:
            return found[0]
    return None


def with_modifier(typed: str, named: Callable[[str], str | None]) -> tuple[str | None, int]:
    """What is to be rolled, and the modifier after it, as in `ht-2`. A name that ends in digits itself comes first."""
    if not (found := re.fullmatch(r"(.*\S) ?([-+−–]) ?([0-9]{1,9})", typed.strip()[: limits.TITLE])):
        return named(typed), 0
    if found[2] != "+" and (whole := named(typed)) and _spoken(whole).endswith(f" {found[3]}"):
        return whole, 0
    return named(found[1].strip(" -")), limits.whole(found[2] + found[3], "modifier")


def lacking(who: str, key: str, typed: str, names: Collection[str], others: str = "") -> Lacking:
    """`others` says what else could have been named."""
    from difflib import get_close_matches

    close = [name for name in names if get_close_matches(_spoken(typed[:40]), [_spoken(name), *_spoken(name).split()])]
    known = f"Did you mean {listed(close)}?" if close else f"`sheet {quoted(who)}` lists what they have."
    return Lacking(f"{who} has no {key} {typed[:40]!r}.", f"{known} {others}".strip())
