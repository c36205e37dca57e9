"""The one interface behind which each game system stands, and the rules that all of them share."""

from collections.abc import Callable, Collection, Mapping
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import msgspec

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import inputs, limits
from tracker.rules.character import Character, Condition, Owed, Pool, Sheet, Status
from tracker.rules.trace import Trace

C = TypeVar("C", bound=Character)

# (character, event, the event's first number, listener). A rule never refuses, and knows no I/O, clock or dice.
Rule = Callable[[Any, Any, int, Trace | None], None]


class Field(NamedTuple):
    """One value of a sheet: an option of `character add`, and a column of a spreadsheet."""

    label: str
    low: int = 0
    high: int = limits.SCORE
    # Other headings that people give it.
    aliases: tuple[str, ...] = ()
    flag: bool = False


class Band(NamedTuple):
    """A state that a chart marks: it holds for the values up to `top`."""

    label: str
    top: int


class Outcome(NamedTuple):
    label: str
    ways: int
    out_of: int


class Odds(NamedTuple):
    name: str
    target: int
    outcomes: list[Outcome]


class Decoders(dict[str, Callable[[str], ev.Event]]):
    """By the name under which each kind of event is stored."""

    def __missing__(self, kind: str) -> Callable[[str], ev.Event]:
        raise Refusal(f"This program does not know events of the kind {kind!r}.", "Upgrade it to a newer release.")


