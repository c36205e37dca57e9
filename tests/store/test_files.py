"""The names that files are given, and the files that are written."""

import os
import time
from pathlib import Path

import pytest

from tests.support import Gm, downgrade, kill_a_writer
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


@pytest.fixture
def usual_umask():
    was = os.umask(0o022)
    yield
    os.umask(was)


def mode_of(file):
    return os.stat(file).st_mode & 0o777


SECRET_COPIES = ("backup", "export", "report --gm", "audit ada --csv")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644], ids=oct)
def test_a_copy_with_secrets_is_as_private_as_the_campaign(gm, mode, usual_umask):
    gm = Gm(gm.db.rename("own.db"))
    gm.db.chmod(mode)
    for number, command in enumerate(SECRET_COPIES):
        Path(f"old{number}").touch(0o644)
        gm(f"{command} new{number}", f"{command} old{number} --force")
    Gm("restored.db")("restore new0")
    Gm("imported.db")("import new1")
    downgrade(gm.db)
    gm("status")
    assert len(list(Path().glob("*.bak"))) == 1
    assert {file: mode_of(file) for file in os.listdir()} == dict.fromkeys(os.listdir(), mode)
    gm("report page.html", "export players.jsonl --players")
    assert mode_of("page.html") == mode_of("players.jsonl") == 0o644


def test_a_copy_from_a_server_is_for_its_owner_alone(empty_postgres, usual_umask):
    (gm := Gm(empty_postgres))("init Test", "character add Ada")
    gm(*(f"{command} {number}" for number, command in enumerate(SECRET_COPIES)))
    assert list(map(mode_of, os.listdir())) == [0o600] * len(SECRET_COPIES)


def test_a_journal_that_is_set_aside_is_as_private_as_its_campaign(gm, usual_umask):
    gm = Gm(gm.db.rename("own.db"))
    gm("backup copy.db")
    kill_a_writer(gm.db)
    gm.db.chmod(0o600)
    assert list(map(mode_of, gm.json("restore copy.db")["set_aside"])) == [0o600, 0o600]


def test_a_killed_imports_draft_is_removed_and_a_running_ones_is_not(gm):
    log = gm.raw("export").out
    header, _, events = log.partition("\n")
    with Gm("killed.db").start("import", "-") as killed, Gm("slow.db").start("import", "-") as slow:
        for process in (killed, slow):
            print(header, file=process.stdin, flush=True)
        while len(list(Path().glob(".*.part/draft"))) < 2:
            assert killed.poll() is None and slow.poll() is None
            time.sleep(0.01)
        assert set(map(mode_of, Path().glob(".*.part/draft"))) == {0o600}
        killed.kill()
        killed.wait()
        gm("backup copy.db")
        assert "Imported" in slow.communicate(events)[0]
    assert sorted(os.listdir()) == ["copy.db", "slow.db"]
