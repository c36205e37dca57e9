"""A note stays with whoever acts, and a spell is corrected whole."""

import pytest

from tests.campaign.test_players import everything_for_players
from tracker.campaign.write.draft import Draft

LICH = [
    "cast lich Worm 1 --on ada --for 1h --note mayor",
    "rest 1h lich --note mayor",
    "battle start all; next --note mayor",
]


@pytest.mark.parametrize("copied", [False, True], ids=["now", "as 2.0.0 stored it"])
@pytest.mark.parametrize("lines", LICH)
def test_the_note_on_an_npcs_action_is_hidden(gm, monkeypatch, lines, copied):
    gm("character add Lich --npc --dx 14", "session start")
    with monkeypatch.context() as old:
        if copied:
            add = Draft.add
            old.setattr(Draft, "add", lambda draft, who, event, at, acts=True: add(draft, who, event, at))
        gm(*lines.split(";"))
    assert (sum(line["note"] == "mayor" for line in gm.json("log")["log"]) > 1) == copied
    assert "mayor" not in everything_for_players(gm, range(5, gm.json("verify")["events"] + 1))


def test_the_note_on_a_wait_or_a_condition_of_its_own_is_shown(gm):
    gm("battle start", "next", "wait 1h --note dusk", "condition add ada wet --note rain")
    assert [line["note"] for line in gm.json("log --players")["log"] if line["note"]] == ["dusk", "rain"]


def conditions(gm, options=""):
    return [one["conditions"] for one in gm.json(f"status {options}")["characters"]]


def test_a_spell_is_hidden_revealed_undone_and_redone_whole(gm):
    gm("cast ada Mark 3 --on party --mod dr=3", "amend 4 --secret")
    assert conditions(gm, "--players") == [[], []]
    gm("undo 7")
    assert conditions(gm, "--players") == [["Mark"], ["Mark"]]
    gm("redo 7")
    assert conditions(gm, "--players") == [[], []]
    gm("amend 7 --no-secret")
    assert conditions(gm, "--players") == [["Mark"], ["Mark"]]
    gm("undo 16 7 4")
    assert conditions(gm) == [[], []] and gm.pool("Ada", "qp") == "10/10"
    gm("redo 4")
    assert conditions(gm, "--players") == [["Mark"], ["Mark"]]


def test_a_correction_of_one_condition_touches_only_that_one_and_stands(gm):
    gm("cast ada Mark 3 --on party --mod dr=3", "undo 5", "amend 6 --mod dr=1")
    assert conditions(gm) == [[], ["Mark"]] and gm.pool("Ada", "qp") == "7/10"
    gm("undo 4", "redo 4", "injure bram 3 cr", "verify")
    assert conditions(gm) == [[], ["Mark"]] and gm.pool("Bram", "hp") == "8/10"


def test_a_spell_that_runs_out_is_offered_again_and_a_secret_one_stays_secret(gm):
    gm("cast ada Veil 2 --on bram --for 1m --secret")
    assert "Veil has run out for Bram: `maintain ada veil` renews it" in gm("wait 1m")
    gm("maintain Ada Veil")
    assert gm.character("Bram")["conditions"] == ["Veil"]
    assert "Veil" not in gm("log --players") + gm("status --players")
    assert "maintain" not in gm("condition remove bram veil")
