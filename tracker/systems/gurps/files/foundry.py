"""An actor from Foundry's GURPS Game Aid."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.systems.gurps.files import armour, traits
from tracker.systems.gurps.files.armour import Covered
from tracker.systems.gurps.files.reading import SCORES, SheetReading, number
from tracker.systems.gurps.sheet import LISTS


class _Score(Struct):
    # `value`, beside it, is stale.
    imported: float | str | None = msgspec.field(default=None, name="import")


class _Pool(Struct):
    max: float | str | None = None
    value: float | str | None = None


class _Derived(Struct):
    value: object = None


class _Row(Struct):
    """A trait, a skill, a spell or an attack, or a folder of them."""

    name: str = ""
    notes: str | None = None
    points: float | str | None = None
    level: float | str | None = None
    # A skill's level. `level` is often blank.
    imported: object = msgspec.field(default=None, name="import")
    cr: object = None
    mode: object = None
    damage: object = None
    contains: dict[str, _Row] | None = None
    collapsed: dict[str, _Row] | None = None


class _Load(Struct):
    dodge: object = None


class _Location(Struct):
    where: str | None = None
    # `dr`, beside it, is stale.
    imported: float | str | None = msgspec.field(default=None, name="import")
    # A change made during play, and the armour that is worn.
    modifier: float | str | None = msgspec.field(default=None, name="drMod")
    worn: float | str | None = msgspec.field(default=None, name="drItem")
    split: dict[str, Any] | None = None

    def covered(self, reading: SheetReading) -> Covered:
        dr = f"{self.imported:g}" if isinstance(self.imported, float) else self.imported
        more = sum(reading.whole("dr", number("dr", one) or 0) for one in (self.modifier, self.worn))
        # A location that is left blank has none.
        return Covered(self.where or "", dr or "0", tuple(self.split or ()), more)


class _Tracker(Struct):
    name: str | None = None
    max: object = None
    min: object = None
    value: object = None
    thresholds: object = None

    def read(self, reading: SheetReading) -> None:
        if not (name := (self.name or "").strip()):
            return
        # A tracker that was given no maximum has 0 there.
        reading.own_pool(name, None if self.max in (0, "0") else self.max, self.value, self.min)
        if self.thresholds:
            reading.remarks.append("its trackers' thresholds are left out")


class _Resources(Struct):
    tracker: dict[str, _Tracker] = {}


class _Actor(Struct, rename={"hp": "HP", "fp": "FP", "qp": "QP"}):
    attributes: dict[str, _Score]
    hp: _Pool
    fp: _Pool | None = None
    qp: _Pool | None = None
    ads: dict[str, _Row] | None = None
    skills: dict[str, _Row] | None = None
    spells: dict[str, _Row] | None = None
    melee: dict[str, _Row] | None = None
    ranged: dict[str, _Row] | None = None
    encumbrance: dict[str, _Load] | None = None
    basicspeed: _Derived | None = None
    basicmove: _Derived | None = None
    currentdodge: object = None
    hitlocations: dict[str, _Location] | None = None
    frightcheck: float | str | None = None
    additionalresources: _Resources = msgspec.field(default_factory=_Resources)


def _leaves(rows: dict[str, _Row] | None) -> Iterator[_Row]:
    for row in (rows or {}).values():
        yield from [*_leaves(row.contains), *_leaves(row.collapsed)] or [row]


def _read_lists(reading: SheetReading, actor: _Actor) -> None:
    reading.lists.gives(*LISTS)
    for row in (*_leaves(actor.skills), *_leaves(actor.spells)):
        reading.lists.skill(row.name, row.imported or row.level)
    for row in _leaves(actor.ads):
        # Older actors have it only in their notes, and may have the cost after the name.
        noted = re.search(r"\bCR: ?([0-9]{1,2})\b", row.notes or "")
        if control := row.cr or (noted and noted[1]):
            reading.lists.control(re.sub(r" ?\([-+]?[0-9]+\)$", "", row.name), control)
    for row in (*_leaves(actor.melee), *_leaves(actor.ranged)):
        reading.lists.attack(row.name, row.damage, str(row.mode or ""))


def read_foundry(data: dict[str, Any], enemy: bool, in_bestiary: bool) -> SheetReading:
    actor, reading = msgspec.convert(data, _Actor, strict=False), SheetReading()
    reading.npc = enemy
    for key in SCORES:
        if (score := actor.attributes.get(key.upper())) and (value := number(key, score.imported)) is not None:
            reading.sheet[key] = reading.whole(key, value)
    if not reading.sheet.keys() & set(SCORES):
        raise Refusal("It is a Foundry actor with no GURPS attributes.", "Export one from the GURPS Game Aid.")
    if not reading.sheet.get("qn"):
        reading.sheet.pop("qn", None)
    for key, pool in (("hp", actor.hp), ("fp", actor.fp), ("qp", actor.qp)):
        if pool and (maximum := number(key, pool.max)):
            reading.pool(key, maximum, number(key, pool.value))
    rows = list(_leaves(actor.ads))
    for row in rows:
        level = float(row.level) if row.level and re.fullmatch(r"[0-9]+(\.[0-9]+)?", str(row.level)) else None
        name, in_name, _ = traits.title(row.name)
        counted = reading.trait(row.name, level if in_name is None else in_name)
        # Nobody pays points for a monster's traits.
        if counted and row.points in (0, "0") and not (enemy or in_bestiary):
            reading.remarks.append(f"{name} counts, but costs 0 points: it may be switched off on the sheet")
        armour.read_trait(reading, row.name, [row.notes or ""])
    armour.read_dr(reading, [location.covered(reading) for location in (actor.hitlocations or {}).values()])
    _read_lists(reading, actor)
    for key, derived in (("speed", actor.basicspeed), ("move", actor.basicmove)):
        reading.own(key, derived and derived.value)
    if actor.encumbrance:
        reading.own("dodge", next(iter(actor.encumbrance.values())).dodge)
    if not reading.is_worn_down():
        reading.own("dodge", actor.currentdodge)
    fright = actor.frightcheck if isinstance(actor.frightcheck, float) else 0
    if not fright and not all(row.name.isascii() for row in rows):
        reading.remarks.append("its traits may be in a language that is not understood, so check the sheet")
    # An actor that was typed in has plain Will there, whatever its traits.
    elif fright and fright != reading.sheet.get("will"):
        reading.compare_fright(fright)
    for tracker in actor.additionalresources.tracker.values():
        tracker.read(reading)
    return reading.finish()
