"""Stat blocks, as they are pasted from a book or a forum: in columns, a value a line, or run on."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files import armour, traits
from tracker.systems.gurps.files.reading import SheetReading, imported, number, place
from tracker.systems.gurps.sheet import ATTRIBUTES, FIELDS, POOLS

KEYS = {
    label.casefold(): key for key in (*ATTRIBUTES, *POOLS) for label in (key, FIELDS[key].label, *FIELDS[key].aliases)
}
LABEL = "|".join(sorted(KEYS, key=len, reverse=True))
# After a colon, whatever follows is the value, so that a wrong one is refused and not passed over.
WITH_COLON = (
    rf"(?P<label>{LABEL}) ?[:=] ?(?!(?:{LABEL}) ?[:=])(?P<value>[^\s;\[(]*?)(?=[,.*†]{{0,3}}(?:[\s;\[(]|$)|,[a-z])"
)
# Without one, a label that follows a word is part of a sentence, and `HT-2` is a roll.
NUMBER_OR_DASH = r"[0-9]+(?:[-–.,/][0-9]+)*[a-z]?\b|(?:[-–—]|n/a)(?! ?[0-9])"
WITHOUT_COLON = rf"(?:(?<![a-z] )|(?<=n/a ))(?P<bare>{LABEL})\s?(?P<plain>{NUMBER_OR_DASH})"
VALUE = re.compile(rf"\b(?<!lifting )(?<!striking )(?<!arm )(?:{WITH_COLON}|{WITHOUT_COLON})", re.IGNORECASE)
STRENGTH = re.compile(r"\b(?:st|strength)(?![a-z])", re.IGNORECASE)
SECTION = re.compile(r"(primary |basic )?(attributes|stats)\b|[0-9]+ points$", re.IGNORECASE)
TRAIT_HEADINGS = "traits|advantages|disadvantages|perks|quirks|features"
HEADING = re.compile(
    rf"(?:^|(?<=[.;] ))(?:({TRAIT_HEADINGS})|skills|techniques|spells|class|notes?|equipment|gear) ?(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
TITLE_WORDS = 8
# Within so many lines of ST, where a table that is pasted may have left each cell on its own with a blank between.
NEAR = 30
NAME = re.compile(r"name ?: ?(.*)", re.IGNORECASE)
KNOWN = "|".join(r"\s".join(map(re.escape, name.split())) for name in sorted({*traits.COUNTED, *traits.UNCOUNTED}))
TRAIT = re.compile(rf"\b(?:{KNOWN})\b(?:\s?(?:\([^()]{{0,100}}\)|\+?[0-9]+\b)){{0,3}}", re.IGNORECASE)
TOLERANCE = r"injury\stolerance(?:[:,]?\s?\([^()]{0,200}\)|: ?[a-z ]+)?"
WOUNDING = re.compile(rf"\b(?:{TOLERANCE}|(?:{'|'.join(armour.KINDS)}|{armour.UNCOUNTED.pattern})\b)", re.IGNORECASE)
DR = re.compile(
    r"\b(?:DR|Damage\sResistance) ?:?\s?([0-9]+\*?(?:/[0-9]+\*?)*)((?:\s?\([^()]{0,200}\))?[^\n;,.:\[]{0,40})",
    re.IGNORECASE,
)
# What may follow a DR that holds everywhere and against everything: nothing, a harmless remark, or the next label.
PLAIN_DR = re.compile(
    r"\s*(\((tough skin|flexible|can[’']t wear armou?r|natural|[;,\s])+\))?\s*((dodge|parry|block|sm|move|speed)\b.*)?",
    re.IGNORECASE,
)
OTHER_POOL = re.compile(r"\b(ER|MP|LSP|Mana|Sanity|Stress) ?:? ?[0-9]")
PASTE_LESS = "Paste only the stat blocks that you need."


def read_stat_blocks(text: str, label: str) -> SheetFile | None:
    if not STRENGTH.search(text):
        return None
    if len(text) > limits.STAT_BLOCKS:
        raise Refusal(f"{label} is text of over {limits.STAT_BLOCKS:,} characters, and not a table.", PASTE_LESS)
    # Markdown's stars, bars and heading marks, and a PDF's ligatures, come along with what is pasted.
    text = re.sub(r"\*\*|__|^[#>]+|\|", " ", unicodedata.normalize("NFKC", text), flags=re.MULTILINE)
    lines = [" ".join(line.split()) for line in limits.INVISIBLE.sub("", text).splitlines()]
    if len(STRENGTH.findall(text)) > limits.IN_A_FILE:
        raise Refusal(f"{label} gives ST over {limits.IN_A_FILE:,} times.", PASTE_LESS)
    keys = [[key for key, _ in _values(line)] for line in lines]
    if not (starts := [index for index in range(len(lines)) if _begins_block(keys, index)]):
        return None
    titles = [_title(lines, after, start) for after, start in zip([-1, *starts], starts, strict=False)]
    ends = [top for top, _ in titles[1:]] + [len(lines)]
    characters = [
        imported(name, place(label, index, len(starts)), partial(_read, lines[top:start], lines[start:end]))
        for index, ((top, name), start, end) in enumerate(zip(titles, starts, ends, strict=True))
    ]
    return SheetFile(characters, [])


def _values(text: str) -> list[tuple[str, str]]:
    found = VALUE.finditer(text)
    return [
        (KEYS.get((one["label"] or one["bare"]).casefold(), ""), one["value"] or one["plain"] or "") for one in found
    ]


def _begins_block(keys: list[list[str]], index: int) -> bool:
    """A block begins with ST, and has the other attributes close behind. A weapon's ST has not."""
    if "st" not in keys[index]:
        return False
    near = [key for line in keys[index : index + NEAR] for key in line]
    following = takewhile(lambda key: key != "st", near[near.index("st") + 1 :])
    return len({"dx", "iq", "ht"} & set(following)) >= 2


