"""A game system with all that every game shares. The fold runs its rules, and readers ask it about a character."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from tracker.errors import Refusal
from tracker.rules import common, objections, turns
from tracker.rules import events as ev
from tracker.rules.catalogue import Catalogue
from tracker.rules.character import Character, Pool, Sheet, Status
from tracker.rules.hints import Hint, Notice, hint
from tracker.rules.system import GameSystem
from tracker.rules.thresholds import Band
from tracker.rules.trace import Trace

Apply = Callable[[Any, Any, int, Trace | None], None]


class Engine(Catalogue):
    def __init__(self, game: GameSystem[Any]) -> None:
        activities = [name for name, state in game.states.items() if state.kind == "activity"]
        self.rules: dict[type[ev.Event], Apply] = {
            rule.event: rule.apply for rule in (*common.rules(activities), *game.own_rules)
        }
        if edit := self.rules.get(ev.SheetEdited):
            self.rules[ev.SheetImported] = lambda c, event, *more: edit(c, event.as_edit(), *more)
        super().__init__(game, self.rules)
        self.advance = game.advance
        self.thaw: Callable[[bytes], Character] = msgspec.msgpack.Decoder(game.state).decode
        self.freeze: Callable[[Character], bytes] = msgspec.msgpack.Encoder().encode

    def copy(self, c: Character) -> Character:
        return self.thaw(self.freeze(c))

    # How a character stands.

    def pools(self, c: Character) -> dict[str, Pool]:
        return self.game.pools(c)

    def levels(self, c: Character) -> dict[str, int]:
        """Each pool's value by its name, among whatever else their states depend on."""
        return self.game.levels(c)

    def pool_states(self, c: Character) -> list[str]:
        return self.game.pool_states(c)

    def status(self, c: Character) -> Status:
        owed: dict[str, int] = {}
        for rolls in c.owed:
            owed[rolls.check] = owed.get(rolls.check, 0) + rolls.count
        conditions = [condition.name for condition in c.conditions.values()]
        return Status(c.name, c.npc, c.retired, self.pools(c), [*self.pool_states(c), *c.marks], conditions, owed)

    def sheet(self, c: Character) -> Sheet:
        return self.game.sheet(c)

    def stored_sheet(self, c: Character) -> dict[str, int]:
        """The values that would give a new character this one's sheet."""
        sheet = self.game.sheet(c)
        shown = {key.replace("_", "-"): value for key, value in (sheet.attributes | sheet.traits).items()}
        return self.sheet_values({k: v for k, v in shown.items() if k in self.fields}) | self.game.stored_sheet(c)

    def rest_needed(self, c: Character) -> dict[str, str]:
        return self.game.rest_needed(self.copy(c))

    def bands(self, pool: str, maximum: int) -> list[Band]:
        return [Band(self.title(state), top(maximum)) for state, top in self.game.thresholds(pool)]

    # What to tell the GM.

    def objection(self, c: Character, event: ev.Event) -> Refusal | None:
        """Why a new event is refused as things stand. An event once accepted applies whatever this says."""
        if isinstance(event, ev.SheetImported):
            event = event.as_edit()
        if (refusal := self.game.objection(c, event)) or not isinstance(event, objections.KINDS):
            return refusal
        if isinstance(event, ev.PoolSet):
            return objections.to_a_value(c, event, self.game.floor(c, event.pool), self.pools(c)[event.pool].max)
        if isinstance(event, turns.TurnTaken) and turns.FIGHTING in c.marks and (why := self.game.why_out(c)):
            return Refusal(f"{c.name} is {why}, and takes no turn.", "`initiative` shows who can act.")
        return objections.to_anyone(c, event, self.removable)

    def advice(self, c: Character, event: ev.Event) -> list[Notice]:
        if isinstance(event, ev.SessionEnded) and turns.FIGHTING in c.marks:
            return [Notice("A battle is still open for {names}:", ("battle", "end"), " closes it.")]
        return self.game.advice(c, event)

    def settle_hint(self, status: Status) -> Hint:
        for check in status.owed:
            if check in self.game.rolls and (instead := self.game.rolls[check].instead):
                return hint(("roll", status.name), ", or ", (instead[0], status.name), f" {instead[1]}")
        return hint(("roll", status.name))

    def sparing(self, event: ev.Event, hidden: tuple[int, ...]) -> ev.Event:
        """A player's event, in a form that leaves alone the rolls and conditions that these secret events gave.

        The version is the same whether or not there is anything to spare, or it would tell.
        """
        if isinstance(event, ev.ConditionAdded):
            beside = event if isinstance(event, ev.ConditionBeside) else ev.ConditionBeside(**asdict(event))
            return replace(beside, spares=hidden)
        action = self.actions.get(event.kind)
        return action.from_seat(event, hidden) if action and action.from_seat else event
