"""A campaign in a PostgreSQL database, and plain words for what can go wrong with it."""

from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tracker.errors import Refusal, without_password
from tracker.store.database import UNCHANGED, Database, lock_wait, locked

LOCK_KEY = 0x7472_6163_6B65_72  # "tracker": the advisory lock for writers


class PostgreSQL(Database):
    """Nothing outlasts a transaction on the server, as a pooler may hand the next one to another connection."""

    def __init__(self, url: str) -> None:
        super().__init__(without_password(url))
        try:
            import psycopg
        except ImportError:
            hint = 'In the project\'s folder, run: pip install ".[postgresql]"'
            raise Refusal("PostgreSQL needs the psycopg package.", hint) from None
        self.errors = (DBAPIError, psycopg.Error)
        try:
            parsed = make_url(url)
            known = parsed.drivername in ("postgresql", "postgres", "postgresql+psycopg") and "@" not in (
                parsed.host or ""
            )
        except (ArgumentError, ValueError):
            known = False
        if not known:
            hint = "Write postgresql://USER@HOST/DATABASE (an @ in a password is %40), or give a file's path."
            raise Refusal(f"{self.label} is not a PostgreSQL URL.", hint)
        # The planner takes "in force" for a rare condition, and would sort a whole history to find its last event.
        planning = "SET LOCAL enable_sort = off; SET LOCAL jit = off"
        settings = f"SET LOCAL lock_timeout = {int(lock_wait() * 1000)}; {planning}"
        # Each is sent as one message, and so costs one round trip.
        self.begin_reading = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {settings}"
        # Under any stricter isolation, a writer that had waited for the lock would not see what it had waited for.
        lock = f"SELECT pg_advisory_xact_lock({LOCK_KEY})"
        self.begin_writing = f"BEGIN ISOLATION LEVEL READ COMMITTED; {settings}; {lock}"
        query = {"connect_timeout": "10", "client_encoding": "utf8", **parsed.query}
        self._engine = create_engine(
            parsed.set(drivername="postgresql+psycopg", query=query),
            poolclass=NullPool,
            isolation_level="AUTOCOMMIT",
            paramstyle="format",
            connect_args={"prepare_threshold": None},
        )
        self.refresh()

    def _connect(self) -> Connection:
        try:
            return self._engine.connect()
        except DBAPIError as error:
            hint = "Check that the server is running, the URL is right, and the database exists (`createdb`)."
            raise Refusal(f"Cannot connect to {self.label}: {_first_line(error.orig)}.", hint) from None

    def table_names(self) -> set[str]:
        visible = "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid)"
        return {name for (name,) in self.sql(visible)}

    def work_beside_the_log(self) -> None:
        schema = "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = 'events'::regclass"
        self.sql(f"SELECT set_config('search_path', ({schema}), true)")

    def refusal(self, error: Exception) -> Refusal:
        state = getattr(error, "sqlstate", None)
        if state == "55P03":
            return locked(self.label)
        if state is None or state[:2] in ("08", "57"):
            hint = "A command is recorded whole or not at all: `log --limit 5` shows which. Then try again."
            return Refusal(f"The connection to {self.label} was lost.", hint)
        return Refusal(f"{self.label} refused: {_first_line(error)}.", f"{UNCHANGED} See the server's log.")


def _first_line(error: BaseException | None) -> str:
    return without_password(str(error).partition("\n")[0])
