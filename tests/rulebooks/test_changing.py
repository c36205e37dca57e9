"""`rulebook set` and `rulebook amend`. An old event goes by the rulebook of its place."""

import shutil
from pathlib import Path

import pytest

from tests.rulebooks.diving import DIVING, revised
from tests.support import ROOT, Gm

COLDER = "warmth -= fathoms / 2", "warmth -= fathoms"
NO_DESCENT = "[actions.descend]", "[actions.sink]"
NO_FAVOUR = "favour", "grace"


@pytest.fixture
def dive(tmp_path):
    """With Ada (#2)."""
    made = Gm(tmp_path / "dive.db")
    made(f"init Dive --system {DIVING}", "character add Ada")
    yield made
    assert made.json("verify")["ok"]
    before = made.json("status all")
    made("rebuild")
    assert made.json("status all") == before


def new(gm, verb, *changes, options=""):
    return gm.json(f"rulebook {verb} {revised('new.toml', *changes)} {options}")


def now(gm, pool, options=""):
    return gm.character("Ada", options)["pools"].get(pool, {}).get("now")


def test_a_new_text_holds_from_its_place_on(nowhere):
    gm = Gm(nowhere)
    gm(f"init Dive --system {DIVING}", "character add Ada --grit 20", "descend ada 4")
    new(gm, "set", COLDER)
    assert now(gm, "warmth") == 24
    gm("descend ada 4")
    assert now(gm, "warmth") == 20
    gm("descend ada 2 --after 3")
    assert now(gm, "warmth") == 19
    gm("amend 3 --fathoms 8")
    assert now(gm, "warmth") == 17
    gm("undo 4")
    assert now(gm, "warmth") == 19 and COLDER[0] in gm("rulebook show")
    gm("redo 4")
    assert now(gm, "warmth") == 17 and COLDER[0] not in gm("rulebook show")
    assert gm.json("verify")["ok"]


def test_an_amended_text_has_held_since_it_was_set(nowhere):
    gm = Gm(nowhere)
    gm(f"init Dive --system {DIVING}", "character add Ada --grit 20", "descend ada 4")
    new(gm, "amend", COLDER)
    assert (now(gm, "warmth"), now(gm, "warmth", "--as-of 3")) == (22, 24)
    new(gm, "set", (COLDER[0], "warmth -= 1"))
    gm("descend ada 4")
    new(gm, "amend", (COLDER[0], "warmth -= 10"))
    assert now(gm, "warmth") == 12
    gm("undo")
    assert now(gm, "warmth") == 21
    gm("undo 4")
    assert now(gm, "warmth") == 23
    assert gm.json("verify")["ok"]


@pytest.mark.parametrize("verb", ["set", "amend"])
def test_a_dry_run_says_the_same_and_changes_nothing(dive, verb):
    dive("descend ada 4", "pry ada 3/1 --roll 4")
    before, changes = (
        (dive.json("seal"), dive.json("status"), dive("rulebook show")),
        (COLDER, ("grit = 3", "grit = 9")),
    )
    dry = new(dive, verb, *changes, options="--dry-run")
    assert (dive.json("seal"), dive.json("status"), dive("rulebook show")) == before
    real = new(dive, verb, *changes)
    assert {key for key in real if real[key] != dry.get(key)} <= {"events", "dry_run", "seal"}
    assert now(dive, "warmth") == (13 if verb == "set" else 11)


def test_pools_and_stats_carry_over_by_name(dive):
    dive("character edit ada --lungs 6", "lose ada 2 air", "gain ada 2 favour", "gain ada 9 nitrogen")
    changes = NO_FAVOUR, ("lungs * tank_size", "lungs * 3"), ("max = 12", "max = 20")
    assert "no longer has favour" in dive(f"rulebook set {revised('new.toml', *changes)}")
    assert [now(dive, pool) for pool in ("air", "nitrogen", "favour", "grace")] == [16, 9, None, 1]


def test_an_event_whose_action_or_pool_is_gone_lies_idle(dive):
    dive("descend ada 4", "gain ada 2 favour")
    new(dive, "amend", NO_DESCENT, NO_FAVOUR)
    assert (now(dive, "warmth"), now(dive, "grace"), dive.character("Ada")["conditions"]) == (9, 1, [])
    assert "goes down 4 fathoms" in dive("log") and "goes down 4 fathoms" in dive("explain 3")
    dive.refused("descend ada 1")
    dive("undo")
    assert (now(dive, "warmth"), now(dive, "favour")) == (7, 3)


def test_an_event_outlives_the_only_text_that_had_its_action(dive):
    new(dive, "set", NO_DESCENT)
    dive("sink ada 4 --hasty", "undo 3")
    assert now(dive, "warmth") == 9 and "sink" in dive("log --kind sink")
    dive("export log.jsonl", "redo 3")
    assert now(dive, "warmth") == 7
    assert Gm("copy.db").json("import log.jsonl")


def test_an_action_cannot_be_placed_before_the_text_that_has_it(dive):
    new(dive, "set", NO_DESCENT)
    assert "of that moment has no `sink`" in dive.refused("sink ada 4 --after 2")


