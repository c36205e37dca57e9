"""Injury, fatigue, the GM's losses, battles, and places of dread."""

from tracker.rules.trace import Trace
from tracker.systems.gurps import stability
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import (
    BattleEnded,
    BattleStarted,
    DreadEntered,
    DreadLeft,
    Injured,
    Lost,
    Scarred,
    Spent,
)
from tracker.systems.gurps.recovery import disturb


def hp_state(c: Hero) -> str:
    if 3 * c.hp >= c.max_hp or not c.max_hp:
        return ""
    return "collapsing" if c.hp <= 0 else "reeling"


def fp_state(c: Hero) -> str:
    if 3 * c.fp >= c.max_fp or not c.max_fp:
        return ""
    return "unconscious" if c.fp <= -c.max_fp else "exhausted" if c.fp <= 0 else "tired"


def injure(c: Hero, event: Injured, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    injury = event.amount - event.dr
    if trace and event.dr:
        trace.term("damage", event.amount)
        trace.term("DR", -min(event.dr, event.amount))
    if injury <= 0 or not c.max_hp:
        return
    major = event.major or 2 * injury > c.max_hp
    if trace and major:
        trace.remark("a major wound")
    if "fighting" in c.marks:
        c.injury = c.injury or number
        if major:
            c.major_wound = c.major_wound or number
    _lose_hp(c, injury, number)


def _lose_hp(c: Hero, amount: int, cause: int) -> None:
    before = c.hp
    c.hp -= amount
    if c.hp > -c.max_hp:
        return
    if c.hp <= -5 * c.max_hp:
        die(c, cause)
    elif lines := -c.hp // c.max_hp - max(0, -before // c.max_hp):
        c.owe("death", cause, lines)


def die(c: Hero, cause: int) -> None:
    c.marks.setdefault("dead", cause)
    c.owed = []


def lose(c: Hero, event: Spent | Lost, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    amount = event.amount
    if event.pool == "sp":
        stability.lose(c, amount, number, trace)
    elif event.pool == "qp":
        c.qp = c.qp - amount if amount < c.qp else 0
    elif amount <= c.fp:
        c.fp -= amount
    elif c.max_fp:
        below_zero = amount - max(0, c.fp)
        c.fp = max(c.fp - amount, -c.max_fp)
        if below_zero and c.max_hp:
            if trace:
                trace.step(c)
                trace.remark("each FP below 0 costs 1 HP")
            _lose_hp(c, below_zero, number)
            if trace:
                trace.step(c, "FP below 0")


def scar(c: Hero, event: Scarred, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    stability.scar(c, event.amount, number, trace)


def start_battle(c: Hero, event: BattleStarted, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    c.marks.setdefault("fighting", number)


def end_battle(c: Hero, event: BattleEnded, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    injured, major = c.injury > 0, c.major_wound > 0
    if trace and trace.wordy:
        trace.term("battle", 1)
        trace.term("injured", int(injured), c.injury)
        trace.term("major wound", int(major), c.major_wound)
        trace.term("GM", event.extra)
    c.marks.pop("fighting", None)
    c.injury = c.major_wound = 0
    stability.lose(c, 1 + injured + major + event.extra, number, trace)


def enter_dread(c: Hero, event: DreadEntered, number: int, trace: Trace | None) -> None:
    c.marks["dread"] = number


def leave_dread(c: Hero, event: DreadLeft, number: int, trace: Trace | None) -> None:
    if (source := c.marks.pop("dread", 0)) and trace:
        trace.remark("there since", source)
