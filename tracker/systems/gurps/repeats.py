"""What a condition's repeat does to the pools, and the roll that resists it."""

import re

import msgspec

from tracker.errors import Refusal
from tracker.rules.dice import Dice
from tracker.rules.events import Healed
from tracker.rules.repeat_events import Repeated
from tracker.rules.trace import Trace
from tracker.systems.gurps import checks, harm, sheet, stability, wounds
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import CHECKS, WITH_A_TARGET, CheckCalled, ThreeDice
from tracker.systems.gurps.recovery import recount


def move(c: Hero, pool: str, by: int, cause: int, trace: Trace | None) -> None:
    if by >= 0:
        sheet.heal(c, Healed(by, pool=pool), cause, trace)
        return
    row = c.sp_row()
    match pool:
        case "hp":
            wounds.wound(c, -by, "torso", False, cause, trace)
        case "fp":
            harm.tire(c, -by, cause, trace)
        case "sp":
            stability.lose(c, -by, cause, trace)
        case _:
            c.qp = max(0, c.qp + by)
    recount(c, row)


def _call(c: Hero, words: str) -> CheckCalled | None:
    """From what would follow `check WHO`."""
    found = re.fullmatch(r"(.+?)(?: ([0-9]{1,3}))?( --focused)?", words)
    assert found
    try:
        values = checks.read({"check": found[1], "target": found[2], "focused": bool(found[3])}, c)
        call = msgspec.convert(values, CheckCalled, strict=False)
    except Refusal, msgspec.ValidationError:
        return None
    needs_target = call.check in WITH_A_TARGET
    return (
        call
        if needs_target == bool(found[2]) and (call.check in CHECKS or checks.is_on_the_sheet(c, call.check))
        else None
    )


def resistance(c: Hero, words: str) -> dict[str, Dice]:
    return {"roll": ThreeDice.thrown} if _call(c, words) else {}


def resists(c: Hero, words: str, result: Repeated, trace: Trace | None) -> bool:
    call, heard = _call(c, words), trace or Trace()
    assert call
    checks.judge(c.as_the_second_began(), call, result.roll, result.mod, heard, result.check)
    return bool(heard.check and heard.check.success)
