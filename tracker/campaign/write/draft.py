"""A command's events, numbered and placed, before anything is worked out or written."""

import getpass
import os
import time
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tracker.campaign.options import Id
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import FIRST, LAST, Entry, Position, Record, at_slot, in_order, place, slot_of, within_slot
from tracker.history.told import Audience, Told, spell_private
from tracker.rules import limits
from tracker.rules.clock import Calendar
from tracker.rules.events import (
    TIMELESS,
    CalendarSet,
    CharacterAdded,
    EditionBegun,
    Event,
    Redone,
    RetimeRedone,
    RetimeUndone,
    SessionStarted,
    Setting,
    Settled,
    Shifting,
    Shifts,
    Undone,
)
from tracker.rules.hints import Notice, hint
from tracker.store.cache import Member

encode = msgspec.json.Encoder().encode


def author(by: str | None) -> str:
    name = by or os.environ.get("TRACKER_USER")
    if not name:
        try:
            name = getpass.getuser()
        except KeyError, OSError:
            name = ""
    if not (name := limits.name(name, "author's name")):
        raise Refusal("There is no name to record this under.", "Give --by NAME, or set TRACKER_USER.")
    return name


class Moment(NamedTuple):
    """Where new events go: at a stored second, after all that begins with a place."""

    time: int
    prefix: str = ""
    backdated: bool = False

    @property
    def position(self) -> Position:
        return self.time, self.prefix + LAST


def moment_at(timeline: Timeline, time: int, backdated: bool = False) -> Moment:
    if time > limits.CLOCK:
        raise Refusal("A campaign holds 1,000 game years.", "Start a new one.")
    return Moment(*at_slot(timeline.retimes.timescale.last(time), ""), backdated)


def moment(timeline: Timeline, at: str | int | None, after: Id | None) -> Moment:
    if at is not None and after is not None:
        raise Refusal("--at and --after each give a place.", "Use one of them.")
    if at is not None:
        return moment_at(timeline, timeline.calendar.parse(at, timeline.clock), True)
    if after is None:
        return moment_at(timeline, timeline.clock)
    number = event_number(after)
    family = timeline.family(number)
    if number not in family.versions or family.current.is_a(*TIMELESS):
        what = "a change of edition" if family.current.is_a(EditionBegun) else "a correction"
        raise Refusal(f"#{number} is {what}, and has no place in the story.", "Name an event that has one.")
    position = _end_of_its_command(timeline, family)
    where = within_slot(position[1])
    if where.count(".") >= limits.NESTING:
        raise Refusal(f"#{number} is the last of {limits.NESTING} events each put after another.", "Name the first.")
    # What follows a daily roll follows all the rolls of its second.
    prefix = f"{FIRST}.99999999." if where.startswith(FIRST) and "99999999" not in where else f"{where}."
    timeline.calendar.parse(timeline.time(position), timeline.clock)
    return Moment(*at_slot(slot_of(position), prefix), True)


def _end_of_its_command(timeline: Timeline, family: Family) -> Position:
    """A command has an event for each character, and what comes after one of them comes after them all."""
    first, position = family.records[0], timeline.applies_at(family.current)
    if not first.who or first.is_a(Settled) or position != timeline.retimes.position(first):
        return position
    together = timeline.log.command(first.command, timeline.upto)
    return max(timeline.retimes.position(record) for record in together if record.who)


def redo_hint(timeline: Timeline, family: Family, number: int) -> str:
    """A version comes back only over the one that it replaced, which may be undone too. So may its character."""
    numbers = [number]
    while (earlier := family.replaces.get(numbers[0], 0)) and earlier not in family.lineage:
        numbers.insert(0, earlier)
    if earlier != family.holds:
        return f"The amendment #{family.holds} stands in its place."
    if (who := family.versions[number].who) and who not in family.versions and not timeline.family(who).holds:
        numbers.insert(0, who)
    return hint(("redo", *numbers), " brings it back.")


