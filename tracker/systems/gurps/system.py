"""The `gurps` rules, gathered behind the interface of a game system."""

from random import Random

from tracker.errors import Refusal
from tracker.rules import dice as rolling
from tracker.rules import events as ev
from tracker.rules.character import Owed, Status
from tracker.rules.clock import HOUR, duration
from tracker.rules.inputs import quoted
from tracker.rules.system import Band, GameSystem, Odds
from tracker.rules.trace import Trace
from tracker.systems.gurps import events as own
from tracker.systems.gurps import forecast, fright, harm, owed, recovery, sheet, stability
from tracker.systems.gurps.character import Hero

SHAKEN = "to fear, self-control, focus, skills, influence and steady hands; Will is halved against intrusion"
HALVED = "Move and Dodge are halved"


def set_rule(c: Hero, event: ev.RuleSet, number: int, trace: Trace | None) -> None:
    match event.name:
        case "sp-cap":
            c.sp_cap = None if event.value == "none" else int(event.value)
        case "rule-of-14":
            c.cap_at_13 = event.value == "cap"
        case "crisis-recovery":
            c.crisis_needs_rest = event.value == "relaxing"
        case "dread":
            c.dread_stops_all = event.value == "all"


class Gurps(GameSystem[Hero]):
    name = "gurps"
    state = Hero
    fields = sheet.FIELDS
    pool_names = ("hp", "fp", "qp", "sp", "lsp")
    modifiable = ("fright", "dodge", "move")
    rolls = own.ROLL_NAMES
    lapsing = ("crisis",)
    daily = ("stability", "lsp", "healing")
    removable = ("afflicted", "fugue", "lasting-damage", "mortally-wounded", "dead")
    settings = {
        "sp-cap": ("none", "N"),
        "rule-of-14": ("cap", "fail-only"),
        "crisis-recovery": ("relaxing", "anytime"),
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
        "mortally-wounded": ("mortally wounded", "stays until the GM removes it"),
        "dead": ("dead", "recovers nothing and owes no rolls"),
        "tired": ("tired", f"FP below a third: {HALVED}"),
        "exhausted": ("exhausted", f"FP at 0 or less: {HALVED}, and each FP lost costs 1 HP"),
        "unconscious": ("unconscious", "FP is at minus its maximum"),
        "resting": ("resting", ""),
        "fighting": ("fighting", ""),
        "dread": ("in a place of dread", ""),
    }
    from_pools = ("shock", "crisis", "breaking-point", "reeling", "collapsing", "tired", "exhausted", "unconscious")
    own_rules = {
        ev.CharacterAdded: sheet.join,
        ev.SheetEdited: sheet.edit,
        ev.Healed: sheet.heal,
        ev.PoolSet: sheet.set_pool,
        ev.RuleSet: set_rule,
        own.Frightened: fright.fright,
        own.Tested: fright.test,
        own.Strained: fright.strain,
        own.FugueEntered: fright.fugue,
        own.Injured: harm.injure,
        own.Spent: harm.lose,
        own.Lost: harm.lose,
        own.Scarred: harm.scar,
        own.BattleStarted: harm.start_battle,
        own.BattleEnded: harm.end_battle,
        own.DreadEntered: harm.enter_dread,
        own.DreadLeft: harm.leave_dread,
        own.Rested: recovery.rest,
        own.Indulged: recovery.indulge,
        own.Rolled: owed.settle,
        own.Waived: owed.waive,
    }

    advance = staticmethod(recovery.advance)
    pools = staticmethod(sheet.pools)
    floor = staticmethod(sheet.floor)
    sheet = staticmethod(sheet.sheet)

    def pool_states(self, c: Hero) -> list[str]:
        return [state for state in (stability.state(c), harm.hp_state(c), harm.fp_state(c)) if state]

    def initiative(self, c: Hero) -> tuple[float, ...]:
        return sheet.speed(c), c.dx

    def bands(self, pool: str, maximum: int) -> list[Band]:
        names = {"sp": ("Shock", "Crisis"), "hp": ("reeling", "collapsing"), "fp": ("tired", "exhausted")}.get(pool)
        return [Band(names[0], (maximum - 1) // 3), Band(names[1], 0)] if names else []

    def validate(self, event: ev.Event) -> None:
        super().validate(event)
        match event:
            case own.Tested(check="intrusion", target=int()):
                raise Refusal("An intrusion check is against Will, and takes no target.", "Use --mod to adjust it.")
            case own.Tested(check=check, target=None) if check != "intrusion":
                raise Refusal(f"A {check} check needs its target.", f"Give it after the kind: `check WHO {check} 12`.")
            case own.Rolled(check=check, die=die) if (check == "breaking") != (die is not None):
                raise Refusal("Only a Breaking Point roll has one more die.", "Give --die with --kind breaking alone.")
            case own.Waived(str(check)):
                self.known("kind of roll", check, self.rolls)

    def objection(self, c: Hero, event: ev.Event) -> Refusal | None:
        match event:
            case own.Frightened() | own.Injured():
                return None
            case own.Spent(amount=amount, pool="qp") if amount > c.qp:
                return Refusal(f"{c.name} has {c.qp} QP, and cannot spend {amount}.", "`lose` takes what is there.")
            case own.Rested() | own.BattleStarted() if "fighting" in c.marks:
                return Refusal(f"{c.name} is fighting.", "`battle end` ends that battle first.")
            case own.BattleEnded() if "fighting" not in c.marks:
                return Refusal(f"{c.name} is not fighting.", "`battle start` begins a battle.")
            case own.DreadLeft() if "dread" not in c.marks:
                return Refusal(f"{c.name} is not in a place of dread.", "`dread enter` takes them into one.")
            case own.FugueEntered() | own.Strained() if not c.sp_row():
                return Refusal(f"{c.name} is not in Crisis.", f"`{event.kind}` is for SP of 0 or less.")
            case own.Waived(check) if not any(check in (None, rolls.check) for rolls in c.owed):
                return Refusal(f"{c.name} owes no {f'{check} ' if check else ''}rolls.", "`status` shows what is owed.")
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

    def advice(self, c: Hero, event: ev.Event) -> list[str]:
        if isinstance(event, ev.SessionEnded) and "fighting" in c.marks:
            return ["A battle is still open for {names}: `battle end` closes it."]
        if isinstance(event, ev.Waited) and event.seconds >= HOUR and not c.dead:
            awake = event.seconds - max(0, c.rest_until - c.time)
            if awake >= HOUR and self.rest_needed(c):
                return [f"Hurt, and not resting for {duration(awake)}: {{names}}. Only `rest` heals."]
        return []

    def settle_hint(self, status: Status) -> str:
        fugue = f", or `fugue {quoted(status.name)}` to do nothing" if "crisis" in status.owed else ""
        return super().settle_hint(status) + fugue

    def result(self, owed: Owed, dice: Random, roll: int | None, die: int | None, mod: int) -> ev.Event:
        given = rolling.check(dice, roll) | {"check": owed.check, "cause": owed.cause, "mod": mod, "die": die}
        if owed.check == "breaking" and die is None:
            given |= {"die": dice.randint(1, 6), "die_generated": True}
        return self.event("roll", given)

    def counted(self, c: Hero, check: str) -> int:
        return {"stability": c.sp_count, "lsp": c.lsp_count, "healing": c.hp_count}[check]
