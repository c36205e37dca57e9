"""One connection to a campaign's database, its transactions, and plain words for what can go wrong with it.

SQLite keeps its rollback journal, so that between commands the one file is the whole campaign. The price is that a
reader holds up a writer's commit. So nothing keeps a cursor open: every query is fetched whole, and long reads go a
page at a time.
"""

import os
import re
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, NullPool, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tracker.errors import Refusal, is_url, without_password

T = TypeVar("T")

LOCK_KEY = 0x7472_6163_6B65_72  # "tracker": PostgreSQL's advisory lock for writers
# SQLite before 3.32 allows a statement 999 variables. This leaves some for the rest of the query.
LONGEST_LIST = 900
UNCHANGED = "Nothing was recorded."
RESTORE = "Restore a backup, or `import` an export into a new file."


def lock_wait() -> float:
    typed = os.environ.get("TRACKER_LOCK_WAIT") or "20"
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", typed):
        raise Refusal(f"TRACKER_LOCK_WAIT is {typed!r}.", "Set it to a number of seconds, or unset it.")
    return max(0.001, float(typed))


def batches(numbers: Collection[int]) -> list[list[int]]:
    """The numbers in order, in lists that are short enough for an IN."""
    ordered = sorted(set(numbers))
    return [ordered[start : start + LONGEST_LIST] for start in range(0, len(ordered), LONGEST_LIST)]


class Database:
    """Statements outside a transaction each stand alone."""

    path: Path | None = None
    begin_reading: str
    begin_writing: tuple[str, ...]
    errors: tuple[type[Exception], ...]
    connection: Connection

    def __init__(self, label: str) -> None:
        self.label = label
        self.is_writing = False
        self._open = False
        self._lock = threading.RLock()
        self._inserts: dict[Table, str] = {}

    def close(self) -> None:
        self.connection.close()

    def refusal(self, error: Exception) -> Refusal:
        raise NotImplementedError

    @contextmanager
    def guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except self.errors as error:
                if hasattr(self, "connection") and self.connection.invalidated:
                    self.connection.rollback()  # Lets the next statement make a new connection.
                raise self.refusal(getattr(error, "orig", error)) from None

    @contextmanager
    def transaction(self, write: bool) -> Iterator[None]:
        """A writer holds the campaign's one lock from before it reads. A transaction inside another joins it."""
        with self.guarded():
            if self._open:
                assert self.is_writing or not write
                yield
                return
            try:
                self._open, self.is_writing = True, write
                for statement in self.begin_writing if write else (self.begin_reading,):
                    self.sql(statement)
                yield
                self.sql("COMMIT")
            except BaseException:
                with suppress(DBAPIError):
                    self.connection.rollback()
                raise
            finally:
                self._open = self.is_writing = False

    def one_at_a_time(self, pages: Iterator[T]) -> Iterator[T]:
        """Reads each page in a transaction of its own, so that writers get their turn in between."""
        while True:
            with self.transaction(write=False):
                page = next(pages, None)
            if page is None:
                return
            yield page

    def sql(self, statement: str) -> list[Any]:
        result = self.connection.exec_driver_sql(statement)
        return list(result) if result.returns_rows else []

    def execute(self, statement: Executable, values: Mapping[str, Any] | Sequence[Mapping[str, Any]] = {}) -> None:
        self.connection.execute(statement, values)

    def rows(self, statement: Executable, **values: Any) -> list[Any]:
        # The driver's own tuples: wrapping each in a Row would be a tenth of a rebuild.
        with self.connection.execute(statement, values) as result:
            return list(result.cursor.fetchall())

    def value(self, statement: Executable, **values: Any) -> Any:
        return self.connection.execute(statement, values).scalar()

    def insert(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        """Whole rows, in the table's order."""
        if not rows:
            return
        if table not in self._inserts:
            self._inserts[table] = str(table.insert().compile(self.connection))
        self.connection.exec_driver_sql(self._inserts[table], list(map(tuple, rows)))


class SQLite(Database):
    begin_reading = "BEGIN"
    # A plain BEGIN would fail at once, and not wait, when it came to write behind another writer.
    begin_writing = ("BEGIN IMMEDIATE",)
    errors = (DBAPIError, sqlite3.Error)
    path: Path

    def __init__(self, path: Path, label: str = "") -> None:
        super().__init__(label or str(path))
        self.path = path
        if not os.path.isfile(path):
            what = f"{path} is a folder, not a campaign." if os.path.isdir(path) else f"There is no campaign at {path}."
            raise Refusal(what, "Check --db and TRACKER_DB, or start one with `tracker init NAME`.")
        engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool, isolation_level="AUTOCOMMIT")
        with self.guarded():
            self.connection = engine.connect()

    def _connect(self) -> sqlite3.Connection:
        # mode=rw never creates a file, so a typo leaves none behind.
        uri = f"{self.path.resolve().as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, uri=True, timeout=lock_wait(), isolation_level=None, check_same_thread=False)
        try:
            for setting in ("synchronous=EXTRA", "fullfsync=ON", "cache_size=-16000", "temp_store=MEMORY"):
                connection.execute(f"PRAGMA {setting}")
            # SQLite notices missing pages, but reads a page cut short as zeros.
            if self.path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
                raise Refusal(f"{self.label} is damaged: the file is cut short.", RESTORE)
        except BaseException:
            connection.close()
            raise
        return connection

    def refusal(self, error: Exception) -> Refusal:
        match getattr(error, "sqlite_errorname", "_").split("_")[1]:
            case "BUSY" | "LOCKED":
                return _locked(self.label)
            case "READONLY" | "CANTOPEN" | "PERM":
                hint = f"{UNCHANGED} Check the permissions of the file and of its folder."
                return Refusal(f"{self.label} is read-only, or cannot be opened.", hint)
            case "FULL" | "IOERR":
                hint = f"{UNCHANGED} Free some space, and try again."
                return Refusal(f"The disk that holds {self.label} is full or failing ({error}).", hint)
            case "NOTADB":
                hint = "Give --db a file that `init` made. An export is read with `import`."
                return Refusal(f"{self.label} is not a campaign.", hint)
        return Refusal(f"{self.label} is damaged ({error}).", f"`rebuild` mends snapshots. Otherwise: {RESTORE}")


