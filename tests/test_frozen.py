"""Format 1, as release 1.0.0 wrote it: a campaign of each game system, with every kind of event.

The files in frozen/ are never regenerated. If one of these tests fails, users' campaigns are broken too.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import Gm

FROZEN = Path(__file__).with_name("frozen")
SEALS = {"gurps": "159-af41be1cdf955b69b3639dbca1438982", "prime": "43-31e79ba434472b894bfc0b3c920f9080"}
KINDS = {"gurps": 33, "prime": 17}

pytestmark = pytest.mark.parametrize("system", SEALS)


def assert_whole(gm, system):
    expected = json.loads((FROZEN / f"{system}.json").read_text(encoding="utf-8"))
    assert gm.json(f"verify --seal {SEALS[system]}")["seal"] == expected.pop("seal")
    for question, answer in expected.items():
        found = gm.json(question)
        keys = answer["characters"][0]
        assert found["time"] == answer["time"]
        assert [{key: one[key] for key in keys} for one in found["characters"]] == answer["characters"]
    assert len({line["kind"] for line in gm.json("log")["log"]}) == KINDS[system]


def test_the_database_opens_whole_and_play_goes_on(system):
    gm = Gm(shutil.copy(FROZEN / f"{system}.db", "frozen.db"))
    assert_whole(gm, system)
    gm("rebuild", "report page.html --gm", "export again.jsonl")
    assert_whole(gm, system)
    again, frozen = (file.read_bytes().partition(b"\n") for file in (Path("again.jsonl"), FROZEN / f"{system}.jsonl"))
    assert again[2] == frozen[2] and json.loads(again[0])["seal"] == SEALS[system]
    assert gm("injure party 1", f"verify --seal {SEALS[system]}")


def test_the_export_imports_whole(system, nowhere):
    gm = Gm(nowhere)
    gm(f"import '{FROZEN / system}.jsonl'")
    assert_whole(gm, system)


def test_the_export_is_as_the_manual_specifies(system):
    checker = [sys.executable, FROZEN.parent / "exchange" / "check_export.py", FROZEN / f"{system}.jsonl"]
    assert subprocess.check_output(checker, text=True).strip() == SEALS[system]
