"""GURPS sheets from GCS and from Foundry's GURPS Game Aid. Speed, Move, Dodge and all that is personal stay behind."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.rules.sheets import Imported, SheetFile

READS = "`character import` reads GCS sheets, Foundry actors and CSV."
SCORES = ("st", "dx", "iq", "ht", "will", "per", "qn")
# They bear on fright in GURPS, but not in these rules.
UNCOUNTED = ("unfazeable", "fearfulness", "enhanced time sense")


class SheetReading:
    """What has been read of one sheet, and what the GM should hear about it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.sheet = {"fearlessness": 0, "combat-reflexes": 0}
        self.pools: dict[str, int] = {}
        self.remarks: list[str] = []

    def whole(self, key: str, value: float) -> int:
        if not math.isfinite(value):
            raise Refusal(f"Its {key.upper()} is not a number.", "Mend the sheet, and save it again.")
        if value != math.floor(value):
            self.remarks.append(f"{key.upper()} {value:g} is rounded down")
        return math.floor(value)

    def pool(self, key: str, maximum: float, now: float | None) -> None:
        self.sheet[key] = self.whole(key, maximum)
        if now is not None and now > maximum:
            self.remarks.append(f"{key.upper()} {now:g} is above its maximum, and starts full")
        elif now is not None and now < maximum:
            self.pools[key] = self.whole(key, now)

    def trait(self, name: str, levels: float) -> bool:
        """Whether the rules count it."""
        key = name.strip().casefold()
        if key == "fearlessness":
            self.sheet[key] += self.whole(key, levels)
        elif key == "combat reflexes":
            self.sheet["combat-reflexes"] = 1
        elif key in UNCOUNTED:
            self.remarks.append(f"{name.strip()} is left out, as these rules do not count it")
        return key in ("fearlessness", "combat reflexes")

    def finish(self) -> "SheetReading":
        if missing := [key.upper() for key in SCORES if key not in self.sheet]:
            self.remarks.append(f"the sheet has no {', '.join(missing)} (default 10)")
        if missing := [key.upper() for key in ("qp", "sp") if key not in self.sheet]:
            self.remarks.append(f"no {' or '.join(missing)} (default: as its attribute)")
        for key in ("hp", "fp"):
            if not self.sheet.setdefault(key, 0):
                self.remarks.append(f"no {key.upper()}, so that pool is unused")
        return self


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


def read(text: str, file: str) -> SheetFile | None:
    label = Path(file).name
    if text.lstrip().startswith("<"):
        hint = "If it is an old GCS sheet, save it from GCS 4, or else type it in with `character add`."
        raise Refusal(f"{label} is XML, which holds no computed values.", hint)
    if not re.match(r'\s*(\{|\[\s*[\[{"\]0-9])', text):
        return None
    try:
        reading = _read_json(msgspec.json.decode(text))
    except Refusal as refusal:
        raise refusal.within(label) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(
            f"{label} is damaged, or is not a character sheet: {error}.", "Save or export it again."
        ) from None
    if not (name := reading.name.strip()):
        name = Path(file).stem.replace("_", " ")
        reading.remarks.insert(0, "the sheet has no name, so the file's is used")
    remarks = [f"{label}: {'; '.join(reading.remarks)}."] if reading.remarks else []
    return SheetFile([Imported(name, False, reading.sheet, reading.pools, label)], remarks)


def _read_json(data: Any) -> SheetReading:
    if not isinstance(data, dict):
        raise Refusal("It is a JSON list, not one character.", READS)
    if data.get("type") == "characterV2":
        raise Refusal("It is a Foundry actor of the unreleased kind characterV2.", "Import the GCS sheet instead.")
    if isinstance(actor := data.get("system", data.get("data")), dict):
        if "attributes" not in actor or "HP" not in actor:
            raise Refusal(
                "It is a Foundry export, but not a GURPS actor.", "Use Export Data on a GURPS Game Aid actor."
            )
        return read_foundry(str(data.get("name") or ""), actor)
    version = data.get("version")
    if not isinstance(version, int):
        raise Refusal("It is JSON, but neither a GCS sheet nor a Foundry actor.", READS)
    if version == 1:
        raise Refusal("It is a GCS file of version 1, with no computed values.", "Save it from GCS 4 first.")
    if "attributes" not in data:
        what = "a library list" if "rows" in data else "a template"
        raise Refusal(
            f"It is {what} of GCS's, not a character.", "Apply it to a character in GCS, and import that sheet."
        )
    if not 2 <= version <= 5:
        raise Refusal(f"It is a GCS sheet of version {version}; 2 to 5 are known.", "Upgrade this program, or use CSV.")
    return read_gcs(data)