class PostgreSQL(Database):
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # Under any stricter isolation, a writer that had waited for the lock would not see what it had waited for.
    begin_writing = ("BEGIN ISOLATION LEVEL READ COMMITTED", f"SELECT pg_advisory_xact_lock({LOCK_KEY})")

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
        planning = "-c enable_sort=off -c jit=off"
        options = f"{parsed.query.get('options', '')} -c lock_timeout={int(lock_wait() * 1000)} {planning}"
        query = {"connect_timeout": "10", "client_encoding": "utf8", **parsed.query, "options": options}
        parsed = parsed.set(drivername="postgresql+psycopg", query=query)
        engine = create_engine(parsed, poolclass=NullPool, isolation_level="AUTOCOMMIT", paramstyle="format")
        try:
            self.connection = engine.connect()
        except DBAPIError as error:
            hint = "Check that the server is running, the URL is right, and the database exists (`createdb`)."
            raise Refusal(f"Cannot connect to {self.label}: {_first_line(error.orig)}.", hint) from None

    def refusal(self, error: Exception) -> Refusal:
        state = getattr(error, "sqlstate", None)
        if state == "55P03":
            return _locked(self.label)
        if state is None or state[:2] in ("08", "57"):
            hint = "A command is recorded whole or not at all: `log --limit 5` shows which. Then try again."
            return Refusal(f"The connection to {self.label} was lost.", hint)
        return Refusal(f"{self.label} refused: {_first_line(error)}.", f"{UNCHANGED} See the server's log.")


def _first_line(error: BaseException | None) -> str:
    return without_password(str(error).partition("\n")[0])


def _locked(label: str) -> Refusal:
    hint = f"{UNCHANGED} Close that program or let it finish, and try again."
    return Refusal(f"Another program has kept {label} locked for {lock_wait():g} seconds.", hint)


def connect(where: str | Path) -> Database:
    return PostgreSQL(str(where)) if is_url(where) else SQLite(Path(where).expanduser())
