"""Whose stat block it is."""

import re

from tracker.rules import limits
from tracker.rules.markdown import Line
from tracker.systems.gurps.files.stat_blocks.labels import HEADING, VALUE, values

# These head a part of what is said of a character.
SECTION = re.compile(
    r"((primary|basic|game|combat|character|gurps|4e) )*(attributes|stats|statistics|stat ?block|sheet$)\b"
    r"|([0-9]+ points|gurps|character|description|appearance|background|history|personality|overview|tactics):?$",
    re.IGNORECASE,
)
NAME = re.compile(r"name ?: ?(.*)", re.IGNORECASE)
TITLE_WORDS = 8


def title(lines: list[Line], after: int, start: int) -> tuple[int, str]:
    """The line at which a block's text begins, and the name, from what stands between two blocks."""
    before = VALUE.split(lines[start].text, maxsplit=1)[0].strip(" :;,.-–—•*+(")
    if before and not SECTION.match(before):
        return start, named[1] if (named := NAME.match(before)) else before
    above = range(start - 1, after, -1)
    for index in above:
        if named := NAME.match(lines[index].text):
            return index, named[1]
    if found := _titles(lines, above):
        return found[0], lines[found[0]].text.rstrip(": ")
    return 0 if after < 0 else start, ""


def _titles(lines: list[Line], above: range) -> list[int]:
    """The lines that could be the title, with the likeliest first."""
    likely: list[int] = []
    possible: list[int] = []
    # The level of the largest heading so far. Above `## Stats`, the title is more likely `# Pell` than `## Boat`.
    within: int | None = None
    for index in above:
        text, level = lines[index]
        if level is not None:
            if _could_name(text):
                (likely if within is None or level < within else possible).append(index)
            within = level if within is None else min(within, level)
        elif _is_short(text) and _could_name(text):
            # A title opens a paragraph, and its sentence does not go on below.
            if (index == 0 or not lines[index - 1].text) and not lines[index + 1].text[:1].islower():
                (likely if within is None else possible).append(index)
            elif index == above.start:
                possible.append(index)
    return likely + possible


def _is_short(line: str) -> bool:
    return len(line.split()) <= TITLE_WORDS and re.fullmatch(r"[^\W_][^:;]*(?<![.,!?]):?", line) is not None


def _could_name(line: str) -> bool:
    return 0 < len(line) <= limits.TITLE and not (HEADING.match(line) or SECTION.match(line) or values(line))
