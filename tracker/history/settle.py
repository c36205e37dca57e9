"""Rolling everything that a character owes, oldest first, in one pass along the timeline.

Each result takes effect where its roll fell due, and can make later rolls vanish or appear. So the pass stops wherever
a roll falls due, rolls it, and goes on. It must not roll one that is dropped further on, so it looks ahead. A waiver
drops every roll of its kind, whatever the dice say, so one look serves for all the rolls up to it. A kind that lapses
does depend on the dice, and is looked at afresh each time.
"""

from collections.abc import Callable, Iterator
from math import inf

from msgspec.structs import replace

from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.history.record import FIRST, Entry, Position, at_slot, place
from tracker.rules import limits
from tracker.rules.character import Character, Owed
from tracker.rules.events import Event, Settled
from tracker.rules.repeat_events import REPEAT

# Gives the result of a roll that is owed.
Roller = Callable[[Character, Owed], Event]
# Whether whoever is rolling knows of a roll. The others stay owed.
Known = Callable[[Owed], bool]


def any_roll(owed: Owed) -> bool:
    return True


def oldest(state: Character, kinds: list[str], known: Known = any_roll) -> Owed | None:
    """`kinds` is in the order for one moment. Rolls with a cause are listed in the timeline's order already."""
    wanted = [owed for owed in state.owed if owed.check in kinds and known(owed)]
    return min(wanted, key=lambda o: (o.time, len(kinds) if o.cause else kinds.index(o.check)), default=None)


class _Pass:
    def __init__(self, fold: Fold, until: Position, kinds: list[str], roll: Roller, known: Known, number: int) -> None:
        self.known = known
        self.fold, self.until, self.kinds, self.roll, self.number = fold, until, kinds, roll, number
        self.lapsing = [check for check in fold.system.lapsing if check in kinds]
        self.ahead: list[Entry] = []
        self.entries: list[Entry] = []
        # The results, each at the position of its roll, with a number that stands in for its own.
        self.made: list[Entry] = []
        # For each kind: the index of the entry that next drops it, or None if none does.
        self._dropped_at: dict[str, int | None] = {}
        # A result has brought back a roll that this pass has gone by.
        self.overtaken = False

    def run(self, ahead: list[Entry]) -> None:
        """`ahead` is the woven timeline up to `until`; `entries` becomes the same with the results in it."""
        self.ahead, cause = ahead, 0
        for index, entry in enumerate(ahead):
            is_result, time = isinstance(entry.event, Settled), self.fold.time(entry)
            # A result that is recorded already has the first claim on its roll.
            if not is_result or time > self.fold.state.time:
                self._settle(index, cause)
                cause = 0
            elif entry.step:
                # It may follow from a called roll that was taken back, and is now made again.
                self._settle(index, cause, before_step=entry.step)
            self._days_until(time - is_result, index)
            self.fold.run([entry])
            self.entries.append(entry)
            cause = cause if is_result else entry.origin
        self._settle(len(ahead), cause)
        self._days_until(self.fold.timescale.time(self.until), len(ahead))

    def _days_until(self, time: int, index: int) -> None:
        while self.fold.state.time < time and not self.overtaken:
            probe = self.fold.system.copy(self.fold.state)
            probe.owed = []
            self.fold.system.advance(probe, time, None)
            self.fold.pass_time(min((owed.time for owed in probe.owed), default=time))
            self._settle(index, 0)

    def _settle(self, index: int, cause: int, before_step: float = inf) -> None:
        """Rolls what has just fallen due: for that cause, or with none, at this second."""
        state = self.fold.state
        for check in self.kinds if state.owed else ():
            while (due := self._just_due(check, cause)) and due.step < before_step and self._survives(check, index):
                number = self.number + len(self.made)
                if number > limits.EVENTS:
                    raise Refusal(f"That is more than {limits.ROLLS:,} rolls.", "`waive` drops rolls owed.")
                where = (
                    self.fold.position
                    if cause
                    else at_slot(self.fold.timescale.first(state.time), place(f"{FIRST}.", number))
                )
                one = replace(due, time=state.time, count=1, age=due.last_age)
                entry = Entry(*where, number, number, self.roll(state, one))
                self.fold.run([entry])
                self.made.append(entry)
                self.entries.append(entry)
                self.overtaken = any(
                    oldest(state, [kind], self.known) and self._survives(kind, index) for kind in self.lapsing
                )

    def _just_due(self, check: str, cause: int) -> Owed | None:
        state = self.fold.state
        if check == REPEAT:
            # Each condition has a series of its own.
            due = (owed for owed in state.owed if owed.check == check and owed.last == state.time)
            latest = next(filter(self.known, due), None)
        else:
            latest = next((owed for owed in reversed(state.owed) if owed.check == check), None)
        is_due = latest and latest.cause == cause and latest.last == state.time and self.known(latest)
        return latest if is_due and not self.overtaken else None

    def _survives(self, check: str, index: int) -> bool:
        """Whether the rolls of this kind that are owed here would still be owed at the end."""
        dropped_at = self._dropped_at.get(check, -1)
        if check in self.lapsing or (dropped_at is not None and dropped_at < index):
            dropped_at = self._dropped_at[check] = self._look_ahead(check, index)
        return dropped_at is None

    def _look_ahead(self, check: str, start: int) -> int | None:
        fold = Fold(self.fold.shared, self.fold.snapshot())
        # A player's fugue drops only the rolls that they know of, so the one in hand is the one to watch.
        watched = next((o for o in reversed(fold.state.owed) if o.check == check and self.known(o)), None)
        for index in range(start, len(self.ahead) + 1):
            if index < len(self.ahead):
                fold.run([self.ahead[index]])
            else:
                fold.reach(self.until)
            if not any(owed is watched for owed in fold.state.owed):
                return index
        return None


def settle(
    start: Callable[[], Fold],
    ahead: list[Entry],
    until: Position,
    kinds: list[str],
    roll: Roller,
    known: Known = any_roll,
) -> Iterator[Entry]:
    """The results. A further pass is needed only where a result brings back a roll that had been dropped."""
    number = limits.EVENTS - limits.ROLLS
    while True:
        one = _Pass(start(), until, kinds, roll, known, number)
        one.run(ahead)
        yield from one.made
        if not one.made or not (one.overtaken or oldest(one.fold.reach(until), kinds, known)):
            return
        ahead, number = one.entries, number + len(one.made)
