"""The campaign as of one event: the clock, the house rules, and any character's state at any place on the timeline."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.fold import STRIDE, Fold, Page, Snapshot
from tracker.history.record import CAMPAIGN, END, LAST, Entry, Position, Record, Seal, in_order
from tracker.rules.character import Character
from tracker.rules.clock import Calendar
from tracker.rules.events import Event, RuleSet
from tracker.rules.systems import System
from tracker.store.cache import Cache, Member
from tracker.store.log import Log

# (what is being done, how much is done, out of how much)
Progress = Callable[[str, int, int], None]

T = TypeVar("T")

LARGEST_PAGE = 4_096


class Books:
    def __init__(self, log: Log, system: System, calendar: Calendar, progress: Progress) -> None:
        self.log, self.cache = log, Cache(log.db)
        self.system, self.calendar, self.progress = system, calendar, progress
        self.upto, self.head = log.head()
        self.clock = 0
        self.settings: list[Entry] = []
        self.members = 0
        # As of an earlier event, the snapshots hold only before these game times: by character, and for everyone.
        self._touched: dict[int, int] | None = None
        self._rules_differ = END[0]

    @property
    def now(self) -> Position:
        return self.clock, LAST

    @property
    def seal(self) -> str:
        return str(Seal.of(self.upto, self.head))

    @property
    def is_past(self) -> bool:
        return self._touched is not None

    def as_of(self, number: int) -> "Books":
        if number == self.upto:
            return self
        past = copy.copy(self)
        past.upto, past.head = number, self.record(number).hash
        past._touched = self.log.touched_since(number)
        past.settings = past.read_settings()
        past._rules_differ = min((entry.time for entry in {*self.settings} ^ {*past.settings}), default=END[0])
        past.clock = past.read_clock()
        return past

    def counting(self, doing: str, items: Sequence[T]) -> Iterator[T]:
        """Hands out the items, and reports progress if there are thousands."""
        for done, item in enumerate(items, 1):
            yield item
            if not done % LARGEST_PAGE:
                self.progress(doing, done, len(items))

    def read_settings(self) -> list[Entry]:
        return in_order(map(self.entry, self.log.campaign_events(RuleSet.stored_as(), self.upto)))

    def read_clock(self, without: Iterable[int] = ()) -> int:
        """The latest game time of any event in force. Usually that is a wait's, and no character need be asked."""
        dropped = list(without)
        clock = self.log.latest_time(CAMPAIGN, self.upto, dropped)
        for member in self.cache.busy(clock + 1, END[0]):
            if member.who <= self.upto and member.latest > clock:
                clock = max(clock, self.log.latest_time(member.who, self.upto, dropped))
        return clock

    # Events.

    def record(self, number: int) -> Record:
        if not 1 <= number <= self.upto:
            raise no_such_event(number)
        found = self.log.numbered([number])
        if not found:
            raise Refusal(f"Event #{number} is missing from the log.", "`verify` checks the whole of it.")
        return found[0]

    def event(self, record: Record) -> Event:
        return self.system.decoders[record.kind](record.body)

    def entry(self, record: Record) -> Entry:
        return Entry(record.time, record.place, record.origin, record.id, self.event(record))

    def families(self, records: Iterable[Record]) -> dict[int, Family]:
        """By origin, for each of these events."""
        origins, known = set(), {}
        for record in records:
            origins.add(record.origin)
            if record.id == record.origin:
                known[record.id] = [record]
        known |= {record.id: [record] for record in self.log.numbered(origins - known.keys())}
        for correction in self.log.corrections(origins):
            if correction.id <= self.upto:
                known[correction.origin].append(correction)
        return {origin: Family(members) for origin, members in known.items()}

    def family(self, number: int) -> Family:
        record = self.record(number)
        return self.families([record])[record.origin]

    def applies_at(self, record: Record) -> Position:
        """A result applies where its cause stands."""
        return self.family(record.cause).current.position if record.cause else record.position

    # The timeline.

    def pages(
        self, who: int, after: Position, until: Position, extra: Sequence[Entry] = (), quietly: bool = False
    ) -> Iterator[Page]:
        """A character's events in force, with `extra` among them. Pages start small, as most reads are short."""
        waiting = in_order(entry for entry in extra if not entry.cause)
        extra_results = [entry for entry in extra if entry.cause]
        size = 2 * STRIDE
        while True:
            entries = self._decoded(self.log.timeline(who, after, until, self.upto, size))
            last = len(entries) < size
            after = until if last else entries[-1].position
            if waiting:
                entries = in_order(entries + [entry for entry in waiting if entry.position <= after])
                waiting = [entry for entry in waiting if entry.position > after]
            if entries:
                yield Page(entries, self._results(who, entries) + extra_results)
            if last:
                return
            if size == LARGEST_PAGE and not quietly:
                self.progress("Working through the history", min(entries[-1].origin, self.upto), self.upto)
            size = min(LARGEST_PAGE, 4 * size)

    def _results(self, who: int, entries: list[Entry]) -> list[Entry]:
        origins = [entry.origin for entry in entries]
        return self._decoded(self.log.results(who, min(origins), max(origins), self.upto))

    def _decoded(self, rows: list[Any]) -> list[Entry]:
        decoders = self.system.decoders
        return [
            Entry(time, place, origin, number, decoders[kind](body)) for time, place, origin, number, kind, body in rows
        ]

    def ahead(self, who: int, fold: Fold, until: Position) -> list[Entry]:
        """All that a fold would apply on its way to a position."""
        entries: list[Entry] = []
        results: dict[int, Entry] = {}
        for page in self.pages(who, fold.position, until):
            entries += page.entries
            results |= {result.id: result for result in page.results}
        return fold.weave(Page(entries, list(results.values())), until)

    def fold_to(self, member: Member, until: Position) -> Fold:
        """The character after their last event at or before a position, from the nearest snapshot."""
        if member.head.position <= until and self._trusted(member.who)[0] == END[0]:
            return Fold(self.system, self.settings, member.head)
        fold = Fold(self.system, self.settings, self.snapshot_before(member.who, until))
        for page in self.pages(member.who, fold.position, until):
            fold.run(fold.weave(page))
        return fold

    def snapshot_before(self, who: int, at: Position) -> Snapshot | None:
        return self.cache.before(who, min(at, self._trusted(who)))

    def _trusted(self, who: int) -> Position:
        return END if self._touched is None else (min(self._touched.get(who, END[0]), self._rules_differ), "")

    def state(self, member: Member, until: Position) -> Character:
        return self.fold_to(member, until).reach(until)


def no_such_event(number: int) -> Refusal:
    return Refusal(f"There is no event #{number}.", "`log` lists the events.")
