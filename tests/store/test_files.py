"""The names that files are given, and the files that are written."""

import os
import time
from pathlib import Path

import pytest

from tests.support import Gm
from tracker import Campaign, Refusal
from tracker.exchange import logfile
from tracker.store.files import local_path


def test_a_home_folder_is_expanded_wherever_a_path_comes_in(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    Campaign.create("~/own.db", "Test").close()
    with Campaign.open("~/own.db") as campaign:
        campaign.backup("~/copy.db")
        logfile.export(campaign, "~/log.jsonl")
        for write in (Campaign.backup, logfile.export):
            with pytest.raises(Refusal, match="the campaign itself"):
                write(campaign, "~/own.db", overwrite=True)
            with pytest.raises(Refusal, match="the campaign's journal"):
                write(campaign, "~/own.db-journal")
    logfile.restore("~/log.jsonl", "~/moved.db").close()
    assert sorted(os.listdir(home)) == ["copy.db", "log.jsonl", "moved.db", "own.db"]


def test_a_path_is_expanded_only_once(tmp_path):
    assert local_path(local_path("./~root")) == tmp_path / "~root"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("~nosuch/x.db", "no home folder"), ("x\0.db", "character"), ("~x\0/y", "character"), ("x" * 300, "too long")],
    ids=["user", "nul", "nul in user", "long"],
)
def test_an_impossible_name_is_refused(gm, name, cause):
    gm("export log.jsonl")
    with Campaign.open(gm.db) as campaign:
        for use in (
            Campaign.open,
            lambda name: Campaign.create(name, "Test"),
            campaign.backup,
            lambda name: logfile.export(campaign, name),
            lambda name: logfile.restore(name, "new.db"),
            lambda name: logfile.restore("log.jsonl", name),
        ):
            with pytest.raises(Refusal, match=cause):
                use(name)
    assert os.listdir() == ["log.jsonl"]


def test_a_name_that_leaves_no_room_for_a_journal_is_refused():
    assert "too long" in Gm("x" * 250).raw("init Test").err


@pytest.mark.parametrize("command", ["backup", "export", "report"])
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400], ids=oct)
def test_force_keeps_the_mode(gm, command, mode):
    (file := Path("old")).touch()
    file.chmod(mode)
    gm(f"{command} old --force")
    assert file.stat().st_size
    assert file.stat().st_mode & 0o777 == mode


def test_a_killed_imports_draft_is_removed_and_a_running_ones_is_not(gm):
    log = gm.raw("export").out
    header, _, events = log.partition("\n")
    with Gm("killed.db").start("import", "-") as killed, Gm("slow.db").start("import", "-") as slow:
        for process in (killed, slow):
            print(header, file=process.stdin, flush=True)
        while len(list(Path().glob(".*.part/draft"))) < 2:
            assert killed.poll() is None and slow.poll() is None
            time.sleep(0.01)
        killed.kill()
        killed.wait()
        gm("backup copy.db")
        assert "Imported" in slow.communicate(events)[0]
    assert sorted(os.listdir()) == ["copy.db", "slow.db"]
