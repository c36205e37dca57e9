"""A campaign in a SQLite file, and plain words for what can go wrong with it.

SQLite keeps its rollback journal, so that between commands the one file is the whole campaign. The price is that a
reader holds up a writer's commit. So nothing keeps a cursor open: every query is fetched whole, and long reads go a
page at a time.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from tracker.errors import Refusal, Unreachable
from tracker.store.database import UNCHANGED, Database, lock_wait, locked, read_only
from tracker.store.files import Stamp, stamp, uri
from tracker.store.statements import compiled

RESTORE = "`restore FILE` puts a backup or an export in its place."


class Opener(NamedTuple):
    """What the store needs from whoever opens a campaign that was there before."""

    announce: Callable[[str], None]
    # Whether the snapshots agree with the log, which takes the rules to tell.
    verifies: Callable[[Database], bool]


UNATTENDED = Opener(lambda message: None, lambda db: False)


class SQLite(Database):
    begin_reading = "BEGIN"
    # A plain BEGIN would fail at once, and not wait, when it came to write behind another writer.
    begin_writing = "BEGIN IMMEDIATE"
    errors = (DBAPIError, sqlite3.Error)
    path: Path

    def __init__(self, path: Path, label: str = "", opener: Opener = UNATTENDED) -> None:
        super().__init__(label or str(path))
        self.path = path.absolute()
        self._opener = opener
        # The journal lies beside the file itself, not beside a link to it.
        self._real = self.path
        self._seen: Stamp | None = None
        self._engine = create_engine(
            "sqlite://", creator=self._open_file, poolclass=NullPool, isolation_level="AUTOCOMMIT"
        )
        self.refresh()

    def _look_again(self) -> None:
        if not (found := stamp(self.path)):
            is_folder = os.path.isdir(self.path)
            what = (
                f"{self.label} is a folder, not a campaign." if is_folder else f"There is no campaign at {self.label}."
            )
            raise Refusal(what, "Check --db and TRACKER_DB, or start one with `tracker init NAME`.")
        # Any write but our own counts, as SQLite can mistake a file copied over this one for what it has cached.
        if found != self._seen:
            self._real, self._seen, self._connected = self.path.resolve(), found, False
        if os.path.lexists(f"{self._real}-journal"):
            from tracker.store import journal

            for moved in journal.settle(self._real, self.label, self._verifies):
                self._opener.announce(f"{self.label} had another file's journal beside it. That is now {moved}.")

    def _verifies(self, copy: Path) -> bool:
        try:
            with closing(SQLite(copy, self.label)) as db:
                return self._opener.verifies(db)
        except Refusal:
            return False

    def _commit(self) -> None:
        if self.is_writing and not self._same_file():
            raise self._replaced()
        super()._commit()
        if self.is_writing:
            self._seen = self._same_file()

    def _same_file(self) -> Stamp | None:
        found = stamp(self.path)
        return found if found and self._seen and found.file == self._seen.file else None

    def _replaced(self) -> Unreachable:
        return Unreachable(
            f"{self.label} was moved or replaced meanwhile.", f"{UNCHANGED} Look at `status`, and try again."
        )

    def _connect(self) -> Connection:
        return self._engine.connect()

    def _open_file(self) -> sqlite3.Connection:
        # mode=rw never creates a file, so a typo leaves none behind.
        name = uri(self._real, "mode=ro" if self.is_helper else "mode=rw")
        connection = sqlite3.connect(name, uri=True, timeout=lock_wait(), isolation_level=None, check_same_thread=False)
        try:
            # A helper reads each page about once.
            cache = f"cache_size=-{2_000 if self.is_helper else 16_000}"
            for setting in ("synchronous=EXTRA", "fullfsync=ON", cache, "temp_store=MEMORY"):
                connection.execute(f"PRAGMA {setting}")
            # SQLite notices missing pages, but reads a page cut short as zeros.
            if self.path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
                raise Refusal(f"{self.label} is damaged: the file is cut short.", RESTORE)
        except BaseException:
            connection.close()
            raise
        return connection

    def rows(self, statement: Executable, **values: Any) -> list[Any]:
        driver: Any = self.connection.connection.driver_connection
        with closing(driver.execute(*compiled(statement, self._engine.dialect, values))) as cursor:
            return list(cursor.fetchall())

    def table_names(self) -> set[str]:
        return {name for (name,) in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def share_draft(self) -> None:
        self._commit()
        self._has_written = False
        self.sql(self.begin_writing)

    def copy_to(self, empty: Path) -> None:
        """Everything, at one moment, with no free page in which a deleted row could linger."""
        with self._lock, self.plain_errors():
            self.refresh()
            self.connection.exec_driver_sql("VACUUM INTO ?", (uri(empty.absolute(), "mode=rw"),))

    def damage(self) -> str:
        found: str = self.sql("PRAGMA integrity_check(1)")[0][0]
        return "" if found == "ok" else found

    def refusal(self, error: Exception) -> Refusal:
        if (name := getattr(error, "sqlite_errorname", "_")) == "SQLITE_READONLY_DBMOVED":
            return self._replaced()
        match name.split("_")[1]:
            case "BUSY" | "LOCKED":
                return locked(self.label)
            case "READONLY" | "CANTOPEN" | "PERM":
                return read_only(self.label)
            case "FULL" | "IOERR":
                hint = f"{UNCHANGED} Free some space, and try again."
                return Refusal(f"The disk that holds {self.label} is full or failing ({error}).", hint)
            case "NOTADB":
                hint = "Give --db a file that `init` made. An export is read with `import`."
                return Refusal(f"{self.label} is not a campaign.", hint)
        return Refusal(f"{self.label} is damaged ({error}).", f"`rebuild` mends snapshots. Otherwise: {RESTORE}")
