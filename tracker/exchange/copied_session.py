"""A session from a players' copy, made only of what the seal vouches for."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from tracker.campaign.answers import Line
from tracker.campaign.read.view import NEAREST
from tracker.campaign.upkeep.log_checks import LATEST_RECORDING
from tracker.errors import Refusal
from tracker.exchange.copied_times import CopiedTimes
from tracker.exchange.copyfile import ASK_AGAIN, CopiedEvent, Reader
from tracker.history.commitments import spell
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, Record
from tracker.history.told import Told
from tracker.rules import limits
from tracker.rules.clock import Anchor, Calendar
from tracker.rules.engine import Engine
from tracker.rules.events import (
    Began,
    CalendarSet,
    CharacterAdded,
    Event,
    Renamed,
    Retimed,
    RulebookSet,
    SessionEnded,
    SessionStarted,
    Switch,
    Waited,
)
from tracker.rules.registry import engine_for

# A family needs only the numbers of its records.
BLANK = Record(0, 0, 0, 0, 0, 0, "", 0, 0, 0, "", "", "", "", "", "", b"")


class CopiedSession(NamedTuple):
    number: int
    system: Engine
    calendar: Calendar
    # One for each event. A withheld one has no `event`, and the time -1 if that is withheld too.
    lines: list[Line]
    # Its end is not among the sealed events.
    open: bool
    # Something that is withheld may be a retime, or a part of one, and so may move the times.
    times_may_move: bool


class Unopened(Event, frozen=True):
    """It stands for an event that makes no sense without the inputs that are withheld."""

    kind = "withheld"

    def words(self) -> str:
        return "has an event whose inputs are withheld"


class Values(Struct):
    """The opened parts. Whoever made the copy chose them, so their types are checked like any input's."""

    command: int = 0
    who: int | None = None
    time: Annotated[int, Meta(ge=0)] = -1
    recorded: Annotated[int, Meta(ge=0, le=LATEST_RECORDING)] = 0
    author: str = ""
    note: str = ""
    reason: str = ""
    kind: str = ""
    body: dict[str, Any] | None = None
    verdict: Any = None
    check: Any = None
    terms: list[Any] = []
    pools: dict[str, Any] = {}
    inputs: list[tuple[str, Any]] = []
    changes: list[tuple[int, str, Any]] = []

    @property
    def fields(self) -> dict[str, Any]:
        return dict(self.inputs) if self.body is None else self.body


class Index:
    """Where a copy's corrections, sessions, names and waits are. It keeps nothing of an ordinary event."""

    def __init__(self, sealed: int) -> None:
        self.sealed = sealed
        # By origin, for the events that have corrections.
        self.corrected: dict[int, list[Record]] = {}
        self._origins: dict[int, int] = {}
        self._versions: set[int] = set()
        self._withholds = False
        self._kinds: dict[str, list[int]] = {
            cls.kind: []
            for cls in (
                SessionStarted,
                SessionEnded,
                CharacterAdded,
                Renamed,
                CalendarSet,
                Retimed,
                Waited,
                RulebookSet,
            )
        }

    def add(self, event: CopiedEvent, opened: Mapping[str, Any]) -> bool:
        """Returns whether it fits. A correction that named anything but an original would go unnoticed."""
        number, origin, holds = event.id, event.origin, event.holds
        kind = opened.get("kind")
        if number <= self.sealed and isinstance(kind, str) and (kind := kind.partition(".")[0]) in self._kinds:
            self._kinds[kind].append(number)
        self._withholds |= number <= self.sealed and not kind
        if origin == number:
            return holds == number
        if not 0 < origin < number or origin in self._origins:
            return False
        self._origins[number] = origin
        if holds == number:
            self._versions.add(number)
        self.corrected.setdefault(origin, [_numbers(origin, origin, origin)]).append(_numbers(number, origin, holds))
        return holds in (0, origin) or (holds in self._versions and self._origins[holds] == origin)

    def family(self, number: int, whole_copy: bool = False) -> Family:
        """As it stood at the seal, unless the unchecked events are to count too."""
        origin = self._origins.get(number, number)
        original, *later = self.corrected.get(origin) or [_numbers(origin, origin, origin)]
        return Family([original, *(record for record in later if whole_copy or record.id <= self.sealed)])

    def _originals(self, kind: str) -> list[int]:
        return [number for number in self._kinds[kind] if number not in self._origins]

    def _marks(self, kind: str) -> list[int]:
        return [number for number in self._originals(kind) if self.family(number).holds]

    def session(self, reader: Reader, number: int) -> CopiedSession:
        starts = self._marks(SessionStarted.kind)
        if not 1 <= number <= len(starts):
            hint = f"They run from 1 to {len(starts)}." if starts else "Leave out --session."
            raise Refusal(f"There is no session {number} up to this seal.", f"{hint} A later seal may cover more.")
        first, last = starts[number - 1], [*starts, self.sealed + 1][number] - 1
        end = next((one for one in self._marks(SessionEnded.kind) if first < one <= last), None)
        numbers = range(first, (end or last) + 1)
        naming = [*self._kinds[CharacterAdded.kind], *self._kinds[Renamed.kind]]
        dating = sorted(
            (n for n in self._kinds[CalendarSet.kind] if self.family(n).holds == n),
            key=lambda n: self._origins.get(n, n),
        )[-1:]
        retimes = self._originals(Retimed.kind)
        waits = self._originals(Waited.kind) if retimes else []
        texts = [n for n in self._kinds[RulebookSet.kind] if self.family(n).holds == n]
        try:
            found = self._read(reader, {1, *numbers, *naming, *dating, *retimes, *waits, *texts})
            named = (found[number].fields.get("event") for number in retimes)
            found |= self._read(reader, {number for number in named if isinstance(number, int)})
            began = msgspec.convert(found[1].fields, Began)
            texts.sort(key=lambda n: (found[n].time, self._origins.get(n, n)))
            later = tuple(msgspec.convert(found[n].fields, RulebookSet).text for n in texts)
            maker = LineMaker(self, engine_for(began, later), found, naming)
            times = CopiedTimes(retimes, waits, maker.plain, self.family)
            lines, set_by = ([maker.line(number, times) for number in some] for some in (numbers, dating))
            calendar = _calendar(began, *set_by)
        except msgspec.DecodeError as error:
            cause = f"{reader.file} matches the seal, but what it opens cannot be shown ({error})."
            raise Refusal(cause, ASK_AGAIN) from None
        is_open = not end and number == len(starts)
        return CopiedSession(number, maker.system, calendar, lines, is_open, self._withholds or times.inferred)

    def _read(self, reader: Reader, numbers: set[int]) -> dict[int, Values]:
        """These events, with all their versions."""
        wanted = numbers | {version for number in numbers for version in self.family(number).versions}
        return {event.id: msgspec.convert(event.opened, Values) for event in (reader.events(wanted) if wanted else ())}


