"""The peer: the `eventsourcing` library on SQLite, folding one line of arithmetic an event."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from eventsourcing.persistence import Transcoder

from scripts.bench.timing import median

CHARACTERS, BATCH = 6, 2_000


class Character(Aggregate):
    def __init__(self) -> None:
        self.points = 0

    @event("Changed")
    def change(self, amount: int) -> None:
        self.points += amount


@dataclass
class Bare:
    originator_id: UUID
    originator_version: int
    amount: int


class Msgspec(Transcoder):
    encode: Any = staticmethod(msgspec.json.Encoder().encode)
    decode: Any = staticmethod(msgspec.json.Decoder().decode)


class Tuned(Application[UUID]):
    def construct_transcoder(self) -> Transcoder:
        return Msgspec()


def _project(_: Any, events: Iterable[Any]) -> Any:
    points, events = 0, iter(events)
    next(events)  # The character's creation.
    for one in events:
        points += one.amount
    return points


def _settings(path: Path) -> dict[str, str]:
    return {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}


def _save(application: Application[UUID], each: int) -> list[UUID]:
    characters = [Character() for _ in range(CHARACTERS)]
    for first in range(0, each, BATCH):
        for character in characters:
            for _ in range(min(BATCH, each - first)):
                character.change(1)
        application.save(*characters)
    return [character.id for character in characters]


def _put(application: Application[UUID], each: int) -> None:
    """Bare events, straight into the event store: no aggregates and no timestamps."""
    ids = [uuid4() for _ in range(CHARACTERS)]
    for first in range(0, each, BATCH):
        batch: list[Any] = [Bare(one, n, 1) for n in range(first, min(each, first + BATCH)) for one in ids]
        application.events.put(batch)


def measure(folder: Path, events: int) -> dict[str, float]:
    """Events a second: one of each save, and the best of three replays."""
    each = events // CHARACTERS
    stock: Application[UUID] = Application(_settings(folder / "stock.db"))
    tuned, bare = Tuned(_settings(folder / "tuned.db")), Tuned(_settings(folder / "bare.db"))
    stock_ids, tuned_ids = _save(stock, each), []
    actions: dict[str, Callable[[], object]] = {
        "tuned save": lambda: tuned_ids.extend(_save(tuned, each)),
        "bare put": lambda: _put(bare, each),
        "stock replay": lambda: [stock.repository.get(one) for one in stock_ids],
        "tuned replay": lambda: [tuned.repository.get(one, projector_func=_project) for one in tuned_ids],
    }
    rates = {
        name: each * CHARACTERS / min(median(action, 1) for _ in range(3 if "replay" in name else 1))
        for name, action in actions.items()
    }
    for application in (stock, tuned, bare):
        application.close()
    return rates
