"""The `gurps` rules, gathered behind the interface of a game system."""

from collections.abc import Sequence
from pathlib import Path

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules.clock import DAY, HOUR, duration
from tracker.rules.hints import Notice
from tracker.rules.pool_events import Moved
from tracker.rules.repeat_events import REPEAT
from tracker.rules.system import GameSystem, RollKind, SheetReaders, State
from tracker.rules.thresholds import Threshold
from tracker.rules.words import either
from tracker.systems.gurps import actions, checks, forecast, harm, recovery, repeats, sheet, stability
from tracker.systems.gurps import events as own
from tracker.systems.gurps.character import MENDED, Hero
lazy from tracker.systems.gurps import files
lazy from tracker.systems.gurps.files.stat_blocks import read_stat_blocks

SHAKEN = "to fear, self-control, focus, skills, influence and steady hands; Will is halved against intrusion"
HALVED = "Move and Dodge are halved"
# The commonest events, which a long correction would otherwise try against every case.
NEVER_REFUSED = {own.Frightened, own.Injured, own.Attacked, own.Lost, own.Indulged, own.RolledV2, ev.Healed}
# The pools of the game's own that each of these commands is for.
MOVED = {"spend": ("fp", "qp"), "lose": ("sp", "fp", "qp"), "gain": ("hp", "fp", "qp", "sp")}
TIMED = {"stability": DAY, "lsp": DAY, "healing": DAY, "survival": recovery.HALF_HOUR}


