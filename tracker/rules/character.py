"""What the fold keeps of a character in any game system, and what a reader is shown of it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from tracker.rules.clock import DAY
from tracker.rules.dice import amount_and_pool
from tracker.rules.events import ConditionAdded
from tracker.rules.lists import Lists, merged, value_of
from tracker.rules.pool_events import PoolAdded

AWAY = "away"
# Among the events that something drew on, this stands for a pool that the rulebook keeps secret.
SECRET = -1

# By a tag such as `pool:luck`, `max:luck`, `state:lost` or `condition:shaken`: the events that it is as secret as.
Secrets = dict[str, tuple[int, ...]]


class Repeat(Struct, array_like=True, frozen=True, gc=False):
    """What a condition does every so often. The rolls that it leaves owed keep this after it has ended."""

    name: str
    source: int
    every: int
    # The amount is fixed unless it has dice. With no pool it is the first.
    amount: int
    dice: str
    pool: str
    gains: bool
    resist: str
    hold: bool
    shake_off: bool

    @staticmethod
    def of(event: ConditionAdded, source: int) -> Repeat | None:
        if not event.every:
            return None
        moved = amount_and_pool(event.lose or event.gain or "0")
        return Repeat(
            event.name, source, event.every, *moved, bool(event.gain), event.resist, event.hold, event.shake_off
        )

    @property
    def is_rolled(self) -> bool:
        return bool(self.dice or self.resist)


class Condition(Struct, array_like=True, gc=False):
    name: str
    mods: dict[str, int]
    until: int | None
    source: int
    # If it was added during turns: the fighter on whose turn that was, and how long it lasts past `until` at the most.
    turn_of: int = 0
    grace: int = 0
    # If a script added it: the events that the script drew on.
    drew: tuple[int, ...] = ()
    # If it repeats: when it began, and how many of its repeats have had dice or changed something.
    repeat: Repeat | None = None
    since: int = 0
    repeats: int = 0
    # The points that it holds, by pool.
    held: dict[str, int] = {}

    @property
    def ends(self) -> int | None:
        return self.until and self.until + self.grace


class Owed(Struct, array_like=True, gc=False):
    """Rolls owed: `count` of them for one `cause`, or, with no cause, one in `every` so long from `time` on."""

    check: str
    time: int
    cause: int
    count: int
    # Another event without which they would not be owed, such as the rest in which a daily roll fell due.
    through: int = 0
    every: int = DAY
    mod: int = 0
    # Of the rolls with one cause, those with a lower step come first. One that was called for has 0.
    step: int = 1
    # If they are a repeat's, or a repeat called for them: how long its condition had lasted at the first.
    repeat: Repeat | None = None
    age: int = 0

    @property
    def sources(self) -> tuple[int, ...]:
        """They are as secret as these events."""
        return (self.cause, self.through, self.repeat.source) if self.repeat else (self.cause, self.through)

    @property
    def last_age(self) -> int:
        return self.age + (self.count - 1) * self.every

    @property
    def last(self) -> int:
        return self.time if self.cause else self.time + (self.count - 1) * self.every


class OwnPool(Struct, array_like=True, gc=False):
    definition: PoolAdded
    source: int


class LastTurn(Struct, array_like=True, gc=False):
    round: int
    source: int
    # Their initiative when it began.
    score: tuple[float, ...]
    # A wait has since ended that round.
    over: bool = False
    # The GM gave it out of turn, so the order has not moved on with it.
    early: bool = False


class Character(Struct, array_like=True, gc=False):
    """The state as of `time`. It has no name until the character joins."""

    time: int = 0
    name: str = ""
    npc: bool = False
    retired: bool = False
    joined: int = 0
    # Each name that they have had, and each time that they retired or came back, with the event that did it.
    names: list[tuple[str, int]] = []
    retirements: list[tuple[bool, int]] = []
    # Each change to the lists on the sheet, with its event, so that the players' view can leave out secret ones.
    lists: list[tuple[Lists, int]] = []
    conditions: dict[str, Condition] = {}
    # States that no pool shows, each with the event that began it.
    marks: dict[str, int] = {}
    owed: list[Owed] = []
    # The named groups that they are in, folded, each with the event that put them there.
    groups: dict[str, int] = {}
    # The event since which they have been taking turns, or 0.
    in_turns: int = 0
    turn: LastTurn | None = None
    # The end of the rest that is running, or 0. And the length so far of that rest, or of one that has just ended.
    rest_until: int = 0
    rested: int = 0
    own_pools: dict[str, OwnPool] = {}
    # For the pools, values and states that formulas define: see definitions.py. `mods` sums the conditions' modifiers,
    # and `counts` has the seconds for which each need has been met.
    numbers: dict[str, int] = {}
    mods: dict[str, int] = {}
    counts: dict[str, int] = {}
    # They have had a pool that a session's start refills, so those starts are in their fold.
    by_session: bool = False
    # It is the players' copy, which leaves out what the rulebook keeps secret.
    veiled: bool = False
    # The edition of the rules for the event in hand, and for the time that passes now.
    edition: int = 1
    recovery_edition: int = 1
    # A condition repeats or holds points. Without this the fold spends nothing on either.
    lingering: bool = False

    @property
    def dead(self) -> bool:
        return "dead" in self.marks

    @property
    def away(self) -> bool:
        return AWAY in self.marks

    @property
    def in_the_wings(self) -> bool:
        """An NPC who is prepared, and has yet to come on."""
        return self.npc and self.away and "fighting" not in self.marks

    def join(self, name: str, npc: bool, source: int) -> None:
        self.name, self.npc, self.joined, self.names = name, npc, self.time, [(name, source)]

    def listed(self, key: str) -> dict[str, int | str]:
        """One of the lists on the sheet, such as the skills."""
        entries = merged(change.get(key, {}) for change, _ in self.lists)
        return {name: value for name, value in entries.items() if value}

    def entry(self, key: str, name: str) -> tuple[int | str, int]:
        """Its value, or 0 if the list lacks it, and the event that last gave or removed it."""
        for change, source in reversed(self.lists):
            if key in change and (value := value_of(name, change[key])) is not None:
                return value, source
        return 0, 0

    def die(self, cause: int) -> None:
        self.marks.setdefault("dead", cause)
        self.owed = []

    def owe(self, check: str, cause: int, count: int = 1, through: int = 0, mod: int = 0, step: int = 1) -> None:
        if "dead" not in self.marks:
            self.owed.append(Owed(check, self.time, cause, count, through, mod=mod, step=step))

    def drop(self, *checks: str) -> None:
        self.owed = [owed for owed in self.owed if owed.check not in checks]

    def postpone(self, moved: Callable[[int], int]) -> None:
        """Gives each game time in the state the one that it has after a retime. See GameSystem.memory."""
        lag = moved(self.time) - self.time
        self.time, self.joined = moved(self.time), moved(self.joined)
        self.rest_until = self.rest_until and moved(self.rest_until)
        for condition in self.conditions.values():
            condition.until = condition.until and moved(condition.until)
            if condition.repeat:
                # Its repeats are counted from then, however long ago that was.
                condition.since += lag
        for owed in self.owed:
            owed.time = moved(owed.time)

    def conditions_on(self, value: str) -> Iterator[Condition]:
        return (condition for condition in self.conditions.values() if condition.mods.get(value))

    def mod(self, value: str) -> int:
        return sum(condition.mods[value] for condition in self.conditions_on(value))

    def ceiling(self, pool: str, maximum: int) -> int:
        """Where recovery stops."""
        return maximum - sum(held.held.get(pool, 0) for held in self.conditions.values()) if self.lingering else maximum

    def mind_conditions(self) -> None:
        self.lingering = any(held.repeat or held.held for held in self.conditions.values())

    def expire_conditions(self) -> None:
        self.conditions = {k: c for k, c in self.conditions.items() if not c.until or c.until + c.grace > self.time}


class Pool(NamedTuple):
    now: int
    # A tally, such as LSP, has no maximum.
    max: int | None


class Status(Struct):
    name: str
    npc: bool
    retired: bool
    pools: dict[str, Pool]
    states: list[str]
    conditions: list[str]
    owed: dict[str, int]
    secrets: Secrets = {}


class Sheet(Struct):
    name: str
    npc: bool
    attributes: dict[str, int]
    traits: dict[str, int | bool | str]
    derived: dict[str, float]
    pools: dict[str, Pool]
    points: dict[str, int]
    # The engine fills these in.
    lists: Lists = {}
    states: list[str] = []
    conditions: list[str] = []
