"""A hit: from damage, through DR and the multipliers, to injury, crippling and the roll to stay standing."""

from tracker.rules.character import Condition
from tracker.rules.hints import EVENT, WHO, Notice
from tracker.rules.trace import Trace
from tracker.systems.gurps import damage, harm, traits
from tracker.systems.gurps.character import MENDED, Hero
from tracker.systems.gurps.events import Attacked, Injured
from tracker.systems.gurps.recovery import disturb

KNOCKDOWN_PENALTY = {"face": -5, "vitals": -5, "groin": -5, "skull": -10, "eye": -10}


def injure(c: Hero, event: Injured | Attacked, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    if isinstance(event, Attacked) and event.is_attack:
        _attack(c, event, number, trace)
        return
    if trace and event.dr:
        trace.term("damage", event.amount)
        trace.term("DR", -min(event.dr, event.amount))
    if trace and isinstance(event, Attacked) and event.dr is None and c.armour("torso") + c.mod("dr") > 0:
        mend = ("amend", EVENT, "--type", "cr")
        trace.notices.append(Notice("With no type of damage, DR did not count for {names}:", mend))
    wound(c, event.amount - (event.dr or 0), "torso", event.major, number, trace)


def _attack(c: Hero, event: Attacked, number: int, trace: Trace | None) -> None:
    kind, location = event.type or "cr", event.location or "torso"
    terms = trace if trace and trace.wordy else None
    if terms and event.extras:
        left = f"Only the main damage counted for {{names}}. The rest stays with you: {event.extras}."
        terms.notices.append(Notice(left))
    through = _through_armour(c, event, location, terms)
    if event.magical and (taken := min(through, c.qp)):
        c.qp, through = c.qp - taken, through - taken
        if terms:
            terms.term("QP", -taken)
    if kind == "fat":
        if trace and not through:
            trace.remark("no injury")
        harm.tire(c, through, number, trace)
        return
    factor = damage.multiplier(kind, location, c.tolerance)
    injury = multiplied = through and max(1, through * factor.times // factor.over)
    cripples = False
    if c.tolerance == damage.DIFFUSE:
        injury = min(injury, 1 if kind in damage.PIERCING else 2)
    elif location in damage.CRIPPLED_BY and c.max_hp:
        least = c.max_hp // damage.CRIPPLED_BY[location] + 1
        cripples = injury >= least
        injury = injury if location == "eye" else min(injury, least)
    if terms:
        terms.term(f"{kind} {factor}", multiplied - through)
        terms.term(
            "diffuse" if c.tolerance == damage.DIFFUSE else f"more than cripples the {location}", injury - multiplied
        )
    if cripples:
        c.conditions[f"crippled-{location}"] = Condition(f"crippled-{location}", {}, None, number)
        if trace:
            trace.remark(f"the {location} is crippled")
    wound(c, injury, location, event.major or cripples, number, trace)


def _through_armour(c: Hero, event: Attacked, location: str, terms: Trace | None) -> int:
    rolled = max(event.amount, 1 if event.faces and (event.type or "cr") != "cr" else 0)
    own = c.armour(location) if event.dr is None else event.dr
    conditions = list(c.conditions_on("dr")) if event.dr is None and c.conditions else []
    whole = own + sum(condition.mods["dr"] for condition in conditions)
    dr = max(0, whole)
    divisor = event.divisor and traits.hardened(c, event.divisor)
    if divisor and divisor < 1 and not dr and c.edition >= MENDED:
        dr = 1
    elif divisor:
        # In hundredths, so that 0.1 divides exactly.
        dr = 100 * max(dr, divisor < 1) // round(100 * divisor)
    through = max(0, rolled - dr)
    if terms:
        terms.term("damage", rolled)
        terms.term("DR", -own)
        for condition in conditions:
            terms.term(condition.name, -condition.mods["dr"], condition.source)
        terms.term(f"divisor {damage.show_divisor(divisor)}" if divisor else "no DR below 0", whole - dr)
        if divisor and divisor != event.divisor:
            terms.remark(f"Hardened leaves a divisor of {damage.show_divisor(divisor)}")
        terms.term("no less than 0", through - (rolled - dr))
    return through


def wound(c: Hero, injury: int, location: str, major: bool, number: int, trace: Trace | None) -> None:
    if injury <= 0 or not c.max_hp:
        if trace:
            trace.remark("no injury" if c.max_hp else "changes nothing: HP is unused")
        return
    over_half = 2 * injury > c.max_hp
    major = major or over_half
    if trace and major:
        trace.remark("a major wound")
    if "fighting" in c.marks:
        c.injury, c.wounds = c.injury or number, c.wounds + injury
        if major:
            c.major_wound = c.major_wound or number
    harm.lose_hp(c, injury, number)
    if harm.why_out(c):
        return
    has_vitals = c.tolerance <= damage.UNLIVING
    if major or (has_vitals and location in ("skull", "eye", "face", "vitals") and shock(c, injury)):
        mod = KNOCKDOWN_PENALTY.get(location, 0) if over_half and has_vitals else 0
        if c.in_turns:
            c.owe("knockdown", number, through=c.in_turns, mod=mod)
        elif trace:
            mod += 3 * c.high_pain_threshold
            check = ("check", WHO, "ht", *(("--mod", str(mod)) if mod else ()))
            trace.notices.append(Notice("That calls for a knockdown roll by {names}, if it matters:", check))


def shock(c: Hero, injury: int) -> int:
    return min(4, injury // max(1, c.max_hp // 10))