class GameSystem(Generic[C]):
    name: ClassVar[str]
    state: type[C]
    fields: ClassVar[dict[str, Field]]
    # The first is the one that `heal` mends by default.
    pool_names: ClassVar[tuple[str, ...]]
    modifiable: ClassVar[tuple[str, ...]]
    # Each state's title, and what it means at the table.
    meanings: ClassVar[dict[str, tuple[str, str]]]
    # The states that follow from the pools alone, and so give no secret away.
    from_pools: ClassVar[tuple[str, ...]]
    own_rules: ClassVar[dict[type[ev.Event], Rule]]
    # Each house rule's values, the default first; `N` is any number.
    settings: ClassVar[dict[str, tuple[str, ...]]] = {}
    # The kinds of roll that can be owed and their titles, in the order in which one moment's are settled.
    rolls: ClassVar[dict[str, str]] = {}
    # Those that can lapse by themselves, as the pools move.
    lapsing: ClassVar[tuple[str, ...]] = ()
    # Those that fall due each day, and have no cause.
    daily: ClassVar[tuple[str, ...]] = ()
    # The marks that `condition remove` clears.
    removable: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        self.rules = SHARED_RULES | self.own_rules
        types: list[type[ev.Event]] = [*self.rules, *UNFOLDED]
        # The newest version of each kind, which is the one that commands record.
        self.kinds = {cls.kind: cls for cls in sorted(types, key=lambda cls: cls.version)}
        self._versions = {kind: [cls.stored_as() for cls in types if cls.kind == kind] for kind in self.kinds}
        self.decoders = Decoders((cls.stored_as(), msgspec.json.Decoder(cls).decode) for cls in types)
        self.thaw: Callable[[bytes], C] = msgspec.msgpack.Decoder(self.state).decode
        self.freeze: Callable[[C], bytes] = msgspec.msgpack.Encoder().encode

    # What a system must say.

    def advance(self, c: C, time: int, trace: Trace | None) -> None:
        """Lets game time pass, at a cost that does not depend on how much."""
        raise NotImplementedError

    def pools(self, c: C) -> dict[str, Pool]:
        raise NotImplementedError

    def pool_states(self, c: C) -> list[str]:
        raise NotImplementedError

    def sheet(self, c: C) -> Sheet:
        raise NotImplementedError

    def initiative(self, c: C) -> tuple[float, ...]:
        """The score, then whatever breaks a tie. The highest acts first."""
        raise NotImplementedError

    def bands(self, pool: str, maximum: int) -> list[Band]:
        raise NotImplementedError

    # What a system may say.

    def floor(self, c: C, pool: str) -> int | None:
        return 0

    def objection(self, c: C, event: ev.Event) -> Refusal | None:
        """Why a new event is refused as things stand. An event once accepted applies whatever this says."""
        match event:
            case ev.Retired() if c.retired:
                return Refusal(f"{c.name} has retired already.", "`character unretire` brings them back.")
            case ev.Unretired() if not c.retired:
                return Refusal(f"{c.name} has not retired.", "`status` lists who is in play.")
            case ev.ConditionRemoved(name):
                held = [*c.conditions, *(mark for mark in c.marks if mark in self.removable)]
                if limits.folded(name) not in held:
                    return Refusal(f"{c.name} has no condition {name!r}.", f"They have: {', '.join(held) or 'none'}.")
            case ev.PoolSet(pool, to):
                low, high = self.floor(c, pool), self.pools(c)[pool].max
                if (low is not None and to < low) or (high is not None and to > high):
                    bounds = [f"at {word} {n}" for word, n in (("least", low), ("most", high)) if n is not None]
                    return Refusal(f"{c.name}'s {ev.pool_label(pool)} cannot be {to}.", f"Give {' and '.join(bounds)}.")
        return None

    def rest_needed(self, c: C) -> dict[str, str]:
        """For each pool that rest would help: how much it takes."""
        return {}

    def advice(self, c: C, event: ev.Event) -> list[str]:
        """What the GM might miss about this character, as they were just before the event; see Trace.notices."""
        return []

    def settle_hint(self, status: Status) -> str:
        return f"`roll {inputs.quoted(status.name)}`"

    def result(self, owed: Owed, dice: Random, roll: int | None, die: int | None, mod: int) -> ev.Event:
        """The event that settles a roll owed, with whatever dice were not typed."""
        raise NotImplementedError

    def counted(self, c: C, check: str) -> int:
        """For a kind of daily roll: the seconds since its count began."""
        raise NotImplementedError

    def odds(self, c: C, event: ev.Event) -> Odds:
        raise NotImplementedError

    # The same for every system.

    def copy(self, c: C) -> C:
        return self.thaw(self.freeze(c))

    def status(self, c: C) -> Status:
        owed: dict[str, int] = {}
        for rolls in c.owed:
            owed[rolls.check] = owed.get(rolls.check, 0) + rolls.count
        conditions = [condition.name for condition in c.conditions.values()]
        return Status(c.name, c.npc, c.retired, self.pools(c), [*self.pool_states(c), *c.marks], conditions, owed)

    def event_type(self, kind: str) -> type[ev.Event]:
        if kind not in self.kinds:
            hint = "`wait` moves the clock." if kind == "rest" else "docs/rules.md says what each system has."
            raise Refusal(f"`{kind.replace('-', ' ')}` is not a command of the {self.name} system.", hint)
        return self.kinds[kind]

    def versions(self, kind: str) -> list[str]:
        """The names under which a kind of event is stored."""
        return self._versions.get(kind, [])

    def event(self, kind: str | type[ev.Event], given: Mapping[str, Any]) -> ev.Event:
        """A checked event, of a kind or of one version of it. An input that is None was not given."""
        cls = self.event_type(kind) if isinstance(kind, str) else kind
        given = {key: value for key, value in given.items() if value is not None}
        for key in given:
            if key not in cls.__struct_fields__:
                hint = "`--help` of the command that records it lists what it takes."
                raise Refusal(f"--{key} is not an option of `{cls.kind}` in the {self.name} system.", hint)
        event = inputs.build(cls, given)
        self.validate(event)
        return event

    def validate(self, event: ev.Event) -> None:
        """Refuses an event that makes no sense in this system, whatever the state."""
        if isinstance(event, ev.CharacterAdded | ev.Renamed):
            inputs.character_name(event.name)
        if isinstance(event, ev.CharacterAdded | ev.SheetEdited):
            self._validate_sheet(event.sheet)
        match event:
            case ev.CharacterAdded(pools=pools):
                for pool in pools:
                    self.known("pool", pool, self.pool_names)
            case ev.Healed(pool=pool) | ev.PoolSet(pool=pool):
                self.known("pool", pool, self.pool_names)
            case ev.Settled(check=check):
                self.known("kind of roll", check, self.rolls)
            case ev.ConditionAdded(name, mods):
                if limits.folded(name) in self.removable:
                    raise Refusal(f"{name!r} is a state that the rules give.", "Choose another name for the condition.")
                for value in mods:
                    self.known("value for a condition to modify called", value, self.modifiable)
            case ev.RuleSet(name, value):
                self.known("house rule", name, self.settings)
                number = value.isascii() and value.isdigit() and int(value) <= limits.SCORE
                if value == "N" or ("N" if number else value) not in self.settings[name]:
                    choices = inputs.either("a number" if v == "N" else v for v in self.settings[name])
                    raise Refusal(f"{name} cannot be {value!r}.", f"Use {choices}.")

    def known(self, what: str, value: str, choices: Collection[str]) -> None:
        if value not in choices:
            hint = f"Use {inputs.either(choices)}." if choices else "It has none at all."
            raise Refusal(f"The {self.name} system has no {what} {value!r}.", hint)

    def _validate_sheet(self, sheet: dict[str, int]) -> None:
        for key, value in sheet.items():
            if not (field := self.fields.get(key)):
                hint = f"Its sheet has {', '.join(self.fields)}."
                raise Refusal(f"--{key} is not an option of the {self.name} system.", hint)
            if not field.low <= value <= field.high:
                hint = f"Give a whole number from {field.low:,} to {field.high:,}."
                raise Refusal(f"{field.label} (--{key}) is out of range: {value}.", hint)


