"""How each pool of `gurps` recovers, and what disturbs it. rules/recovery.py has the arithmetic."""

from tracker.rules import resting
from tracker.rules.clock import DAY, HOUR, MINUTE, duration
from tracker.rules.hints import WHO, Notice
from tracker.rules.recovery import owe_in_time, points
from tracker.rules.trace import Trace
from tracker.systems.gurps import stability
from tracker.systems.gurps.character import BREAKING, CRISIS, MENDED, Hero
from tracker.systems.gurps.events import Indulged, Rested

BETWEEN_INDULGENCES, HALF_HOUR = 10 * MINUTE, 30 * MINUTE


def advance(c: Hero, time: int, trace: Trace | None) -> None:
    if c.dying:
        _cling_to_life(c, time)
    if c.rest_until:
        end = time if time < c.rest_until else c.rest_until
        _rest(c, c.time, end, trace)
        resting.go_on(c, end)
    if c.time < time:
        if c.sp <= 0 or c.fainted:
            _without_rest(c, c.time, time, trace)
        elif c.counting:
            _reset(c)
        c.time = time
    if c.conditions or c.lapsed:
        c.expire_conditions()


def _without_rest(c: Hero, start: int, end: int, trace: Trace | None) -> None:
    """Only the worst off recover."""
    mind, body = _can_recover(c)
    c.qp_count = c.lsp_count = c.hp_count = c.rested = 0
    if body and c.fainted and c.fp < (top := min(1, c.ceiling("fp", c.max_fp))):
        _regain_fp(c, top, start, end, trace)
    else:
        c.fp_count = 0
    if mind and c.sp <= 0:
        _steady(c, start, end, False, trace)
    else:
        c.sp_count = 0
    c.counting = bool(c.fp_count or c.sp_count)


def _can_recover(c: Hero) -> tuple[bool, bool]:
    """In mind, and in body."""
    if "dead" in c.marks:
        return False, False
    return (False, not c.dread_stops_all) if "dread" in c.marks else (True, True)


def _regain_fp(c: Hero, top: int, start: int, end: int, trace: Trace | None) -> None:
    gained, c.fp_count, last = points(top - c.fp, c.fp_count, start, end, every := c.fp_pace())
    fp = c.fp + gained
    if trace and trace.pointwise:
        _climb(c, "fp", fp, last, every, trace)
    c.fp = fp
    if fp > 0:
        c.fainted = False
    if trace:
        trace.step(c, _rate(every), last)


def _cling_to_life(c: Hero, time: int) -> None:
    assert c.dying
    since, source = c.dying
    if not c.dead:
        owe_in_time(c, "survival", c.time - since, c.time, time, HALF_HOUR, source)


def _rest(c: Hero, start: int, end: int, trace: Trace | None) -> None:
    mind, body = _can_recover(c)
    if body and c.fp < c.max_fp and c.fp < (top := c.ceiling("fp", c.max_fp)):
        _regain_fp(c, top, start, end, trace)
    else:
        c.fp_count = 0
    if body and c.qp < c.max_qp and not c.noisy and c.qp < (top := c.ceiling("qp", c.max_qp)):
        gained, c.qp_count, last = points(top - c.qp, c.qp_count, start, end, c.qp_every)
        c.qp += gained
        if trace:
            trace.step(c, _rate(c.qp_every), last)
    else:
        c.qp_count = 0
    if mind and c.sp < c.max_sp:
        _steady(c, start, end, not c.tense, trace)
    else:
        c.sp_count = 0
    c.lsp_count = _days(c, "lsp", c.lsp_count, start, end) if mind and c.lsp else 0
    heals = body and c.hp < c.max_hp and not c.dying and c.hp < c.ceiling("hp", c.max_hp)
    c.hp_count = _days(c, "healing", c.hp_count, start, end) if heals else 0


