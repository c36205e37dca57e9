"""The one interface behind which each game system stands. docs/architecture.md says how to write one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

import msgspec

from tracker.errors import Refusal
from tracker.rules import common, inputs, limits, turns
from tracker.rules import events as ev
from tracker.rules.actions import Action, Odds, Rule
from tracker.rules.character import AWAY, Character, Pool, Sheet, Status
from tracker.rules.clock import read_today
from tracker.rules.hints import Hint, Notice, hint
from tracker.rules.sheets import Field, SheetFile
from tracker.rules.trace import Trace
from tracker.rules.words import either

C = TypeVar("C", bound=Character)
E = TypeVar("E", bound=ev.Event)


class Band(NamedTuple):
    """A state that a chart marks: it holds for the values up to `top`."""

    label: str
    top: int


class Decoders(dict[str, Callable[[str], ev.Event]]):
    """By the name under which each kind of event is stored. A command needs few, so each is made on first use."""

    def __init__(self, events: Sequence[type[ev.Event]]) -> None:
        self.classes = {name: cls for cls in events for name in cls.stored_names()}

    def __missing__(self, kind: str) -> Callable[[str], ev.Event]:
        if kind not in self.classes:
            raise Refusal(f"This program does not know events of the kind {kind!r}.", "Upgrade it to a newer release.")
        return self.setdefault(kind, msgspec.json.Decoder(self.classes[kind]).decode)


class GameSystem[C: Character](ABC):
    # What a system must say.
    name: ClassVar[str]
    state: type[C]
    fields: ClassVar[Mapping[str, Field]]
    # The first is the one that `heal` mends by default.
    pool_names: ClassVar[tuple[str, ...]]
    # One for each of its own events, and for CharacterAdded. Rules for SheetEdited, Healed, PoolSet and RuleSet give it
    # the commands that record those.
    own_rules: Sequence[Rule[C]]
    own_actions: ClassVar[Sequence[Action]]

    # What it may say.
    # Raise it when a rule is mended, and keep the old rule for a character whose `edition` is lower.
    edition: ClassVar[int] = 1
    # The help of each first word that several of its actions share, such as `battle`.
    groups: ClassVar[Mapping[str, str]] = {}
    # What conditions can modify.
    modifiable: ClassVar[tuple[str, ...]] = ()
    # Each state's title, and what it means at the table.
    meanings: ClassVar[Mapping[str, tuple[str, str]]] = {}
    # The states that follow from the pools alone, and so give no secret away.
    from_pools: ClassVar[tuple[str, ...]] = ()
    # The marks that say what a character is doing, each begun and ended by commands of its own.
    activities: ClassVar[tuple[str, ...]] = ()
    # The marks that `condition remove` clears.
    removable: ClassVar[tuple[str, ...]] = ()
    # How a sheet heads its values, where that is not their name with a capital.
    labels: ClassVar[Mapping[str, str]] = {}
    # Each house rule's values, the default first; `N` is any number.
    settings: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # The kinds of roll that can be owed and their titles, in the order in which one moment's are settled.
    rolls: ClassVar[Mapping[str, str]] = {}
    # Those that can lapse by themselves, as the pools move.
    lapsing: ClassVar[tuple[str, ...]] = ()
    # Those that fall due as time passes, and have no cause: the seconds between two of each.
    periodic: ClassVar[Mapping[str, int]] = {}
    # The seconds after which a game time in the state bears on no rule. Give it only if the state's `postpone` moves
    # every such time: an old retime then moves the later snapshots, where otherwise it folds all that follows.
    memory: ClassVar[int | None] = None
    # For a command that people look for here and that it does not have: what to do instead.
    instead: ClassVar[Mapping[str, str]] = {}
    # The kinds of file that `read_sheets` knows, for messages.
    sheet_files: ClassVar[str] = ""
    # The script that `demo` plays: a title, a start date or an empty line, and commands.
    story: ClassVar[Path | None] = None

    def __init__(self) -> None:
        shared: list[Rule[Any]] = common.rules(self.activities)
        self.rules = {rule.event: rule.apply for rule in (*shared, *self.own_rules)}
        if edit := self.rules.get(ev.SheetEdited):
            self.rules[ev.SheetImported] = lambda c, event, *more: edit(c, event.as_edit(), *more)
        self.events: list[type[ev.Event]] = [*self.rules, *common.UNFOLDED]
        self.events += [turns.RoundBegun] if turns.TurnTaken in self.rules else []
        # The newest version of each kind.
        self.kinds = {cls.kind: cls for cls in sorted(self.events, key=lambda cls: cls.version)}
        own = {action.event.kind: action for action in self.own_actions}
        self.actions = own | {
            a.event.kind: a for a in common.ACTIONS if a.event in self.events and a.event.kind not in own
        }
        # The kinds of roll that are called for. Their results come before all others that have the same cause.
        self.called = [cls.owes for cls in self.events if issubclass(cls, ev.Called)]
        self.decoders = Decoders(self.events)
        self.thaw: Callable[[bytes], C] = msgspec.msgpack.Decoder(self.state).decode
        self.freeze: Callable[[C], bytes] = msgspec.msgpack.Encoder().encode

    @abstractmethod
    def pools(self, c: C) -> dict[str, Pool]: ...

    @abstractmethod
    def sheet(self, c: C) -> Sheet: ...

    # What a system may say, by overriding.

    def advance(self, c: C, time: int, trace: Trace | None) -> None:
        """Lets game time pass, at a cost that does not depend on how much."""
        c.time = time
        if c.conditions:
            c.expire_conditions()

    def pool_states(self, c: C) -> list[str]:
        return []

    def levels(self, c: C) -> Sequence[int]:
        """Each pool's value, in order, then the maxima and all that `pool_states` depends on. Read at every event."""
        pools = self.pools(c)
        return [*(pools[name].now for name in self.pool_names), *(pool.max or 0 for pool in pools.values())]

    def initiative(self, c: C) -> tuple[float, ...]:
        """The score, then whatever breaks a tie. The highest acts first."""
        return (0,)

    def bands(self, pool: str, maximum: int) -> list[Band]:
        return []

    def floor(self, c: C, pool: str) -> int | None:
        return 0

    def objection(self, c: C, event: ev.Event) -> Refusal | None:
        """Why a new event is refused as things stand. An event once accepted applies whatever this says."""
        match event:
            case turns.BattleStarted() | turns.BattleEnded() | turns.TurnTaken():
                return self._objection_in_battle(c, event)
            case ev.Retired() if c.retired:
                return Refusal(f"{c.name} has retired already.", "`character unretire` brings them back.")
            case ev.Unretired() if not c.retired:
                return Refusal(f"{c.name} has not retired.", "`status` lists who is in play.")
            case ev.WentAway() if c.away:
                return Refusal(f"{c.name} is away already.", "`back` brings them back.")
            case ev.CameBack() if not c.away:
                return Refusal(f"{c.name} is not away.", "`status` shows who is.")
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

    def _objection_in_battle(self, c: C, event: ev.Event) -> Refusal | None:
        if isinstance(event, turns.BattleStarted):
            way_out = "To add newcomers to that battle, name only them. `battle end` ends it."
            return Refusal(f"{c.name} is fighting.", way_out) if turns.FIGHTING in c.marks else None
        if turns.FIGHTING not in c.marks:
            return Refusal(f"{c.name} is not fighting.", "`battle start` begins a battle.")
        if isinstance(event, turns.TurnTaken) and (why := self.why_out(c)):
            return Refusal(f"{c.name} is {why}, and takes no turn.", "`initiative` shows who can act.")
        return None

    def with_defaults(self, cls: type[ev.Event], values: ev.Values) -> ev.Values:
        """The values of a new event's fields, with any that the rules supply."""
        return values

    def sparing(self, event: ev.Event, hidden: tuple[int, ...]) -> ev.Event:
        """A player's event, in a form that leaves alone the rolls and conditions that these secret events gave."""
        if isinstance(event, ev.ConditionBeside):
            return msgspec.structs.replace(event, spares=hidden)
        if isinstance(event, ev.ConditionAdded):
            return ev.ConditionBeside(**msgspec.structs.asdict(event), spares=hidden)
        return event

    def why_out(self, c: C) -> str:
        """Why a fighter's turn is passed over, if it is."""
        return ""

    def in_a_fight(self, c: C) -> dict[str, int]:
        """What the GM needs at a fighter's turn, besides the pools, by its heading."""
        return {}

    def round_seconds(self, house_rules: Mapping[str, str]) -> int:
        return 1

    def rest_needed(self, c: C) -> dict[str, str]:
        """For each pool that rest would help: how much it takes."""
        return {}

    def advice(self, c: C, event: ev.Event) -> list[Notice]:
        """What the GM might miss about this character, as they were just before the event."""
        if isinstance(event, ev.SessionEnded) and turns.FIGHTING in c.marks:
            return [Notice("A battle is still open for {names}:", ("battle", "end"), " closes it.")]
        return []

    def settle_hint(self, status: Status) -> Hint:
        return hint(("roll", status.name))

    def counted(self, c: C, check: str) -> int:
        """For a kind of periodic roll: the seconds since its count began."""
        return 0

    def odds(self, c: C, event: ev.Event) -> Odds:
        """For an action that has a forecast: the chances of each outcome, whatever roll the event holds."""
        raise NotImplementedError

    def stored_sheet(self, c: C) -> dict[str, int]:
        """The values that would give a new character this one's sheet."""
        sheet = self.sheet(c)
        shown = {key.replace("_", "-"): value for key, value in (sheet.attributes | sheet.traits).items()}
        return self.sheet_values({key: value for key, value in shown.items() if key in self.fields})

    def read_sheets(self, text: str, file: str) -> SheetFile | None:
        """The characters in a file of a kind that is particular to this game, or None if it is no such file."""
        return None

    def read_stat_blocks(self, text: str, file: str) -> SheetFile | None:
        """The same, for free text. It is asked only if the text is not a table."""
        return None

    # The same for every system.

    def copy(self, c: C) -> C:
        return self.thaw(self.freeze(c))

    def title(self, state: str) -> str:
        return self.meanings.get(state, (state, ""))[0]

    @property
    def states(self) -> list[str]:
        """Those that befall a character, as against what they are doing."""
        named = dict.fromkeys([*self.meanings, *self.from_pools, *self.removable, AWAY])
        return [state for state in named if state not in self.activities]

    def state_named(self, typed: str) -> str | None:
        """By its name in JSON, or by its title."""
        names = {limits.folded(name): s for s in self.states for name in (s, s.replace("-", " "), self.title(s))}
        return names.get(limits.folded(typed))

    def status(self, c: C) -> Status:
        owed: dict[str, int] = {}
        for rolls in c.owed:
            owed[rolls.check] = owed.get(rolls.check, 0) + rolls.count
        conditions = [condition.name for condition in c.conditions.values()]
        return Status(c.name, c.npc, c.retired, self.pools(c), [*self.pool_states(c), *c.marks], conditions, owed)

    def action(self, kind: str) -> Action:
        if kind in self.actions:
            return self.actions[kind]
        if kind in self.kinds:
            raise Refusal(f"`{kind}` is not an action of the {self.name} system.", "It has a method of its own.")
        raise self.lacks(kind.replace("-", " ", 1))

    def sheet_values(self, given: Mapping[str, object]) -> dict[str, int]:
        """A sheet's values as they are stored, from what was typed. None is not given."""
        values: dict[str, int] = {}
        for name, value in given.items():
            if value is not None:
                self._field(key := name.replace("_", "-"))
                values |= {key: int(value)} if isinstance(value, int) else self._typed_values(key, str(value))
        return values

    def _typed_values(self, key: str, typed: str) -> dict[str, int]:
        field = self.fields[key]
        values: dict[str, int] = {}
        if field.words:
            self.known(key, word := limits.folded(typed), field.words)
            return {key: field.words.index(word)}
        parts = [other.removeprefix(f"{key}-") for other, one in self.fields.items() if one.part_of == key]
        for piece in typed.split(",") if parts else [typed]:
            part, _, number = limits.folded(piece).rpartition("=") if parts else ("", "", piece)
            if part := part.strip():
                self.known(f"{key.upper()} for", part, parts)
            if (name := f"{key}-{part}" if part else key) in values:
                raise Refusal(f"{field.label} is given twice in {typed[:40]!r}.", "Give each value once.")
            values[name] = limits.whole(number, field.label)
        return values

    def words(self, event: ev.Event) -> str:
        """What happened, to follow the character's name."""
        said = event.words()
        for key, value in event.sheet.items() if isinstance(event, ev.CharacterAdded | ev.SheetEdited) else ():
            if names := self.fields[key].words:
                said = said.replace(f"{key} {value}", f"{key} {names[value]}")
        return said

    def _field(self, key: str) -> Field:
        if key not in self.fields:
            way_out = f"Its sheet has {', '.join(self.fields)}."
            raise Refusal(f"--{key} is not an option of the {self.name} system.", way_out)
        return self.fields[key]

    def lacks(self, command: str) -> Refusal:
        way_out = self.instead.get(command, "`help` lists what it has.")
        return Refusal(f"`{command}` is not a command of the {self.name} system.", way_out)

    def lacks_option(self, command: str, option: str) -> Refusal:
        way_out = f"`help {command}` lists what it takes."
        return Refusal(f"--{option} is not an option of `{command}` in the {self.name} system.", way_out)

    def versions(self, kind: str) -> list[str]:
        """The names under which a kind of event is stored."""
        return [stored for stored, cls in self.decoders.classes.items() if cls.kind == kind]

    def values(self, cls: type[ev.Event], given: ev.Values) -> dict[str, object]:
        """The values of an event's fields, from inputs by their names or their options'. None is not given."""
        known = inputs.parameters(cls)
        by_option = {parameter.option: parameter for parameter in known.values()}
        values = {}
        for key, value in given.items():
            if value is None:
                continue
            if not (parameter := known.get(key) or by_option.get(key)):
                if key in cls.__struct_fields__:
                    raise Refusal(f"`{key}` is filled in by the program, and cannot be given.", "Leave it out.")
                raise self.lacks_option(cls.command(), key)
            values[parameter.name] = parameter.value(value)
        return values

    def event(self, cls: type[E], values: ev.Values) -> E:
        """A checked event, from the values of its fields."""
        defaults = {name: p.input.default(self) for name, p in inputs.parameters(cls).items() if p.input.default}
        event = inputs.build(cls, cls.command(), {**defaults, **values})
        self.validate(event)
        return event

    def validate(self, event: ev.Event) -> None:
        """Refuses an event that makes no sense in this system, whatever the state."""
        if isinstance(event, ev.CharacterAdded | ev.Renamed | ev.GroupJoined):
            _check_name(event.name)
        if isinstance(event, ev.CharacterAdded | ev.SheetEdited):
            self._validate_sheet(event.as_edit().sheet if isinstance(event, ev.SheetImported) else event.sheet)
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
            case ev.Began(edition=edition) | ev.EditionBegun(edition) if edition > self.edition:
                raise Refusal(f"This program does not know edition {edition} of the rules.", "Upgrade it.")
            case ev.CalendarSet(calendar, today):
                read_today(calendar, today)
            case ev.RuleSet(name, value):
                self.known("house rule", name, self.settings)
                number = value.isascii() and value.isdigit() and int(value) <= limits.SCORE
                if value == "N" or ("N" if number else value) not in self.settings[name]:
                    choices = either("a number" if v == "N" else v for v in self.settings[name])
                    raise Refusal(f"{name} cannot be {value!r}.", f"Use {choices}.")

    def known(self, what: str, value: str, choices: Collection[str]) -> None:
        if value not in choices:
            way_out = f"Use {either(choices)}." if choices else "It has none at all."
            raise Refusal(f"The {self.name} system has no {what} {value!r}.", way_out)

    def _validate_sheet(self, sheet: dict[str, int]) -> None:
        for key, value in sheet.items():
            field = self._field(key)
            if not field.low <= value <= field.high:
                way_out = f"Give a whole number from {field.low:,} to {field.high:,}."
                raise Refusal(f"{field.label} (--{key}) is out of range: {value}.", way_out)


System = GameSystem[Any]


def _check_name(name: str) -> None:
    """Refuses a name that could not be typed back as a WHO."""
    if limits.folded(name) in ("party", "all"):
        raise Refusal(f"{name!r} stands for a group.", "Choose another name.")
    if re.search(r"[,*=]|^-", name):
        raise Refusal(f"The name {name!r} could not be typed back.", "Leave out `,`, `*`, `=` and a leading `-`.")
