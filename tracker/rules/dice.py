"""Dice, rolled once when a command is recorded. An event that holds `faces` was generated; any other was typed."""

import re
from random import Random

from tracker.errors import Refusal
from tracker.rules import limits

NOTATION = r"([0-9]{0,9})d([0-9]{1,9})?([-+][0-9]{1,9})?"
AMOUNT = "Give a whole number, or dice such as 2d, 1d-1 or 2d6+3."


def check(dice: Random | None, typed: object) -> dict[str, object]:
    """The fields of a 3d6 roll. It is rolled only if none was typed."""
    if typed is not None or dice is None:
        return {"roll": typed if isinstance(typed, int) else total(typed), "faces": ()}
    faces = (dice.randint(1, 6), dice.randint(1, 6), dice.randint(1, 6))
    return {"roll": sum(faces), "faces": faces}


def total(typed: object) -> int:
    return limits.whole(str(typed), "roll", "Give the total of the three dice.")


def amount(dice: Random | None, typed: object) -> dict[str, object]:
    """The fields of an amount: a number, or dice as players write them. Without `dice`, only a number will do."""
    if isinstance(typed, int):
        return {"amount": typed}
    if not isinstance(typed, str):
        raise Refusal("No amount was given." if typed is None else f"{typed!r:.40} is not an amount.", AMOUNT)
    words = re.sub(r" ?([-+]) ?", r"\1", limits.folded(typed).replace("−", "-").replace("–", "-"))
    if re.fullmatch(r"[-+]?[0-9]{1,12}", words):
        return {"amount": int(words)}
    if not (found := re.fullmatch(NOTATION, words)):
        raise Refusal(f"{typed[:40]!r} is not an amount.", AMOUNT)
    if dice is None:
        raise Refusal("A correction never rolls a die.", f"Roll {words} yourself, and give the total.")
    count, sides = int(found[1] or 1), int(found[2] or 6)
    if not (1 <= count <= limits.DICE and 2 <= sides <= limits.SIDES):
        raise Refusal(f"{words} is out of range.", f"Roll 1 to {limits.DICE} dice, of 2 to {limits.SIDES} sides.")
    faces = tuple(dice.randint(1, sides) for _ in range(count))
    return {"amount": max(0, sum(faces) + int(found[3] or 0)), "dice": words, "faces": faces}
