"""Random campaigns, for the laws that must hold of any."""

from contextlib import suppress
from random import Random

from tracker import Campaign, Refusal

NAMES = ("Ada", "Bram", "Ghoul")
DURATIONS = ("1s", "7m", "10m", "35m", "1h", "5h", "23h", "1d", "3d")
CALENDAR = {"months": [{"name": "Thaw", "days": 3}, {"name": "Feast", "days": 0, "leap_days": 1}], "leap": 2}


def started(path, seed):
    campaign = Campaign.open(path, dice=Random(seed))
    for name in NAMES:
        campaign.add_character(name, npc=name == "Ghoul")
    return campaign


def a_step(random, system="gurps", word=None):
    """(method, arguments, options) of one command that needs no dice. `word` gives its free text."""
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


def take(campaign, step, **more):
    """What was recorded, or None if it was refused."""
    method, arguments, options = step
    with suppress(Refusal):
        return getattr(campaign, method)(*arguments, **options, **more)
    return None


def a_correction(random, campaign):
    lines = list(campaign.log())
    line = random.choice(lines[random.choice((1, -min(12, len(lines) - 1))) :])
    clock, who = campaign.status().time, random.choice(NAMES)
    method, arguments, options = a_step(random, campaign.system.name)
    waits = [one.id for one in lines if one.event.kind in ("wait", "rest")] or [1]
    retimes = [one.id for one in lines if one.event.kind == "retime"] or [1]
    backdated = method not in ("wait", "note", "start_session", "end_session", "set_rule", "set_calendar")
    return random.choice(
        [
            ("undo", (), {}),
            *[("undo", (line.id,), {})] * 2,
            ("redo", (), {}),
            ("redo", (line.id,), {}),
            ("amend", (line.id, {"amount": random.randint(0, 12)}), {}),
            ("amend", (line.id, {"roll": random.randint(3, 18)}), {}),
            ("amend", (line.id, {"today": "1 Feast 4 7pm"}), {}),
            ("amend", (line.id,), {"who": who}),
            ("amend", (line.id,), {"at": random.randint(0, clock)}),
            *[("retime", (random.choice(waits), random.choice(DURATIONS)), {"absorb": random.random() < 0.3})] * 2,
            (random.choice(("undo", "redo")), (random.choice(retimes),), {}),
            (method, arguments, options | ({"at": random.randint(0, clock)} if backdated else {})),
            (method, arguments, options | ({"after": line.id} if backdated else {})),
            *[("roll", ("all",), {})] * 2,
            ("roll", (who,), {"roll": random.randint(3, 18)}),
        ]
    )


def play(campaign, seed, steps=70):
    """Yields what each accepted command recorded."""
    random = Random(seed)
    for _ in range(steps):
        step = a_correction(random, campaign) if random.random() < 0.4 else a_step(random, campaign.system.name)
        if done := take(campaign, step):
            yield done


def picture(campaign, **when):
    table = campaign.status(**when)
    return table.time, table.characters
