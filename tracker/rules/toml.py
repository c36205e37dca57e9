"""TOML from a user's file, read within limits."""

import re
import tomllib
from typing import Any

from tracker.errors import Refusal
from tracker.rules import limits

# Strings and comments, to be passed over, and the marks that give a file its shape. A string that is left open
# still matches, so no text is searched twice.
TOKEN = re.compile(
    r"""
    "{3}(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z) | '{3}.*?(?:'{3,5}|\Z)
    | "(?:\\.|[^"\\\n])*"? | '[^'\n]*'? | \#[^\n]*
    | (?P<dot>\.) | (?P<open>[\[{]) | (?P<close>[\]}]) | (?P<end>[=,\n])
    """,
    re.VERBOSE | re.DOTALL,
)


def parse(text: str) -> dict[str, Any]:
    """A refusal gives the line. The caller adds the file, with `within`."""
    if len(text) > limits.TOML:
        raise Refusal(f"It is over {limits.TOML:,} characters long.", "Check that it is the right file, or shorten it.")
    _check_depth(text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        # The cause may quote a long key, and ends with the place.
        cause, at, place = limits.UNSAFE.sub("?", str(error)).partition(" (at ")
        hint = "Check the brackets and commas there, and put straight quotes round each text."
        raise Refusal(f"It is not TOML: {cause[:200]}{at}{place[:40]}.", hint) from None


def _check_depth(text: str) -> None:
    """`tomllib` recurses on brackets, and the cost of a key such as `a.b.c` is the square of its parts."""
    brackets = dots = 0
    for token in TOKEN.finditer(text):
        if kind := token.lastgroup:
            brackets += (kind == "open") - (kind == "close")
            dots = dots + 1 if kind == "dot" else 0
        if max(brackets, dots + 1) > limits.TOML_DEPTH:
            line = text.count("\n", 0, token.start()) + 1
            what = "a key of over {} parts" if dots else "brackets nested over {} deep"
            raise Refusal(f"Line {line} has {what.format(limits.TOML_DEPTH)}.", "Check that it is the right file.")
