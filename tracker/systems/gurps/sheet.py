"""The sheet: maxima, purchases and derived values, and the GM's direct changes to a pool."""

from msgspec.structs import replace

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.character import Pool, Sheet
from tracker.rules.clock import parse_duration
from tracker.rules.events import CharacterAdded, EditionBegun, Healed, PoolSet, RuleSet, SheetEdited
from tracker.rules.hints import WHO, Notice
from tracker.rules.lists import SKILL, SKILLS, Listing
from tracker.rules.sheets import AUTO, Field
from tracker.rules.trace import Trace
from tracker.systems.gurps import damage, harm, stability
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.monsters import ATTACK, ATTACKS
from tracker.systems.gurps.recovery import recount

FIELDS = {
    "st": Field("Strength"),
    "dx": Field("Dexterity"),
    "iq": Field("Intelligence"),
    "ht": Field("Health"),
    "will": Field("Will", aliases=("Willpower",)),
    "per": Field("Perception"),
    "qn": Field("Quintessence"),
    "hp": Field("Maximum HP", aliases=("Hit Points", "Max HP", "HP Max")),
    "fp": Field("Maximum FP", aliases=("Fatigue Points", "Fatigue", "Max FP", "FP Max")),
    "qp": Field("Maximum QP", aliases=("Quintessence Points", "Max QP", "QP Max")),
    "sp": Field("Maximum SP before LSP", aliases=("Stability Points", "Stability", "Max SP", "SP Max", "Maximum SP")),
    "fearlessness": Field("Fearlessness", high=100),
    "combat-reflexes": Field("Combat Reflexes", high=1, flag=True),
    "dr": Field("Damage Resistance"),
    **{f"dr-{part}": Field(f"DR {part}", part_of="dr") for part in (*damage.LOCATIONS[1:], "torso")},
    "tolerance": Field("Injury Tolerance", high=3, words=damage.TOLERANCES),
    "high-pain-threshold": Field("High Pain Threshold", high=1, flag=True, seldom=True),
    "hard-to-kill": Field("Hard to Kill", high=100, seldom=True),
    "hard-to-subdue": Field("Hard to Subdue", high=100, seldom=True),
    "fit": Field("Fit", high=2, seldom=True, means="1, or 2 for Very Fit"),
    "rapid-healing": Field("Rapid Healing", high=1, flag=True, seldom=True),
    "hardened": Field("Hardened", high=6, seldom=True, means="the levels on its DR"),
    "speed": Field("Speed", high=100_000, seldom=True, overrides=True, hundredths=True),
    "move": Field("Move", seldom=True, overrides=True),
    "dodge": Field("Dodge", seldom=True, overrides=True),
    "fright": Field(
        "Fright Check modifier", -limits.MODIFIER, limits.MODIFIER, seldom=True, means="for those who meet it"
    ),
}
CONTROL = "control"
LISTS = {SKILL: SKILLS, CONTROL: Listing("self-control number", '"fear of water"=12', limits.CONTROLS), ATTACK: ATTACKS}
ATTRIBUTES = ("st", "dx", "iq", "ht", "will", "per", "qn")
# Each pool's attribute, and the character points that one point of it costs.
POOLS = {"hp": ("st", 2), "fp": ("ht", 3), "qp": ("qn", 5), "sp": ("will", 2)}


def pools(c: Hero) -> dict[str, Pool]:
    return {
        "hp": Pool(c.hp, c.max_hp),
        "fp": Pool(c.fp, c.max_fp),
        "qp": Pool(c.qp, c.max_qp),
        "sp": Pool(c.sp, c.max_sp),
        "lsp": Pool(c.lsp, None),
    }


def is_hurt(c: Hero) -> bool:
    """Whether rest would do them any good."""
    return any(now != c.ceiling(name, maximum or 0) for name, (now, maximum) in pools(c).items())


def floor(c: Hero, pool: str) -> int | None:
    if pool == "fp":
        return -c.max_fp
    return None if (pool == "hp" and c.max_hp) or (pool == "sp" and c.whole_sp) else 0


