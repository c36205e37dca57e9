"""Each released format, as its release wrote it: a campaign of each game system, with every kind of event.

The files in frozen/ are never regenerated. If one of these tests fails, users' campaigns are broken too.
"""

import json
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path
from random import Random

import pytest

from tests.campaigns import NAMES, play, take
from tests.support import Gm
from tracker import Campaign
from tracker.commands import Asker, interpret

FROZEN = Path(__file__).with_name("frozen")
CHECKERS = FROZEN.parent / "exchange"

Frozen = namedtuple("Frozen", "name kinds seal players_seal", defaults=[None])
FORMAT_1 = [
    Frozen("gurps", 33, "159-af41be1cdf955b69b3639dbca1438982"),
    Frozen("prime", 17, "43-31e79ba434472b894bfc0b3c920f9080"),
]
FORMAT_2 = [
    Frozen("format-2/gurps", 49, "102-b751f66ca552eff6a499a0564d8e0c99", "102-24b9351b104847e7821844a8cf31c3b1"),
    Frozen("format-2/prime", 32, "54-2e7f597cfcfe4f166232e7acba7417a8", "54-b4a8aa39768580815aff1b028b1840e5"),
]


def each_of(campaigns):
    return pytest.mark.parametrize("frozen", campaigns, ids=lambda frozen: frozen.name)


def assert_whole(gm, frozen):
    expected = json.loads((FROZEN / f"{frozen.name}.json").read_text(encoding="utf-8"))
    assert gm.json(f"verify --seal {frozen.seal}")["seal"] == expected.pop("seal")
    for question, answer in expected.items():
        found = gm.json(question)
        keys = answer["characters"][0]
        assert found["time"] == answer["time"]
        assert [{key: one[key] for key in keys} for one in found["characters"]] == answer["characters"]
    assert len({line["kind"] for line in gm.json("log")["log"]}) == frozen.kinds
    if frozen.players_seal:
        assert gm.json("seal --players")["seal"] == frozen.players_seal


@each_of(FORMAT_1 + FORMAT_2)
def test_the_database_opens_whole_and_play_goes_on(frozen):
    gm = Gm(shutil.copy(FROZEN / f"{frozen.name}.db", "frozen.db"))
    assert_whole(gm, frozen)
    gm("rebuild", "report page.html --gm", "export again.jsonl")
    assert_whole(gm, frozen)
    exports = Path("again.jsonl"), FROZEN / f"{frozen.name}.jsonl"
    again, then = (file.read_bytes().partition(b"\n") for file in exports)
    assert again[2] == then[2] and json.loads(again[0])["seal"] == frozen.seal
    assert gm("injure party 1", f"verify --seal {frozen.seal}")


@each_of(FORMAT_1 + FORMAT_2)
def test_the_export_imports_whole_and_any_play_keeps_its_seal(frozen, nowhere):
    gm = Gm(nowhere)
    gm(f"import '{FROZEN / frozen.name}.jsonl'")
    assert_whole(gm, frozen)
    with Campaign.open(nowhere, dice=Random(1)) as campaign, campaign.transaction():
        for name in NAMES:
            take(campaign, ("add_character", (name,), {}))
        assert len(list(play(campaign, 1))) > 20
    assert gm(f"verify --seal {frozen.seal}", f"verify --seal {frozen.players_seal or frozen.seal}")


@each_of(FORMAT_1 + FORMAT_2)
def test_the_export_is_as_the_manual_specifies(frozen):
    checker = [sys.executable, CHECKERS / "check_export.py", FROZEN / f"{frozen.name}.jsonl"]
    assert subprocess.check_output(checker, text=True).strip() == frozen.seal


@each_of(FORMAT_2)
def test_a_players_copy_still_checks(frozen):
    copy = FROZEN / f"{frozen.name}-players.jsonl"
    assert Gm("none.db").json(f"verify '{copy}' --seal {frozen.players_seal} --session 1")["ok"]
    assert subprocess.run([sys.executable, CHECKERS / "check_copy.py", copy, frozen.players_seal]).returncode == 0


@each_of(FORMAT_2)
def test_a_seat_still_plays(frozen):
    with Campaign.open(shutil.copy(FROZEN / f"{frozen.name}.db", "frozen.db")) as campaign:
        (seat,) = campaign.seats()
        assert campaign.played_by(seat) == ["Ada"]
        assert "still here" in interpret(campaign, Asker(seat=seat), "note still here").text
