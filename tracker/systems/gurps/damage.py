"""Damage types and hit locations: how a sheet states them, and what they multiply."""

import re
from typing import Literal, NamedTuple, get_args

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.words import either

Type = Literal["cr", "cut", "imp", "pi-", "pi", "pi+", "pi++", "burn", "cor", "tox", "fat"]
Location = Literal["torso", "skull", "eye", "face", "neck", "vitals", "groin", "arm", "leg", "hand", "foot"]
TYPES: tuple[str, ...] = get_args(Type)
LOCATIONS: tuple[str, ...] = get_args(Location)
TOLERANCES = ("none", "unliving", "homogenous", "diffuse")
LIVING, UNLIVING, HOMOGENOUS, DIFFUSE = range(4)
PIERCING = ("imp", "pi-", "pi", "pi+", "pi++")

TYPE_WORDS = {name: name for name in TYPES} | {
    **{"crush": "cr", "crushing": "cr", "cutting": "cut", "impale": "imp", "impaling": "imp", "piercing": "pi"},
    **{"small piercing": "pi-", "large piercing": "pi+", "huge piercing": "pi++", "burning": "burn"},
    **{"corrosion": "cor", "corrosive": "cor", "toxic": "tox", "fatigue": "fat"},
}
LOCATION_WORDS = {name: name for name in (*LOCATIONS, "random")} | {
    **{"eyes": "eye", "arms": "arm", "legs": "leg", "hands": "hand", "feet": "foot", "chest": "torso"},
}
# Words that may follow the type. What they do is the GM's to apply.
EXTRAS = {
    **{"ex": "explosion", "exp": "explosion", "sur": "surge", "inc": "incendiary", "dkb": "double knockback"},
    **{"nkb": "no knockback", "dbt": "double blunt trauma", "nbt": "no blunt trauma", "rad": "radiation"},
    **{"cyc": "cyclic", "tbb": "tight beam", "frag": "fragmentation"},
}
# A divisor that leaves nothing of any DR.
INFINITE = 1e9

# Where a roll of 3 to 18 lands.
AT_RANDOM = dict(
    enumerate(
        [
            "skull",
            "skull",
            "face",
            "leg",
            "leg",
            "arm",
            "torso",
            "torso",
            "groin",
            "arm",
            "leg",
            "leg",
            "hand",
            "foot",
            "neck",
            "neck",
        ],
        3,
    )
)
# A part is crippled by more than maximum HP over this.
CRIPPLED_BY = {"arm": 2, "leg": 2, "hand": 3, "foot": 3, "eye": 10}


class Factor(NamedTuple):
    times: int
    over: int = 1

    def __str__(self) -> str:
        return f"x{self.times / self.over:g}" if self.times >= self.over else f"x{self.times}/{self.over}"


ONE, HALF, HALF_AGAIN, TWO = Factor(1), Factor(1, 2), Factor(3, 2), Factor(2)
TORSO = {"pi-": HALF, "cut": HALF_AGAIN, "pi+": HALF_AGAIN, "imp": TWO, "pi++": TWO}
BY_LOCATION = {
    "vitals": dict.fromkeys(PIERCING, Factor(3)),
    **{part: dict.fromkeys(TYPES, Factor(4)) | {"tox": ONE} for part in ("skull", "eye")},
    "face": {"cor": HALF_AGAIN},
    "neck": {"cr": HALF_AGAIN, "cor": HALF_AGAIN, "cut": TWO},
    **{part: dict.fromkeys(("imp", "pi+", "pi++"), ONE) for part in ("arm", "leg", "hand", "foot")},
}
BY_TOLERANCE = {
    UNLIVING: {"imp": ONE, "pi++": ONE, "pi+": HALF, "pi": Factor(1, 3), "pi-": Factor(1, 5)},
    HOMOGENOUS: {"imp": HALF, "pi++": HALF, "pi+": Factor(1, 3), "pi": Factor(1, 5), "pi-": Factor(1, 10)},
}


