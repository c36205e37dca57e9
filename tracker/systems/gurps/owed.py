"""What the result of each owed roll does, and waiving."""

from tracker.rules.character import Owed
from tracker.rules.trace import SOURCES, Trace
from tracker.systems.gurps import harm, rolls, stability
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import Rolled, Waived
from tracker.systems.gurps.recovery import recount


def settle(c: Hero, event: Rolled, number: int, trace: Trace | None) -> None:
    if not (owed := _take(c, event)):
        if trace:
            trace.idle = True
        return
    label, score = ("HT", c.ht) if event.check in ("death", "healing") else ("Will", c.will)
    check = rolls.plain(event.roll, label, score, event.mod, trace)
    if trace and trace.wordy and owed.rest:
        trace.remark("rest", owed.rest)
    row = c.sp_row()
    match event.check, check.verdict == "passed":
        case "healing", True:
            c.hp = min(c.max_hp, c.hp + max(1, c.max_hp // 10))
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
        case "death", False if check.margin <= 2:
            c.marks.setdefault("mortally-wounded", number)
        case "death", False:
            harm.die(c, number)
    recount(c, row)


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
