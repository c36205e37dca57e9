"""Random campaigns, played through the API and compared with the naive model after every command.

TRACKER_MODEL_SEEDS=2000 plays that many. A failure prints the calls that led to it.
"""

import os
from collections import Counter
from math import inf
from random import Random

import pytest

from tests.rules.model import attack, turns
from tests.rules.model.character import (
    ATTRIBUTES,
    BASES,
    DAY,
    HOUR,
    LASTING,
    SETTINGS,
    Character,
    Event,
    critical_success,
    fold,
    judge,
)
from tracker import Campaign, Refusal
from tracker.systems.gurps.events import Strained

SEEDS = int(os.environ.get("TRACKER_MODEL_SEEDS", "30"))
COMMANDS = 70

POOLS = [*BASES, "lsp"]
ROLLS = ["crisis", "breaking", "death", "knockdown", "consciousness", "stun", "stability", "lsp", "healing", "survival"]
WITH_A_TARGET = ["skill", "focus", "steady-hands", "self-control", "influence"]
CHECKS = [*WITH_A_TARGET, *ATTRIBUTES, "dx", "dodge", "intrusion"]
CONDITIONS = ["blessed", "ill", "blessed", "ill", "stunned", "prone", "knocked-out"]
TICK = 300
DURATIONS = [TICK] * 4 + [2 * TICK, 3 * TICK, 5 * TICK, 11 * TICK, HOUR, 3 * HOUR, DAY - TICK, DAY, DAY, 3 * DAY + HOUR]
IN_A_FIGHT = [1, 1, 2, 3, 10, 60, 3 * TICK - 1, 3 * TICK, 6 * TICK, 2 * HOUR]
RULES = {
    "sp-cap": ["none", "0", "2"],
    "rule-of-14": ["cap", "fail-only"],
    "crisis-recovery": ["daily", "relaxing", "anytime"],
    "dread": ["all", "stability"],
}
# For each kind of event: the method that records it, and how often it comes.
KINDS = {
    "fright": ("fright", 12),
    "lose": ("lose", 10),
    "scar": ("scar", 2),
    "spend": ("spend", 4),
    "injure": ("injure", 6),
    "heal": ("heal", 4),
    "set": ("set_pool", 5),
    "character-edit": ("edit_character", 4),
    "rest": ("rest", 16),
    "indulge": ("indulge", 4),
    "dread-enter": ("enter_dread", 1),
    "dread-leave": ("leave_dread", 3),
    "battle-start": ("start_battle", 2),
    "battle-end": ("end_battle", 5),
    "waive": ("waive", 2),
    "fugue": ("fugue", 2),
    "strain": ("strain", 2),
    "condition-add": ("add_condition", 3),
    "condition-remove": ("remove_condition", 3),
    "check": ("check", 2),
    "cast": ("cast", 1),
    "kill": ("kill", 0.2),
}
# How often they come instead, in a campaign that is mostly fights.
FIGHTS = {"injure": 50, "check": 14, "cast": 5, "battle-start": 12, "battle-end": 4, "heal": 8, "rest": 3, "fright": 2}
FIGHTS |= {"condition-add": 6, "condition-remove": 8, "character-edit": 6, "kill": 1}
OF_TURNS = {"turns-join", "turns-pause", "round", "next", "condition-end"}
# Given a group, these pass over whoever has nothing to end.
ENDINGS = {"dread-leave", "battle-end", "waive", "condition-remove"}
# The API's names for inputs, where they are not the event's.
PARAMETERS = {"seconds": "duration", "check": "kind"}
AMENDABLE = {
    "roll",
    "mod",
    "amount",
    "dr",
    "to",
    "threat",
    "noisy",
    "tense",
    "extra",
    "seconds",
    "type",
    "location",
    "divisor",
}


