"""A file from GURPS Character Assistant 5, which may hold several characters."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from tracker.errors import Refusal
from tracker.rules import markup
from tracker.rules.limits import folded
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files import armour
from tracker.systems.gurps.files.armour import Covered
from tracker.systems.gurps.files.reading import SCORES, SheetReading, check_entries, imported, number, place
from tracker.systems.gurps.sheet import LISTS

KEYS = {
    **{key: key for key in (*SCORES, "hp", "fp", "qp")},
    "perception": "per",
    "quintessence": "qn",
    "hit points": "hp",
    "fatigue points": "fp",
    "quintessence points": "qp",
}
DERIVED = {"Basic Speed": "speed", "Basic Move": "move", "Dodge": "dodge"}
# GCA lists a pool among some 140 attributes, with nothing but its name to tell it by.
POOL = re.compile(r"\b(points|reserve|pool|stability|sanity|stress|sp|lsp|er)\b")
NOT_TRAITS = ("attributes", "skills", "spells", "equipment", "languages", "cultures")


def read_gca5(text: str, label: str) -> SheetFile:
    # They are counted in the text, so that too many are never parsed.
    check_entries(label, len(re.findall(r"<(?:\w+:)?character[\s/>]", text)))
    root = markup.parse(text.lstrip(), label)
    if root.tag != "gca5":
        hint = "Import the sheet itself, as GCA5 or GCS 4 or later saves it, or type it in with `character add`."
        raise Refusal(f"{label} is XML, but not a GCA5 file.", hint)
    if not (found := root.findall("character")):
        raise Refusal(f"{label} is a GCA5 file with no character.", "Save one from GCA5, and import that.")
    characters = [
        imported(_text(one, "name"), place(label, index, len(found)), partial(_read, one))
        for index, one in enumerate(found)
    ]
    return SheetFile(characters, [])


def _text(element: Element, tag: str) -> str:
    return " ".join(element.findtext(tag, "").split())


def _active(parent: Element, path: str) -> Iterator[Element]:
    """Those that are not switched off."""
    for row in parent.iterfind(path):
        tags = {folded(_text(tag, "tagname")): _text(tag, "tagvalue") for tag in row.iterfind("extended/extendedtag")}
        if folded(tags.get("inactive", "")) in ("", "no"):
            yield row


def _read_lists(reading: SheetReading, character: Element) -> None:
    reading.lists.gives(*LISTS)
    for row in (*_active(character, "traits/skills/trait"), *_active(character, "traits/spells/trait")):
        reading.lists.skill(_text(row, "name"), _text(row, "level"), _text(row, "nameext"))
    for row in _active(character, "traits/*/trait"):
        for modifier in _active(row, "modifiers/modifier"):
            number = re.search(r"\b([0-9]{1,2}) or less", f"{_text(modifier, 'shortname')} {_text(modifier, 'name')}")
            if number and folded(_text(modifier, "group")) == "self-control":
                reading.lists.control(_text(row, "name"), number[1], _text(row, "nameext"))
        for mode in row.iterfind("attackmodes/attackmode"):
            # A sense has a mode too, with no damage. A usage in square brackets was never filled in.
            if dice := _text(mode, "chardamage"):
                divisor, usage = _text(mode, "chararmordivisor").strip("()"), _text(mode, "name")
                damage = dice + f"({divisor})" * (divisor not in ("", "1")) + f" {_text(mode, 'chardamtype')}"
                reading.lists.attack(_text(row, "name"), damage, "" if usage.startswith("[") else usage)


def _read(character: Element) -> SheetReading:
    reading = SheetReading()
    # `level`, beside it, is only what was bought.
    scores = {_text(row, "name"): _text(row, "score") for row in character.iterfind("traits/attributes/trait")}
    for name, score in scores.items():
        if key := KEYS.get(folded(name)):
            if (value := number(key, score)) is not None and (value or key not in ("qn", "qp")):
                reading.sheet[key] = reading.whole(key, value)
        elif name in DERIVED:
            reading.own(DERIVED[name], score)
        elif POOL.search(folded(name)) and score not in ("", "0"):
            reading.other_pool(name)
    if not reading.sheet.keys() & set(SCORES):
        raise Refusal("It is a GCA5 character with no computed attributes.", "Open it in GCA5, and save it.")
    for group in character.iterfind("traits/*"):
        for row in _active(group, "trait") if group.tag not in NOT_TRAITS else ():
            level = _text(row, "level")
            reading.trait(_text(row, "name"), float(level) if re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", level) else None)
            modifiers = [
                armour.modifier(_text(one, "name"), _text(one, "level")) for one in _active(row, "modifiers/modifier")
            ]
            armour.read_trait(reading, _text(row, "name"), [_text(row, "nameext"), *modifiers])
    _read_lists(reading, character)
    # The parts that GCA does not show are groups, such as Full Suit, or sides that it does not tell apart.
    parts = [
        one
        for one in character.iterfind("body/bodyitem")
        if _text(one, "display") != "0" or _text(one, "name") == "Vitals"
    ]
    armour.read_dr(reading, [Covered(_text(part, "name"), _text(part, "dr")) for part in parts])
    if (fright := number("fright check", scores.get("Fright Check"))) is not None:
        reading.compare_fright(fright)
    return reading.finish()
