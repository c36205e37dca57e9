"""Why a new event about a pool is refused, for the character that it is for."""

from tracker.errors import Refusal
from tracker.rules import limits, pools
from tracker.rules.character import AWAY, Character
from tracker.rules.events import ConditionAdded, PoolSet, pool_label
from tracker.rules.formulas import likely, must_name_only
from tracker.rules.objections import to_a_value
from tracker.rules.pool_events import OnAPool, PoolAdded, PoolRemoved, Spent
from tracker.rules.pools import Game
from tracker.rules.words import either


def to_a_change(game: Game, c: Character, event: OnAPool) -> Refusal | None:
    """Of a pool that the game does not have in Python."""
    defined = pools.definitions_of(game, c)
    theirs = pools.shown(c, defined)
    if event.pool not in theirs:
        return Refusal(f"{c.name} has no pool {event.pool!r}.", likely(event.pool, [*game.pool_names, *theirs]))
    (now, maximum), floor = theirs[event.pool], defined.pools[event.pool].floor
    if isinstance(event, Spent) and event.amount > now - floor:
        cause = f"{c.name} has {now} {pool_label(event.pool)}, and cannot spend {event.amount}."
        return Refusal(cause, "`lose` takes what is there.")
    return to_a_value(c, event, floor, maximum) if isinstance(event, PoolSet) else None


def to_a_removal(c: Character, event: PoolRemoved) -> Refusal | None:
    if event.name in c.own_pools:
        return None
    return Refusal(f"{c.name} has no pool of their own called {event.name!r}.", likely(event.name, c.own_pools))


def to_modifiers(game: Game, c: Character, event: ConditionAdded) -> Refusal | None:
    known = [*game.modifiable, *(name for name, own in c.own_pools.items() if own.definition.max)]
    for name in event.mods:
        if name not in known:
            hint = f"Use {either(known)}." if known else "It has none at all."
            return Refusal(f"The {game.name} system has no value for a condition to modify called {name!r}.", hint)
    return None


def to_a_definition(game: Game, c: Character, event: PoolAdded) -> Refusal | None:
    try:
        _must_be_free(game, c, event)
        _must_make_sense(game, c, event)
    except Refusal as refusal:
        return refusal
    return None


def _must_be_free(game: Game, c: Character, event: PoolAdded) -> None:
    pool, states = pools.defined_by(event)
    base = game.definitions(c)
    taken = {*game.pool_names, *game.fields, *game.modifiable, *game.states, AWAY}
    for name in (pool.name, *(state.name for state in states)):
        if name in taken or name.replace("-", "_") in base.steps:
            raise Refusal(f"The {game.name} system has something called {name!r} already.", "Choose another name.")
    if len(c.own_pools.keys() | {event.name}) > limits.OWN_POOLS:
        raise Refusal(
            f"A character has at most {limits.OWN_POOLS} pools of their own.", "`pool remove` takes one away."
        )


def _must_make_sense(game: Game, c: Character, event: PoolAdded) -> None:
    pool, states = pools.defined_by(event)
    own = {name: one.definition for name, one in c.own_pools.items()} | {event.name: event}
    defined = pools.with_own(game.definitions(c), tuple(own.values()))
    sheet = [*game.scores(c), *([pool.max_key] if pool.max else [])]
    others = [
        key for one, _ in map(pools.defined_by, own.values()) for key in (one.key, one.max_key) if key in defined.steps
    ]
    parts = [("max", pool.max, sheet[: -1 if pool.max else None]), ("start", pool.start, sheet)]
    parts += [(f"state {state.name}", state.when, [*sheet, pool.key]) for state in states]
    for key, one, known in [*parts, ("while", pool.during, [*sheet, *others])]:
        try:
            must_name_only(one.names if one else (), known)
            if one and one.conditions and key != "while":
                raise Refusal("Only `while` can name a condition.", "A condition's --mod can change a pool's maximum.")
        except Refusal as refusal:
            raise refusal.within(key) from None
    for one in defined.needs:
        defined.must_keep_time(one)
