"""The whole of the `prime` system. Its rulebook gives no dice and no natural healing, so neither is here."""

from pathlib import Path
from typing import Annotated

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import turns
from tracker.rules.actions import Action, Rule
from tracker.rules.character import Character, Pool, Sheet
from tracker.rules.inputs import Input
from tracker.rules.limits import SCORE
from tracker.rules.sheets import Field
from tracker.rules.system import GameSystem, State
from tracker.rules.thresholds import Threshold, at_zero
from tracker.rules.trace import Trace

STATS = {
    "str": "Strength",
    "phys": "Physique",
    "agi": "Agility",
    "dex": "Dexterity",
    "wits": "Wits",
    "comp": "Composure",
    "per": "Perception",
    "pres": "Presence",
}
FIELDS = {key: Field(label, low=-SCORE) for key, label in STATS.items()} | {
    "armor-guard": Field("Armor Guard", low=-SCORE, aliases=("Armour Guard",)),
    "armor-prot": Field("Armor Prot", low=-SCORE, aliases=("Armor Protection", "Armour Prot", "Armour Protection")),
    "health-base": Field("Health base", low=-SCORE, aliases=("Base Health",)),
}
BLANK = dict.fromkeys(FIELDS, 0) | {"health-base": 5}


class Struck(ev.Measured, frozen=True):
    kind = "injure"
    public = (*ev.AMOUNT, "direct")
    rule = "Protection reduces an attack's damage, to no less than 0. Direct damage ignores it."
    direct: Annotated[bool, Input("Ignores Protection, as poison does.")] = False

    def words(self) -> str:
        return f"takes {self.amount_words()}{' direct' if self.direct else ''} damage"


class Adventurer(Character):
    stats: dict[str, int] = {}
    health: int = 0
    max_health: int = 0

    def set_health(self, value: int) -> None:
        self.health = max(0, min(value, self.max_health))

    def own_protection(self) -> int:
        return self.stats["phys"] // 2 + self.stats["armor-prot"]


def _with(c: Adventurer, event: ev.CharacterAdded | ev.SheetEdited) -> tuple[dict[str, int], int]:
    """The stats after the event, and the maximum Health that they give."""
    stats = BLANK | c.stats | event.sheet
    return stats, stats["health-base"] + stats["phys"]


def edit(c: Adventurer, event: ev.CharacterAdded | ev.SheetEdited, number: int, trace: Trace | None) -> None:
    missing = c.max_health - c.health
    c.stats, maximum = _with(c, event)
    c.max_health = max(1, maximum)
    c.set_health(c.max_health - missing)


def join(c: Adventurer, event: ev.CharacterAdded, number: int, trace: Trace | None) -> None:
    c.join(event.name, event.npc, number)
    edit(c, event, number, trace)
    c.set_health(event.pools.get("health", c.health))


def injure(c: Adventurer, event: Struck, number: int, trace: Trace | None) -> None:
    protection = 0 if event.direct else c.own_protection() + c.mod("protection")
    damage = max(0, event.amount - max(0, protection))
    if trace and trace.wordy and not event.direct:
        trace.term("damage", event.amount)
        trace.term("Protection", -c.own_protection())
        for condition in c.conditions_on("protection"):
            trace.term(condition.name, -condition.mods["protection"], condition.source)
        trace.term("no less than 0", damage - (event.amount - protection))
    if trace and damage and not c.health:
        trace.remark("changes nothing: Health is at 0")
    c.set_health(c.health - damage)


def heal(c: Adventurer, event: ev.Healed, number: int, trace: Trace | None) -> None:
    c.set_health(c.health + event.amount)


def set_health(c: Adventurer, event: ev.PoolSet, number: int, trace: Trace | None) -> None:
    c.set_health(event.to)


def set_rule(c: Adventurer, event: ev.RuleSet, number: int, trace: Trace | None) -> None:
    """The one house rule is the length of a round, and that is read when a round is recorded."""


def initiative(c: Adventurer) -> tuple[float, ...]:
    return (c.stats["agi"] + c.stats["wits"] + c.mod("initiative"),)


