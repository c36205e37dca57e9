"""`check`: what a character can roll, and what counts for each roll."""

from tracker.rules import limits, lists
from tracker.rules.character import Character
from tracker.rules.events import Values
from tracker.rules.lists import SKILL
from tracker.rules.trace import Trace
from tracker.rules.words import either
from tracker.systems.gurps import harm, rolls, sheet, stability, traits
from tracker.systems.gurps.character import MENDED, Hero
from tracker.systems.gurps.events import CHECKS, CheckCalled, CheckChosen, Tested

# The lists whose entries can be rolled, each with the kind of check whose penalties it takes.
ROLLED_AS = {SKILL: "skill", sheet.CONTROL: "self-control"}
WOUND_SHOCKED = ("dx", "iq", "skill", "focus", "steady-hands")


def read(values: Values, c: Character) -> Values:
    """From what was typed after `check WHO`, to a built-in kind or the whole name of an entry, with its modifier."""
    if "check" not in values or values["check"] in CHECKS:
        return values
    typed, names = str(values["check"]), _names(c)
    check, mod = lists.with_modifier(typed, lambda word: word if word in CHECKS else lists.find(word, names))
    if not check:
        raise lacking(c, typed)
    given = limits.whole(str(values.get("mod", 0)), "modifier")
    return {**values, "check": check, **({"mod": given + mod} if mod else {})}


def _names(c: Character) -> list[str]:
    return list(lists.merged(c.listed(key) for key in ROLLED_AS))


def lacking(c: Character, typed: str) -> lists.Lacking:
    return lists.lacking(c.name, SKILL, typed, _names(c), f"Anyone can roll {either(CHECKS)}.")


def is_on_the_sheet(c: Character, name: str) -> bool:
    return any(c.entry(key, name)[0] for key in ROLLED_AS)


def call(c: Hero, event: CheckCalled, number: int, trace: Trace | None) -> None:
    c.check_called = event
    c.owe(event.owes, number, step=0)


def test(c: Hero, event: Tested, number: int, trace: Trace | None) -> None:
    """It changes nothing, so there is work only for a listener."""
    if trace:
        judge(c, event, event.roll, 0, trace)


def judge(c: Hero, event: Tested | CheckCalled, roll: int, mod: int, trace: Trace, owed_as: str = "check") -> None:
    """It leaves `trace.check` empty if a correction has taken the skill off the sheet."""
    kind, terms = _score(c, event)
    if not terms:
        sources = (c.entry(key, event.check)[1] for key in ROLLED_AS)
        trace.remark(f"{event.check} is not on the sheet", *filter(None, sources))
        return
    penalty = stability.penalty(c)
    if kind == "intrusion":
        terms.append((f"halved by {stability.PENALTY_NAMES[penalty]}", -(c.will // 2) * bool(penalty)))
    elif event.focused or kind not in ("dodge", *sheet.ATTRIBUTES):
        terms.append((stability.PENALTY_NAMES[penalty], penalty))
    if kind == "st" and harm.fp_state(c) and c.edition >= MENDED:
        terms.append(("halved by low FP", -(c.st // 2)))
    if kind in WOUND_SHOCKED or event.focused:
        terms.append(("wound shock", -c.wound_shock))
    terms += rolls.from_conditions(c, owed_as)
    if isinstance(event, CheckChosen):
        terms.append(("the player's modifier", event.mod))
    else:
        mod += event.mod
    rolls.against(c, roll, terms, "will" if kind == "intrusion" else kind, mod, trace)


def _score(c: Hero, event: Tested | CheckCalled) -> tuple[str, list[rolls.Term]]:
    """The kind whose penalties it takes, and what it is rolled against before those."""
    match kind := event.check:
        case "intrusion":
            return kind, [("Will", c.will)]
        case "dodge":
            return kind, [("Dodge", sheet.move_and_dodge(c)[1]), *rolls.from_conditions(c, "speed")]
        case "ht":
            return kind, traits.health(c)
        case "bsm" | "bsr":
            return "skill", [(kind.upper(), sheet.base_skills(c)[kind])]
        case _ if kind in sheet.ATTRIBUTES:
            return kind, [(kind.upper() if len(kind) == 2 else kind.capitalize(), getattr(c, kind))]
        case _ if kind in CHECKS:
            return kind, [(kind, event.target or 0)]
    for key, rolled_as in ROLLED_AS.items():
        level, source = c.entry(key, kind)
        if level:
            return rolled_as, [(kind, int(level), source)]
    return kind, []
