"""The marks of Markdown, which come along with a post or a note."""

import re
from typing import NamedTuple

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
# With no space, `#character` is a tag.
HEADING = re.compile(r"(#{1,6})(?![#a-z])(.*)")
# Bold, a table's bars, the simplest HTML, a picture, and a line that is only a rule or a code fence.
BLANKS = re.compile(
    r"\*\*+|__|\||</?(?:br|b|i|p|em|strong) ?/?>|&nbsp;|!\[[^\[\]]*\]\([^()]*\)|^ *(?:[-=_*]{3,}|```\w*) *$"
)
# Italics, code and links, each with the text that it shows.
SPANS = re.compile(r"(?<!\w)[*_`](\w[^*_`]*)[*_`](?!\w)|\[\[([^\[\]]*)\]\]|\[([^\[\]]*)\]\([^()]*[/.#][^() ]*\)")


class Line(NamedTuple):
    text: str
    # That of a heading, from 1 for the largest.
    level: int | None = None


def split(text: str) -> tuple[str, str]:
    """The front matter, if there is any, and the rest."""
    end = found.end() if (found := FRONT_MATTER.match(text)) else 0
    return text[:end], text[end:]


def field(front_matter: str, key: str) -> str:
    found = re.search(rf"^{key} ?[:=](.*)", front_matter, re.IGNORECASE | re.MULTILINE)
    value = found[1].strip() if found else ""
    return value[1:-1] if value[:1] in "'\"" and value.endswith(value[:1]) else value


def plain(line: str) -> Line:
    line, level = line.lstrip("> "), None
    if heading := HEADING.fullmatch(line):
        line, level = re.sub(r"\{#[\w-]*\}$", "", heading[2].strip()).rstrip("# "), len(heading[1])
    line = SPANS.sub(lambda found: found[found.lastindex or 0], BLANKS.sub(" ", line))
    return Line(" ".join(line.split()), level)
