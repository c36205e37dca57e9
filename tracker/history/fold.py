"""The fold: one character's state, moving along the timeline.

No rule ties two characters together, so each is folded alone, over their own events and the house-rule changes. Time
is caught up only when the next event, or a reader, needs it.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from tracker.history.record import GAP, START, Entry, Position, in_order
from tracker.history.timescale import Timescale
from tracker.history.told import Told
from tracker.rules.character import Character, Status
from tracker.rules.engine import Engine
from tracker.rules.events import CampaignEvent
from tracker.rules.pool_events import PoolAdded
from tracker.rules.trace import Trace

# A snapshot is kept for about this many of a character's events, which bounds the work of a recent correction.
STRIDE = 100
_event = attrgetter("event")


class Snapshot(NamedTuple):
    """The state right after one of the character's own events and its rolls; never caught up to the clock."""

    time: int
    place: str
    state: bytes

    @property
    def position(self) -> Position:
        return self.time, self.place


class Page(NamedTuple):
    """A stretch of one character's timeline, and the results of the rolls that its events called for."""

    entries: list[Entry]
    results: list[Entry]


class Shared(NamedTuple):
    """What every character's fold has in common."""

    system: Engine
    # The events that change the rules, in the timeline's order.
    settings: Sequence[Entry]
    timescale: Timescale
    # The edition of the rules that the campaign began under, and each later one with the event that began it.
    first_edition: int
    editions: Sequence[tuple[int, int]]
    # Gives the sessions' starts after one position, up to another. Few characters need them.
    session_starts: Callable[[Position, Position], list[Entry]]

    def edition_of(self, origin: int) -> int:
        for since, edition in reversed(self.editions):
            if origin >= since:
                return edition
        return self.first_edition


class Fold:
    def __init__(self, shared: Shared, base: Snapshot | None = None, due: int = STRIDE) -> None:
        self.shared = shared
        self.system, self.settings, self.timescale, edition, *_ = shared
        system = shared.system
        self.state: Character = (
            system.thaw(base.state) if base else system.game.state(edition=edition, recovery_edition=edition)
        )
        self.position: Position = base.position if base else START
        # Events to go until the next snapshot, and the snapshots taken so far.
        self.due = due
        self.snapshots: list[Snapshot] = []
        self._steady = 0, 0, 0

    def run(
        self, entries: list[Entry], trace: Trace | None = None, applied: Callable[[Entry], None] | None = None
    ) -> None:
        if not entries:
            return
        state, advance, rules = self.state, self.system.game.advance, self.system.rules
        since, until, shift = self._steady
        editions = self.shared.editions
        for entry in entries:
            if since <= (time := entry.time) < until and entry.place < GAP:
                time += shift
            else:
                time = self.time(entry)
                since, until, shift = self._steady = self.timescale.steady(entry.time)
            if editions:
                state.edition = self.shared.edition_of(entry.origin)
            if state.numbers or state.lingering:
                self.pass_time(time, trace)
                self.system.apply(state, entry.event, entry.origin, trace)
            else:
                if time > state.time:
                    advance(state, time, trace)
                rules[type(entry.event)](state, entry.event, entry.origin, trace)
            if applied:
                applied(entry)
        self.position = entries[-1].position

    def time(self, entry: Entry) -> int:
        since, until, shift = self._steady
        is_steady = since <= entry.time < until and entry.place < GAP
        return entry.time + shift if is_steady else self.timescale.time(entry.position)

    def pass_time(self, time: int, trace: Trace | None = None) -> None:
        if time > self.state.time:
            self.system.advance(self.state, time, trace)

    def reach(self, until: Position, trace: Trace | None = None) -> Character:
        """Catches up to a position before the character's next event."""
        if self.settings or self.state.by_session:
            self.run(self.settings_up_to(until), trace)
        self.pass_time(self.timescale.time(until), trace)
        return self.state

    def tell(self, entry: Entry, trace: Trace) -> tuple[Told, Status | None, Status | None]:
        """Applies one event: what the table would be told of it, and the status before and after."""
        self.pass_time(self.time(entry))
        before = self.status()
        self.run([entry], trace)
        after = self.status()
        return Told.of(trace, before, after), before, after

    def status(self) -> Status | None:
        return self.system.status(self.state) if self.state.name else None

    def weave(self, page: Page, until: Position | None = None) -> list[Entry]:
        """A page in the order in which it applies. A result follows its cause, wherever that now stands.

        House rules are woven in up to the page's last event, or else `until`.
        """
        entries = page.entries
        settings = self.settings_up_to(until or (entries[-1].position if entries else START), entries)
        if page.results:
            entries = self._with_results(entries, page.results)
        # The sort is stable, so a cause and its results stay in their order.
        return sorted(entries + settings, key=attrgetter("time", "place")) if settings else entries

    def _with_results(self, entries: list[Entry], results: list[Entry]) -> list[Entry]:
        by_cause: dict[int, list[Entry]] = {}
        for result in sorted(results, key=lambda result: (result.step, result.origin)):
            by_cause.setdefault(result.cause, []).append(result)
        woven = []
        for entry in entries:
            woven.append(entry)
            if entry.origin in by_cause:
                woven += [Entry(entry.time, entry.place, r.origin, r.id, r.event) for r in by_cause[entry.origin]]
        return woven

    def settings_up_to(self, until: Position, own: Sequence[Entry] = ()) -> list[Entry]:
        """All that is nobody's and bears on this character, on a way that has these events of their own."""
        found = [setting for setting in self.settings if self.position < setting.position <= until]
        wanted = self.state.by_session or self.system.game.by_session or PoolAdded in map(type, map(_event, own))
        if wanted and (self.state.name or own):
            after = self.position if self.state.name else own[0].position
            found = in_order(found + self.shared.session_starts(after, until))
        return found

    def strides(self, entries: list[Entry]) -> Iterator[list[Entry]]:
        """Hands out woven entries for the caller to apply, and takes the snapshots that fall due in between."""
        start, count = 0, len(entries)
        while start < count:
            end = min(count, start + self.due)
            while end < count and (
                entries[end].place == entries[end - 1].place or isinstance(entries[end - 1].event, CampaignEvent)
            ):
                end += 1
            yield entries[start:end]
            self.count(end - start)
            start = end

    def count(self, applied: int) -> None:
        """Takes a snapshot, if one is due after so many more events."""
        self.due -= applied
        if self.due <= 0:
            self.snapshots.append(snapshot := self.snapshot())
            # A large state is kept less often, so that the snapshots never outgrow the log.
            self.due = max(STRIDE, len(snapshot.state) // 16)

    def snapshot(self) -> Snapshot:
        return Snapshot(*self.position, self.system.freeze(self.state))