def rename(c: Character, event: ev.Renamed, number: int, trace: Trace | None) -> None:
    if trace:
        trace.remark(c.name, *(source for _, source in c.names[1:][-1:]))
    c.name = event.name
    c.names.append((event.name, number))


def retire(c: Character, event: ev.Retired | ev.Unretired, number: int, trace: Trace | None) -> None:
    if trace and c.retired and event.ending:
        trace.remark("retired since", c.retirements[-1][1])
    c.retired = isinstance(event, ev.Retired)
    c.retirements.append((c.retired, number))


def add_condition(c: Character, event: ev.ConditionAdded, number: int, trace: Trace | None) -> None:
    until = c.time + event.seconds if event.seconds else None
    c.conditions[limits.folded(event.name)] = Condition(event.name, event.mods, until, number)


def remove_condition(c: Character, event: ev.ConditionRemoved, number: int, trace: Trace | None) -> None:
    key = limits.folded(event.name)
    condition = c.conditions.pop(key, None)
    source = condition.source if condition else c.marks.pop(key, 0) if key not in ACTIVITIES else 0
    if trace and source:
        trace.remark("held since", source)


SHARED_RULES: dict[type[ev.Event], Rule] = {
    ev.Renamed: rename,
    ev.Retired: retire,
    ev.Unretired: retire,
    ev.ConditionAdded: add_condition,
    ev.ConditionRemoved: remove_condition,
}
# Events that no character's fold sees.
UNFOLDED = (
    ev.Began,
    ev.Waited,
    ev.Noted,
    ev.SessionStarted,
    ev.SessionEnded,
    ev.Retimed,
    ev.Undone,
    ev.Redone,
    ev.RetimeUndone,
    ev.RetimeRedone,
)
# Marks that say what a character is doing. Each has its own command, and no condition's removal ends it.
ACTIVITIES = ("resting", "fighting", "dread")
# Fields that the program fills in.
UNTYPED = ("faces", "dice", "cause", "die_generated")
