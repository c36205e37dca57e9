"""How much one seat may ask of the server."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import TooManyRequests

COMMAND_BYTES = 20_000
# Requests that a seat may send at once, and how many more it earns each second.
BURST, PER_SECOND = 300, 20
# Requests of one seat that may be in hand together. Each open screen keeps one.
AT_ONCE = 12


class Limiter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._left: dict[str, tuple[float, float]] = {}
        self._in_hand: Counter[str] = Counter()

    @contextmanager
    def admitting(self, seat: str, counts: bool = True) -> Iterator[None]:
        with self._lock:
            now = time.monotonic()
            left, then = self._left.get(seat, (BURST, now))
            left = min(BURST, left + (now - then) * PER_SECOND) - counts
            if left < 0 or self._in_hand[seat] >= AT_ONCE:
                raise TooManyRequests("This seat is asking too often. Wait a second, and try again.", retry_after=1)
            self._left[seat] = left, now
            self._in_hand[seat] += 1
        try:
            yield
        finally:
            with self._lock:
                self._in_hand[seat] -= 1
