"""How the answers of a rulebook's game read."""

import pytest

from tests.support import Gm
from tracker.wording.rows import plain, row


@pytest.fixture
def game(tmp_path):
    def started(system):
        gm = Gm(tmp_path / "game.db")
        gm(f"init Game --system {system}", "character add Ada")
        return gm

    return started


def test_one_die_is_said_once(game):
    said = game("percentile")("sanity ada 0/1d4")
    assert "(1d4)" in said and said.partition("rolled ")[2].split()[1] == "against"


def test_a_call_is_worded_as_its_action_is(game):
    gm = game("d20")
    assert "Ada must make a DC 14 DEX save owes 1 save Ada" in gm("save ada dex 14 --ask")
    assert gm("roll ada --roll 3").endswith("makes the save rolled 3 against 14: failed by 11 Dexterity 10")


def test_explain_says_each_thing_once(game):
    gm = game("percentile")
    gm("condition add ada padded --mod armor=1 --mod con=10")
    hit = gm("injure ada 7")
    assert "Armour 1" in hit and "gains the condition major wound" in hit
    said = gm("explain 4")
    assert said.count("Armour") == said.count("It draws on #3") == 1
    gm("undo 3")
    assert "Told then Armour 1" in gm("explain 4")


@pytest.mark.parametrize("line", ["injure ada 8", "sheet ada", "audit ada", "stats", "status"])
def test_pools_that_nobody_has_are_left_out(game, line):
    said = game("d20")(line)
    assert "Slot" not in said and "Failures" not in said


def test_a_search_finds_a_name_that_is_shown_only_with_some_numbers(game):
    gm = game("d20")
    gm("character edit ada --caster-level 1", "character edit ada --caster-level 2")
    gone = gm.event("character edit ada --caster-level 0")
    assert [line["id"] for line in gm.json("log --search more")["log"]] == [gone]


def test_a_comma_wraps_with_the_word_before_it():
    assert [*plain([row("x" * 40, " " + "y" * 33 + " wound", (", sick", "warn"))])][1] == "  wound, sick"
