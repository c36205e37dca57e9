"""3d6 against a target."""

from tracker.rules.character import Character
from tracker.rules.trace import Check, Trace

# A label, a value, and any events that it came from.
Term = tuple[str, int, *tuple[int, ...]]


def judge(roll: int, target: int, fails_from: int = 17) -> Check:
    if roll <= 4 or (roll <= target and roll < fails_from):
        return Check(target, "passed", target - roll if target > roll else 0)
    critical = roll == 18 or (roll == 17 and target <= 15) or roll >= target + 10
    return Check(target, "critical" if critical else "failed", roll - target if roll > target else 0)


def plain(roll: int, label: str, score: int, mod: int, trace: Trace | None) -> Check:
    """A roll against one score, with only the GM's own modifier."""
    check = judge(roll, score + mod)
    if trace:
        trace.check = check
        trace.term(label, score)
        trace.term("GM", mod)
    return check


def from_conditions(c: Character, kind: str) -> list[Term]:
    return [(held.name, held.mods[kind], held.source) for held in c.conditions_on(kind)]


def against(c: Character, roll: int, terms: list[Term], modified: str, mod: int, trace: Trace | None) -> Check:
    """A roll against a sum of terms, the conditions that modify one value, and the GM's own modifier."""
    check = judge(roll, sum(term[1] for term in terms) + c.mod(modified) + mod)
    if trace:
        trace.check = check
        for term in terms:
            trace.term(*term)
        for condition in c.conditions_on(modified):
            trace.term(condition.name, condition.mods[modified], condition.source)
        trace.term("GM", mod)
    return check