class Draft:
    def __init__(
        self,
        timeline: Timeline,
        by: str | None,
        note: str = "",
        secret: bool = False,
        reason: str = "",
        audience: Audience = (),
    ) -> None:
        self.timeline = timeline
        self.author, self.secret, self.audience = author(by), secret or bool(audience), audience
        self.note, self.reason = limits.text(note, "note"), limits.text(reason, "reason")
        self.recorded = time.time_ns() // 1_000_000
        # Without their hashes, or any more of what the table is told than the audience.
        self.records: list[Record] = []
        self.events: dict[int, Event] = {}
        # By character: the number of the last of those that is theirs.
        self.last_of: dict[int, int] = {}
        self.families: dict[int, Family] = {}
        # The events that come into force and go out of it, and those that may still be refused.
        self.added: dict[int, Record] = {}
        self.dropped: dict[int, Record] = {}
        self.judged: set[int] = set()
        # As the command leaves them.
        self.retimes = timeline.retimes
        # The members that have been read already, as they are before the command.
        self.members: dict[int, Member] = {}
        self.notices: list[str] = []
        # Notices that characters share, each with one character's name.
        self.shared_notices: list[tuple[Notice, str]] = []

    @property
    def next(self) -> int:
        return self.timeline.upto + len(self.records) + 1

    @property
    def first(self) -> Event:
        return self.events[self.records[0].id]

    def entry(self, record: Record) -> Entry:
        event = self.events.get(record.id) or self.timeline.event(record)
        return self.retimes.applied(Entry(*record.position, record.origin, record.id, event))

    def is_setting(self, record: Record) -> bool:
        return not record.who and issubclass(self.timeline.system.decoders.classes[record.kind], Setting)

    def session_starts(self) -> list[Record]:
        """Those that come into force, or go out of it."""
        return [r for r in (*self.added.values(), *self.dropped.values()) if not r.who and r.is_a(SessionStarted)]

    def rules_after(self) -> Timeline:
        """With the rules and the retimes that the draft leaves. Its log is still the one before the draft."""
        timeline = self.timeline
        added = [self.entry(record) for record in self.added.values() if self.is_setting(record)]
        if added or any(entry.id in self.dropped for entry in timeline.settings):
            kept = [entry for entry in timeline.settings if entry.id not in self.dropped]
            timeline = timeline.with_settings(in_order(kept + added))
        if starts := self.session_starts():
            timeline = replace(
                timeline, new_starts={r.id: self.entry(r) if r.id in self.added else None for r in starts}
            )
        return timeline if self.retimes is timeline.retimes else timeline.with_retimes(self.retimes)

    def calendar_after(self, after: Timeline) -> Calendar:
        """`after` is from `rules_after`."""
        retimed = after.calendar.anchor and after.retimes is not self.timeline.retimes
        if not (
            retimed or any(r.is_a(CalendarSet) for r in [*self.added.values(), *self.dropped.values()] if not r.who)
        ):
            return after.calendar
        kept = [entry for entry in after.calendars_set() if entry.id not in self.dropped]
        return after.calendar_from(kept + [self.entry(r) for r in self.added.values() if r.is_a(CalendarSet)])

    def latest(self, family: Family) -> Family:
        """As this command has left it so far, since one command can correct an event twice."""
        return self.families.get(family.current.origin, family)

    def add(self, who: int, event: Event, at: Moment, acts: bool = True, only_for: Audience | None = None) -> None:
        """The note belongs to whoever acts. What only follows from that may be open while the act is not.

        With `only_for` it is secret from all but those, whatever the command's own options say.
        """
        number = self.next
        who = number if isinstance(event, CharacterAdded) else who
        position, note = (at.time, place(at.prefix, number)), self.note if acts else ""
        if only_for is None and self.secret:
            only_for = self.audience
        record = self._append(event, number, number, who, position, note, only_for)
        self.families[number] = Family([record])
        self.added[number] = record
        self.judged.add(number)

    def amend(
        self,
        family: Family,
        event: Event,
        who: int,
        at: Position,
        note: str,
        only_for: Audience | None,
        judge: bool = False,
    ) -> None:
        record = self._append(event, family.current.origin, self.next, who, at, note, only_for)
        self._correct(family, record)
        if judge:
            self.judged.add(record.id)

    def undo(self, family: Family, shifts: Shifts | None = None) -> None:
        """Takes back the version in force."""
        family = self.latest(family)
        event = Undone(family.holds) if shifts is None else RetimeUndone(family.holds, shifts)
        self._switch(family, event, family.current, family.replaces.get(family.holds, 0))

    def redo(self, family: Family, number: int, shifts: Shifts | None = None) -> None:
        event = Redone(number) if shifts is None else RetimeRedone(number, shifts)
        self._switch(family, event, family.versions[number], number)

    def repeat(self, record: Record) -> None:
        """Takes in an event as it was recorded, to work out again what its command did."""
        self._keep(record, self.timeline.event(record))
        if record.origin == record.id:
            self.added[record.id] = record
        else:
            self._correct(self.timeline.family(record.origin), record)

    def _switch(self, family: Family, event: Event, version: Record, holds: int) -> None:
        at = self.retimes.position(version)
        self._correct(family, self._append(event, version.origin, holds, version.who, at, "", None))

    def _correct(self, family: Family, record: Record) -> None:
        family = self.latest(family)
        after = self.families[record.origin] = Family([*family.records, record])
        if family.holds and not self.added.pop(family.holds, None):
            self.dropped[family.holds] = family.current
        if after.holds and not self.dropped.pop(after.holds, None):
            self.added[after.holds] = after.current

    def _append(
        self, event: Event, origin: int, holds: int, who: int, at: Position, note: str, only_for: Audience | None
    ) -> Record:
        number, secret = self.next, only_for is not None
        if secret and event.shows:
            word = "private" if only_for else "secret"
            raise Refusal(f"`{event.command()}` cannot be {word}: {event.shows}.", f"Leave out --{word}.")
        if number > limits.EVENTS - 2 * limits.ROLLS:
            raise Refusal("A campaign holds 99 million events.", "Start a new one.")
        cause = event.cause if isinstance(event, Settled) else 0
        said = self.recorded, self.author, note, self.reason, event.stored_as(), encode(event).decode()
        told = spell_private(Told(), only_for) if only_for else ""
        record = Record._make(
            (number, self.timeline.upto + 1, origin, holds, who, *at, cause, int(secret), *said, told, b"")
        )
        self._keep(record, event)
        self.events[number] = event
        return record

    def _keep(self, record: Record, event: Event) -> None:
        self.records.append(record)
        self.last_of[record.who] = record.id
        if isinstance(event, Shifting):
            self.retimes = self.retimes.followed_by(record, event.shifts)
