"""After a retime, a character's later states may be the old ones with their times moved. That spares folding them."""

from typing import NamedTuple

from tracker.history.fold import Snapshot
from tracker.rules.engine import Engine


class Postponement(NamedTuple):
    """Every game time from `since` on is later by `lag`, or earlier if that is negative."""

    since: int
    lag: int

    def of(self, system: Engine, snapshot: Snapshot) -> Snapshot:
        if not self.lag:
            return snapshot
        state = system.thaw(snapshot.state)
        state.postpone(lambda time: time + self.lag if time >= self.since else time)
        return snapshot._replace(state=system.freeze(state))

    def holds_at(self, system: Engine, time: int) -> bool:
        """Whether the times that stay behind are forgotten by then, in the old timeline and in the new."""
        return not self.lag or (
            system.game.memory is not None and min(time, time + self.lag) > self.since + system.game.memory
        )
