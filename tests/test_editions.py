"""A campaign from before the rules were mended keeps its past, and goes by the mended rules from its next command."""

import pytest

from tests.support import Gm
from tracker.systems.gurps.system import Gurps


@pytest.fixture
def old(nowhere, monkeypatch):
    """Ada is in a battle, and Bram has lain at the Breaking Point for three days."""
    gm = Gm(nowhere)
    with monkeypatch.context() as earlier:
        earlier.setattr(Gurps, "edition", 1)
        gm("init Old", "character add Ada", "character add Bram", "set bram sp --to -11", "wait 3d")
        gm("battle start ada", "fright ada ghoul --mod -6 --roll 9")
    return gm


def editions(gm):
    return [line["id"] for line in gm.json("log --kind edition")["log"]]


def test_its_past_stands_and_new_events_go_by_the_mended_rules_wherever_they_are_placed(old):
    assert (old.pool("Ada", "sp"), old.character("Bram")["owed"]) == ("8/10", {})
    done = old.json("fright ada rats --mod -6 --roll 9 --after 6")
    assert (done["events"], done["checks"][0]["target"], editions(old)) == ([9], 9, [8])
    assert old.json("amend 7 --roll 8")["checks"][0]["target"] == 4
    old("wait 1d", "verify")
    assert old.character("Bram")["owed"] == {"stability": 1}


def test_forecasts_assume_the_edition_and_record_none(old):
    assert old.json("odds ada rats --mod -6")["odds"][0]["target"] == 9
    assert old.json("fright ada rats --mod -6 --dry-run")["checks"][0]["target"] == 9
    old.refused("spend ada 99 qp")
    assert editions(old) == []


def test_the_edition_is_never_undone_and_never_holds_the_clock(old):
    old("undo", "undo", "undo")
    assert (old.json("status")["time"], editions(old)) == (0, [8])
    assert "cannot be corrected" in old.refused("undo 8")
    old("redo", "retime 5 1h", "verify", "export log.jsonl")
    assert old.json("status")["time"] == 3600
    assert Gm("copy.db")("import log.jsonl", "status") == old("status")
