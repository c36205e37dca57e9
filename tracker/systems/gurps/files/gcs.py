"""A sheet from GCS, the GURPS Character Sheet program."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.systems.gurps.files.reading import SCORES, SheetReading


class _Calc(Struct):
    value: float = 0
    current: float | None = None
    current_level: float | None = None


class _Attribute(Struct):
    attr_id: str = ""
    adj: float = 0
    damage: float = 0
    calc: _Calc | None = None


class _Trait(Struct):
    name: str = ""
    disabled: bool = False
    levels: float = 0
    calc: _Calc | None = None
    children: "list[_Trait] | None" = None


class _Named(Struct):
    id: str = ""
    name: str = ""
    full_name: str = ""


class _Settings(Struct):
    attributes: list[_Named] = []


class _Gcs(Struct):
    attributes: list[_Attribute]
    profile: _Named | None = None
    settings: _Settings | None = None
    traits: list[_Trait] = []
    advantages: list[_Trait] = []


def _enabled(traits: list[_Trait]) -> Iterator[_Trait]:
    for trait in traits:
        if not trait.disabled:
            # A container only groups traits, whatever it is called.
            yield from _enabled(trait.children) if trait.children else [trait]


def read_gcs(data: dict[str, Any]) -> SheetReading:
    gcs = msgspec.convert(data, _Gcs, strict=False)
    reading = SheetReading(gcs.profile.name if gcs.profile else "")
    rows = {row.attr_id: (row, row.calc) for row in gcs.attributes if row.calc}
    if not rows.keys() & set(SCORES):
        raise Refusal("It is a GCS sheet with no computed values.", "Open it in a current GCS, and save it.")
    for key, (row, calc) in rows.items():
        if key in SCORES:
            reading.sheet[key] = reading.whole(key, calc.value)
        elif key in ("hp", "fp", "qp"):
            reading.pool(key, calc.value, calc.value - row.damage if calc.current is None else calc.current)
    if "lsp" in rows and (lsp := reading.whole("lsp", rows["lsp"][1].value)):
        reading.pools["lsp"] = lsp
    if "sp" in rows:
        titles = [f"{a.name} {a.full_name}" for a in (gcs.settings or _Settings()).attributes if a.id == "sp"]
        if any("stability" in title.casefold() for title in titles):
            # GCS bases SP on IQ, and these rules on Will: only what was bought and lost carries over.
            row = rows["sp"][0]
            reading.pool("sp", reading.sheet.get("will", 10) + row.adj, None)
            if row.damage > 0:
                maximum = max(0, reading.sheet["sp"] - reading.pools.get("lsp", 0))
                reading.pools["sp"] = maximum - reading.whole("sp", row.damage)
        else:
            reading.remarks.append("its `sp` is not named Stability, and is left out")
    for trait in _enabled(gcs.traits + gcs.advantages):
        level = trait.calc.current_level if trait.calc else None
        reading.trait(trait.name, trait.levels if level is None else level)
    return reading.finish()
