"""Rolling everything that a character owes, oldest first, in one pass along the timeline.

Each result takes effect where its roll fell due, and can make later rolls vanish or appear. So the pass stops wherever
a roll falls due, rolls it, and goes on. It must not roll one that is dropped further on, by a waiver or a lapse. A drop
takes every roll of its kind that is owed, so one look ahead for each kind finds the first that survives; all after it
survive too.
"""

from collections.abc import Callable, Iterator

from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.history.record import FIRST, Entry, Position, place
from tracker.rules import limits
from tracker.rules.character import Character, Owed
from tracker.rules.events import Event, Settled


def oldest(state: Character, kinds: list[str]) -> Owed | None:
    """`kinds` is in the order for one moment. Rolls with a cause are listed in the timeline's order already."""
    wanted = [owed for owed in state.owed if owed.check in kinds]
    return min(wanted, key=lambda o: (o.time, len(kinds) if o.cause else kinds.index(o.check)), default=None)


class Settling:
    def __init__(self, fold: Fold, until: Position, kinds: list[str], roll: Callable[[Owed], Event]) -> None:
        self.fold, self.until, self.kinds, self.roll = fold, until, kinds, roll
        self.entries: list[Entry] = []
        # The results, each at the position of its roll. They have no numbers yet.
        self.made: list[Entry] = []
        self._survivors: dict[str, tuple[int, int] | None] = {}
        self._begun: set[str] = set()

    def run(self, ahead: list[Entry], number: int) -> None:
        """`ahead` is the woven timeline up to `until`; `entries` becomes the same with the results in it."""
        self._ahead, self._number = ahead, number
        cause = 0
        for index, entry in enumerate(ahead):
            is_result = isinstance(entry[4], Settled)
            # A result that is recorded already has the first claim on its roll.
            if not is_result or entry[0] > self.fold.state.time:
                self._settle(index, cause)
                cause = 0
            self._days_until(entry[0] - is_result, index)
            self.fold.run([entry])
            self.entries.append(entry)
            cause = cause if is_result else entry[2]
        self._settle(len(ahead), cause)
        self._days_until(self.until[0], len(ahead))

    def _days_until(self, time: int, index: int) -> None:
        while self.fold.state.time < time:
            probe = self.fold.system.copy(self.fold.state)
            probe.owed = []
            self.fold.system.advance(probe, time, None)
            self.fold.pass_time(min((owed.time for owed in probe.owed), default=time))
            self._settle(index, 0)

    def _settle(self, index: int, cause: int) -> None:
        """Rolls what has just fallen due: for that cause, or with none, at this second."""
        state = self.fold.state
        for check in self.kinds if state.owed else ():
            while self._just_due(check, cause) and self._survives(check, cause, index):
                if len(self.made) >= limits.ROLLS:
                    raise Refusal(f"That is more than {limits.ROLLS:,} rolls.", "`waive` drops rolls owed.")
                number = self._number + len(self.made)
                where = self.fold.position[1] if cause else place(f"{FIRST}.", number)
                entry = (state.time, where, number, number, self.roll(Owed(check, state.time, cause, 1)))
                self.fold.run([entry])
                self.made.append(entry)
                self.entries.append(entry)

    def _just_due(self, check: str, cause: int) -> bool:
        latest = next((owed for owed in reversed(self.fold.state.owed) if owed.check == check), None)
        return latest is not None and latest.cause == cause and latest.last == self.fold.state.time

    def _survives(self, check: str, cause: int, index: int) -> bool:
        if check not in self._survivors:
            ahead = Fold(self.fold.system, self.fold.settings, self.fold.snapshot())
            ahead.run(self._ahead[index:])
            first = oldest(ahead.reach(self.until), [check])
            self._survivors[check] = (first.time, first.cause) if first else None
        if self._survivors[check] == (self.fold.state.time, cause):
            self._begun.add(check)
        return check in self._begun


def settle(
    start: Callable[[], Fold], ahead: list[Entry], until: Position, kinds: list[str], roll: Callable[[Owed], Event]
) -> Iterator[Entry]:
    """The results. A further pass is needed only where one result brings back a roll that the pass had ruled out."""
    number = limits.EVENTS - limits.ROLLS
    while True:
        settling = Settling(start(), until, kinds, roll)
        settling.run(ahead, number)
        yield from settling.made
        if not settling.made or not oldest(settling.fold.reach(until), kinds):
            return
        ahead, number = settling.entries, number + len(settling.made)
