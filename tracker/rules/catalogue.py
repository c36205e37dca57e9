"""All that a campaign's game has names for: its events, actions, states and rolls, and the making of an event."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from tracker.errors import Refusal
from tracker.rules import common, dice, inputs, limits, turns
from tracker.rules import events as ev
from tracker.rules import pools as pool_rules
from tracker.rules.actions import Action
from tracker.rules.character import AWAY, Repeat
from tracker.rules.clock import parse_duration, read_today
from tracker.rules.inputs import Parameter
from tracker.rules.lists import Lists
from tracker.rules.pool_events import Lost, PoolAdded
from tracker.rules.repeat_events import REPEAT, Repeated
from tracker.rules.sheets import SheetForm, must_be_known
from tracker.rules.system import GameSystem, Scripting
from tracker.rules.words import either


class Decoders(dict[str, Callable[[str], ev.Event]]):
    """By the name under which each kind of event is stored. A command needs few, so each is made on first use."""

    def __init__(self, events: Sequence[type[ev.Event]], scripting: Scripting | None) -> None:
        self.scripting = scripting
        self.classes = {name: cls for cls in events for name in cls.stored_names()}

    def __missing__(self, kind: str) -> Callable[[str], ev.Event]:
        if self.scripting and (decoder := self.scripting.decoder(kind)):
            return self.setdefault(kind, decoder)
        if kind not in self.classes:
            raise Refusal(f"This program does not know events of the kind {kind!r}.", "Upgrade it to a newer release.")
        return self.setdefault(kind, msgspec.json.Decoder(self.classes[kind]).decode)


class Catalogue:
    def __init__(self, game: GameSystem[Any], folded: Collection[type[ev.Event]]) -> None:
        """`folded` are the events that have a rule."""
        self.game, self.name, self.fields = game, game.name, game.fields
        # Those that everyone has.
        self.pool_names = (*game.pool_names, *game.defined.pools)
        self.form = SheetForm(game.name, game.fields)
        self.events: list[type[ev.Event]] = [*folded, *common.UNFOLDED]
        self.events += [turns.RoundBegun] if turns.TurnTaken in folded else []
        self.decoders = Decoders(self.events, game.scripting)
        # The newest version of each kind.
        self.kinds = {cls.kind: cls for cls in sorted(self.events, key=lambda cls: cls.version)}
        own = {action.event.kind: action for action in game.own_actions}
        self.actions = own | {
            a.event.kind: a for a in common.ACTIONS if a.event in self.events and a.event.kind not in own
        }

        if turns.BattleStarted.kind not in self.actions:
            self.kinds.pop(turns.TurnTaken.kind, None)

        self.from_pools, self.removable, self.activities = (
            tuple(name for name, state in game.states.items() if state.kind == kind)
            for kind in ("from pools", "mark", "activity")
        )
        # Those that befall a character, as against what they are doing.
        self.states = [*(name for name in game.states if name not in self.activities), AWAY]
        # A repeat's comes first, as it may call for others in its own second.
        self.rolls = {REPEAT: REPEAT} if Repeated in folded else {}
        self.rolls |= {name: kind.title for name, kind in game.rolls.items()}
        self.periodic = {name: kind.every for name, kind in game.rolls.items() if kind.every}
        self.lapsing = [name for name, kind in game.rolls.items() if kind.lapses]

    # Names and words.

    def title(self, state: str) -> str:
        return self.game.states[state].title if state in self.game.states else state

    def meaning(self, state: str) -> str:
        return self.game.states[state].means if state in self.game.states else ""

    def state_named(self, typed: str) -> str | None:
        """By its name in JSON, or by its title."""
        names = {limits.folded(name): s for s in self.states for name in (s, s.replace("-", " "), self.title(s))}
        return names.get(limits.folded(typed))

    def choices(self, parameter: Parameter) -> Iterable[str]:
        lists = {"pools": self.pool_names, "house rules": self.game.house_rules, "rolls": self.rolls}
        if parameter.input.choices == "scores":
            return self.game.scores_to_roll()
        return parameter.literals or lists.get(parameter.input.choices, ())

    def words(self, event: ev.Event) -> str:
        """What happened, to follow the character's name."""
        said = event.words()
        for key, value in event.sheet.items() if isinstance(event, ev.CharacterAdded | ev.SheetEdited) else ():
            if key in self.fields:
                said = said.replace(f"{key} {value}", f"{key} {self.fields[key].shown(value)}", 1)
        return said

    def versions(self, kind: str) -> list[str]:
        """The names under which a kind of event is stored."""
        return [stored for stored, cls in self.decoders.classes.items() if cls.kind == kind]

    def round_seconds(self, house_rules: Mapping[str, str]) -> int:
        return int(house_rules.get("round", 1))

    # Refusals.

    def action(self, kind: str) -> Action:
        if kind in self.actions:
            return self.actions[kind]
        if kind in self.kinds:
            raise Refusal(f"`{kind}` is not an action of the {self.name} system.", "It has a method of its own.")
        raise self.lacks(kind.replace("-", " ", 1))

    def lacks(self, command: str) -> Refusal:
        return Refusal(f"`{command}` is not a command of the {self.name} system.", "`help` lists what it has.")

    def lacks_option(self, command: str, option: str) -> Refusal:
        hint = f"`help {command}` lists what it takes."
        return Refusal(f"--{option} is not an option of `{command}` in the {self.name} system.", hint)

    def known(self, what: str, value: str, choices: Collection[str]) -> None:
        must_be_known(self.name, what, value, choices)

    # From what is typed to an event.

    def sheet_values(self, given: Mapping[str, object]) -> dict[str, int]:
        return self.form.read(given)

    def sheet_and_lists(self, given: Mapping[str, object]) -> tuple[dict[str, int], Lists]:
        """What was typed for a whole sheet, as an event holds it."""
        known = self.game.lists
        lists = {key: known[key].entries(given[key]) for key in known if given.get(key)}
        return self.sheet_values({key: value for key, value in given.items() if key not in known}), lists

    def values(self, cls: type[ev.Event], given: ev.Values) -> dict[str, object]:
        """The values of an event's fields, from inputs by their names or their options'. None is not given."""
        known, values = inputs.by_name_or_option(cls), {}
        for key, value in given.items():
            if value is None:
                continue
            if not (parameter := known.get(key)):
                if key in cls.__struct_fields__:
                    raise Refusal(f"`{key}` is filled in by the program, and cannot be given.", "Leave it out.")
                raise self.lacks_option(cls.command(), key)
            values[parameter.name] = parameter.value(value)

        return values

    def event[E: ev.Event](self, cls: type[E], values: ev.Values) -> E:
        """A checked event, from the values of its fields."""
        if issubclass(cls, ev.Healed):
            values = {"pool": self.pool_names[0], **values}
        event = inputs.build(cls, cls.command(), values)
        self.validate(event)
        return event

    def validate(self, event: ev.Event) -> None:
        """Refuses an event that makes no sense in this game, whatever the state."""
        if isinstance(event, ev.Checked):
            event.own_dice().must_show(event.roll)
        if isinstance(event, ev.CharacterAdded | ev.Renamed | ev.GroupJoined):
            _check_name(event.name)
        if isinstance(event, ev.CharacterAdded | ev.SheetEdited):
            self._validate_lists(event.lists)
        match event:
            # A rulebook's names depend on the event's place, and what they lack there only lies idle.
            case ev.CharacterAdded() | ev.SheetEdited() | ev.Settled() | ev.Waived() if self.game.scripting:
                pass
            case ev.CharacterAdded(sheet=sheet, pools=pools):
                self.form.validate(sheet)
                for pool in pools:
                    self.known("pool", pool, self.pool_names)
            case ev.SheetEdited():
                self.form.validate(event.as_edit().sheet if isinstance(event, ev.SheetImported) else event.sheet)
            case ev.DiceThrown():
                dice.plain(None, event.dice, event.roll)
            case PoolAdded():
                pool_rules.defined_by(event)

            case ev.Settled(check=str(check)) | ev.Waived(check=str(check)):
                self.known("kind of roll", check, self.rolls)
            case ev.ConditionAdded(name) | Lost(held_by=str(name)) if limits.folded(name) in self.removable:
                raise Refusal(f"{name!r} is a state that the rules give.", "Choose another name for the condition.")
            case ev.ConditionAdded():
                event.must_make_sense()
                if REPEAT not in self.rolls and (repeat := Repeat.of(event, 0)) and repeat.is_rolled:
                    raise self.lacks("roll")
            case ev.Began(edition=edition) | ev.EditionBegun(edition) if edition > self.game.edition:
                raise Refusal(f"This program does not know edition {edition} of the rules.", "Upgrade it.")
            case ev.CalendarSet(calendar, today):
                read_today(calendar, today)
            case ev.RuleSet():
                self._validate_house_rule(event)
        self.game.validate(event)

    def _validate_lists(self, lists: Lists) -> None:
        for key, entries in lists.items():
            self.known("list", key, self.game.lists)
            if self.game.lists[key].entries(entries) != entries:
                raise Refusal(f"A {key} is not stored as it would be typed.", f"Give it again with --{key}.")

    def _validate_house_rule(self, event: ev.RuleSet) -> None:
        name, value = event.name, event.value
        self.known("house rule", name, self.game.house_rules)
        if "DURATION" in (values := self.game.house_rules[name]):
            parse_duration(value)
            return
        number = value.isascii() and value.isdigit() and int(value) <= limits.SCORE
        if value == "N" or ("N" if number else value) not in values:
            choices = either("a number" if one == "N" else one for one in values)
            raise Refusal(f"{name} cannot be {value!r}.", f"Use {choices}.")
        if name == "round" and not int(value):
            raise Refusal("A round cannot last 0 seconds.", "Give 1 or more.")


def _check_name(name: str) -> None:
    """Refuses a name that could not be typed back as a WHO."""
    if limits.folded(name) in ("party", "all"):
        raise Refusal(f"{name!r} stands for a group.", "Choose another name.")
    if re.search(r"[,*=]|^-", name):
        raise Refusal(f"The name {name!r} could not be typed back.", "Leave out `,`, `*`, `=` and a leading `-`.")
