"""Stat blocks, as they are pasted from a book or a forum: in columns, a value a line, or run on."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from tracker.errors import Refusal
from tracker.rules import limits, markdown
from tracker.rules.markdown import Line
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files import armour, traits
from tracker.systems.gurps.files.reading import TRAITS, SheetReading, imported, number, place
from tracker.systems.gurps.files.stat_blocks import abilities, dr
from tracker.systems.gurps.files.stat_blocks.labels import (
    HEADING,
    OTHER_VALUE,
    SKILL_HEADINGS,
    TRAIT_HEADINGS,
    VALUE,
    values,
)
from tracker.systems.gurps.files.stat_blocks.titles import title
from tracker.systems.gurps.sheet import POOLS

STRENGTH = re.compile(r"\b(?:st|strength)(?![a-z])", re.IGNORECASE)
# Within so many lines of ST, where a table that is pasted may have left each cell on its own with a blank between.
NEAR = 30
KNOWN = "|".join(r"\s".join(map(re.escape, name.split())) for name in sorted({*traits.COUNTED, *traits.UNCOUNTED}))
TRAIT = re.compile(rf"\b(?:{KNOWN})\b(?!(?<=fit) [a-z])(?:\s?(?:\([^()]{{0,100}}\)|\+?[0-9]+\b)){{0,3}}", re.IGNORECASE)
TOLERANCE = r"injury\stolerance(?:[:,]?\s?\([^()]{0,200}\)|: ?[a-z ]+)?"
WOUNDING = re.compile(rf"\b(?:{TOLERANCE}|(?:{'|'.join(armour.KINDS)}|{armour.UNCOUNTED.pattern})\b)", re.IGNORECASE)
OTHER_POOL = re.compile(r"\b(ER|MP|LSP|Mana|Sanity|Stress) ?:? ?[0-9]")
# As an entry of its own, and not in a sentence about one of its tricks.
HORROR = re.compile(r"(?<![a-z] )\bFright\sCheck(?:\sModifier)? ?:?\s?([-+−–][0-9]{1,2}|0)\b", re.IGNORECASE)
PASTE_LESS = "Paste only the stat blocks that you need."


def read_stat_blocks(text: str, label: str) -> SheetFile | None:
    if not STRENGTH.search(text):
        return None
    if len(text) > limits.STAT_BLOCKS:
        raise Refusal(f"{label} is text of over {limits.STAT_BLOCKS:,} characters, and not a table.", PASTE_LESS)
    marked = _lines(text)
    lines = [line.text for line in marked]
    for what, pattern in (("ST", STRENGTH), ("DR", dr.DR)):
        if len(pattern.findall("\n".join(lines))) > limits.IN_A_FILE:
            raise Refusal(f"{label} gives {what} over {limits.IN_A_FILE:,} times.", PASTE_LESS)
    keys = [[key for key, _ in values(line)] for line in lines]
    if not (starts := [index for index in range(len(lines)) if _begins_block(keys, index)]):
        return None
    titles = [title(marked, after, start) for after, start in zip([-1, *starts], starts, strict=False)]
    ends = [top for top, _ in titles[1:]] + [len(lines)]
    characters = [
        imported(name, place(label, index, len(starts)), partial(_read, lines[top:start], lines[start:end]))
        for index, ((top, name), start, end) in enumerate(zip(titles, starts, ends, strict=True))
    ]
    return SheetFile(characters, [])


def _lines(text: str) -> list[Line]:
    # A PDF's ligatures and Markdown's marks come along with what is pasted.
    matter, body = markdown.split(limits.INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    # A post's title stands above all its headings. The rest of its front matter is read only if the block is there.
    lines = [Line(post, level=0), Line("")] if (post := markdown.field(matter, "title")) else []
    lines += [Line(f"Name: {name}")] if (name := markdown.field(matter, "name")) else []
    if "st" in dict(values(matter)):
        body = re.sub(r"(?im)^\s?(name|title) ?[:=].*", "", matter) + body
    return lines + [markdown.plain(line) for line in body.splitlines()]


def _begins_block(keys: list[list[str]], index: int) -> bool:
    """A block begins with ST, and has the other attributes close behind. A weapon's ST has not."""
    if "st" not in keys[index]:
        return False
    near = [key for line in keys[index : index + NEAR] for key in line]
    following = takewhile(lambda key: key != "st", near[near.index("st") + 1 :])
    return len({"dx", "iq", "ht"} & set(following)) >= 2


def _read(above: list[str], lines: list[str]) -> SheetReading:
    # What stands between the title and ST is a description, unless it begins with a value or a heading.
    block = "\n".join([*filter(VALUE.match, above), *lines, "Notes:", *above])
    reading = SheetReading()
    # The text before any heading, then each heading and its text.
    head, *rest = HEADING.split(block)
    sections = list(zip(map(str.casefold, rest[::2]), rest[1::2], strict=True))
    listed = [text for heading, text in sections if heading in TRAIT_HEADINGS]
    _read_values(reading, head)
    for found in OTHER_VALUE.finditer(head):
        if (key := found["label"].casefold().split()[-1]) in ("speed", "move", "dodge"):
            reading.own(key, found["value"])
    for heading, text in sections:
        if heading in SKILL_HEADINGS:
            abilities.read_skills(reading, text)
    for text in listed:
        abilities.read_controls(reading, text)
    abilities.read_attacks(reading, block)
    for name in OTHER_POOL.findall(head):
        reading.other_pool(name)
    blank = dict(reading.sheet)
    known: set[str] = set()
    for text in (head, *listed):
        # A post may list a trait twice: in the creature's template, and again below its values.
        names = [name for name in _in_a_list(TRAIT, text) if traits.title(name).folded not in known]
        for name in names:
            if text is not head or name != "fit":
                reading.trait(name)
                known.add(traits.title(name).folded)
        for name in _in_a_list(WOUNDING, text):
            armour.read_trait(reading, name)
    has_traits = bool(listed) or reading.sheet != blank
    dr.read(reading, head, listed)
    for found in TRAIT.finditer(block):
        name, _, folded = traits.title(found[0])
        # With no capital, `fit` and `brave` are only words.
        if folded not in known and (name[0].isupper() or (folded in traits.COUNTED and "fit" not in folded)):
            reading.remarks.append(f"{name} is mentioned, but not in a list of traits, and is left out")
    if fright := re.search(r"\bFright Check ?:? ?([1-9][0-9]{0,2})\b", head, re.IGNORECASE):
        reading.compare_fright(int(fright[1]))
    if modifier := HORROR.search(block):
        reading.sheet["fright"] = limits.whole(modifier[1], "Fright Check modifier")
    if not has_traits:
        # It says nothing of traits, so an update leaves them as they are.
        reading.sheet = {key: value for key, value in reading.sheet.items() if value or key not in TRAITS}
    return reading.finish(pools_follow=True)


def _in_a_list(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    """And not in a sentence, such as `without Combat Reflexes`."""
    for found in pattern.finditer(text):
        if re.search(r"(^|[\n;:,.•\]*-]) ?$", text[max(0, found.start() - 3) : found.start()]):
            yield " ".join(found[0].split())


def _read_values(reading: SheetReading, head: str) -> None:
    given: dict[str, str] = {}
    for key, value in values(head):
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
