"""Spending, gaining and refilling the pools that formulas define, and keeping what follows from them up to date."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from tracker.rules import limits
from tracker.rules.character import SECRET, Character, OwnPool, Pool, Secrets
from tracker.rules.definitions import Definitions, Occasion, Reading
from tracker.rules.events import FULL, ConditionAdded, Healed, PoolSet, SessionStarted, pool_label
from tracker.rules.formulas import Formula, key_of
from tracker.rules.pool_definitions import PoolDefinition, StateDefinition, define_pool, define_state
from tracker.rules.pool_events import Gained, Moved, PoolAdded, PoolRemoved
from tracker.rules.system import GameSystem
from tracker.rules.trace import Trace

Game = GameSystem[Any]


@lru_cache(maxsize=256)
def defined_by(event: PoolAdded) -> tuple[PoolDefinition, list[StateDefinition]]:
    moving = event.recovers, event.drains, event.resting, event.during
    pool = define_pool(event.name, event.max, event.start, event.floor, *moving, event.refills)
    return pool, [define_state(state, event.name) for state in event.states]


@lru_cache(maxsize=256)
def with_own(base: Definitions, own: tuple[PoolAdded, ...]) -> Definitions:
    pools = list(map(defined_by, own))
    return base.with_more([pool for pool, _ in pools], [state for _, states in pools for state in states])


def definitions_of(game: Game, c: Character) -> Definitions:
    base = game.definitions(c)
    return with_own(base, tuple([own.definition for own in c.own_pools.values()])) if c.own_pools else base


def sum_mods(c: Character) -> None:
    mods: dict[str, int] = {}
    c.mods = mods
    for condition in c.conditions.values():
        for name, value in condition.mods.items():
            mods[key_of(name)] = mods.get(key_of(name), 0) + value


def refresh(game: Game, c: Character, resize: bool = False) -> None:
    """Works every number out again, and starts any pool that is new.

    With `resize`, a pool that has no start of its own moves by as much as its maximum. Otherwise it is only cut.
    """
    sum_mods(c)
    defined, old = definitions_of(game, c), c.numbers
    c.numbers = n = defined.undefined | game.scores(c) if defined.pools else {}
    for key, step in defined.steps.items():
        if pool := defined.by_key.get(key):
            follows = resize and not pool.start and pool.max and pool.max_key in old
            moved = n[pool.max_key] - old[pool.max_key] if follows else 0
            n[key] = old[key] + moved if key in old else start_of(c, pool)
        step(n, c.conditions, c.mods)
    c.by_session |= defined.by_session
    _mind_counts(c, defined)


def work_out_again(game: Game, c: Character, with_maxima: bool) -> None:
    """The same for a passing look, which leaves every pool's value as it is."""
    sum_mods(c)
    defined, old = definitions_of(game, c), c.numbers
    c.numbers = n = defined.undefined | game.scores(c) if defined.pools else {}
    for key, step in defined.steps.items():
        if key in defined.by_key or (not with_maxima and key.removeprefix("max_") in defined.by_key):
            n[key] = old[key]
        else:
            step(n, c.conditions, c.mods)


def start_of(c: Character, pool: PoolDefinition) -> int:
    if pool.start:
        return pool.start.evaluate(c.numbers, c.conditions)
    return c.numbers[pool.max_key] if pool.max else 0


def room(c: Character, pool: PoolDefinition) -> int:
    """How far it can still move with time."""
    n = c.numbers
    return max(0, c.ceiling(pool.name, n[pool.max_key]) - n[pool.key]) if pool.pace > 0 else n[pool.key] - pool.floor


def put(c: Character, defined: Definitions, pool: PoolDefinition, value: int) -> None:
    """Gives a pool a value, within its bounds."""
    n = c.numbers
    if value < pool.floor:
        value = pool.floor
    elif value > (top := n[pool.max_key] if pool.max else limits.POOL):
        value = top
    if value != n[pool.key]:
        n[pool.key] = value
        for step in defined.after[pool.key]:
            step(n, c.conditions, c.mods)
        if c.counts:
            _mind_counts(c, defined)


