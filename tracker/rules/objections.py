"""Why a new event is refused as things stand, in any game."""

from collections.abc import Collection, Mapping

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import limits, turns
from tracker.rules.character import Character
from tracker.rules.lists import Listing, Lists, merged
from tracker.rules.turns import FIGHTING


def to_anyone(c: Character, event: ev.Event, removable: Collection[str]) -> Refusal | None:
    match event:
        case turns.BattleStarted() if FIGHTING in c.marks:
            hint = "To add newcomers to that battle, name only them. `battle end` ends it."
            return Refusal(f"{c.name} is fighting.", hint)
        case turns.BattleEnded() | turns.TurnTaken() if FIGHTING not in c.marks:
            return Refusal(f"{c.name} is not fighting.", "`battle start` begins a battle.")
        case ev.Rested() if FIGHTING in c.marks:
            return Refusal(f"{c.name} is fighting.", "Nobody can rest until their battle is over.")
        case ev.Killed() if c.dead:
            return Refusal(f"{c.name} is dead already.", "`condition remove` takes that back.")
        case ev.Waived(check) if not any(check in (None, rolls.check) for rolls in c.owed):
            return Refusal(f"{c.name} owes no {f'{check} ' if check else ''}rolls.", "`status` shows what is owed.")
        case ev.Retired() if c.retired:
            return Refusal(f"{c.name} has retired already.", "`character unretire` brings them back.")
        case ev.Unretired() if not c.retired:
            return Refusal(f"{c.name} has not retired.", "`status` lists who is in play.")
        case ev.WentAway() if c.away:
            return Refusal(f"{c.name} is away already.", "`back` brings them back.")
        case ev.CameBack() if not c.away:
            return Refusal(f"{c.name} is not away.", "`status` shows who is.")
        case ev.ConditionRemoved(name):
            held = [*c.conditions, *(mark for mark in c.marks if mark in removable)]
            if limits.folded(name) not in held:
                return Refusal(f"{c.name} has no condition {name!r}.", f"They have: {', '.join(held) or 'none'}.")
    return None


def to_a_value(c: Character, event: ev.PoolSet, low: int | None, high: int | None) -> Refusal | None:
    if (low is not None and event.to < low) or (high is not None and event.to > high):
        bounds = [f"at {word} {n}" for word, n in (("least", low), ("most", high)) if n is not None]
        return Refusal(f"{c.name}'s {ev.pool_label(event.pool)} cannot be {event.to}.", f"Give {' and '.join(bounds)}.")
    return None


# The kinds of event that `to_anyone` looks at.
KINDS: tuple[type[ev.Event], ...] = (
    *(turns.BattleStarted, turns.BattleEnded, turns.TurnTaken, ev.Rested, ev.Killed, ev.Waived, ev.Retired),
    *(ev.Unretired, ev.WentAway, ev.CameBack, ev.ConditionRemoved),
)


def to_lists(c: Character, changes: Lists, known: Mapping[str, Listing]) -> Refusal | None:
    for key, entries in changes.items():
        size = sum(map(bool, merged([c.listed(key), entries]).values()))
        if refusal := known[key].too_many(size):
            return refusal
    return None
