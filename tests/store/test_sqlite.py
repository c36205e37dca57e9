"""SQLite as other machines have it."""

import sqlite3
from pathlib import PureWindowsPath

import pytest

from tests.support import Gm
from tracker.store.files import uri


def test_no_statement_has_more_variables_than_an_old_sqlite_allows(gm, monkeypatch):
    connect = sqlite3.connect

    def connect_as_of_old(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_as_of_old)
    gm(*(f"character add {name} --npc --count 400" for name in ("Rat", "Bat", "Cat")), "wait 1h")
    assert len(gm.json("injure all 1")["events"]) == 1202
    gm("undo", "log", "export log.jsonl")
    assert gm.pool("Ada", "hp") == "10/10"
    assert Gm("copy.db").json("import log.jsonl")["seal"] == gm.json("verify")["seal"]


@pytest.mark.parametrize(
    ("path", "wanted"),
    [(r"\\nas\games\c.db", "file:////nas/games/c.db"), (r"C:\My games\c#1.db", "file:///C:/My%20games/c%231.db")],
)
def test_a_windows_path_is_spelt_as_sqlite_wants_it(path, wanted):
    assert uri(PureWindowsPath(path), "mode=rw") == f"{wanted}?mode=rw"


def test_sqlite_takes_a_path_with_two_slashes_and_odd_characters(tmp_path):
    Gm(file := tmp_path / "50% of Über?#.db")("init Test")
    connection = sqlite3.connect(uri(PureWindowsPath(f"/{file}"), "mode=rw"), uri=True)
    assert connection.execute("SELECT count(*) FROM events").fetchone() == (1,)
    connection.close()
