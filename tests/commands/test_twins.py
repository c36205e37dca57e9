"""All that a seat is sent is the same in two campaigns that differ only in their secrets, or in another seat's."""

import json
import re
from contextlib import suppress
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


def beside_another_seat(path, seed, system, twin):
    """All that Pat is sent, and then Sam's log. The twins differ only in what is private to Bram, whom Sam plays."""
    random, to_pat, hiding = Random(seed), [], {"private": "*m"}
    with started(path, seed) as campaign, campaign.transaction():
        pat, sam = (Asker(seat=campaign.add_seat(*seat)) for seat in (("Pat", "ada"), ("Sam", "bram")))
        story = Story(random, system)
        for number in range(25):
            take(campaign, story.step())
            word = f"x{twin}{number}{twin}"
            done = take(campaign, a_secret(random, word, system), note=word, **hiding)
            if random.random() < 0.4:
                method, arguments, options = a_secret_pool(random, twin, system)
                take(campaign, (method, arguments, options | (hiding if method == "add_pool" else {})))
            if done and random.random() < 0.4:
                corrections = [("undo", {}), ("amend", {"note": word * 2}), ("amend", {"secret": True})]
                method, options = random.choice(corrections)
                take(campaign, (method, (done.events[0],), options), reason=word)
            replies = (f"note {word} --private *m", "roll *m", f"dispute open {done.events[0] if done else 0} {word}")
            with suppress(Refusal):
                interpret(campaign, sam, random.choice(replies))
            last = next(campaign.log(limit=1)).id
            for line in (*random.sample([*LINES, "log --search private"], 3), f"explain {random.randint(1, last)}"):
                to_pat.append((line, sent(campaign, pat, line)))
        return to_pat, interpret(campaign, sam, "log").text


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime"]))
@freeze_time("2027-01-01")
def test_a_seat_cannot_tell_what_another_was_shown(new_file, seed, system):
    one, other = (beside_another_seat(new_file(system), seed, system, twin) for twin in ("qq", "zzz"))
    assert one[0] == other[0]
    assert "xqq" in one[1] and "xzzz" in other[1]


def read_by_pat(path, seed, system, hiding):
    """Of a campaign in which a third of the steps, pools and all, are recorded with the options in `hiding`."""
    random = Random(seed)
    with started(path, seed) as campaign, campaign.transaction():
        pat, story = Asker(seat=campaign.add_seat("Pat", "ada")), Story(random, system)
        for _ in range(50):
            step = story.step() if random.random() < 0.9 else ("roll", ("all",), {})
            is_hidden = random.random() < 0.35 and step[0] not in ("set_rule", "set_calendar")
            take(campaign, step, **hiding if is_hidden else {})
        lines = ["status", "log", "audit all", "replay", "replay --corrected", "stats", "pool list", "initiative"]
        return [" ".join(SEAL.sub("", interpret(campaign, pat, line).text).split()) for line in lines]


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime"]))
@freeze_time("2027-01-01")
def test_a_private_event_is_a_secret_to_one_seat_and_open_to_another(new_file, seed, system):
    hidings = {"private": "bram"}, {"secret": True}, {"private": "ada"}, {}
    for_sam, secret, for_pat, in_the_open = (read_by_pat(new_file(system), seed, system, one) for one in hidings)
    assert for_sam == secret
    assert for_pat != in_the_open
    # A replay sums up only lines that have no mark.
    del for_pat[3:5], in_the_open[3:5]
    assert [text.replace(" [private]", "") for text in for_pat] == in_the_open


def test_a_refusal_gives_no_secret_name(gm):
    gm("character rename bram Doppelganger --secret", "seat add Pat ada")
    with Campaign.open(gm.db) as campaign:
        assert "You do not play Bram" in sent(campaign, Asker(seat=campaign.seats()[0]), "roll party")
