"""Two fights that differ only in their secrets look the same to the players."""

import re
from random import Random

import pytest
from freezegun import freeze_time
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import take
from tests.support import Gm
from tracker import Campaign


def fight(campaign, random, variant):
    """Yields after each command. Every blow is as much harder as the hidden armour is thicker."""
    npc, spell, trouble, thickness = [("Ghoul", "Hex", "stunned", 1), ("Vicar", "Pact", "cursed", 3)][variant]
    campaign.add_character("Ada", {"st": 200, "dx": 12})
    campaign.add_character("Bram", {"st": 200, "dr": 1})
    campaign.add_character(npc, {"dx": 11, "dr": thickness, "st": 50 * thickness}, npc=True)
    campaign.cast(npc, spell, thickness, on="ada", mods={"dr": thickness, "dodge": -thickness}, secret=True)
    campaign.edit_character("bram", {"dr": 1 + thickness, "dx": 5 + thickness}, secret=True)
    campaign.start_battle("all")
    for _ in range(25):
        who, damage = random.choice(("Ada", "Bram")), random.randint(1, 5) + thickness
        blow = (damage, random.choice(("cr", "cut", "imp")), random.choice(("torso", "arm", "vitals")))
        stun_roll = ("roll", (who, "stun"), {"roll": random.choice((5, 15))})
        owes_one = "stun" in campaign.status(who).characters[0].owed
        step = random.choice(
            [
                *[("next_turn", (), {})] * 4,
                *[("injure", (who, *blow), {})] * 2,
                ("injure", (npc, *blow), {}),
                ("add_condition", (who, trouble), {"secret": True}),
                stun_roll if owes_one else ("note", (spell,), {"secret": True}),
                ("check", (who, "dodge"), {"roll": 17}),
            ]
        )
        assert take(campaign, step)
        yield


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 10**6))
@freeze_time("2027-01-01 20:00")
def test_no_hidden_armour_condition_name_or_roll_shows_in_a_fight(new_file, seed):
    seen, known = [], []
    for variant in (0, 1):
        with Campaign.open(path := new_file()) as campaign, campaign.transaction():
            views = [
                (campaign.battle(players=True), campaign.status(players=True))
                for _ in fight(campaign, Random(seed), variant)
            ]
            events = [line.id for line in campaign.log(players=True) if line.event.kind in ("injure", "next")]
            known.append(campaign.battle())
        lines = ["status", "log", "audit ada", "audit bram", "replay", "replay --corrected"]
        lines += [f"explain {number}" for number in events[-6:]]
        said = [Gm(path)(f"{form} {line} --players") for line in lines for form in ("", "--json")]
        seen.append([*views, *(re.sub(r"\w*[0-9a-f]{16,}", "SEAL", text) for text in said)])
    assert known[0] != known[1]
    for one, other in zip(*seen, strict=True):
        assert one == other


@pytest.mark.parametrize("how", ["", "--corrected"])
def test_the_players_replay_puts_an_npcs_hit_under_the_gms_turn(gm, how):
    gm("character add Rat --npc --dx 8 --count 2", "battle start all", "next", "next", "injure ada 1")
    gm("next", "next", "injure bram 2")
    said = [line["text"] for line in gm.json(f"replay --players {how}")["events"]]
    assert said[-3:] == ["Ada takes 1 damage", "The GM's turn, in round 1", "Bram takes 2 damage"]
    assert "The GM's turn, in round 1" in gm(f"replay --players {how}")
