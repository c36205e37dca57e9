"""`--ask`: a roll that is called for counts as one made at the call."""

from random import Random

import pytest

from tests.campaigns import picture
from tracker import Campaign


def test_it_counts_with_the_modifiers_of_its_moment(gm):
    gm("fright party ghoul --mod -2 --ask", "condition add ada blessed --mod fright=3")
    assert gm.character("Ada")["owed"] == {"fright": 1}
    assert "against 8: failed by 6" in gm("roll ada --roll 14")
    assert (gm.pool("Ada", "sp"), gm.character("Ada")["owed"]) == ("8/10", {})
    gm("waive bram")
    assert (gm.pool("Bram", "sp"), gm.character("Bram")["owed"]) == ("10/10", {})
    assert gm.json("stats ada")["threats"] == [{"name": "ghoul", "met": 1, "change": {"sp": -2}}]


def test_it_breaks_a_rest_and_counts_for_exposure_before_it_is_rolled(gm):
    gm("rest 1h --no-wait", "fright ada ghoul --ask")
    assert "resting" not in gm.character("Ada")["states"]
    assert "exposure +1" in gm("fright ada ghoul --roll 5")
    assert "exposure" not in gm("roll ada --roll 5")


def test_a_called_check_is_against_the_target_of_the_call(gm):
    gm("check ada skill 14 --mod -1 --ask", "lose ada 9 sp")
    assert "against 13: passed" in gm("roll ada --kind check --roll 13")
    assert "needs its target" in gm.refused("check ada skill --ask")
    assert "--roll is not an option of `check --ask`" in gm.refused("check ada dx --ask --roll 9")


def test_rolled_again_it_still_comes_before_the_rolls_that_it_caused(gm):
    gm("set ada sp --to 1", "fright ada ghoul --ask")
    first = gm.event("roll ada --roll 12")
    gm("roll ada --roll 16", f"undo {first}")
    assert gm.character("Ada")["owed"] == {"fright": 1}
    gm("roll ada --roll 13")
    assert gm.character("Ada")["owed"] == {} and "afflicted" in gm.character("Ada")["states"]
    gm("verify")


def test_a_secret_call_and_its_roll_are_hidden(gm):
    gm("fright ada whispers --ask --secret")
    assert gm.character("Ada", "--players")["owed"] == {}
    assert "Fright" not in gm("roll ada --roll 9", "log --players")


@pytest.mark.parametrize("seed", range(5))
def test_calling_and_rolling_later_equals_rolling_at_once(new_file, seed):
    random = Random(seed)
    frights = [(random.choice(("rats", "mist")), random.randint(-6, 2), random.randint(3, 18)) for _ in range(8)]
    with Campaign.open(new_file()) as direct, Campaign.open(new_file()) as called:
        for campaign in (direct, called):
            campaign.add_character("Ada")
            for threat, mod, roll in frights:
                campaign.fright("ada", threat, mod=mod, **({"ask": True} if campaign is called else {"roll": roll}))
                campaign.rest("25m")
        for *_, roll in frights:
            called.roll("ada", kind="fright", roll=roll)
        assert picture(called) == picture(direct)


def test_typed_dice_answer_an_open_call_before_an_older_secret_one(gm):
    gm("fright ada whisper --ask --secret", "fright ada crows --ask", "fright ada moth --ask")
    assert "[secret]" not in gm("roll ada --roll '1 1 1'")
    assert "[secret]" in gm("roll ada --roll 4 --secret")
    assert [line["inputs"]["cause"] for line in gm.json("log --kind roll")["log"]] == [5, 4]


def test_the_gm_is_told_that_the_result_of_a_secret_is_secret_until_it_is_revealed(gm):
    assert "[secret]" in gm("fright ada --ask --secret", "roll ada --roll 5")
    assert "[secret]" in gm("log --kind roll")
    assert "[secret]" not in gm("amend 4 --no-secret", "log --kind roll")


def test_a_call_and_its_roll_each_point_to_the_other(gm):
    gm("fright ada ghoul --dark --ask", "roll ada --roll 12")
    assert "`amend 4`" in gm.refused("amend 5 --no-dark")
    assert "log --kind roll" in gm.refused("amend 4 --roll 9")
    assert "counts for exposure" in gm("explain 5")
