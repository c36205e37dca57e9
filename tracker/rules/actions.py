"""How a game system says what can be done in it: a rule for each event, and an action for each command."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from tracker.errors import Refusal
from tracker.rules.character import Character
from tracker.rules.events import Called, Event, Values
from tracker.rules.trace import Trace

C = TypeVar("C", bound=Character)
E = TypeVar("E", bound=Event)


class Rule[C: Character]:
    """What an event does to a character. It never refuses, and knows no I/O, clock or dice.

    The function takes the character, the event, the event's first number, and a listener or None.
    """

    def __init__(self, event: type[E], apply: Callable[[C, E, int, Trace | None], None]) -> None:
        self.event: type[Event] = event
        self.apply: Callable[[C, Any, int, Trace | None], None] = apply


class Outcome(NamedTuple):
    label: str
    ways: int
    out_of: int


class Odds(NamedTuple):
    name: str
    target: int
    outcomes: list[Outcome]


class Forecast(NamedTuple):
    """A command that gives the chances of an action's roll, and takes the same inputs."""

    command: str
    help: str
    example: str
    # It takes a character, the event with any roll, and what copies a character.
    odds: Callable[[Any, Any, Callable[[Any], Any]], Odds]


class Others(Protocol):
    """The characters from whose sheets a new event may copy an input."""

    def one(self, who: str) -> Character: ...

    def acting(self) -> Character | None:
        """Whoever has the turn."""

    def npc_called(self, name: str) -> Character | None:
        """By the whole name, or a mob's without the number. Of a mob it gives the latest who is in play."""


class Action(Struct, frozen=True):
    """A command that records one kind of event. Its options are the event's fields that have an `Input`."""

    event: type[Event]
    # The words after the command: `who`, and fields by name. `[name]` may be left out, and `name...` takes the rest.
    usage: str
    help: str
    # One on each line, without the program's name.
    example: str
    # Whom `[who]` stands for when it is left out. With neither this nor `nobody`, it must be given.
    default_who: str = ""
    # `[who]` stands for all to whom the event applies, and this is the refusal if there are none.
    nobody: Refusal | None = None
    # It ends something, so those of a group who do not have that are passed over.
    passes_over: bool = False
    # It is for one character, not a group.
    single: bool = False
    # An event that the same command records for those named by `on`, if any input that only it takes is given.
    second: type[Event] | None = None
    # It pays again for the latest event of this kind with the same `name`, and extends that one's conditions.
    renews: type[Event] | None = None
    forecast: Forecast | None = None
    # What it records with --ask.
    asks: type[Called] | None = None
    # The options that a player may give it, for their own characters. With None it is the GM's alone.
    players: tuple[str, ...] | None = None
    # Adds to the values of a new event's fields those that the rules supply.
    defaults: Callable[[Values], Values] = lambda values: values
    # Makes whole what was typed of one character's sheet, such as the beginning of a skill. It may raise `Lacking`.
    reads: Callable[[Values, Character], Values] | None = None
    # Copies inputs in from other characters' sheets. It takes out the fields of `sources`: options that say from where,
    # and are not stored.
    copies: Callable[[Values, Others], Values] = lambda values, others: values
    sources: type[Struct] | None = None
    # What a player's event is stored as, given the secret events whose rolls and conditions it must leave alone.
    from_seat: Callable[[Any, tuple[int, ...]], Event] | None = None
    # The heading under which the help lists it.
    topic: str = "Recording"

    @property
    def command(self) -> str:
        return self.event.command()