def multiplier(kind: str, location: str, tolerance: int) -> Factor:
    where = BY_LOCATION.get(location, {}) if tolerance <= UNLIVING else {}
    vital = tolerance == UNLIVING and location in ("skull", "eye", "vitals")
    body = {} if vital else BY_TOLERANCE.get(tolerance, {})
    return body.get(kind) or where.get(kind) or TORSO.get(kind, ONE)


def read(typed: str) -> dict[str, object]:
    """The `amount` as it was typed, and any `divisor`, `type` and `location`, from such as `1d-2(2) imp vitals`."""
    text = limits.folded(limits.text(typed, "damage", limits.TITLE)).replace("−", "-").replace("–", "-")
    text, extras = _without_extras(text)
    found = re.fullmatch(r"((?:[-+ 0-9×*]|[.,](?=[0-9])|[dx](?![a-z]{2}))*)(?:\(([^)]*)\))? ?(.*)", text)
    assert found
    amount, divisor, words = found.groups()
    if not amount.strip():
        return {"amount": typed}  # The reader of amounts has the message for that.
    return {
        "amount": amount.strip(),
        **({} if divisor is None else {"divisor": read_divisor(divisor)}),
        **where_and_how(words),
        **({"extras": ", ".join(extras)} if extras else {}),
    }


def _without_extras(text: str) -> tuple[str, list[str]]:
    """Fragmentation is in square brackets, as in `8d [3d] cr ex`."""
    extras = [f"fragmentation {dice.strip()}" for dice in re.findall(r"\[([^\]]{1,20})\]", text)]
    words = re.sub(r"\[[^\]]{1,20}\]", " ", text).split()
    extras += dict.fromkeys(EXTRAS[word] for word in words if word in EXTRAS)
    return " ".join(word for word in words if word not in EXTRAS), extras


def hits(typed: str) -> list[str]:
    """`8,9,7(2) pi` is three hits of the same kind."""
    found = re.match(r"\s*((?:[-+0-9d]+ ?, ?)+[-+0-9d]+)(.*)", typed)
    if not found:
        return [typed]
    if len(amounts := found[1].split(",")) > limits.DICE:
        raise Refusal(f"That is {len(amounts):,} hits.", f"Give at most {limits.DICE} at a time.")
    return [amount.strip() + found[2] for amount in amounts]


def show_divisor(divisor: float) -> str:
    return "∞" if divisor == INFINITE else f"{divisor:g}"


def where_and_how(words: str) -> dict[str, object]:
    """A type, a location, or both in either order."""
    kinds = (word for word in TYPE_WORDS if f" {word} " in f" {words} ")
    kind = max(kinds, key=len, default="")
    if not (rest := f" {words} ".replace(f" {kind} ", " ", 1).strip()):
        return {"type": TYPE_WORDS[kind]} if kind else {}
    if not kind and _part(rest) not in LOCATION_WORDS:
        hint = f"The types are {either(TYPES)}. The locations are {either([*LOCATIONS, 'random'])}."
        raise Refusal(f"{rest[:40]!r} is no type of damage, and no location.", hint)
    return ({"type": TYPE_WORDS[kind]} if kind else {}) | {"location": read_location(rest)}


def _part(words: str) -> str:
    return re.sub(r"^(left|right)[ -](?=eye|arm|leg|hand|foot)", "", words)


def read_type(typed: object) -> str:
    if (word := limits.folded(str(typed))) not in TYPE_WORDS:
        raise Refusal(f"{word[:40]!r} is no type of damage.", f"Use {either(TYPES)}.")
    return TYPE_WORDS[word]


def read_location(typed: object) -> str:
    if (word := _part(limits.folded(str(typed)))) not in LOCATION_WORDS:
        raise Refusal(f"{word[:40]!r} is no location.", f"Use {either([*LOCATIONS, 'random'])}.")
    return LOCATION_WORDS[word]


def read_divisor(typed: object) -> float:
    if str(typed).strip().lower() in ("∞", "inf", "infinite"):
        return INFINITE
    if not re.fullmatch(r"[0-9]{0,3}([.,][0-9]{1,2})?", text := str(typed).strip()) or not text.strip("0.,"):
        raise Refusal(f"{text[:40]!r} is not an armour divisor.", "Give one such as 2, 10, 0.5 or inf.")
    return float(text.replace(",", "."))
