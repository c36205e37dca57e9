"""An actor from Foundry's GURPS Game Aid."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.systems.gurps.files.reading import SCORES, SheetReading


class _Score(Struct):
    # `value`, beside it, is stale.
    imported: float | None = msgspec.field(default=None, name="import")


class _Pool(Struct):
    max: float = 0
    value: float | None = None


class _Advantage(Struct):
    name: str = ""
    points: float | str | None = None
    level: float | str | None = None
    contains: "dict[str, _Advantage] | None" = None
    collapsed: "dict[str, _Advantage] | None" = None


class _Actor(Struct, rename={"hp": "HP", "fp": "FP", "qp": "QP"}):
    attributes: dict[str, _Score]
    hp: _Pool
    fp: _Pool | None = None
    qp: _Pool | None = None
    ads: dict[str, _Advantage] | None = None


def _advantages(rows: dict[str, _Advantage] | None) -> Iterator[_Advantage]:
    for row in (rows or {}).values():
        yield from [*_advantages(row.contains), *_advantages(row.collapsed)] or [row]


def read_foundry(name: str, data: dict[str, Any]) -> SheetReading:
    actor, reading = msgspec.convert(data, _Actor, strict=False), SheetReading(name)
    for key in SCORES:
        if (score := actor.attributes.get(key.upper())) and score.imported is not None:
            reading.sheet[key] = reading.whole(key, score.imported)
    if not reading.sheet.keys() & set(SCORES):
        raise Refusal("It is a Foundry actor with no GURPS attributes.", "Export one from the GURPS Game Aid.")
    if not reading.sheet.get("qn"):
        reading.sheet.pop("qn", None)
    for key, pool in (("hp", actor.hp), ("fp", actor.fp), ("qp", actor.qp)):
        if pool and (key != "qp" or pool.max):
            reading.pool(key, pool.max, pool.value)
    for row in _advantages(actor.ads):
        found = re.fullmatch(
            r"([a-z ]*[a-z]) *(?:\([^0-9()]*\))? *\(?([0-9]{1,4})?\)? *(?:\(.*\))?", row.name.strip(), re.I
        )
        levels = found[2] or str(row.level or 1) if found else ""
        if (
            found
            and re.fullmatch(r"[0-9.]+", levels)
            and reading.trait(found[1], float(levels))
            and row.points in (0, "0")
        ):
            reading.remarks.append(f"{found[1]} counts, but costs 0 points: it may be switched off on the sheet")
    return reading.finish()
