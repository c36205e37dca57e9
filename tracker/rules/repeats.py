"""Conditions that repeat, such as poison and hunger.

A repeat with no dice is worked out as time passes, like recovery, and records nothing. One with dice is a roll owed,
and those are owed in closed form. So time goes by in stretches, each of which ends where a repeat with no dice falls
or a condition ends.

A troll at full HP regenerates nothing, ten million times a year. So once a repeat has changed nothing, it is passed
over for as long as time alone moves nothing that it depends on.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter
from typing import Protocol

from msgspec.structs import replace

from tracker.errors import Refusal
from tracker.rules import common, holds, limits, passage, pools
from tracker.rules.character import Character, Condition, Owed, Pool, Repeat
from tracker.rules.definitions import Occasion
from tracker.rules.events import ConditionAdded
from tracker.rules.formulas import likely
from tracker.rules.hints import Notice
from tracker.rules.pools import Game
from tracker.rules.repeat_events import REPEAT, Repeated
from tracker.rules.trace import Trace


class Rules(Protocol):
    """What is needed of the engine."""

    game: Game

    def pools(self, c: Character) -> dict[str, Pool]: ...

    def copy(self, c: Character) -> Character: ...


def advance(rules: Rules, c: Character, time: int, trace: Trace | None) -> None:
    # The conditions whose last repeat changed nothing.
    idle: set[int] = set()
    while c.time < time:
        running = [] if c.dead else [(key, held, held.repeat) for key, held in c.conditions.items() if held.repeat]
        start, end = c.time, min(time, *_breaks(rules.game, c, time))
        for _, held, repeat in sorted(running, key=lambda one: one[1].source in idle):
            left = limits.REPEATS - held.repeats if repeat.is_rolled else 1
            wait = _quiet_for(rules, c, repeat, end - start) if held.source in idle else 0
            end = min(end, start + wait - (start + wait - held.since) % repeat.every + left * repeat.every)
        _pass(rules.game, c, end, trace)
        for key, held, repeat in running:
            # One that runs out in this second still has it, but not one that a script has removed.
            if c.dead or not (c.conditions.get(key) is held or held.ends == end):
                continue
            last = min(end, held.until or end) - held.since
            if not (due := max(0, last // repeat.every - (start - held.since) // repeat.every)):
                continue
            if repeat.is_rolled:
                _owe(c, held, repeat, last - last % repeat.every, due)
            elif (end - held.since) % repeat.every or last < end - held.since:
                continue
            elif _falls(rules, c, repeat, last, trace):
                idle.clear()
                held.repeats += 1
            else:
                idle.add(held.source)
            if held.repeats >= limits.REPEATS:
                _end(rules.game, c, repeat)
                if trace:
                    trace.notices.append(Notice(f"After {limits.REPEATS:,} repeats, {held.name} ends for {{names}}."))
    c.mind_conditions()


def add(game: Game, c: Character, event: ConditionAdded, number: int, trace: Trace | None) -> None:
    """A shortened skill is the one that it meant then, whatever is put on the sheet later."""
    if event.resist:
        event = replace(event, resist=game.check_in_full(c, event.resist))
    common.add_condition(c, event, number, trace)


def _pass(game: Game, c: Character, time: int, trace: Trace | None) -> None:
    if c.numbers:
        passage.advance(game, c, time, trace)
    else:
        game.advance(c, time, trace)


def _breaks(game: Game, c: Character, time: int) -> Iterator[int]:
    """The seconds at which a condition may end."""
    yield from (ends for held in c.conditions.values() if (ends := held.ends))
    yield (c.numbers and passage.next_script(game, c)) or time


def _owe(c: Character, held: Condition, repeat: Repeat, last_age: int, due: int) -> None:
    held.repeats += due
    age = last_age - (due - 1) * repeat.every
    before = next((o for o in reversed(c.owed) if o.check == REPEAT and o.through == held.source), None)
    if before and before.age + before.count * repeat.every == age:
        before.count += due
    else:
        owed = Owed(REPEAT, held.since + age, 0, due, held.source, repeat.every, repeat=repeat, age=age)
        insort(c.owed, owed, key=attrgetter("time"))


def _falls(rules: Rules, c: Character, repeat: Repeat, age: int, trace: Trace | None) -> bool:
    """A repeat with no dice. Returns whether it changed anything."""
    before, owing = _without_rolls(rules, c), len(c.owed)
    _strike(rules, c, repeat, repeat.amount, age, repeat.source, None)
    if trace:
        trace.condition = repeat.source
        trace.step(c, repeat.name, c.time)
        trace.condition = 0
    return len(c.owed) != owing or replace(c, owed=[]) != before


def _without_rolls(rules: Rules, c: Character) -> Character:
    """A copy. Each repeat may leave a roll owed, and to copy them all each time would take quadratic time."""
    return rules.copy(replace(c, owed=[]))


def _strike(rules: Rules, c: Character, repeat: Repeat, amount: int, age: int, cause: int, trace: Trace | None) -> None:
    game, before = rules.game, rules.pools(c)
    name = repeat.pool or next(iter(before), "")
    # It breaks no rest, so the rules and their scripts are not told of one.
    rest, c.rest_until, c.rested = (c.rest_until, c.rested), 0, 0
    dormant = pools.dormant(game, c)
    if name in game.repeatable:
        game.move(c, name, amount if repeat.gains else -amount, cause, trace)
    elif c.numbers and (pool := pools.definitions_of(game, c).pools.get(name)):
        if repeat.gains:
            pools.put(c, pools.definitions_of(game, c), pool, c.numbers[pool.key] + amount)
        else:
            pools.take(game, c, pool, amount, cause, trace)
    pools.awaken(game, c, dormant, Occasion(cause), trace)
    c.rest_until, c.rested = rest
    if repeat.hold and (held := next((h for h in c.conditions.values() if h.source == repeat.source), None)):
        holds.take(held, before, rules.pools(c))
    holds.release(c, rules.pools(c))
    # No event stands in this second, so what it calls for is owed as a roll that time brings is.
    for new in takewhile(lambda one: (one.cause, one.time) == (cause, c.time), reversed(c.owed)):
        new.cause, new.through, new.every, new.step, new.repeat, new.age = 0, cause, 0, 1, repeat, age


def _end(game: Game, c: Character, repeat: Repeat) -> None:
    c.conditions = {key: held for key, held in c.conditions.items() if held.source != repeat.source}
    if c.numbers:
        pools.follow_conditions(game, c)


class _Watch(Trace):
    wordy = False

    def __init__(self, rules: Rules, c: Character, repeat: Repeat) -> None:
        super().__init__()
        self.rules, self.at_first, self.moved = rules, rules.pools(c), False
        name = repeat.pool or next(iter(self.at_first), "")
        # A script that the loss sets off may read any pool.
        if name not in rules.game.definitions(c).hooks.lose:
            self.at_first = {key: pool for key, pool in self.at_first.items() if key == name}

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        self.moved = self.moved or not self.at_first.items() <= self.rules.pools(character).items()


def _quiet_for(rules: Rules, c: Character, repeat: Repeat, most: int) -> int:
    """A number of seconds, up to `most`, in which time alone moves nothing that a repeat depends on."""

    def moves(repeats: int) -> bool:
        probe, watch = _without_rolls(rules, c), _Watch(rules, c, repeat)
        _pass(rules.game, probe, c.time + repeats * repeat.every, watch)
        watch.step(probe)
        return watch.moved

    # The stretch's last second is left out, as a condition or a script may change things there.
    if not (whole := (most - 1) // repeat.every) or not moves(whole):
        return whole * repeat.every
    # It is usually soon, if at all.
    high = 1
    while high < whole and not moves(high):
        high *= 2
    return (bisect_left(range(high), True, high // 2 + 1, key=moves) - 1) * repeat.every


def settle(rules: Rules, c: Character, event: Repeated, number: int, trace: Trace | None) -> None:
    owed = next((one for one in reversed(c.owed) if event.answers(one) and one.last == c.time), None)
    repeat = owed and owed.repeat
    resistance = rules.game.resistance(c, repeat.resist).get("roll") if repeat and repeat.resist else None
    # After a correction the repeat may need dice that this result lacks.
    if not (owed and repeat) or (repeat.dice and event.die is None) or resistance not in (None, event.own_dice()):
        if trace:
            trace.idle = True
        return
    age = owed.last_age
    owed.count -= 1
    c.owed = [one for one in c.owed if one.count]
    resisted = resistance and rules.game.resists(c, repeat.resist, event, trace)
    if trace and trace.wordy:
        trace.remark("held since", repeat.source)
    if not resisted:
        _strike(rules, c, repeat, (event.die or 0) if repeat.dice else repeat.amount, age, number, trace)
    elif repeat.shake_off:
        _end(rules.game, c, repeat)


def objection(rules: Rules, c: Character, event: ConditionAdded) -> Refusal | None:
    game, repeat = rules.game, Repeat.of(event, 0)
    if not repeat:
        return None
    known = [*game.repeatable, *pools.shown(c, pools.definitions_of(game, c))]
    if (event.lose or event.gain) and (pool := repeat.pool or next(iter(rules.pools(c)), "")) not in known:
        return Refusal(f"{c.name} has no pool {pool!r} that a repeat can change.", likely(pool, known))
    if repeat.resist and not game.resistance(c, repeat.resist):
        return Refusal(f"{c.name} can make no check of {repeat.resist!r}.", "--resist takes what follows `check WHO`.")
    if sum(1 for held in c.conditions.values() if held.repeat) >= limits.REPEATING:
        return Refusal(f"A character has at most {limits.REPEATING} conditions that repeat.", "Remove one first.")
    return None
