"""Battles and their turns, for the game systems that have them.

Characters fold alone, so whose turn it is cannot be worked out in the fold. `next` decides it, once, and records it for
that fighter. A correction may then make a turn empty, but never deals the turns again.
"""

from typing import Annotated, ClassVar

from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.character import Character, LastTurn
from tracker.rules.events import CampaignEvent, Event
from tracker.rules.limits import Seconds
from tracker.rules.trace import Trace

FIGHTING = "fighting"
NOBODY = Refusal("Nobody is fighting.", "`battle start` begins a battle.")
Round = Annotated[int, Meta(ge=1, le=limits.EVENTS)]


class BattleStarted(Event, frozen=True):
    kind = "battle-start"
    public = ()

    def words(self) -> str:
        return "joins battle"


class BattleEnded(Event, frozen=True):
    kind = "battle-end"
    public: ClassVar[tuple[str, ...]] = ()

    def words(self) -> str:
        return "comes out of battle"


class TurnsJoined(Event, frozen=True):
    kind = "turns-join"
    public = ()
    quiet = True

    def words(self) -> str:
        return "takes a place in the turn order"


class RoundBegun(CampaignEvent, frozen=True):
    """Its game time is the start of the round, which is `seconds` after the last one's."""

    kind = "round"
    public = ("round", "seconds")
    rule = "Each round after the first moves the clock on."
    round: Round
    seconds: Seconds | None = None

    def words(self) -> str:
        return f"Round {self.round}"


class TurnTaken(Event, frozen=True):
    kind = "next"
    public = ("round",)
    rule = "Turns go by initiative, and the earlier made first in a tie. Whoever cannot act is passed over."
    round: Round

    def words(self) -> str:
        return f"has the turn, in round {self.round}"


class TurnGiven(TurnTaken, frozen=True):
    version = 2
    public = TurnTaken.public
    rule = "The GM gave this turn out of order. Those who were passed over still have theirs."


class RoundEnded(Event, frozen=True):
    kind = "turns-pause"
    public = ()
    quiet = True
    rule = "A wait in the middle of a battle ends the round."

    def words(self) -> str:
        return "has a breather"


def start_battle(c: Character, event: BattleStarted, number: int, trace: Trace | None) -> None:
    c.marks.setdefault(FIGHTING, number)


def end_battle(c: Character, event: BattleEnded, number: int, trace: Trace | None) -> None:
    c.marks.pop(FIGHTING, None)
    c.in_turns = 0
    _go_by_the_clock(c)


def join(c: Character, event: Event, number: int, trace: Trace | None) -> None:
    if FIGHTING in c.marks:
        c.in_turns = c.in_turns or number


def begin_turn(c: Character, event: TurnTaken, number: int, score: tuple[float, ...]) -> None:
    join(c, event, number, None)
    # A snapshot is compared byte for byte, and would read a whole number back as a float.
    c.turn = LastTurn(event.round, number, tuple(map(float, score)), early=isinstance(event, TurnGiven))


def end_round(c: Character, event: RoundEnded, number: int, trace: Trace | None) -> None:
    if c.turn:
        c.turn.over = True
    _go_by_the_clock(c)


def waits_for_a_turn(c: Character) -> bool:
    """Whether they have a condition that a turn will end."""
    return any(condition.turn_of for condition in c.conditions.values())


def _go_by_the_clock(c: Character) -> None:
    if c.conditions:
        for condition in c.conditions.values():
            condition.turn_of = condition.grace = 0
        c.expire_conditions()
