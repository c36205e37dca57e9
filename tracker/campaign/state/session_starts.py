"""The starts of the sessions, for the few folds that need them: those of characters with a pool that they refill."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from operator import attrgetter

from tracker.history.record import END, Entry, Position, in_order


class SessionStarts:
    """They are read when first wanted, and only from where they are wanted, so years of them cost a command nothing."""

    def __init__(self, read: Callable[[int], Iterable[Entry]]) -> None:
        """`read` gives at least those in force from a stored second on."""
        self._read, self._since = read, END[0]
        self._known: list[Entry] = []

    def between(self, after: Position, until: Position) -> list[Entry]:
        if after[0] < self._since:
            self._since, self._known = after[0], in_order(self._read(after[0]))
        first, last = (bisect_right(self._known, at, key=attrgetter("position")) for at in (after, until))
        return self._known[first:last]
