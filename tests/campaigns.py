"""Random campaigns, for the laws that must hold of any."""

from collections import namedtuple
from contextlib import suppress
from random import Random

from tests.rulebooks.diving import a_dive, a_new_text
from tracker import Campaign, Refusal

NAMES = ("Ada", "Bram", "Ghoul")
DURATIONS = ("1s", "7m", "10m", "35m", "1h", "5h", "23h", "1d", "3d")
CALENDAR = {"months": [{"name": "Thaw", "days": 3}, {"name": "Feast", "days": 0, "leap_days": 1}], "leap": 2}
TYPES = ("cr", "cut", "imp", "pi-", "burn", "fat")
LOCATIONS = (None, "skull", "vitals", "arm", "hand")

Picture = namedtuple("Picture", "time characters turn")


def started(path, seed):
    campaign = Campaign.open(path, dice=Random(seed))
    for name in NAMES:
        campaign.add_character(name, npc=name == "Ghoul")
    return campaign


def a_step(random, system="gurps", word=None):
    """(method, arguments, options) of one command that needs no dice. `word` gives its free text."""
    if system == "diving" and (chance := random.random()) < 0.65:
        return a_new_text(random, "set_rulebook") if chance < 0.04 else a_dive(random, random.choice(NAMES), word)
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
        ("add_condition", (who, text, {"fright" if system == "gurps" else "protection": 2}, time), {}),
        ("remove_condition", (who, text), {}),
        ("edit_character", (who, {"will" if system == "gurps" else "phys": random.randint(4, 14)}), {}),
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
    ]
    gurps = [
        *[("injure", (who, amount, random.choice(TYPES), random.choice(LOCATIONS)), {})] * 4,
        ("injure", (who, f"{amount}(2) imp"), {}),
        ("cast", (who, text, 1), {"on": random.choice(NAMES), "mods": {"dr": 2, "ht": 1}, "duration": lasting}),
        ("add_condition", (who, random.choice(("stunned", "prone", "knocked-out")), None, lasting), {}),
        ("edit_character", (who, {"dx": random.randint(8, 14), "dr": random.randint(0, 3)}), {}),
        ("check", (who, random.choice(("dx", "dodge"))), {"roll": random.randint(3, 18)}),
        random.choice((("kill", (who,), {}), *[("remove_condition", (who, "dead"), {})] * 2)),
    ]
    prime = [
        ("injure", (who, amount // 2), {}),
        ("add_condition", (who, text, {"initiative": random.choice((-2, 2))}, lasting), {}),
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
    at_the_clock = (
        "wait",
        "next_turn",
        "note",
        "start_session",
        "end_session",
        "set_rule",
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
            ("amend", (line.id, {"type": random.choice(TYPES)}), {}),
            ("amend", (line.id,), {"who": who}),
            ("amend", (line.id,), {"at": random.randint(0, clock)}),
            *[("retime", (random.choice(waits), random.choice(DURATIONS)), {"absorb": random.random() < 0.3})] * 2,
            (random.choice(("undo", "redo")), (random.choice(retimes),), {}),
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
    story = Story(random, campaign.system.name)
    for _ in range(steps):
        step = a_correction(random, campaign) if random.random() < 0.4 else story.step()
        if done := take(campaign, step):
            yield done


def picture(campaign, **when):
    table = campaign.status(**when)
    return Picture(table.time, table.characters, table.turn and (table.turn.name, table.turn.round))
