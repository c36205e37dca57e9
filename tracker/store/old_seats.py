"""The seats of a file that is about to be replaced. It may be damaged, so it is only read, and may yield nothing."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from tracker.store.database import lock_wait
from tracker.store.files import stamp, uri
from tracker.store.seats import Seat, from_rows


class OldSeats(NamedTuple):
    seats: list[Seat]
    # By number: the hashes of the first event, and of those that made the seats' characters.
    hashes: Mapping[int, bytes]


def read(file: Path) -> OldSeats:
    # Neither way plays a journal. The first waits for a writer, and the second reads past a crashed one's journal.
    for options in ("mode=ro", "mode=ro&immutable=1") if stamp(file) else ():
        with (
            suppress(sqlite3.Error, ValueError, TypeError, AttributeError),
            closing(sqlite3.connect(uri(file.resolve(), options), uri=True, timeout=lock_wait())) as old,
        ):
            seats = from_rows(old.execute("SELECT role, name, token, plays, url FROM seats").fetchall())
            wanted = {1, *(who for seat in seats for who in seat.plays)}
            found = (old.execute("SELECT id, hash FROM events WHERE id = ?", [number]).fetchall() for number in wanted)
            return OldSeats(seats, dict(row for rows in found for row in rows))
    return OldSeats([], {})