def _calendar(began: Began, set_by: Line | None = None) -> Calendar:
    if set_by and isinstance(set_by.event, CalendarSet):
        return Calendar(began.start, Anchor(set_by.event.calendar, set_by.event.today, max(0, set_by.time)))
    return Calendar(began.start)


def _numbers(number: int, origin: int, holds: int) -> Record:
    return BLANK._replace(id=number, origin=origin, holds=holds)


class LineMaker:
    def __init__(self, index: Index, system: Engine, found: Mapping[int, Values], naming: list[int]) -> None:
        self.index, self.system, self.found = index, system, found
        # The latest name in force wins, and any name is better than none.
        ranked = sorted(naming, key=lambda number: ((f := index.family(number)).holds == number, f.current.origin))
        self._names = {found[n].who: str(name) for n in ranked if (name := found[n].fields.get("name"))}

    def name(self, who: int | None) -> str:
        return self._names.get(who, f"Character #{who}") if who else ""

    def line(self, number: int, times: CopiedTimes) -> Line:
        line, family = self.plain(number), self.index.family(number)
        line.time = times.time(line.time)
        if isinstance(line.event, Waited) and (seconds := times.length(line.command)) != line.event.seconds:
            line.retimed = seconds
        subject = line.event.event if isinstance(line.event, Switch) else family.replaces.get(number)
        if line.event and subject in family.versions and (earlier := self.plain(subject)).event:
            line.subject = earlier
        if number in family.versions:
            line.corrections = [other.id for other in family.around(number, 0, NEAREST)]
        return line

    def _event(self, values: Values) -> Event:
        if not values.kind:
            return Unopened()
        try:
            event: Event = self.system.decoders[values.kind](spell(values.fields).decode())
        except msgspec.ValidationError:
            if values.body is None:
                return Unopened()
            raise
        try:
            self.system.validate(event)
        except Refusal as refusal:
            raise msgspec.ValidationError(refusal.message.rstrip(".")) from None
        return event

    def plain(self, number: int) -> Line:
        values, family = self.found[number], self.index.family(number)
        told = _told(values)
        return Line(
            id=number,
            command=values.command,
            origin=family.current.origin,
            who=values.who or CAMPAIGN,
            name=self.name(values.who),
            time=min(values.time, limits.CLOCK),
            event=None if values.who is None else self._event(values),
            told=told,
            now=[(self.name(change.who), change) for change in told.now],
            note=values.note,
            reason=values.reason,
            author=values.author,
            recorded=values.recorded,
            standing=family.standing(number),
        )


def _told(values: Values) -> Told:
    own: dict[str, Any] = {"c": values.check or (values.verdict and [None, values.verdict, 0])}
    now: list[dict[str, Any]] = []
    # A set keeps no order, so the items are put in one.
    for who, key, value in sorted(values.changes, key=lambda item: (item[0], spell(item))):
        if who and (not now or now[-1]["w"] != who or (key == "p" and key in now[-1])):
            now.append({"w": who})
        change = now[-1] if who else own
        if key == "o":
            roll, more = msgspec.convert(value, tuple[str, int])
            change.setdefault(key, {})[roll] = (0, more)
        elif key in ("g", "l", "on", "off", "a"):
            change.setdefault(key, []).append(value)
        elif key in ("p", "stays", "idle", "past", "clock", "best", "bonus"):
            change[key] = value
    told = msgspec.convert(own | {"r": values.terms, "p": values.pools, "now": now}, Told)
    told.clock = told.clock and max(0, min(told.clock, limits.CLOCK))
    return told
