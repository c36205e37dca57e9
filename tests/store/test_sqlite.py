"""SQLite as other machines have it."""

import sqlite3

from tests.support import Gm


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