def _maximum(c: Hero, pool: str) -> int:
    bought = c.bought.get(pool, 0)
    return 0 if bought is None else max(0, int(getattr(c, POOLS[pool][0])) + bought)


def stored(c: Hero) -> dict[str, int]:
    """The maxima and the derived values that do not simply follow the attributes."""
    return {pool: _maximum(c, pool) for pool, bought in c.bought.items() if bought != 0} | c.overrides


def _write(c: Hero, values: dict[str, int]) -> None:
    if "dr" in values:
        c.dr_at = {}
    for key, value in values.items():
        if key.startswith("dr-"):
            c.dr_at[key.removeprefix("dr-")] = value
        elif FIELDS[key].overrides:
            c.overrides = {name: own for name, own in (c.overrides | {key: value}).items() if own != AUTO}
        elif key not in POOLS:
            setattr(c, key.replace("-", "_"), value)
    for pool, (attribute, _) in POOLS.items():
        if pool in values:
            c.bought[pool] = values[pool] - getattr(c, attribute) if values[pool] else None


def join(c: Hero, event: CharacterAdded, number: int, trace: Trace | None) -> None:
    c.join(event.name, event.npc, number)
    _resize(c, event.sheet)
    for pool in sorted(event.pools, key=lambda pool: pool != "lsp"):
        _put(c, pool, event.pools[pool], None)
    c.mind_fp()


def edit(c: Hero, event: SheetEdited, number: int, trace: Trace | None) -> None:
    row = c.sp_row()
    _resize(c, event.sheet)
    c.fp_count = min(c.fp_count, c.fp_pace() - 1)
    recount(c, row)


def _resize(c: Hero, values: dict[str, int]) -> None:
    """Each pool moves by as much as its maximum moves."""
    before = pools(c)
    _write(c, values)
    c.max_hp, c.max_fp, c.max_qp, c.whole_sp = (_maximum(c, pool) for pool in POOLS)
    if not c.max_hp:
        c.drop("death", "healing", "knockdown", "consciousness")
    if not c.whole_sp:
        c.lsp, c.half_paid = 0, False
        stability.end_crisis(c)
        c.drop("breaking", "stability", "lsp")
    c.max_sp = max(0, c.whole_sp - c.lsp)
    for pool in POOLS:
        now, maximum = before[pool]
        _put(c, pool, now + getattr(c, f"max_{pool}") - (maximum or 0), None)


def _put(c: Hero, pool: str, value: int, trace: Trace | None) -> None:
    """Gives a pool a value, within its bounds."""
    if pool == "lsp":
        stability.set_lsp(c, max(0, value), trace)
        return
    low = floor(c, pool)
    value = min(value if low is None else max(low, value), getattr(c, f"max_{pool}"))
    if pool == "sp":
        stability.raise_to(c, value)
    else:
        setattr(c, pool, value)


def heal(c: Hero, event: Healed, number: int, trace: Trace | None) -> None:
    row = c.sp_row()
    _put(c, event.pool, getattr(c, event.pool) + (-event.amount if event.pool == "lsp" else event.amount), trace)
    recount(c, row)


def set_pool(c: Hero, event: PoolSet, number: int, trace: Trace | None) -> None:
    row = c.sp_row()
    _put(c, event.pool, event.to, trace)
    if trace and event.pool == "hp" and c.hp <= -c.max_hp < 0 and not c.dead:
        deadly = "That HP is deadly for {names}, but `set` calls for no death roll:"
        trace.notices.append(Notice(deadly, ("kill", WHO), " ends it."))
    recount(c, row)


def set_rule(c: Hero, event: RuleSet, number: int, trace: Trace | None) -> None:
    match event.name:
        case "sp-cap":
            c.sp_cap = None if event.value == "none" else int(event.value)
        case "rule-of-14":
            c.cap_at_13 = event.value == "cap"
        case "crisis-recovery":
            c.crisis_recovery = event.value
        case "dread":
            c.dread_stops_all = event.value == "all"
        case "fp-every":
            c.fp_every = parse_duration(event.value)
            c.fp_count = min(c.fp_count, c.fp_pace() - 1)
        case "qp-every":
            c.qp_every = parse_duration(event.value)
            c.qp_count = min(c.qp_count, c.qp_every - 1)
        case "sp-every":
            c.sp_every = parse_duration(event.value)
            c.sp_count = min(c.sp_count, c.sp_every - 1) if c.sp > 0 else c.sp_count


