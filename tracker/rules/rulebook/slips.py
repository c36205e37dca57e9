"""Why a rulebook is not TOML, in words for someone who has never met TOML."""

import re
from itertools import pairwise

from tracker.errors import Refusal
from tracker.rules.formulas import plain_name
from tracker.rules.syntax import QUOTED

THREE_QUOTES = re.compile("\"{3}|'{3}")


def explained(refusal: Refusal, lines: list[str]) -> tuple[int, Refusal]:
    """The line that is to blame, or 0, and what is wrong with it."""
    cause = refusal.typed[0]
    if not (found := re.search(r" \(at (?:line ([0-9]+)|end of document).*$", cause)):
        return 0, refusal
    number = min(int(found[1] or len(lines)), len(lines))
    if opened := _left_open(lines, number):
        return opened, Refusal("Its three quotes are never closed.", 'End the script with a line of """.')
    if re.search("Cannot (overwrite|declare|redefine|mutate)|Duplicate", cause):
        return number, Refusal("That is given twice.", "Take one out, or rename it.")
    slip = _slip(lines[number - 1].strip())
    return number, Refusal(*slip or (f"{cause[: found.start()]}.", refusal.typed[1]))


def _left_open(lines: list[str], upto: int) -> int:
    """TOML's reader stumbles only where the next script begins, or at the end of the file."""
    marks = [
        (number, bool(re.search(rf"=\s?({THREE_QUOTES.pattern})", line)))
        for number, line in enumerate(lines, 1)
        if len(THREE_QUOTES.findall(line)) == 1 and not line.lstrip().startswith("#")
    ]
    unclosed = (number for (number, opens), (_, again) in pairwise([*marks, (0, True)]) if opens and again)
    return next((number for number in unclosed if number <= upto), 0)


def _slip(line: str) -> tuple[str, str] | None:
    bare = QUOTED.sub(lambda found: "" if found[0][0] == "#" else "\0", line).strip()
    key, equals, value = (part.strip() for part in bare.partition("="))
    written = line.partition("=")[0].strip()
    if re.search("[“”„‘’]", bare):
        return "It has curly quotes.", 'Type straight ones ("), in a plain text editor.'
    if found := re.search("[\xa0−–—\u200b\ufeff]", bare):
        return f"It has a word processor's space or dash (U+{ord(found[0]):04X}).", "Type it again, as a plain one."
    if "\\" in line:
        return "It has a backslash.", "Leave that out."
    if bare.startswith("["):
        heading = ".".join(map(plain_name, bare.replace("\0", "NAME").strip("[]").split(".")))
        return "That is not how a heading is written.", f"Write [{heading[:80]}], on a line of its own."
    if not equals:
        return "It has no =.", "Write a key, then =, then its value. A script goes between two lines of three quotes."
    if " " in key:
        return "Its key has a space.", f'Put it in quotes: "{written[:60]}".'
    if '"' in value or "'" in value:
        return "A quote is never closed.", 'Close it on that line, or put """ round a text of several lines.'
    if value.startswith(("[", "{")):
        return "That list or table cannot be read.", "Put quotes round each text, and commas between, and close it."
    if value.endswith((",", ";")):
        return f"It ends with {value[-1]!r}.", "Leave that out, and give each key a line of its own."
    if value.startswith("\0"):
        return "It goes on after its closing quote.", "Within double quotes, use single ones: \"has('wet')\"."
    if value.lower() in ("true", "false", "yes", "no"):
        return f"{value!r} is not a value.", "Write true or false, in lower case."
    if re.fullmatch("[-+]?0[0-9]+", value):
        return "Its number begins with 0.", "Leave that out."
    if not value:
        return "It has no value.", "Give one after the =, on the same line."
    return None if "\0" in value else ("Its text has no quotes.", f'Write {written[:40]} = "{value[:60]}".')
