"""The players' seal at any event, caught up from the nearest checkpoint. Recording an event does nothing for it."""

from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress

from tracker.errors import Refusal
from tracker.history.commitments import link
from tracker.history.record import NO_HASH, Seal
from tracker.store.checkpoints import Checkpoint, Checkpoints
from tracker.store.log import Log

# A checkpoint is kept at every so many events.
STRIDE = 100
# A connection remembers this many, which is all that a read-only file has to go on.
REMEMBERED = 256
BEGINNING = Checkpoint(0, NO_HASH, NO_HASH)


class Sealer:
    def __init__(self, log: Log, progress: Callable[[str, int, int], None]) -> None:
        self.log, self.progress, self.stored = log, progress, Checkpoints(log.db)
        self._recent: deque[tuple[bytes, Checkpoint]] = deque(maxlen=REMEMBERED)

    def seal(self, upto: int | None = None) -> str:
        """By default at the log's head. No lock is held between pages, unless the caller holds one."""
        with self.log.db.transaction(write=False):
            key, upto = self.stored.key(), upto or self.log.head()[0]
            point = start = self._nearest(key, upto)
        can_keep = self.log.db.may_write()
        for page in self.log.pages(start.id + 1, upto):
            taken = []
            for record in page:
                point = Checkpoint(record.id, record.hash, link(key, point.chain, record))
                if not record.id % STRIDE:
                    taken.append(point)
            self._recent += ((key, one) for one in taken)
            can_keep = can_keep and (not taken or self._keep(key, taken))
            if point.id < upto:
                self.progress("Sealing", point.id, upto)
        with self.log.db.transaction(write=False):
            if point.id != upto or self.stored.key() != key:
                raise Refusal(f"{self.log.db.label} was replaced or cut short meanwhile.", "Try again, or `verify` it.")
        if point is not start:
            self._recent.append((key, point))
        return str(Seal.of(upto, point.chain))

    def forget(self) -> None:
        self.stored.clear()
        self._recent.clear()

    def _nearest(self, key: bytes, upto: int) -> Checkpoint:
        stored = self.stored.latest(upto) or BEGINNING
        nearer = [point for its_key, point in list(self._recent) if stored.id < point.id <= upto and its_key == key]
        # The event may have been rolled back since, or the file replaced.
        for point in sorted(nearer, reverse=True):
            if [record.hash for record in self.log.numbered([point.id])] == [point.hash]:
                return point
        return stored

    def _keep(self, key: bytes, taken: list[Checkpoint]) -> bool:
        """A file that is read-only, locked or full still gives its seal. A caller's own transaction must fail."""
        db = self.log.db
        with nullcontext() if db.is_writing else suppress(Refusal):
            with db.transaction(write=True), db.upkeep():
                if self.stored.key() == key:
                    self.stored.keep(taken)
            return True
        return False
