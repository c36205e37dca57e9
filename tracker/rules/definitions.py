"""Pools, values and states that are defined by formulas, and what depends on what among them.

A character keeps every such number in `Character.numbers`, so no formula is worked out twice. `steps` bring them all up
to date, in an order in which each finds what it needs, and `after` has just those that follow from one pool.

Recovery stays in closed form because a pool that moves with time only ever moves one way, no maximum depends on one,
and a `while` only compares one with something that stands still. `lines` has those comparisons. Between two seconds
at which a pool reaches such a line, every need is met or not throughout.
"""

import ast
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.formulas import Formula, cut, key_of
from tracker.rules.pool_definitions import PoolDefinition, StateDefinition

# It takes the numbers, the conditions that are held, and the sum of their modifiers by key.
Step = Callable[[dict[str, int], Container[str], Mapping[str, int]], None]
ZERO = Formula.of(ast.Constant(0))


class Occasion(NamedTuple):
    """What sets a script off."""

    cause: int
    # That of the rolls which it owes. See Owed.step.
    step: int = 1
    # It comes with time, and the `cause` is only the rest in which it does.
    in_time: bool = False


# A rulebook's script. It takes the game, a character, the occasion, a listener, and its inputs.
Hook = Callable[[Any, Any, Occasion, Any, dict[str, int]], None]


class TimedRoll(NamedTuple):
    name: str
    every: int
    resting: bool
    during: Formula | None


class Hooks(NamedTuple):
    """By the pool that is lost, the key of the state that begins, and the length of the rest."""

    lose: Mapping[str, Hook] = {}
    become: Mapping[str, Hook] = {}
    rest: Mapping[int, Hook] = {}


class Reading(NamedTuple):
    """All that some formulas depend on, at any remove. A pool's value is a fact of its own, whatever cut it."""

    keys: frozenset[str]
    conditions: frozenset[str]
    is_secret: bool


class NotBare(Exception):
    """A pool that moves with time is used otherwise than in a plain comparison."""


