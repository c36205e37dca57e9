"""One character, worked out from nothing each time, and a point of recovery at a step."""

from collections import Counter, namedtuple
from fractions import Fraction
from math import ceil, inf
from types import SimpleNamespace

from tests.rules.model import attack

TEN_MINUTES, HOUR, DAY = 600, 3600, 86400
BASES = {"hp": "st", "fp": "ht", "qp": "qn", "sp": "will"}
ATTRIBUTES = ("st", "dx", "iq", "ht", "will", "per", "qn")
SETTINGS = {"sp-cap": "none", "rule-of-14": "cap", "crisis-recovery": "daily", "dread": "all"}
DISTURBING = {"fright", "injure", "spend", "lose", "scar", "cast", "strain", "battle-start", "battle-end"}
LASTING = {"afflicted", "fugue", "lasting-damage", "mortally-wounded", "dead"}
OF_THE_BODY = ("death", "knockdown", "consciousness", "stun", "healing", "survival")
ROLLS_OF_A_POOL = {
    "hp": ("death", "knockdown", "consciousness", "healing"),
    "sp": ("crisis", "breaking", "stability", "lsp"),
}
USUAL_MODS = {"stunned": {"dodge": -4}, "prone": {"dodge": -3}}

# `cause` is the origin of the event that called for the roll, and 0 for a daily one.
Owed = namedtuple("Owed", "kind cause time")
# One that is `rolled` came of a failed roll, and was not added by hand.
Condition = namedtuple("Condition", "mods ends rolled turn_of source", defaults=(inf, False, None, 0))


class Event(SimpleNamespace):
    """`kind`, `who`, its inputs, and `origin`, which amendments keep. `place` is the second, then the order in it."""

    # Whether its amount came from dice.
    thrown = False
    # For a condition with a duration: whose turn it was.
    turn_of = None


def judge(roll, target):
    """Success, the margin, and whether it is a critical failure."""
    success = roll <= 4 or (roll <= target and roll < 17)
    critical = not success and (roll == 18 or (roll == 17 and target <= 15) or roll >= target + 10)
    return success, max(0, target - roll if success else roll - target), critical


def critical_success(roll, target):
    return roll <= 4 or (roll == 5 and target >= 15) or (roll == 6 and target >= 16)


def fold(events, who, until):
    """The character at a place in the timeline, given the events in force."""
    mine = [event for event in events if event.who == who or event.kind == "rules-set"]
    character = Character(sorted((event for event in mine if event.kind == "roll"), key=lambda event: event.origin))
    for event in sorted(mine, key=lambda event: event.place):
        if event.kind != "roll" and event.place <= until:
            character.pass_time(event.place[0])
            character.apply(event)
    character.pass_time(until[0])
    return character


