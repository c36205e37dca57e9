"""A campaign in a PostgreSQL database, and plain words for what can go wrong with it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Executable, NullPool, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tracker.errors import Refusal, without_password
from tracker.store.batching import Batch, Question, question
from tracker.store.database import UNCHANGED, Database, Query, lock_wait, locked
lazy from tracker.store.mirror import Mirror

LOCK_KEY = 0x7472_6163_6B65_72  # "tracker": the advisory lock for writers
# These bound what a long job keeps in memory.
FEW_ROWS, MOST_ANSWERS, MOST_AT_ONCE = 100, 1_000, 100


class PostgreSQL(Database):
    """Nothing outlasts a transaction on the server, as a pooler may hand the next one to another connection.

    Writes wait for the next query or the commit. A query is asked once, since within a transaction nobody else's
    writes can show.
    """

    is_remote = True

    def __init__(self, url: str) -> None:
        super().__init__(without_password(url))
        # Of the open transaction: what has not been sent yet, and the answers since its last write.
        self._batch: Batch | None = None
        self._answers: dict[Question, list[Any]] = {}

        # The mirror if one is kept, and the same again while it answers for the open transaction.
        self._mirror: Mirror | None = None
        self._in_step: Mirror | None = None
        try:
            import psycopg
        except ImportError:
            hint = 'In the project\'s folder, run: pip install ".[postgresql]"'
            raise Refusal("PostgreSQL needs the psycopg package.", hint) from None
        from tracker.store import silence

        self.errors = (DBAPIError, psycopg.Error)
        try:
            parsed = make_url(url)
            known = parsed.drivername in ("postgresql", "postgres", "postgresql+psycopg") and "@" not in (
                parsed.host or ""
            )
        except ArgumentError, ValueError:
            known = False
        if not known:
            hint = "Write postgresql://USER@HOST/DATABASE (an @ in a password is %40), or give a file's path."
            raise Refusal(f"{self.label} is not a PostgreSQL URL.", hint)
        # The planner takes "in force" for a rare condition, and would sort a whole history to find its last event.
        planning = "SET LOCAL enable_sort = off; SET LOCAL jit = off"
        self._lock_timeout = f"SET LOCAL lock_timeout = {int(lock_wait() * 1000)}"
        settings = f"{self._lock_timeout}; {planning}"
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
        event.listen(
            self._engine, "do_connect", lambda _, __, args, options: silence.Connection.connect(*args, **options)
        )
        self.refresh()

    def _connect(self) -> Connection:
        try:
            return self._engine.connect()
        except DBAPIError as error:
            hint = "Check that the server is running, the URL is right, and the database exists (`createdb`)."
            raise Refusal(f"Cannot connect to {self.label}: {_first_line(error.orig)}.", hint) from None

    def keep_mirror(self) -> None:
        from tracker.store.mirror import Mirror

        if not self._mirror:
            self._mirror = Mirror()
            self.on_closing = self._mirror.close
        with self.transaction(write=False):
            pass  # It fills now, and not on someone's first tap.

    @contextmanager
    def _outermost(self, write: bool) -> Iterator[None]:
        try:
            with super()._outermost(write):
                yield
        finally:
            if self._in_step:
                self._in_step.roll_back()  # After a commit there is nothing to take back.
            self._batch, self._answers, self._in_step = None, {}, None

    def _begin(self, statements: str) -> None:
        """A reader's BEGIN goes with its first query. A writer takes the lock at once."""
        self._batch = Batch(self.connection)
        for statement in statements.split("; "):
            self._batch.add_sql(statement)
        # While a new connection is being checked, the schema may be any.
        if self._mirror and not self._refreshing and self._mirror.follow(self._batch):
            self._in_step = self._mirror
        if self.is_writing:
            self._finish_part()

    def _finish_part(self) -> None:
        if self._batch:
            self._batch.send()

    def _commit(self) -> None:
        assert self._batch is not None
        if self._in_step and self._has_written:
            self._in_step.commit(self._batch)
        else:
            self._batch.ask(then="COMMIT")

    def sql(self, statement: str) -> list[Any]:
        self._finish_part()
        self._answers = {}
        return super().sql(statement)

    def _write(self, statement: Executable, values: Mapping[str, Any]) -> None:
        assert self._batch is not None
        if self._in_step:
            self._in_step.write(statement, values)
        self._batch.add(statement, values)
        self._answers = {}

    def _write_rows(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        assert self._batch is not None
        self._answers = {}
        if self._in_step:
            self._in_step.insert(table, rows)
        if len(rows) <= FEW_ROWS:
            for row in rows:
                self._batch.add_sql(self._insert_into(table), row)
            return
        self._finish_part()
        driver: Any = self.connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {table.name} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def rows(self, statement: Executable, **values: Any) -> list[Any]:
        assert self._batch is not None
        if self._in_step and (mirrored := self._in_step.rows(statement, values)) is not None:
            return mirrored
        if (asks := question(statement, values)) not in self._answers:
            self._batch.add(statement, values, asks)

            if len(self._answers) > MOST_ANSWERS:
                self._answers = {}
            self._answers |= self._batch.send()
        rows = self._answers[asks]
        return self._answers.pop(asks) if len(rows) > FEW_ROWS else list(rows)

    def at_once(self, *queries: Executable) -> list[list[Any]]:
        with self._exclusive():
            if self._open:
                return super().at_once(*queries)
            self.refresh()
            with self.plain_errors():
                # The server makes a transaction of the one message.
                (batch := Batch(self.connection)).add_sql(self._lock_timeout)
                return batch.ask(*queries)

    def prefetch(self, queries: Iterable[Query]) -> None:
        if self._batch is None or self._in_step:
            return
        asked = {question(*query): query for query in islice(queries, MOST_AT_ONCE)}
        for asks in asked.keys() - self._answers.keys():
            self._batch.add(*asked[asks], asks)
        if asked.keys() - self._answers.keys():
            self._answers |= self._batch.send()

    def table_names(self) -> set[str]:
        visible = "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid)"
        return {name for (name,) in self.sql(visible)}

    def work_beside_the_log(self) -> None:
        schema = "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = 'events'::regclass"
        self.sql(f"SELECT set_config('search_path', ({schema}), true)")

    def refusal(self, error: Exception) -> Refusal:
        from tracker.store.silence import Silence

        state = getattr(error, "sqlstate", None)
        if state == "55P03":
            return locked(self.label)
        if state is None or state[:2] in ("08", "57"):
            hint = "A command is recorded whole or not at all: `log --limit 5` shows which. Then try again."
            why = f": {error}" if isinstance(error, Silence) else ""
            return Refusal(f"The connection to {self.label} was lost{why}.", hint)
        return Refusal(f"{self.label} refused: {_first_line(error)}.", f"{UNCHANGED} See the server's log.")


def _first_line(error: BaseException | None) -> str:
    return without_password(str(error).partition("\n")[0])
