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
from tracker.systems.gurps.events import FOCUSED, WITH_A_TARGET, CheckCalled, ThreeDice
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
    """From what would follow `check WHO`. A skill's name may end in a number, as a target does."""
    found = re.fullmatch(rf"({'|'.join(WITH_A_TARGET)})( ?[-+][0-9]+)? ([0-9]{{1,3}})( ?[-+][0-9]+)?", words)
    kind = words.removesuffix(" --focused")
    typed = {"check": found[1] + (found[2] or found[4] or ""), "target": int(found[3])} if found else {"check": kind}
    try:
        call = msgspec.convert({**checks.read(typed, c), "focused": kind != words}, CheckCalled)
    except Refusal, msgspec.ValidationError:
        return None
    fits = (call.check in WITH_A_TARGET) == bool(found) and (call.check in FOCUSED or not call.focused)
    return call if fits else None


def resistance(c: Hero, words: str) -> dict[str, Dice]:
    return {"roll": ThreeDice.thrown} if _call(c, words) else {}


def check_in_full(c: Hero, words: str) -> str:
    call = _call(c, words)
    return f"{call.check}{call.mod:+}" if call and checks.is_on_the_sheet(c, call.check) else words


def resists(c: Hero, words: str, result: Repeated, trace: Trace | None) -> bool:
    call, heard = _call(c, words), trace or Trace()
    assert call
    checks.judge(c.as_the_second_began(), call, result.roll, result.mod, heard, result.check)
    return bool(heard.check and heard.check.success)