class Character:
    def __init__(self, results):
        self.unused_results = results
        self.time, self.cause, self.settings = 0, 0, dict(SETTINGS)
        self.sheet = dict.fromkeys(ATTRIBUTES, 10) | {"fearlessness": 0, "combat_reflexes": False}
        self.sheet |= {"dr": "0", "tolerance": "none"}
        self.bought, self.now, self.lsp = dict.fromkeys(BASES, 0), dict.fromkeys(BASES, 10), 0
        self.flags, self.conditions, self.owed, self.frights = set(), {}, [], []
        self.counts, self.counted_row = Counter(), None
        self.rest = self.battle = self.indulged = None
        self.half_paid = self.taking_turns = self.fainted = False
        self.shock = self.injury_since_turn = 0
        self.survival_due, self.left_battle, self.joined_turns = inf, (), inf

    # How things stand

    def unscarred(self, pool):
        return 0 if self.bought[pool] is None else max(0, self.sheet[BASES[pool]] + self.bought[pool])

    def used(self, pool):
        return self.unscarred("sp" if pool == "lsp" else pool) > 0

    def top(self, pool):
        return max(0, self.unscarred(pool) - (self.lsp if pool == "sp" else 0))

    def floor(self, pool):
        return {"fp": -self.top("fp"), "qp": 0}.get(pool, -inf) if self.used(pool) else 0

    def low(self, pool):
        return self.used(pool) and (self.now[pool] < Fraction(self.top(pool), 3) or self.now[pool] <= 0)

    def state(self, pool):
        low, empty, worst = {
            "hp": ("reeling", "collapsing", "collapsing"),
            "fp": ("tired", "exhausted", "unconscious"),
            "sp": ("shock", "crisis", "breaking-point"),
        }[pool]
        if not self.low(pool):
            return None
        deep = self.now[pool] <= -self.top(pool) or (pool == "fp" and self.fainted)
        return worst if deep else empty if self.now[pool] <= 0 else low

    def in_crisis(self):
        return self.used("sp") and self.now["sp"] <= 0

    def rolls_daily(self):
        return self.settings["crisis-recovery"] == "daily" and self.state("sp") == "breaking-point"

    def resting(self):
        return self.rest is not None and self.time < self.rest.place[0] + self.rest.seconds

    def states(self):
        doing = {"resting" if self.resting() else None, "fighting" if self.battle is not None else None}
        return ({self.state("hp"), self.state("fp"), self.state("sp")} | doing | self.flags) - {None}

    def active_conditions(self):
        return {
            name: condition
            for name, condition in self.conditions.items()
            if self.time < condition.ends + bool(condition.turn_of)
        }

    def go_by_the_clock(self):
        self.conditions = {name: condition._replace(turn_of=None) for name, condition in self.conditions.items()}

    def modifier(self, name):
        return sum(condition.mods.get(name, 0) for condition in self.active_conditions().values())

    def move_and_dodge(self):
        move = self.sheet["ht"] // 2
        dodge = (self.sheet["dx"] + self.sheet["per"]) // 4 + 3
        for pool in ("hp", "fp"):
            if self.low(pool):
                move, dodge = ceil(move / 2), ceil(dodge / 2)
        return max(0, move + self.modifier("move")), dodge + self.modifier("dodge")

    def speed(self):
        return (self.sheet["dx"] + self.sheet["per"]) / 4

    def dying(self):
        return self.flags & {"mortally-wounded", "dead"} == {"mortally-wounded"}

    def out(self):
        return bool(
            {"dead", "mortally-wounded", "unconscious", "knocked-out"} & {*self.states(), *self.active_conditions()}
        )

    def mental_penalty(self):
        return 8 if self.in_crisis() else 3 if self.low("sp") else 0

    def target(self, check, given):
        """Of a `check`, before the GM's modifier."""
        if check == "dodge":
            return self.move_and_dodge()[1]
        if check == "intrusion":
            return ceil(self.sheet["will"] / (2 if self.low("sp") else 1)) + self.modifier("will")
        target = self.sheet[check] if check in ATTRIBUTES else given - self.mental_penalty()
        target = ceil(target / 2) if check == "st" and self.low("fp") else target
        return target + self.modifier(check) - self.shock * (check in ("dx", "iq", "skill", "focus", "steady-hands"))

    def refuses(self, e):
        match e.kind:
            case "cast":
                return e.amount > self.now["qp"]
            case "kill":
                return "dead" in self.flags
            case "spend":
                return e.pool == "qp" and e.amount > self.now["qp"]
            case "set" if e.pool == "lsp":
                return e.to < 0 or (e.to > 0 and not self.used("sp"))
            case "set":
                return not self.floor(e.pool) <= e.to <= self.top(e.pool)
            case "rest" | "battle-start":
                return self.battle is not None
            case "battle-end":
                return self.battle is None
            case "dread-leave":
                return "dread" not in self.flags
            case "fugue" | "strain":
                return not self.in_crisis()
            case "waive":
                return not any(e.check in (None, owed.kind) for owed in self.owed)
            case "condition-remove":
                return e.name not in self.active_conditions() and e.name not in self.flags & LASTING
            case "character-add" | "character-edit":
                return not e.force and self.beyond_limits(e.sheet)
        return False

    def written(self, changes):
        """The sheet and what is bought, after an edit. A pool given as 0 has None: it stays unused."""
        sheet = self.sheet | {key: value for key, value in changes.items() if key not in BASES}
        pools = changes.keys() & BASES.keys()
        return sheet, self.bought | {p: changes[p] - sheet[BASES[p]] if changes[p] else None for p in pools}

    def beyond_limits(self, changes):
        """An edit touches a limit only where it changes a value."""
        sheet, bought = self.written(changes)
        for pool in ("hp", "fp", "qp"):
            base = BASES[pool]
            touched = (sheet[base], bought[pool]) != (self.sheet[base], self.bought[pool])
            if touched and abs(bought[pool] or 0) > 3 * sheet[base] // 10:
                return True
        cap = inf if self.settings["sp-cap"] == "none" else int(self.settings["sp-cap"])
        if bought["sp"] != self.bought["sp"] and (bought["sp"] or 0) > cap:
            return True
        return sheet["fearlessness"] != self.sheet["fearlessness"] and sheet["fearlessness"] > 4

    # Events

    def apply(self, e):
        self.cause = e.origin
        if e.kind in DISTURBING:
            self.rest = None
            self.counts = Counter({"sp": self.counts["sp"]} if self.rolls_daily() else {})
        match e.kind:
            case "rules-set":
                self.settings[e.name] = e.value
            case "character-add" | "character-edit":
                self.edit(e.sheet)
            case "fright":
                self.fright(e)
            case "injure":
                self.injure(e)
            case "kill":
                self.flags.add("dead")
            case "cast":
                self.lose("qp", e.amount)
            case "turns-join":
                self.taking_turns = self.battle is not None
            case "turns-pause":
                self.shock = self.injury_since_turn = 0
                self.go_by_the_clock()
            case "condition-end":
                held = self.conditions.get(e.name)
                if held and held.turn_of and held.source == e.source and held.ends <= self.time:
                    del self.conditions[e.name]
            case "next" if self.battle is not None:
                self.begin_turn()
            case "spend" | "lose":
                self.lose(e.pool, e.amount)
            case "scar":
                self.lose_stability(0, e.amount)
            case "heal" if e.pool == "lsp":
                self.put("lsp", max(0, self.lsp - e.amount))
            case "heal":
                self.put(e.pool, self.now[e.pool] + e.amount)
            case "set":
                self.put(e.pool, e.to)
            case "rest":
                self.rest = e
            case "indulge":
                too_soon = self.indulged is not None and self.time - self.indulged < TEN_MINUTES
                at_ease = not self.states() & {"dread", "dead", "fighting"}
                if 0 < self.now["sp"] < self.top("sp") and not too_soon and at_ease:
                    self.indulged = self.time
                    self.put("sp", self.now["sp"] + 1)
            case "dread-enter":
                self.flags.add("dread")
            case "dread-leave":
                self.flags.discard("dread")
            case "battle-start":
                self.battle = self.battle or set()
            case "battle-end":
                self.end_battle(e.extra)
                self.left_battle = e.place
            case "waive":
                self.drop(e.check)
            case "fugue" if self.in_crisis():
                self.flags.add("fugue")
                self.drop("crisis")
            case "strain":
                self.flags.discard("fugue")
                if self.in_crisis():
                    self.settle("crisis", e)
            case "condition-add":
                self.conditions[e.name] = Condition(
                    e.mods or USUAL_MODS.get(e.name, {}), self.time + (e.seconds or inf), False, e.turn_of, e.origin
                )
            case "condition-remove":
                self.conditions.pop(e.name, None)
                self.flags -= {e.name} & LASTING
                if e.name == "mortally-wounded":
                    self.drop("survival")
        self.joined_turns = min(self.joined_turns, e.origin) if self.taking_turns else inf
        self.tidy()

    def edit(self, changes):
        tops = {pool: self.top(pool) for pool in BASES}
        self.sheet, self.bought = self.written(changes)
        if not self.used("sp"):
            self.lsp, self.half_paid = 0, False
        for pool, kinds in ROLLS_OF_A_POOL.items():
            self.owed = [owed for owed in self.owed if self.used(pool) or owed.kind not in kinds]
        for pool in BASES:
            self.put(pool, self.now[pool] + self.top(pool) - tops[pool])
            if not self.used(pool):
                self.now[pool] = 0

    def put(self, pool, value):
        """A change that brings no LSP and no rolls."""
        if not self.used(pool):
            return
        if pool == "lsp":
            self.lsp = value
            self.now["sp"] = min(self.now["sp"], self.top("sp"))
            return
        before, self.now[pool] = self.now[pool], max(self.floor(pool), min(value, self.top(pool)))
        if pool == "sp" and before < self.now["sp"] >= Fraction(self.top("sp"), 2):
            self.half_paid = False

    def fright(self, e):
        threat = e.threat.lower()
        exposure = sum(1 for name, time in self.frights if name and name == threat and self.time - time <= DAY)
        heat = bool(threat) and not exposure and self.battle is not None if e.fighting is None else e.fighting
        target = self.sheet["will"] + e.mod + 5 * heat - e.touched - e.dark - 2 * e.alone + e.forewarned + exposure
        target += self.sheet["fearlessness"] + 2 * self.sheet["combat_reflexes"] + self.modifier("fright")
        target -= self.mental_penalty()
        self.frights.append((threat, self.time))
        if self.settings["rule-of-14"] == "cap":
            target = min(target, 13)
        success, margin, critical = judge(e.roll, target)
        cost = 1 if success else max(1, ceil(margin / 3))
        self.lose_stability(*((0, cost) if critical else (cost, 0)))

    def lose(self, pool, amount):
        if not self.used(pool):
            return
        if pool == "sp":
            self.lose_stability(amount, 0)
            return
        before, top = self.now[pool], self.top(pool)
        self.put(pool, before - amount)
        if pool == "fp":
            self.lose("hp", sum(1 for point in range(before - amount, before) if point < 0))
        if pool == "hp" and amount:
            if self.now["hp"] <= -5 * top:
                self.flags.add("dead")
            for times in (1, 2, 3, 4):
                if before > -times * top >= self.now["hp"]:
                    self.owe("death", self.cause)

    def lose_stability(self, loss, scars):
        if not self.used("sp"):
            return
        before, top, was = self.now["sp"], self.top("sp"), self.state("sp")
        after = before - loss
        multiples = range(2 * abs(after) + 1) if top else ()
        if top and before >= Fraction(top, 2) > after and not self.half_paid:
            self.half_paid = True
            scars += 1
        scars += sum(1 for n in multiples if before >= Fraction(-n * top, 2) > after)
        lines = sum(1 for n in multiples if n and before > -n * top >= after)
        newly_broken = not top and bool(loss or scars)
        self.now["sp"] = after
        self.put("lsp", self.lsp + scars)
        newly_broken |= was != "breaking-point" and self.state("sp") == "breaking-point"
        if before > 0 >= self.now["sp"]:
            self.owe("crisis", self.cause)
        for _ in range(lines or newly_broken):
            self.owe("breaking", self.cause)

    # Fights

    def injure(self, e):
        top, tolerance, location = self.top("hp"), self.sheet["tolerance"], e.location or "torso"
        injury, cripples = max(0, e.amount - (e.dr or 0)), False
        if e.type or e.location or e.divisor:
            worn = max(0, attack.armour(self.sheet["dr"], location) + self.modifier("dr"))
            damage = max(e.amount, 1 if e.thrown and e.type not in (None, "cr") else 0)
            through = attack.penetrating(damage, worn if e.dr is None else e.dr, e.divisor)
            if e.type == "fat":
                self.lose("fp", through)
                return
            injury, cripples = attack.wound(through, e.type or "cr", location, tolerance, top)
        if not injury or not self.used("hp"):
            return
        major = e.major or cripples or injury > top / 2
        if cripples:
            self.conditions[f"crippled-{location}"] = Condition({})
        if self.battle is not None:
            self.battle |= {"injured", "major"} if major else {"injured"}
            self.injury_since_turn += injury
        standing = self.taking_turns and not self.out()
        self.lose("hp", injury)
        if standing and (mod := attack.knockdown(injury, major, location, tolerance, top)) is not None:
            self.owe("knockdown", self.cause, mod)

    def begin_turn(self):
        self.taking_turns = True
        self.shock, self.injury_since_turn = attack.shock(self.injury_since_turn, self.top("hp")), 0
        if self.out():
            return
        if "stunned" in self.active_conditions():
            self.owe("stun", self.cause)
            return
        if self.in_crisis() and "fugue" not in self.flags:
            self.owe("crisis", self.cause)
        if self.used("hp") and self.now["hp"] <= 0:
            self.owe("consciousness", self.cause, -(-self.now["hp"] // self.top("hp")))

    def fall(self, knocked_out):
        if knocked_out:
            self.conditions["knocked-out"] = Condition({}, self.time + 900 if self.now["hp"] > 0 else inf, rolled=True)
        else:
            self.conditions["stunned"] = Condition(USUAL_MODS["stunned"])
        self.conditions["prone"] = Condition(USUAL_MODS["prone"])

    def end_battle(self, extra):
        self.go_by_the_clock()
        for name in USUAL_MODS if self.taking_turns else ():
            self.conditions.pop(name, None)
        for kind in ("knockdown", "consciousness", "stun"):
            self.drop(kind)
        wounds, self.battle, self.taking_turns = self.battle or (), None, False
        self.shock = self.injury_since_turn = 0
        if "dead" not in self.flags:
            self.lose("sp", 1 + len(wounds) + extra)

    # Rolls owed

    def owe(self, kind, cause=0, mod=0):
        if "dead" in self.flags:
            return
        for result in self.unused_results:
            if (result.check, result.cause) == (kind, cause) and (cause or result.place[0] == self.time):
                self.unused_results = [other for other in self.unused_results if other is not result]
                self.settle(kind, result, mod)
                return
        self.owed.append(Owed(kind, cause, self.time))

    def settle(self, kind, result, mod=0):
        target = (self.target("ht", None) if kind in OF_THE_BODY else self.sheet["will"]) + mod + result.mod
        success, margin, critical = judge(result.roll, target)
        if kind == "crisis" and not success:
            self.flags.add("afflicted")
        elif kind == "breaking":
            self.put("lsp", self.lsp + (max(1, result.die - margin // 3) if success else result.die))
            if not success:
                self.flags.add("lasting-damage")
        elif kind == "death" and not success:
            self.flags.add("dead" if margin > 2 or self.dying() else "mortally-wounded")
            self.survival_due = self.time + HOUR // 2
        elif kind == "survival" and not success:
            self.flags.add("dead")
        elif kind == "survival" and critical_success(result.roll, target):
            self.flags.remove("mortally-wounded")
        elif kind in ("knockdown", "consciousness") and not success:
            self.fall(knocked_out=kind == "consciousness" or margin >= 5 or critical)
        elif kind == "stun" and success:
            del self.conditions["stunned"]
        elif kind == "stability" and success:
            self.put("sp", self.now["sp"] + 1)
        elif kind == "lsp" and success:
            self.put("lsp", self.lsp - 1)
        elif kind == "healing" and success:
            self.put("hp", self.now["hp"] + max(1, self.top("hp") // 10))

    def drop(self, kind):
        self.owed = [owed for owed in self.owed if kind not in (None, owed.kind)]

    def tidy(self):
        """What holds at every moment."""
        self.fainted = self.used("fp") and self.now["fp"] <= (0 if self.fainted else -self.top("fp"))
        if not self.in_crisis():
            self.flags -= {"afflicted", "fugue"}
            self.drop("crisis")
        if "dead" in self.flags:
            self.drop(None)
        if (faint := self.active_conditions().get("knocked-out")) and faint.rolled:
            if self.now["hp"] <= 0:
                self.conditions["knocked-out"] = faint._replace(ends=inf)
            elif faint.ends == inf:
                del self.conditions["knocked-out"]
        for pool in list(self.counts):
            if self.full(pool) or (pool == "sp" and self.counted_row != self.period("sp")):
                del self.counts[pool]
        self.counted_row = self.period("sp")

    # Recovery

    def full(self, pool):
        return not self.used(pool) or (self.lsp == 0 if pool == "lsp" else self.now[pool] >= self.top(pool))

    def period(self, pool):
        if pool == "sp":
            return TEN_MINUTES if self.now["sp"] > 0 else HOUR if self.now["sp"] > -self.top("sp") else DAY
        return TEN_MINUTES if pool in ("fp", "qp") else DAY

    def recovering(self):
        """The pools whose need is met, in the order of their rolls."""
        pools = []
        if self.resting():
            pools = ["fp", *["qp"] * (not self.rest.noisy), *["sp"] * (not self.rest.tense), "lsp", "hp"]
        anytime = self.settings["crisis-recovery"] == "anytime" and self.in_crisis()
        if (anytime or self.rolls_daily()) and "sp" not in pools:
            pools.insert(0, "sp")
        if self.fainted and "fp" not in pools:
            pools.insert(0, "fp")
        if "dread" in self.flags:
            pools = [pool for pool in pools if self.settings["dread"] == "stability" and pool not in ("sp", "lsp")]
        if self.dying():
            pools = [pool for pool in pools if pool != "hp"]
        return [] if "dead" in self.flags else [pool for pool in pools if not self.full(pool)]

    def pass_time(self, until):
        while self.time < until:
            pools = self.recovering()
            survival = self.survival_due if self.dying() else inf
            rest_ends = self.rest.place[0] + self.rest.seconds if self.resting() else inf
            points = [self.time + self.period(pool) - self.counts[pool] for pool in pools]
            step = min(until, survival, rest_ends, *points) - self.time
            self.counts = Counter({pool: self.counts[pool] + step for pool in pools})
            self.time += step
            due = [(pool, count) for pool, count in self.counts.items() if count == self.period(pool)]
            for pool, count in sorted(due, key=lambda pair: pair[1] == DAY):
                del self.counts[pool]
                if count == DAY:
                    self.owe({"sp": "stability", "lsp": "lsp", "hp": "healing"}[pool])
                else:
                    self.put(pool, self.now[pool] + 1)
            if self.time == survival:
                self.survival_due += HOUR // 2
                self.owe("survival")
            self.tidy()