class Game:
    """One campaign, kept twice. `versions` has each event and its amendments by number; `in_force` goes by origin."""

    def __init__(self, campaign, rng):
        self.campaign, self.rng = campaign, rng
        self.names, self.calls = [], []
        # By the place of an event: that of the last one that its command recorded for a character.
        self.command_ends = {}
        # By the number of an event: those of all that its command recorded.
        self.commands = {}
        # By the number of a cast: the conditions that its undo took along.
        self.undone_with = {}
        self.versions, self.in_force, self.replaces = {}, {}, {}
        # Some campaigns dwell on a few kinds of event.
        self.warlike = rng.random() < 0.6
        weights = {kind: weight for kind, (_, weight) in KINDS.items()} | (FIGHTS if self.warlike else {})
        self.weights = [weight * rng.choice([0.3, 1, 1, 3]) for weight in weights.values()]
        self.durations = IN_A_FIGHT * 2 + DURATIONS if self.warlike else DURATIONS

    # The model's side

    def clock(self):
        return max((event.place[0] for event in self.in_force.values()), default=0)

    def character(self, who, place=None):
        return fold(self.in_force.values(), who, place or (self.clock(), inf))

    def party(self):
        return {who: self.character(who) for who in self.names}

    def keep(self, number, **fields):
        event = self.versions[number] = Event(**{"origin": number, **fields, "number": number})
        self.in_force[event.origin] = event

    def keep_all(self, done, expected, place):
        """A command's events, given what the model expects of each: its kind, its character and its fields."""
        assert [(line.event.kind, line.name or None) for line in done.lines] == [each[:2] for each in expected]
        for line, (kind, who, fields) in zip(done.lines, expected, strict=True):
            if kind in ("wait", "round"):
                place = (place[0] + fields["seconds"],)
            self.keep(line.id, kind=kind, who=who, place=(*place, line.id), **fields)
        kept = [self.versions[line.id].place for line in done.lines if line.name]
        self.commands |= dict.fromkeys(done.events, done.events)
        self.command_ends |= dict.fromkeys(kept, max(kept, default=None))

    def bearers(self, place=None):
        return [w for w in self.names if any(c.turn_of for c in self.character(w, place).active_conditions().values())]

    def turn_at(self, place):
        turn = turns.current(e for e in self.in_force.values() if e.place <= place)
        return turn and turn.who

    def waiting(self, seconds):
        party = self.party()
        paused = [who for who in turns.fighters(party) if party[who].taking_turns]
        if (turn := turns.current(self.in_force.values())) and turn.who not in paused:
            paused.append(turn.who)
        paused += [who for who in self.bearers() if who not in paused]
        return [*(("turns-pause", who, {}) for who in paused), ("wait", None, {"seconds": seconds})]

    # The product's side

    def call(self, refused, method, *args, **options):
        self.calls.append(f"{method}({', '.join([*map(repr, args), *(f'{k}={v!r}' for k, v in options.items())])})")
        try:
            recorded = getattr(self.campaign, method)(*args, **options)
        except Refusal as refusal:
            self.calls[-1] = f"# refused: {self.calls[-1]}"
            assert refused, refusal.message
            return None
        self.calls[-1] += f"  # {recorded.events}"
        assert not refused, "The model refuses this."
        return recorded

    def compare(self):
        table = self.campaign.status()
        assert table.time == self.clock()
        for status, sheet in zip(table.characters, self.campaign.sheets(self.names), strict=True):
            model = self.character(status.name)
            assert_same(status, model)
            assert (sheet.derived["move"], sheet.derived["dodge"]) == model.move_and_dodge()
        battle, party, turn = self.campaign.battle(), self.party(), turns.current(self.in_force.values())
        assert [(one.status.name, bool(one.out)) for one in battle.fighters] == [
            (who, party[who].out()) for who in turns.fighters(party)
        ]
        assert table.turn == battle.turn
        assert (table.turn and (table.turn.name, table.turn.round)) == (turn and (turn.who, turn.round))

    def compare_the_past(self):
        time = self.some_time()
        for status in self.campaign.status(at=time).characters:
            assert_same(status, self.character(status.name, (time, inf)))

    # Random inputs

    def chance(self, probability):
        return self.rng.random() < probability

    def some_time(self):
        near = self.rng.choice(list(self.in_force.values())).place[0] + self.rng.choice([0, 0, TICK, HOUR, DAY])
        return min(near, self.clock()) if self.chance(0.7) else self.rng.randrange(0, self.clock() + 1, TICK)

    def some_place(self, backdated):
        """The options that ask for a place, and that place short of the event's own number."""
        if not backdated:
            return {}, (self.clock(),)
        anchors = [e for e in self.in_force.values() if e.kind not in ("roll", "character-add")]
        if anchors and self.chance(0.6):
            anchor = self.rng.choice(anchors)
            return {"after": anchor.number}, self.command_ends.get(anchor.place, anchor.place)
        time = self.some_time()
        return {"at": time}, (time,)

    def some_sheet(self, share):
        rng = self.rng
        sheet = {name: rng.choice([4, 7, 8, 9, 10, 11, 12, 13, 16, 21]) for name in ATTRIBUTES if self.chance(share)}
        for pool, base in BASES.items():
            if self.chance(share / 2):
                sheet[pool] = 0 if self.chance(0.1) else sheet.get(base, 10) + rng.randint(-3, 4)
        traits = {"fearlessness": rng.randint(0, 5), "combat_reflexes": self.chance(0.5)}
        traits["dr"] = rng.choice(["0", "1", "3", "2,skull=6,hand=0", "0,torso=4,eye=1"])
        traits["tolerance"] = rng.choice(["none", "unliving", "homogenous", "diffuse"])
        return sheet | {name: value for name, value in traits.items() if self.chance(share / 2)} or {"will": 9}

    def some_inputs(self, kind, character):
        rng, chance = self.rng, self.chance
        amount = rng.choice([0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 11, 17])
        roll = {"roll": rng.randint(3, 18), "mod": rng.choice([0, 0, 0, -1, -3, -6, 2, 7])}
        match kind:
            case "fright":
                circumstances = {name: chance(0.2) for name in ("touched", "dark", "alone")}
                circumstances["fighting"] = rng.choice([None, None, None, True, False])
                threat = rng.choice(["", "ghoul", "Ghoul", "GHOUL", "rats"])
                return {"threat": threat, "forewarned": rng.choice([0, 0, 0, 1, 3]), **roll, **circumstances}
            case "lose":
                return {"amount": amount, "pool": rng.choice(["sp", "sp", "sp", "sp", "fp", "qp"])}
            case "scar":
                return {"amount": amount // 2}
            case "spend":
                return {"amount": amount, "pool": rng.choice(["fp", "qp"])}
            case "injure":
                aimed = 0.8 if chance(0.75) else 0
                return {
                    "amount": amount * rng.choice([1, 1, 1 if aimed else 3]),
                    "dr": rng.choice([None, None, None, 0, 2]),
                    "major": chance(0.1),
                    "type": rng.choice(attack.TYPES) if chance(aimed) else None,
                    "location": rng.choice(attack.LOCATIONS) if chance(aimed) else None,
                    "divisor": rng.choice([0.2, 0.5, 2, 3, 10]) if chance(aimed / 3) else None,
                }
            case "check":
                check = rng.choice(CHECKS)
                return {"check": check, "target": rng.randint(8, 18) if check in WITH_A_TARGET else None, **roll}
            case "cast":
                return self.some_inputs("condition-add", character) | {"name": "armor", "amount": amount // 2}
            case "heal":
                return {"amount": amount, "pool": rng.choice([*POOLS, "sp", "lsp"])}
            case "set":
                if (pool := rng.choice([*POOLS, "sp", "sp"])) == "lsp":
                    return {"pool": pool, "to": rng.randint(-1, 5)}
                return {"pool": pool, "to": rng.randint(-3, 2) * character.top(pool) // 2 + rng.randint(-1, 1)}
            case "character-edit":
                return {"sheet": self.some_sheet(0.25), "force": chance(0.3)}
            case "rest":
                return {"seconds": rng.choice(self.durations), "noisy": chance(0.2), "tense": chance(0.2)}
            case "battle-end":
                return {"extra": rng.choice([0, 0, 1, 4])}
            case "waive":
                return {"check": rng.choice([None, rng.choice(ROLLS), *(owed.kind for owed in character.owed[:2])])}
            case "strain":
                return roll
            case "condition-add":
                values = ("fright", "dodge", "move", "dr", "skill", *ATTRIBUTES) if chance(0.7) else ()
                mods = {name: rng.randint(-5, 4) for name in values if chance(0.5)}
                seconds = rng.choice(self.durations) if chance(0.7) else None
                return {"name": rng.choice(CONDITIONS), "mods": mods, "seconds": seconds}
            case "condition-remove":
                return {
                    "name": rng.choice(["ill", "fugue", *character.conditions, *sorted(character.flags & LASTING) * 2])
                }
        return {}

    def as_on_a_sheet(self, divisor, /, amount, location, **_):
        """An attack's amount and location as they are typed, and now and then left to the dice."""
        amount = self.rng.choice(["1d-3", "2d+1", "1d-4x2"]) if self.chance(0.2) else amount
        return {
            "amount": f"{amount}({divisor})" if divisor else amount,
            "location": "random" if location and self.chance(0.2) else location,
        }

    # Commands

    def add_character(self, name):
        while name not in self.names:
            inputs = {"sheet": self.some_sheet(0.6), "force": self.chance(0.3)}
            refused = self.character(name).refuses(Event(kind="character-add", **inputs))
            if done := self.call(refused, "add_character", name, **inputs):
                self.keep(done.events[0], kind="character-add", who=name, place=(0, done.events[0]), **inputs)
                self.names.append(name)

    def record(self):
        (kind,) = self.rng.choices(list(KINDS), self.weights)
        options, place = self.some_place(backdated=self.chance(0.15))
        group = self.rng.sample(self.names, self.rng.randint(1, len(self.names)))
        if kind in ("cast", "kill") or (kind == "injure" and self.chance(0.7)):
            group = group[:1]
        characters = {who: self.character(who, (*place, inf)) for who in group}
        inputs = self.some_inputs(kind, characters[group[0]])
        willing = [who for who in group if not characters[who].refuses(Event(kind=kind, **inputs))]
        options |= {PARAMETERS.get(name, name): value for name, value in inputs.items()}
        if kind == "rest":
            options["wait"] = self.chance(0.7)
        if "roll" in inputs:
            options["roll"] = None if self.chance(0.3) else dict.fromkeys(group, inputs["roll"])
        refused = not willing if kind in ENDINGS else willing != group
        if kind == "injure":
            options |= self.as_on_a_sheet(options.pop("divisor"), **inputs)
        effect = []
        if kind in ("cast", "condition-add") and inputs["seconds"]:
            inputs["turn_of"] = self.turn_at((*place, inf))
        if kind == "battle-end":
            fighting = [who for who in self.names if self.character(who, (*place, inf)).battle is not None]
            left = [who for who in self.bearers((*place, inf)) if who not in fighting]
            effect = [("turns-pause", who, {}) for who in left] if set(fighting) <= set(willing) else []
        if kind == "cast":
            lasting = inputs["mods"] or inputs["seconds"]
            options |= {"qp": options.pop("amount"), "on": self.rng.choice(self.names) if lasting else None}
            effect = [("condition-add", options["on"], inputs)] if lasting else []
            inputs = {"amount": inputs["amount"]}
        if kind == "battle-start" and turns.so_far(e for e in self.in_force.values() if e.place <= (*place, inf)):
            effect = [("turns-join", who, {}) for who in group]
        if not (done := self.call(refused, KINDS[kind][0], who=group, **options)):
            return
        expected = [
            (kind, who, inputs | rolled(line.event, inputs)) for who, line in zip(willing, done.lines, strict=False)
        ]
        if options.get("wait") and not options.keys() & {"at", "after"}:
            effect = self.waiting(inputs["seconds"])
        self.keep_all(done, expected + effect, place)
        for line in done.lines if kind == "check" else ():
            assert_same_check(line, characters[line.name].target(inputs["check"], inputs["target"]) + inputs["mod"])

    def wait(self):
        seconds = self.rng.choice(self.durations)
        self.keep_all(self.call(False, "wait", seconds), self.waiting(seconds), (self.clock(),))

    def next_turn(self):
        party = self.party()
        turn = turns.following(self.in_force.values(), party)
        if not (done := self.call(turn is None, "next_turn")):
            return
        (who, number), earlier = turn, [e for e in turns.so_far(self.in_force.values()) if e.kind == "next"]
        expected = [("turns-join", name, {}) for name in turns.fighters(party) if not party[name].taking_turns]
        if not earlier or number > earlier[-1].round:
            expected.append(("round", None, {"seconds": 1 if earlier else 0}))
        time = self.clock() + sum(fields.get("seconds", 0) for _, _, fields in expected)
        for bearer in self.names:
            for name, held in self.character(bearer, (time, inf)).active_conditions().items():
                if held.turn_of == who and held.ends <= time:
                    expected.append(("condition-end", bearer, {"name": name, "source": held.source}))
        self.keep_all(done, [*expected, ("next", who, {"round": number})], (self.clock(),))

    def set_rule(self):
        name = self.rng.choice(list(SETTINGS))
        value = self.rng.choice(RULES[name])
        (number,) = self.call(False, "set_rule", name, value).events
        self.keep(number, kind="rules-set", who=None, place=(self.clock(), number), name=name, value=value)

    def roll(self, who=None):
        """Given a character, rolls all that they owe."""
        freely, who = who is None, who or self.rng.choice(self.names)
        options, place = self.some_place(backdated=freely and self.chance(0.1))
        kinds = [owed.kind for owed in self.character(who, (*place, inf)).owed]
        kind = self.rng.choice([None, None, *kinds[-1:], self.rng.choice(kinds or ROLLS)]) if freely else None

        def still_owed():
            return [owed for owed in self.character(who, (*place, inf)).owed if kind in (None, owed.kind)]

        owed, typed = still_owed(), freely and self.chance(0.6)
        options["mod"] = self.rng.choice([0, 0, -2, 4])
        if typed:
            options["roll"] = self.rng.randint(3, 18)
            if owed and owed[0].kind == "breaking":
                options["die"] = self.rng.choice([None, 1, 3, 6])
        refused = not owed or (typed and len({each.kind for each in owed}) > 1)
        if not (done := self.call(refused, "roll", who, kind, **options)):
            return
        for line in done.lines:
            result = line.event
            assert [(result.check, result.cause, line.time)] == still_owed()[:1], "That is not the oldest roll owed."
            dice = {"roll": options.get("roll") or result.roll, "die": options.get("die") or result.die}
            reason = {"check": result.check, "cause": result.cause, "place": (line.time,)}
            self.keep(line.id, kind="roll", who=who, mod=options["mod"], **reason, **dice)
        assert len(done.lines) == 1 if typed else still_owed() == []

    def correctable(self):
        return [event for event in self.versions.values() if event.kind != "character-add"]

    def bookkeeping(self, event):
        numbers = self.commands[event.number] if event.kind in ("wait", "next") else ()
        return [self.versions[number] for number in numbers if self.versions[number].kind in OF_TURNS - {"next"}]

    def undo(self):
        if events := self.correctable():
            event = self.rng.choice(events[-6:] if self.chance(0.4) else events)
            if self.call(self.in_force.get(event.origin) is not event, "undo", event.number):
                if event.kind == "cast" and event.number == event.origin:
                    gone = (self.in_force.pop(number, None) for number in self.commands[event.number][1:])
                    self.undone_with[event.number] = list(filter(None, gone))
                goes_along = event.kind == "wait" or event is turns.current(self.in_force.values())
                for other in [event, *self.bookkeeping(event) * goes_along]:
                    self.in_force.pop(other.origin, None)
                if event.number in self.replaces:
                    self.in_force[event.origin] = self.replaces[event.number]

    def redo(self):
        if events := [event for event in self.correctable() if self.in_force.get(event.origin) is not event]:
            event = self.rng.choice(events)
            if self.call(self.in_force.get(event.origin) is not self.replaces.get(event.number), "redo", event.number):
                self.in_force |= {other.origin: other for other in [event, *self.bookkeeping(event)]}
                for condition in self.undone_with.pop(event.number, ()):
                    self.in_force.setdefault(condition.origin, condition)

    def amend(self):
        if not (events := [e for e in self.in_force.values() if e.who and e.kind not in (*OF_TURNS, "character-add")]):
            return
        old = self.rng.choice(events)
        fresh = self.some_inputs("strain" if old.kind == "roll" else old.kind, self.character(old.who))
        inputs = {key: value for key, value in fresh.items() if key in AMENDABLE and value is not None}
        inputs = {key: value for key, value in inputs.items() if hasattr(old, key) and self.chance(0.7)}
        options, place, who = {}, None, old.who
        if old.kind != "roll" and self.chance(0.25):
            options, place = self.some_place(backdated=True)
        if old.kind != "roll" and self.chance(0.25):
            who = options["who"] = self.rng.choice(self.names)
        if not inputs and not options:
            return
        new = vars(old) | inputs | {"who": who} | ({"thrown": False} if "amount" in inputs else {})
        if old.kind == "condition-add" and new["seconds"] and (place or "seconds" in inputs):
            new["turn_of"] = self.turn_at((*place, inf) if place else old.place)
        others = [event for event in self.in_force.values() if event is not old]
        refused = fold(others, who, (*place, inf) if place else old.place).refuses(Event(**new))
        if done := self.call(refused, "amend", old.number, inputs, **options):
            (number,) = done.events
            self.replaces[number] = old
            new.pop("number")
            self.keep(number, **new | {"place": (*place, number) if place else old.place})

    def play(self):
        for name in ["Ada", "Bram", "Cleo", "Dov"][: self.rng.choice([2, 3, 4] if self.warlike else [1, 1, 2, 3])]:
            self.add_character(name)
        commands = {self.record: 60, self.wait: 6, self.set_rule: 4, self.roll: self.rng.choice([0, 5, 14, 14])}
        commands |= {self.undo: 5, self.redo: 3, self.amend: 7, self.next_turn: 45 if self.warlike else 3}
        for command in self.rng.choices(list(commands), commands.values(), k=COMMANDS):
            command()
            self.compare()
        for who in self.names:
            self.roll(who)
        self.compare()
        self.compare_the_past()


def rolled(event, inputs):
    """The inputs that follow from the faces of the dice, where the product rolled any."""
    found = {"roll": sum(event.faces)} if "roll" in inputs and event.faces else {}
    if getattr(event, "location_faces", ()):
        found["location"] = attack.AT_RANDOM[sum(event.location_faces) - 3]
    if getattr(event, "dice", ""):
        total = sum(event.faces)
        total = {"1d-3": total - 3, "2d+1": total + 1, "1d-4x2": (total - 4) * 2}[event.dice]
        found |= {"amount": max(0, total), "thrown": True}
    return found


def assert_same_check(line, target):
    check, roll = line.told.check, line.event.roll
    success, margin, critical = judge(roll, target)
    assert (check.target, check.margin, check.success) == (target, margin, success)
    best = Strained(roll).is_critical_success(check.success, target)
    assert (check.verdict == "critical", best) == (critical, critical_success(roll, target))


def assert_same(status, model: Character):
    assert {name: (pool.now, pool.max) for name, pool in status.pools.items()} == {
        **{pool: (model.now[pool], model.top(pool)) for pool in BASES},
        "lsp": (model.lsp, None),
    }, status.name
    assert sorted(status.states) == sorted(model.states()), status.name
    assert sorted(status.conditions) == sorted(model.active_conditions()), status.name
    assert status.owed == Counter(owed.kind for owed in model.owed), status.name


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_random_campaign_agrees_with_the_model(seed, tmp_path):
    campaign = Campaign.create(tmp_path / "campaign.db", "Model", by="gm", dice=Random(seed))
    game = Game(campaign, Random(f"commands {seed}"))
    try:
        with campaign.transaction():
            game.play()
        assert campaign.verify().ok
    finally:
        campaign.close()
        print(*game.calls, sep="\n")
