"""DR by hit location, and Injury Tolerance, as sheets give them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tracker.rules.limits import folded
from tracker.rules.words import listed
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.damage import LOCATIONS, TOLERANCES
from tracker.systems.gurps.files.reading import SheetReading
from tracker.systems.gurps.files.traits import title

PLACES = {word: place for place in LOCATIONS for word in (place, f"{place}s")}
PLACES |= {"feet": "foot", "chest": "torso", "brain": "skull"}
WHICH_ONE = re.compile(r"\b(left|right|upper|lower|front|rear)\b|\b(fore|hind|mid) ?|[^a-z ]")
KINDS = {word: TOLERANCES.index(word) for word in TOLERANCES[1:]} | {"homogeneous": TOLERANCES.index("homogenous")}
# The other kinds of Injury Tolerance, and what else changes a wound.
UNCOUNTED = re.compile(r"no\s(blood|brain|eyes|head|neck|vitals)|damage\sreduction|unbreakable\sbones|vulnerability")
# What makes DR do more or less than take its number off each hit.
QUALITY = re.compile(r"\b(hardened|(semi-)?ablative|absorption|reflection|directional|force field)\b", re.IGNORECASE)
HARDENED = re.compile(r"hardened(?:[ ,(]{0,3}(?:level )?([1-6])(?![0-9%]))?", re.IGNORECASE)


class Covered(NamedTuple):
    where: str
    # As the sheet writes it, such as `3`, or `4/2*` where it depends on the type of damage.
    dr: str
    # The types of damage against which it differs.
    against: tuple[str, ...] = ()
    # What the sheet keeps apart, and adds to it.
    more: int = 0


def read_dr(reading: SheetReading, rows: Iterable[Covered]) -> None:
    found: dict[str, list[int]] = {}
    elsewhere: list[Covered] = []
    split: dict[str, None] = {}
    for row in rows:
        place = PLACES.get(WHICH_ONE.sub("", folded(row.where)).strip())
        plain = re.fullmatch(r"([0-9]{1,4})(?:\.0)?\*?((?: ?/ ?[0-9]+\*?)*)", row.dr.strip())
        if place and plain:
            found.setdefault(place, []).append(max(0, int(plain[1]) + row.more))
            split |= dict.fromkeys(row.against or ["some types of damage"] * bool(plain[2]))
        elif row.dr.strip():
            elsewhere.append(row._replace(dr=str(int(plain[1]) + row.more)) if plain and row.more else row)
    if "torso" not in found:
        if any(row.dr != "0" for row in elsewhere) or any(map(max, found.values())):
            reading.remarks.append("its DR is left out, as it gives no plain one for the torso")
        return
    body = Hero(dr=min(found["torso"]))
    reading.sheet["dr"] = body.dr
    reading.sheet |= {f"dr-{place}": min(drs) for place, drs in found.items() if min(drs) != body.armour(place)}
    if uneven := [place for place, drs in found.items() if len(set(drs)) > 1]:
        reading.remarks.append(f"the sides differ in DR ({', '.join(uneven)}), and the lower is taken")
    if split:
        reading.remarks.append(f"its different DR against {listed([kind[:40] for kind in split])} is left out")
    if odd := [f"{row.where[:40]} {row.dr[:40]}" for row in elsewhere if row.dr != str(body.dr)]:
        reading.remarks.append(f"some DR is left out ({listed(odd)})")


def read_trait(reading: SheetReading, trait: str, details: Sequence[str] = ()) -> None:
    """What any trait says of wounds. That may be its name, follow its name, or be among its modifiers or notes."""
    if re.search(r"\b(damage resistance|dr)\b", folded(trait)):
        text = ";".join([trait, *details])
        read_qualities(reading, text, counts=not re.search(r"\b(limited|partial|only)\b", text, re.IGNORECASE))
    else:
        _read_tolerance(reading, trait, details)


def modifier(name: str, levels: object) -> str:
    """A trait's modifier as one of its details, where a file keeps the levels apart."""
    return f"{name} {levels}" if folded(name) == "hardened" and levels else name


def read_qualities(reading: SheetReading, text: str, counts: bool = True) -> None:
    """Hardened is taken only with a DR that `counts`."""
    for found in QUALITY.finditer(text):
        if counts and (hardened := HARDENED.match(text, found.start())):
            reading.sheet["hardened"] = max(reading.sheet["hardened"], int(hardened[1] or 1))
        else:
            reading.leave_out(f"{found[0].title()} on its DR")


def _read_tolerance(reading: SheetReading, trait: str, details: Sequence[str]) -> None:
    name = title(trait).folded
    if name.startswith("injury tolerance"):
        words = re.split(r"[;,:()\[\]<>.\n]", ";".join([trait.lstrip()[len("injury tolerance") :], *details]))
    elif name in KINDS or UNCOUNTED.match(name):
        words = [trait]
    else:
        return
    kinds = {KINDS[folded(word)] for word in words if folded(word) in KINDS}
    others = [word for word in words if UNCOUNTED.match(folded(word))]
    if kinds:
        # Each kind does more than the one before.
        reading.sheet["tolerance"] = max(reading.sheet["tolerance"], *kinds)
    for other in others if others or kinds else [trait]:
        reading.leave_out(other)
