"""The rules and actions that every game system has."""

from collections.abc import Collection
from functools import partial

from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.actions import Action, Rule
from tracker.rules.character import AWAY, Character, Condition, Repeat
from tracker.rules.pool_events import Gained, Lost, PoolAdded, PoolRemoved, Spent
from tracker.rules.trace import Trace


def rename(c: Character, event: ev.Renamed, number: int, trace: Trace | None) -> None:
    if trace:
        trace.remark(c.name, *(source for _, source in c.names[1:][-1:]))
    c.name = event.name
    c.names.append((event.name, number))


def retire(c: Character, event: ev.Retired | ev.Unretired, number: int, trace: Trace | None) -> None:
    if trace and c.retired and event.ending:
        trace.remark("retired since", c.retirements[-1][1])
    c.retired = isinstance(event, ev.Retired)
    c.retirements.append((c.retired, number))


def add_condition(c: Character, event: ev.ConditionAdded, number: int, trace: Trace | None) -> None:
    key, until = limits.folded(event.name), c.time + event.seconds if event.seconds else None
    condition = Condition(event.name, event.mods, until, number)
    if isinstance(event, ev.ConditionBeside) and (held := c.conditions.get(key)) and held.source in event.spares:
        c.conditions[f"{key} #{held.source}"] = c.conditions.pop(key)
    if event.extends and event.seconds and not event.times and (held := c.conditions.get(key)) and held.until:
        if trace:
            trace.remark("held since", held.source)
        held.until += event.seconds * can_be_extended(held, c.time, event.seconds)
        return
    if isinstance(event, ev.ConditionInTurns) and event.seconds and event.turn_of:
        condition.turn_of, condition.grace = event.turn_of, event.round - event.seconds % event.round
    if event.every:
        condition.repeat, condition.since = Repeat.of(event, number), c.time
        if event.times and (last := c.time + event.times * event.every) <= (until or last):
            condition.until, condition.turn_of, condition.grace = last, 0, 0
        c.lingering = True
    if replaced := c.conditions.get(key):
        condition.held = replaced.held
    c.conditions[key] = condition


def can_be_extended(held: Condition, time: int, seconds: int) -> bool:
    """It reaches at most one length past the one that is running."""
    return not held.until or held.until - time <= seconds


def lapse(c: Character, event: ev.ConditionLapsed, number: int, trace: Trace | None) -> None:
    """After a correction the condition may be another, or have longer to run."""
    for key, held in c.conditions.items():
        if held.source == event.source and is_up(held, c.time, event.round):
            del c.conditions[key]
            break
    if trace:
        trace.remark("held since", event.source)


def is_up(condition: Condition, time: int, round_seconds: int) -> bool:
    """Whether it was added during turns, and its time is up in the round that begins then."""
    return bool(condition.turn_of and condition.until and condition.until < time + round_seconds)


def remove_condition(
    c: Character, event: ev.ConditionRemoved, number: int, trace: Trace | None, activities: Collection[str]
) -> None:
    key = limits.folded(event.name)
    if condition := c.conditions.pop(key, None):
        source = condition.source
    else:
        source = 0 if key in activities else c.marks.pop(key, 0)
    if trace and source:
        trace.remark("held since", source)


def go_away(c: Character, event: ev.WentAway, number: int, trace: Trace | None) -> None:
    c.marks[AWAY] = number


def come_back(c: Character, event: ev.CameBack, number: int, trace: Trace | None) -> None:
    if (source := c.marks.pop(AWAY, 0)) and trace:
        trace.remark("away since", source)


def join_group(c: Character, event: ev.GroupJoined, number: int, trace: Trace | None) -> None:
    c.groups[limits.folded(event.name)] = number


def leave_group(c: Character, event: ev.GroupLeft, number: int, trace: Trace | None) -> None:
    if (source := c.groups.pop(limits.folded(event.name), 0)) and trace:
        trace.remark("in it since", source)


