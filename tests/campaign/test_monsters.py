"""What the GM and the players are shown of a prepared monster."""

import json

import pytest

from tracker import Campaign, Refusal
from tracker.commands import Asker, complete, interpret

BISHOP = "character add Bishop --npc --dx 18 --fright -4 --attack 'crozier=2d-1 cut' --away"


def names(gm, line="status"):
    return [one["name"] for one in gm.json(line)["characters"]]


def test_an_npc_in_the_wings_shows_only_when_named_or_fighting(gm, tmp_path):
    before = names(gm)
    gm(BISHOP, "away bram")
    assert names(gm) == names(gm, "status all") == before
    assert "In the wings: 1 NPC" in gm("status") and "wings" not in gm("status --players")
    assert names(gm, "status bishop") == ["Bishop"]
    gm(f"report {tmp_path / 'report.html'} --gm", "battle start bishop")
    assert names(gm) == [*before, "Bishop"]


def test_the_odds_take_the_monsters_modifier(gm):
    gm(BISHOP)
    assert gm.json("odds ada bishop")["odds"] == gm.json("odds ada fog --mod -4")["odds"]


def test_only_the_gm_learns_of_an_attack(gm):
    assert "attacks: crozier 2d-1 cut" in gm(BISHOP, "seat add Pat ada", "battle start party,bishop", "next")
    with Campaign.open(gm.db) as campaign:
        (hit,) = campaign.injure("ada", attack="cro").lines
        assert (hit.event.dice, hit.event.type) == ("2d-1", "cut")
        assert [one.text for one in complete(campaign, Asker(), "injure ada --with ")] == ["crozier"]
        pat = Asker(seat=campaign.seats()[0])
        sent = json.dumps([interpret(campaign, pat, line).json for line in ("log", "initiative", f"explain {hit.id}")])
        assert "2d-1" in sent and "crozier" not in sent and "Bishop" not in sent
        for name in ("bishop", "nobody"):
            with pytest.raises(Refusal, match="Only the GM"):
                interpret(campaign, pat, f"next {name}")


def test_a_secret_haste_does_not_show_in_a_dodge(gm):
    gm("condition add ada hasted --mod speed=2 --secret", "check ada dodge --roll 9")
    assert gm.json("log --players --limit 1")["log"][0]["check"]["target"] is None
