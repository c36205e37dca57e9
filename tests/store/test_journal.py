"""A journal mends its own file, and never touches another."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support import Gm, kill_a_writer, tamper
from tracker import Campaign

DB, JOURNAL = Path("campaign.db"), Path("campaign.db-journal")
PAGE = 4096


@pytest.fixture
def gm(gm):
    return Gm(Path(shutil.copy(gm.db, DB)))


def journal_of_a_commit(notes):
    """Records a command, and returns its journal as it was the moment before SQLite removed it."""
    with Campaign.open(DB) as campaign, campaign.transaction():
        for _ in range(notes):
            campaign.injure("ada", 1, note="x" * 1900)
        campaign.injure("bram", 1)
        os.link(JOURNAL, "kept")
    journal = Path("kept").read_bytes()
    os.remove("kept")
    return journal


def test_a_killed_writers_journal_mends_its_file(gm):
    before = DB.read_bytes()
    kill_a_writer(DB)
    assert gm.raw("status").err == ""
    assert DB.read_bytes() == before
    assert os.listdir() == [DB.name]


def test_it_does_so_when_the_two_are_copied_and_reached_by_a_link(gm):
    seal = gm.json("seal")["seal"]
    kill_a_writer(DB)
    os.mkdir("moved")
    for file in (DB, JOURNAL):
        shutil.copy(file, "moved")
    os.symlink("moved/campaign.db", "link.db")
    assert Gm("link.db").json("verify")["seal"] == seal


def test_several_programs_can_meet_it_at_once(gm):
    kill_a_writer(DB)
    writers = [gm.start("injure", "ada", "1") for _ in range(4)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 4
    assert gm.json("verify")["events"] == 7


@pytest.mark.parametrize("notes", [0, 3])
def test_a_commit_cut_off_at_any_page_is_there_whole_or_not_at_all(gm, notes):
    old, seal = DB.read_bytes(), gm.json("seal")["seal"]
    journal = journal_of_a_commit(notes)
    new, seals = DB.read_bytes(), {seal, gm.json("seal")["seal"]}
    found = set()
    for cut in range(0, len(new) + 1, PAGE):
        # A power cut can lose the earlier writes, and keep the later.
        for torn in (new[:cut] + old[cut:], old[:cut].ljust(cut, b"\0") + new[cut:]):
            DB.write_bytes(torn)
            JOURNAL.write_bytes(journal)
            found.add(gm.json("verify")["seal"])
            assert os.listdir() == [DB.name]
    assert found == seals


@pytest.mark.parametrize("put", [os.replace, shutil.copyfile], ids=["mv", "cp"])
@pytest.mark.parametrize("crash", ["in a long run", "in a commit"])
@pytest.mark.parametrize("which", ["earlier", "same", "later", "later copy", "another campaign"])
def test_a_file_put_in_the_place_of_a_crashed_one_is_not_touched(gm, which, crash, put):
    gm("backup earlier", "injure ada 1", "backup same")
    shutil.copy(DB, "later copy")
    Gm("later copy")("injure bram 2", "backup later")
    Gm("another campaign")("init Other", "character add Zed")
    wanted, seal = Path(which).read_bytes(), Gm(which).json("seal")["seal"]
    if crash == "in a commit":
        JOURNAL.write_bytes(journal_of_a_commit(0))
    else:
        kill_a_writer(DB)
    put(which, DB)
    assert json.loads(gm.raw("--json verify").out)["seal"] == seal
    assert DB.read_bytes() == wanted
    assert not JOURNAL.exists()


def test_an_open_campaign_is_as_careful_and_the_journal_is_kept_for_its_own_file(gm):
    gm("backup copy.db", *[f"note {'x' * 1900}"] * 10)
    seal, said = gm.json("seal")["seal"], []
    with Campaign.open(DB, announce=said.append) as campaign:
        kill_a_writer(DB)
        os.replace(DB, "crashed.db")
        os.replace("copy.db", DB)
        assert campaign.verify().events == 3
    (aside,) = Path().glob("*.old-journal")
    assert aside.name in said[0]
    os.replace(aside, "crashed.db-journal")
    assert Gm("crashed.db").json("verify")["seal"] == seal


@pytest.mark.parametrize("command", ["backup campaign.db --force", "import log.jsonl", "init Again"])
def test_a_new_file_is_never_left_beside_an_old_journal(gm, command):
    gm("export log.jsonl", "backup copy.db")
    kill_a_writer(DB)
    if command.startswith("backup"):
        Gm("copy.db")(command)
    else:
        DB.unlink()
        gm(command)
    assert not JOURNAL.exists() and len(list(Path().glob("*.old-journal"))) == 1
    assert gm.json("verify")["ok"]


@pytest.mark.parametrize("which", ["log.jsonl", "tampered.db"])
def test_a_file_that_the_journal_does_not_mend_is_refused_and_left_alone(gm, which):
    gm("export log.jsonl", "backup tampered.db")
    tamper("tampered.db", "UPDATE events SET note = 'x' WHERE id = 2")
    gm(*["injure ada 1"] * 10)
    kill_a_writer(DB)
    os.replace(which, DB)
    before = DB.read_bytes(), JOURNAL.read_bytes()
    assert "does not mend it" in gm.raw("status").err
    assert (DB.read_bytes(), JOURNAL.read_bytes()) == before


def test_a_living_writers_journal_is_left_alone(gm, monkeypatch):
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.1")
    with Campaign.open(DB) as campaign, campaign.transaction():
        campaign.note("one")
        assert gm.json("verify")["events"] == 3
        campaign._connection.db.sql("PRAGMA cache_size = 10")
        for _ in range(100):
            campaign.note("x" * 1900)
        assert "locked" in gm.start("status").communicate()[1]
        assert JOURNAL.exists()
    assert gm.json("verify")["events"] == 104
