"""The `gurps` rules, gathered behind the interface of a game system."""

from pathlib import Path

from msgspec.structs import asdict

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules.actions import Odds
from tracker.rules.character import Status
from tracker.rules.clock import DAY, HOUR, duration
from tracker.rules.hints import Hint, Notice, hint
from tracker.rules.limits import folded
from tracker.rules.sheets import SheetFile
from tracker.rules.system import Band, GameSystem
from tracker.systems.gurps import actions, fight, forecast, harm, recovery, sheet, stability
from tracker.systems.gurps import events as own
from tracker.systems.gurps.character import ACTIVITIES, MENDED, Hero

SHAKEN = "to fear, self-control, focus, skills, influence and steady hands; Will is halved against intrusion"
HALVED = "Move and Dodge are halved"
# The commonest events, which a long correction would otherwise try against every case.
NEVER_REFUSED = {own.Frightened, own.Injured, own.Attacked, own.Lost, own.Indulged, own.RolledInEarnest, ev.Healed}


class Gurps(GameSystem[Hero]):
    name = "gurps"
    edition = MENDED
    state = Hero
    fields = sheet.FIELDS
    pool_names = ("hp", "fp", "qp", "sp", "lsp")
    modifiable = ("fright", "dodge", "move", "dr", "skill", *sheet.ATTRIBUTES)
    rolls = own.ROLL_NAMES
    lapsing = ("crisis",)
    periodic = {"stability": DAY, "lsp": DAY, "healing": DAY, "survival": recovery.HALF_HOUR}
    memory = DAY
    removable = ("afflicted", "fugue", "lasting-damage", "mortally-wounded", "dead")
    settings = {
        "sp-cap": ("none", "N"),
        "rule-of-14": ("cap", "fail-only"),
        "crisis-recovery": ("daily", "relaxing", "anytime"),
        "dread": ("all", "stability"),
    }
    meanings = {
        "shock": ("Mental Shock", f"-3 {SHAKEN}"),
        "crisis": ("Crisis", f"-8 {SHAKEN}"),
        "breaking-point": ("Breaking Point", "as Crisis, and SP returns only by a daily roll"),
        "afflicted": ("afflicted", "until SP is above 0"),
        "fugue": ("fugue", "does nothing, until SP is above 0 or they strain"),
        "lasting-damage": ("lasting damage", "stays until the GM removes it"),
        "reeling": ("reeling", f"HP below a third: {HALVED}"),
        "collapsing": ("collapsing", f"HP at 0 or less: {HALVED}"),
        "mortally-wounded": (
            "mortally wounded",
            "no healing rolls, and a survival roll each half hour, until it is treated",
        ),
        "dead": ("dead", "recovers nothing and owes no rolls"),
        "tired": ("tired", f"FP below a third: ST, {HALVED}"),
        "exhausted": ("exhausted", f"FP at 0 or less: ST, {HALVED}, and each FP lost costs 1 HP"),
        "unconscious": ("unconscious", "until FP is above 0, which returns as in a rest"),
        "resting": ("resting", ""),
        "fighting": ("fighting", ""),
        "dread": ("in a place of dread", ""),
    }
    from_pools = ("shock", "crisis", "breaking-point", "reeling", "collapsing", "tired", "exhausted", "unconscious")
    activities = ACTIVITIES
    labels = {key: key.upper() for key in ("st", "dx", "iq", "ht", "qn", "dr", "bsm", "bsr")}
    own_rules, own_actions, groups = actions.RULES, actions.ACTIONS, actions.GROUPS
    sheet_files = "GCS and GCA5 sheets, Foundry actors, stat blocks"
    story = Path(__file__).with_name("story.txt")

    advance = staticmethod(recovery.advance)
    pools = staticmethod(sheet.pools)
    floor = staticmethod(sheet.floor)
    initiative = staticmethod(sheet.initiative)
    why_out = staticmethod(harm.why_out)
    sheet = staticmethod(sheet.sheet)

    def levels(self, c: Hero) -> tuple[int, ...]:
        return c.hp, c.fp, c.qp, c.sp, c.lsp, c.max_hp, c.max_fp, c.max_qp, c.max_sp, c.whole_sp, c.fainted

    def pool_states(self, c: Hero) -> list[str]:
        return [*filter(None, (stability.state(c), harm.hp_state(c), harm.fp_state(c)))]

    def with_defaults(self, cls: type[ev.Event], values: ev.Values) -> ev.Values:
        if cls is ev.ConditionAdded and not values.get("mods"):
            return {**values, "mods": fight.CONDITIONS.get(folded(str(values.get("name"))), {})}
        return values

    def sparing(self, event: ev.Event, hidden: tuple[int, ...]) -> ev.Event:
        # The version is the same whether or not there is anything to spare, or it would tell.
        match event:
            case own.Tested():
                return own.CheckChosen(**asdict(event))
            case own.FugueEntered():
                return own.FugueChosen(hidden)
        return super().sparing(event, hidden)

    def in_a_fight(self, c: Hero) -> dict[str, int]:
        derived = sheet.sheet(c).derived
        shock = {"wound shock": -c.wound_shock} if c.wound_shock else {}
        return {"Dodge": int(derived["dodge"]), "Move": int(derived["move"]), **shock}

    def bands(self, pool: str, maximum: int) -> list[Band]:
        names = {"sp": ("Shock", "Crisis"), "hp": ("reeling", "collapsing"), "fp": ("tired", "exhausted")}.get(pool)
        return [Band(names[0], (maximum - 1) // 3), Band(names[1], 0)] if names else []

    def validate(self, event: ev.Event) -> None:
        super().validate(event)
        match event:
            case own.Tested(check=check, target=int()) | own.CheckCalled(check=check, target=int()) if (
                check in own.AGAINST_THE_SHEET
            ):
                raise Refusal(
                    f"A check of {check} is against the sheet, and takes no target.", "Use --mod to adjust it."
                )
            case own.Tested(check=check, target=None) | own.CheckCalled(check=check, target=None) if (
                check not in own.AGAINST_THE_SHEET
            ):
                raise Refusal(f"A {check} check needs its target.", f"Give it after the kind: `check WHO {check} 12`.")
            case own.Rolled(check=check, die=die) if (check == "breaking") != (die is not None):
                raise Refusal("Only a Breaking Point roll has one more die.", "Give --die with --kind breaking alone.")
            case own.Waived(str(check)):
                self.known("kind of roll", check, self.rolls)

    def objection(self, c: Hero, event: ev.Event) -> Refusal | None:
        if type(event) in NEVER_REFUSED:
            return None
        match event:
            case own.Rested():
                way_out = "Nobody can rest until their battle is over."
                return Refusal(f"{c.name} is fighting.", way_out) if "fighting" in c.marks else None
            case own.Killed() if c.dead:
                return Refusal(f"{c.name} is dead already.", "`condition remove` takes that back.")
            case own.Spent(amount=amount, pool="qp") | own.SpellCast(amount=amount) if amount > c.qp:
                return Refusal(f"{c.name} has {c.qp} QP, and cannot spend {amount}.", "`lose` takes what is there.")
            case own.DreadLeft() if "dread" not in c.marks:
                return Refusal(f"{c.name} is not in a place of dread.", "`dread enter` takes them into one.")
            case own.FugueEntered() | own.Strained() if not c.sp_row():
                return Refusal(f"{c.name} is not in Crisis.", f"`{event.kind}` is for SP of 0 or less.")
            case own.Waived(check) if not any(check in (None, rolls.check) for rolls in c.owed):
                return Refusal(f"{c.name} owes no {f'{check} ' if check else ''}rolls.", "`status` shows what is owed.")
            case ev.SheetImported():
                return self.objection(c, event.as_edit())
            case ev.CharacterAdded(force=False) | ev.SheetEdited(force=False):
                return sheet.over_the_limit(c, self.copy(c), event)
            case ev.PoolSet("lsp", to) if to and not c.whole_sp:
                return Refusal(f"{c.name} has no SP, and so no LSP.", "`character edit --sp` gives them some.")
        return super().objection(c, event)

    def rest_needed(self, c: Hero) -> dict[str, str]:
        return forecast.rest_needed(self.copy(c))

    def odds(self, c: Hero, event: ev.Event) -> Odds:
        assert isinstance(event, own.Frightened)
        return forecast.odds(c, event, self.copy)

    def advice(self, c: Hero, event: ev.Event) -> list[Notice]:
        if isinstance(event, ev.Waited) and event.seconds >= HOUR and not c.dead:
            awake = event.seconds - max(0, c.rest_until - c.time)
            if awake >= HOUR and self.rest_needed(c):
                return [Notice(f"Hurt, and not resting for {duration(awake)}: {{names}}. Only `rest` heals.")]
        return super().advice(c, event)

    def settle_hint(self, status: Status) -> Hint:
        if "crisis" in status.owed:
            return hint(("roll", status.name), ", or ", ("fugue", status.name), " to do nothing")
        return super().settle_hint(status)

    def stored_sheet(self, c: Hero) -> dict[str, int]:
        return super().stored_sheet(c) | sheet.bought_maxima(c)

    def read_sheets(self, text: str, file: str) -> SheetFile | None:
        from tracker.systems.gurps.files import read

        return read(text, file)

    def read_stat_blocks(self, text: str, file: str) -> SheetFile | None:
        from tracker.systems.gurps.files.stat_blocks import read_stat_blocks

        return read_stat_blocks(text, file)

    def counted(self, c: Hero, check: str) -> int:
        if check == "survival":
            return c.time - c.dying[0] if c.dying else 0
        return {"stability": c.sp_count, "lsp": c.lsp_count, "healing": c.hp_count}[check]
