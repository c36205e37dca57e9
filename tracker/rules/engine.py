"""A game system with all that every game shares. The fold runs its rules, and readers ask it about a character."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from tracker.errors import Refusal
from tracker.rules import common, holds, objections, passage, pool_objections, pools, repeats, turns
from tracker.rules import events as ev
from tracker.rules.catalogue import Catalogue
from tracker.rules.character import Character, Pool, Secrets, Sheet, Status
from tracker.rules.definitions import Occasion
from tracker.rules.hints import Hint, Notice, hint
from tracker.rules.lists import Lists
from tracker.rules.pool_events import Gained, Lost, OnAPool, PoolAdded, PoolRemoved, Spent
from tracker.rules.repeat_events import Repeated
from tracker.rules.system import GameSystem
from tracker.rules.thresholds import Band
from tracker.rules.trace import Trace

Apply = Callable[[Any, Any, int, Trace | None], None]


# What each event does to a pool that formulas define.
ON_A_POOL: dict[type[ev.Event], Callable[..., None]] = {
    Spent: pools.lose,
    Lost: pools.lose,
    Gained: pools.gain,
    ev.Healed: pools.gain,
    ev.PoolSet: pools.override,
}
# The events that any game may refuse. A long correction asks about every event, and most are of none of these kinds.
OBJECTED_TO: tuple[type[ev.Event], ...] = (*objections.KINDS, *ON_A_POOL, PoolAdded, PoolRemoved, ev.ConditionAdded)


class Engine(Catalogue):
    def __init__(self, game: GameSystem[Any]) -> None:
        activities = [name for name, state in game.states.items() if state.kind == "activity"]
        self.rules: dict[type[ev.Event], Apply] = {
            rule.event: rule.apply for rule in (*common.rules(activities), *game.own_rules)
        }
        for cls in self.rules.keys() & {ev.CharacterAdded, ev.SheetEdited}:
            self.rules[cls] = _with_lists(self.rules[cls])
        if edit := self.rules.get(ev.SheetEdited):
            self.rules[ev.SheetImported] = lambda c, event, *more: edit(c, event.as_edit(), *more)
        if take_turn := self.rules.get(turns.TurnTaken):
            self.rules[turns.TurnGiven] = take_turn
        if heal := self.rules.get(ev.Healed):
            self.rules.setdefault(Gained, lambda c, event, *more: heal(c, event.as_healing(), *more))
        # The events for which the game has a rule about its own pools.
        self._built_in = tuple(cls for cls in self.rules if issubclass(cls, OnAPool))
        self._add_pool_rules(game)
        for cls in [cls for cls, apply in self.rules.items() if apply is common.add_condition]:
            self.rules[cls] = partial(repeats.add, game)
        if any(issubclass(cls, ev.Settled) for cls in self.rules):
            self.rules[Repeated] = partial(repeats.settle, self)
        for cls in [cls for cls in self.rules if issubclass(cls, Lost)]:
            self.rules[cls] = self._holding(self.rules[cls])
        super().__init__(game, self.rules)
        if scripting := game.scripting:
            self.rules = defaultdict(lambda: scripting.rule, self.rules)
        # The events whose rules keep the numbers up to date by themselves, so that the fold can do without `apply`.
        self.self_contained = {
            cls
            for cls in self.rules
            if scripting and not scripting.become and (cls.scripted or issubclass(cls, OnAPool | turns.TurnTaken))
        }
        # What the rulebook keeps from the players, as in Status.secrets.
        self.secret_tags = pools.secret_tags(game.defined)
        self.thaw: Callable[[bytes], Character] = msgspec.msgpack.Decoder(game.state).decode
        self.freeze: Callable[[Character], bytes] = msgspec.msgpack.Encoder().encode

    def _add_pool_rules(self, game: GameSystem[Any]) -> None:
        for shared, apply in ON_A_POOL.items():
            own = [cls for cls in self.rules if cls.kind == shared.kind]
            for cls in own or [shared] * (shared is not ev.Healed or bool(game.defined.pools)):
                if issubclass(cls, shared):
                    self.rules[cls] = _on_any_pool(game, self.rules.get(cls), apply)
        self.rules[PoolAdded], self.rules[PoolRemoved] = partial(pools.add, game), partial(pools.remove, game)
        self.rules[ev.SessionStarted] = partial(pools.begin_session, game)

    def _holding(self, lose: Apply) -> Apply:
        def apply(c: Character, event: Lost, number: int, trace: Trace | None) -> None:
            if not event.held_by:
                return lose(c, event, number, trace)
            before, holder = self.pools(c), holds.holder(c, event.held_by, number)
            lose(c, event, number, trace)
            holds.take(holder, before, self.pools(c))
            return c.mind_conditions()

        return apply

    def advance(self, c: Character, time: int, trace: Trace | None) -> None:
        if c.lingering:
            repeats.advance(self, c, time, trace)
        elif c.numbers:
            passage.advance(self.game, c, time, trace)
        else:
            self.game.advance(c, time, trace)

    def apply(self, c: Character, event: ev.Event, number: int, trace: Trace | None) -> None:
        """An event's rule, and what follows from it for a character who has `numbers` or is `lingering`."""

        game, held, dormant = self.game, c.conditions.copy(), pools.dormant(self.game, c)
        timed = c.numbers.copy() if c.lingering and type(event) is not Repeated and _is_timed(event) else None
        self.rules[type(event)](c, event, number, trace)
        if trace and c.numbers and isinstance(event, ev.ConditionAdded | PoolAdded):
            pools.mention(game, c, event, trace)
        if c.numbers and isinstance(event, ev.SheetEdited):
            pools.refresh(game, c, resize=True)
        elif c.numbers and c.conditions != held:
            pools.follow_conditions(game, c)
        if dormant and not isinstance(event, ev.CampaignEvent | Repeated):
            occasion = (
                Occasion(event.cause or number, event.order() + 1)
                if isinstance(event, ev.Settled)
                else Occasion(number)
            )
            pools.awaken(game, c, dormant, occasion, trace)
        if c.lingering:
            if timed:
                pools.keep_held(game, c, timed)
            holds.release(c, self.pools(c))
            c.mind_conditions()

    def copy(self, c: Character) -> Character:
        return self.thaw(self.freeze(c))

    # How a character stands.

    def pools(self, c: Character) -> dict[str, Pool]:
        built_in = self.game.pools(c)
        return built_in | pools.shown(c, pools.definitions_of(self.game, c)) if c.numbers else built_in

    def levels(self, c: Character) -> dict[str, int]:
        """Each pool's value by its name, among whatever else their states depend on."""
        found = self.game.levels(c)
        if n := c.numbers:
            for name, key in pools.definitions_of(self.game, c).levels:
                found[name] = n[key]
        return found

    def pool_states(self, c: Character) -> list[str]:
        built_in = self.game.pool_states(c)
        if not c.numbers:
            return built_in
        return [*built_in, *dict.fromkeys(state.name for state in pools.holding(c, pools.definitions_of(self.game, c)))]

    def secrets(self, c: Character) -> Secrets:
        return pools.secrets(c, pools.definitions_of(self.game, c)) if c.numbers else {}

    def veil(self, shown: Character, is_open: Callable[[int], bool]) -> None:
        if shown.numbers:
            pools.veil(self.game, shown, is_open)

    def may_be_secret(self, event: ev.Event) -> bool:
        """Whether it may change only a secret pool, or name one. Told.about then says, or a remark."""
        if isinstance(event, ev.ConditionAdded):
            always_open = (*self.game.modifiable, *self.game.pool_names)
            return any(name not in always_open or f"pool:{name}" in self.secret_tags for name in event.named())
        if isinstance(event, PoolAdded):
            return bool(event.during)
        return event.pool not in self.game.pool_names if isinstance(event, OnAPool) else event.scripted

    def status(self, c: Character) -> Status:
        owed: dict[str, int] = {}
        for rolls in c.owed:
            owed[rolls.check] = owed.get(rolls.check, 0) + rolls.count
        conditions = [condition.name for condition in c.conditions.values()]
        states = [*self.pool_states(c), *c.marks]
        return Status(c.name, c.npc, c.retired, self.pools(c), states, conditions, owed, self.secrets(c))

    def sheet(self, c: Character) -> Sheet:
        now = self.status(c)
        return replace(
            self.game.sheet(c), pools=now.pools, lists=self.lists(c), states=now.states, conditions=now.conditions
        )

    def lists(self, c: Character) -> Lists:
        """Those that have anything in them."""
        return {key: entries for key in self.game.lists if c.lists and (entries := c.listed(key))}

    def stored_sheet(self, c: Character) -> dict[str, int]:
        """The values that would give a new character this one's sheet."""
        sheet = self.game.sheet(c)
        shown = {key.replace("_", "-"): value for key, value in (sheet.attributes | sheet.traits).items()}
        given = {k: v for k, v in shown.items() if k in self.fields and (v or not self.fields[k].seldom)}
        return self.sheet_values(given) | self.game.stored_sheet(c)

    def rest_needed(self, c: Character) -> dict[str, str]:
        needed = self.game.rest_needed(self.copy(c))
        return needed | passage.rest_needed(self.game, self.copy(c)) if c.numbers else needed

    def bands(self, pool: str, maximum: int) -> list[Band]:
        return [Band(label or self.title(state), top(maximum)) for state, top, label in self.game.thresholds(pool)]

    # What to tell the GM.

    def objection(self, c: Character, event: ev.Event) -> Refusal | None:
        """Why a new event is refused as things stand. An event once accepted applies whatever this says."""
        if isinstance(event, ev.SheetImported):
            event = event.as_edit()
        if isinstance(event, ev.SheetEdited) and (refusal := objections.to_lists(c, event.lists, self.game.lists)):
            return refusal
        if isinstance(event, OBJECTED_TO) and (refusal := self._shared_objection(c, event)):
            return refusal
        if (refusal := self.game.objection(c, event)) or not self.game.scripting:
            return refusal
        return self._scripts_objection(c, event) if self.game.scripting.may_refuse(c, event) else None

    def _scripts_objection(self, c: Character, event: ev.Event) -> Refusal | None:
        trial, trace = self.copy(c), Trace()
        trace.wordy = False
        (self.apply if c.numbers else self.rules[type(event)])(trial, event, 0, trace)
        way_out = "That is the rulebook's word, and `rulebook show` prints it."
        return Refusal(f"{trial.name}: {trace.refusal}", way_out) if trace.refusal else None

    def _shared_objection(self, c: Character, event: ev.Event) -> Refusal | None:
        game = self.game
        if isinstance(event, OnAPool) and event.pool not in game.pool_names:
            return pool_objections.to_a_change(game, c, event)
        if isinstance(event, OnAPool) and not isinstance(event, self._built_in):
            return Refusal(f"`{event.kind}` is not for {ev.pool_label(event.pool)}.", "`help` lists the commands.")
        match event:
            case ev.PoolSet(pool):
                return objections.to_a_value(c, event, game.floor(c, pool), game.pools(c)[pool].max)
            case PoolAdded():
                return pool_objections.to_a_definition(game, c, event)
            case PoolRemoved():
                return pool_objections.to_a_removal(c, event)
            case ev.ConditionAdded():
                return pool_objections.to_modifiers(game, c, event) or repeats.objection(self, c, event)
            case turns.TurnTaken() if turns.FIGHTING in c.marks and (why := game.why_out(c)):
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


def _is_timed(event: ev.Event) -> bool:
    """Whether it is the result of a roll that time or rest brought."""
    return isinstance(event, ev.Settled) and not event.cause


def _with_lists(own: Apply) -> Apply:
    def apply(c: Character, event: ev.CharacterAdded | ev.SheetEdited, number: int, trace: Trace | None) -> None:
        if event.lists:
            c.lists.append((event.lists, number))
        own(c, event, number, trace)

    return apply


def _on_any_pool(game: GameSystem[Any], own: Apply | None, shared: Callable[..., None]) -> Apply:
    built_in = game.pool_names if own else ()

    def apply(c: Character, event: OnAPool, number: int, trace: Trace | None) -> None:
        if own and event.pool in built_in:
            own(c, event, number, trace)
        elif c.numbers and event.pool in (defined := pools.definitions_of(game, c)).pools:
            if trace:
                trace.about = pools.source_of(c, defined.pools[event.pool])
            shared(game, c, defined, event, number, trace)
        elif trace:
            trace.idle = True

    return apply
