"""The triggers by which the database itself keeps the log append-only."""

from sqlalchemy import Connection

MESSAGE = "the log is append-only"
NEXT = "(SELECT coalesce(max(id), 0) + 1 FROM events)"

# INSERT OR REPLACE fires neither of the first two; the third stops it, as `id` is the only unique key.
SQLITE = {
    name: f"CREATE TRIGGER {name} BEFORE {when} BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
    for name, when in {
        "events_no_update": "UPDATE ON events",
        "events_no_delete": "DELETE ON events",
        "events_in_order": f"INSERT ON events WHEN NEW.id IS NOT {NEXT}",
    }.items()
}

FUNCTION = f"BEGIN IF TG_OP = 'INSERT' AND NEW.id = {NEXT} THEN RETURN NEW; END IF; RAISE EXCEPTION '{MESSAGE}'; END"
# TRUNCATE passes row triggers. The number is how the catalogue spells when the trigger fires.
POSTGRESQL = {
    "events_no_change": ("UPDATE OR DELETE OR TRUNCATE ON events FOR EACH STATEMENT", 58),
    "events_in_order": ("INSERT ON events FOR EACH ROW", 7),
}


def install(connection: Connection) -> None:
    """Runs after every migration, since rebuilding a table drops its triggers without a word."""
    run = connection.exec_driver_sql
    if connection.dialect.name == "sqlite":
        for name, definition in SQLITE.items():
            run(f"DROP TRIGGER IF EXISTS {name}")
            run(definition)
        return
    run(f"CREATE OR REPLACE FUNCTION events_guard() RETURNS trigger LANGUAGE plpgsql AS $${FUNCTION}$$")
    for name, (when, _) in POSTGRESQL.items():
        run(f"DROP TRIGGER IF EXISTS {name} ON events")
        run(f"CREATE TRIGGER {name} BEFORE {when} EXECUTE FUNCTION events_guard()")
        run(f"ALTER TABLE events ENABLE ALWAYS TRIGGER {name}")


def broken(connection: Connection) -> list[str]:
    """The guards that are missing, changed or switched off."""
    if connection.dialect.name == "sqlite":
        found = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").all()
        return [name for name, definition in SQLITE.items() if (name, definition) not in found]
    found = connection.exec_driver_sql(
        "SELECT tgname, tgtype, prosrc FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid"
        " WHERE tgrelid = 'events'::regclass AND tgenabled IN ('A', 'O') AND tgqual IS NULL"
    ).all()
    return [name for name, (_, fires) in POSTGRESQL.items() if (name, fires, FUNCTION) not in found]
