"""Dice, rolled once when a command is recorded. An event that holds `faces` was generated; any other was typed."""

import re
from functools import lru_cache
from random import Random
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits

DICE = r"([0-9]{0,9})d([0-9]{1,9})?"
TERM = rf"([-+]?)(?:{DICE}|([0-9]{{1,9}}))"
# Terms that are added up, and then a multiplier: `1d6+1d4`, `6dx2`, `2d-1*3`.
NOTATION = rf"(?P<terms>(?:{DICE}|[0-9]{{1,9}})(?:(?=[-+]){TERM}){{0,20}})(?:[x×*](?P<times>[0-9]{{1,3}}))?"
AMOUNT = "Give a whole number, or dice such as 2d, 1d-1, 2d6+3, 1d6+1d4 or 3dx5."


class Dice(NamedTuple):
    """Those of a check, such as 3d6 or 1d100."""

    number: int
    sides: int
    plus: int = 0

    @staticmethod
    @lru_cache(maxsize=256)
    def read(typed: str) -> Dice:
        words = limits.folded(typed[: limits.NAME]).replace("−", "-").replace(" ", "").replace("d%", "d100")
        if not (found := re.fullmatch(r"([0-9]{0,3})d([0-9]{0,3})([-+][0-9]{1,4})?", words)):
            raise Refusal(f"{typed[:40]!r} is not one kind of dice.", "Write them like 1d20, 3d6, 1d100 or 4d3-8.")
        number, sides = int(found[1] or 1), int(found[2] or 6)
        _must_be_in_range(words, number, sides)
        return Dice(number, sides, int(found[3] or 0))

    def __str__(self) -> str:
        return f"{self.number}d{self.sides}" + (f"{self.plus:+}" if self.plus else "")

    @property
    def low(self) -> int:
        return self.number + self.plus

    @property
    def high(self) -> int:
        return self.number * self.sides + self.plus

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> float:
        return self.number * (self.sides**2 - 1) / 12

    def roll(self, random: Random | None, typed: object) -> dict[str, object]:
        """The fields of a roll. The dice are thrown only if none was typed."""
        if typed is not None or random is None:
            return {"roll": typed if isinstance(typed, int) else self.total(typed), "faces": ()}
        faces = tuple([random.randint(1, self.sides) for _ in range(self.number)])
        return {"roll": sum(faces) + self.plus, "faces": faces}

    def total(self, typed: object) -> int:
        faces = re.split(r"[ +]+", text := str(typed).strip())
        if len(faces) == self.number > 1 and {*faces} <= {*map(str, range(1, self.sides + 1))}:
            return sum(map(int, faces)) + self.plus
        # Percentile dice show a hundred as two noughts.
        if self == (1, 100, 0) and text == "00":
            return 100
        each = f", or each as in {'+'.join([str(min(4, self.sides))] * self.number)}" if 1 < self.number < 6 else ""
        return limits.whole(text, "roll", f"Give the total of {self}{each}.")

    def must_show(self, total: int, what: str = "roll") -> None:
        if not self.low <= total <= self.high:
            hint = f"Give a whole number from {self.low:,} to {self.high:,}."
            raise Refusal(f"The {what} is out of range: {total}.", hint)


def amount(dice: Random | None, typed: object) -> dict[str, object]:
    """The fields of an amount: a number, or dice as players write them. Without `dice`, only a number will do."""
    if isinstance(typed, int):
        return {"amount": typed}
    if not isinstance(typed, str):
        raise Refusal("No amount was given." if typed is None else f"{typed!r:.40} is not an amount.", AMOUNT)
    words = _tidy(typed)
    if re.fullmatch(r"[-+]?[0-9]{1,12}", words):
        return {"amount": int(words)}
    if not (found := re.fullmatch(NOTATION, words)):
        raise Refusal(f"{typed[:40]!r} is not an amount.", AMOUNT)
    total, faces = _sum(dice, found)
    return {"amount": max(0, total), **({"dice": words, "faces": faces} if faces else {})}


