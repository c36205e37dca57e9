"""From the times that the log stores to game times.

A retime changes how long a wait lasted, and so the game time of all that follows it. It leaves those events alone.
Each keeps its *slot*, the second at which it was stored, and the timescale says what game time a slot stands for.
Slots never change their order, so the log's indexes and the snapshots' positions hold through any retime.

    slots         0 ---- wait ---- 600 --- 900          as first entered: a wait of 10m
    shortened     0 -- 300 ....... 300 --- 600          the slots that are cut off all stand for its new end
    lengthened    0 -- 599 (gap) 28800 --- 29100        the seconds that are added have slots in a gap

A slot in a gap is a longer tuple: (599, 1), (599, 2) and so on lie between (599,) and (600,). Until a campaign's first
retime, every slot is its own game time.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from tracker.history.record import END, GAP, START, Position, slot_of
from tracker.rules.events import Slot, Stretch


class _Piece(NamedTuple):
    """The slots from `slot` up to the next piece's. They count on from `time`, or all stand for it."""

    slot: Slot
    time: int
    counting: bool

    def slot_at(self, time: int) -> Slot:
        return (*self.slot[:-1], self.slot[-1] + time - self.time)


class Timescale:
    def __init__(self, stretches: Iterable[Stretch] = ()) -> None:
        self._pieces = [_Piece((START[0],), START[0], True)]
        self._slots = [self._pieces[0].slot]
        for stretch in stretches:
            self._stretch(stretch)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Timescale) and self._pieces == other._pieces

    def time(self, at: Position) -> int:
        is_as_stored = len(self._slots) == 1 and at[1] <= GAP
        return at[0] if is_as_stored else self.time_of(slot_of(at))

    def time_of(self, slot: Slot) -> int:
        piece = self._pieces[self._index(slot)]
        if not piece.counting:
            return piece.time
        depth = len(piece.slot)
        # A slot in a gap that has closed again stands for the second after it.
        return piece.time + slot[depth - 1] - piece.slot[-1] + (len(slot) > depth)

    def first(self, time: int) -> Slot:
        """The first slot that stands for a game time. The daily rolls of that second go there."""
        index = bisect_left(self._pieces, time, key=_time)
        if index < len(self._pieces) and self._pieces[index].time == time:
            return self._pieces[index].slot
        return self._pieces[index - 1].slot_at(time)

    def last(self, time: int) -> Slot:
        """The last slot that stands for a game time. Other events go there."""
        return self._pieces[bisect_right(self._pieces, time, key=_time) - 1].slot_at(time)

    def steady(self, second: int) -> tuple[int, int, int]:
        """From this stored second until before another, outside the gaps, a game time is later by just so much."""
        index = self._index((second,))
        piece, following = self._pieces[index], self._slots[index + 1 : index + 2]
        if not piece.counting or len(piece.slot) > 1:
            return second, second, 0
        return second, following[0][0] if following else END[0], piece.time - piece.slot[0]

    def lag(self, other: Timescale, at: Position) -> int | None:
        """How much later than in another timescale all is from a position on, if that is one number."""
        if other is self:
            return 0
        slot = slot_of(at)
        (own, *later), (theirs, *their_later) = (one._pieces[one._index(slot) :] for one in (self, other))
        lag = self.time_of(slot) - other.time_of(slot)
        alike = (own.counting, len(own.slot)) == (theirs.counting, len(theirs.slot))
        moved = [(slot, time + lag, counting) for slot, time, counting in their_later]
        return lag if alike and later == moved else None

    def _index(self, slot: Slot) -> int:
        return bisect_right(self._slots, slot) - 1

    def _stretch(self, stretch: Stretch) -> None:
        was, end = self.time_of(stretch.end), self.time_of(stretch.start) + stretch.seconds
        last = self.last(was)
        if end < was:
            inside = [_Piece(self.first(end), end, False)]
        else:
            before = (*last[:-1], last[-1] - 1)
            opens = self.time_of((*before, 1))
            inside = [_Piece((*before, 1), opens, True), _Piece((*before, end - opens + 1), end, False)][opens == end :]
        later = [piece._replace(time=piece.time + end - was) for piece in self._pieces[self._index(last) + 1 :]]
        kept, pieces = bisect_left(self._slots, inside[0].slot), [*inside, _Piece(last, end, True), *later]
        self._pieces[kept:], self._slots[kept:] = pieces, [piece.slot for piece in pieces]


def _time(piece: _Piece) -> int:
    return piece.time
