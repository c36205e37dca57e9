"""A game system in a package of its own gets all that the two in this one have."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import Gm, invoke, report_text
from tracker import Campaign, Refusal
from tracker.commands import Asker, complete
from tracker.rules import registry


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, package = tmp_path_factory.mktemp("site"), Path(__file__).with_name("candle")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps"]
    subprocess.run([*pip, "--target", folder, package], check=True, capture_output=True)
    return folder


@pytest.fixture
def candles(site, monkeypatch, nowhere):
    monkeypatch.syspath_prepend(site)
    gm = Gm(nowhere)
    gm("init Vigil --system candle", "character add Ada --length 12")
    yield gm
    registry._system_class.cache_clear()


def test_its_action_is_a_command_that_can_be_corrected_and_audited(candles):
    assert candles("burn ada 2 --draught") == "#3 Ada burns 2 wax WAX 12 -> 8/12"
    assert "WAX 8 -> 10/12" in candles("amend 3 --no-draught")
    assert [row["value"] for row in candles.json("audit ada wax")["rows"]] == [12, 10]
    assert "draught was true" in candles("explain 4")
    candles("undo 4 3", "wait 1h", "retime 7 5m", "verify")
    assert candles.pool("Ada", "wax") == "12/12"


def test_it_has_an_export_and_a_page(candles):
    candles("burn ada 5", "export log.jsonl", "report page.html")
    assert "Ada burns 5 wax" in report_text("page.html")
    Gm("copy.db")("import log.jsonl")
    assert Gm("copy.db").json("status") == candles.json("status")


def test_it_has_stats_and_a_recap(candles):
    candles("session start", "burn ada 5")
    assert candles.json("stats")["characters"][0]["lost"] == {"wax": 5}
    assert "WAX 12 → 7/12" in candles("recap")
    assert "Use away" in candles.refused("log --state out")


def test_help_and_completion_offer_only_what_it_has(candles):
    listed = candles("--help")
    assert "burn Burn some wax." in listed and "fright" not in listed and " heal " not in listed
    assert "--draught / --no-draught" in candles("amend --help") and "--dark" not in candles("amend --help")
    with Campaign.open(candles.db) as campaign:
        assert [one.text for one in complete(campaign, Asker(), "burn ada 1 --dra")] == ["--draught"]
    assert "not a command of the candle system" in candles.refused("fright ada")


def test_without_its_package_the_campaign_says_what_is_missing():
    assert "install its package" in invoke("init", "Vigil", "--system", "candle").err


def test_a_prime_campaign_is_offered_nothing_of_the_other_game(new_file):
    gm = Gm(new_file("prime"))
    shown = " ".join(gm(f"help {command}") for command in ("", "injure", "amend", "character add", "heal"))
    assert not [word for word in ("fugue", "fright", "dread", "--dr ", "--will", "odds", "--dark") if word in shown]
    assert "--direct" in shown and "--agi" in shown
    with Campaign.open(gm.db) as campaign:
        assert [one.text for one in complete(campaign, Asker(), "s")] == [
            "spend",
            "set",
            "session",
            "status",
            "sheet",
            "seal",
            "stats",
            "seat",
        ]


def test_an_install_that_names_no_system_is_told_to_install_again(gm, monkeypatch):
    monkeypatch.setattr(registry, "GROUP", "none.such")
    with pytest.raises(Refusal, match="pip install"):
        registry._system_class.__wrapped__("gurps")
