"""The fold's listener. The rules run the same with or without one; with one, they say how they got there."""

from typing import Literal

from msgspec import Struct

from tracker.rules.character import Character
from tracker.rules.hints import Notice

Verdict = Literal["passed", "failed", "critical"]

# A reason names at most this many events; a leading 0 among its sources stands for any earlier ones.
SOURCES = 20


class Check(Struct, array_like=True, frozen=True, gc=False):
    # None where the players' view withholds it, and the margin with it.
    target: int | None
    # `critical` is a critical failure.
    verdict: Verdict
    margin: int

    @property
    def success(self) -> bool:
        return self.verdict == "passed"


def outcome(check: Check, best: bool = False) -> str:
    """`best` is a critical success."""
    margin = f" by {check.margin}" if check.margin else ""
    return f"{'passed' if check.success else 'failed'}{margin}" + ", critically" * (best or check.verdict == "critical")


class Reason(Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """A term of the arithmetic or, with no value, a remark. `sources` are the events it came from."""

    label: str
    value: int | None = None
    sources: tuple[int, ...] = ()


class Trace:
    # A listener that only compares results turns this off, and is spared the wording.
    wordy = True
    # While this is on, recovery steps through each point at which a state may end, and not only the last.
    pointwise = False
    # It wants a step at each second in which a state that a formula defines may begin or end.
    follows_states = False
    # During a step that a condition's repeat makes: the event that added the condition.
    condition = 0

    def __init__(self) -> None:
        self.check: Check | None = None
        # Whether that is a critical success, where the event's own dice do not tell; and what was added to its roll.
        self.best, self.bonus = False, 0
        # From a script: the numbers that it read or worked out and, with no value, what it said.
        self.asides: list[Reason] = []
        self.idle = False
        # If the event only changes a pool that may be secret: the event that defined that pool, or SECRET.
        self.about = 0
        # What a script said to refuse it with.
        self.refusal = ""
        self.reasons: list[Reason] = []
        # They are never stored.
        self.notices: list[Notice] = []

    def term(self, label: str, value: int, *sources: int) -> None:
        if value or not self.reasons:
            shown = sources if len(sources) <= SOURCES else (0, *sources[-SOURCES:])
            self.reasons.append(Reason(label, value, shown))

    def remark(self, label: str, *sources: int) -> None:
        self.reasons.append(Reason(label, None, sources))

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        """The pools have just changed, for a reason that has a line of its own in a ledger."""