class Gurps(GameSystem[Hero]):
    name = "gurps"
    edition = MENDED
    state = Hero
    fields, lists = sheet.FIELDS, sheet.LISTS
    pool_names = ("hp", "fp", "qp", "sp", "lsp")
    modifiable = ("speed", "dodge", "move", "dr", "skill", *sheet.ATTRIBUTES, *own.ROLL_NAMES, REPEAT)
    rolls = {name: RollKind(title, TIMED.get(name, 0)) for name, title in own.ROLL_NAMES.items()} | {
        "crisis": RollKind(own.ROLL_NAMES["crisis"], lapses=True, instead=("fugue", "to do nothing"))
    }
    memory = DAY
    house_rules = {
        "sp-cap": ("none", "N"),
        "rule-of-14": ("cap", "fail-only"),
        "crisis-recovery": ("daily", "relaxing", "anytime"),
        "dread": ("all", "stability"),
        **{f"{pool}-every": ("10m", "DURATION") for pool in ("fp", "qp", "sp")},
    }
    states = {
        "shock": State("Mental Shock", f"-3 {SHAKEN}", "from pools"),
        "crisis": State("Crisis", f"-8 {SHAKEN}", "from pools"),
        "breaking-point": State("Breaking Point", "as Crisis, and SP returns only by a daily roll", "from pools"),
        "afflicted": State("afflicted", "until SP is above 0"),
        "fugue": State("fugue", "does nothing, until SP is above 0 or they strain"),
        "lasting-damage": State("lasting damage", "stays until the GM removes it"),
        "reeling": State("reeling", f"HP below a third: {HALVED}", "from pools"),
        "collapsing": State("collapsing", f"HP at 0 or less: {HALVED}", "from pools"),
        "mortally-wounded": State(
            "mortally wounded", "no healing rolls, and a survival roll each half hour, until it is treated"
        ),
        "dead": State("dead", "recovers nothing and owes no rolls"),
        "tired": State("tired", f"FP below a third: ST, {HALVED}", "from pools"),
        "exhausted": State("exhausted", f"FP at 0 or less: ST, {HALVED}, and each FP lost costs 1 HP", "from pools"),
        "unconscious": State("unconscious", "until FP is above 0, which returns as in a rest", "from pools"),
        "resting": State("resting", kind="activity"),
        "fighting": State("fighting", kind="activity"),
        "dread": State("in a place of dread", kind="activity"),
    }
    labels = {key: key.upper() for key in ("st", "dx", "iq", "ht", "qn", "dr", "bsm", "bsr")}
    own_rules, own_actions, groups = actions.RULES, actions.ACTIONS, actions.GROUPS
    readers = SheetReaders(
        "GCS and GCA5 sheets, Foundry actors, stat blocks",
        lambda text, file: files.read(text, file),
        lambda text, file: read_stat_blocks(text, file),
    )
    story = Path(__file__).with_name("story.txt")

    repeatable = MOVED["gain"]

    advance = staticmethod(recovery.advance)
    move = staticmethod(repeats.move)
    resistance = staticmethod(repeats.resistance)
    check_in_full = staticmethod(repeats.check_in_full)
    resists = staticmethod(repeats.resists)
    pools = staticmethod(sheet.pools)
    floor = staticmethod(sheet.floor)
    initiative = staticmethod(sheet.initiative)
    why_out = staticmethod(harm.why_out)
    rest_needed = staticmethod(forecast.rest_needed)
    stored_sheet = staticmethod(sheet.stored)
    sheet = staticmethod(sheet.sheet)

    def levels(self, c: Hero) -> dict[str, int]:

        return {
            "hp": c.hp,
            "fp": c.fp,
            "qp": c.qp,
            "sp": c.sp,
            "lsp": c.lsp,
            "max_hp": c.max_hp,
            "max_fp": c.max_fp,
            "max_qp": c.max_qp,
            "max_sp": c.whole_sp,
            "is_out": c.fainted,
        }

    def pool_states(self, c: Hero) -> list[str]:
        # `stats` asks at every change, and most of the time all is well.
        if 3 * c.sp >= c.max_sp > 0 and 3 * c.hp >= c.max_hp > 0 and 3 * c.fp >= c.max_fp > 0:
            return []
        return [*filter(None, (stability.state(c), harm.hp_state(c), harm.fp_state(c)))]

    def thresholds(self, pool: str) -> Sequence[Threshold]:
        return {"sp": stability.STATES[:2], "hp": harm.HP_STATES, "fp": harm.FP_STATES[:2]}.get(pool, ())

    def halts_recovery(self, c: Hero) -> bool:
        return "dread" in c.marks and c.dread_stops_all

    def scores(self, c: Hero) -> dict[str, int]:
        return {key: getattr(c, key) for key in (*sheet.ATTRIBUTES, "fearlessness")}

    def scores_to_roll(self) -> list[str]:
        return list(own.CHECKS)

    def counted(self, c: Hero, check: str) -> int:
        if check == "survival":
            return c.time - c.dying[0] if c.dying else 0
        return {"stability": c.sp_count, "lsp": c.lsp_count, "healing": c.hp_count}[check]

    def in_a_fight(self, c: Hero) -> dict[str, int]:
        derived = sheet.sheet(c).derived
        shock = {"wound shock": -c.wound_shock} if c.wound_shock else {}
        return {"Dodge": int(derived["dodge"]), "Move": int(derived["move"]), **shock}

    def validate(self, event: ev.Event) -> None:
        if isinstance(event, own.Tested | own.CheckCalled):
            check = event.check
            if check not in own.WITH_A_TARGET and event.target is not None:
                raise Refusal(
                    f"A check of {check} is against the sheet, and takes no target.", "Use --mod to adjust it."
                )
            if check in own.WITH_A_TARGET and event.target is None:
                raise Refusal(f"A {check} check needs its target.", f"Give it after the kind: `check WHO {check} 12`.")
            if event.focused and check not in own.FOCUSED:
                raise Refusal(f"A check of {check} cannot be focused.", "--focused is for iq and per.")
        elif isinstance(event, Moved) and event.pool in self.pool_names and event.pool not in MOVED[event.kind]:
            hint = f"Use {either([*MOVED[event.kind], 'an own pool'])}. `injure` takes HP, and `scar` gives LSP."
            raise Refusal(f"`{event.kind}` knows no pool {event.pool!r}.", hint)
        elif isinstance(event, own.Rolled) and (event.check == "breaking") != (event.die is not None):
            raise Refusal("Only a Breaking Point roll has one more die.", "Give --die with --kind breaking alone.")

    def objection(self, c: Hero, event: ev.Event) -> Refusal | None:
        if type(event) in NEVER_REFUSED:
            return None
        match event:
            case own.Spent(amount=amount, pool="qp") | own.SpellCast(amount=amount) if amount > c.qp:
                return Refusal(f"{c.name} has {c.qp} QP, and cannot spend {amount}.", "`lose` takes what is there.")
            case own.Tested(check=check) | own.CheckCalled(check=check) if check not in own.CHECKS:
                return None if checks.is_on_the_sheet(c, check) else checks.lacking(c, check)
            case own.DreadLeft() if "dread" not in c.marks:
                return Refusal(f"{c.name} is not in a place of dread.", "`dread enter` takes them into one.")
            case own.FugueEntered() | own.Strained() if not c.sp_row():
                return Refusal(f"{c.name} is not in Crisis.", f"`{event.kind}` is for SP of 0 or less.")
            case ev.CharacterAdded(force=False) | ev.SheetEdited(force=False):
                return sheet.over_the_limit(c, event)
            case ev.PoolSet("lsp", to) if to and not c.whole_sp:
                return Refusal(f"{c.name} has no SP, and so no LSP.", "`character edit --sp` gives them some.")
        return None

    def advice(self, c: Hero, event: ev.Event) -> list[Notice]:
        if isinstance(event, ev.Waited) and event.seconds >= HOUR and not c.dead:
            awake = event.seconds - max(0, c.rest_until - c.time)
            if awake >= HOUR and sheet.is_hurt(c):
                return [Notice(f"Hurt, and not resting for {duration(awake)}: {{names}}. Only `rest` heals.")]
        return []