class Definitions:
    def __init__(
        self,
        pools: Sequence[PoolDefinition] = (),
        values: Mapping[str, Formula] = {},
        states: Sequence[StateDefinition] = (),
        timed: Sequence[TimedRoll] = (),
        hooks: Hooks = Hooks(),  # noqa: B008
    ) -> None:
        """It refuses only a circle. A name that nothing defines, and that the sheet lacks, counts as 0."""
        self.pools = {pool.name: pool for pool in pools}
        self.values, self.states, self.timed, self.hooks = values, states, timed, hooks
        self.by_key = {pool.key: pool for pool in pools}
        self.formulas = {key_of(name): one for name, one in values.items()} | {s.key: s.when for s in states}
        self.formulas |= {pool.max_key: pool.max for pool in pools if pool.max}
        self.moving = [pool for pool in pools if pool.pace]
        self.rest_lengths = sorted({*hooks.rest, *(pool.by_rest for pool in pools if pool.by_rest)})
        self.by_session = any(pool.by_session for pool in pools)
        self.follows_time = bool(self.moving or timed or self.rest_lengths)

        self.order = self._in_order()
        self.steps = {key: self._step(key) for key in self.order}
        # By key: the pools whose change can change it.
        self.follows: dict[str, set[str]] = {}
        for key in self.order:
            needs = self.formulas[key].names if key in self.formulas else [self.by_key[key].max_key]
            self.follows[key] = {pool for need in needs for pool in self.follows.get(need, ())} | (
                {key} & self.by_key.keys()
            )
        self.after = {
            pool: [self.steps[k] for k in self.order if k != pool and pool in self.follows[k]] for pool in self.by_key
        }

        self.needs = [one for one in (*(pool.during for pool in pools), *(roll.during for roll in timed)) if one]
        every = (*self.formulas.values(), *self.needs, *(pool.start for pool in pools if pool.start))
        self.undefined = dict.fromkeys((name for one in every for name in one.names if name not in self.steps), 0)
        self._readings: dict[tuple[str, ...], Reading] = {}
        self.secret = {key for key in self.order if self.reading((key,)).is_secret}
        self.lines = self._lines(self.needs)
        self.state_lines = self._lines(state.when for state in states)

    def with_more(self, pools: Sequence[PoolDefinition], states: Sequence[StateDefinition]) -> Definitions:
        """An own pool whose name a later rulebook has taken gives way to it."""
        free = [pool for pool in pools if pool.key not in self.steps and pool.key not in self.undefined]
        theirs = [state for state in states if any(state.pool == pool.name for pool in free)]
        return Definitions([*self.pools.values(), *free], self.values, [*self.states, *theirs], self.timed, self.hooks)

    def _in_order(self) -> list[str]:
        needs = {key: one.names for key, one in self.formulas.items()}
        needs |= {pool.key: (pool.max_key, *(pool.start.names if pool.start else ())) for pool in self.by_key.values()}
        try:
            return [key for key in TopologicalSorter(needs).static_order() if key in needs]
        except CycleError as error:
            circle = " needs ".join(reversed(error.args[1]))
            raise Refusal(f"These go round in a circle: {circle}.", "Let one of them stand on its own.") from None

    def _step(self, key: str) -> Step:
        def cut_to_bounds(n: dict[str, int], held: Container[str], mods: Mapping[str, int]) -> None:
            n[key] = max(pool.floor, min(n[key], n[pool.max_key] if pool.max else limits.POOL))

        def maximum(n: dict[str, int], held: Container[str], mods: Mapping[str, int]) -> None:
            n[key] = max(pool.floor, min(evaluate(n, held) + mods.get(pool.key, 0), limits.POOL))

        def value(n: dict[str, int], held: Container[str], mods: Mapping[str, int]) -> None:
            n[key] = cut(evaluate(n, held) + mods[key]) if key in mods else evaluate(n, held)

        def state(n: dict[str, int], held: Container[str], mods: Mapping[str, int]) -> None:
            n[key] = 1 if evaluate(n, held) else 0

        if key in self.by_key:
            pool = self.by_key[key]
            return cut_to_bounds
        evaluate = self.formulas[key].evaluate
        if key.removeprefix("max_") in self.by_key:
            pool = self.by_key[key.removeprefix("max_")]
            return maximum
        return state if any(one.key == key for one in self.states) else value

    def reading(self, names: tuple[str, ...]) -> Reading:
        if names not in self._readings:
            keys, waiting = set(), list(names)
            while waiting:
                if (key := waiting.pop()) not in keys:
                    keys.add(key)
                    waiting += self.formulas[key].names if key in self.formulas else ()
            conditions = {name for key in keys & self.formulas.keys() for name in self.formulas[key].conditions}
            pools = (self.by_key.get(key.removeprefix("max_")) for key in keys)
            self._readings[names] = Reading(frozenset(keys), frozenset(conditions), any(p and p.secret for p in pools))
        return self._readings[names]

    def moves(self, key: str) -> bool:
        return any(self.by_key[pool].pace for pool in self.follows.get(key, ()))

    def is_bare(self, one: Formula) -> bool:
        return self._lines([one]) is not None

    def _lines(self, formulas: Iterable[Formula]) -> list[tuple[PoolDefinition, Formula]] | None:
        """Each moving pool that they compare, with what. None if that is not all that they do with such pools."""
        try:
            seen: set[tuple[str, bool]] = set()
            return [line for one in formulas for line in self._compared(one.tree, seen)]
        except NotBare:
            return None

    def _compared(self, tree: ast.expr, seen: set[tuple[str, bool]]) -> Iterator[tuple[PoolDefinition, Formula]]:
        # Each part, with whether only its truth matters.
        waiting = [(tree, True)]
        while waiting:
            node, as_truth = waiting.pop()
            match node:
                case ast.Name(id=name) if self.moves(key := name.lower()) and (key, as_truth) not in seen:
                    seen.add((key, as_truth))
                    if key in self.formulas:
                        waiting.append((self.formulas[key].tree, as_truth or any(s.key == key for s in self.states)))
                    elif as_truth:
                        yield self.by_key[key], ZERO
                    else:
                        raise NotBare
                case ast.Compare(left, _, others):
                    # A side in the middle of a chain is in two pairs, and is looked into once.
                    sums: dict[ast.expr, bool] = {}
                    for pair in pairwise([left, *others]):
                        for side, other in (pair, pair[::-1]):
                            pool = self.by_key.get(side.id.lower()) if isinstance(side, ast.Name) else None
                            if pool and pool.pace and not any(map(self.moves, (line := Formula.of(other)).names)):
                                yield pool, line
                            else:
                                sums[side] = False
                    waiting += sums.items()
                case ast.BoolOp(_, parts):
                    waiting += [(part, True) for part in parts]
                case ast.UnaryOp(ast.Not(), operand):
                    waiting.append((operand, True))
                case ast.IfExp(test, yes, no):
                    waiting += [(test, True), (yes, as_truth), (no, as_truth)]
                case ast.Call(_, parts):
                    waiting += [(part, False) for part in parts]
                case _:
                    waiting += [(part, False) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]

    def must_keep_time(self, during: Formula | None) -> None:
        if during and not self.is_bare(during):
            moving = next(
                pool for name in during.names for pool in self.follows.get(name, ()) if self.by_key[pool].pace
            )
            hint = f"Compare it, bare, with something that does not move, as in `{moving} < 5`."
            raise Refusal(f"{moving} moves with time, so `while` can do no sums with it.", hint)


NOTHING = Definitions()