def _mind_counts(c: Character, defined: Definitions) -> None:
    """A pool at its bound banks no time."""
    for pool in defined.moving:
        if not room(c, pool):
            c.counts.pop(pool.key, None)


def stand_between_rests(c: Character) -> None:
    if not c.rest_until:
        c.rested = 0


# The rules. Those about one pool are given its definition.


def lose(game: Game, c: Character, pool: PoolDefinition, event: Moved, number: int, trace: Trace | None) -> None:
    stand_between_rests(c)
    take(game, c, pool, event.amount, number, trace)


def take(game: Game, c: Character, pool: PoolDefinition, amount: int, cause: int, trace: Trace | None) -> None:
    defined, before = definitions_of(game, c), c.numbers[pool.key]
    put(c, defined, pool, before - amount)
    if amount and (hook := defined.hooks.lose.get(pool.name)):
        hook(game, c, Occasion(cause), trace, {"amount": amount, "before": before})


def gain(
    game: Game, c: Character, pool: PoolDefinition, event: Gained | Healed, number: int, trace: Trace | None
) -> None:
    in_full = event.dice == FULL and pool.max
    put(c, definitions_of(game, c), pool, limits.POOL if in_full else c.numbers[pool.key] + event.amount)


def override(game: Game, c: Character, pool: PoolDefinition, event: PoolSet, number: int, trace: Trace | None) -> None:
    put(c, definitions_of(game, c), pool, event.to)


def add(game: Game, c: Character, event: PoolAdded, number: int, trace: Trace | None) -> None:
    is_new = event.name not in c.own_pools
    # Another pool's `while` may have named it, as 0, while it was not there.
    for key in {key_of(event.name), f"max_{key_of(event.name)}"} & definitions_of(game, c).undefined.keys():
        c.numbers.pop(key, None)
    c.own_pools[event.name] = OwnPool(event, number)
    refresh(game, c, resize=True)
    defined = definitions_of(game, c)
    if is_new and event.value is not None and event.name in defined.pools:
        put(c, defined, defined.pools[event.name], event.value)


def remove(game: Game, c: Character, event: PoolRemoved, number: int, trace: Trace | None) -> None:
    own = c.own_pools.pop(event.name, None)
    c.counts.pop(key_of(event.name), None)
    refresh(game, c)
    if trace and own:
        trace.remark("had since", own.source)


def begin_session(game: Game, c: Character, event: SessionStarted, number: int, trace: Trace | None) -> None:
    if c.numbers and not c.dead:
        defined = definitions_of(game, c)
        refill(c, defined, lambda pool: pool.by_session)


def refill(c: Character, defined: Definitions, is_due: Callable[[PoolDefinition], bool]) -> None:
    for pool in filter(is_due, defined.pools.values()):
        put(c, defined, pool, min(start_of(c, pool), _most_in_time(c, pool, c.numbers[pool.key])))


def _most_in_time(c: Character, pool: PoolDefinition, before: int) -> int:
    return max(before, c.ceiling(pool.name, c.numbers[pool.max_key])) if pool.max else limits.POOL


def keep_held(game: Game, c: Character, before: Mapping[str, int]) -> None:
    """After a script that time or rest set off: takes back what it gave of the points that are held."""
    defined = definitions_of(game, c)
    for pool in defined.pools.values():
        put(c, defined, pool, min(c.numbers[pool.key], _most_in_time(c, pool, before[pool.key])))


def dormant(game: Game, c: Character) -> list[str]:
    """The states that have a script for their beginning, and do not hold."""
    become = game.definitions(c).hooks.become
    return [key for key in become if not c.numbers[key]] if become else []


