"""What a rulebook keeps secret reaches no output for the players, whatever texts follow."""

import re
from pathlib import Path

import pytest

from tests.rulebooks.diving import DIVING, revised
from tests.support import Gm, report_text

SECRETS = re.compile("curse|omen|claimed|marked|haunted|knows their name|hex|blight|portent", re.IGNORECASE)
STORY = (
    *("character add Ada", "session start", "hex ada 4", "scry ada", "gain ada 5 salvage", "lose ada 4 warmth"),
    *("gain ada 2 curse", "descend ada 8", "wait 1h", "lose ada 1 curse", "amend 4 --amount 5", "battle start", "next"),
)
STILL = 'recovers = "1 per 45m"\nwhile = "salvage > 3 and warmth < max_warmth"\n', ""
RENAMED = ("curse", "blight"), ("omen", "portent")
GONE = (
    *(("[pools.curse]", "[pools.weed]"), ("secret = true\n", ""), ("curse / 3", "0"), ('"reach", "omen"', '"reach"')),
    *(("omen", "sign"), ("[actions.hex]", "[actions.foul]"), ("curse +=", "weed +=")),
)


def for_players(gm):
    """All but the rulebook's own text, which is public."""
    last = int(gm.json("seal")["seal"].partition("-")[0])
    lines = ["status", "status --at 'day 1 00:30'", "log --all", "audit ada", "stats", "recap 1", "initiative"]
    lines += ["replay 1", "replay 1 --corrected", "pool list", "log --state narked"]
    lines += [f"{line} {number}" for line in ("explain", "status --as-of") for number in range(2, last + 1)]
    results = [gm.raw(f"{form} {line} --players") for line in lines for form in ("", "--json")]
    gm("export players.jsonl --players --force", "report page.html --force")
    said = [result.out + result.err for result in results] + [Path("players.jsonl").read_text("utf-8")]
    return re.sub(r'\["# A game for the tests.*?"\\"\\"\\""\]', "", "".join(said) + report_text("page.html"))


def leaks(gm):
    said = for_players(gm)
    assert "goes down 8 fathoms" in said
    return {said[max(0, found.start() - 60) : found.end() + 30] for found in SECRETS.finditer(said)}


def told(db, text=DIVING, story=STORY):
    gm = Gm(db)
    gm(f"init Dive --system {text}", *story)
    return gm


def test_the_gm_sees_it_all_and_the_players_none():
    gm = told("dive.db")
    said = gm("log --all") + gm("explain 5")
    assert {word.lower() for word in SECRETS.findall(said)} >= {"curse", "omen", "haunted", "knows their name", "hex"}
    assert not leaks(gm)
    assert gm.character("Ada", "--players")["pools"]["favour"]["now"] == 0


@pytest.mark.parametrize("verb", ["set", "amend"])
@pytest.mark.parametrize("changes", [RENAMED, GONE], ids=["renamed", "gone"])
def test_a_secret_stays_one_when_a_later_text_lacks_it(verb, changes):
    gm = told("dive.db")
    gm(f"rulebook {verb} {revised('new.toml', *changes)}", "wait 1h", "amend 8 --note again", "undo 7")
    assert not leaks(gm)


@pytest.mark.parametrize("verb", ["set", "amend"])
def test_a_secret_of_a_later_text_stays_one_when_that_is_undone(verb):
    gm = told("dive.db", revised("first.toml", *GONE), STORY[:2])
    gm(f"rulebook {verb} {DIVING}", *(line.replace("amend 4", "amend 5") for line in STORY[2:]))
    assert not leaks(gm)
    gm("undo 4")
    assert not leaks(gm)


def test_a_later_text_can_open_a_pool_from_then_on():
    gm = told("dive.db")
    gm(f"rulebook set {revised('new.toml', ('secret = true\n', ''))}", "gain ada 1 curse")
    assert gm.character("Ada", "--players")["pools"]["curse"] == {"now": 8, "max": 9}
    assert "curse" not in gm.character("Ada", "--players --at 'day 1 00:30'")["pools"]
    assert re.findall(r"\w+ \d Curse", gm("log --players")) == ["gains 1 Curse"]


def test_the_players_copy_is_worded_by_the_texts_in_force():
    gm = told("dive.db", story=STORY[:2])
    gm(f"rulebook set {revised('new.toml', ('descend', 'sink'), ('goes down', 'sinks'), ('lungs', 'gills'))}")
    gm("character edit ada --gills 6", "sink ada 2", "dare ada 9 --roll 0")
    seal = gm.json("export players.jsonl --players")["seal"]
    said = gm(f"verify players.jsonl --seal {seal} --session 1")
    assert "Ada sinks 2 fathoms" in said and "rolled 0 +3 against 2" in said


def test_two_campaigns_that_differ_only_in_a_secret_look_the_same():
    """The secret moves a maximum, a value, a state, a check and a remark, but no open pool."""
    changes = ("    favour -= 1\n", ""), ("max = 3", 'max = "3 + omen"'), STILL, ('"9 - reach"', '"9 - reach + omen"')
    text, said = revised("twin.toml", *changes), []
    for amount in (1, 8):
        story = (*STORY[:2], f"hex ada {amount}", "scry ada", "pry ada 3/1 --roll 3 --silt 1 --eels 1", *STORY[-2:])
        words = for_players(told(f"{amount}.db", text, story))
        # The parts of the players' copy stand in a random order.
        words = words.replace(Path("players.jsonl").read_text("utf-8").split("\n", 2)[2], "")
        said.append(re.sub(r"[0-9a-f]{32,}|\d{4}-\d\d-\d\d[ T][\d:]+|\d{10,}", "", words).splitlines())
    assert said[0] == said[1]
