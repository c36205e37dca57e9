"""How large an input may be, and what counts as text. Each limit is far above real use."""

import re
import unicodedata
from typing import Annotated

from msgspec import Meta

from tracker.errors import Refusal

NAME = 80
TITLE = 200
NOTE = 2_000
AMOUNT = 10_000
SCORE = 10_000
MODIFIER = 100
DICE = 100
SIDES = 100
MOB = 500
YEAR = 365 * 86_400
DURATION = 100 * YEAR
CLOCK = 1_000 * YEAR
EVENTS = 99_999_998  # a place spells an event's number in eight digits
NESTING = 200  # `--after` an event that was itself placed `--after`, and so on
SLOTS = 10**15  # stored seconds run ahead of the clock by all that retimes have cut out
MOVES = 20_000  # events that one retime must name, as they do not simply follow the others
ROLLS = 100_000
FILE_BYTES = 20_000_000
LINE = 10_000
LINES = 100_000  # of a script or a table
COLUMNS = 500
STAT_BLOCKS = 1_000_000
CELLS = 1_000_000  # of a CSV file, or from the first cell of each sheet of a workbook to its last filled row and column
JSON_PARTS = 1_000_000  # objects and lists
XML_DEPTH = 100
XML_TAGS = 1_000_000
TOML = 200_000
TOML_DEPTH = 16  # the parts of a key, and brackets within brackets
IN_A_FILE = 10_000  # characters in one file, of which an import takes at most a mob

REPEATS = 10_000  # of one condition, that had dice or changed something
REPEATING = 20  # conditions of one character

SKILLS = 500  # of one character, with spells
CONTROLS = 100
ATTACKS = 100
OWN_POOLS = 50  # of one character
POOL_STATES = 10
WORD = 40  # a name in a formula
POOL = 1_000_000  # either way
NUMBER = 10**12  # any other number in a formula
FORMULA = 500
SCRIPT = 10_000
BRACKETS = 20
DEPTH = 50  # operations, each on the result of another
REST_MARKS = 1_000  # times that a refill or a rest's script comes in one rest

RULEBOOK = 50_000  # characters
NAMES = 300  # stats, traits, values, pools and states together
ACTIONS = 100
INPUTS = 20  # of one action
STATEMENTS = 200  # of one script
IFS = 10  # each within another
STEPS = 20_000  # operations that one event, or one day of rest, can run

Name = Annotated[str, Meta(min_length=1, max_length=NAME)]
Title = Annotated[str, Meta(max_length=TITLE)]
Amount = Annotated[int, Meta(ge=0, le=AMOUNT)]
Score = Annotated[int, Meta(ge=-10 * SCORE, le=10 * SCORE)]
Modifier = Annotated[int, Meta(ge=-MODIFIER, le=MODIFIER)]
Seconds = Annotated[int, Meta(ge=1, le=DURATION)]
Faces = Annotated[tuple[int, ...], Meta(max_length=DICE)]

# Control characters, line separators, direction overrides and undecodable bytes: each can forge a line on a screen.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# They take no room, or show as a blank. The two joiners are not here, as some scripts and emoji need them.
INVISIBLE = re.compile("[\u00ad\u034f\u115f\u1160\u180e\u200b\u200e\u200f\u2060-\u2064\u2800\u3164\ufeff\uffa0]")


def text(value: str, what: str, limit: int = NOTE) -> str:
    """Users' text as it is stored."""
    # Normalising can lengthen text, and what is stored must pass this same check when it is imported.
    value = unicodedata.normalize("NFC", value) if len(value) <= 4 * limit else value
    if len(value) > limit:
        raise Refusal(f"The {what} is {len(value):,} characters long.", f"Shorten it to {limit:,} or fewer.")
    if found := UNSAFE.search(value):
        raise Refusal(f"The {what} holds a control character (U+{ord(found[0]):04X}).", "Type it as one plain line.")
    return value.strip()


def name(value: str, what: str = "name", limit: int = NAME) -> str:
    """A name as it is stored: with single spaces, and nothing in it that cannot be seen or typed back."""
    value = " ".join(INVISIBLE.sub("", text(value, what, limit)).split()).strip("\u200c\u200d")
    return value if any(unicodedata.category(letter)[0] in "LNPS" for letter in value) else ""


def folded(name: str) -> str:
    """The form in which two names are compared."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("’", "'").split())


def whole(typed: str, what: str, hint: str = "Give one such as 3 or -2.") -> int:
    """A whole number as people type it, typographic minus signs included."""
    if not (found := re.fullmatch(r"([-+−–]?)([0-9]{1,12})", typed.strip())):
        raise Refusal(f"The {what} {typed[:40]!r} is not a whole number.", hint)
    return int(found[2]) * (1 if found[1] in ("", "+") else -1)


def check_json(text: str, what: str) -> None:
    """Before it is decoded, since each `{}` takes a hundred bytes."""
    if text.count("{") + text.count("[") > JSON_PARTS:
        raise Refusal(f"{what} has over {JSON_PARTS:,} objects and lists.", "Check that it is the right file.")
