"""What the author of a game system supplies. docs/architecture.md says how to write one.

engine.py adds all that every game shares, and the rest of the program asks only the engine.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tracker.errors import Refusal
from tracker.rules import resting
from tracker.rules.actions import Action, Rule
from tracker.rules.character import Character, Owed, Pool, Sheet
from tracker.rules.definitions import NOTHING, Definitions
from tracker.rules.dice import Dice
from tracker.rules.events import Event, Values
from tracker.rules.hints import Notice
from tracker.rules.lists import SKILL, SKILLS, Listing
from tracker.rules.repeat_events import Repeated
from tracker.rules.sheets import Field, SheetFile
from tracker.rules.thresholds import Threshold
from tracker.rules.trace import Trace


class State(NamedTuple):
    title: str
    # What it means at the table.
    means: str = ""
    # One that follows from the pools gives no secret away. `condition remove` clears a mark. An activity says what a
    # character is doing, and has commands of its own.
    kind: Literal["from pools", "mark", "activity"] = "mark"


class RollKind(NamedTuple):
    """A kind of roll that can be owed."""

    title: str
    # The seconds between two, if they fall due as time passes. The system's `counted` says how far the count is.
    every: int = 0
    # Whether it can lapse by itself, as the pools move.
    lapses: bool = False
    # A command that may be given in its place, and what that does.
    instead: tuple[str, str] | None = None


class SheetReaders(NamedTuple):
    """Each takes a file's text and its name, and gives None if it is no such file."""

    # The kinds of file, for messages.
    kinds: str = ""
    sheets: Callable[[str, str], SheetFile | None] = lambda text, file: None
    # It is asked only if the text is not a table.
    stat_blocks: Callable[[str, str], SheetFile | None] = lambda text, file: None


class Scripting(NamedTuple):
    """For a game whose actions and sheet can change in the course of a campaign, as a rulebook's do."""

    # What reads a kind of event, if it is one of an action; and the rule for all of those.
    decoder: Callable[[str], Callable[[str], Event] | None]
    rule: Callable[[Any, Any, int, Trace | None], None]
    # Whether an event's scripts can refuse it. They do so by Trace.refusal.
    may_refuse: Callable[[Any, Event], bool]
    # What the result of a roll must be made with, for a character who has just come to owe it.
    result_of: Callable[[Any, Owed], Values]
    # Whether any text of the rulebook has a script for the beginning of a state.
    become: bool


