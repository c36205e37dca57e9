"""Random campaigns, for the laws that must hold of any."""

from collections import namedtuple
from contextlib import suppress
from random import Random

from msgspec.structs import replace

from tests.rulebooks.diving import a_dive, a_new_text
from tracker import Campaign, Refusal

NAMES = ("Ada", "Bram", "Ghoul")
DURATIONS = ("1s", "7m", "10m", "35m", "1h", "5h", "23h", "1d", "3d")
CALENDAR = {"months": [{"name": "Thaw", "days": 3}, {"name": "Feast", "days": 0, "leap_days": 1}], "leap": 2}
TYPES = ("cr", "cut", "imp", "pi-", "burn", "fat")
LOCATIONS = (None, "skull", "vitals", "arm", "hand")
SKILLS = ("Search", "First Aid")
STATS = {"gurps": "will", "prime": "phys", "diving": "grit"}
MODIFIED = {"gurps": "fright", "prime": "protection", "diving": "pry"}
POOLS = ("luck", "lamp-oil", "taint")

Picture = namedtuple("Picture", "time characters turn")


def started(path, seed):
    campaign = Campaign.open(path, dice=Random(seed))
    for name in NAMES:
        campaign.add_character(name, {"skill": {"Search": 12}} if seed % 2 else {}, npc=name == "Ghoul")
    # Whoever has no pool of their own is folded by a shorter path, so some campaigns begin with none.
    random = Random(seed)
    for pool in POOLS[: seed % 4]:
        campaign.add_pool("all", pool, **a_definition(random, campaign.system.name, pool))
    return campaign


def a_definition(random, system, pool):
    """The options of `add_pool`. Its states are named after it."""
    stat, key = STATS[system], pool.replace("-", "_")
    rate, top = (
        random.choice(("1 per 10m", "2 per 7m", "1 per 5h", "3 per 2s")),
        random.choice((3, 9, stat, f"{stat} / 2")),
    )
    needs = [{}, {}, {"during": "not has('mist')"}, {"during": f"{key} > 1 and {key} != 6 or has('rats')"}]
    needs += [{"resting": True}] * 2 * (system != "prime")
    refills = random.choice(("session", "session", "1h" if system != "prime" else None))
    bounded = [
        {},
        {"refills": refills},
        {"refills": refills, "start": "max / 2", "floor": -2},
        {"recovers": rate, "start": random.choice((0, None)), **random.choice(needs)},
        {"drains": rate, "refills": random.choice((refills, None)), **random.choice(needs)},
    ]
    if random.random() < 0.2:
        tally = random.choice(({}, {"start": 2, "refills": refills}, {"start": 20, "drains": rate}))
        return tally | {"states": [f"{pool}-high>=5"]}
    return {"max": top, "states": [f"{pool}-low<=1", f"{pool}-high>=max"][: random.randint(0, 2)]} | random.choice(
        bounded
    )


def a_step_with_a_pool(random, system, pool=None, who=None):
    pool, who = pool or random.choice(POOLS), who or random.choice((*NAMES, "all"))
    amount, other = random.choice((0, 1, 1, 2, 3, 8)), random.choice(POOLS).replace("-", "_")
    return random.choice(
        [
            *[("add_pool", (who, pool), a_definition(random, system, pool))] * 3,
            ("add_pool", (who, pool), {"max": 9, "start": 0, "recovers": "1 per 10m", "during": f"{other} < 3"}),
            ("remove_pool", (who, pool), {}),
            *[
                (method, (who, amount, pool), {})
                for method in ("spend", "spend", "lose", "lose", "gain", "gain", "heal")
            ],
            ("set_pool", (who, pool, amount), {}),
            ("add_condition", (who, "charm", {pool: random.choice((-2, 3))}, random.choice(DURATIONS)), {}),
        ]
    )


