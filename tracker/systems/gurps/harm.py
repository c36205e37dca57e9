"""Losing HP, FP and QP, death, and places of dread."""

from tracker.rules import common
from tracker.rules.events import ConditionRemoved
from tracker.rules.thresholds import Threshold, at_minus_the_maximum, at_zero, below_a_third, lowest_reached
from tracker.rules.trace import Trace
from tracker.systems.gurps import stability
from tracker.systems.gurps.character import ACTIVITIES, Hero
from tracker.systems.gurps.events import (
    DreadEntered,
    DreadLeft,
    Lost,
    Scarred,
    SpellCast,
    Spent,
)
from tracker.systems.gurps.recovery import come_round, disturb

HP_STATES = (Threshold("reeling", below_a_third), Threshold("collapsing", at_zero))
FP_STATES = (
    Threshold("tired", below_a_third),
    Threshold("exhausted", at_zero),
    Threshold("unconscious", at_minus_the_maximum),
)


def hp_state(c: Hero) -> str:
    return lowest_reached(HP_STATES, c.hp, c.max_hp) if c.max_hp else ""


def fp_state(c: Hero) -> str:
    if c.fainted and c.fp <= 0:
        return "unconscious"
    return lowest_reached(FP_STATES, c.fp, c.max_fp) if c.max_fp else ""


def why_out(c: Hero) -> str:
    if c.dead or "mortally-wounded" in c.marks:
        return "dead" if c.dead else "mortally wounded"
    return "knocked out" if "knocked-out" in c.conditions else "unconscious" * (fp_state(c) == "unconscious")


def lose_hp(c: Hero, amount: int, cause: int) -> None:
    before = c.hp
    c.hp -= amount
    if c.knocked_out:
        come_round(c)
    if c.hp > -c.max_hp:
        return
    if c.hp <= -5 * c.max_hp:
        c.die(cause)
    elif lines := -c.hp // c.max_hp - max(0, -before // c.max_hp):
        c.owe("death", cause, lines)


def lose(c: Hero, event: Spent | Lost, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    amount = event.amount
    if event.pool == "fp":
        tire(c, amount, number, trace)
        return
    if trace and amount and not (c.whole_sp if event.pool == "sp" else c.qp):
        trace.remark(f"changes nothing: there is no {event.pool.upper()} to lose")
    if event.pool == "sp":
        stability.lose(c, amount, number, trace)
    else:
        c.qp = c.qp - amount if amount < c.qp else 0


def tire(c: Hero, amount: int, cause: int, trace: Trace | None) -> None:
    if amount <= c.fp:
        c.fp -= amount
    elif c.max_fp:
        below_zero = amount - max(0, c.fp)
        c.fp = max(c.fp - amount, -c.max_fp)
        c.mind_fp()
        if below_zero and c.max_hp:
            if trace:
                trace.step(c)
                trace.remark("each FP below 0 costs 1 HP")
            lose_hp(c, below_zero, cause)
            if trace:
                trace.step(c, "FP below 0")
    elif trace:
        trace.remark("changes nothing: there is no FP to lose")


def scar(c: Hero, event: Scarred, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    if trace and event.amount and not c.whole_sp:
        trace.remark("changes nothing: there is no SP to scar")
    stability.scar(c, event.amount, number, trace)


def cast(c: Hero, event: SpellCast, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    c.qp = max(0, c.qp - event.amount)


def remove_condition(c: Hero, event: ConditionRemoved, number: int, trace: Trace | None) -> None:
    common.remove_condition(c, event, number, trace, ACTIVITIES)
    if c.dying and c.dying_since() is None:
        c.dying = None
        c.drop("survival")


def enter_dread(c: Hero, event: DreadEntered, number: int, trace: Trace | None) -> None:
    c.marks["dread"] = number


def leave_dread(c: Hero, event: DreadLeft, number: int, trace: Trace | None) -> None:
    if (source := c.marks.pop("dread", 0)) and trace:
        trace.remark("there since", source)
