"""Which states and conditions the players may see in a replay as played. What the table was told names no sources."""

from collections import defaultdict

from tracker.campaign.answers import Line
from tracker.campaign.read.view import Tag, View
from tracker.history.record import Position, Record
from tracker.history.told import NOBODY, Told
from tracker.rules.character import Status


def _tags(states: list[str], conditions: list[str]) -> set[Tag]:
    return {("state", state) for state in states} | {("condition", name) for name in conditions}


class HeardTags:
    """A tag is hidden unless an open event gave it before their eyes, or as things stand one had given it by then."""

    def __init__(self, view: View, party: dict[int, Status], at: Position) -> None:
        self.view = view
        self._open: dict[int, set[Tag]] = defaultdict(set)
        for who, status in party.items() if view.for_players else ():
            self._look_up(who, self._gained(NOBODY, status), at)

    def of(self, who: int) -> set[Tag]:
        return self._open[who]

    def hear(
        self, record: Record, told: Told, line: Line | None, was: dict[int, Status], now: dict[int, Status], clock: int
    ) -> None:
        if not self.view.for_players or was is now:
            return
        for who, status in now.items():
            if status is not was.get(who) and (gained := self._gained(was.get(who, NOBODY), status)):
                given = _tags(told.gained, told.put_on) & gained if who == record.who else set()
                self._open[who] -= gained
                if line and line.event:
                    self._open[who] |= given
                if gained - given:
                    self._look_up(who, gained - given, self.view.timeline.at(clock))

    def _gained(self, was: Status, now: Status) -> set[Tag]:
        if was.states == now.states and was.conditions == now.conditions:
            return set()
        from_pools = self.view.timeline.system.from_pools
        states = [state for state in now.states if state not in from_pools]
        return _tags(states, now.conditions) - _tags(was.states, was.conditions)

    def _look_up(self, who: int, wanted: set[Tag], at: Position) -> None:
        if wanted:
            self._open[who] |= wanted & self.view.open_tags(self.view.timeline.state(self.view.member(who), at))
