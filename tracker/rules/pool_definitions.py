"""The one definition of a pool, which serves `pool add` and a rulebook's `[pools]`."""

import keyword
import re
from collections.abc import Callable
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.clock import parse_duration
from tracker.rules.formulas import CONSTANTS, Formula, formula, key_of, plain_name

SESSION = "session"
# Formulas have these words already.
RESERVED = {*CONSTANTS, "min", "max", "has", *(word.lower() for word in keyword.kwlist)}


class PoolDefinition(NamedTuple):
    name: str
    # Its names in formulas.
    key: str
    max_key: str
    # None for a tally, and for the usual start.
    max: Formula | None
    start: Formula | None
    floor: int
    # It moves by so much, up or down, in `every` so many seconds.
    pace: int
    every: int
    resting: bool
    during: Formula | None
    by_session: bool
    # The length of the rest that refills it, or 0.
    by_rest: int
    secret: bool


class StateDefinition(NamedTuple):
    name: str
    key: str
    when: Formula
    means: str = ""
    # Whoever is in it is passed over in turns.
    out: bool = False
    # The own pool that it comes with, if any.
    pool: str = ""


def must_be_a_name(name: str) -> None:
    if (
        not (re.fullmatch(r"[^\W\d_][^\W_]*(-[^\W_]+)*", name) and key_of(name).isidentifier())
        or len(name) > limits.WORD
    ):
        hint = f"Use up to {limits.WORD} letters, digits and hyphens, and begin with a letter."
        raise Refusal(f"{name[:60]!r} cannot be a name.", hint)
    if name in RESERVED or name.startswith("max-"):
        raise Refusal(f"The name {name!r} has a meaning in formulas already.", "Choose another.")


def part[T](key: str, read: Callable[[str], T], text: str) -> T:
    """A refusal names the key."""
    try:
        return read(text)
    except Refusal as refusal:
        raise refusal.within(key) from None


def define_pool(
    name: str,
    max: str = "",
    start: str = "",
    floor: int = 0,
    recovers: str = "",
    drains: str = "",
    resting: bool = False,
    during: str = "",
    refills: str = "",
    secret: bool = False,
) -> PoolDefinition:
    must_be_a_name(name)
    if recovers and drains:
        raise Refusal("It both recovers and drains.", "Give one of the two.")
    if recovers and not max:
        raise Refusal("With no maximum it is a tally, which cannot recover.", "Give it a `max`.")
    if (resting or during) and not (recovers or drains):
        raise Refusal("`resting` and `while` say when it recovers or drains.", "Give one of those too.")
    if abs(floor) > limits.POOL:
        raise Refusal(f"The floor is out of range: {floor}.", f"Keep it within {limits.POOL:,} of 0.")
    pace, every = part("recovers" if recovers else "drains", rate, recovers or drains) if recovers or drains else (0, 0)
    by_session = refills.strip().lower() == SESSION
    return PoolDefinition(
        name,
        key_of(name),
        f"max_{key_of(name)}",
        part("max", formula, max) if max else None,
        part("start", formula, with_own_max(start, name)) if start else None,
        floor,
        -pace if drains else pace,
        every,
        resting,
        part("while", formula, with_own_max(during, name)) if during else None,
        by_session,
        part("refills", rest_length, refills) if refills and not by_session else 0,
        secret,
    )


def with_own_max(text: str, name: str) -> str:
    return re.sub(r"""("[^"]*"|'[^']*')|\bmax\b(?!\s*\()""", lambda found: found[1] or f"max_{key_of(name)}", text)


def rate(typed: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,7}) ?(?:per|every|each|an?|/) ?(.+)", limits.folded(typed))
    if not found or not 0 < int(found[1]) <= limits.POOL:
        raise Refusal(f"{typed[:40]!r} is not a rate.", 'Write it like "1 per 10m", with a whole number from 1.')
    return int(found[1]), length(found[2])


def rest_length(typed: str) -> int:
    if not re.search("[0-9]", typed):
        raise Refusal(f"{typed[:40]!r} is no time to refill.", f'Give "{SESSION}", or the length of a rest, like "8h".')
    return length(typed)


def length(typed: str) -> int:
    """In seconds. A bare unit is one of it, as in `1 per day`."""
    try:
        return parse_duration(f"1{typed}" if typed[:1].isalpha() else typed)
    except Refusal as refusal:
        if not refusal.message.endswith("is not a duration."):
            raise
        raise Refusal(f"{typed[:40]!r} is not a duration.", "Write it like 6s, 10m, 1h30m or 2d.") from None


def define_state(typed: str, pool: str) -> StateDefinition:
    """From an own pool's `empty<=0`."""
    if not (found := re.fullmatch(r"([^<>=!≤≥]+)(<=|>=|==|!=|<|>|=|≤|≥)(.+)", typed)):
        raise Refusal(f"The state {typed[:40]!r} is unclear.", 'Give a name, a comparison and a formula: "empty<=0".')
    must_be_a_name(name := plain_name(found[1]))
    part(f"state {name}", formula, found[3])
    when = f"{key_of(pool)} {'==' if found[2] == '=' else found[2]} ({with_own_max(found[3], pool)})"
    # Two pools may each have a state of one name.
    return StateDefinition(name, f"{pool}: {name}", part(f"state {name}", formula, when), pool=pool)
