"""One connection to a campaign's database, and its transactions."""

import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, Executable, Table
from sqlalchemy.exc import DBAPIError

from tracker.errors import Refusal, Unreachable

T = TypeVar("T")

# SQLite before 3.32 allows a statement 999 variables. This leaves some for the rest of the query.
LONGEST_LIST = 900
UNCHANGED = "Nothing was recorded."
# A failure that took longer than this, in seconds, is not tried again by those who were waiting behind it.
SLOW_FAILURE = 1.0


def lock_wait() -> float:
    typed = os.environ.get("TRACKER_LOCK_WAIT") or "20"
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", typed):
        raise Refusal(f"TRACKER_LOCK_WAIT is {typed!r}.", "Set it to a number of seconds, or unset it.")
    return max(0.001, float(typed))


def batches(numbers: Collection[int]) -> list[list[int]]:
    """The numbers in order, in lists that are short enough for an IN."""
    ordered = sorted(set(numbers))
    return [ordered[start : start + LONGEST_LIST] for start in range(0, len(ordered), LONGEST_LIST)]


def read_only(label: str) -> Unreachable:
    hint = f"{UNCHANGED} Check the permissions of the file and of its folder."
    return Unreachable(f"{label} is read-only, or cannot be opened.", hint)


class Query(NamedTuple):
    statement: Executable
    values: Mapping[str, Any]