def a_step_with_a_repeat(random, system, word=None):
    who, name = random.choice(NAMES), word or random.choice(("rats", "mist", "fever"))
    own = {"gurps": ("hp", "fp", "fp", "qp", "sp"), "prime": ("health", "health"), "diving": ("warmth", "air")}
    pool = random.choice((*own[system], "luck"))
    amount, every = f"{random.choice((1, 1, 2, '1d3'))} {pool}", random.choice(("10m", "1h", "5h", "5h", "23h"))
    resisted = {"resist": "ht-1", "shake_off": random.random() < 0.4} if system == "gurps" else {}
    length = {"times": random.randint(1, 5)} if every != "23h" else random.choice(({}, {"duration": "3d"}))
    taking = {"lose": amount, "every": every, "hold": random.random() < 0.5, **length}
    return random.choice(
        [
            *[("add_condition", (who, name), taking)] * 2,
            *[("add_condition", (who, name), taking | resisted)] * 2,
            ("add_condition", (who, name), {"gain": f"1 {pool}", "every": random.choice(("1r", "7m", "1h"))}),
            ("lose", (who, 2, pool), {"held_by": name}),
        ]
    )


def a_step_with_a_sheet(random, system, word=None):
    who, skill, roll = random.choice(NAMES), random.choice(SKILLS), random.randint(3, 18)
    shared = [
        *[("edit_character", (who, {"skill": {skill: random.choice((0, 8, 12, 15))}}), {})] * 2,
        ("roll_dice", ("3d", word or "loot"), {"roll": roll}),
    ]
    numbers = {
        **{"fit": random.randint(0, 2), "hardened": random.randint(0, 2), "hard_to_kill": random.randint(0, 3)},
        **{"high_pain_threshold": roll > 10, "speed": random.choice(("auto", 3, 7.25)), "fright": 3 - roll // 2},
    }
    gurps = [
        *[("edit_character", (who, dict(random.sample(sorted(numbers.items()), 2))), {})] * 2,
        ("edit_character", (who, {"attack": {"claw": f"{roll // 2}(2) cut"}, "control": {"greed": 9}}), {}),
        *[("check", (who, random.choice((*SKILLS, "aid-2", "greed", "bsm"))), {"roll": roll})] * 2,
        ("check", ("all", skill), {"ask": True}),
        ("check", (who, "per"), {"roll": roll, "focused": True}),
        ("fright", (who, "ghoul"), {"roll": roll}),
        ("injure", (who,), {"attack": "claw", "attacker": random.choice((None, *NAMES))}),
        ("add_condition", (who, "hasted", {"speed": random.choice((-2, 2))}, random.choice(DURATIONS)), {}),
    ]
    return random.choice(shared + gurps * (system == "gurps"))


def a_step(random, system="gurps", word=None):
    """(method, arguments, options) of one command that needs no dice. `word` gives its free text."""
    if random.random() < 0.25:
        return a_step_with_a_pool(random, system)
    if random.random() < 0.15:
        return a_step_with_a_sheet(random, system, word)
    if system == "diving" and (chance := random.random()) < 0.65:
        return a_new_text(random, "set_rulebook") if chance < 0.04 else a_dive(random, random.choice(NAMES), word)
    if random.random() < 0.08:
        return a_step_with_a_repeat(random, system, word)
    who, amount, text = (
        random.choice(NAMES),
        random.choice((0, 1, 2, 3, 5, 8, 13)),
        word or random.choice(("rats", "mist")),
    )
    time = random.choice(DURATIONS)
    shared = [
        ("injure", (who, amount), {}),
        ("heal", (who, amount), {}),
        ("wait", (time,), {}),
        ("note", (text,), {}),
        ("add_condition", (who, text, {MODIFIED[system]: 2}, time), {}),
        ("remove_condition", (who, text), {}),
        ("edit_character", (who, {STATS[system]: random.randint(4, 14)}), {}),
        random.choice((("set_away", (who, random.random() < 0.5), {}), ("set_group", (f"the {text}", who), {}))),
        ("start_session", (text,), {}),
        ("end_session", (), {}),
        ("set_calendar", (CALENDAR | {"name": text}, f"2 Thaw {amount}"), {}),
    ]
    gurps = [
        *[("fright", (who, text), {"roll": random.randint(3, 18), "mod": random.randint(-4, 2)})] * 4,
        *[
            (
                "rest",
                (time, random.choice((who, "all"))),
                {"tense": random.random() < 0.2, "wait": random.random() < 0.8},
            )
        ]
        * 3,
        ("fright", (who, text), {"ask": True, "mod": random.randint(-9, 2)}),
        ("check", (who, "will"), {"ask": True}),
        ("lose", (who, amount, random.choice(("sp", "sp", "fp", "qp"))), {}),
        ("spend", (who, amount, "qp"), {}),
        ("scar", (who, 1), {}),
        ("heal", (who, amount, random.choice(("sp", "lsp"))), {}),
        ("indulge", (who, text), {}),
        ("enter_dread", (who, text), {}),
        ("leave_dread", ("all",), {}),
        ("start_battle", (who,), {}),
        ("end_battle", (), {}),
        ("fugue", (who,), {}),
        ("waive", (who,), {}),
        (
            "set_rule",
            random.choice((("crisis-recovery", "anytime"), ("rule-of-14", "fail-only"), ("dread", "stability"))),
            {},
        ),
        ("set_rule", (random.choice(("fp-every", "qp-every", "sp-every")), random.choice(DURATIONS[:5])), {}),
    ]
    return random.choice(shared + gurps if system == "gurps" else shared)


def a_step_in_a_fight(random, system, word=None):
    who, amount, text = random.choice(NAMES), random.choice((1, 2, 3, 5, 8)), word or "armor"
    lasting = random.choice((None, "1r", "3r", "10m"))
    shared = [
        *[("next_turn", (), {})] * 10,
        *[("start_battle", (random.choice((who, "all")),), {})] * 3,
        ("end_battle", (who,), {}),
        ("wait", (random.choice(("2r", "7m", "35m")),), {}),
        a_step_with_a_pool(random, system),
        *[a_step_with_a_sheet(random, system, word)] * 2,
        *[("next_turn", (), {"who": who})] * 2,
    ]
    gurps = [
        *[("injure", (who, amount, random.choice(TYPES), random.choice(LOCATIONS)), {})] * 4,
        ("injure", (who, f"{amount}(2) imp"), {}),
        ("cast", (who, text, 1), {"on": random.choice(NAMES), "mods": {"dr": 2, "ht": 1}, "duration": lasting}),
        ("maintain", (who, text, random.choice((None, 0))), {}),
        ("injure", (who, amount, "burn"), {"magical": True}),
        ("add_condition", (who, random.choice(("stunned", "prone", "knocked-out")), None, lasting), {}),
        ("edit_character", (who, {"dx": random.randint(8, 14), "dr": random.randint(0, 3)}), {}),
        ("check", (who, random.choice(("dx", "dodge"))), {"roll": random.randint(3, 18)}),
        random.choice((("kill", (who,), {}), *[("remove_condition", (who, "dead"), {})] * 2)),
    ]
    prime = [
        ("injure", (who, amount // 2), {}),
        (
            "add_condition",
            (who, text, {"reach" if system == "diving" else "initiative": random.choice((-2, 2))}, lasting),
            {},
        ),
        ("set_rule", ("round", random.choice((3, 10))), {}),
    ]
    return random.choice(shared + (gurps if system == "gurps" else prime))


class Story:
    """The steps of one campaign, in which peace and fights come in spells."""

    def __init__(self, random, system="gurps"):
        self.random, self.system, self.fighting = random, system, False

    def step(self, word=None):
        if self.random.random() < (0.04 if self.fighting else 0.07):
            self.fighting = not self.fighting
            return ("start_battle", ("all",), {}) if self.fighting else ("end_battle", (), {})
        in_a_fight = self.fighting and self.random.random() < 0.85
        return (a_step_in_a_fight if in_a_fight else a_step)(self.random, self.system, word)


def take(campaign, step, **more):
    """What was recorded, or None if it was refused."""
    method, arguments, options = step
    with suppress(Refusal):
        return getattr(campaign, method)(*arguments, **options, **more)
    return None


def a_correction(random, campaign):
    lines = list(campaign.log())
    if campaign.system.name == "diving" and random.random() < 0.15:
        texts = [one.id for one in lines if one.event.kind == "rulebook-set"] or [1]
        switch = random.choice(("undo", "redo")), (random.choice(texts),), {}
        return random.choice((a_new_text(random, "amend_rulebook"), switch))
    line = random.choice(lines[random.choice((1, -min(12, len(lines) - 1))) :])
    clock, who = campaign.status().time, random.choice(NAMES)
    method, arguments, options = random.choice((a_step, a_step, a_step_in_a_fight))(random, campaign.system.name)
    waits = [one.id for one in lines if one.event.kind in ("wait", "rest")] or [1]
    retimes = [one.id for one in lines if one.event.kind == "retime"] or [1]
    starts = [one.id for one in lines if one.event.kind in ("session-start", "pool-add")] or [1]
    at_the_clock = (
        "wait",
        "next_turn",
        "note",
        "roll_dice",
        "start_session",
        "end_session",
        "set_calendar",
        "set_group",
        "set_rulebook",
    )
    backdated = method not in at_the_clock
    return random.choice(
        [
            ("undo", (), {}),
            *[("undo", (line.id,), {})] * 2,
            ("redo", (), {}),
            ("redo", (line.id,), {}),
            ("amend", (line.id, {"amount": random.randint(0, 12)}), {}),
            ("amend", (line.id, {"roll": random.randint(3, 18)}), {}),
            ("amend", (line.id, {"today": "1 Feast 4 7pm"}), {}),
            ("amend", (line.id, random.choice(({"skill": "search=11"}, {"check": "aid"}))), {}),
            ("amend", (line.id, {"type": random.choice(TYPES)}), {}),
            ("amend", (line.id,), {"who": who}),
            ("amend", (line.id,), {"at": random.randint(0, clock)}),
            *[("retime", (random.choice(waits), random.choice(DURATIONS)), {"absorb": random.random() < 0.3})] * 2,
            (random.choice(("undo", "redo")), (random.choice(retimes),), {}),
            (random.choice(("undo", "undo", "redo")), (random.choice(starts),), {}),
            (
                "amend",
                (random.choice(starts), random.choice(({"max": "5"}, {"refills": "session"}, {"name": "luck"}))),
                {},
            ),
            (method, arguments, options | ({"at": random.randint(0, clock)} if backdated else {})),
            (method, arguments, options | ({"after": line.id} if backdated else {})),
            (random.choice(("open_dispute", "open_dispute", "close_dispute")), (line.id, "really?"), {}),
            *[("roll", ("all",), {})] * 2,
            ("roll", (who,), {"roll": random.randint(3, 18)}),
        ]
    )


def play(campaign, seed, steps=70):
    """Yields what each accepted command recorded."""
    random = Random(seed)
    story, whispers = Story(random, campaign.system.name), Random(f"private {seed}")
    for _ in range(steps):
        corrects = random.random() < 0.4
        step = a_correction(random, campaign) if corrects else story.step()
        is_private = (step[0] == "amend" or not corrects) and whispers.random() < 0.15
        private = {"private": whispers.choice(("ada", "bram", "ada,bram"))} if is_private else {}
        # Some events cannot be hidden.
        if done := take(campaign, step, **private) or (private and take(campaign, step)):
            yield done


def picture(campaign, **when):
    table = campaign.status(**when)
    return Picture(table.time, table.characters, table.turn and (table.turn.name, table.turn.round))


def likeness(campaign, **when):
    """A picture to compare with another campaign's, whose events have other numbers."""
    found = picture(campaign, **when)
    return found._replace(characters=[replace(one, secrets={}) for one in found.characters])
