"""Small pieces of sentences, for messages and hints."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# The letters whose marks are no accents to Unicode.
STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).translate(STROKES)


def either(choices: Iterable[object]) -> str:
    *most, last = map(str, choices)
    return f"{', '.join(most)} or {last}" if most else last


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def roll_name(title: str) -> str:
    """A `sanity roll`, but a `death save`."""
    return title if title.split()[-1] in ("check", "save", "roll", "test") else f"{title} roll"


def rolled(amount: int, dice: str, faces: Sequence[int]) -> str:
    """An amount, with any dice that gave it. One bare die needs no saying twice."""
    if not faces:
        return str(amount)
    return f"{amount} ({dice})" if [*faces] == [amount] else f"{amount} ({dice}: {'+'.join(map(str, faces))})"


def quoted(name: str) -> str:
    """A name as it is typed in a command that the output suggests, safe to paste into a shell."""
    name = name.lower()
    if re.fullmatch(r"[\w.,-]+", name):
        return name
    return f'"{name}"' if not re.search(r'["$`\\!]', name) else "'" + name.replace("'", "'\"'\"'") + "'"