class GameSystem[C: Character](ABC):
    # What a system must say.

    name: str
    state: type[C]
    fields: Mapping[str, Field]
    # The first is the one that `heal` mends by default.
    pool_names: tuple[str, ...]
    # One for each of its own events, and for CharacterAdded. Rules for SheetEdited, Healed, RuleSet and TurnTaken give
    # it the commands that record those.
    own_rules: Sequence[Rule[C]]
    own_actions: Sequence[Action]

    @abstractmethod
    def pools(self, c: C) -> dict[str, Pool]: ...

    @abstractmethod
    def sheet(self, c: C) -> Sheet: ...

    # What it may say.

    # Raise it when a rule is mended, and keep the old rule for a character whose `edition` is lower.
    edition: int = 1
    # The lists on its sheets, by their options.
    lists: Mapping[str, Listing] = {SKILL: SKILLS}
    states: Mapping[str, State] = {}
    # In the order in which one moment's are settled.
    rolls: Mapping[str, RollKind] = {}
    # Each one's values, the default first. `N` is any number, and `DURATION` any length of time.
    house_rules: Mapping[str, tuple[str, ...]] = {}
    # What conditions can modify.
    modifiable: tuple[str, ...] = ()
    # Those of its pools that a condition's repeat may change, through `move`. Their recovery stops at `c.ceiling`.
    repeatable: tuple[str, ...] = ()
    # How a sheet heads its values, where that is not their name with a capital.
    labels: Mapping[str, str] = {}
    # The help of each first word that several of its actions share, such as `dread`.
    groups: Mapping[str, str] = {}
    # The seconds after which a game time in the state bears on no rule. Give it only if the state's `postpone` moves
    # every such time: an old retime then moves the later snapshots, where otherwise it folds all that follows.
    memory: int | None = None
    # The pools, values and states that it defines by formulas, and not in Python.
    defined: Definitions = NOTHING
    # Whether any of those, now or earlier in the campaign, is refilled by a session's start.
    by_session: bool = False
    scripting: Scripting | None = None
    # A rulebook's lines.
    text: tuple[str, ...] = ()
    readers = SheetReaders()
    # The script that `demo` plays: a title, a start date or an empty line, and commands.
    story: Path | None = None

    def advance(self, c: C, time: int, trace: Trace | None) -> None:
        """Lets game time pass, at a cost that does not depend on how much."""
        resting.pass_time(c, time)
        if c.conditions:
            c.expire_conditions()

    def move(self, c: C, pool: str, by: int, cause: int, trace: Trace | None) -> None:
        """What a repeat's loss or gain does. It breaks no rest."""
        raise NotImplementedError

    def resistance(self, c: C, words: str) -> dict[str, Dice]:
        """The dice of `check WHO WORDS`: its `roll`, and any others. Nothing if they can make no such check."""
        return {}

    def check_in_full(self, c: C, words: str) -> str:
        """The same words, with the whole name of a skill that they shorten."""
        return words

    def resists(self, c: C, words: str, result: Repeated, trace: Trace | None) -> bool:
        """Whether they pass that check."""
        raise NotImplementedError

    def counted(self, c: C, check: str) -> int:
        """For a kind of roll that time brings: the seconds since its count began."""
        return 0

    def rest_needed(self, c: C) -> dict[str, str]:
        """For each pool that rest would help: how much it takes. `c` is a copy."""
        return {}

    def halts_recovery(self, c: C) -> bool:
        """Whether pools that formulas define are kept from recovering."""
        return False

    def scores(self, c: C) -> dict[str, int]:
        """The sheet's numbers, by their names in formulas."""
        return {key.replace("-", "_"): value for key, value in self.sheet(c).attributes.items()}

    def scores_to_roll(self) -> list[str]:
        """What an action's score completes to."""
        return []

    def definitions(self, c: C) -> Definitions:
        """Those that hold where this character stands on the timeline."""
        return self.defined

    def floor(self, c: C, pool: str) -> int | None:
        return 0

    def thresholds(self, pool: str) -> Sequence[Threshold]:
        """The states that a chart marks."""
        return ()

    def pool_states(self, c: C) -> list[str]:
        return []

    def levels(self, c: C) -> dict[str, int]:
        """Each pool's value by its name, and whatever else `pool_states` depends on. It is read at every event."""
        pools = self.pools(c).items()
        return {name: pool.now for name, pool in pools} | {f"max_{name}": pool.max or 0 for name, pool in pools}

    def stored_sheet(self, c: C) -> dict[str, int]:
        """The values that a copy of this character needs, besides those that `sheet` shows."""
        return {}

    def initiative(self, c: C) -> tuple[float, ...]:
        """The score, then whatever breaks a tie. The highest acts first."""
        return (0,)

    def why_out(self, c: C) -> str:
        """Why a fighter's turn is passed over, if it is."""
        return ""

    def in_a_fight(self, c: C) -> dict[str, int]:
        """What the GM needs at a fighter's turn, besides the pools, by its heading."""
        return {}

    def validate(self, event: Event) -> None:  # noqa: B027
        """Refuses an event that makes no sense in this game, whatever the state."""

    def objection(self, c: C, event: Event) -> Refusal | None:
        """Why a new event is refused as things stand. An event once accepted applies whatever this says."""
        return None

    def advice(self, c: C, event: Event) -> list[Notice]:
        """What the GM might miss about this character, as they were just before an event that is nobody's."""
        return []
