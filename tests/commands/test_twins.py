"""All that a seat is sent is the same in two campaigns that differ only in their secrets."""

import json
import re
from random import Random

import msgspec
from freezegun import freeze_time
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import Story, started, take
from tracker import Campaign, Refusal
from tracker.commands import Asker, complete, forms, interpret
from tracker.commands.context import CommandContext

SEAL = re.compile("[0-9a-f]{32}")
LINES = [
    *("roll party", "roll ada", "roll bram --roll 9", "roll ada --roll 9,9", "spend party 1 qp", "spend bram 1 fp"),
    *("spend ada 1 fp", "cast ada light 1 --on bram", "cast bram light 1", "check party dx", "fugue party", "next"),
    *("status", "status party", "status x", "sheet all", "sheet x", "initiative", "log", "log --search x", "stats"),
    *("audit all", "replay", "replay --corrected", "recap", "group list", "dispute list", "session list", "help"),
    *("indulge party tea", "strain b", "note hello", "log --who x", "status --except x"),
    *("pool list", "spend ada 1 luck", "spend ada 1", "spend ada 1 x", "spend ada 1 xqq", "spend party 1 xqq"),
    *("spend ada 1xqq", "audit ada xqq", "audit ada x", "log --state xqq-low", "log --search xqq", "sheet ada"),
    *("check ada x", "check ada xqq", "check party sea-1", "check ada serch", "check ada", "dice 2d", "next ghoul"),
    *("descend ada 1", "pry ada 2/1 --roll 3 --silt 1 --eels 1", "spend ada 1 curse", "spend ada 1 favour"),
]


def a_secret(random, word, system):
    """A step that moves no open pool. Only its words differ between the twins."""
    who = random.choice(("*a", "*m"))
    return random.choice(
        [
            ("rename_character", (who, f"{word} {who[1]}"), {}),
            ("add_character", (word,), {"npc": random.random() < 0.5}),
            ("add_condition", (who, word), {}),
            ("edit_character", (random.choice((who, "ghoul")), {"skill": {word: len(word)}}), {}),
            ("roll_dice", ("1d100", word), {"roll": len(word)}),
            ("set_group", (f"the {word}", who), {}),
            ("note", (word,), {}),
            ("set_away", (who,), {}),
            *[("fright", (who, word), {"ask": True}), ("enter_dread", (who, word), {})] * (system == "gurps"),
            *[("edit_character", (who, {"attack": {word: "1d cut"}, "control": {word: 9}}), {})] * (system == "gurps"),
        ]
    )


def sent(campaign, asker, line):
    said = []
    for ask in (
        lambda: (answer := interpret(campaign, asker, line), answer.json, answer.text)[1:],
        lambda: complete(campaign, asker, f"{line.split()[0]} "),
        lambda: complete(campaign, asker, f"{line} "),
        lambda: msgspec.to_builtins(forms.form(CommandContext(campaign, asker), line.split()[0], "ada")),
    ):
        try:
            said.append(ask())
        except Refusal as refusal:
            said.append(str(refusal))
    return SEAL.sub("", json.dumps(said))


def a_secret_pool(random, twin, system):
    """Its name, its maximum and its values differ between the twins, and every step is accepted in both."""
    who, pool, size = random.choice(("*a", "*m", "party")), f"x{twin}", len(twin) ** 2
    moving = random.choice(({}, {"refills": "session"}, {"recovers": f"{size} per 1h"}, {"drains": f"1 per {size}m"}))
    return random.choice(
        [
            *[("add_pool", (who, pool), {"max": size, "states": [f"{pool}-low<=3"], "secret": True, **moving})] * 2,
            *[(method, (who, random.randint(0, 5) * len(twin), pool), {}) for method in ("lose", "lose", "gain")],
            ("set_pool", (who, pool, len(twin)), {}),
            ("remove_pool", (who, pool), {}),
        ]
    )


def all_that_is_sent(path, seed, system, twin):
    random = Random(seed)
    with started(path, seed) as campaign, campaign.transaction():
        asker, story = Asker(seat=campaign.add_seat("Pat", "ada")), Story(random, system)
        for number in range(30):
            take(campaign, story.step())
            if random.random() < 0.4:
                word = f"x{twin}{number}{twin}"
                take(campaign, a_secret(random, word, system), secret=True, note=word)
            if random.random() < 0.5:
                take(campaign, a_secret_pool(random, twin, system))
            last = next(campaign.log(limit=1)).id
            for line in (*random.sample(LINES, 3), f"explain {random.randint(1, last)}"):
                yield line, sent(campaign, asker, line)


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
@freeze_time("2027-01-01")
def test_a_seat_cannot_tell_twin_campaigns_apart(new_file, seed, system):
    one, other = (list(all_that_is_sent(new_file(system), seed, system, twin)) for twin in ("qq", "zzz"))
    assert one == other


def test_a_refusal_gives_no_secret_name(gm):
    gm("character rename bram Doppelganger --secret", "seat add Pat ada")
    with Campaign.open(gm.db) as campaign:
        assert "You do not play Bram" in sent(campaign, Asker(seat=campaign.seats()[0]), "roll party")
