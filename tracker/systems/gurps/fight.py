"""A battle: its start and end, each turn with the rolls that it calls for, and the conditions that those give."""

from tracker.rules import turns
from tracker.rules.character import Condition
from tracker.rules.clock import MINUTE
from tracker.rules.events import Values
from tracker.rules.limits import folded
from tracker.rules.trace import Trace
from tracker.systems.gurps import harm, sheet, stability, wounds
from tracker.systems.gurps.character import MENDED, Hero
from tracker.systems.gurps.events import BattleEnded
from tracker.systems.gurps.recovery import disturb

# The conditions that the rules know by name, with their modifiers.
CONDITIONS = {"stunned": {"dodge": -4}, "prone": {"dodge": -3}, "knocked-out": {}}


def usual_modifiers(values: Values) -> Values:
    return values if values.get("mods") else {**values, "mods": CONDITIONS.get(folded(str(values.get("name"))), {})}


def start_battle(c: Hero, event: turns.BattleStarted, number: int, trace: Trace | None) -> None:
    turns.start_battle(c, event, number, trace)
    disturb(c, trace)


def end_battle(c: Hero, event: BattleEnded, number: int, trace: Trace | None) -> None:
    disturb(c, trace)
    injured, major = c.injury > 0, c.major_wound > 0
    pays = not c.dead or c.edition < MENDED
    if trace and trace.wordy and c.whole_sp and pays:
        trace.term("battle", 1)
        trace.term("injured", int(injured), c.injury)
        trace.term("major wound", int(major), c.major_wound)
        trace.term("GM", event.extra)
    if c.in_turns:
        c.conditions.pop("stunned", None)
        c.conditions.pop("prone", None)
        c.drop("knockdown", "consciousness", "stun")
    turns.end_battle(c, event, number, trace)
    c.injury = c.major_wound = c.wounds = c.wound_shock = 0
    if pays:
        stability.lose(c, 1 + injured + major + event.extra, number, trace)


def take_turn(c: Hero, event: turns.TurnTaken, number: int, trace: Trace | None) -> None:
    turns.begin_turn(c, event, number, sheet.initiative(c))
    c.wound_shock, c.wounds = 0 if c.high_pain_threshold else wounds.shock(c, c.wounds), 0
    if not c.in_turns or harm.why_out(c):
        return
    if stunned := c.conditions.get("stunned"):
        c.owe("stun", number, through=stunned.source)
        if trace:
            trace.remark("stunned", stunned.source)
        return
    if c.sp_row() and "fugue" not in c.marks:
        c.owe("crisis", number)
    if c.hp <= 0 < c.max_hp:
        c.owe("consciousness", number, mod=-(-c.hp // c.max_hp))


def end_round(c: Hero, event: turns.RoundEnded, number: int, trace: Trace | None) -> None:
    turns.end_round(c, event, number, trace)
    c.wounds = c.wound_shock = 0


def knock_down(c: Hero, out: bool, number: int) -> None:
    for name in ("knocked-out" if out else "stunned", "prone"):
        until = c.time + 15 * MINUTE if name == "knocked-out" and c.hp > 0 else None
        c.conditions[name] = Condition(name, dict(CONDITIONS[name]), until, number)
    if out:
        c.knocked_out = number
