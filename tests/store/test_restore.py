"""`restore` puts a copy in the campaign's place, and loses nothing."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import Gm, ask, downgrade, invoke, kill_a_writer, sql, tamper

DB = Path("campaign.db")
EITHER_COPY = pytest.mark.parametrize("copy", ["copy.db", "log.jsonl"])


@pytest.fixture
def gm(gm):
    """It has a backup and an export of three events, and has gone on to a fourth."""
    made = Gm(Path(shutil.copy(gm.db, DB)))
    made("backup copy.db", "export log.jsonl", "injure ada 1")
    return made


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@EITHER_COPY
def test_a_crashed_file_is_set_aside_with_its_journal_and_can_be_had_back(gm, copy):
    old_seal, seal = gm.json("seal")["seal"], Gm("copy.db").json("seal")["seal"]
    DB.chmod(0o600)
    kill_a_writer(DB)
    before = files()
    old, journal = gm.json(f"restore {copy}")["set_aside"]
    assert gm.json("verify")["seal"] == seal
    assert DB.stat().st_mode & 0o777 == 0o600
    gm(f"restore {old}")
    assert gm.json("verify")["seal"] == old_seal
    assert (Path(old).read_bytes(), Path(journal).read_bytes()) == (before[DB.name], before[f"{DB}-journal"])
    assert Path(copy).read_bytes() == before[copy]
    assert len(list(Path().glob("*.old"))) == 2


@EITHER_COPY
@pytest.mark.parametrize("left", [None, b"", b"rubbish"])
def test_the_old_file_may_be_damaged_or_missing(gm, copy, left):
    DB.unlink()
    if left is not None:
        DB.write_bytes(left)
    result = invoke("restore", copy)
    assert result.out.startswith("Restored Test")
    assert [file.read_bytes() for file in Path().glob("*.old") if file.name in result.out] == [left] * (
        left is not None
    )
    assert gm.json("verify")["events"] == 3


def test_an_old_backup_is_upgraded_on_the_way_and_left_as_it_is(gm):
    downgrade("copy.db")
    before = files()
    gm("restore copy.db")
    assert gm.json("verify")["events"] == 3
    assert files()["copy.db"] == before["copy.db"] and len(files()) == len(before) + 1


@pytest.mark.parametrize(
    ("spoil", "file", "cause"),
    [
        (lambda: tamper("copy.db", "UPDATE events SET note = 'x' WHERE id = 2"), "copy.db", "#2 does not match"),
        (lambda: tamper("copy.db", "DELETE FROM events WHERE id = 3"), "copy.db", "has been cut"),
        (lambda: os.truncate("copy.db", 8192), "copy.db", "copy.db is damaged"),
        (lambda: os.truncate("log.jsonl", 400), "log.jsonl", "is not an event"),
        (lambda: None, "nosuch.db", "Cannot read"),
        (lambda: None, "campaign.db", "the campaign itself"),
    ],
)
def test_a_bad_copy_changes_nothing(gm, spoil, file, cause):
    spoil()
    before = files()
    assert cause in gm.refused(f"restore {file}")
    assert files() == before


@EITHER_COPY
def test_a_folder_is_not_set_aside(gm, copy):
    os.mkdir("games")
    assert "is a folder" in Gm("games").raw(f"restore {copy}").err
    assert os.path.isdir("games")


def test_a_link_goes_on_leading_to_the_campaign(gm):
    os.symlink(DB, "link.db")
    Gm("link.db")("restore copy.db")
    assert os.path.islink("link.db") and gm.json("verify")["events"] == 3


def test_an_open_play_goes_on_in_the_restored_file(gm):
    with gm.start("--json", "play") as play:
        assert ask(play, "note old")["events"] == [5]
        gm("restore copy.db")
        assert ask(play, "note new")["events"] == [4]


@EITHER_COPY
def test_postgresql_takes_a_copy_only_when_it_is_empty(gm, empty_postgres, copy):
    server = Gm(empty_postgres)
    assert server.json(f"restore {copy}")["set_aside"] == []
    assert server.json("verify") == Gm("copy.db").json("verify")
    assert "use an empty one" in server.refused(f"restore {copy}")


def test_a_backup_holds_no_token_even_in_its_free_space(gm):
    gm("seat add Pat ada", "seat add Sam bram")
    tokens = [token for (token,) in sql(gm.db, "SELECT token FROM seats")]
    gm("seat remove Sam", "backup copy.db --force")
    assert len(tokens) == 2 and not any(token.encode() in Path("copy.db").read_bytes() for token in tokens)


def test_a_backup_of_a_file_with_bad_snapshots_is_made_from_its_log(gm):
    sql(gm.db, "UPDATE roster SET state = (SELECT state FROM roster WHERE who = 3) WHERE who = 2")
    gm("backup copy.db --force")
    assert Gm("copy.db")("verify") and Gm("copy.db").pool("Ada", "hp") == "9/10"


@EITHER_COPY
@pytest.mark.parametrize("crashed", [False, True])
def test_a_seat_keeps_its_link_and_only_the_characters_that_are_the_same(gm, copy, crashed):
    other = Gm(Path(shutil.copy(DB, "other.db")))
    other("character add Spy", f"{'backup' if copy == 'copy.db' else 'export'} {copy} --force")
    gm("character add Rex")
    tokens = [gm.json(line)["token"] for line in ("seat add Pat ada,rex", "seat add Sam rex")]
    if crashed:
        kill_a_writer(DB)
    assert gm.json(f"restore {copy}")["seats"] == [
        {"name": "Pat", "characters": ["Ada"]},
        {"name": "Sam", "characters": []},
    ]
    assert [token for (token,) in sql(DB, "SELECT token FROM seats ORDER BY name")] == tokens
