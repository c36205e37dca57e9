"""What a command does to one character: the timeline without it and with it, folded side by side.

A correction, a backdated event or a late roll starts from a snapshot behind it.
Once the two folds agree again, all that follows is the same too, and the work stops.
After a retime they agree but for their times: see postponing.py.
"""

from collections.abc import Callable, Container, Iterable

from msgspec import Struct

from tracker.errors import Refusal
from tracker.history.fold import Fold, Page
from tracker.history.postponing import Postponement
from tracker.history.record import Entry, Position
from tracker.history.told import Told
from tracker.rules.character import Status
from tracker.rules.events import CampaignEvent, CharacterAdded, Settled
from tracker.rules.hints import Notice
from tracker.rules.trace import Check, Trace


class Reversal(Struct):
    """A later check that now comes out differently."""

    event: int
    name: str
    was: Check
    now: Check


class Remark(Struct):
    event: int
    name: str
    text: str


class Ripple(Struct):
    checks: list[Reversal] = []
    # Results whose reason is gone, and results whose reason is back.
    idle: list[Remark] = []
    counting: list[Remark] = []
    # Events that still apply, but would be refused if they were entered now.
    refused: list[Remark] = []


class Revision(Struct):
    """How a command changes the timeline. Each set holds event numbers."""

    added: set[int]
    dropped: Container[int]
    # Of those added: the ones recorded just now, and of these, the ones that may still be refused.
    new: set[int]
    judged: set[int]
    # The events to which a retime gives another position or length, as they become. None takes one off the timeline.
    retimed: dict[int, Entry | None]

    def was_there(self, entry: Entry) -> bool:
        return entry.id not in self.added and self.retimed.get(entry.id) is not entry

    def is_there(self, entry: Entry) -> bool:
        return entry.id not in self.dropped and self.retimed.get(entry.id, entry) is entry


class Orphan(Exception):
    """An event would come before its character's creation."""

    def __init__(self, event: int) -> None:
        self.event = event


class _Quiet(Trace):
    wordy = False


class _Seen(Struct):
    """What one side has seen and the other has not matched yet, by each event's first number."""

    checks: dict[int, tuple[int, Check]] = {}
    counted: dict[int, tuple[int, str]] = {}
    refused: dict[int, tuple[int, str]] = {}
    # Events whose pool or action is not there.
    idle: dict[int, tuple[int, str]] = {}


class Refold:
    def __init__(self, old: Fold, new: Fold, revision: Revision) -> None:
        self.old, self.new, self.revision = old, new, revision
        self.told: dict[int, Told] = {}
        # The status before the first new event, and after the last.
        self.first: Status | None = None
        self.last: Status | None = None

        # Each with its event.
        self.notices: list[tuple[Notice, int]] = []
        # Once the two agree: what turns each later state of the old timeline into the new one's.
        self.converged: Postponement | None = None
        self._was, self._now = _Seen(), _Seen()
        self._turns: list[tuple[int, Check, Check]] = []

    def run(self, pages: Iterable[Page], last_change: Position) -> None:
        """`pages` hold both timelines: the events in force, and those added."""
        for page in pages:
            self._watch(self.old, self.old.weave(_part(page, self.revision.was_there)), self._was)
            for stride in self.new.strides(self.new.weave(_part(page, self.revision.is_there))):
                self._watch(self.new, stride, self._now)
            self._compare()
            if self.new.position > last_change and (later := self._postponement(last_change, self.new.position)):
                old, system = self.old, self.old.system
                if later.holds_at(system, old.state.time) and later.of(system, old.snapshot()) == self.new.snapshot():
                    self.converged = later
                    return

    def pass_over(self, last_change: Position) -> bool:
        """For a character who joins after all that has changed, if only their times are moved by it."""
        if self.old.system.game.memory is not None and self.old.settings == self.new.settings:
            self.converged = self._postponement(last_change, last_change)
        return bool(self.converged)

    def _postponement(self, last_change: Position, at: Position) -> Postponement | None:
        lag = self.new.timescale.lag(self.old.timescale, at)
        return None if lag is None else Postponement(self.old.timescale.time(last_change), lag)

    def _watch(self, fold: Fold, entries: list[Entry], seen: _Seen) -> None:
        state, objection, new, trace = fold.state, fold.system.objection, self.revision.new, _Quiet()
        for entry in entries:
            origin, number, event = entry.origin, entry.id, entry.event
            if not state.name and not isinstance(event, CharacterAdded | CampaignEvent):
                raise Orphan(number)
            fold.pass_time(fold.time(entry))
            if refusal := objection(state, event):
                self._object(refusal, entry, seen)
            if number in new and not isinstance(event, CampaignEvent):
                heard = self._tell(entry)
            else:
                heard = trace
                trace.check, trace.idle = None, False
                fold.run([entry], trace)
            if heard.idle and not isinstance(event, Settled):
                seen.idle[origin] = number, event.words()
                seen.refused.pop(origin, None)
            if heard.check:
                seen.checks[origin] = number, heard.check
                if isinstance(event, Settled):
                    seen.counted[origin] = number, event.words()

    def _object(self, refusal: Refusal, entry: Entry, seen: _Seen) -> None:
        if entry.id in self.revision.judged:
            raise refusal
        seen.refused[entry.origin] = entry.id, refusal.message

    def _tell(self, entry: Entry) -> Trace:
        trace = Trace()
        told, before, self.last = self.new.tell(entry, trace)

        if not self.told:
            self.first = before
        self.told[entry.id] = told
        self.notices += [(notice, entry.id) for notice in trace.notices]
        return trace

    def _compare(self) -> None:
        was, now = self._was.checks, self._now.checks
        for origin in was.keys() & now.keys():
            (_, before), (number, after) = was.pop(origin), now.pop(origin)
            if before.verdict != after.verdict or (not after.success and before.margin != after.margin):
                self._turns.append((number, before, after))

    def report(self, name: str, ripple: Ripple) -> None:
        was, now, revision = self._was, self._now, self.revision
        ripple.checks += [Reversal(number, name, before, after) for number, before, after in self._turns]
        ripple.idle += _only(was.counted, now.counted, revision.dropped, name)
        ripple.counting += _only(now.counted, was.counted, revision.added, name)
        ripple.idle += _only(now.idle, was.idle, revision.added, name)
        ripple.counting += _only(was.idle, now.idle, revision.dropped, name)
        ripple.refused += _only(now.refused, was.refused, set(), name)


def _part(page: Page, belongs: Callable[[Entry], bool]) -> Page:
    return Page(list(filter(belongs, page.entries)), list(filter(belongs, page.results)))


def _only(
    here: dict[int, tuple[int, str]], there: dict[int, tuple[int, str]], skip: Container[int], name: str
) -> list[Remark]:
    return [Remark(n, name, text) for origin, (n, text) in here.items() if origin not in there and n not in skip]
