"""The tables of a rulebook's file, read key by key, with each fault noted at its place."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, Self

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.formulas import InScript, likely, plain_name

Path = tuple[str, ...]
KINDS: dict[type, str] = {
    str: "a text in quotes",
    int: "a whole number, with no quotes",
    bool: "true or false, with no quotes",
    list: "a list in square brackets",
    dict: "a table",
}
KEY = r"""(?:[\w-]+|"[^"]*"|'[^']*')"""


class Faults:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.found: list[tuple[int, Refusal]] = []

    def add(self, path: Path, refusal: Refusal) -> None:
        line = self.line(path, refusal.line if isinstance(refusal, InScript) else 0)
        self.found.append((line, refusal.within(self.place(path, line))))

    def place(self, path: Path, line: int) -> str:
        keys = ".".join(
            key if re.fullmatch(r"[\w-]+", key) else f'"{limits.UNSAFE.sub("?", key)[:60]}"' for key in path
        )
        return ", ".join(filter(None, [f"Line {line}" if line else "", keys])) or "The file"

    def line(self, path: Path, of_script: int = 0) -> int:
        """TOML's reader keeps no places, so the key is looked for. Failing that, it is the line of its table."""
        best, depth = 0, 0
        for number, keys, text in self._keys():
            shared = next((n for n, pair in enumerate(zip(keys, path, strict=False)) if pair[0] != pair[1]), None)
            if (shared := min(len(keys), len(path)) if shared is None else shared) > depth:
                opens_a_line_later = (
                    text.rstrip().endswith(('"""', "'''")) and text.count('"""') + text.count("'''") == 1
                )
                best, depth = number + (of_script - 1 + opens_a_line_later if of_script and keys == path else 0), shared
        return best

    def _keys(self) -> Iterator[tuple[int, Path, str]]:
        table: Path = ()
        in_text = False
        for number, text in enumerate(self.lines, 1):
            found = not in_text and re.match(rf"\s*(\[*)\s*({KEY}(?:\s*\.\s*{KEY})*)\s*[\]=]", text)
            in_text ^= bool((text.count('"""') + text.count("'''")) % 2)
            if found:
                keys = tuple(key.strip("\"'") for key in re.findall(KEY, found[2]))
                table = keys if found[1] else table
                yield number, keys if found[1] else table + keys, text


class Table:
    """Whatever is wrong is noted, and read as missing, so that one reading finds as many faults as it can."""

    def __init__(self, faults: Faults, path: Path, values: object, keys: Collection[str] | None = None) -> None:
        self.faults, self.path, self.values = faults, path, values if isinstance(values, dict) else {}
        if not isinstance(values, dict):
            self.fault(
                "", "That is not a table.", f"Head it [{'.'.join(path)[:80]}], with its keys on the lines below."
            )
        for key in self.values if keys is not None else ():
            if key not in (keys or ()):
                self.fault(key, "There is no such key here.", likely(key, keys or ()))

    def fault(self, key: str, cause: str, hint: str) -> None:
        self.faults.add((*self.path, key) if key else self.path, Refusal(cause, hint))

    def attempt[T](self, key: str, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except Refusal as refusal:
            self.faults.add((*self.path, key) if key else self.path, refusal)
            return None

    def get[T](self, key: str, default: T) -> T:
        value: Any = self.values.get(key, default)
        if type(value) is type(default):
            return value
        self.fault(
            key,
            f"It is {KINDS.get(type(value), 'a fraction or a date').partition(',')[0]}.",
            f"Give {KINDS[type(default)]}.",
        )
        return default

    def formula(self, key: str) -> str:
        """Its text. A plain number needs no quotes."""
        return str(self.values[key]) if type(self.values.get(key)) is int else self.get(key, "")

    def text(self, key: str, limit: int = limits.TITLE) -> str:
        return self.attempt(key, lambda: limits.text(" ".join(self.get(key, "").split()), "text", limit)) or ""

    def words(self, key: str) -> list[str]:
        """A list of texts. One may stand alone."""
        words = [self.values[key]] if isinstance(self.values.get(key), str) else self.get(key, list[Any]())
        if not all(isinstance(word, str) for word in words):
            self.fault(key, "It lists something that is not a text.", "Put each in quotes.")
            return []
        return self.attempt(key, lambda: [limits.text(word, "text", limits.NAME) for word in words]) or []

    def table(self, key: str, keys: Collection[str] | None = None) -> Self:
        return type(self)(self.faults, (*self.path, key), self.values.get(key, {}), keys)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each key as it is written, and as a name."""
        return ((key, plain_name(key)) for key in self.values)
