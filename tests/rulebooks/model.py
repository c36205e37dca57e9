"""The rules of diving.toml, written by hand from the manual. It steps through time, and imports nothing of ours."""

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# Every length of time in the game, and in its tests, is a multiple of this.
TICK = 5 * MINUTE
FLOORS = {"nitrogen": -2, "salvage": -20}
STARTS = {"nitrogen": 0, "favour": 1, "curse": 0, "scars": 0, "salvage": 0}
# In the file's order: so much, in so long.
RATES = {"warmth": (2, 25 * MINUTE), "air": (-1, 10 * MINUTE), "nitrogen": (-3, 35 * MINUTE), "curse": (1, 45 * MINUTE)}
ROLLS = {"gasp": 20 * MINUTE, "dream": 2 * HOUR}


class Diver:
    def __init__(self, results):
        """`results` are those of the rolls that they will owe, in the order in which they were made."""
        self.results, self.owed, self.time, self.dead = results, [], 0, False
        self.sheet, self.conditions, self.counts = {"lungs": 4, "grit": 3, "tank-size": 2}, {}, {}
        self.rest_left = self.rested = 0
        self.pools = dict(STARTS)
        self.pools |= {name: self.top(name) for name in ("warmth", "air")}
        # All that has happened, so that a test can tell that its campaigns reach every rule.
        self.seen = set()

    def mod(self, name):
        return sum(mods.get(name, 0) for _, mods in self.conditions.values())

    def stat(self, name):
        return self.sheet[name] + self.mod(name)

    def top(self, pool):
        if pool == "warmth":
            return max(0, 6 + self.stat("grit") - self.pools["scars"] + self.mod("warmth"))
        if pool == "air":
            return max(0, self.stat("lungs") * self.stat("tank-size"))
        return {"nitrogen": 12, "favour": 3, "curse": 9}.get(pool)

    def has(self, name):
        return name in self.conditions

    @property
    def narked(self):
        return self.pools["nitrogen"] >= 7

    @property
    def reach(self):
        return self.stat("grit") + 2 * self.has("lamp") - self.narked + self.mod("reach")

    @property
    def states(self):
        holds = {"narked": self.narked, "frozen": self.pools["warmth"] == 0, "claimed": self.pools["curse"] >= 6}
        return {name for name, it in (holds | {"dead": self.dead, "resting": self.rest_left}).items() if it}

    def cut(self):
        for name in ("scars", *self.pools):
            top, floor = self.top(name), FLOORS.get(name, 0)
            self.pools[name] = max(floor, self.pools[name] if top is None else min(top, self.pools[name]))
            if name in RATES and self.pools[name] == (top if RATES[name][0] > 0 else floor):
                self.counts[name] = 0

    def change(self, pool, by):
        self.pools[pool] += by
        self.cut()

    def take(self, pool, amount):
        """As an action or a command does, which sets off the pool's script."""
        before = self.pools[pool]
        self.change(pool, -amount)
        if amount <= 0 or self.dead:
            return
        if pool == "warmth":
            self.change("nitrogen", 1)
            if amount > before:
                self.seen.add("scarred")
                self.change("scars", 1)
                self.change("air", -1)
        if pool == "air" and self.pools["air"] == 0 and before > 0:
            self.owe("bends", "breathless")

    def add(self, name, seconds=None):
        until = self.time + seconds if seconds is not None else float("inf")
        if until > self.conditions.get(name, (self.time,))[0]:
            self.conditions[name] = until, {}
            self.cut()

    def owe(self, action, why):
        self.seen.add(why)
        self.owed += [action] * (not self.dead)

    def wake(self):
        self.rest_left = self.rested = 0

    # Time.

    def live_until(self, time):
        while self.time < time:
            self.tick()
            self.settle()
        assert self.time == time

    def tick(self):
        p, resting, under = self.pools, self.rest_left > 0, self.has("submerged")
        needs = {
            "warmth": p["air"] > 2 and not self.narked,
            "air": under,
            "nitrogen": resting,
            "curse": p["salvage"] > 3 and p["warmth"] < self.top("warmth"),
            "gasp": p["air"] == 0 and under,
            "dream": resting,
        }
        if not self.rested:
            self.counts["nitrogen"] = self.counts["dream"] = 0
        self.time += TICK
        self.rest_left, self.rested = (self.rest_left - TICK, self.rested + TICK) if resting else (0, 0)
        self.counts = {name: self.counts.get(name, 0) + TICK if met else 0 for name, met in needs.items()}
        if self.dead:
            self.counts = dict.fromkeys(needs, 0)
        for name, (pace, every) in RATES.items():
            if self.counts[name] == every:
                self.counts[name] = 0
                self.change(name, pace)
        self.cut()
        mark = self.rested % DAY if not self.dead else 0
        if mark == 2 * HOUR:
            self.change("air", 1_000)
        self.conditions = {name: held for name, held in self.conditions.items() if held[0] > self.time}
        self.cut()
        if mark == 2 * HOUR:
            self.seen.add("slept" if self.rested < DAY else "slept on")
            self.change("salvage", (p["air"] == self.top("air")) + self.has("numb") + self.has("lamp"))
            self.add("rested", self.rested // 2)
        if mark == 5 * HOUR:
            self.change("scars", -1)
            if p["nitrogen"] < 0:
                self.owe("bends", "overslept")
        for name, every in ROLLS.items():
            if self.counts[name] == every:
                self.counts[name] = 0
                self.owe(name, name)

    # Events.

    def settle(self):
        while self.owed:
            time, result = self.results.pop(0)
            assert time == self.time and result.check in self.owed, (time, result, self.time, self.owed)
            self.owed.remove(result.check)
            self.happen(result.check, result)

    def happen(self, kind, event):
        before = self.states
        getattr(self, kind.replace("-", "_"))(event)
        self.cut()
        if kind in ("lose", "spend", "descend", "surface", "pry", "dare", "scry", "hex") and not self.rest_left:
            self.rested = 0
        began = self.states - before if not self.dead else set()
        self.seen |= began | {kind}
        if "frozen" in began:
            self.add("numb", 30 * MINUTE)
            self.change("salvage", -2)
        if "claimed" in began:
            self.add("marked")

    def character_add(self, event):
        self.character_edit(event)

    def character_edit(self, event):
        tops = {name: self.top(name) for name in ("warmth", "air")}
        self.sheet |= event.sheet
        for name, top in tops.items():
            self.pools[name] += self.top(name) - top
        self.cut()
        self.change("favour", self.sheet["grit"] - self.narked > 5 and not self.dead)

    def condition_add(self, event):
        self.conditions[event.name] = self.time + (event.seconds or float("inf")), event.mods

    def condition_remove(self, event):
        self.conditions.pop(event.name, None)
        self.dead &= event.name != "dead"

    def lose(self, event):
        self.take(event.pool, event.amount)

    def gain(self, event):
        self.change(event.pool, event.amount)

    spend, heal = lose, gain

    def set(self, event):
        self.pools[event.pool] = event.to

    def rest(self, event):
        self.rest_left = event.seconds

    def session_start(self, event):
        if not self.dead:
            self.pools["favour"] = 1

    def battle_start(self, event):
        self.wake()

    def next(self, event):
        if not self.dead and "frozen" not in self.states:
            self.change("air", -self.has("submerged"))

    def descend(self, event):
        self.wake()
        self.add("submerged", event.fathoms * 15 * MINUTE)
        self.change("nitrogen", event.fathoms * (2 if event.hasty else 1))
        self.take("warmth", event.fathoms // 2)

    def surface(self, event):
        self.conditions.pop("submerged", None)
        if self.narked:
            self.owe("bends", "surfaced narked")

    def pry(self, event):
        target, total = 9 - self.reach + event.mod + self.mod("pry"), event.roll + self.pools["favour"]
        if event.roll % 2 or total > target:
            self.change("salvage", event.prize * (2 if total == target else 1) - event.silt)
        elif target - total > 2:
            self.take("warmth", event.cost + event.eels)
        else:
            self.take("air", event.cost)

    def dare(self, event):
        score = {"grit": self.stat("grit"), "reach": self.reach, "-4": -4, **self.pools}[event.score]
        self.change("favour", 1 if event.roll + score // 3 + event.mod + self.mod("dare") >= 2 else -1)

    def bends(self, result):
        short = self.pools["nitrogen"] - result.roll
        if short > 0:
            self.take("warmth", result.die)
            self.change("scars", short > 3)
        self.change("nitrogen", -2)

    def gasp(self, result):
        over = result.roll - self.stat("lungs") - 6
        if over > 1:
            self.seen.add("drowned")
            self.dead, self.owed = True, []
        elif over > 0:
            self.take("warmth", 1)

    def dream(self, result):
        if result.roll == 1:
            self.wake()
        elif result.roll > 14:
            self.change("favour", self.pools["air"] == self.top("air"))
            self.change("salvage", self.has("rested"))

    def scry(self, event):
        if self.pools["curse"] >= 3:
            self.add("haunted", 2 * HOUR)
            self.change("favour", -1)

    def hex(self, event):
        self.change("curse", event.amount)
