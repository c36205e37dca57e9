"""The players' seal at any event, caught up from the nearest checkpoint. Recording an event does nothing for it."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress

from tracker.errors import Refusal, Unreachable
from tracker.history.commitments import commitment_to, extended
from tracker.history.record import NO_HASH, Record, Seal
from tracker.store.checkpoints import Checkpoint, Checkpoints
from tracker.store.cores import spread
from tracker.store.log import Log, stretches

# A checkpoint is kept at every so many events.
STRIDE = 100
# A connection remembers this many, which is all that a read-only file has to go on.
REMEMBERED = 256
BEGINNING = Checkpoint(0, NO_HASH, NO_HASH, b"")
# Committing to an event costs as much as folding this many.
COST = 10


class Sealer:
    def __init__(self, log: Log, progress: Callable[[str, int, int], None]) -> None:
        self.log, self.progress, self.stored = log, progress, Checkpoints(log.db)
        self._recent: deque[tuple[bytes, Checkpoint]] = deque(maxlen=REMEMBERED)

    def seal(self, upto: int | None = None) -> str:
        """By default at the log's head. No lock is held between pages, unless the caller holds one."""
        with self.log.db.transaction(write=False):
            key, upto = self.stored.key(), upto or self.log.head()[0]
            start = self._nearest(key, upto)
        points = list(self.points(key, start, upto))
        point = points[-1] if points else start
        with self.log.db.transaction(write=False):
            if point.id != upto or self.stored.key() != key:
                raise Unreachable(
                    f"{self.log.db.label} was replaced or cut short meanwhile.", "Try again, or `verify` it."
                )
        self._recent += ((key, one) for one in points)
        if (taken := [one for one in points if not one.id % STRIDE]) and self.log.db.may_write():
            self._keep(key, taken)
        return str(Seal.of(upto, point.chain))

    def points(self, key: bytes, start: Checkpoint, upto: int) -> Iterator[Checkpoint]:
        """Each checkpoint after one, and the chain at the last event."""

        def commit_to(stretch: tuple[int, int]) -> list[tuple[bytes, bytes, int, int, int]]:
            records = map(Record._make, self.log.rows(*stretch))
            return [(r.hash, commitment_to(key, r), r.id, r.origin, r.holds) for r in records]

        chain, cost = start.chain, COST * (upto - start.id)
        for page in spread(self.log.db, commit_to, stretches(start.id + 1, upto), cost):
            for hash, commitment, number, origin, holds in page:
                chain = extended(chain, commitment, number, origin, holds)
                if number == upto or not number % STRIDE:
                    yield Checkpoint.of(key, number, hash, chain)
            if page and number < upto:
                self.progress("Sealing", number, upto)

    def forget(self) -> None:
        self.stored.clear()
        self._recent.clear()

    def _nearest(self, key: bytes, upto: int) -> Checkpoint:
        stored = self.stored.latest(upto) or BEGINNING
        if stored.id and not stored.is_sound(key):
            raise Unreachable(
                f"The players' seal of {self.log.db.label} has a damaged checkpoint.", "`verify` says more."
            )
        nearer = [point for its_key, point in list(self._recent) if stored.id < point.id <= upto and its_key == key]
        # The event may have been rolled back since, or the file replaced.
        for point in sorted(nearer, reverse=True):
            if [record.hash for record in self.log.numbered([point.id])] == [point.hash]:
                return point
        return stored

    def _keep(self, key: bytes, taken: list[Checkpoint]) -> None:
        """A file that is read-only, locked or full still gives its seal. A caller's own transaction must fail."""
        db = self.log.db
        with nullcontext() if db.is_writing else suppress(Refusal), db.transaction(write=True), db.upkeep():
            if self.stored.key() == key:
                self.stored.keep(taken)
