"""The GM's view of the log: records made into lines, with names and with what has become of each since."""

import copy
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Self

from msgspec.structs import replace

from tracker.campaign.answers import Line
from tracker.campaign.state.timeline import Timeline
from tracker.history.family import Family
from tracker.history.ledger import LedgerRow
from tracker.history.record import CAMPAIGN, Entry, Position, Record, Seal
from tracker.history.told import Audience, Told, decode_told
from tracker.rules.character import Character, Pool, Sheet, Status
from tracker.rules.events import Event, Lasting, Switch, Waited
from tracker.store.cache import Member

# A line names at most this many of the corrections after it.
NEAREST = 20
# One thing that a card says of a character: ("state", "dead") or ("condition", "blessed").
Tag = tuple[str, str]


def name_pattern(pattern: str) -> Callable[[str], bool]:
    """Tells whether a folded name fits a pattern, in which `*` stands for anything."""
    expression = re.compile(".*".join(map(re.escape, pattern.split("*", 4))))
    return lambda name: expression.fullmatch(name) is not None


class View:
    for_players = False
    # For a seat's view: the characters that it plays.
    plays: Audience = ()

    def __init__(self, timeline: Timeline, members: Mapping[int, Member] | None = None) -> None:
        # A view of the past still says what has become of each event by now.
        self.timeline = self.present = timeline
        self.members = dict(members or {})
        # By origin: the events that called for the results in hand.
        self.causes: Mapping[int, Family] = {}
        # By event: what the table was told, and the line that it made. See `remember_lines`.
        self._made: dict[int, tuple[Told, Line]] | None = None

    def looking_at(self, timeline: Timeline) -> Self:
        """The same view of an earlier timeline."""
        view = copy.copy(self)
        view.timeline = timeline
        return view

    def remember_lines(self) -> None:
        """For a reader that goes over the same events several times, all as of one event of the log."""
        self._made = {}

    def families(self, records: list[Record]) -> Mapping[int, Family]:
        """By origin, for at least these events."""
        return self.timeline.families(records)

    def meet(self, numbers: Iterable[int]) -> None:
        """Loads the members that will be asked about, in one query."""
        wanted = set(numbers) - self.members.keys() - {CAMPAIGN}
        self.members |= {member.who: member for member in self.timeline.cache.members(wanted)}

    def expect(self, members: list[Member]) -> None:
        """Loads whatever it takes to show these characters, in few queries."""

    def member(self, who: int) -> Member:
        if who not in self.members:
            self.meet([who])
        return self.members[who]

    def knows_sheet(self, who: int) -> bool:
        return True

    def name(self, who: int) -> str:
        return self.member(who).name if who else ""

    def known_as(self, member: Member, shown: Character) -> Member:
        """Under the name that this view has for them, so that no message can give another."""
        return member

    def named(self, pattern: str) -> list[Member]:
        return self.timeline.cache.named(pattern)

    def seal(self, number: int | None = None) -> str:
        """The seal that this view gives, at an event or by default at the last."""
        return str(Seal.of(number, self.timeline.record(number).hash)) if number else self.timeline.seal

    def is_secret(self, number: int) -> bool:
        """Whether this view must hide that version of an event."""
        return False

    def is_private(self, number: int) -> bool:
        """Whether this is a seat's view, and shows a version that the players in general are not shown."""
        return False

    def shows(self, origin: int) -> bool:
        """Whether the event behind some part of a state may be known, as it stood for this view."""
        return True

    def sees(self, member: Member) -> bool:
        return True

    def state(self, who: int, state: Character) -> Character:
        """A character as this view shows them."""
        return state

    def pools(self, state: Character) -> dict[str, Pool]:
        """Of a character as the fold has them, like the two below."""
        return self.timeline.system.pools(state)

    def levels(self, state: Character) -> dict[str, int]:
        return self.timeline.system.levels(state)

    def pool_states(self, state: Character) -> list[str]:
        return self.timeline.system.pool_states(state)

    def has_retired(self, state: Character) -> bool:
        return state.retired

    def unseen_retirees(self, at: Position) -> dict[int, Status]:
        """The player characters who had retired by then, and whom this view shows in play all the same."""
        return {}

    def sheet(self, who: int, shown: Character) -> Sheet:
        """Of a character as this view shows them."""
        return self.timeline.system.sheet(shown)

    def open_tags(self, state: Character) -> set[Tag]:
        """For a view that hides some: the states and conditions that open events gave."""
        return set()

    def glance(self, who: int, status: Status, open_tags: Collection[Tag] = ()) -> Status:
        """A status as a replay shows it."""
        return status

    def rows(self, rows: list[LedgerRow]) -> list[LedgerRow]:
        return rows

    def events(self, who: int, entries: list[Entry]) -> list[Event | None]:
        """One for each of a character's entries, or None where the view leaves it out."""
        return [entry.event for entry in entries]

    def event_forms(self, event: Event) -> list[Event]:
        """Each form in which this view might show an event, whatever else the log holds."""
        return [event]

    def line_forms(self, line: Line) -> list[Line]:
        """Likewise for a line that has only an event and what the table was told."""
        return [replace(line, now=[(self.name(change.who), change) for change in line.told.now])]

    def lines(self, records: list[Record], told: Mapping[int, Told] | None = None) -> list[Line | None]:
        """One for each record, or None where the view leaves it out. `told` stands in for what the table was told."""
        families = self.families(records)
        tolds = [
            told[record.id] if told else decode_told(record.told)
            for record in self.timeline.counting("Reading", records)
        ]
        self.meet([record.who for record in records] + [change.who for one in tolds for change in one.now])
        if not self.for_players and (causes := {record.cause for record in records if record.cause}):
            self.causes = self.timeline.families(self.timeline.log.numbered(causes))
        make = self.line if self._made is None else self._line_once
        return [
            make(record, families[record.origin], one)
            for record, one in zip(self.timeline.counting("Reading", records), tolds, strict=True)
        ]

    def _line_once(self, record: Record, family: Family, told: Told) -> Line | None:
        assert self._made is not None
        was_told, line = self._made.get(record.id, (None, None))
        if not (line and was_told == told and line.time == self.timeline.retimes.time(record)):
            line = self.line(record, family, told)
            # A corrected replay changes a retimed line, and a subject has a time of its own.
            if line and not line.retimed and not line.subject:
                self._made[record.id] = told, line
        return line

    def line(self, record: Record, family: Family, told: Told) -> Line | None:
        return self.full_line(record, family, told)

    def full_line(self, record: Record, family: Family, told: Told) -> Line:
        line = self._plain_line(record, family, told)
        if len(family.records) > 1:
            event = line.event
            subject = event.event if isinstance(event, Switch) else family.replaces.get(record.id)
            if subject:
                line.subject = self._plain_line(family.versions[subject], family, Told())
            if record.is_version:
                line.corrections = [other.id for other in family.around(record.id, 0, NEAREST)]
        return line

    def _plain_line(self, record: Record, family: Family, told: Told) -> Line:
        audience = self._marked_for(record if record.is_version else family.current, family)
        return Line(
            id=record.id,
            command=record.command,
            origin=record.origin,
            who=record.who,
            name=self.name(record.who),
            time=self.timeline.retimes.time(record),
            event=self.timeline.event(record),
            told=told,
            now=[(self.name(change.who), change) for change in told.now],
            note=record.note,
            reason=record.reason,
            author=record.author,
            recorded=record.recorded,
            secret=audience is not None,
            private=bool(audience),
            audience=list(map(self.name, audience)) if audience else [],
            standing=family.standing(record.id),
            retimed=self._retimed(record),
        )

    def _marked_for(self, version: Record, family: Family) -> Audience | None:
        """Who is shown a secret event, or None for an open one. A result is as secret as what called for it."""
        # An imported log may name any cause, so only an earlier one is followed.
        while version.id not in family.secret and 0 < version.cause < version.origin:
            family = self.causes.get(version.cause) or self.timeline.family(version.cause)
            version = family.current
        return family.audience(version.id) if version.id in family.secret else None

    def _retimed(self, record: Record) -> int | None:
        if (seconds := self.present.retimes.lengths.get(record.id)) is None:
            return None
        event = self.timeline.event(record)
        return seconds if isinstance(event, Lasting | Waited) and seconds != event.seconds else None
