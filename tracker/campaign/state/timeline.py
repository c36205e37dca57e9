"""The campaign as of one event: the clock, the house rules, and any character's state at any place on the timeline."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from tracker.campaign.state.seals import Sealer
from tracker.campaign.state.session_starts import SessionStarts
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.fold import STRIDE, Fold, Page, Shared, Snapshot
from tracker.history.record import CAMPAIGN, END, START, Entry, Position, Record, Seal, at_slot, in_order
from tracker.history.retimes import Retimes
from tracker.rules import limits
from tracker.rules.character import Character
from tracker.rules.clock import Anchor, Calendar
from tracker.rules.engine import Engine
from tracker.rules.events import (
    TIMELESS,
    Began,
    CalendarSet,
    EditionBegun,
    Event,
    RulebookSet,
    RuleSet,
    SessionStarted,
    Setting,
    Shifting,
    Shifts,
)
from tracker.rules.registry import engine_for
from tracker.store.cache import Cache, Member
from tracker.store.log import Log

# (what is being done, how much is done, out of how much)
Progress = Callable[[str, int, int], None]

T = TypeVar("T")

LARGEST_PAGE = 4_096
NO_RETIMES = Retimes()


class Timeline(Struct, frozen=True, dict=True):
    log: Log
    began: Began
    system: Engine
    calendar: Calendar
    progress: Progress
    sealer: Sealer
    # The number of the last event counted, and its hash.
    upto: int
    head: bytes
    clock: int = 0
    # The events in force that change the rules, in order.
    settings: Sequence[Entry] = ()
    retimes: Retimes = NO_RETIMES
    # For a command that is not written yet: the sessions' starts that it brings into force, or None for those it drops.
    new_starts: Mapping[int, Entry | None] = {}
    # How many rows the roster has.
    members: int = 0
    # As of an earlier event, the snapshots hold only before these stored seconds: by character, and for everyone.
    touched_since: Mapping[int, int] | None = None
    differs_from: int = END[0]

    @property
    def cache(self) -> Cache:
        return Cache(self.log.db)

    @cached_property
    def now(self) -> Position:
        return self.at(self.clock)

    @cached_property
    def shared(self) -> Shared:
        editions = sorted((e.origin, e.event.edition) for e in self.settings if isinstance(e.event, EditionBegun))
        starts = SessionStarts(self.session_starts).between
        return Shared(self.system, self.settings, self.retimes.timescale, self.began.edition, editions, starts)

    def session_starts(self, since: int = 0) -> list[Entry]:
        """Those in force from a stored second on. One that a retime has moved may be stored at any."""
        with self.log.db.transaction(write=False):
            kinds = self.system.versions(SessionStarted.kind)
            stored = self.log.campaign_events(kinds, self.upto, 0 if self.retimes.moves_of.get(CAMPAIGN) else since)
        return list(
            filter(None, ({record.id: self.entry(record) for record in stored} | dict(self.new_starts)).values())
        )

    def at(self, time: int) -> Position:
        """After all that happened at a game time."""
        return at_slot(self.retimes.timescale.last(time))

    def time(self, at: Position) -> int:
        return self.retimes.timescale.time(at)

    @property
    def seal(self) -> str:
        return str(Seal.of(self.upto, self.head))

    @property
    def is_past(self) -> bool:
        return self.touched_since is not None

    def house_rules(self, at: Position = END) -> dict[str, str]:
        changes = (entry.event for entry in self.settings if entry.position <= at)
        changed = {rule.name: rule.value for rule in changes if isinstance(rule, RuleSet)}
        return {name: values[0] for name, values in self.system.game.house_rules.items()} | changed

    def from_rounds(self, typed: T, at: Position) -> T | int:
        """Seconds, if a duration is given in rounds. Anything else is left as it is."""
        found = (
            re.fullmatch(r"\+?([0-9]{1,9}) ?(?:r|rounds?)", typed.strip().lower()) if isinstance(typed, str) else None
        )
        return int(found[1]) * self.system.round_seconds(self.house_rules(at)) if found else typed

    def changed_since(self) -> list[int]:
        """For a past view, the characters that there were then and that have had events since."""
        if self.touched_since is None:
            return []
        changed = {*self.touched_since, *(member.who for member in self.cache.busy(self.differs_from, END[0]))}
        return [who for who in changed if CAMPAIGN < who <= self.upto]

    def as_of(self, number: int) -> Timeline:
        if number == self.upto:
            return self
        past = replace(self, upto=number, head=self.record(number).hash, retimes=self.retimes.as_of(number))
        past = replace(past.with_settings(past.read_settings()), calendar=past.read_calendar())
        differences = [entry.time for entry in {*self.settings} ^ {*past.settings}]
        differences += [record.time for record, _ in self.retimes.steps if record.id > number]
        past = replace(past, clock=past.read_clock())
        differs_from = min([past.now[0], *differences])
        touched = self.log.touched_since(number, differs_from)
        if CAMPAIGN in touched:
            starts = {*self.session_starts(touched[CAMPAIGN])} ^ {*past.session_starts(touched[CAMPAIGN])}
            differs_from = min([differs_from, *(entry.time for entry in starts)])
        return replace(past, touched_since=touched, differs_from=differs_from)

    def counting(self, doing: str, items: Sequence[T]) -> Iterator[T]:
        """Hands out the items, and reports progress if there are thousands."""
        for done, item in enumerate(items, 1):
            yield item
            if not done % LARGEST_PAGE:
                self.progress(doing, done, len(items))

    def with_settings(self, settings: Sequence[Entry]) -> Timeline:
        if not self.system.game.scripting:
            return replace(self, settings=settings)
        texts = tuple(entry.event.text for entry in settings if isinstance(entry.event, RulebookSet))
        return replace(self, settings=settings, system=engine_for(self.began, texts))

    def system_at(self, position: Position) -> Engine:
        """With the rulebook that held there."""
        return self.with_settings([entry for entry in self.settings if entry.position < position]).system

    def read_settings(self) -> list[Entry]:
        kinds = [stored for stored, cls in self.system.decoders.classes.items() if issubclass(cls, Setting)]
        return in_order(map(self.entry, self.log.campaign_events(kinds, self.upto)))

    def calendars_set(self) -> list[Entry]:
        """Those in force."""
        return list(map(self.entry, self.log.campaign_events(self.system.versions(CalendarSet.kind), self.upto)))

    def read_calendar(self) -> Calendar:
        return self.calendar_from(self.calendars_set())

    def calendar_from(self, entries: Iterable[Entry]) -> Calendar:
        """The last to be set holds, and its date goes with it wherever a retime has moved it."""
        last = max(entries, key=lambda entry: entry.origin, default=None)
        if not (last and isinstance(last.event, CalendarSet)):
            return self.calendar.anchored(None)
        return self.calendar.anchored(Anchor(last.event.calendar, last.event.today, self.time(last.position)))

    def read_retimes(self) -> Retimes:
        return Retimes(self.retime_steps())

    def retime_steps(self) -> list[tuple[Record, Shifts]]:
        records = sorted(r for cls in get_args(Shifting) for r in self.log.ever_recorded(cls.stored_as(), self.upto))
        return [(r, event.shifts) for r in records if isinstance(event := self.event(r), Shifting)]

    def with_retimes(self, retimes: Retimes) -> Timeline:
        """For reading the log with its times as they were, or will be. The snapshots do not hold for that."""
        return replace(self, retimes=retimes, settings=in_order(map(retimes.applied, self.settings)))

    def read_clock(self, passed_over: Callable[[Record], bool] = lambda record: False) -> int:
        """The latest game time of any event in force. Usually that is a wait's, and no character need be asked."""
        latest = self._latest(CAMPAIGN, (0, ""), passed_over)
        busy = [member.who for member in self.cache.busy(self._next_second(latest), END[0]) if member.who <= self.upto]
        self.log.prefetch_latest(busy, self.upto)
        for who in busy:
            latest = self._latest(who, latest, passed_over)
        moved = [
            move.event for move in self.retimes.moves.values() if move.slot[0] >= latest[0] and not move.lost_after
        ]
        late = [record for record in self.in_force(self.log.numbered(moved)) if not passed_over(record)]
        return self.time(max([latest, *map(self.retimes.position, late)]))

    def _latest(self, who: int, so_far: Position, passed_over: Callable[[Record], bool]) -> Position:
        for record in self.log.backwards(who, self.upto):
            if record.position <= so_far:
                break
            if not (passed_over(record) or record.id in self.retimes.moves or record.is_a(*TIMELESS)):
                return record.position
        return so_far

    def _next_second(self, at: Position) -> int:
        """The earliest stored second that can hold an event with a later game time."""
        return at[0] if self.retimes.steps else at[0] + 1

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
        """As it stands, with any retime applied."""
        return self.retimes.applied(Entry(*record.position, record.origin, record.id, self.event(record)))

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
        return self.retimes.position(self.family(record.cause).current if record.cause else record)

    # The timeline.

    def pages(
        self, who: int, after: Position, until: Position, extra: Sequence[Entry] = (), quietly: bool = False
    ) -> Iterator[Page]:
        """A character's events in force, with `extra` among them. Pages start small, as most reads are short."""
        moved = map(self.entry, self._moved_between(who, after, until))
        waiting = in_order(entry for entry in [*extra, *moved] if not entry.cause)
        extra_results = [entry for entry in extra if entry.cause]
        size = 2 * STRIDE
        while True:
            rows = self.log.timeline(who, after, until, self.upto, size)
            if not (last := len(rows) < size):
                # An event's versions can share a position, and must be on one page.
                del rows[bisect_left(rows, rows[-1][:2], key=itemgetter(0, 1)) :]
                if not rows:
                    size *= 4
                    continue
            after = until if last else rows[-1][:2]
            due = [entry for entry in waiting if entry.position <= after]
            waiting = waiting[len(due) :]
            if (page := self._page(who, rows, due)).entries:
                yield Page(page.entries, page.results + extra_results)
            if last:
                return
            if size == LARGEST_PAGE and not quietly:
                self.progress("Working through the history", min(rows[-1][2], self.upto), self.upto)
            size = min(LARGEST_PAGE, 4 * size)

    def _page(self, who: int, rows: list[Any], extra: list[Entry]) -> Page:
        """Of those rows that are in force, with their present lengths, and that stand where they are stored."""
        if not (origins := [*map(itemgetter(2), rows), *(entry.origin for entry in extra)]):
            return Page([], [])
        holding, results = self.log.beside(who, min(origins), max(origins), self.upto)
        entries, retimes = self._decoded(rows, holding), self.retimes
        if retimes.named and not retimes.named.isdisjoint(map(itemgetter(3), rows)):
            kept = (entry for entry in entries if entry.id not in retimes.moves)
            entries = [retimes.applied(entry) if entry.id in retimes.lengths else entry for entry in kept]
        return Page(in_order(entries + extra) if extra else entries, self._decoded(results, {}))

    def prefetch_folds(self, starts: Mapping[int, Position]) -> None:
        """What it takes to fold these characters again from before a position, in three round trips for them all."""
        if starts and self.log.db.is_remote:
            self.cache.prefetch_before({who: min(at, self._trusted(who)) for who, at in starts.items()})
            bases = {who: self.snapshot_before(who, at) for who, at in starts.items()}
            afters = {who: base.position if base else START for who, base in bases.items()}
            self.log.prefetch_timelines(afters, self.upto, 2 * STRIDE)

    def _moved_between(self, who: int, after: Position, until: Position) -> list[Record]:
        """The events in force that a retime has moved into a part of the timeline."""
        near = [
            m.event
            for m in self.retimes.moves_of.get(who, ())
            if after[0] <= m.slot[0] <= until[0] and not m.lost_after
        ]
        return [r for r in self.in_force(self.log.numbered(near)) if after < self.retimes.position(r) <= until]

    def in_force(self, records: list[Record]) -> list[Record]:
        families = self.families(records)
        return [record for record in records if families[record.origin].holds == record.id]

    def between(self, everyone: Collection[int], after: Position, until: Position) -> list[Record]:
        """These characters' events in force on a part of the timeline, in no order."""
        stored = self.log.between(everyone, after, until, self.upto)
        unmoved = [r for r in stored if r.id not in self.retimes.moves and not r.is_a(*TIMELESS)]
        return unmoved + [record for who in everyone for record in self._moved_between(who, after, until)]

    def _decoded(self, rows: list[Any], holding: Mapping[int, int]) -> list[Entry]:
        decoders = self.system.decoders
        return [
            Entry(time, place, origin, number, decoders[kind](body))
            for time, place, origin, number, kind, body in rows
            if origin not in holding or holding[origin] == number
        ]

    def ahead(self, who: int, fold: Fold, until: Position) -> list[Entry]:
        """All that a fold would apply on its way to a position."""
        entries: list[Entry] = []
        results: dict[int, Entry] = {}
        for page in self.pages(who, fold.position, until):
            entries += page.entries
            results |= {result.id: result for result in page.results}
        return fold.weave(Page(entries, list(results.values())), until)

    def has_nothing_after(self, member: Member, at: Position) -> bool:
        """Whether the roster's own state is theirs at a position, but for the time that has passed."""
        return (member.time, member.place) <= at and member.latest < self._trusted(member.who)[0]

    def fold_to(self, member: Member, until: Position) -> Fold:
        """The character after their last event at or before a position, from the nearest snapshot."""
        if self.has_nothing_after(member, until):
            return Fold(self.shared, member.head)
        fold = Fold(self.shared, self.snapshot_before(member.who, until))
        for page in self.pages(member.who, fold.position, until):
            fold.run(fold.weave(page))
        return fold

    def snapshot_before(self, who: int, at: Position) -> Snapshot | None:
        return self.cache.before(who, min(at, self._trusted(who)))

    def _trusted(self, who: int) -> Position:
        return END if self.touched_since is None else (min(self.touched_since.get(who, END[0]), self.differs_from), "")

    def state(self, member: Member, until: Position) -> Character:
        return self.fold_to(member, until).reach(until)


def no_such_event(number: int) -> Refusal:
    return Refusal(f"There is no event #{number}.", "`log` lists the events.")


def event_number(typed: int | str) -> int:
    hint = "Give it as `log` shows it, and several with spaces between."
    return limits.whole(str(typed).strip().removeprefix("#"), "event number", hint)