def plain(random: Random | None, notation: str, typed: object) -> dict[str, object]:
    """The fields of a roll that is for nothing in the rules. The dice are thrown only if no total was typed."""
    words = _tidy(notation).replace("d%", "d100")
    low, high = span(words)
    if typed is None:
        total, faces = _sum(random, _notation(words))
        return {"dice": words, "roll": total, "faces": faces}
    one_kind = re.fullmatch(r"[0-9]{0,3}d[0-9]{0,3}([-+][0-9]{1,4})?", words)
    total = Dice.read(words).total(typed) if one_kind else limits.whole(str(typed), "roll")
    if not low <= total <= high:
        raise Refusal(f"{words} cannot come to {total}.", f"Give a whole number from {low:,} to {high:,}.")
    return {"dice": words, "roll": total, "faces": ()}


def span(notation: str) -> tuple[int, int]:
    """The least and the most that some dice can come to."""
    found, low, high, so_far = _notation(words := _tidy(notation)), 0, 0, 0
    for sign, count, sides, number in re.findall(TERM, found["terms"]):
        least = most = int(number or count or 1)
        if not number:
            _must_be_in_range(words, least, int(sides or 6), so_far)
            most, so_far = least * int(sides or 6), so_far + least
        low, high = (low - most, high - least) if sign == "-" else (low + least, high + most)
    times = int(found["times"] or 1)
    return low * times, high * times


def _tidy(typed: str) -> str:
    words = limits.folded(typed[: limits.TITLE + 1]).replace("−", "-").replace("–", "-")
    return re.sub(r" ?([-+x×*]) ?", r"\1", words)


def _notation(words: str) -> re.Match[str]:
    if not ("d" in words and (found := re.fullmatch(NOTATION, words))):
        raise Refusal(f"{words[:40]!r} names no dice.", "Write them like 2d, 1d-1, 1d20+3, 1d6+1d4 or 3dx5.")
    return found


def _sum(dice: Random | None, found: re.Match[str]) -> tuple[int, tuple[int, ...]]:
    words, added, faces = found[0], 0, list[int]()
    for sign, count, sides, number in re.findall(TERM, found["terms"]):
        thrown = [] if number else _throw(dice, words, int(count or 1), int(sides or 6), len(faces))
        added += (int(number or 0) + sum(thrown)) * (-1 if sign == "-" else 1)
        faces += thrown
    return added * int(found["times"] or 1), tuple(faces)


@lru_cache(maxsize=256)
def amount_and_pool(typed: str) -> tuple[int, str, str]:
    """From `2`, `1fp` or `1d hp`: a fixed amount or else the dice, and the pool if one is named."""
    words = re.sub(r" ?([-+×*]) ?(?=[0-9])", r"\1", limits.folded(typed).replace("−", "-"))
    if not (found := re.fullmatch(rf"(?P<amount>{NOTATION})(?:(?: |(?<=[0-9]))(?P<pool>[^\W\d].*))?", words)):
        raise Refusal(f"{typed[:40]!r} is not an amount and a pool.", 'Write it like 2, 1fp or "1d hp".')
    thrown = amount(Random(0), found["amount"])
    fixed, pool = 0 if "dice" in thrown else int(str(thrown["amount"])), found["pool"] or ""
    if fixed > limits.AMOUNT:
        raise Refusal(f"The amount is out of range: {fixed}.", f"Give a whole number from 0 to {limits.AMOUNT:,}.")
    return fixed, str(thrown.get("dice", "")), re.sub("[ _]", "-", pool)


def _throw(dice: Random | None, words: str, count: int, sides: int, so_far: int) -> list[int]:
    if dice is None:
        raise Refusal("A correction never rolls a die.", f"Roll {words} yourself, and give the total.")
    _must_be_in_range(words, count, sides, so_far)
    return [dice.randint(1, sides) for _ in range(count)]


def _must_be_in_range(words: str, count: int, sides: int, so_far: int = 0) -> None:
    if not (1 <= count <= limits.DICE - so_far and 2 <= sides <= limits.SIDES):
        raise Refusal(f"{words} is out of range.", f"Roll 1 to {limits.DICE} dice, of 2 to {limits.SIDES} sides.")
