"""Random campaigns, played through the API and compared with the naive model after every command.

TRACKER_MODEL_SEEDS=2000 plays that many. A failure prints the calls that led to it.
"""

import os
from collections import Counter
from math import inf
from random import Random

import pytest

from tests.rules.model import ATTRIBUTES, BASES, DAY, HOUR, LASTING, SETTINGS, TICK, Character, Event, fold
from tracker import Campaign, Refusal

SEEDS = int(os.environ.get("TRACKER_MODEL_SEEDS", "30"))
COMMANDS = 70

POOLS = [*BASES, "lsp"]
ROLLS = ["crisis", "breaking", "death", "stability", "lsp", "healing"]
DURATIONS = [TICK] * 4 + [2 * TICK, 3 * TICK, 5 * TICK, 11 * TICK, HOUR, 3 * HOUR, DAY - TICK, DAY, DAY, 3 * DAY + HOUR]
RULES = {
    "sp-cap": ["none", "0", "2"],
    "rule-of-14": ["cap", "fail-only"],
    "crisis-recovery": ["relaxing", "anytime"],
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
}
# Given a group, these pass over whoever has nothing to end.
ENDINGS = {"dread-leave", "battle-end", "waive", "condition-remove"}
# The API's names for inputs, where they are not the event's.
PARAMETERS = {"seconds": "duration", "check": "kind"}
AMENDABLE = {"roll", "mod", "amount", "dr", "to", "threat", "noisy", "tense", "extra", "seconds"}