def begin_edition(c: Hero, event: EditionBegun, number: int, trace: Trace | None) -> None:
    c.recovery_edition = event.edition
    c.mind_fp()


def over_the_limit(before: Hero, event: CharacterAdded | SheetEdited) -> Refusal | None:
    """Checks the limits that the event touches."""
    if event.npc if isinstance(event, CharacterAdded) else before.npc:
        return None
    _write(after := replace(before, bought=dict(before.bought), dr_at={}), event.sheet)
    hint = "The GM can waive the limit, on the record, with --force."
    name = event.name if isinstance(event, CharacterAdded) else before.name
    if after.fearlessness > 4 and after.fearlessness != before.fearlessness:
        return Refusal(f"{name} has Fearlessness {after.fearlessness}, and it goes up to 4.", hint)
    for pool, (attribute, _) in POOLS.items():
        bought, score = after.bought.get(pool) or 0, getattr(after, attribute)
        changed = bought != before.bought.get(pool, 0)
        if pool == "sp":
            if changed and after.sp_cap is not None and bought > after.sp_cap:
                return Refusal(f"{name} buys {bought} SP, and the sp-cap is {after.sp_cap}.", hint)
        elif (changed or score != getattr(before, attribute)) and abs(bought) > (limit := 3 * score // 10):
            allowed = f"{attribute.upper()} {score} allows {score - limit} to {score + limit}"
            return Refusal(f"{name} has {score + bought} {pool.upper()}, and {allowed}.", hint)
    return None


def basic_speed(c: Hero) -> float:
    return c.overrides["speed"] / 100 if "speed" in c.overrides else (c.dx + c.per) / 4


def speed(c: Hero) -> float:
    return max(0.0, round(basic_speed(c) + c.mod("speed"), 2)) if c.conditions else basic_speed(c)


def initiative(c: Hero) -> tuple[float, ...]:
    return speed(c), c.dx


def move_and_dodge(c: Hero) -> tuple[int, int]:
    """Before any condition."""
    move, dodge = c.overrides.get("move", c.ht // 2), c.overrides.get("dodge", int(basic_speed(c)) + 3)
    for state in (harm.hp_state(c), harm.fp_state(c)):
        if state:
            move, dodge = -(-move // 2), -(-dodge // 2)
    return move, dodge


def base_skills(c: Hero) -> dict[str, int]:
    return {"bsm": (c.dx + c.ht) // 2, "bsr": (c.dx + c.per) // 2}


def _points_spent(c: Hero) -> dict[str, int]:
    return {pool: (_maximum(c, pool) - getattr(c, base)) * cost for pool, (base, cost) in POOLS.items()}


def sheet(c: Hero) -> Sheet:
    move, dodge = move_and_dodge(c)
    dr = ",".join([str(c.dr), *(f"{part}={value}" for part, value in c.dr_at.items())])
    return Sheet(
        c.name,
        c.npc,
        attributes={key: getattr(c, key) for key in ATTRIBUTES},
        traits={
            "fearlessness": c.fearlessness,
            "combat_reflexes": bool(c.combat_reflexes),
            "dr": dr if c.dr_at else c.dr,
            "tolerance": damage.TOLERANCES[c.tolerance],
            "high_pain_threshold": bool(c.high_pain_threshold),
            "hard_to_kill": c.hard_to_kill,
            "hard_to_subdue": c.hard_to_subdue,
            "fit": c.fit,
            "rapid_healing": bool(c.rapid_healing),
            "hardened": c.hardened,
            "fright": c.fright,
        },
        derived={
            "speed": speed(c),
            "move": max(0, move + c.mod("move")),
            "dodge": dodge + c.mod("dodge") + c.mod("speed"),
            **base_skills(c),
        },
        pools=pools(c),
        points={} if c.npc else _points_spent(c),
    )
