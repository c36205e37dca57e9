"""Skills and plain dice, where the worked cases cannot look: the ripple, the players' view and the recap."""

import pytest

from tracker import Campaign, Refusal
from tracker.commands import Asker, complete, interpret


def test_an_earlier_edit_ripples_into_a_check(gm):
    edit, check = gm.event("character edit ada --skill search=13"), gm.event("check ada search --roll 12")
    (turned,) = gm.json(f"amend {edit} --skill search=11")["ripple"]["checks"]
    assert (turned["event"], turned["was"]["success"], turned["now"]["success"]) == (check, True, False)
    gm("undo", f"undo {edit}")
    assert "search is not on the sheet" in gm(f"explain {check}")


def test_those_passed_over_are_named(gm):
    assert "not on their sheet: Bram" in gm("character edit ada --skill search=13", "check party search")


def test_the_sheet_shows_lists_conditions_and_states(gm):
    gm("character edit ada --skill search=13 --control greed=9", "condition add ada blessed", "set ada sp --to 1")
    sheet = gm.json("sheet ada")
    assert [sheet[key] for key in ("skills", "controls", "conditions", "states")] == [
        {"search": 13},
        {"greed": 9},
        ["blessed"],
        ["shock"],
    ]
    assert "Skills search 13 Controls greed 9 Conditions blessed States Mental Shock" in gm("sheet ada")


def test_a_seat_knows_only_the_open_skills_of_the_party(gm):
    gm("character add Thing --npc --skill octopus=9", "character edit ada --skill oratory=11", "seat add Pat ada")
    gm("character edit ada --skill occultism=14 --secret")
    assert "could be" in gm.refused("check ada o")
    with Campaign.open(gm.db) as campaign:
        pat = Asker(seat=campaign.seats()[0])
        assert [one.text for one in complete(campaign, pat, "check ada o")] == ["oratory"]
        assert "oratory" in interpret(campaign, pat, "check ada o-1").text
        assert interpret(campaign, pat, "sheet ada").json["skills"] == {"oratory": 11}
        with pytest.raises(Refusal, match="`sheet ada` lists"):
            interpret(campaign, pat, "check ada occultism")


def test_a_sheet_holds_only_so_many_skills(gm):
    with Campaign.open(gm.db) as campaign:
        campaign.edit_character("ada", {"skill": {f"lore {number}": 10 for number in range(500)}})
    assert "501 skills" in gm.refused("character edit ada --skill law=9")
    gm("character edit ada --skill law=9 --skill 'lore 7=0'")


def test_a_failed_breaking_point_roll_asks_for_a_name(gm):
    gm("lose ada 30 sp")
    assert "--control" not in gm("roll ada --kind breaking --roll 3 --die 1 --dry-run")
    assert "character edit ada --control" in gm("roll ada --kind breaking --roll 17 --die 1")


def test_a_rulebooks_check_can_name_a_skill(nowhere):
    with Campaign.create(nowhere, "Test", system="percentile") as campaign:
        campaign.add_character("Ada", {"skill": {"Spot Hidden": 65, "Conjuring": 20}})
        done = (campaign.record("check", "ada", {"score": typed}) for typed in ("spot", "hidden-20", "con+5", "conj"))
        assert [one.lines[0].told.check.target for one in done] == [65, 45, 55, 20]


def test_plain_dice(gm):
    (thrown,) = gm.json("dice 4d3-13 the weather")["dice"]
    assert (thrown["roll"], len(thrown["faces"]), thrown["text"]) == (sum(thrown["faces"]) - 13, 4, "the weather")
    assert "Dice 4d3-13: -9, for the weather" in gm(f"amend {thrown['event']} --roll -9")
    assert gm.json("dice 2d+1 --roll 3+4")["dice"][0]["roll"] == 8
    assert "from -6 to 10" in gm.refused("dice 1d6-1d4x2 --roll 11")
    assert "names no dice" in gm.refused("dice 7")


def test_a_recap_gives_the_outcome_of_a_check_with_its_note(gm):
    edit = gm.event("character edit party --skill search=12")
    gm("check party search --roll 9,15 --note 'the cellar'", "check ada search --ask --note 'the attic'")
    recap = gm("roll ada --roll 13", "recap")
    assert "search (passed by 3); Bram (failed by 3) — the cellar" in recap
    assert "search (failed by 1) — the attic" in recap
    assert "(failed then, now passed) — the attic" in gm(f"amend {edit} --skill search=13", "recap")


def test_a_recap_leaves_out_a_slip_that_was_undone_at_once(gm):
    late = gm.event("lose ada 3 fp")
    assert "Corrections" not in gm("lose party 7 qp", "undo", "recap")
    assert "loses 3 FP" in gm(f"undo {late}", "recap")
