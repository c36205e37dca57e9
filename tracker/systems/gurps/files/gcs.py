"""A sheet from GCS, the GURPS Character Sheet program."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.systems.gurps.files import armour
from tracker.systems.gurps.files.armour import Covered
from tracker.systems.gurps.files.reading import SCORES, SheetReading
from tracker.systems.gurps.files.traits import title
from tracker.systems.gurps.sheet import LISTS

# Where each stands in the Basic Set and in Dungeon Fantasy, what it adds to a Fright Check, and whether by the level.
MARKS = {"combat-reflexes": ({"B43", "DFA48"}, 2, False), "fearlessness": ({"B55", "DFA49"}, 1, True)}
# How a feature's words tell that it bears on a roll that we work out.
BEARS_ON = re.compile(r"fright|dodge|knockdown|conscious|death|\b(st|dx|iq|ht|will|per) rolls?\b")


class _Calc(Struct):
    value: float = 0
    current: float | None = None
    current_level: float | None = None


class _Attribute(Struct):
    attr_id: str = ""
    adj: float = 0
    damage: float = 0
    calc: _Calc | None = None


class _Feature(Struct):
    attribute: str = ""
    situation: str = ""
    amount: float = 0
    per_level: bool = False


class _Damage(Struct):
    damage: object = None


class _Weapon(Struct):
    usage: str = ""
    hide: bool = False
    calc: _Damage | None = None


class _Trait(Struct):
    name: str = ""
    reference: str = ""
    notes: str = ""
    local_notes: str = ""
    disabled: bool = False
    levels: float | None = None
    calc: _Calc | None = None
    features: list[_Feature] | None = None
    modifiers: list[_Trait] | None = None
    children: list[_Trait] | None = None
    # Its self-control number.
    cr: object = None
    weapons: list[_Weapon] | None = None

    def level(self) -> float | None:
        return self.levels if self.calc is None or self.calc.current_level is None else self.calc.current_level


class _Named(Struct):
    id: str = ""
    type: str = ""
    name: str = ""
    full_name: str = ""


class _Defence(Struct):
    # Against `all`, and what is added to that against each type of damage. The oldest sheets have one number.
    dr: dict[str, int] | int | None = None


class _Location(Struct):
    id: str = ""
    calc: _Defence | None = None
    sub_table: _Body | None = None


class _Body(Struct):
    locations: list[_Location] | None = None


class _Settings(Struct):
    attributes: list[_Named] = []
    body_type: _Body | None = None
    hit_locations: _Body | str | None = None


class _Level(Struct):
    level: object = None


class _Skill(Struct):
    name: str = ""
    specialization: str = ""
    calc: _Level | None = None
    weapons: list[_Weapon] | None = None
    children: list[_Skill] | None = None


class _Item(Struct):
    description: str = ""
    weapons: list[_Weapon] | None = None
    children: list[_Item] | None = None


class _Totals(Struct):
    # At each level of encumbrance.
    dodge: list[float] | None = None
    dodge_bonus: float = 0


class _Gcs(Struct):
    attributes: list[_Attribute]
    settings: _Settings | None = None
    traits: list[_Trait] = []
    advantages: list[_Trait] = []
    skills: list[_Skill] | None = None
    spells: list[_Skill] | None = None
    equipment: list[_Item] | None = None
    calc: _Totals | None = None


def _enabled(traits: list[_Trait]) -> Iterator[_Trait]:
    for trait in traits:
        if not trait.disabled:
            # A container only groups traits, whatever it is called.
            yield from _enabled(trait.children) if trait.children else [trait]


def _skills(rows: list[_Skill] | None) -> Iterator[_Skill]:
    for row in rows or []:
        yield from [row] if row.children is None else _skills(row.children)


def _items(rows: list[_Item] | None) -> Iterator[_Item]:
    for row in rows or []:
        yield row
        yield from _items(row.children)


def _read_lists(reading: SheetReading, gcs: _Gcs, traits: list[_Trait]) -> None:
    reading.lists.gives(*LISTS)
    skills = [*_skills(gcs.skills), *_skills(gcs.spells)]
    for skill in skills:
        reading.lists.skill(skill.name, skill.calc and skill.calc.level, skill.specialization)
    for trait in traits:
        if trait.cr:
            reading.lists.control(trait.name, trait.cr)
    armed = [(trait.name, trait.weapons) for trait in traits] + [(skill.name, skill.weapons) for skill in skills]
    for name, weapons in armed + [(item.description, item.weapons) for item in _items(gcs.equipment)]:
        for weapon in weapons or []:
            if not weapon.hide:
                reading.lists.attack(name, weapon.calc and weapon.calc.damage, weapon.usage)


def _read_dodge(reading: SheetReading, totals: _Totals) -> None:
    if totals.dodge and not reading.is_worn_down():
        reading.own("dodge", totals.dodge[0])
    elif "speed" in reading.sheet:
        reading.own("dodge", reading.sheet["speed"] // 100 + 3 + totals.dodge_bonus)


def read_gcs(data: dict[str, Any]) -> SheetReading:
    gcs = msgspec.convert(data, _Gcs, strict=False)
    reading = SheetReading()
    rows = {row.attr_id: (row, row.calc) for row in gcs.attributes if row.calc}
    if not rows.keys() & set(SCORES):
        raise Refusal("It is a GCS sheet with no computed values.", "Open it in a current GCS, and save it.")
    for key, (row, calc) in rows.items():
        if key in SCORES:
            reading.sheet[key] = reading.whole(key, calc.value)
        elif key in ("hp", "fp", "qp"):
            reading.pool(key, calc.value, calc.value - row.damage if calc.current is None else calc.current)
        elif key in ("basic_speed", "basic_move"):
            reading.own(key.removeprefix("basic_"), calc.value)
    if gcs.calc:
        _read_dodge(reading, gcs.calc)
    if "lsp" in rows and (lsp := reading.whole("lsp", rows["lsp"][1].value)):
        reading.pools["lsp"] = lsp
    traits = list(_enabled(gcs.traits + gcs.advantages))
    _read_lists(reading, gcs, traits)
    for trait in traits:
        _read_trait(reading, trait)
        modifiers = [armour.modifier(one.name, one.level()) for one in _enabled(trait.modifiers or [])]
        armour.read_trait(reading, trait.name, [*modifiers, trait.notes, trait.local_notes])
    settings = gcs.settings or _Settings()
    armour.read_dr(reading, _covered(settings.body_type or settings.hit_locations))
    defined = {one.id: one for one in settings.attributes}
    for key, (row, calc) in rows.items():
        named = defined.get(key, _Named())
        if key == "sp" and "stability" in f"{named.name} {named.full_name}".casefold():
            _read_stability(reading, row, calc, traits)
        elif key == "sp":
            reading.remarks.append("its `sp` is not named Stability, and is left out")
        elif key == "fright_check":
            reading.compare_fright(calc.value)
        elif key not in (*SCORES, "hp", "fp", "qp", "lsp") and ("pool" in named.type or calc.current is not None):
            now = calc.value - row.damage if calc.current is None else calc.current
            # A sheet lists every pool of its campaign, whether or not this character has it.
            if calc.value or now:
                reading.own_pool(named.name or named.full_name or key, calc.value, now)
    return reading.finish()


def _covered(body: _Body | str | None) -> Iterator[Covered]:
    if not isinstance(body, _Body):
        return
    for location in body.locations or []:
        if location.calc and (dr := location.calc.dr) is not None:
            by_type = {kind.casefold(): amount for kind, amount in dr.items()} if isinstance(dr, dict) else {"all": dr}
            against = tuple(kind for kind, amount in by_type.items() if amount and kind != "all")
            yield Covered(location.id, str(by_type.get("all", 0)), against)
        yield from _covered(location.sub_table)


def _features(trait: _Trait) -> Iterator[tuple[_Feature, float]]:
    """Its own and its modifiers', each with all that it adds."""
    for owner in (trait, *_enabled(trait.modifiers or [])):
        for feature in owner.features or []:
            yield feature, feature.amount * ((owner.level() or trait.level() or 0) if feature.per_level else 1)