class Game:
    """One campaign, kept twice. `versions` has each event and its amendments by number; `in_force` goes by origin."""

    def __init__(self, campaign, rng):
        self.campaign, self.rng = campaign, rng
        self.names, self.calls = [], []
        # By the place of an event: that of the last one that its command recorded.
        self.command_ends = {}
        self.versions, self.in_force, self.replaces = {}, {}, {}
        # Some campaigns dwell on a few kinds of event.
        self.weights = [weight * rng.choice([0.3, 1, 1, 3]) for _, weight in KINDS.values()]

    # The model's side

    def clock(self):
        return max((event.place[0] for event in self.in_force.values()), default=0)

    def character(self, who, place=None):
        return fold(self.in_force.values(), who, place or (self.clock(), inf))

    def keep(self, number, **fields):
        event = self.versions[number] = Event(**{"origin": number, **fields, "number": number})
        self.in_force[event.origin] = event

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
        return sheet | {name: value for name, value in traits.items() if self.chance(share / 2)} or {"will": 9}

    def some_inputs(self, kind, character):
        rng, chance = self.rng, self.chance
        amount = rng.choice([0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 11, 17])
        roll = {"roll": rng.randint(3, 18), "mod": rng.choice([0, 0, 0, -1, -3, -6, 2, 7])}
        match kind:
            case "fright":
                circumstances = {name: chance(0.2) for name in ("fighting", "touched", "dark", "alone")}
                threat = rng.choice(["", "ghoul", "Ghoul", "GHOUL", "rats"])
                return {"threat": threat, "forewarned": rng.choice([0, 0, 0, 1, 3]), **roll, **circumstances}
            case "lose":
                return {"amount": amount, "pool": rng.choice(["sp", "sp", "sp", "sp", "fp", "qp"])}
            case "scar":
                return {"amount": amount // 2}
            case "spend":
                return {"amount": amount, "pool": rng.choice(["fp", "qp"])}
            case "injure":
                return {"amount": amount * rng.choice([1, 1, 3]), "dr": rng.choice([0, 0, 2]), "major": chance(0.15)}
            case "heal":
                return {"amount": amount, "pool": rng.choice([*POOLS, "sp", "lsp"])}
            case "set":
                if (pool := rng.choice([*POOLS, "sp", "sp"])) == "lsp":
                    return {"pool": pool, "to": rng.randint(-1, 5)}
                return {"pool": pool, "to": rng.randint(-3, 2) * character.top(pool) // 2 + rng.randint(-1, 1)}
            case "character-edit":
                return {"sheet": self.some_sheet(0.25), "force": chance(0.3)}
            case "rest":
                return {"seconds": rng.choice(DURATIONS), "noisy": chance(0.2), "tense": chance(0.2)}
            case "battle-end":
                return {"extra": rng.choice([0, 0, 1, 4])}
            case "waive":
                return {"check": rng.choice([None, rng.choice(ROLLS), *(owed.kind for owed in character.owed[:2])])}
            case "strain":
                return roll
            case "condition-add":
                mods = {name: rng.randint(-7, 4) for name in ("fright", "dodge", "move") if chance(0.6)}
                return {"name": rng.choice(["blessed", "ill"]), "mods": mods, "seconds": rng.choice([None, *DURATIONS])}
            case "condition-remove":
                return {"name": rng.choice(["blessed", "ill", "fugue", *sorted(character.flags & LASTING) * 2])}
        return {}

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
        characters = {who: self.character(who, (*place, inf)) for who in group}
        inputs = self.some_inputs(kind, characters[group[0]])
        willing = [who for who in group if not characters[who].refuses(Event(kind=kind, **inputs))]
        options |= {PARAMETERS.get(name, name): value for name, value in inputs.items()}
        if kind == "rest":
            options["wait"] = self.chance(0.7)
        if "roll" in inputs:
            options["roll"] = None if self.chance(0.3) else dict.fromkeys(group, inputs["roll"])
        refused = not willing if kind in ENDINGS else willing != group
        if not (done := self.call(refused, KINDS[kind][0], who=group, **options)):
            return
        waits = options.get("wait") and not options.keys() & {"at", "after"}
        assert [line.name for line in done.lines] == willing + [""] * bool(waits)
        for who, line in zip(willing, done.lines, strict=False):
            dice = {"roll": line.event.roll} if options.get("roll", 0) is None else {}
            self.keep(line.id, kind=kind, who=who, place=(*place, line.id), **inputs | dice)
            self.command_ends[*place, line.id] = (*place, done.events[len(willing) - 1])
        if waits:
            self.keep(done.events[-1], kind="wait", who=None, place=(place[0] + inputs["seconds"], done.events[-1]))

    def wait(self):
        seconds = self.rng.choice(DURATIONS)
        (number,) = self.call(False, "wait", seconds).events
        self.keep(number, kind="wait", who=None, place=(self.clock() + seconds, number))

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

    def undo(self):
        if events := self.correctable():
            event = self.rng.choice(events[-6:] if self.chance(0.4) else events)
            if self.call(self.in_force.get(event.origin) is not event, "undo", event.number):
                del self.in_force[event.origin]
                if event.number in self.replaces:
                    self.in_force[event.origin] = self.replaces[event.number]

    def redo(self):
        if events := [event for event in self.correctable() if self.in_force.get(event.origin) is not event]:
            event = self.rng.choice(events)
            if self.call(self.in_force.get(event.origin) is not self.replaces.get(event.number), "redo", event.number):
                self.in_force[event.origin] = event

    def amend(self):
        if not (events := [e for e in self.in_force.values() if e.who and e.kind != "character-add"]):
            return
        old = self.rng.choice(events)
        fresh = self.some_inputs("strain" if old.kind == "roll" else old.kind, self.character(old.who))
        inputs = {key: value for key, value in fresh.items() if key in AMENDABLE and value is not None}
        inputs = {key: value for key, value in inputs.items() if self.chance(0.7)}
        options, place, who = {}, None, old.who
        if old.kind != "roll" and self.chance(0.25):
            options, place = self.some_place(backdated=True)
        if old.kind != "roll" and self.chance(0.25):
            who = options["who"] = self.rng.choice(self.names)
        if not inputs and not options:
            return
        new = vars(old) | inputs | {"who": who}
        others = [event for event in self.in_force.values() if event is not old]
        refused = fold(others, who, (*place, inf) if place else old.place).refuses(Event(**new))
        if done := self.call(refused, "amend", old.number, inputs, **options):
            (number,) = done.events
            self.replaces[number] = old
            new.pop("number")
            self.keep(number, **new | {"place": (*place, number) if place else old.place})

    def play(self):
        for name in ["Ada", "Bram", "Cleo"][: self.rng.choice([1, 1, 2, 3])]:
            self.add_character(name)
        commands = {self.record: 60, self.wait: 6, self.set_rule: 4, self.roll: self.rng.choice([0, 5, 14, 14])}
        commands |= {self.undo: 5, self.redo: 3, self.amend: 7}
        for command in self.rng.choices(list(commands), commands.values(), k=COMMANDS):
            command()
            self.compare()
        for who in self.names:
            self.roll(who)
        self.compare()
        self.compare_the_past()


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
