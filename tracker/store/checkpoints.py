"""What is kept for the players' seal: its key, which nothing can make again, and checkpoints, which are a cache."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, literal_column, select

from tracker.errors import Unreachable
from tracker.history.commitments import KEY_BYTES
from tracker.store.database import Database
from tracker.store.tables import checkpoints, events, seal_key

c = checkpoints.c


class Checkpoint(NamedTuple):
    """The players' chain at one event. It counts only while the log has that event, with that hash."""

    id: int
    hash: bytes
    chain: bytes
    # Ties the key, the hash and the chain together. Otherwise only hashing every earlier event would show damage.
    tag: bytes

    @classmethod
    def of(cls, key: bytes, number: int, hash: bytes, chain: bytes) -> Checkpoint:
        return cls(number, hash, chain, sha256(key + hash + chain).digest())

    def is_sound(self, key: bytes) -> bool:
        return isinstance(self.chain, bytes) and self == self.of(key, *self[:3])


@cache
def _key() -> Select[Any]:
    return select(seal_key)


@cache
def _between() -> Select[Any]:
    hash_in_log = select(events.c.hash).where(events.c.id == c.id).scalar_subquery()
    return select(checkpoints).where(c.id.between(bindparam("first"), bindparam("last")), c.hash == hash_in_log)


@cache
def _latest() -> Select[Any]:
    return _between().order_by(c.id.desc()).limit(literal_column("1"))


class Checkpoints:
    def __init__(self, db: Database) -> None:
        self.db = db

    def key(self) -> bytes:
        found = [key for (key,) in self.db.rows(_key())]
        if len(found) != 1 or not isinstance(found[0], bytes) or len(found[0]) != KEY_BYTES:
            hint = "Restore a backup or an export."
            raise Unreachable(f"{self.db.label} has lost the key of its players' seal.", hint)
        return found[0]

    def set_key(self, key: bytes) -> None:
        self.db.execute(seal_key.update().values(key=key))

    def latest(self, upto: int) -> Checkpoint | None:
        return next(map(Checkpoint._make, self.db.rows(_latest(), first=1, last=upto)), None)

    def between(self, first: int, last: int) -> list[Checkpoint]:
        return list(map(Checkpoint._make, self.db.rows(_between(), first=first, last=last)))

    def keep(self, taken: Sequence[Checkpoint]) -> None:
        self.db.execute(checkpoints.delete().where(c.id.between(taken[0].id, taken[-1].id)))
        self.db.insert(checkpoints, taken)

    def clear(self) -> None:
        self.db.execute(checkpoints.delete())
