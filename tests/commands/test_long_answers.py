"""Long answers are summed up, and --full gives the rest."""

import pytest


@pytest.fixture
def party(gm):
    gm("character add Cleo --will 4", "session start")
    return gm


def test_weeks_of_daily_rolls_take_a_few_lines(party):
    party("set ada hp --to -9", "rest 3w")
    assert party("roll ada --mod -20 --dry-run --full").count("makes the healing roll") > 9
    printed = party.raw("roll ada --mod -20").out
    rolls = party.json("log --kind roll")["log"]
    passed = sum(line["check"]["success"] for line in rolls)
    assert f"#{rolls[0]['id']} to #{rolls[-1]['id']} Ada makes 21 healing rolls ({passed} passed)" in printed
    assert "`log --limit 21` lists them" in printed and len(printed.splitlines()) < 8
    assert "Ada makes 21 healing rolls" in party("replay")
    party(f"undo {rolls[3]['id']}")
    assert "Ada makes 20 healing rolls" in party("replay") and "[undone" in party("replay")


def test_a_daily_roll_that_changes_a_state_is_given_whole(party):
    party("set ada hp --to 0", "rest 3w")
    assert "HP 0 -> 1/10, now reeling" in party("roll ada --mod 20")


def test_the_odds_of_a_party_are_one_table_with_every_outcome(party):
    lines = party.raw("odds party").out.splitlines()
    assert lines[0].split() == ["Ada", "Bram", "Cleo"]
    table = {line.rsplit(None, 3)[0]: line.split()[-3:] for line in lines[2:]}
    for column, one in enumerate(party.json("odds party")["odds"]):
        chances = [(outcome["label"], f"{outcome['chance']:.1%}") for outcome in one["outcomes"]]
        assert [(label, cells[column]) for label, cells in table.items() if cells[column] != "-"] == chances
    assert party("odds party --full") == " ".join(party(f"odds {name}") for name in ("ada", "bram", "cleo"))


def test_the_odds_of_a_mob_say_how_many_are_left_out(party):
    party("character add Rat --npc --count 40")
    printed = party.raw("odds npcs").out
    assert f"and {40 - printed.count('Rat')} more: --full" in printed
    assert max(map(len, printed.splitlines())) <= 80


@pytest.mark.parametrize("form", ["", "--markdown", "--corrected"])
def test_a_group_that_does_one_thing_is_one_line_of_a_replay(party, form):
    party("character add Ghoul --npc", "battle start all", "injure ada 1", "battle end")
    assert "Each of Ada, Bram, Cleo and Ghoul joins battle" in party(f"replay {form}")
    assert "Each of Ada, Bram and Cleo joins battle" in party(f"replay {form} --players")
    assert party(f"replay {form} --full").count("joins battle") == 4
    assert "Ada comes out of battle" in party(f"replay {form}")


def test_an_undone_event_is_not_folded_into_its_group(party):
    party("character add Dov")
    party(f"undo {party.event('battle start')}")
    assert "Ada joins battle [undone" in party("replay") and "Each of Bram, Cleo and Dov joins" in party("replay")
