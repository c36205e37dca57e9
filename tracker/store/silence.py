"""A connection to PostgreSQL that gives up on a server that has gone silent.

The driver would wait for ever. TCP's own timeouts do not help, since a tunnel or a pooler that is alive goes on
acknowledging for a server that is not.
"""

import time
from collections.abc import Generator
from typing import Any

import psycopg

from tracker.store.database import lock_wait

# A server that is well answers once the wait for a lock is up, if only to refuse. It has this many seconds more.
GRACE = 3.0


class Silence(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    def wait(self, gen: Generator[Any, Any, Any], *args: Any, **kwargs: Any) -> Any:
        """All of the driver's exchanges with the server go through here."""
        return super().wait(self._watched(gen), *args, **kwargs)

    def _watched(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """The driver resumes an exchange several times a second, and says whether the socket is ready."""
        limit, heard = lock_wait() + GRACE, time.monotonic()
        try:
            wanted = next(exchange)
            while time.monotonic() - heard < limit:
                if ready := (yield wanted):
                    heard = time.monotonic()
                wanted = exchange.send(ready)
        except StopIteration as finished:
            return finished.value
        self.pgconn.finish()
        raise Silence(f"no answer for {limit:g} seconds")
