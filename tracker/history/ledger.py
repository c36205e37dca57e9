"""The ledger: a listener that writes down each change to a pool. It compares values, so it cannot fail to add up."""

from collections.abc import Callable

from msgspec import Struct

from tracker.history.fold import Fold
from tracker.history.record import Entry, Position
from tracker.rules.character import Character, Pool
from tracker.rules.trace import Trace

GONE = Pool(0, None)


class LedgerRow(Struct, omit_defaults=True, gc=False):
    pool: str
    # None for recovery, and for an opening balance.
    event: int | None
    time: int
    change: int
    value: int
    max: int | None
    cause: str
    # For a repeat: the event that added its condition.
    condition: int = 0


class Ledger(Trace):
    def __init__(self, fold: Fold, pools: Callable[[Character], dict[str, Pool]], opens: int) -> None:
        """`pools` gives those that are wanted. It opens with them as the fold has them, if the character has joined."""
        super().__init__()
        self.fold, self.pools = fold, pools
        self.rows: list[LedgerRow] = []
        self._entry: Entry | None = None
        self._values: dict[str, Pool] = {}
        self._levels: object = None
        self.step(fold.state, "brought forward", opens)

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        if not character.name or self._levels == (levels := self.fold.system.levels(character)):
            return
        self._levels, values, entry = levels, self.pools(character), self._entry
        # A pool that is taken away goes to 0, so that its rows still add up if it comes back.
        for pool, (now, maximum) in (dict.fromkeys(self._values, GONE) | values).items():
            before = self._values.get(pool)
            if before != (now, maximum) or pool not in values:
                cause = why or self._cause()
                if before and before.max != maximum and None not in (before.max, maximum):
                    cause = "; ".join(filter(None, [self._cause(), why, f"maximum {before.max} -> {maximum}"]))
                change, at = now - (before.now if before else 0), character.time if time is None else time
                number = entry.id if entry else None
                self.rows.append(LedgerRow(pool, number, at, change, now, maximum, cause, self.condition))
        self._values = values

    def _cause(self) -> str:
        if not self._entry:
            return ""
        return self.fold.system.words(self._entry.event) + (f" ({self.check.verdict})" if self.check else "")

    def post(self, entries: list[Entry]) -> None:
        for entry in entries:
            self._recover(entry.position)
            self._entry, self.check, self.reasons, self.asides = entry, None, [], []
            self.fold.run([entry], self)
            self.step(self.fold.state)
            self._entry = None
        self.notices.clear()

    def close(self, until: Position) -> None:
        self.post(self.fold.settings_up_to(until))
        self._recover(until)

    def _recover(self, until: Position) -> None:
        first = len(self.rows)
        self.fold.pass_time(self.fold.timescale.time(until), self)
        # Pools recover side by side, and are reported one after another.
        if len(self.rows) > first + 1:
            self.rows[first:] = sorted(self.rows[first:], key=lambda row: row.time)