class Database:
    """Every statement runs inside `transaction`."""

    # Whether each query costs a round trip.
    is_remote = False

    path: Path | None = None
    begin_reading: str
    begin_writing: str
    errors: tuple[type[Exception], ...]
    connection: Connection

    def __init__(self, label: str) -> None:
        self.label = label
        self.is_writing = False
        # Counts the connections made, so that whoever remembers something of the campaign can tell that it is old.
        self.openings = 0
        # Runs on each new connection, and may refuse it.
        self.on_opening: Callable[[], None] = lambda: None
        self.on_closing: Callable[[], None] = lambda: None
        # It is a passing copy of a read-only file, so whatever was recorded in it would be lost.
        self.stands_in = False
        # An upgrade on this connection gave the campaign its key for the players' seal.
        self.has_new_key = False
        # This is a helper process, which only reads. See cores.py.
        self.is_helper = False
        self._connected = self._refreshing = self._closed = False
        self._open = False
        # Of the open transaction: how many writes it has begun, and why it can no longer be committed.
        self.writes = 0
        self._failure = ""
        self._has_written = False
        self._lock = threading.RLock()
        # When the latest slow failure ended, and what it said.
        self._outage: tuple[float, tuple[str, str]] = 0.0, ("", "")
        self._inserts: dict[Table, str] = {}

    def close(self) -> None:
        self._closed = True
        self.connection.close()
        self.on_closing()

    def must_last(self) -> None:
        if self.stands_in:
            raise read_only(self.label)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Threads take turns at the connection. If each sat out a silence in turn, the last would wait for minutes."""
        arrived = time.monotonic()
        with self._lock:
            if self._outage[0] > arrived:
                raise Unreachable(*self._outage[1])
            began = time.monotonic()
            try:
                yield
            except Unreachable as failure:
                if time.monotonic() - began > SLOW_FAILURE:
                    self._outage = time.monotonic(), failure.typed
                raise

    def refresh(self) -> None:
        """Between transactions, connects afresh if the connection was lost, or the campaign may be another by now."""
        with self._exclusive():
            if self._open or self._refreshing or self._closed:
                return
            self._refreshing = True
            try:
                with self.plain_errors():
                    if self.is_helper:
                        if not self._connected:
                            self.connection, self._connected = self._connect(), True
                        return
                    self._look_again()
                    if not self._connected or self.connection.invalidated:
                        self._reconnect()
            except Refusal as refusal:
                # Whatever keeps it from opening is no fault of the command in hand.
                raise Unreachable(*refusal.args) from None
            finally:
                self._refreshing = False

    def _reconnect(self) -> None:
        self._connected = False
        if self.openings:
            self.connection.close()
        self.connection = self._connect()
        self.openings += 1
        self.on_opening()
        self._connected = True

    def _connect(self) -> Connection:
        raise NotImplementedError

    def _look_again(self) -> None:
        """Makes it safe to begin, and clears `_connected` if the connection is out of date."""

    def _begin(self, statements: str) -> None:
        self.sql(statements)

    def _commit(self) -> None:
        self.sql("COMMIT")

    def _finish_part(self) -> None:
        """Makes sure that the writes so far have been made, so that whoever asked for them hears of a failure."""

    def refusal(self, error: Exception) -> Refusal:
        raise NotImplementedError

    def table_names(self) -> set[str]:
        """The tables that a query would find."""
        raise NotImplementedError

    def keep_mirror(self) -> None:
        """From here on, reads from a copy in memory, if the database is on a server. See mirror.py."""

    def work_beside_the_log(self) -> None:
        """Until the transaction ends, whatever is created goes in the log's own schema."""

    def damage(self) -> str:
        """The first fault in the way the rows are stored, if there is one. A server looks after its own files."""
        return ""

    def can_be_shared(self) -> bool:
        """Whether another connection would see what this one does. A pooler may have only the one to give."""
        return bool(self.path) and not self._has_written

    def share_draft(self) -> None:
        """For a campaign that is being made: lets helpers see it so far, if nobody else would."""

    def leave_to_parent(self) -> None:
        """In a fork. The parent's connection is kept from being used, and from being closed."""
        self._parents, self._lock = self.connection, threading.RLock()
        self.is_helper, self.is_writing, self._open, self._connected = True, False, False, False

    def is_idle(self) -> bool:
        with self._lock:
            return not self._open

    def may_write(self) -> bool:
        """It may not from inside a transaction that only reads."""
        with self._lock:
            return not self.is_helper and (self.is_writing or not self._open)

    @contextmanager
    def transaction(self, write: bool) -> Iterator[None]:
        """A writer holds the campaign's one lock from before it reads. A transaction inside another joins it."""
        with self._exclusive(), self._joined(write) if self._open else self._outermost(write):
            yield

    @contextmanager
    def _outermost(self, write: bool) -> Iterator[None]:
        self.refresh()
        with self.plain_errors():
            try:
                self._open, self.is_writing, self._failure = True, write, ""
                self._begin(self.begin_writing if write else self.begin_reading)
                yield
                self._refuse_if_failed()
                self._commit()
            except BaseException:
                with suppress(DBAPIError):
                    self.connection.rollback()
                raise
            finally:
                self._open = self.is_writing = self._has_written = False

    @contextmanager
    def _joined(self, write: bool) -> Iterator[None]:
        """The caller may catch what this raises and go on, so a failure that leaves its mark is remembered."""
        if write and not self.is_writing:
            raise Refusal("Nothing can be recorded inside `still`.", "Use `transaction` in its place.")
        self._refuse_if_failed()
        writes = self.writes
        try:
            with self.plain_errors():
                yield
                if write:
                    self._finish_part()
        except BaseException as error:
            # Ctrl-C in the middle of a statement makes SQLAlchemy drop the connection.
            if not self._failure and (self.writes != writes or self.connection.invalidated):
                cause = error.message if isinstance(error, Refusal) else f"{type(error).__name__} was raised."
                self._failure = f"A part of it was left half done: {cause}"
            raise

    def _refuse_if_failed(self) -> None:
        if self._failure:
            hint = "Nothing in it was recorded. Mend the cause, and run the whole of it again."
            raise Unreachable(f"The transaction has failed. {self._failure}", hint)

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except self.errors as error:
            refusal = self.refusal(getattr(error, "orig", error))
            # After an error the database may have rolled back by itself, and given up the lock.
            self._failure = self._failure or refusal.message
            raise Unreachable(*refusal.args) from None

    @contextmanager
    def upkeep(self) -> Iterator[None]:
        """Writes that are no part of the command: once they are all done, it may still refuse without harm."""
        writes = self.writes
        yield
        self.writes = writes

    def prefetch(self, queries: Iterable[Query]) -> None:
        """These will soon be asked. A server answers them all in one round trip, and a file has no need to."""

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

    def execute(self, statement: Executable, values: Mapping[str, Any] = {}) -> None:
        self.writes, self._has_written = self.writes + 1, True
        self._write(statement, values)

    def _write(self, statement: Executable, values: Mapping[str, Any]) -> None:
        self.connection.execute(statement, values)

    def rows(self, statement: Executable, **values: Any) -> list[Any]:
        raise NotImplementedError

    def answer(self, query: Query) -> list[Any]:
        return self.rows(query.statement, **query.values)

    def at_once(self, *queries: Executable) -> list[list[Any]]:
        """The rows of each. Outside a transaction they cost one round trip, and may be of different moments."""
        with self.transaction(write=False):
            return [self.rows(query) for query in queries]

    def value(self, statement: Executable, **values: Any) -> Any:
        return next((row[0] for row in self.rows(statement, **values)), None)

    def insert(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        """Whole rows, in the table's order."""
        if not rows:
            return
        self.writes, self._has_written = self.writes + 1, True
        self._write_rows(table, rows)

    def _write_rows(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        self.connection.exec_driver_sql(self._insert_into(table), list(map(tuple, rows)))

    def _insert_into(self, table: Table) -> str:
        if table not in self._inserts:
            self._inserts[table] = str(table.insert().compile(self.connection))
        return self._inserts[table]


def locked(label: str) -> Refusal:
    hint = f"{UNCHANGED} Close that program or let it finish, and try again."
    return Refusal(f"Another program has kept {label} locked for {lock_wait():g} seconds.", hint)
