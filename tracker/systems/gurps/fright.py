"""Fright Checks, and what a mind in Crisis can do."""

from bisect import bisect_left
from functools import lru_cache

from tracker.rules.clock import DAY
from tracker.rules.limits import folded
from tracker.rules.trace import SOURCES, Check, Trace
from tracker.systems.gurps import checks, rolls, stability
from tracker.systems.gurps.character import MENDED, Hero
from tracker.systems.gurps.events import (
    CheckCalled,
    FrightCalled,
    Frightened,
    FugueChosen,
    FugueEntered,
    Rolled,
    Strained,
)
from tracker.systems.gurps.recovery import disturb

threat_key = lru_cache(maxsize=1024)(folded)


def fright(c: Hero, event: Frightened, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    earlier = _earlier_frights(c, threat_key(event.threat)) if event.threat else []
    _face(c, event, event.roll, 0, earlier, number, trace)
    earlier.append((c.time, number))


def call_fright(c: Hero, event: FrightCalled, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    if event.threat:
        _earlier_frights(c, threat_key(event.threat)).append((c.time, number))
    c.fright_called = event
    c.owe(event.owes, number, step=0)


def answer(c: Hero, result: Rolled, trace: Trace | None) -> None:
    """Whatever follows from the roll is owed to its call."""
    if result.check == CheckCalled.owes:
        assert c.check_called
        if trace:
            checks.judge(c, c.check_called, result.roll, result.mod, trace)
    else:
        call = c.fright_called
        assert call
        earlier = c.frights[threat_key(call.threat)][:-1] if call.threat else []
        _face(c, call, result.roll, result.mod, earlier, result.cause, trace)


def _face(
    c: Hero,
    event: Frightened | FrightCalled,
    roll: int,
    mod: int,
    earlier: list[tuple[int, int]],
    number: int,
    trace: Trace | None,
) -> None:
    penalty = stability.penalty(c)
    heat = 0
    if event.fighting is None and not earlier and event.threat and c.edition >= MENDED:
        heat = c.marks.get("fighting", 0)
    fighting, touched, dark, alone = 5 if event.fighting or heat else 0, -event.touched, -event.dark, -2 * event.alone
    reflexes = 2 * c.combat_reflexes
    uncut = c.will + event.mod + mod + fighting + touched + dark + alone + event.forewarned
    uncut += len(earlier) + c.fearlessness + reflexes + penalty
    if c.conditions:
        uncut += c.mod("fright")
    target = 13 if uncut > 13 and c.cap_at_13 else uncut
    check = rolls.judge(roll, target, 14)
    passed = check.verdict == "passed"
    if not (passed or check.margin):
        check = Check(target, check.verdict, 1)
    if trace:
        trace.check = check
    if trace and trace.wordy:
        trace.term("Will", c.will)
        trace.term("horror", event.mod)
        trace.term("fighting", fighting, *filter(None, [heat]))
        trace.term("touched", touched)
        trace.term("dark", dark)
        trace.term("alone", alone)
        trace.term("forewarned", event.forewarned)
        trace.term("exposure", len(earlier), *(source for _, source in earlier[-SOURCES - 1 :]))
        trace.term("Fearlessness", c.fearlessness)
        trace.term("Combat Reflexes", reflexes)
        trace.term(stability.PENALTY_NAMES[penalty], penalty)
        for condition in c.conditions_on("fright"):
            trace.term(condition.name, condition.mods["fright"], condition.source)
        trace.term("GM", mod)
        trace.term("rule of 14", target - uncut)
    cost = 1 if passed else (check.margin + 2) // 3
    if check.verdict == "critical":
        stability.scar(c, cost, number, trace)
    else:
        stability.lose(c, cost, number, trace)


def _earlier_frights(c: Hero, threat: str) -> list[tuple[int, int]]:
    """The checks against this threat in the last 24 hours. Older ones are forgotten, so the state stays small."""
    frights, since = c.frights, c.time - DAY
    earlier = frights.pop(threat, None)
    if earlier is None:
        earlier = []
        while frights and frights[oldest := next(iter(frights))][-1][0] < since:
            del frights[oldest]
    elif earlier[0][0] < since:
        del earlier[: bisect_left(earlier, (since, 0))]
    frights[threat] = earlier
    return earlier


def strain(c: Hero, event: Strained, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    c.marks.pop("fugue", None)
    if not rolls.plain(event.roll, "Will", c.will, event.mod, trace).success and c.sp_row():
        c.marks.setdefault("afflicted", number)


def fugue(c: Hero, event: FugueEntered, number: int, trace: Trace | None) -> None:
    if c.sp_row():
        c.marks["fugue"] = number
        spared = event.spares if isinstance(event, FugueChosen) else ()
        c.owed = [owed for owed in c.owed if owed.check != "crisis" or owed.cause in spared]
