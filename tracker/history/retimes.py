"""What a log's retimes add up to: the timescale, and the few events that do not simply follow it.

The stretches are those of the retimes in force. The lengths and the moves are stated outright by each retime, and by
each undo or redo of one, so they are read in the log's order and the last word on each event holds.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from tracker.history.record import Entry, Position, Record, at_slot, within_slot
from tracker.history.timescale import Timescale
from tracker.rules.events import Lasting, Move, Shifts, Slot, Stretch, Waited


class Retimes:
    def __init__(self, steps: Sequence[tuple[Record, Shifts]] = ()) -> None:
        self.steps = steps
        # By version: the length of a wait or a rest, and the event that gave it that length.
        self.lengths: dict[int, int] = {}
        self.set_by: dict[int, int] = {}
        self.moves: dict[int, Move] = {}
        # By character: the latest stored second that any move, standing or not, has given an event.
        self.latest_moves: dict[int, int] = {}
        # The stretches of each retime, and the retimes whose stretches count.
        self.stretches: dict[int, tuple[Stretch, ...]] = {}
        counting: dict[int, bool] = {}
        for record, shifts in steps:
            self.lengths |= shifts.lengths
            self.set_by |= dict.fromkeys(shifts.lengths, record.id)
            for move in shifts.moves:
                self.moves[move.event] = move
                self.latest_moves[move.who] = max(move.slot[0], self.latest_moves.get(move.who, 0))
            self.stretches.setdefault(record.origin, shifts.stretches)
            if not shifts.aside:
                counting[record.origin] = bool(record.holds)
        latest: dict[tuple[Slot, Slot], Stretch] = {}
        for stretch in (one for origin, own in self.stretches.items() if counting.get(origin) for one in own):
            latest.pop((stretch.start, stretch.end), None)
            latest[stretch.start, stretch.end] = stretch
        self.timescale = Timescale(latest.values())
        self.named = {*self.lengths, *self.moves}
        self.moves_of: dict[int, list[Move]] = defaultdict(list)
        for move in self.moves.values():
            self.moves_of[move.who].append(move)

    @property
    def stamp(self) -> tuple[int, bytes]:
        """The number and hash of the last step, which stand for them all."""
        return (self.steps[-1][0].id, self.steps[-1][0].hash) if self.steps else (0, b"")

    def as_of(self, number: int) -> Retimes:
        return self if number >= self.stamp[0] else Retimes([step for step in self.steps if step[0].id <= number])

    def followed_by(self, record: Record, shifts: Shifts) -> Retimes:
        return Retimes([*self.steps, (record, shifts)])

    def is_lost(self, number: int) -> bool:
        """Whether it is the result of a daily roll whose day a retime has cut off."""
        return number in self.moves and self.moves[number].lost_after > 0

    def position(self, event: Record | Entry) -> Position:
        move = self.moves.get(event.id)
        return at_slot(move.slot, within_slot(event.place)) if move else event.position

    def time(self, event: Record | Entry) -> int:
        return self.timescale.time(self.position(event))

    def applied(self, entry: Entry) -> Entry:
        """An entry as it is stored, with the position and the length that it has now."""
        event = entry.event
        if entry.id in self.lengths and isinstance(event, Lasting | Waited):
            event = replace(event, seconds=self.lengths[entry.id])
        return Entry(*self.position(entry), entry.origin, entry.id, event)