def _read_trait(reading: SheetReading, trait: _Trait) -> None:
    said = len(reading.remarks)
    if reading.trait(trait.name, trait.level() or title(trait.name).levels or 0) or len(reading.remarks) > said:
        return
    # A translation changes the name, but neither the page nor the features.
    pages = set(re.findall(r"\w+", trait.reference))
    bonuses = [(one.amount, one.per_level) for one in trait.features or [] if one.attribute == "fright_check"]
    for key, (its_pages, amount, per_level) in MARKS.items():
        if pages & its_pages and bonuses == [(amount, per_level)]:
            reading.count(key, trait.level() or 0)
            return
    if any(BEARS_ON.search(f"{feature.attribute} {feature.situation}".casefold()) for feature, _ in _features(trait)):
        reading.leave_out(trait.name)


def _read_stability(reading: SheetReading, row: _Attribute, calc: _Calc, traits: list[_Trait]) -> None:
    """GCS bases SP on IQ, and these rules on Will: only what was bought and lost carries over."""
    bought = row.adj + sum(adds for trait in traits for feature, adds in _features(trait) if feature.attribute == "sp")
    reading.pool("sp", reading.sheet.get("will", 10) + bought, None)
    maximum = max(0, reading.sheet["sp"] - reading.pools.get("lsp", 0))
    if row.damage > 0:
        reading.pools["sp"] = maximum - reading.whole("sp", row.damage)
    if calc.value != maximum:
        reading.remarks.append(f"its maximum SP is {calc.value:g}, but Will, purchases and LSP make {maximum}")
