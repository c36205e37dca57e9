"""The tables of a rulebook's file, read key by key, with each fault noted at its place."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any, Self

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.formulas import likely, plain_name
from tracker.rules.rulebook import slips
from tracker.rules.syntax import InScript

Path = tuple[str, ...]
KINDS: dict[type, str] = {
    str: "a text in quotes",
    int: "a whole number, with no quotes",
    bool: "true or false, with no quotes",
    list: "a list in square brackets",
    dict: "a table",
}
KEY = r"""(?:[\w-]++|"[^"]*+"|'[^']*+')"""
# The keys that stand above the first heading.
HEAD = ("name", "title", "credit", "format", "initiative", "round", "fight")
# Other words for a key, which no likeness of spelling would find.
SYNONYMS = {
    "attributes": ("stats",),
    "derived": ("values",),
    "resources": ("pools",),
    "min": ("low", "floor"),
    "minimum": ("low", "floor"),
    "max": ("high",),
    "maximum": ("high", "max"),
    "if": ("when", "while"),
    "when": ("while",),
    "roll": ("dice",),
    "script": ("does",),
    "description": ("help", "means"),
    "name": ("title",),
}
# Of the faults that are named. Finding the likely word for each is slow.
MOST = 50


class Faults:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        # By path: the line, and the first fault there. Any other would only follow from that one.
        self.found: dict[Path, tuple[int, Refusal]] = {}
        # A misspelt key is read as the likely one. This has how each was written.
        self.written: dict[Path, str] = {}
        # What should have been a table, and has no keys to find fault with.
        self.shapeless: set[Path] = set()

    def add(self, path: Path, refusal: Refusal) -> None:
        if path not in self.found and path[:-1] not in self.shapeless and len(self.found) < MOST:
            written = tuple(self.written.get(path[: n + 1], key) for n, key in enumerate(path))
            line = self.line(written, refusal.line if isinstance(refusal, InScript) else 0)
            # An escape can put a control character in any key, and a hint may list that key.
            plain = Refusal(*(limits.UNSAFE.sub("?", part)[:600] for part in refusal.typed))
            self.found[path] = line, plain.within(self.place(written, line))

    def in_order(self) -> list[Refusal]:
        return [refusal for _, refusal in sorted(self.found.values(), key=lambda pair: pair[0])]

    def not_toml(self, refusal: Refusal) -> Refusal:
        line, refusal = slips.explained(refusal, self.lines)
        if not line:
            return refusal
        # It is in the table above it, unless it is itself a heading.
        path = Path()
        for number, keys, text in self._keys:
            if number == line or (number < line and text.lstrip()[0] == "[" != self.lines[line - 1].lstrip()[:1]):
                path = keys
        return refusal.within(self.place(path, line))

    def place(self, path: Path, line: int) -> str:
        keys = ".".join(
            key if re.fullmatch(r"[\w-]{1,60}", key) else f'"{limits.UNSAFE.sub("?", key)[:60]}"' for key in path
        )
        return ", ".join(filter(None, [f"Line {line}" if line else "", keys])) or "The file"

    def line(self, path: Path, of_script: int = 0) -> int:
        """TOML's reader keeps no places, so the key is looked for. Failing that, it is the line of its table."""
        best, depth = 0, 0
        for number, keys, text in self._keys:
            while depth < len(path) and keys[: depth + 1] == path[: depth + 1]:
                best, depth = number, depth + 1
                # A script in plain quotes is on one line, whatever `\n` it has.
                if of_script and keys == path and len(slips.THREE_QUOTES.findall(text)) == 1:
                    best += of_script - 1 + text.endswith(('"""', "'''", "\\"))
        return best

    @cached_property
    def _keys(self) -> list[tuple[int, Path, str]]:
        table, in_text, keyed = Path(), False, []
        for number, text in enumerate(self.lines, 1):
            if not in_text and text.lstrip().startswith("#"):
                continue
            found = not in_text and re.match(rf"\s*+(\[*+)\s*+({KEY}(?:\s*+\.\s*+{KEY})*+)\s*+[\]=]", text)
            in_text ^= bool(len(slips.THREE_QUOTES.findall(text)) % 2)
            if found:
                keys = tuple(key.strip("\"'") for key in re.findall(KEY, found[2]))[: limits.TOML_DEPTH]
                table = keys if found[1] else table
                keyed.append((number, keys if found[1] else table + keys, text))
        return keyed


