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

# Each job gets the shape that the peer is quickest at: it saves few long histories best, and replays short ones.
FEW, SHORT, BATCH = 6, 200, 2_000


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


def _save(application: Application[UUID], count: int, each: int) -> list[UUID]:
    ids = []
    for _ in range(count // FEW):
        characters = [Character() for _ in range(FEW)]
        for first in range(0, each, BATCH):
            for character in characters:
                for _ in range(min(BATCH, each - first)):
                    character.change(1)
            application.save(*characters)
        ids += [character.id for character in characters]
    return ids


def _put(application: Application[UUID], each: int) -> None:
    """Bare events, straight into the event store: no aggregates and no timestamps."""
    ids = [uuid4() for _ in range(FEW)]
    for first in range(0, each, BATCH):
        batch: list[Any] = [Bare(one, n, 1) for n in range(first, min(each, first + BATCH)) for one in ids]
        application.events.put(batch)


def measure(folder: Path, events: int) -> dict[str, float]:
    """Events a second: one of each save, and the best of three replays."""
    count = FEW * max(1, events // (FEW * SHORT))
    events = count * SHORT
    stock: Application[UUID] = Application(_settings(folder / "stock.db"))
    tuned, saved, bare = (Tuned(_settings(folder / f"{name}.db")) for name in ("tuned", "saved", "bare"))
    stock_ids, tuned_ids = _save(stock, count, SHORT), _save(tuned, count, SHORT)
    actions: dict[str, Callable[[], object]] = {
        "tuned save": lambda: _save(saved, FEW, events // FEW),
        "bare put": lambda: _put(bare, events // FEW),
        "stock replay": lambda: [stock.repository.get(one) for one in stock_ids],
        "tuned replay": lambda: [tuned.repository.get(one, projector_func=_project) for one in tuned_ids],
    }
    rates = {
        name: events / min(median(action, 1) for _ in range(3 if "replay" in name else 1))
        for name, action in actions.items()
    }
    for application in (stock, tuned, saved, bare):
        application.close()
    return rates
