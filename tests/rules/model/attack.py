"""What one attack does to one body."""

from fractions import Fraction
from math import floor

PIERCING = ("pi-", "pi", "pi+", "pi++")
TYPES = ("cr", "cut", "imp", *PIERCING, "burn", "cor", "tox", "fat")
LIMBS = ("arm", "leg", "hand", "foot")
LOCATIONS = ("torso", "skull", "eye", "face", "neck", "vitals", "groin", *LIMBS)
# By the total of 3d, from 3.
AT_RANDOM = "skull skull face leg leg arm torso torso groin arm leg leg hand foot neck neck".split()  # noqa: SIM905
CRIPPLED_ABOVE = {"arm": "1/2", "leg": "1/2", "hand": "1/3", "foot": "1/3", "eye": "1/10"}


def armour(written, location):
    """The DR at a location, from a sheet's `3,skull=6`."""
    base, *exceptions = written.split(",")
    usual = {"skull": int(base) + 2, "eye": 0}.get(location, base)
    return int(dict(each.split("=") for each in exceptions).get(location, usual))


def penetrating(damage, dr, divisor):
    divisor = Fraction(str(divisor or 1))
    return max(0, damage - (1 if dr == 0 and divisor < 1 else floor(dr / divisor)))


def multiplier(kind, location, tolerance):
    if tolerance in ("homogenous", "diffuse"):
        location = "torso"
    rows = [
        (True, dict.fromkeys(TYPES, 1) | {"pi-": "1/2", "cut": "3/2", "pi+": "3/2", "imp": 2, "pi++": 2}),
        (location == "vitals", dict.fromkeys(("imp", *PIERCING), 3)),
        (location in ("skull", "eye"), dict.fromkeys(TYPES, 4) | {"tox": 1}),
        (location == "face", {"cor": "3/2"}),
        (location == "neck", {"cr": "3/2", "cor": "3/2", "cut": 2}),
        (location in LIMBS, {"imp": 1, "pi+": 1, "pi++": 1}),
        (
            tolerance == "unliving" and location not in ("skull", "eye", "vitals"),
            {"imp": 1, "pi++": 1, "pi+": "1/2", "pi": "1/3", "pi-": "1/5"},
        ),
        (tolerance == "homogenous", {"imp": "1/2", "pi++": "1/2", "pi+": "1/3", "pi": "1/5", "pi-": "1/10"}),
    ]
    return Fraction([row[kind] for holds, row in rows if holds and kind in row][-1])


def wound(through, kind, location, tolerance, top):
    """The injury from what got through, and whether it cripples."""
    injury = max(1, floor(through * multiplier(kind, location, tolerance))) if through else 0
    if tolerance == "diffuse":
        return min(injury, 1 if kind in ("imp", *PIERCING) else 2), False
    if location not in CRIPPLED_ABOVE:
        return injury, False
    crippling = [points for points in range(injury + 1) if points > top * Fraction(CRIPPLED_ABOVE[location])]
    return crippling[0] if crippling and location != "eye" else injury, bool(crippling)


def shock(injury, top):
    return min(4, injury // (top // 10 if top >= 20 else 1))


def knockdown(injury, major, location, tolerance, top):
    """The modifier of the roll, or None if there is no roll."""
    if tolerance in ("homogenous", "diffuse"):
        return 0 if major else None
    if injury > top / 2:
        return {"face": -5, "vitals": -5, "groin": -5, "skull": -10, "eye": -10}.get(location, 0)
    return 0 if major or (shock(injury, top) and location in ("skull", "eye", "face", "vitals")) else None