class Table:
    """Whatever is wrong is noted, and read as missing, so that one reading finds as many faults as it can."""

    def __init__(self, faults: Faults, path: Path, values: object, keys: Collection[str] | None = None) -> None:
        self.faults, self.path, self.values = faults, path, values if isinstance(values, dict) else {}
        if not isinstance(values, dict):
            hint = f"Head it [{faults.place(path, 0)}], in single brackets, with its keys on the lines below."
            if len(path) == 2 and path[1] in (keys or ()):
                hint = f"Give the heading above it a name: [{path[0]}.NAME]."
            self.fault("", "That is not a table.", hint)
            faults.shapeless.add(path)
        if keys is not None:
            for key in [key for key in self.values if key not in keys][:MOST]:
                self._set_right(key, keys)

    def _set_right(self, key: str, keys: Collection[str]) -> None:
        """An unknown key is read as the likely one, or else each use of what it defines would be a fault too."""
        value, free = self.values.pop(key), [one for one in keys if one not in self.values]
        synonyms = [one for one in SYNONYMS.get(key.lower(), ()) if one in keys]
        hint = likely(synonyms[0] if synonyms else key, keys)
        meant = next((one for one in free if hint == f"Did you mean {one}?"), None)
        if not meant and self.path and key in HEAD:
            hint = "Move it to the top of the file, above the first heading."
        elif not meant and key.partition(" ")[0] in ("lose", "become", "rest", "turn", "sheet"):
            hint = "Put it under the heading [on]."
        self.faults.add((*self.path, key), Refusal("There is no such key here.", hint))
        if meant:
            self.values[meant], self.faults.written[*self.path, meant] = value, key

    def fault(self, key: str, cause: str, hint: str) -> None:
        self.faults.add((*self.path, key) if key else self.path, Refusal(cause, hint))

    def attempt[T](self, key: str, read: Callable[[], T]) -> T | None:
        try:
            return read() if len(self.faults.found) < MOST else None
        except Refusal as refusal:
            self.faults.add((*self.path, key) if key else self.path, refusal)
            return None

    def get[T](self, key: str, default: T, hint: str = "") -> T:
        value: Any = self.values.get(key, default)
        if type(value) is type(default):
            # TOML's numbers have no bound, and Python cannot print the longest.
            if not isinstance(value, int) or abs(value) <= limits.NUMBER:
                return value
            self.fault(key, "The number is too large.", f"Keep it within {limits.NUMBER:,} of 0.")
        else:
            kind = KINDS.get(type(value), "a fraction or a date").partition(",")[0]
            self.fault(key, f"It is {kind}.", hint or f"Give {KINDS[type(default)]}.")
        return default

    def formula(self, key: str) -> str:
        """Its text. A plain number needs no quotes."""
        return str(self.get(key, 0)) if type(self.values.get(key)) is int else self.get(key, "")

    def text(self, key: str, limit: int = limits.TITLE) -> str:
        return self.attempt(key, lambda: limits.text(" ".join(self.get(key, "").split()), "text", limit)) or ""

    def words(self, key: str) -> list[str]:
        """A list of texts, or one text with commas."""
        words = self.values[key].split(",") if isinstance(self.values.get(key), str) else self.get(key, list[Any]())
        if not all(isinstance(word, str) for word in words):
            self.fault(key, "It lists something that is not a text.", "Put each in quotes.")
            return []
        return self.attempt(key, lambda: [limits.text(word, "text", limits.NAME) for word in words]) or []

    def table(self, key: str, keys: Collection[str] | None = None) -> Self:
        return type(self)(self.faults, (*self.path, key), self.values.get(key, {}), keys)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each key as it is written, and as a name."""
        return ((key, plain_name(key)) for key in self.values)
