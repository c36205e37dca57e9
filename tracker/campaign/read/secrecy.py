"""Which events and characters the players may know of. It is judged as things stand now, even for a past view."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from tracker.campaign.state.timeline import Timeline
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, END, Entry, Position, Record
from tracker.history.told import Audience, decode_told
from tracker.rules.character import SECRET
from tracker.rules.events import (
    CharacterAdded,
    ConditionAdded,
    DisputeClosed,
    DisputeOpened,
    Event,
    Retimed,
    RuleSet,
    Settled,
    SheetEdited,
    Switch,
    Waited,
)
from tracker.rules.pool_events import OnAPool, PoolAdded
from tracker.rules.pools import defined_by
from tracker.rules.repeat_events import Repeated
from tracker.rules.turns import RoundBegun, RoundEnded, TurnsJoined

# Releases 1.0.0 and 2.0.0 copied a command's note to these events, if it recorded them beside someone's own.
GIVEN_COPIES = (Waited, RoundBegun, RoundEnded, TurnsJoined, ConditionAdded)


class Secrecy:
    def __init__(self, timeline: Timeline, plays: Audience = ()) -> None:
        """For a seat that `plays` some characters, what is private to any of them is no secret."""
        self.timeline, self.plays = timeline, plays
        # It has let a private event through. Until then its answers are those that every player gets.
        self.confided = False
        self._records: dict[int, Record] = {}
        self._families: dict[int, Family] = {}
        # By origin: the numbers of the hidden versions, undos and redos.
        self._hidden: dict[int, set[int]] = {}
        # By command: whether its reason is hidden, and whether its note has an owner.
        self._commands: dict[int, bool] = {}
        self._noted: dict[int, bool] = {}
        self._changed: dict[int, tuple[int, Position]] = {}

    def learn(self, numbers: Iterable[int]) -> None:
        """Loads the events that will be asked about, in few queries."""
        if wanted := {number for number in numbers if number > 0 and number not in self._records}:
            self.families(self.timeline.log.numbered(wanted))

    def families(self, records: Iterable[Record]) -> Mapping[int, Family]:
        """By origin, for these events and all others that it has learnt."""
        for origin, family in self.timeline.families(r for r in records if r.id not in self._records).items():
            self._families[origin] = family
            for record in family.records:
                self._records[record.id] = record
        return self._families

    def family(self, number: int) -> Family:
        if number not in self._records:
            self.learn([number])
        return self._families[self._records[number].origin]

    def hides(self, number: int) -> bool:
        """Whether one version of an event, or an undo or a redo, is hidden."""
        return bool(number) and number in self._hidden_in(self.family(number))

    def doubtful(self, who: int, entries: list[Entry]) -> set[int]:
        """Of the entries of a character whom the players know, loads those that may be hidden, and names them.

        Any other is an original that is in force, was recorded in the open and follows from nothing.
        """
        numbers = [entry.id for entry in entries]
        found = set(self.timeline.log.secret_numbers(who, min(numbers), max(numbers))) if entries else set()
        found |= {entry.id for entry in entries if entry.origin < entry.id or self._may_follow(entry.event)}
        self.learn(found)
        return found

    def hides_event(self, origin: int, as_of: int = END[0]) -> bool:
        """Whether the version that is in force is hidden, or the one that was in force at an earlier event."""
        if origin <= 0:
            return origin == SECRET
        family = self.family(origin)
        holds = family.holds
        if family.records[-1].id > as_of:
            holds = next((record.holds for record in reversed(family.records) if record.id <= as_of), 0)
        return self.hides(holds or origin)

    def hides_pool(self, source: int) -> bool:
        """Whether an own pool is secret in itself, and not only as an NPC's."""
        family = self.family(source)
        return family.holds in family.secret or (not self.hides_event(family.current.who) and self.hides_event(source))

    def hides_tag(self, tag: str, source: int) -> bool:
        """As in Status.secrets. A name that only a secret version of a pool gave stays hidden when that is undone."""
        if self.hides_event(source) or not self.hides_part(source):
            return self.hides_event(source)
        if not isinstance(event := self.timeline.event(self.family(source).current), PoolAdded):
            return False
        return tag not in (f"pool:{event.name}", *(f"state:{state.name}" for state in defined_by(event)[1]))

    def hides_part(self, origin: int) -> bool:
        """Whether any version is hidden. What the table was told may have drawn on any of them."""
        return origin == SECRET or bool(origin and self._hidden_in(self.family(origin)))

    def hides_reason(self, record: Record) -> bool:
        """One reason serves a whole correction, and may be about any part of it that is hidden."""
        if record.command not in self._commands:
            records = self.timeline.log.command(record.command, self.timeline.upto)
            self.learn(other.id for other in records)
            about = [other.origin for other in records]
            for event in map(self.timeline.event, [self.family(origin).current for origin in about]):
                if isinstance(event, Retimed):
                    about.extend(event.shifts.lengths)
            self._commands[record.command] = any(map(self.hides_part, about))
        return self._commands[record.command]

    def hides_note(self, version: Record) -> bool:
        """A copy is always hidden. Whoever may see the event that the note belongs to reads it there."""
        first = self.family(version.id).records[0]
        if not (first.is_a(*GIVEN_COPIES) and first.note == version.note):
            return False
        if first.command not in self._noted:
            records = self.timeline.log.command(first.command, self.timeline.upto)
            self._noted[first.command] = not all(record.is_a(*GIVEN_COPIES) for record in records)
        return self._noted[first.command]

    def _hidden_in(self, family: Family) -> set[int]:
        origin = family.records[0].id
        if origin not in self._hidden:
            # An amendment can make an event draw on a later one, which may draw on it in turn.
            self._hidden[origin] = {record.id for record in family.records}
            hidden = family.hidden(self._is_covert, self._same_event)
            if any(map(self._follows_from_secret, family.versions.values())):
                hidden = set(family.versions)
            for record in family.records:
                if isinstance(event := self.timeline.event(record), Switch):
                    if event.event in hidden:
                        hidden.add(record.id)
                elif not event.for_players():
                    hidden.add(record.id)
            self._hidden[origin] = hidden
        return self._hidden[origin]

    def _is_covert(self, version: Record) -> bool:
        if version.is_secret_from(self.plays):
            return True
        if version.secret:
            self.confided = True
        if isinstance(event := self.timeline.event(version), CharacterAdded):
            return event.npc
        return self.hides_event(version.who)

    def _same_event(self, one: Record, other: Record) -> bool:
        def plain(event: Event) -> Event:
            return replace(event, npc=False) if isinstance(event, CharacterAdded) else event

        return plain(self.timeline.event(one)) == plain(self.timeline.event(other))

    def _may_follow(self, event: Event) -> bool:
        """Whether it is as secret as an earlier event that it follows from."""
        return event.ending or isinstance(event, Settled) or self.timeline.system.may_be_secret(event)

    def _follows_from_secret(self, version: Record) -> bool:
        event = self.timeline.event(version)
        if isinstance(event, Retimed):
            return self.hides_event(event.event)
        if isinstance(event, DisputeOpened):
            return self.hides(event.event)
        if isinstance(event, DisputeClosed):
            return self.hides_event(event.dispute)
        if not self._may_follow(event):
            return False
        # It has the name that its condition had then.
        if isinstance(event, Repeated) and self.hides_part(event.condition):
            return True
        told = decode_told(version.told)
        if isinstance(event, OnAPool):
            if (tag := f"pool:{event.pool}") in self.timeline.system.secret_tags or self.hides_tag(tag, told.about):
                return True
        elif self.hides_event(told.about):
            return True
        if not (event.ending or isinstance(event, Settled | ConditionAdded | PoolAdded)):
            return False
        # What an event ended, or the rest that a daily roll fell in, is known only from what the table was told.
        remarks = (reason for reason in told.reasons if reason.value is None)
        sources = [source for remark in remarks for source in remark.sources]
        # An ending names what it ends, in the words of whichever version that had then.
        hides = self.hides_part if event.ending else self.hides_event
        return self.hides_event(version.cause) or any(map(hides, sources))

    def may_show_in_arithmetic(self, record: Record) -> bool:
        """Whether a hidden sheet or house rule may stand behind an event's numbers, though it names neither."""
        return self.hides_part(record.who) or any(
            record.id > number or self.timeline.applies_at(record) >= position
            for number, position in (self._first_secret(record.who, SheetEdited), self._first_secret(CAMPAIGN, RuleSet))
            if position < END
        )

    def hides_sheet(self, who: int) -> bool:
        """Whether any of a character's sheet was given in secret."""
        return self.hides_part(who) or self._first_secret(who, SheetEdited)[1] < END

    def _first_secret(self, who: int, kind: type[Event]) -> tuple[int, Position]:
        """The earliest number, and the earliest position, that any version of a hidden event of this kind has had."""
        if who not in self._changed:
            found = self.timeline.log.secrets(who, self.timeline.system.versions(kind.kind))
            self.learn(record.id for record in found)
            origins = {record.origin for record in found if self.hides_part(record.origin)}
            versions = [version for origin in origins for version in self.family(origin).versions.values()]
            self._changed[who] = (
                min(origins, default=0),
                min(map(self.timeline.retimes.position, versions), default=END),
            )
        return self._changed[who]
