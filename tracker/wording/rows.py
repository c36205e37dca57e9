"""Rows of styled text, as every answer is worded. Nothing in them is ever read as markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tracker.rules.limits import UNSAFE

WIDTH = 80
# A command in backquotes stays on one line, to be copied, and a modifier stays with its name.
WORDS = re.compile(r" +|(?:`[^`]{1,70}`|[^ ]| (?=[-+][0-9])){1,70}")
STOPS = (",", ".", ":", ";")

# Some text, and its tone: good, bad, warn, dim, name, id or none.
Span = tuple[str, str]


class Row(NamedTuple):
    spans: tuple[Span, ...]
    # The indent of the lines that it wraps onto. A row with None is never wrapped.
    hang: int | None


def row(*parts: str | Span, hang: int | None = 2) -> Row:
    return Row(tuple((part, "") if isinstance(part, str) else part for part in parts), hang)


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad(text: str, width: int) -> str:
    return text + " " * (width - cells(text))


def wrapped(one: Row, width: int) -> list[list[Span]]:
    # A file's name or a server's message may hold anything.
    spans = [(text if text.isprintable() else UNSAFE.sub("?", text), tone) for text, tone in one.spans]
    if one.hang is None or sum(cells(text) for text, _ in spans) <= width:
        return [spans]
    lines: list[list[Span]] = [[]]
    used = 0
    words = [(word, tone) for text, tone in spans for word in WORDS.findall(text)]
    for (word, tone), (following, _) in pairwise([*words, ("", "")]):
        # A span may begin with the comma that ends the word before it, and the two go down together.
        needed = cells(word) + (following in STOPS)
        if used + needed > width and used > one.hang and not word.isspace():
            if lines[-1][-1][0].isspace():
                lines[-1].pop()
            lines.append([(" " * one.hang, "")])
            used = one.hang
        lines[-1].append((word, tone))
        used += cells(word)
    return lines


def plain(rows: Iterable[Row]) -> Iterator[str]:
    """As lines of text, without their endings."""
    return ("".join(text for text, _ in line).rstrip() for one in rows for line in wrapped(one, WIDTH))
