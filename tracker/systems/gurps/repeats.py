"""What a condition's repeat does to the pools, and the roll that resists it."""

import re
from functools import lru_cache

import msgspec

from tracker.rules.dice import Dice
from tracker.rules.events import Healed
from tracker.rules.repeat_events import Repeated
from tracker.rules.trace import Trace
from tracker.systems.gurps import fright, harm, sheet, stability, wounds
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import AGAINST_THE_SHEET, CheckCalled, ThreeDice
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


@lru_cache(maxsize=256)
def _call(words: str) -> CheckCalled | None:
    if not (found := re.fullmatch(r"(.+?)(?: ([0-9]{1,3}))?(?: ?([-+][0-9]{1,3}))?", words)):
        return None
    if (found[1] in AGAINST_THE_SHEET) == bool(found[2]):
        return None
    try:
        return msgspec.convert(
            {"check": found[1], "target": found[2], "mod": int(found[3] or 0)}, CheckCalled, strict=False
        )
    except msgspec.ValidationError:
        return None


def resistance(c: Hero, words: str) -> dict[str, Dice]:
    return {"roll": ThreeDice.thrown} if _call(words) else {}


def resists(c: Hero, words: str, result: Repeated, trace: Trace | None) -> bool:
    call, heard = _call(words), trace or Trace()
    assert call
    fright.judge(c, call, result.roll, result.mod, heard)
    return bool(heard.check and heard.check.success)
