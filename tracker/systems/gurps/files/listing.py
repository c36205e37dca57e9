"""The skills, self-control numbers and attacks of a file, under names that can be typed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.lists import SKILL, Lists, fold, is_typable
from tracker.rules.words import listed
from tracker.systems.gurps import damage
from tracker.systems.gurps.monsters import ATTACK, read_damage
from tracker.systems.gurps.sheet import CONTROL, LISTS

TECH_LEVEL = re.compile(r"/TL ?[0-9]*(\+[0-9]+)?\^?")
WHY_NOT = {SKILL: "no level", CONTROL: "no number", ATTACK: "no plain damage"}


@lru_cache(maxsize=4_096)
def _named(name: str, detail: str) -> str:
    """`detail` is a skill's specialty, or an attack's usage."""
    name, detail = TECH_LEVEL.sub("", name[: limits.TITLE]).strip(), detail[: limits.TITLE].strip()
    whole = f"{name} ({detail})" if name and detail and detail != name else name or detail
    # Room is left for a number, which tells two attacks of one name apart.
    return limits.name(limits.name(re.sub("[,=]", " ", limits.UNSAFE.sub(" ", whole)), limit=limits.NOTE)[:76])


@lru_cache(maxsize=4_096)
def _damage(written: str) -> str:
    """Empty unless it is dice and a type. A remark in brackets may follow, as in `1d imp (may stick)`."""
    try:
        text = read_damage(re.sub(r" ?\([a-z][^()]*\)$", "", written.strip()))
        return text if "type" in damage.read(text) else ""
    except Refusal:
        return ""


class ListsReading:
    def __init__(self) -> None:
        # By list, and then by folded name.
        self._taken: dict[str, dict[str, tuple[str, int | str]]] = {}
        self._unread: dict[str, dict[str, None]] = {}

    def gives(self, *keys: str) -> None:
        """The file has these lists, even if they are empty. An update leaves any other as it is."""
        for key in keys:
            self._taken.setdefault(key, {})

    def skill(self, name: str, level: object, specialty: str = "") -> None:
        self._level(SKILL, _named(name, specialty), level)

    def control(self, name: str, number: object, detail: str = "") -> None:
        self._level(CONTROL, _named(name, detail), number)

    def _level(self, key: str, name: str, written: object) -> None:
        """Of two with one name, such as a skill at two tech levels, the higher counts."""
        found = re.fullmatch(r"([0-9]{1,3})(\.[0-9]*)?", str(written).strip())
        taken = self._taken.setdefault(key, {})
        if not (found and int(found[1]) and is_typable(name)):
            self._unread.setdefault(key, {})[name] = None
        elif int(found[1]) > int(taken.get(fold(name), ("", 0))[1]):
            taken[fold(name)] = name, int(found[1])

    def attack(self, name: str, written: object, usage: str = "") -> None:
        name, taken = _named(name, usage), self._taken.setdefault(ATTACK, {})
        if not (is_typable(name) and (text := _damage(str(written)[: limits.TITLE]))):
            self._unread.setdefault(ATTACK, {})[name] = None
            return
        for numbered in (name, *(f"{name} {number}" for number in range(2, 10))):
            if taken.setdefault(fold(numbered), (numbered, text))[1] == text:
                return

    def lists(self) -> Lists:
        return {key: dict(list(taken.values())[: LISTS[key].most]) for key, taken in self._taken.items()}

    def remarks(self) -> Iterator[str]:
        for key, unread in self._unread.items():
            if names := [name[:40].strip() for name in unread if name]:
                yield f"{LISTS[key].noun}s with {WHY_NOT[key]} are left out ({listed(names)})"
        for key, taken in self._taken.items():
            if beyond := [name for name, _ in list(taken.values())[LISTS[key].most :]]:
                yield f"{LISTS[key].noun}s past the first {LISTS[key].most} are left out ({listed(beyond)})"
        if self._taken.get(SKILL):
            yield "weapon skills keep the file's levels, though the rulebook bases them on BSM and BSR"
