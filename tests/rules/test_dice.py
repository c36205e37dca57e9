from random import Random

import pytest

from tracker import Refusal
from tracker.rules import dice


class Highest(Random):
    def randint(self, low, high):
        return high


@pytest.mark.parametrize(
    ("typed", "total"),
    [
        ("d", 6),
        ("2d6 + 3", 15),
        ("1d-9", 0),
        ("1d6+1d4", 10),
        ("2d8-1d4+1", 13),
        ("6dx2", 72),
        ("3D×5", 90),
        ("2d-1*3", 33),
    ],
)
def test_dice_are_read_as_a_sheet_states_them(typed, total):
    assert dice.amount(Highest(), typed)["amount"] == total


@pytest.mark.parametrize("typed", ["2d+", "2dx", "x2", "1d1", "60d+60d", "2d3d", "1d" + "+1" * 5_000])
def test_anything_else_is_refused(typed):
    with pytest.raises(Refusal):
        dice.amount(Highest(), typed)
