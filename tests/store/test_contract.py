"""What each database must do."""

import json

import pytest
from sqlalchemy import inspect

from tests.support import Gm, connection, downgrade, invoke, sql, tamper
from tracker import Campaign, Refusal
from tracker.history.record import NO_HASH, Record, link
from tracker.store import schema, tables

COLUMNS = ", ".join(Record._fields)


def attacks(db):
    row = f"SELECT {COLUMNS} FROM events WHERE id = 2"
    gap = f"INSERT INTO events SELECT {COLUMNS.replace('id', 'id + 50', 1)} FROM events WHERE id = 2"
    upsert = f"INSERT INTO events {row} ON CONFLICT (id) DO UPDATE SET note = 'x'"
    own = ["TRUNCATE events"] if "://" in str(db) else [f"REPLACE INTO events {row}"]
    return ["UPDATE events SET note = 'x'", "DELETE FROM events WHERE id = 2", "DELETE FROM events", gap, upsert, *own]


def assert_guarded(db):
    for statement in attacks(db):
        with pytest.raises(Exception, match="append-only"):
            sql(db, statement)


def failure(gm, options=""):
    result = gm.raw(f"--json verify {options}")
    assert result.code == 1
    return json.loads(result.out)


def rechain(db):
    head, updates = NO_HASH, []
    for row in sql(db, "SELECT * FROM events ORDER BY id"):
        head = link(head, row)
        value = f"'\\x{head.hex()}'" if "://" in str(db) else f"x'{head.hex()}'"
        updates.append(f"UPDATE events SET hash = {value} WHERE id = {row[0]}")
    tamper(db, *updates, "DELETE FROM snapshots")


def test_the_database_itself_keeps_the_log_append_only(either):
    assert_guarded(either.db)
    assert either.json("verify")["ok"]


def test_the_tables_are_as_the_migrations_leave_them(either):
    db = schema.connect(either.db)
    for table in tables.metadata.tables.values():
        assert [column["name"] for column in inspect(db.connection).get_columns(table.name)] == table.c.keys()
    assert tuple(tables.events.c.keys()) == Record._fields
    assert schema.revision(db) == tables.REVISION
    db.close()


@pytest.mark.parametrize("number", [1, 3])
def test_verify_names_an_event_with_any_column_changed(either, number):
    either("fright party rats", "note after")
    for column, value in zip(
        Record._fields, sql(either.db, f"SELECT * FROM events WHERE id = {number}")[0], strict=True
    ):
        changed = f"{column} + 100" if isinstance(value, int) else f"{column} || 'x'"
        if column == "hash":
            changed = "(SELECT hash FROM events WHERE id = 2)"
        where = f"id IN ({number}, {number + 100})"
        tamper(
            either.db,
            f"CREATE TABLE kept AS SELECT * FROM events WHERE {where}",
            f"UPDATE events SET {column} = {changed} WHERE {where}",
        )
        assert failure(either)["event"] == number, column
        tamper(
            either.db, f"DELETE FROM events WHERE {where}", "INSERT INTO events SELECT * FROM kept", "DROP TABLE kept"
        )
    assert either.json("verify")["ok"]


@pytest.mark.parametrize(
    ("statements", "place"),
    [
        (["DELETE FROM events WHERE id = 4"], 4),
        (["DELETE FROM events WHERE id = 6"], 6),
        ([f"UPDATE events SET id = {new} WHERE id = {old}" for old, new in ((4, 99), (5, 4), (99, 5))], 4),
    ],
)
def test_verify_names_a_row_removed_or_two_swapped(either, statements, place):
    either("fright party rats", "note after")
    tamper(either.db, *statements)
    assert failure(either)["event"] == place


def test_a_log_that_has_lost_its_end_is_not_quietly_accepted(either):
    either("note last")
    tamper(either.db, "DELETE FROM events WHERE id = 4")
    assert "has been cut" in either.refused("status")
    assert either("rebuild", "verify")


@pytest.mark.parametrize(
    "forgery", ["DELETE FROM events WHERE id = 4", "UPDATE events SET body = '{\"amount\":1}' WHERE id = 4"]
)
def test_only_a_seal_catches_a_log_rewritten_with_its_chain(either, forgery):
    early = either.json("seal")["seal"]
    seal = either.json("injure ada 9")["seal"]
    tamper(either.db, forgery)
    rechain(either.db)
    assert either.json(f"verify --seal {early.upper()}")["ok"]
    assert failure(either, f"--seal {seal}")["event"] == 4


