"""What the result of each owed roll does, and waiving."""

from tracker.rules.character import Owed
from tracker.rules.trace import SOURCES, Check, Trace
from tracker.systems.gurps import fight, fright, harm, rolls, stability
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import Rolled, RolledInEarnest, Waived
from tracker.systems.gurps.recovery import recount

OF_THE_MIND = ("crisis", "breaking", "stability", "lsp")
# For each kind of roll, what its own modifier is for, and what it is owed through.
PENALTIES = {"knockdown": "location", "consciousness": "below 0"}
THROUGH = {"knockdown": "taking turns since", "stun": "stunned by", "survival": "mortally wounded by"}


def settle(c: Hero, event: Rolled, number: int, trace: Trace | None) -> None:
    if not (owed := _take(c, event)):
        if trace:
            trace.idle = True
        return
    if event.check in ("fright", "check"):
        fright.answer(c, event, trace)
        return
    if event.check in OF_THE_MIND:
        check = rolls.plain(event.roll, "Will", c.will, event.mod, trace)
    else:
        check = rolls.against(
            c, event.roll, [("HT", c.ht), (PENALTIES.get(event.check, ""), owed.mod)], "ht", event.mod, trace
        )
    if trace and trace.wordy and owed.through:
        trace.remark(THROUGH.get(event.check, "rest"), owed.through)
    row = c.sp_row()
    (_settle_mind if event.check in OF_THE_MIND else _settle_body)(c, event, check, number, trace)
    recount(c, row)


def _settle_body(c: Hero, event: Rolled, check: Check, number: int, trace: Trace | None) -> None:
    match event.check, check.success:
        case "healing", True:
            c.hp = min(c.max_hp, c.hp + max(1, c.max_hp // 10))
        case "death", False if check.margin <= 2 and not c.dying:
            if "mortally-wounded" not in c.marks and isinstance(event, RolledInEarnest):
                c.dying, c.hp_count = (c.time, number), 0
            c.marks.setdefault("mortally-wounded", number)
        case "death" | "survival", False:
            harm.die(c, number)
        case "survival", True if check.is_critical_success(event.roll):
            c.dying = None
            c.marks.pop("mortally-wounded", None)
        case "knockdown", False:
            fight.knock_down(c, check.margin >= 5 or check.verdict == "critical", number)
        case "consciousness", False:
            fight.knock_down(c, True, number)
        case "stun", True:
            c.conditions.pop("stunned", None)


def _settle_mind(c: Hero, event: Rolled, check: Check, number: int, trace: Trace | None) -> None:
    match event.check, check.success:
        case "lsp", True:
            stability.set_lsp(c, c.lsp - 1, trace)
        case "stability", True:
            stability.raise_to(c, c.sp + 1)
        case "crisis", False:
            c.marks.setdefault("afflicted", number)
        case "breaking", True:
            stability.set_lsp(c, c.lsp + max(1, (event.die or 0) - check.margin // 3), trace)
        case "breaking", False:
            stability.set_lsp(c, c.lsp + (event.die or 0), trace)
            c.marks.setdefault("lasting-damage", number)


def _take(c: Hero, event: Rolled) -> Owed | None:
    """Strikes off the roll that this result is for. It has just fallen due, if at all, so it is near the end."""
    for index in range(len(c.owed) - 1, -1, -1):
        owed = c.owed[index]
        if owed.check == event.check:
            if owed.cause != event.cause or owed.last != c.time:
                return None
            owed.count -= 1
            if not owed.count:
                del c.owed[index]
            return owed
    return None


def waive(c: Hero, event: Waived, number: int, trace: Trace | None) -> None:
    if trace:
        causes = [owed.cause for owed in c.owed if owed.cause and event.check in (None, owed.check)]
        if causes:
            trace.remark("owed since", *dict.fromkeys(causes[-SOURCES:]))
    c.owed = [owed for owed in c.owed if event.check not in (None, owed.check)]
