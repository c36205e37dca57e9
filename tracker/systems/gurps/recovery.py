"""Recovery over game time, in closed form: ten years cost what ten minutes do.

Each pool counts the seconds for which its need has been met. A daily roll changes nothing until its result comes, and
a result is an event of the timeline, so a stretch between two events never holds a surprise: the rolls in it are just
owed, as one range. Daily counts keep running past 24 hours, which tells `retime` which day of a rest a roll is for.
"""

from tracker.rules.character import Owed
from tracker.rules.clock import DAY, HOUR, MINUTE, duration
from tracker.rules.hints import WHO, Notice
from tracker.rules.trace import Trace
from tracker.systems.gurps import stability
from tracker.systems.gurps.character import BREAKING, CRISIS, MENDED, Hero
from tracker.systems.gurps.events import Indulged, Rested

POINT, HALF_HOUR = 10 * MINUTE, 30 * MINUTE


def advance(c: Hero, time: int, trace: Trace | None) -> None:
    if c.dying:
        _cling_to_life(c, time)
    if c.rest_until:
        end = time if time < c.rest_until else c.rest_until
        _rest(c, c.time, end, trace)
        c.time = end
        if end == c.rest_until:
            _end_rest(c)
    if c.time < time:
        if c.sp <= 0 or c.fainted:
            _without_rest(c, c.time, time, trace)
        elif c.counting:
            _reset(c)
        c.time = time
    if c.conditions:
        c.expire_conditions()


def _without_rest(c: Hero, start: int, end: int, trace: Trace | None) -> None:
    """Only the worst off recover."""
    mind, body = _can_recover(c)
    c.qp_count = c.lsp_count = c.hp_count = 0
    if body and c.fainted:
        _regain_fp(c, 1, start, end, trace)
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
    fp, c.fp_count, last = _points(c.fp, top, c.fp_count, start, end, POINT)
    if trace and trace.pointwise:
        _climb(c, "fp", fp, last, trace)
    c.fp = fp
    if fp > 0:
        c.fainted = False
    if trace:
        trace.step(c, "recovery, 1 in 10 minutes", last)


def _cling_to_life(c: Hero, time: int) -> None:
    assert c.dying
    since, source = c.dying
    past = (c.time - since) // HALF_HOUR
    if (due := (time - since) // HALF_HOUR - past) and not c.dead:
        first = since + (past + 1) * HALF_HOUR
        last = next((owed for owed in c.owed[-4:] if owed.check == "survival" and owed.last + HALF_HOUR == first), None)
        if last:
            last.count += due
        else:
            c.owed.append(Owed("survival", first, 0, due, source, HALF_HOUR))


def _rest(c: Hero, start: int, end: int, trace: Trace | None) -> None:
    mind, body = _can_recover(c)
    if body and c.fp < c.max_fp:
        _regain_fp(c, c.max_fp, start, end, trace)
    else:
        c.fp_count = 0
    if body and c.qp < c.max_qp and not c.noisy:
        c.qp, c.qp_count, last = _points(c.qp, c.max_qp, c.qp_count, start, end, POINT)
        if trace:
            trace.step(c, "recovery, 1 in 10 minutes", last)
    else:
        c.qp_count = 0
    if mind and c.sp < c.max_sp:
        _steady(c, start, end, not c.tense, trace)
    else:
        c.sp_count = 0
    c.lsp_count = _days(c, "lsp", c.lsp_count, start, end) if mind and c.lsp else 0
    c.hp_count = _days(c, "healing", c.hp_count, start, end) if body and c.hp < c.max_hp and not c.dying else 0


def _steady(c: Hero, start: int, end: int, relaxing: bool, trace: Trace | None) -> None:
    """SP climbs through its rows, each at its own rate."""
    if c.sp <= 0:
        awake = c.counts_days_awake()
        if c.sp == c.max_sp or not (relaxing or awake or c.crisis_recovery == "anytime"):
            c.sp_count = 0
            return
        row = c.sp_row()
        if row == BREAKING:
            c.sp_count = _days(c, "stability", c.sp_count, start, end, needs_rest=not awake)
        elif row == CRISIS:
            sp, c.sp_count, start = _points(c.sp, 1, c.sp_count, start, end, HOUR)
            stability.raise_to(c, sp)
            if trace:
                trace.step(c, "recovery in Crisis, 1 an hour", start)
        if c.sp <= 0:
            return
    if not relaxing:
        c.sp_count = 0
        return
    sp, c.sp_count, last = _points(c.sp, c.max_sp, c.sp_count, start, end, POINT)
    if trace and trace.pointwise:
        _climb(c, "sp", sp, last, trace)
    stability.raise_to(c, sp)
    if trace:
        trace.step(c, "recovery, 1 in 10 minutes", last)


def _climb(c: Hero, pool: str, top: int, last: int, trace: Trace) -> None:
    """Steps through the points before the last one, for as long as the listener wants them."""
    while trace.pointwise and (value := getattr(c, pool) + 1) < top:
        setattr(c, pool, value)
        trace.step(c, time=last - (top - value) * POINT)


def _points(value: int, top: int, count: int, start: int, end: int, each: int) -> tuple[int, int, int]:
    """The new value, the new count, and when the last point came."""
    points, left = divmod(count + end - start, each)
    if value + points >= top:
        return top, 0, start - count + (top - value) * each
    return value + points, left, end - left


def _days(c: Hero, check: str, count: int, start: int, end: int, needs_rest: bool = True) -> int:
    """Owes a roll for each day completed, and returns the new count."""
    total = count + end - start
    if days := total // DAY - count // DAY:
        first, rest = start + DAY - count % DAY, c.marks.get("resting", 0) * needs_rest
        for owed in c.owed[-4:]:
            if owed.check == check and owed.last + DAY == first and owed.through == rest:
                owed.count += days
                break
        else:
            c.owed.append(Owed(check, first, 0, days, rest))
    return total


def _end_rest(c: Hero) -> None:
    c.rest_until, c.noisy, c.tense = 0, False, False
    del c.marks["resting"]


def _reset(c: Hero) -> None:
    c.fp_count = c.qp_count = c.sp_count = c.lsp_count = c.hp_count = 0
    c.counting = False


def disturb(c: Hero, trace: Trace | None) -> None:
    if not c.counting:
        return
    if c.rest_until:
        if trace:
            left = duration(c.rest_until - c.time)
            cut = f"The rest is cut short for {{names}}, with {left} lost"
            resume = ("rest", left, WHO, *["--noisy"] * c.noisy, *["--tense"] * c.tense, "--no-wait")
            trace.notices.append(
                Notice(f"{cut}.") if "fighting" in c.marks else Notice(f"{cut}:", resume, " resumes it.")
            )
        _end_rest(c)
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
    c.rest_until, c.noisy, c.tense, c.counting = c.time + event.seconds, event.noisy, event.tense, True
    c.marks["resting"] = number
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
    elif c.indulged and c.time - c.indulged[0] < POINT:
        why, source = "less than 10 minutes after the last indulgence", c.indulged[1]
    else:
        c.indulged = (c.time, number)
        stability.raise_to(c, c.sp + 1)
        recount(c, c.sp_row())
        return
    if trace:
        trace.remark(f"gives nothing: {why}", *filter(None, [source]))