def awaken(game: Game, c: Character, were_dormant: list[str], occasion: Occasion, trace: Trace | None) -> None:
    for key in [key for key in were_dormant if c.numbers[key]]:
        game.definitions(c).hooks.become[key](game, c, occasion, trace, {})


# What readers are given.


def shown(c: Character, defined: Definitions) -> dict[str, Pool]:
    n, hidden = c.numbers, defined.secret if c.veiled else ()
    return {
        name: Pool(n[pool.key], n[pool.max_key] if pool.max and pool.max_key not in hidden else None)
        for name, pool in defined.pools.items()
        if pool.key not in hidden
    }


def holding(c: Character, defined: Definitions) -> list[StateDefinition]:
    return [
        state for state in defined.states if c.numbers[state.key] and not (c.veiled and state.key in defined.secret)
    ]


def top_of(pool: PoolDefinition, when: Formula, maximum: int) -> int:
    """The highest value at which a state holds, if it holds for the lowest values and names only this pool."""
    values = range(pool.floor, maximum + 1)
    return (
        pool.floor
        - 1
        + bisect_left(values, True, key=lambda value: not when.evaluate({pool.key: value, pool.max_key: maximum}, ()))
    )


def source_of(c: Character, pool: PoolDefinition) -> int:
    """What it is as secret as: see Trace.about."""
    return SECRET if pool.secret else own.source if (own := c.own_pools.get(pool.name)) else 0


def drawn_on(c: Character, reading: Reading) -> tuple[int, ...]:
    """The events that formulas draw on, besides the sheet: conditions that they name, or that modify their names."""
    found = [SECRET] if reading.is_secret else []
    for name, held in c.conditions.items():
        if name in reading.conditions or any({key_of(one), f"max_{key_of(one)}"} & reading.keys for one in held.mods):
            found += (held.source, *held.drew)
    return tuple(dict.fromkeys(found))


def mention(game: Game, c: Character, event: ConditionAdded | PoolAdded, trace: Trace) -> None:
    """An event whose words name another pool is as secret as that pool."""
    if isinstance(event, ConditionAdded):
        keys = set(map(key_of, event.named()))
    else:
        during = defined_by(event)[0].during
        keys = {key.removeprefix("max_") for key in (during.names if during else ())} - {key_of(event.name)}
    for name, pool in definitions_of(game, c).pools.items():
        if pool.key in keys and (source := source_of(c, pool)):
            trace.remark(f"the pool {pool_label(name)}", source)


def secrets(c: Character, defined: Definitions) -> Secrets:
    if c.veiled:
        return {}
    found = {f"condition:{held.name}": held.drew for held in c.conditions.values() if held.drew}
    for pool in defined.pools.values() if c.own_pools or defined.secret else ():
        if source := source_of(c, pool):
            found[f"pool:{pool.name}"] = (source,)
        elif pool.max_key in defined.secret:
            found[f"max:{pool.name}"] = (SECRET,)
    for state in holding(c, defined):
        own = (c.own_pools[state.pool].source,) if state.pool else ()
        if sources := own + drawn_on(c, defined.reading((state.key,))):
            found[f"state:{state.name}"] = found.get(f"state:{state.name}", ()) + sources
    return found


def secret_tags(defined: Definitions) -> set[str]:
    found = {f"state:{state.name}" for state in defined.states if state.key in defined.secret}
    for name, pool in defined.pools.items():
        found |= {f"pool:{name}"} if pool.secret else {f"max:{name}"} if pool.max_key in defined.secret else set()
    return found


def veil(game: Game, c: Character, is_open: Callable[[int], bool]) -> None:
    """Makes a copy into the players' one. Its conditions are the open ones already. The open pools stay true."""
    c.own_pools = {name: own for name, own in c.own_pools.items() if is_open(own.source)}
    c.veiled = True
    for pool in definitions_of(game, c).pools.values():
        if pool.secret:
            c.numbers[pool.key] = c.numbers[pool.max_key] = 0
    work_out_again(game, c, with_maxima=False)
