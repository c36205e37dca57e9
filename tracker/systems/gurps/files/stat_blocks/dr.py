"""A stat block's own DR, told from that of its victims, its gear and its tricks."""

import re

from tracker.systems.gurps.files import armour
from tracker.systems.gurps.files.reading import SheetReading
from tracker.systems.gurps.files.stat_blocks.labels import LABEL, OTHER_LABEL, OTHER_VALUE, VALUE

# A remark may stand in brackets, follow at once, or follow a comma as in `DR 4, torso only` and `DR 4; 0 elsewhere`.
LIMITING = rf"[0-9(]|(?:only|except|but|not|vs|versus|against|on|front|rear|head|body|{'|'.join(armour.PLACES)})\b"
WORDS = r"(?:vs\.|\.(?=[0-9])|[^\n;,.:\[]){0,40}"
DR = re.compile(
    r"\b(?:DR|Damage\sResistance) ?:?\s?(?P<dr>[0-9]+\*?(?:/[0-9]+\*?)*)"
    rf"(?P<remark>(?:\s?\([^()]{{0,200}}\)| ?\[[a-z][^\[\]]{{0,40}}\])?{WORDS}(?:[,;] ?(?={LIMITING}){WORDS})?)",
    re.IGNORECASE,
)
HARMLESS = re.compile(
    r"\s*(\((tough skin|flexible|can[’']t wear armou?r|natural|hardened|hardened [0-9]|[;,\s])+\))?\s*", re.IGNORECASE
)
NEXT_LABEL = re.compile(rf"({LABEL}|{OTHER_LABEL})(?![a-z])", re.IGNORECASE)
DEFENCES = re.compile(r"(^|[;,.] )(armou?r|defen[cs]es?|protection) ?:$", re.IGNORECASE)
# How far back from a DR its line is looked at.
BEFORE = 500


def read(reading: SheetReading, head: str, trait_lists: list[str]) -> None:
    """The entry among the values is the total. Otherwise it is the traits'."""
    among_values = list(DR.finditer(head))
    among_traits = [one for text in trait_lists for one in DR.finditer(text)]
    total = {one for one in among_values if _is_entry(one, in_list=False)}
    entries = total or {one for one in among_traits if _is_entry(one, in_list=True)}
    plain = {one for one in entries if _is_plain(one["remark"])}
    if len({one["dr"] for one in plain}) != 1:
        plain = set()
    for one in (*among_values, *among_traits):
        if _is_plain(one["remark"]):
            armour.read_qualities(reading, one["remark"], counts=one in plain or (bool(plain) and _is_entry(one, True)))
    for one in among_values + [one for one in among_traits if not (total and _is_plain(one["remark"]))]:
        quoted = repr(" ".join(one[0].split())[:80])
        if one in plain:
            armour.read_dr(reading, [armour.Covered("torso", one["dr"])])
        elif one in entries:
            reading.remarks.append(f"{quoted} is left out, as it is not one plain DR")
        else:
            reading.remarks.append(f"{quoted} is left out, as it is not the block's own DR entry")


def _is_plain(remark: str) -> bool:
    """Whether the DR holds everywhere and against everything. The next value may follow it."""
    rest = HARMLESS.sub("", remark, count=1)
    return not rest or bool(NEXT_LABEL.match(rest))


def _is_entry(found: re.Match[str], in_list: bool) -> bool:
    """Whether it stands on its own, and not in a sentence or in what is said of something else."""
    *above, before = found.string[max(0, found.start() - BEFORE) : found.start()].split("\n")
    before = re.sub(r"\([^()]*\)", "", before).strip(" •*+-")
    if "(" in before:
        return False
    # `DR:` is a label, and may follow any other with its value.
    if ":" in found[0] and re.search(r"(^|;|: \S+)$", before):
        return True
    if not before:
        return not (above and _runs_on(above[-1]))
    if DEFENCES.search(before):
        return True
    if in_list and not above:
        return before[-1] in ";,."
    if _has_values(before):
        return not re.search(r"[a-z]{2}:?$", before, re.IGNORECASE)
    # A label such as `Spark:` makes the line about that.
    return ":" not in before and before[-1] in (";," if in_list else ";")


def _has_values(line: str) -> bool:
    return bool(VALUE.search(line) or OTHER_VALUE.search(line))


def _runs_on(line: str) -> bool:
    """Whether it is a sentence that was broken at the edge of the page."""
    return re.search(r"\w [a-z]+ [a-z]+$", line) is not None and not _has_values(line)