def _title(lines: list[str], after: int, start: int) -> tuple[int, str]:
    """The line at which a block's text begins, and the name, from what stands between two blocks."""
    before = VALUE.split(lines[start], maxsplit=1)[0].strip(" :;,.-–—•(")
    if before and not SECTION.match(before):
        return start, named[1] if (named := NAME.match(before)) else before
    above = range(start - 1, after, -1)
    for index in above:
        if named := NAME.match(lines[index]):
            return index, named[1]
    # A title opens a paragraph, and its sentence does not go on below. Failing that, it stands right above the values.
    titles = [index for index in above if _is_title(lines[index])]
    opening = [index for index in titles if (index == 0 or not lines[index - 1]) and not lines[index + 1][:1].islower()]
    if found := opening or [index for index in titles if index == start - 1]:
        return found[0], lines[found[0]].rstrip(":")
    return 0 if after < 0 else start, ""


def _is_title(line: str) -> bool:
    short = len(line.split()) <= TITLE_WORDS and re.fullmatch(r"[^\W_][^:;]*(?<![.,!?]):?", line)
    return bool(short) and not (HEADING.match(line) or SECTION.match(line) or _values(line))


def _read(above: list[str], lines: list[str]) -> SheetReading:
    # What stands between the title and ST is a description, unless it begins with a value or a heading.
    block = "\n".join([*filter(VALUE.match, above), *lines, "Notes:", *above])
    reading = SheetReading()
    # The text before any heading, then each heading, which is None if it is not one of traits, and its text.
    head, *sections = HEADING.split(block)
    listed = [text for heading, text in zip(sections[::2], sections[1::2], strict=True) if heading]
    _read_values(reading, head)
    for name in OTHER_POOL.findall(head):
        reading.other_pool(name)
    blank = dict(reading.sheet)
    for text in (head, *listed):
        for name in _in_a_list(TRAIT, text):
            reading.trait(name)
        for name in _in_a_list(WOUNDING, text):
            armour.read_tolerance(reading, name)
    has_traits = bool(listed) or reading.sheet != blank
    _read_dr(reading, head, listed)
    for found in TRAIT.finditer(block):
        name = traits.title(found[0]).name
        if (key := traits.COUNTED.get(limits.folded(name))) and not reading.sheet[key]:
            reading.remarks.append(f"{name} is mentioned, but not in a list of traits, and is left out")
    if fright := re.search(r"\bFright Check ?:? ?([0-9]{1,3})\b", head, re.IGNORECASE):
        reading.compare_fright(int(fright[1]))
    if not has_traits:
        # It says nothing of traits, so an update leaves them as they are.
        del reading.sheet["fearlessness"], reading.sheet["combat-reflexes"], reading.sheet["tolerance"]
    return reading.finish(pools_follow=True)


def _in_a_list(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    """And not in a sentence, such as `without Combat Reflexes`."""
    for found in pattern.finditer(text):
        if re.search(r"(^|[\n;:,.•\]*-]) ?$", text[max(0, found.start() - 3) : found.start()]):
            yield " ".join(found[0].split())


def _read_dr(reading: SheetReading, head: str, listed: list[str]) -> None:
    """The one among the values is the total. Otherwise it is the traits'."""
    found = list(DR.finditer(head)) or [one for text in listed for one in DR.finditer(text)]
    plain = [one for one in found if PLAIN_DR.fullmatch(one[2]) or VALUE.match(one[2].strip())]
    if len({one[1] for one in plain}) == 1:
        armour.read_dr(reading, [armour.Covered("torso", plain[0][1])])
        found = [one for one in found if one not in plain]
    for one in found:
        reading.remarks.append(f"{' '.join(one[0].split())[:80]!r} is left out, as it is not one plain DR")


def _read_values(reading: SheetReading, head: str) -> None:
    given: dict[str, str] = {}
    for key, value in _values(head):
        if key and value and given.setdefault(key, value) != value:
            cause = f"Its {key.upper()} is given as both {given[key][:40]!r} and {value[:40]!r}."
            raise Refusal(cause, "Keep one of them. Each stat block begins with ST, on a new line.")
    if "st" not in given:
        raise Refusal("Its ST has no value, or stands under a heading.", "Begin a line with it, as in `ST 12; DX 10`.")
    for key, text in given.items():
        if (amount := number(key, text)) is not None:
            reading.sheet[key] = reading.whole(key, amount)
        elif key in POOLS:
            reading.sheet[key] = 0