def test_verify_notices_a_missing_guard_and_rebuild_puts_it_back(either):
    sql(either.db, "DROP TRIGGER events_in_order" + " ON events" * ("://" in str(either.db)))
    assert "events_in_order" in failure(either)["error"]
    assert either("rebuild", "verify")
    assert_guarded(either.db)


@pytest.mark.parametrize("table", ["roster", "snapshots"])
def test_verify_notices_a_forged_snapshot(either, table):
    with Campaign.open(either.db) as campaign, campaign.transaction():
        for _ in range(110):
            campaign.injure("ada", 1)
    sql(either.db, f"UPDATE {table} SET state = (SELECT state FROM roster WHERE who = 3) WHERE who = 2")
    assert "differs from the log" in failure(either)["error"]
    assert either("rebuild", "verify")


@pytest.mark.parametrize("loss", ["snapshots", "roster", "roster WHERE who = 2", "snapshots WHERE who > 0"])
def test_deleting_snapshots_changes_no_answer(either, loss):
    with Campaign.open(either.db) as campaign, campaign.transaction():
        for _ in range(60):
            campaign.fright("party", "rats")
            campaign.rest("25m")
    questions = [
        "status",
        "status --as-of 200",
        'status --at "day 1 23:00"',
        "audit ada",
        "explain 280",
        "replay --corrected",
    ]
    before = [either.json(question) for question in questions]
    for question, answer in zip(questions, before, strict=True):
        sql(either.db, f"DELETE FROM {loss}")
        assert either.json(question) == answer


def test_a_new_projector_rebuilds_unasked(either, monkeypatch):
    sql(either.db, "UPDATE roster SET name = 'Stale' WHERE who = 2")
    monkeypatch.setattr("tracker.campaign.state.projections.projector", lambda system: -1)
    assert "Stale" not in either("log")


def test_a_campaign_is_never_made_over_another(either):
    either("export log.jsonl")
    for line in ("init Again", "demo", "import log.jsonl"):
        assert "already" in either.refused(line)


def test_an_export_and_a_backup_keep_the_seal(either, tmp_path):
    either("demo --help", "fright party Überding --secret", "undo", "export log.jsonl", "backup copy.db")
    Gm("moved.db")("import log.jsonl")
    for copy in map(Gm, ("moved.db", "copy.db")):
        assert [copy.json(line) for line in ("verify", "status", "log")] == [
            either.json(line) for line in ("verify", "status", "log")
        ]
        assert_guarded(copy.db)
    for line in ("export log.jsonl", "backup copy.db"):
        assert "exists already" in either.refused(line)
        assert "secrets" in either(f"{line} --force")


def test_an_import_is_all_or_nothing(gm, nowhere, tmp_path):
    text = gm.raw("export").out
    (tmp_path / "bad.jsonl").write_text(text.replace("Bram", "Bran"))
    (tmp_path / "good.jsonl").write_text(text)
    assert "#3 does not match its hash" in Gm(nowhere).raw("import bad.jsonl").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.jsonl", "good.jsonl"]
    assert Gm(nowhere).json("import good.jsonl")["seal"] == gm.json("seal")["seal"]


def test_a_tampered_log_is_not_backed_up(either, tmp_path):
    tamper(either.db, "UPDATE events SET note = 'x' WHERE id = 2")
    assert "No backup was made" in either.refused("backup copy.db")
    assert not list(tmp_path.glob("*copy*"))


def test_an_older_schema_is_backed_up_and_upgraded(either, tmp_path):
    before = either.json("status")
    downgrade(either.db)
    result = either.raw("--json status")
    assert json.loads(result.out) == before
    copy = result.err.split()[-1].removesuffix(".")
    in_copy = (
        sql(either.db, f"SELECT id FROM {copy}") if "://" in str(either.db) else sql(copy, "SELECT id FROM events")
    )
    assert sorted(in_copy) == [(1,), (2,), (3,)]
    assert_guarded(either.db)