def test_an_input_that_an_old_event_lacks_is_0(dive):
    dive("hex ada 4")
    new(dive, "amend", ('amounts = ["amount"]', 'amounts = ["amount", "more"]'), ("+= amount", "+= amount + more + 1"))
    assert now(dive, "curse") == 5
    dive("amend 3 --more 2")
    assert now(dive, "curse") == 7


def test_a_roll_that_is_missing_is_owed(dive):
    dive("hex ada 4", "wait 10m")
    new(dive, "amend", ('does = "curse += amount"', 'dice = "1d4"\ndoes = "curse += amount + roll"'))
    assert (now(dive, "curse"), dive.character("Ada")["owed"]) == (0, {"hex": 1})
    dive("roll ada --roll 3")
    assert (now(dive, "curse", "--at 'day 1 00:00'"), dive.character("Ada")["owed"]) == (7, {})
    dive("undo 5")
    assert (now(dive, "curse"), dive.character("Ada")["owed"]) == (4, {})


def test_a_roll_that_the_new_dice_cannot_show_is_owed(dive):
    dive("pry ada 5/0 --roll 3 --silt 1", "pry ada 9/0 --roll 7 --silt 1")
    new(dive, "amend", ('"2d4"', '"1d4"'))
    assert (now(dive, "salvage"), dive.character("Ada")["owed"]) == (4, {"pry": 1})
    dive.refused("roll ada --roll 7")
    dive("roll ada --roll 1 --die 2")
    assert now(dive, "salvage") == 11


def test_a_result_that_the_new_dice_cannot_show_is_owed_again(dive):
    dive("gain ada 9 nitrogen", "surface ada", "roll ada --roll 8 --die 3")
    new(dive, "amend", ('"1d8"', '"1d6"'))
    assert (now(dive, "warmth"), dive.character("Ada")["owed"]) == (9, {"bends": 1})
    dive("roll ada --roll 6 --die 1")
    assert (now(dive, "warmth"), dive.character("Ada")["owed"]) == (8, {})
    dive("undo 6")
    assert (now(dive, "nitrogen"), dive.character("Ada")["owed"]) == (8, {})


def test_a_result_can_be_amended_to_what_the_new_dice_show(dive):
    dive("gain ada 9 nitrogen", "surface ada", "roll ada --roll 8 --die 3")
    new(dive, "amend", ('"1d8"', '"1d20"'))
    assert "from 1 to 4" in dive.refused("amend 5 --die 5")
    dive("amend 5 --roll 15")
    assert now(dive, "warmth") == 9


def test_an_old_roll_is_amended_within_the_dice_of_its_place(dive):
    dive("pry ada 5/0 --roll 2 --silt 1")
    new(dive, "set", ('"2d4"', '"1d4"'))
    dive("amend 3 --roll 7")
    assert (now(dive, "salvage"), dive.character("Ada")["owed"]) == (4, {})


def test_an_action_in_the_past_takes_the_dice_of_its_place(dive):
    new(dive, "set", ('"2d4"', '"1d4+20"'))
    dive("pry ada 5/0 --after 2")
    assert dive.character("Ada")["owed"] == {}


def test_a_roll_owed_under_an_old_text_is_made_with_its_dice(dive):
    dive("gain ada 9 nitrogen", "surface ada")
    new(dive, "set", ("bends", "cramps"), ('"1d8"', '"1d4"'))
    dive("roll ada --roll 8 --die 3")
    assert (now(dive, "warmth"), dive.character("Ada")["owed"]) == (6, {})


def test_an_export_has_every_text(dive, nowhere):
    dive("descend ada 2")
    new(dive, "amend", COLDER)
    new(dive, "set", NO_DESCENT)
    dive("sink ada 2", "export log.jsonl")
    Path("new.toml").unlink()
    copy = Gm(nowhere)
    assert copy.json("import log.jsonl")["seal"] == dive.json("seal")["seal"]
    assert now(copy, "warmth") == 6
    assert [copy(line) for line in ("log", "rulebook show")] == [dive(line) for line in ("log", "rulebook show")]


@pytest.mark.parametrize("verb", ["set", "amend"])
def test_what_is_no_new_rulebook_is_refused(dive, gm, verb):
    assert "in force already" in dive.refused(f"rulebook {verb} {DIVING}")
    assert "Did you mean grit?" in dive.refused(f"rulebook {verb} {revised('new.toml', ('6 + grit', '6 + girt'))}")
    assert "written in Python" in gm.refused(f"rulebook {verb} {DIVING}")


def test_a_rulebook_may_have_the_name_of_another_game():
    gm = Gm("b.db")
    gm(f"init Dive --system {revised('new.toml', ('"diving"', '"gurps"'))}", "character add Ada", "descend ada 4")
    gm("export log.jsonl")
    Gm("copy.db")("import log.jsonl")
    assert now(Gm("copy.db"), "warmth") == 7


def test_the_log_finds_by_kind_what_an_earlier_release_stored():
    gm = Gm(shutil.copy(ROOT / "tests/frozen/prime.db", "old.db"))
    injuries = [one["id"] for one in gm.json("log --all")["log"] if one["kind"] == "injure"]
    assert injuries and [one["id"] for one in gm.json("log --all --kind injure")["log"]] == injuries
