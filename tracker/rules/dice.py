"""Dice, rolled once when a command is recorded. An event that holds `faces` was generated; any other was typed."""

import re
from math import sqrt
from random import Random

from tracker.errors import Refusal
from tracker.rules import limits

DICE = r"([0-9]{0,9})d([0-9]{1,9})?"
TERM = rf"([-+]?)(?:{DICE}|([0-9]{{1,9}}))"
# Terms that are added up, and then a multiplier: `1d6+1d4`, `6dx2`, `2d-1*3`.
NOTATION = rf"(?P<terms>(?:{DICE}|[0-9]{{1,9}})(?:(?=[-+]){TERM}){{0,20}})(?:[x×*](?P<times>[0-9]{{1,3}}))?"
AMOUNT = "Give a whole number, or dice such as 2d, 1d-1, 2d6+3, 1d6+1d4 or 3dx5."
# The mean and the standard deviation of a fair roll of 3d6.
MEAN, DEVIATION = 10.5, sqrt(3 * 35 / 12)


def check(dice: Random | None, typed: object) -> dict[str, object]:
    """The fields of a 3d6 roll. It is rolled only if none was typed."""
    if typed is not None or dice is None:
        return {"roll": typed if isinstance(typed, int) else total(typed), "faces": ()}
    faces = (dice.randint(1, 6), dice.randint(1, 6), dice.randint(1, 6))
    return {"roll": sum(faces), "faces": faces}


def total(typed: object) -> int:
    if found := re.fullmatch(r"([1-6])[ +]+([1-6])[ +]+([1-6])", str(typed).strip()):
        return sum(map(int, found.groups()))
    return limits.whole(str(typed), "roll", "Give the total of the three dice, or each as in 4+5+6.")


def amount(dice: Random | None, typed: object) -> dict[str, object]:
    """The fields of an amount: a number, or dice as players write them. Without `dice`, only a number will do."""
    if isinstance(typed, int):
        return {"amount": typed}
    if not isinstance(typed, str):
        raise Refusal("No amount was given." if typed is None else f"{typed!r:.40} is not an amount.", AMOUNT)
    words = limits.folded(typed[: limits.TITLE + 1]).replace("−", "-").replace("–", "-")
    words = re.sub(r" ?([-+x×*]) ?", r"\1", words)
    if re.fullmatch(r"[-+]?[0-9]{1,12}", words):
        return {"amount": int(words)}
    if not (found := re.fullmatch(NOTATION, words)):
        raise Refusal(f"{typed[:40]!r} is not an amount.", AMOUNT)
    added, faces = 0, list[int]()
    for sign, count, sides, number in re.findall(TERM, found["terms"]):
        thrown = [] if number else _throw(dice, words, int(count or 1), int(sides or 6), len(faces))
        added += (int(number or 0) + sum(thrown)) * (-1 if sign == "-" else 1)
        faces += thrown
    rolled = {"dice": words, "faces": tuple(faces)} if faces else {}
    return {"amount": max(0, added * int(found["times"] or 1)), **rolled}


def _throw(dice: Random | None, words: str, count: int, sides: int, so_far: int) -> list[int]:
    if dice is None:
        raise Refusal("A correction never rolls a die.", f"Roll {words} yourself, and give the total.")
    if not (1 <= count <= limits.DICE - so_far and 2 <= sides <= limits.SIDES):
        raise Refusal(f"{words} is out of range.", f"Roll 1 to {limits.DICE} dice, of 2 to {limits.SIDES} sides.")
    return [dice.randint(1, sides) for _ in range(count)]