def begin_edition(c: Character, event: ev.EditionBegun, number: int, trace: Trace | None) -> None:
    c.recovery_edition = event.edition


def rules(activities: Collection[str]) -> list[Rule[Character]]:
    return [
        Rule(ev.EditionBegun, begin_edition),
        Rule(ev.Renamed, rename),
        Rule(ev.Retired, retire),
        Rule(ev.Unretired, retire),
        Rule(ev.WentAway, go_away),
        Rule(ev.CameBack, come_back),
        Rule(ev.GroupJoined, join_group),
        Rule(ev.GroupLeft, leave_group),
        Rule(ev.ConditionAdded, add_condition),
        Rule(ev.ConditionBeside, add_condition),
        Rule(ev.ConditionInTurns, add_condition),
        Rule(ev.ConditionLapsed, lapse),
        Rule(ev.ConditionRemoved, partial(remove_condition, activities=activities)),
    ]


# Events that no character's fold sees.
UNFOLDED = (
    ev.Began,
    ev.Waited,
    ev.Noted,
    ev.DiceThrown,
    ev.SessionEnded,
    ev.CalendarSet,
    ev.DisputeOpened,
    ev.DisputeClosed,
    ev.Retimed,
    ev.Undone,
    ev.Redone,
    ev.RetimeUndone,
    ev.RetimeRedone,
)

# A system has each of these if it has the event. It may give its own action for the same event in its place.
ACTIONS = (
    Action(ev.Healed, "who amount [pool]", "Restore the first pool, or the one named.", "heal bram 2"),
    Action(
        Spent,
        "who amount pool",
        "Spend from a pool. It is refused if there is too little.",
        "spend ada 2 luck",
        players=(),
    ),
    Action(Lost, "who amount pool", "Take from a pool, as far as it goes.", "lose party 1d luck"),
    Action(Gained, "who amount pool", "Add to a pool, up to its maximum.", "gain party 5 points"),
    Action(
        PoolAdded,
        "who name",
        "Give characters a pool of their own, or replace one of the same name.",
        'pool add party luck --max 3 --refills session\npool add ada ammo --max 6 --state "empty<=0"\n'
        "pool add party points",
        topic="Setting up",
    ),
    Action(
        PoolRemoved,
        "who name",
        "Take away a pool of their own.",
        "pool remove ada ammo",
        passes_over=True,
        topic="Setting up",
    ),
    Action(ev.PoolSet, "who pool", "Override a pool, with no knock-on effects.", "set ada POOL --to 2"),
    Action(
        ev.ConditionAdded,
        "who name",
        "Add a condition, or replace one of the same name.",
        "condition add ada blessed --for 1h",
    ),
    Action(ev.ConditionRemoved, "who name", "Remove a condition.", "condition remove ada blessed", passes_over=True),
    Action(
        ev.WentAway,
        "who",
        "Mark a player as absent, who then shares only the party's rests, or put an NPC in the wings.",
        "away bram",
        passes_over=True,
    ),
    Action(ev.CameBack, "who", "Bring on a character who is away.", "back bram", passes_over=True),
    Action(
        ev.Noted, "text...", "Write something in the log.", 'note "The sexton lies about the key"', players=("private",)
    ),
    Action(
        ev.DiceThrown,
        "dice [text...]",
        "Roll any dice, on the record. Nothing follows from them.",
        "dice 2d+1 loot\ndice 1d100 --roll 42",
        players=("roll",),
    ),
    Action(
        ev.Renamed,
        "who name",
        "Give a character another name.",
        'character rename ada "Ada Quill"',
        single=True,
        topic="Setting up",
    ),
    Action(ev.Unretired, "who", "Bring a retired character back.", "character unretire ada", topic="Setting up"),
    Action(
        ev.RuleSet,
        "name value",
        "Change a house rule, from this game time on.",
        "rules set NAME VALUE",
        topic="Setting up",
    ),
)
