"""SP and LSP: losing them, regaining them, and the states that follow."""

from tracker.rules.thresholds import Threshold, at_minus_the_maximum, at_zero, below_a_third, lowest_reached
from tracker.rules.trace import Trace
from tracker.systems.gurps.character import MENDED, Hero

# With a maximum of 0, the first line must still be at 0.
STATES = (
    Threshold("shock", lambda maximum: max(0, below_a_third(maximum)), "Shock"),
    Threshold("crisis", at_zero),
    Threshold("breaking-point", at_minus_the_maximum),
)
PENALTY_NAMES = {0: "", -3: "Shock", -8: "Crisis"}


def state(c: Hero) -> str:
    return lowest_reached(STATES, c.sp, c.max_sp) if c.whole_sp else ""


def penalty(c: Hero) -> int:
    if c.sp > 0:
        return -3 if 3 * c.sp < c.max_sp else 0
    return -8 if c.whole_sp else 0


def lose(c: Hero, amount: int, cause: int, trace: Trace | None) -> None:
    before, maximum = c.sp, c.max_sp
    after = before - amount
    if not c.whole_sp:
        return
    c.sp = after
    if 2 * after >= maximum and after > 0:
        return
    if maximum:
        # The marks are the multiples of half the maximum, from the first one down.
        highest, lowest = min(1, 2 * before // maximum), 2 * after // maximum + 1
        if highest == 1:
            highest, c.half_paid = 0 if c.half_paid else 1, True
        if highest >= lowest:
            why = _marks_passed(highest, lowest, maximum) if trace and trace.wordy else ""
            if trace and why:
                trace.step(c)
                trace.remark(f"dropped {why}")
            set_lsp(c, c.lsp + highest - lowest + 1, trace, f"SP dropped {why}")
    if c.sp <= 0:
        _owe_rolls(c, amount, before, maximum, cause)


def _marks_passed(highest: int, lowest: int, maximum: int) -> str:
    if highest - lowest > 3:
        return f"below {highest - lowest + 1} marks"
    marks = ("half" if n == 1 else f"{n * maximum / 2:g}" for n in range(highest, lowest - 1, -1))
    return f"below {' and '.join(marks)}"


def scar(c: Hero, amount: int, cause: int, trace: Trace | None) -> None:
    before, maximum = c.sp, c.max_sp
    set_lsp(c, c.lsp + amount, trace)
    if c.whole_sp and c.sp <= 0:
        _owe_rolls(c, amount, before, maximum, cause)


def set_lsp(c: Hero, lsp: int, trace: Trace | None, why: str = "") -> None:
    """Moves the maximum with LSP, and cuts SP to it."""
    if not c.whole_sp:
        return
    c.lsp = lsp
    c.max_sp = max(0, c.whole_sp - lsp)
    c.sp = min(c.sp, c.max_sp)
    if trace:
        trace.step(c, why)


def _owe_rolls(c: Hero, amount: int, before: int, maximum: int, cause: int) -> None:
    """`before` and `maximum` are as they were before the loss."""
    if before > 0:
        c.owe("crisis", cause)
    lines = -c.sp // maximum - max(0, -before // maximum) if maximum else 0
    if lines > 0:
        c.owe("breaking", cause, lines)
    elif (before > -maximum and c.sp <= -c.max_sp) or (amount and not maximum and c.edition >= MENDED):
        c.owe("breaking", cause)


def raise_to(c: Hero, sp: int) -> None:
    """SP rises, by any means."""
    if sp > 0 >= c.sp:
        end_crisis(c)
    if sp > c.sp and 2 * sp >= c.max_sp:
        c.half_paid = False
    c.sp = sp


def end_crisis(c: Hero) -> None:
    c.marks.pop("afflicted", None)
    c.marks.pop("fugue", None)
    c.drop("crisis")