def take_turn(c: Adventurer, event: turns.TurnTaken, number: int, trace: Trace | None) -> None:
    turns.begin_turn(c, event, number, initiative(c))


class Prime(GameSystem[Adventurer]):
    name = "prime"
    state = Adventurer
    fields = FIELDS
    pool_names = ("health",)
    modifiable = ("guard", "protection", "body-save", "mind-save", "awareness", "initiative", "speed")
    states = {"down": State("down", "Health is at 0", "from pools"), "fighting": State("fighting", kind="activity")}
    house_rules = {"round": ("6", "N")}
    groups = {"battle": "Start or end a battle."}
    memory = 0

    labels = {key: key.upper() for key in ("str", "phys", "agi", "dex")}

    story = Path(__file__).with_name("story.txt")
    own_rules = [
        Rule(ev.CharacterAdded, join),
        Rule(ev.SheetEdited, edit),
        Rule(ev.Healed, heal),
        Rule(ev.PoolSet, set_health),
        Rule(Struck, injure),
        Rule(ev.RuleSet, set_rule),
        Rule(turns.BattleStarted, turns.start_battle),
        Rule(turns.BattleEnded, turns.end_battle),
        Rule(turns.TurnsJoined, turns.join),
        Rule(turns.TurnTaken, take_turn),
        Rule(turns.RoundEnded, turns.end_round),
    ]
    own_actions = [
        Action(Struck, "who amount", "Deal damage to Health.", "injure kit 4\ninjure maren 1 --direct"),
        Action(ev.Healed, "who amount [pool]", "Restore Health.", "heal party 2"),
        Action(ev.PoolSet, "who pool", "Override Health.", "set kit health --to 2"),
        Action(
            turns.BattleStarted,
            "[who]",
            "Start a battle (default: the party).",
            "battle start all",
            default_who="party",
        ),
        Action(
            turns.BattleEnded,
            "[who]",
            "End a battle (default: for all who are fighting).",
            "battle end",
            nobody=turns.NOBODY,
            passes_over=True,
        ),
        Action(
            ev.RuleSet,
            "name value",
            "Change a house rule, from this game time on.",
            "rules set round 10",
            topic="Setting up",
        ),
    ]

    def pools(self, c: Adventurer) -> dict[str, Pool]:
        return {"health": Pool(c.health, c.max_health)}

    def pool_states(self, c: Adventurer) -> list[str]:
        return [] if c.health else ["down"]

    def thresholds(self, pool: str) -> list[Threshold]:
        return [Threshold("down", at_zero)]

    def sheet(self, c: Adventurer) -> Sheet:
        s = c.stats
        dulled = "asleep" in c.conditions or "indisposed" in c.conditions
        plain = {
            "guard": s["agi"] // 2 + s["armor-guard"],
            "protection": c.own_protection(),
            "body-save": s["phys"] + max(s["str"], s["agi"], s["dex"]),
            "mind-save": s["comp"] + max(s["wits"], s["per"], s["pres"]),
            "awareness": max(s["per"], s["wits"]) if dulled else s["per"] + s["wits"],
            "initiative": s["agi"] + s["wits"],
            "speed": 5 + s["agi"],
        }
        return Sheet(
            c.name,
            c.npc,
            attributes={key: s[key] for key in STATS},
            traits={key.replace("-", "_"): s[key] for key in FIELDS if key not in STATS},
            derived={"health": c.max_health, **{key: value + c.mod(key) for key, value in plain.items()}},
            pools=self.pools(c),
            points={},
        )

    def initiative(self, c: Adventurer) -> tuple[float, ...]:
        return initiative(c)

    def why_out(self, c: Adventurer) -> str:
        return "" if c.health else "down"

    def in_a_fight(self, c: Adventurer) -> dict[str, int]:
        derived = self.sheet(c).derived
        return {key.capitalize(): int(derived[key]) for key in ("guard", "protection", "speed")}

    def objection(self, c: Adventurer, event: ev.Event) -> Refusal | None:
        if isinstance(event, ev.CharacterAdded | ev.SheetEdited) and (health := _with(c, event)[1]) < 1:
            return Refusal(f"That sheet gives a maximum Health of {health}.", "Raise --health-base or --phys.")
        return super().objection(c, event)
