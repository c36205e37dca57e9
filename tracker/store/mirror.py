"""A copy in memory of a campaign that is on a server, for a program that stays open.

A player's roll takes some thirty small queries, each of which depends on the one before. With the server 30 ms away
that is a second. The mirror answers them here, and is sent every write that the server is.

The server stays in charge. Each transaction begins there, and asks for its stamp. If that is not the mirror's, someone
else has recorded, and the mirror fetches the new events and all the projections before it answers anything.
"""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from typing import Any

from sqlalchemy import Executable, StaticPool, Table, create_engine, literal_column, select

from tracker.store import queries, schema
from tracker.store.batching import Batch
from tracker.store.statements import compiled
from tracker.store.tables import events, metadata, roster, snapshots

PROJECTIONS = (roster, snapshots)
MIRRORED = (events, *PROJECTIONS)
# Finds the name of any other table in a statement, which only the server can then run.
ELSEWHERE = re.compile(rf"\b({'|'.join(name for name, table in metadata.tables.items() if table not in MIRRORED)})\b")
# About 60 MB. A longer log is left on the server.
MOST_EVENTS = 200_000
PAGE = 10_000

# The rows of the two queries in `_stamp`.
Stamp = list[list[Any]]


@cache
def _stamp() -> list[Executable]:
    """The log's head, and the transaction that last wrote the summary, which shows a `rebuild` too."""
    return [queries.head(), select(literal_column("xmin::text")).select_from(snapshots).where(snapshots.c.who == 0)]


@cache
def _projections() -> list[Executable]:
    return [select(table) for table in PROJECTIONS]


class Mirror:
    def __init__(self) -> None:
        self._copy = sqlite3.connect(":memory:", check_same_thread=False)
        engine = create_engine("sqlite://", creator=lambda: self._copy, poolclass=StaticPool)
        with engine.begin() as connection:
            schema.migrate(connection)
        self._dialect, self._stamp = engine.dialect, Stamp()

    def close(self) -> None:
        self._copy.close()

    def follow(self, server: Batch) -> bool:
        """At the start of a transaction. Returns whether the mirror can answer in it."""
        stamp = server.ask(*_stamp())
        head, _ = stamp
        if not head or head[0][0] > MOST_EVENTS:
            return False
        if stamp != self._stamp:
            with self._copy:
                self._fetch(server, head[0][0])
            self._stamp = stamp
        return True

    def _fetch(self, server: Batch, last: int) -> None:
        own = self.rows(queries.head(), {})
        first = own[0][0] if own else 1
        page, *projections = server.ask(queries.page(False), *_projections(), first=first, last=last, size=PAGE)
        if own and [(row[0], row[-1]) for row in page[:1]] != own:
            # The database holds another log by now.
            self.write(events.delete(), {})
            self._fetch(server, last)
            return
        for table, rows in zip(PROJECTIONS, projections, strict=True):
            self.write(table.delete(), {})
            self.insert(table, rows)
        self.insert(events, page[1:] if own else page)
        while page and page[-1][0] < last:
            (page,) = server.ask(queries.page(False), first=page[-1][0] + 1, last=last, size=PAGE)
            self.insert(events, page)

    def commit(self, server: Batch) -> None:
        """Commits there, and then here."""
        stamp = server.ask(*_stamp(), then="COMMIT")
        self._copy.commit()
        self._stamp = stamp

    def roll_back(self) -> None:
        self._copy.rollback()

    def rows(self, statement: Executable, values: Mapping[str, Any]) -> list[Any] | None:
        """None for a statement about a table that is not here."""
        text, parameters = compiled(statement, self._dialect, values)
        if ELSEWHERE.search(text):
            return None
        with closing(self._copy.execute(text, parameters)) as cursor:
            return cursor.fetchall()

    def write(self, statement: Executable, values: Mapping[str, Any]) -> None:
        self.rows(statement, values)

    def insert(self, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        if table in MIRRORED:
            self._copy.executemany(str(table.insert().compile(dialect=self._dialect)), map(tuple, rows))