def test_a_failed_upgrade_leaves_the_campaign_as_it_was(either):
    before = either.json("status")
    downgrade(either.db)
    sql(either.db, "CREATE TABLE roster (in_the_way INTEGER)")
    assert "upgrade" in either.raw("status").err
    assert sql(either.db, "SELECT * FROM tracker_version") == [("0001",)]
    with pytest.raises(Exception, match="snapshots"):
        sql(either.db, "SELECT * FROM snapshots")
    sql(either.db, "DROP TABLE roster")
    assert either.json("status") == before


def test_a_newer_schema_is_refused(either):
    sql(either.db, "UPDATE tracker_version SET version_num = '0999'")
    assert "Upgrade the program" in either.raw("status").err


@pytest.mark.parametrize("kind", ["hex.1", "note.2"])
def test_an_unknown_kind_or_version_of_event_is_refused(either, kind):
    sql(
        either.db,
        f"INSERT INTO events SELECT 4, 4, 4, 4, 0, 0, '00000004', 0, 0, 0, 'gm', '', '', "
        f"'{kind}', '{{}}', '{{}}', hash FROM events WHERE id = 1",
    )
    rechain(either.db)
    for line in ("status", "note more", "rebuild", "verify"):
        assert "Upgrade" in either.refused(line)


def test_a_lock_held_too_long_gives_a_plain_message(either, monkeypatch):
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "0.1")
    with Campaign.open(either.db) as other, other.transaction():
        assert "locked" in either.refused("injure ada 1")
    assert either("injure ada 1")


def test_a_transaction_is_all_or_nothing(either):
    with Campaign.open(either.db) as campaign:
        with pytest.raises(Refusal), campaign.transaction():
            campaign.injure("ada", 1)
            campaign.injure("nobody", 1)
        assert campaign.status().as_of == 3


def test_a_dropped_connection_gives_a_plain_message_and_is_made_again(empty_postgres):
    with Campaign.create(empty_postgres, "Test") as campaign, connection(empty_postgres) as other:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        other.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        with pytest.raises(Refusal, match=r"connection .* was lost") as caught:
            campaign.note("lost")
        assert "hunter2" not in str(caught.value)
        assert campaign.note("kept").events == [2]


@pytest.mark.parametrize(
    "change",
    [
        lambda url: url,
        lambda url: url + "_missing",
        lambda url: url.replace("hunter2", "hunter2x"),
        lambda url: url.replace("hunter2", "hunter2@hunter2"),
        lambda url: url.replace(":hunter2", "") + "?password=hunter2",
        lambda url: url.replace("postgresql", "mysql"),
        lambda url: url.replace("://", ":/"),
        lambda url: url.replace("127.0.0.1:", "127.0.0.1:port"),
    ],
)
def test_no_message_shows_a_password(empty_postgres, change):
    url = change(empty_postgres)
    for words in (["status"], ["init", "Test"], ["init", "Test"], ["status", url, url], ["backup", url], ["run", url]):
        for form in ([], ["--json"]):
            result = invoke("--db", url, *form, *words)
            assert result.out + result.err
            assert "hunter2" not in result.out + result.err


def test_no_backup_is_made_that_restore_would_refuse(either):
    either("note one", "note two")
    tamper(either.db, "UPDATE events SET told = '{bad' WHERE id = 4")
    rechain(either.db)
    either("rebuild")
    assert "No backup was made. Event #4" in either.refused("backup copy.db")


def test_a_number_too_large_to_store_is_refused_on_import(gm, tmp_path):
    head, _, last = gm.raw("export").out.rpartition('"time":0')
    (tmp_path / "huge.jsonl").write_text(f'{head}"time":{10**30}{last}')
    assert "Event #3" in Gm("new.db").raw("import huge.jsonl").err


@pytest.mark.parametrize("column", Record._fields[1:])
def test_a_value_of_the_wrong_type_stops_a_backup_with_a_message(gm, column):
    tamper(gm.db, f"UPDATE events SET {column} = x'ff' WHERE id = 2")
    assert "No backup was made" in gm.refused("backup copy.db")


def test_a_result_that_names_itself_as_its_cause_does_not_hang_the_log(gm):
    gm("fright ada --ask", "roll ada --roll 9")
    tamper(gm.db, """UPDATE events SET cause = 5, body = replace(body, '"cause":4', '"cause":5') WHERE id = 5""")
    rechain(gm.db)
    with gm.start("log") as listing:
        try:
            assert "#5 Ada" in listing.communicate(timeout=20)[0]
        finally:
            listing.kill()