def _steady(c: Hero, start: int, end: int, relaxing: bool, trace: Trace | None) -> None:
    """SP climbs through its rows, each at its own rate."""
    top = c.ceiling("sp", c.max_sp)
    if c.sp <= 0:
        awake = c.counts_days_awake()
        if c.sp >= top or not (relaxing or awake or c.crisis_recovery == "anytime"):
            c.sp_count = 0
            return
        row = c.sp_row()
        if row == BREAKING:
            c.sp_count = _days(c, "stability", c.sp_count, start, end, needs_rest=not awake)
        elif row == CRISIS:
            gained, c.sp_count, start = points(min(1, top) - c.sp, c.sp_count, start, end, HOUR)
            stability.raise_to(c, c.sp + gained)
            if trace:
                trace.step(c, "recovery in Crisis, 1 an hour", start)
        if c.sp <= 0:
            return
    if not relaxing or c.sp >= top:
        c.sp_count = 0
        return
    gained, c.sp_count, last = points(top - c.sp, c.sp_count, start, end, c.sp_every)
    sp = c.sp + gained
    if trace and trace.pointwise:
        _climb(c, "sp", sp, last, c.sp_every, trace)
    stability.raise_to(c, sp)
    if trace:
        trace.step(c, _rate(c.sp_every), last)


def _rate(every: int) -> str:
    return f"recovery, 1 in {duration(every) if every % MINUTE or every == MINUTE else f'{every // MINUTE} minutes'}"


def _climb(c: Hero, pool: str, top: int, last: int, every: int, trace: Trace) -> None:
    """Steps through the points before the last one, for as long as the listener wants them."""
    while trace.pointwise and (value := getattr(c, pool) + 1) < top:
        setattr(c, pool, value)
        trace.step(c, time=last - (top - value) * every)


def _days(c: Hero, check: str, count: int, start: int, end: int, needs_rest: bool = True) -> int:
    return owe_in_time(c, check, count, start, end, DAY, c.marks.get(resting.RESTING, 0) * needs_rest)


def _reset(c: Hero) -> None:
    c.fp_count = c.qp_count = c.sp_count = c.lsp_count = c.hp_count = c.rested = 0
    c.counting = False


def disturb(c: Hero, trace: Trace | None) -> None:
    if not c.counting:
        return
    if c.rest_until:
        resting.cut_short(c, trace, (*["--noisy"] * c.noisy, *["--tense"] * c.tense))
    days = c.sp_count
    _reset(c)
    if days and c.counts_days_awake():
        c.sp_count, c.counting = days, True


def recount(c: Hero, row_before: int) -> None:
    """After a change that disturbs nobody: a full pool banks no time, and nor does SP from another row."""
    if c.knocked_out:
        come_round(c)
    if c.fainted or c.fp < 0:
        c.mind_fp()
    if not c.counting:
        return
    if c.fp == c.max_fp:
        c.fp_count = 0
    if c.qp == c.max_qp:
        c.qp_count = 0
    if c.hp == c.max_hp:
        c.hp_count = 0
    if not c.lsp:
        c.lsp_count = 0
    if c.sp == c.max_sp or c.sp_row() != row_before:
        c.sp_count = 0


def come_round(c: Hero) -> None:
    """After HP has moved. Whoever a roll knocked out stays so while HP is 0 or less, and wakes once it no longer is."""
    condition = c.conditions.get("knocked-out")
    if not condition or condition.source != c.knocked_out:
        c.knocked_out = 0
    elif c.hp <= 0:
        condition.until = None
    elif condition.until is None:
        del c.conditions["knocked-out"]


def rest(c: Hero, event: Rested, number: int, trace: Trace | None) -> None:
    resting.begin(c, event, number, trace)
    c.noisy, c.tense, c.counting = event.noisy, event.tense, True
    if trace and "dread" in c.marks:
        what = "nothing recovers" if c.dread_stops_all else "SP and LSP do not recover"
        trace.notices.append(Notice(f"In a place of dread {what}, for {{names}}:", ("dread", "leave", WHO)))


def indulge(c: Hero, event: Indulged, number: int, trace: Trace | None) -> None:
    if "dead" in c.marks:
        why, source = "dead", c.marks["dead"]
    elif c.sp >= c.max_sp:
        why, source = "SP is full", 0
    elif c.sp <= 0:
        why, source = "in Crisis", 0
    elif "fighting" in c.marks and c.edition >= MENDED:
        why, source = "in a fight", c.marks["fighting"]
    elif "dread" in c.marks:
        why, source = "in a place of dread", c.marks["dread"]
    elif c.indulged and c.time - c.indulged[0] < BETWEEN_INDULGENCES:
        why, source = "less than 10 minutes after the last indulgence", c.indulged[1]
    else:
        c.indulged = (c.time, number)
        stability.raise_to(c, c.sp + 1)
        recount(c, c.sp_row())
        return
    if trace:
        trace.remark(f"gives nothing: {why}", *filter(None, [source]))
