"""The game of diving.toml: its texts, and random commands for it."""

from pathlib import Path

DIVING = Path(__file__).with_name("diving.toml")
POOLS = ("warmth", "warmth", "air", "air", "nitrogen", "favour", "scars", "salvage", "curse")
# Many of them end in the same second as a pool moves, or a rest has lasted long enough.
LENGTHS = ("5m", "10m", "20m", "30m", "1h", "1h", "90m", "2h", "2h", "3h", "5h")
MODS = ({}, {"grit": -2}, {"grit": 4}, {"lungs": -1}, {"warmth": 3}, {"reach": 2}, {"pry": -3}, {"dare": 2})
# Each makes a later text: other rules, other dice, or an action or a pool that is gone.
REVISIONS = (
    [("fathoms / 2", "fathoms"), ("2 per 25m", "1 per 7m")],
    [('"2d4"', '"1d6"'), ('"1d8"', '"1d4"'), ('"20m"', '"1h"')],
    [('does = "curse += amount"', 'dice = "1d4"\ndoes = "curse += amount + roll"')],
    [("[actions.descend]", "[actions.sink]"), ("bends", "cramps")],
    [("favour", "grace"), ("curse", "blight"), ("grit = 3", "grit = 5")],
    [('refills = "session"', 'refills = "1h"'), ('"rest 5h"', '"rest 3h"')],
)


def revised(file, *changes):
    """Writes a text in which each (old, new) has been changed."""
    text = DIVING.read_text(encoding="utf-8")
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    Path(file).write_text(text, encoding="utf-8")
    return file


def a_new_text(random, method):
    """A step of `set_rulebook` or `amend_rulebook`. It writes its file in the current folder."""
    number = random.randrange(len(REVISIONS))
    return method, (revised(f"diving-{number}.toml", *REVISIONS[number]),), {}


def a_dive(random, who, word=None):
    """(method, arguments, options) of one command, with its dice typed."""
    amount, pool, length = random.choice((0, 1, 2, 3, 5, 8)), random.choice(POOLS), random.choice(LENGTHS)
    word = word or "lamp"
    pry = {"prize": amount, "cost": random.randint(0, 4), "silt": random.randint(1, 3), "eels": random.randint(1, 2)}
    dare = {"score": random.choice(("grit", "reach", "air", "salvage", "-4")), "roll": random.randint(-4, 4)}
    return random.choice(
        [
            *[("wait", (length,), {})] * 4,
            *[("rest", (length, who), {"wait": random.random() < 0.7})] * 6,
            ("rest", (random.choice(("1d", "26h", "3d")), who), {}),
            *[("record", ("descend", who, {"fathoms": amount, "hasty": random.random() < 0.4}), {})] * 3,
            *[("record", ("pry", who, pry | {"roll": random.randint(2, 8), "mod": random.randint(-1, 4)}), {})] * 3,
            ("record", ("dare", who, dare | {"mod": random.randint(-1, 1)}), {}),
            ("record", ("surface", who, {}), {}),
            ("record", ("scry", who, {}), {}),
            ("record", ("hex", who, {"amount": amount}), {}),
            *[("lose", (who, amount, pool), {})] * 3,
            ("spend", (who, amount, pool), {}),
            ("gain", (who, amount, pool), {}),
            ("heal", (who, amount), {}),
            ("set_pool", (who, pool, amount), {}),
            *[("add_condition", (who, word, random.choice(MODS), random.choice((length, length, None))), {})] * 2,
            ("remove_condition", (who, random.choice((word, "dead", "dead", "marked"))), {}),
            ("edit_character", (who, {random.choice(("grit", "lungs")): random.randint(2, 7)}), {}),
            ("start_session", (), {}),
        ]
    )
