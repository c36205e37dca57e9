"""What the advantages of the body do to a roll against HT, and to an armour divisor."""

from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.damage import INFINITE
from tracker.systems.gurps.rolls import Term

DIVISORS = (1, 2, 3, 5, 10, 100, INFINITE)


def health(c: Hero, roll: str = "") -> list[Term]:
    """The terms of a roll against HT. `roll` is its kind, if it was owed."""
    terms: list[Term] = [("HT", c.ht), ("Very Fit" if c.fit > 1 else "Fit", c.fit)]
    match roll:
        case "knockdown":
            terms.append(("High Pain Threshold", 3 * c.high_pain_threshold))
        case "death" | "survival":
            terms.append(("Hard to Kill", c.hard_to_kill))
        case "consciousness":
            terms.append(("Hard to Subdue", c.hard_to_subdue))
        case "healing":
            terms.append(("Rapid Healing", 5 * c.rapid_healing))
    return terms


def hardened(c: Hero, divisor: float) -> float:
    if not c.hardened or divisor <= 1:
        return divisor
    step = sum(one <= divisor for one in DIVISORS) - 1
    return DIVISORS[max(0, step - c.hardened)]
