"""What would happen, found by running the rules on a copy: the odds of a fright, and the rest that fills a pool."""

from collections import Counter
from collections.abc import Callable
from itertools import product

from msgspec.structs import replace

from tracker.rules import limits
from tracker.rules.actions import Odds, Outcome
from tracker.rules.character import Character
from tracker.rules.clock import duration
from tracker.rules.trace import Trace
from tracker.systems.gurps import recovery, sheet, stability
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.events import ROLL_NAMES, Frightened, Rested
from tracker.systems.gurps.fright import fright

VERDICTS = {"passed": "passes", "failed": "fails", "critical": "fails critically"}
ENDINGS = {"shock": "ends in Shock", "crisis": "ends in Crisis", "breaking-point": "ends at the Breaking Point"}


def odds(c: Hero, event: Frightened, copy: Callable[[Hero], Hero]) -> Odds:
    totals = Counter(map(sum, product(range(1, 7), repeat=3)))
    ways: Counter[tuple[int, int, str]] = Counter()
    target = 0
    for roll, count in totals.items():
        after, trace = copy(c), Trace()
        fright(after, replace(event, roll=roll), -1, trace)
        assert trace.check
        target, verdict = trace.check.target or 0, trace.check.verdict
        ways[0, list(VERDICTS).index(verdict), VERDICTS[verdict]] += count
        ways[1, c.sp - after.sp, f"loses {c.sp - after.sp} SP"] += count
        if gained := after.lsp - c.lsp:
            ways[2, gained, f"gains {gained} LSP"] += count
        if state := stability.state(after):
            ways[3, list(ENDINGS).index(state), ENDINGS[state]] += count
        for check in {owed.check for owed in after.owed[len(c.owed) :]}:
            ways[4, list(ROLL_NAMES).index(check), f"owes a {ROLL_NAMES[check]} roll"] += count
    return Odds(c.name, target, [Outcome(key[2], ways[key], totals.total()) for key in sorted(ways)])


class _LastPoint(Trace):
    def __init__(self, c: Hero) -> None:
        super().__init__()
        self.values = sheet.pools(c)
        self.times: dict[str, int] = {}

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        assert isinstance(character, Hero)
        values = sheet.pools(character)
        self.times |= {pool: time or 0 for pool in values if values[pool] != self.values[pool]}
        self.values = values


def rest_needed(c: Hero) -> dict[str, str]:
    """`c` is a copy, and is used up. Rest means quiet, relaxing rest, away from any place of dread."""
    start, trace, c.owed = c.time, _LastPoint(c), []
    c.marks.pop("dread", None)
    recovery.rest(c, Rested(limits.DURATION), 0, None)
    recovery.advance(c, start + limits.DURATION, trace)
    daily = {"healing": "hp", "stability": "sp", "lsp": "lsp"}
    return {pool: duration(time - start) for pool, time in trace.times.items()} | {
        daily[owed.check]: "daily rolls" for owed in c.owed if owed.check in daily
    }
