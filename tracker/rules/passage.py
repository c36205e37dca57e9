"""The passing of time for the pools and timed rolls that formulas define.

Time goes by in stretches, within each of which no need changes. A stretch ends where a rest or a condition does, where
a rest has lasted long enough for a refill or a script, or where a pool reaches a line that a `while` compares it with.
There are few of those however long the wait, and each stretch is worked out in closed form.
"""

from collections.abc import Iterator

from tracker.rules import limits, pools
from tracker.rules.character import Character
from tracker.rules.clock import DAY, duration
from tracker.rules.definitions import Definitions, Occasion, TimedRoll
from tracker.rules.pool_definitions import PoolDefinition
from tracker.rules.pools import Game
from tracker.rules.recovery import owe_in_time, points
from tracker.rules.resting import RESTING
from tracker.rules.trace import Trace


def roll_count(name: str) -> str:
    """Its key in `Character.counts`."""
    return f"{name} roll"


def advance(game: Game, c: Character, time: int, trace: Trace | None) -> None:
    defined = pools.definitions_of(game, c)
    while c.time < time:
        held, end = len(c.conditions), time
        for condition in c.conditions.values():
            if condition.until and c.time < condition.until + condition.grace < end:
                end = condition.until + condition.grace
        rest, marks = 0, list[int]()
        if defined.follows_time and not c.dead:
            rest = c.marks.get(RESTING, 0)
            end, marks = _stretch(game, c, defined, end, trace)
        elif c.counts:
            c.counts = {}
        game.advance(c, end, trace)
        if len(c.conditions) != held:
            pools.refresh(game, c)
            if trace:
                trace.step(c, "a condition ends", end)
        for length in marks:
            if hook := defined.hooks.rest.get(length):
                before = c.numbers.copy()
                hook(game, c, Occasion(rest, in_time=True), None, {})
                if c.lingering:
                    pools.keep_held(game, c, before)
                if trace:
                    trace.step(c, f"a rest of {duration(length)}", end)


def _stretch(game: Game, c: Character, defined: Definitions, until: int, trace: Trace | None) -> tuple[int, list[int]]:
    """Moves the pools. Returns where the stretch ends, and the lengths of rest that come round there."""
    start, halted = c.time, game.halts_recovery(c)
    moving = [p for p in defined.moving if pools.room(c, p) and not (halted and p.pace > 0) and _is_met(c, p)]
    timed = [roll for roll in defined.timed if _is_met(c, roll)]
    counts = {pool.key: min(_count(c, pool.key, pool), pool.every - 1) for pool in moving}
    marks = {
        length: start + wait for length in defined.rest_lengths if c.rest_until and (wait := _next_mark(c, length))
    }
    end = min(until, c.rest_until or until, *marks.values(), *_lines_reached(c, defined, counts, trace))

    rolls = {}
    for roll in timed:
        key, rest = roll_count(roll.name), c.marks[RESTING] if roll.resting else 0
        rolls[key] = owe_in_time(c, roll.name, _count(c, key, roll), start, end, roll.every, rest)
    moves = [(p, *points(pools.room(c, p), counts[p.key], start, end, p.every, abs(p.pace))) for p in moving]
    c.counts = {pool.key: count for pool, _, count, _ in moves if count} | rolls
    for pool, moved, _, last in sorted(moves, key=lambda move: move[3]):
        pools.put(c, defined, pool, c.numbers[pool.key] + (moved if pool.pace > 0 else -moved))
        if trace and moved:
            why = f"{'recovery' if pool.pace > 0 else 'drain'}, {abs(pool.pace)} in {duration(pool.every)}"
            trace.step(c, why, last)

    due = [length for length, time in marks.items() if time == end]
    if due and not halted:
        pools.refill(c, defined, lambda pool: pool.by_rest in due)
        if trace:
            trace.step(c, "refilled by a rest", end)
    return end, due


def _is_met(c: Character, need: PoolDefinition | TimedRoll) -> bool:
    if need.resting and not c.rest_until:
        return False
    return not need.during or bool(need.during.evaluate(c.numbers, c.conditions))


def _count(c: Character, key: str, need: PoolDefinition | TimedRoll) -> int:
    """One that needs rest runs on only through what is one rest."""
    return 0 if need.resting and not c.rested else c.counts.get(key, 0)


def next_script(game: Game, c: Character) -> int:
    """When the rest that is running next sets one off, or 0."""
    waits = [_next_mark(c, length) for length in game.definitions(c).hooks.rest] if c.rest_until else []
    return min((c.time + wait for wait in waits if wait), default=0)


def _next_mark(c: Character, length: int) -> int:
    """The seconds until the rest has lasted so long, or another 24 hours. 0 if that comes no more."""
    if c.rested < length:
        return length - c.rested
    days, into = divmod(c.rested - length, DAY)
    return DAY - into if days + 1 < limits.REST_MARKS else 0


def _lines_reached(c: Character, defined: Definitions, counts: dict[str, int], trace: Trace | None) -> Iterator[int]:
    """The seconds at which a moving pool next comes to a line, or passes one."""
    lines = defined.lines or []
    if trace and trace.follows_states:
        if defined.state_lines is None:
            yield from (c.time + defined.by_key[key].every - count for key, count in counts.items())
        lines = lines + (defined.state_lines or [])
    for pool, line in lines:
        if pool.key in counts:
            ahead = (line.evaluate(c.numbers, c.conditions) - c.numbers[pool.key]) * (1 if pool.pace > 0 else -1)
            if ahead >= 0:
                yield c.time - counts[pool.key] + -(-max(1, ahead) // abs(pool.pace)) * pool.every


def rest_needed(game: Game, c: Character) -> dict[str, str]:
    """For each pool that rest fills within a hundred days: how much it takes. `c` is a copy, and is used up."""
    defined, start = pools.definitions_of(game, c), c.time
    watch = _Filled([p for p in defined.pools.values() if p.max and (p.pace > 0 or p.by_rest)], c)
    c.marks.pop("dread", None)
    c.rest_until, c.marks[RESTING] = start + limits.DURATION, 0
    for days in (1, 100):
        if watch.waiting:
            advance(game, c, start + days * DAY, watch)
    return {name: duration(time - start) for name, time in watch.times.items()}


class _Filled(Trace):
    def __init__(self, wanted: list[PoolDefinition], c: Character) -> None:
        super().__init__()
        self.waiting = [pool for pool in wanted if c.numbers[pool.key] < c.numbers[pool.max_key]]
        self.times: dict[str, int] = {}

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        for pool in [pool for pool in self.waiting if character.numbers[pool.key] >= character.numbers[pool.max_key]]:
            self.waiting.remove(pool)
            self.times[pool.name] = time or character.time
