"""The events about pools, in any game."""

import re
from collections.abc import Iterable
from typing import Annotated, ClassVar

from msgspec import Meta

from tracker.rules import limits
from tracker.rules.events import AMOUNT, POOL, Event, Healed, Measured, PoolSet, pool_label
from tracker.rules.formulas import plain_name
from tracker.rules.inputs import Input
from tracker.rules.limits import Name
from tracker.rules.pool_definitions import SESSION

Text = Annotated[str, Meta(max_length=limits.FORMULA)]
Level = Annotated[int, Meta(ge=-limits.POOL, le=limits.POOL)]


def _text(typed: object) -> str:
    return " ".join(str(typed).split())


def _states(typed: object) -> tuple[str, ...]:
    """A comma within brackets belongs to a formula."""
    if not isinstance(typed, str) and isinstance(typed, Iterable):
        return tuple(map(_text, typed))
    states = [""]
    for piece in re.split("(,)", limits.text(str(typed), "state")):
        if piece == "," and states[-1].count("(") == states[-1].count(")"):
            states.append("")
        else:
            states[-1] += piece
    return tuple(filter(None, map(_text, states)))


def _typed(help: str, label: str, option: str = "") -> Input:
    return Input(help, label, option, read=_text)


class PoolAdded(Event, frozen=True, cache_hash=True):
    kind = "pool-add"
    public = ("name", "max", "start", "floor", "recovers", "drains", "resting", "during", "refills", "states", "value")
    rule = (
        "It replaces a pool of the same name, whose value then moves by as much as its maximum unless it has a start."
    )

    name: Annotated[Name, Input("The name.", read=plain_name)]
    max: Annotated[Text, _typed("Its maximum, such as 3 or will. With none it is a tally.", "FORMULA")] = ""
    start: Annotated[Text, _typed("What it starts at (default: the maximum, or 0).", "FORMULA")] = ""
    floor: Annotated[Level, Input("The least that it can be (default: 0).")] = 0
    recovers: Annotated[Text, _typed('How fast it rises to the maximum: "1 per 10m".', "RATE")] = ""
    drains: Annotated[Text, _typed('How fast it falls to the floor: "1 per 1m".', "RATE")] = ""
    resting: Annotated[bool, Input("It recovers or drains only in a rest.")] = False
    during: Annotated[Text, _typed("It does so only while this holds: \"has('lit')\".", "FORMULA", "while")] = ""
    refills: Annotated[Text, _typed("It returns to its start at each session, or after a rest: 8h.", "WHEN")] = ""
    states: Annotated[
        tuple[Text, ...],
        Meta(max_length=limits.POOL_STATES),
        Input('A state, such as "empty<=0"; may be repeated.', "STATE", "state", _states, repeats=True),
    ] = ()
    # What an imported sheet had in it.
    value: Level | None = None

    def described(self) -> str:
        when = " in a rest" * self.resting + f" while {self.during}" * bool(self.during)
        refills = "each session" if self.refills.lower() == SESSION else f"after a rest of {self.refills}"
        parts = [
            f"max {self.max}" if self.max else "a tally",
            self.start and f"starts at {self.start}",
            self.floor and f"floor {self.floor}",
            self.recovers and f"recovers {self.recovers}{when}",
            self.drains and f"drains {self.drains}{when}",
            self.refills and f"refills {refills}",
            *self.states,
        ]
        return ", ".join(part for part in parts if part)

    def words(self) -> str:
        return f"has the pool {pool_label(self.name)} ({self.described()})"


class PoolRemoved(Event, frozen=True):
    kind = "pool-remove"
    public = ("name",)
    ending = True

    name: Annotated[Name, POOL._replace(help="The name.")]

    def words(self) -> str:
        return f"gives up the pool {pool_label(self.name)}"


class Moved(Measured, frozen=True, kw_only=True):
    verb: ClassVar[str]

    pool: Annotated[Name, POOL]

    def words(self) -> str:
        return f"{self.verb} {self.amount_words()} {pool_label(self.pool)}"


class Spent(Moved, frozen=True):
    kind, verb = "spend", "spends"
    public = (*AMOUNT, "pool")
    rule = "A pool cannot be overspent. If a correction leaves too little, it stops at its floor."


class Lost(Moved, frozen=True):
    kind, verb = "lose", "loses"
    public = (*AMOUNT, "pool", "held_by")
    rule = "A loss takes what is there."

    held_by: Annotated[Name | None, Input("A condition that holds the points: rest does not restore them.", "NAME")] = (
        None
    )

    def words(self) -> str:
        return super().words() + (f", held by {self.held_by}" if self.held_by else "")


class Gained(Moved, frozen=True):
    kind, verb = "gain", "gains"
    public = (*AMOUNT, "pool")
    rule = "A gain stops at the pool's maximum."

    def as_healing(self) -> Healed:
        return Healed(self.amount, pool=self.pool)


# Each names its `pool`.
OnAPool = Moved | Healed | PoolSet
