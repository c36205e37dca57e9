"""Points that a condition holds. They do not come back with time or rest while it lasts."""

from collections.abc import Mapping

from tracker.rules import limits
from tracker.rules.character import Character, Condition, Pool


def take(condition: Condition, before: Mapping[str, Pool], after: Mapping[str, Pool]) -> None:
    """Holds all that the pools have just lost. A tally never comes back by itself."""
    for name, (now, maximum) in after.items():
        if maximum is not None and name in before and (lost := before[name].now - now) > 0:
            condition.held[name] = condition.held.get(name, 0) + lost


def holder(c: Character, name: str, number: int) -> Condition:
    return c.conditions.setdefault(limits.folded(name), Condition(name, {}, None, number))


def release(c: Character, pools: Mapping[str, Pool]) -> None:
    """Lets go of what a pool has been raised past, from the oldest condition on."""
    for condition in c.conditions.values():
        for name in list(condition.held):
            now, maximum = pools.get(name, Pool(0, 0))
            condition.held[name] -= max(0, now - c.ceiling(name, maximum or 0))
            if condition.held[name] <= 0:
                del condition.held[name]
