"""Saving round trips to a server: statements that wait, and go together as one message."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Executable

from tracker.store.statements import compiled

# A query with its values.
Question = tuple[Any, ...]


def question(statement: Executable, values: Mapping[str, Any]) -> Question:
    return statement, *((name, tuple(value) if isinstance(value, list) else value) for name, value in values.items())


class Batch:
    def __init__(self, connection: Connection) -> None:
        from psycopg import ClientCursor

        self.connection = connection
        driver: Any = connection.connection.driver_connection
        # A message of several statements can have no parameters, so the driver quotes the values into each.
        self._spell = ClientCursor(driver).mogrify
        self._waiting: list[tuple[str, Question | None]] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, statement: Executable, values: Mapping[str, Any], asks: Question | None = None) -> None:
        self.add_sql(*compiled(statement, self.connection.dialect, values), asks)

    def add_sql(self, statement: str, values: Sequence[Any] = (), asks: Question | None = None) -> None:
        self._waiting.append((self._spell(statement, values), asks))

    def ask(self, *queries: Executable, then: str = "", **values: Any) -> list[list[Any]]:
        """The rows of each. They go at once, between whatever was waiting and the statement `then`."""
        for query in queries:
            self.add(query, values, question(query, values))
        if then:
            self.add_sql(then)
        answers = self.send()
        return [answers[question(query, values)] for query in queries]

    def send(self) -> dict[Question, list[Any]]:
        """The rows of each statement that asks for some."""
        waiting, self._waiting, answers = self._waiting, [], {}
        # SQLAlchemy keeps the cursor only if the first statement has rows. A SELECT could not come before a BEGIN.
        message = "; ".join(["SHOW jit", *(statement for statement, _ in waiting)])
        with self.connection.exec_driver_sql(message, execution_options={"no_parameters": True}) as result:
            for _, asks in waiting:
                result.cursor.nextset()
                if asks:
                    answers[asks] = list(result.cursor.fetchall())
        return answers
