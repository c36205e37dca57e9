"""Lines of commands, as people type them and as editors save them.

Quoting is a shell's, bent to prose: curly quotes quote, an apostrophe inside a word is just that, and a backslash
escapes only a space or a quote, so a Windows path survives.
"""

import re

from tracker.errors import Refusal
from tracker.rules import limits

PIECE = re.compile(
    r"""(?P<space>\s+)
    | "(?P<double>(?:\\.|[^"\\])*\\?)"
    | [“„”](?P<curly>[^“”"]*)[”“"]
    | (?<!\w)'(?P<single>(?:[^']|(?<=\w)'(?=\w))*)'
    | (?<!\w)[‘’](?P<curly_single>(?:[^’]|(?<=\w)’(?=\w))*)’
    | \\(?P<escaped>[\s"'])
    | (?P<unclosed>["“„”]|(?<!\S)['‘])
    | (?P<dash>(?<!\S)[–—]-?(?=[a-z]))
    | (?P<plain>.)""",
    re.VERBOSE,
)


def _unescaped(found: re.Match[str]) -> str:
    return found[0] if found[2] is None else re.sub(r"\\(.)", r"\1", found[0])


def split(line: str, unfinished: bool = False) -> list[str]:
    """The words of a command; none for a blank line or a comment. `unfinished` is for a line still being typed."""
    if len(line) > limits.LINE:
        raise Refusal(f"The line is over {limits.LINE:,} characters long.", "Give one command on each line.")
    line = line.lstrip("\ufeff").strip()
    words: list[str] = []
    fresh = True
    for piece in () if line.startswith("#") else PIECE.finditer(line):
        kind, text = piece.lastgroup, piece[piece.lastgroup or 0]
        if kind == "unclosed":
            if not unfinished:
                raise Refusal(
                    f"The quote before {line[piece.end() :][:30]!r} is not closed.", "Close it, or remove it."
                )
            text = line[piece.end() :]
        elif kind == "double":
            # As on Windows, backslashes pair up only before a quote, so `\\nas\games` keeps both of its own.
            text = re.sub(r'(\\+)("|$)?', _unescaped, text)
        elif kind == "dash":
            text = "--"  # A word processor makes one long dash of two short ones.
        if kind != "space":
            words.append(text if fresh else words.pop() + text)
        fresh = kind == "space"
        if kind == "unclosed":
            break
    return words[1:] if words and re.fullmatch(r"(\S*[/\\])?tracker(\.exe)?", words[0], re.IGNORECASE) else words
