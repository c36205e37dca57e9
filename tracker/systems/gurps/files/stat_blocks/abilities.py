"""A stat block's skills, self-control numbers and attacks."""

import re
from itertools import pairwise

from tracker.rules.sheets import is_dash
from tracker.systems.gurps import damage
from tracker.systems.gurps.files import traits
from tracker.systems.gurps.files.reading import SheetReading
from tracker.systems.gurps.files.stat_blocks.labels import HEADING

AFTER_A_SKILL = re.compile(r"[-–−: ]{1,3}[0-9]| \((?:E|A|H|VH)\)| ?\[| (?:DX|IQ|HT|Will|Per)[-–−+][0-9]| \([0-9]+\)")
# `DX-1` is no level, but what it is bought at.
LEVEL = re.compile(
    r"(?<! DX)(?<! IQ)(?<! HT)(?<! Will)(?<! Per)(?:[-–−: ]| \()([0-9]{1,2})\)?[*†]* ?(?:\[[^\[\]]*\])?$"
)
# As `Bloodlust (12)`, `Phobia (Fire) (9)` or `Phobia (Fire; CR 9)`.
CONTROLLED = re.compile(
    r"(?:^|(?<=[;,.•\]*]))\s?(?:- )?(?P<name>[^\W\d][^\d;,.:()\[\]\n]{0,60}?(?:\s\([^()]{1,60}\))?)"
    r"\s?\((?:(?P<detail>[^\d()]{1,60})[;,]\s)?(?:CR:? ?)?(?P<number>6|9|12|15)(?: or less)?\)(?!:)",
    re.MULTILINE,
)
# As `Bite (14):`, at the start of a line or after the value or the sentence before it.
ATTACK = re.compile(
    r"(?:^[-•* ]{0,3}|(?<=[-.;:0-9+a-z] )(?=[A-Z]))(?P<name>[^\W\d_][^\d\n.;:()]{0,50}?(?: \([^\d()]{1,30}\))?)"
    r"(?P<skill> ?\([0-9]{1,2}[^()]{0,30}\))? ?:",
    re.MULTILINE,
)
TYPE = "|".join(map(re.escape, sorted(damage.TYPE_WORDS, key=len, reverse=True)))
EXTRAS = {word: word for word in damage.EXTRAS} | {whole: word for word, whole in damage.EXTRAS.items()}
DICE = r"\b[0-9]{1,2}d6?(?: ?[-–−+] ?[0-9]{1,3}(?![0-9d]))?(?: ?[x×] ?[0-9]{1,3})?"
DAMAGE = re.compile(
    rf"(?P<dice>{DICE}|^[0-9]{{1,3}})(?P<more> ?\((?:[0-9.]{{1,5}}|∞|inf)\))?(?P<frag> ?\[[0-9d+-]{{2,8}}\])? ?"
    rf"(?P<type>{TYPE})(?![a-z])(?P<extras>(?: (?:{'|'.join(EXTRAS)})\b){{0,5}})",
    re.IGNORECASE,
)
# How far after its name an attack's damage is looked for.
WITHIN = 300


def read_skills(reading: SheetReading, text: str) -> None:
    """As `Guns (Pistol)-12` or `Stealth (A) DX+1 [4]-13`. The list ends with its sentence or its paragraph."""
    text = re.split(r"\.\s|\n\n", text.strip(), maxsplit=1)[0]
    # A line that ends in a level ends its skill. Any other was broken at the edge of the page.
    for item in re.split(r"[;,](?![^()]{0,80}\))|(?<=[0-9\]])\n(?!\[)|\n(?=[-•*] )", text):
        item = " ".join(item[:WITHIN].split()).strip(" .•*-").removeprefix("and ")
        if (name := AFTER_A_SKILL.split(item, maxsplit=1)[0]) and not is_dash(name):
            reading.lists.skill(name, (level := LEVEL.search(item)) and level[1])


def read_controls(reading: SheetReading, text: str) -> None:
    if re.search("[;,]", re.sub(r"\([^()]*\)", "", text)):
        # The list has its own separators, so a line that ends in a letter was broken at the edge of the page.
        text = re.sub(r"(?<=[^\W\d])\n(?=\w)", " ", text)
    for found in CONTROLLED.finditer(text):
        name = " ".join(found["name"].split())
        # These have levels, which some write in the same way.
        if traits.title(name).folded not in (*traits.COUNTED, "dr", "damage resistance"):
            reading.lists.control(name, found["number"], found["detail"] or "")


def read_attacks(reading: SheetReading, block: str) -> None:
    """A name with no skill after it is an attack only if its damage follows at once."""
    for found, following in pairwise([*ATTACK.finditer(block), None]):
        assert found
        end = min(found.end() + WITHIN, following.start() if following else len(block))
        text = re.split(r"\.\s|\n\n", block[found.end() : end].strip(), maxsplit=1)[0]
        text, name = " ".join(text.split()), found["name"].strip()
        hit = DAMAGE.search(text) if found["skill"] else DAMAGE.match(text)
        if HEADING.match(f"{name}:") or not (hit or found["skill"]):
            continue
        reading.lists.attack(name, _written(hit) if hit else "")
        if hit and re.search(DICE, re.sub(r"\([^()]*\)", "", text[hit.end() :])):
            reading.remarks.append(f"only the first damage of {name} is taken")


def _written(hit: re.Match[str]) -> str:
    amount = f"{hit['dice']}{hit['more'] or ''}".replace(" ", "") + (hit["frag"] or "")
    extras = [word for spelt, word in EXTRAS.items() if f" {spelt} " in f"{hit['extras'].lower()} "]
    return " ".join([amount, damage.TYPE_WORDS[hit["type"].lower()], *dict.fromkeys(extras)])
