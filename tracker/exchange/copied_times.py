"""The game times of a players' copy, with the retimes that it opens.

A retime's `shifts` may name secrets, so no copy opens them. It opens which event was retimed and to what length, and
whether the clock moved. With the waits, that is enough to stretch the timescale again.
"""

from collections.abc import Callable, Iterable

from tracker.campaign.answers import Line
from tracker.history.family import Family
from tracker.history.timescale import Timescale
from tracker.rules import limits
from tracker.rules.events import Retimed, Stretch, Waited


class CopiedTimes:
    def __init__(
        self, retimes: Iterable[int], waits: Iterable[int], line: Callable[[int], Line], family: Callable[[int], Family]
    ) -> None:
        """`retimes` and `waits` are the numbers of the sealed originals, whether in force or not."""
        self._family = family
        # By command, since a retime may name the wait or any rest that was recorded with it.
        self._waits: dict[int, Stretch] = {}
        self._numbers: dict[int, int] = {}
        for number in waits:
            if (
                isinstance((wait := line(family(number).current.id)).event, Waited)
                and 0 < wait.event.seconds <= wait.time
            ):
                seconds, command = wait.event.seconds, line(number).command
                self._waits[command] = Stretch((wait.time - seconds,), (wait.time,), seconds)
                self._numbers[command] = number
        # By command: each retime that gave it a length, and that length.
        self._given: dict[int, list[tuple[int, int]]] = {}
        # Some retime's effect is withheld, and had to be inferred or left out.
        self.inferred = False
        for retime in map(line, retimes):
            if isinstance(retime.event, Retimed) and 0 < retime.event.event < retime.id:
                command = line(family(retime.event.event).current.origin).command
                is_known = self._apply(retime.id, command, retime.event.seconds, retime.told.clock is not None)
            else:
                is_known = False
            self.inferred |= not is_known and bool(family(retime.id).holds)
        changed = [command for command in self._given if command in self._waits and self.length(command)]
        self._timescale = Timescale(
            Stretch(self._waits[one].start, self._waits[one].end, self._lasts(one)) for one in changed
        )

    def time(self, stored: int) -> int:
        """-1 is a time that is withheld."""
        return stored if stored < 0 else min(self._timescale.time_of((stored,)), limits.CLOCK)

    def length(self, command: int, as_of: int | None = None) -> int | None:
        """What the latest retime in force gave it, by default at the seal."""
        given = reversed(self._given.get(command, ()))
        return next((seconds for retime, seconds in given if self._in_force(retime, as_of)), None)

    def _lasts(self, command: int, as_of: int | None = None) -> int:
        return self.length(command, as_of) or self._waits[command].seconds

    def _in_force(self, origin: int, as_of: int | None) -> bool:
        records = [record for record in self._family(origin).records if as_of is None or record.id <= as_of]
        return bool(records and records[-1].holds)

    def _apply(self, retime: int, command: int, seconds: int, moved_clock: bool) -> bool:
        """Returns whether the copy shows all that it did."""
        gained = seconds - self._lasts(command, retime) if command in self._waits else 0
        if moved_clock or not gained:
            self._given.setdefault(command, []).append((retime, seconds))
            return True
        # The clock stayed, so the next wait took up the difference.
        end = self._waits[command].end
        later = [c for c, wait in self._waits.items() if wait.end > end and self._in_force(self._numbers[c], retime)]
        following = min(later, key=lambda one: self._waits[one].end, default=0)
        if following and (left := self._lasts(following, retime) - gained) > 0:
            self._given.setdefault(command, []).append((retime, seconds))
            self._given.setdefault(following, []).append((retime, left))
        return False
