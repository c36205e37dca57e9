"""What the result of each owed roll does."""

from tracker.rules.hints import WHO, Notice
from tracker.rules.owed import take
from tracker.rules.trace import Check, Trace
from tracker.systems.gurps import fight, fright, rolls, stability, traits
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import Rolled, RolledV2
from tracker.systems.gurps.recovery import recount

OF_THE_MIND = ("crisis", "breaking", "stability", "lsp")
# For each kind of roll, what its own modifier is for, and what it is owed through.
PENALTIES = {"knockdown": "location", "consciousness": "below 0"}
THROUGH = {"knockdown": "taking turns since", "stun": "stunned by", "survival": "mortally wounded by"}
NAME_IT = Notice(
    "Choose a lasting disadvantage for {names}, and give it a name and a self-control number:",
    ("character", "edit", WHO, "--control", "NAME=12"),
)


def settle(c: Hero, event: Rolled, number: int, trace: Trace | None) -> None:
    if not (owed := take(c, event)):
        if trace:
            trace.idle = True
        return
    if event.check in ("fright", "check"):
        fright.answer(c, event, trace)
        return
    roller = c if owed.cause else c.as_the_second_began()
    if event.check in OF_THE_MIND:
        check = rolls.against(roller, event.roll, [("Will", c.will)], event.check, event.mod, trace)
    else:
        terms = [*traits.health(c, event.check), (PENALTIES.get(event.check, ""), owed.mod)]
        terms += rolls.from_conditions(roller, event.check)
        check = rolls.against(roller, event.roll, terms, "ht", event.mod, trace)
    if trace and trace.wordy and owed.through:
        trace.remark(
            owed.repeat.name if owed.repeat else THROUGH.get(event.check, "rest"), *dict.fromkeys(owed.sources[1:])
        )
    row = c.sp_row()
    (_settle_mind if event.check in OF_THE_MIND else _settle_body)(c, event, check, number, trace)
    recount(c, row)


def _settle_body(c: Hero, event: Rolled, check: Check, number: int, trace: Trace | None) -> None:
    match event.check, check.success:
        case "healing", True:
            c.hp = min(c.ceiling("hp", c.max_hp), c.hp + max(1, c.max_hp // 10))
        case "death", False if check.margin <= 2 and not c.dying:
            if "mortally-wounded" not in c.marks and isinstance(event, RolledV2):
                c.dying, c.hp_count = (c.time, number), 0
            c.marks.setdefault("mortally-wounded", number)
        case "death" | "survival", False:
            c.die(number)
        case "survival", True if event.is_critical_success(True, check.target):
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
            if trace:
                trace.notices.append(NAME_IT)
