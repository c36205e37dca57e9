"""States that begin where a pool falls to a line."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Threshold(NamedTuple):
    state: str
    # For a maximum: the highest value at which the state holds.
    top: Callable[[int], int]
    # On a chart, if the state's title is too long for one.
    label: str = ""


class Band(NamedTuple):
    """A state as a chart marks it: it holds for the values up to `top`."""

    label: str
    top: int


def below_a_third(maximum: int) -> int:
    return (maximum - 1) // 3


def at_zero(maximum: int) -> int:
    return 0


def at_minus_the_maximum(maximum: int) -> int:
    return -maximum


def lowest_reached(thresholds: Sequence[Threshold], value: int, maximum: int) -> str:
    """They go from the highest line down."""
    found = ""
    for state, top, _ in thresholds:
        if value > top(maximum):
            break
        found = state
    return found
