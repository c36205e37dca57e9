"""The players' view: the one filter, applied to the data before anything is worded.

It leaves out NPCs, and secret events whole, with the conditions that they add, the rolls that they cause and their
corrections. Pools stay true. Secrecy is always judged as it stands now, even when the reader looks at the past.
"""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from tracker.campaign.answers import Line
from tracker.campaign.books import Books
from tracker.campaign.view import View
from tracker.history.family import Family
from tracker.history.ledger import Row
from tracker.history.record import END, START, Record
from tracker.history.told import Change, Told, decode_told
from tracker.rules.character import Character, Status
from tracker.rules.events import (
    CharacterAdded,
    Renamed,
    Retimed,
    SessionMark,
    Settled,
    SheetEdited,
    Switch,
)
from tracker.rules.limits import folded
from tracker.rules.system import ACTIVITIES
from tracker.rules.trace import Check
from tracker.store.cache import Member


class PlayersView(View):
    def __init__(self, books: Books) -> None:
        super().__init__(books)
        self._present = books
        self._marks = {*ACTIVITIES, *books.system.removable}
        self._secret: dict[int, bool] = {0: False}
        self._names: dict[int, str] = {}
        self._commands: dict[int, bool] = {}
        self._edited: dict[int, int] = {}

    def is_secret(self, number: int) -> bool:
        if number not in self._secret:
            self._learn([number])
        return self._secret[number]

    def _learn(self, numbers: Iterable[int]) -> None:
        records = self._present.log.numbered(set(numbers) - self._secret.keys())
        families = self._present.families(records)
        for record in records:
            self._secret[record.id] = self._hides(record, families[record.origin])

    def _hides(self, record: Record, family: Family) -> bool:
        if not record.is_version:
            event = self.books.event(record)
            assert isinstance(event, Switch)
            record = family.versions[event.event]
        if family.is_secret(record.id) or self.is_secret(record.cause):
            return True
        if isinstance(event := self.books.event(record), Retimed):
            return self.is_secret(event.event) or not self._sees(self.books.record(event.event).who)
        # What an event ended, or the rest that a daily roll fell in, is known only from what the table was told.
        event = self.books.event(record)
        if not (event.ending or isinstance(event, Settled)):
            return False
        tolds = (decode_told(version.told) for version in family.versions.values())
        return any(self.is_secret(source) for told in tolds for reason in told.reasons for source in reason.sources)

    def _wholly_shown(self, command: int) -> bool:
        """One reason serves a whole correction, and may be about its hidden part."""
        if command not in self._commands:
            records = self._present.log.command(command, self._present.upto)
            self._learn(record.id for record in records)
            self._commands[command] = all(self._sees(r.who) and not self.is_secret(r.id) for r in records)
        return self._commands[command]

    def _sees(self, who: int) -> bool:
        return not who or self.sees(self.member(who))

    def sees(self, member: Member) -> bool:
        return not member.npc and not self.is_secret(member.who)

    def _secrets(self, who: int, kind: type[Renamed | SheetEdited]) -> list[Record]:
        return [
            record
            for record in self.books.log.secrets(who, self.books.system.versions(kind.kind))
            if self.is_secret(record.id)
        ]

    def name(self, who: int) -> str:
        if who not in self._names:
            self._names[who] = super().name(who)
            if who and self._secrets(who, Renamed):
                for page in self._present.pages(who, START, END):
                    for entry in page.entries:
                        if isinstance(entry.event, CharacterAdded | Renamed) and not self.is_secret(entry.id):
                            self._names[who] = entry.event.name
        return self._names[who]

    def named(self, pattern: str) -> list[Member]:
        fits = re.compile(".*".join(map(re.escape, pattern.split("*", 4)))).fullmatch
        seen = ((member, self.name(member.who)) for member in self.books.cache.party() if self.sees(member))
        return [member._replace(name=name, folded=folded(name)) for member, name in seen if fits(folded(name))]

    def state(self, who: int, state: Character) -> Character:
        state.conditions = {key: held for key, held in state.conditions.items() if not self.is_secret(held.source)}
        state.marks = {mark: source for mark, source in state.marks.items() if not self.is_secret(source)}
        self._learn(owed.cause or owed.rest for owed in state.owed)
        state.owed = [owed for owed in state.owed if not self.is_secret(owed.cause or owed.rest)]
        if self._secrets(who, Renamed):
            state.name = self.name(who)
        return state

    def glance(self, who: int, status: Status) -> Status:
        return replace(status, name=self.name(who), states=self._shown(status.states), conditions=[], owed={})

    def _shown(self, states: list[str]) -> list[str]:
        """The states that follow from the pools, and so give nothing away."""
        return [state for state in states if state not in self._marks]

    def _bare(self, who: int, change: Change) -> Change:
        return Change(who, change.pools, self._shown(change.gained), self._shown(change.lost))

    def rows(self, rows: list[Row]) -> list[Row]:
        self._learn(row.event for row in rows if row.event)
        return [replace(row, event=None, cause="") if self.is_secret(row.event or 0) else row for row in rows]

    def lines(self, records: list[Record], told: Mapping[int, Told] | None = None) -> list[Line | None]:
        self._learn(record.id for record in records)
        return super().lines(records, told)

    def line(self, record: Record, family: Family, told: Told) -> Line | None:
        now = [bare for change in told.now if self._sees(change.who) and (bare := self._bare(change.who, change))]
        sources = [source for reason in told.reasons for source in reason.sources]
        draws_on_secret = self._sees(record.who) and any(map(self.is_secret, sources))
        hidden = self.is_secret(record.id) or not self._sees(record.who)
        if hidden or (draws_on_secret and self.books.event(record).ending):
            if isinstance(self.books.event(record), SessionMark):
                return None  # Its roll call is no change.
            if self._sees(record.who) and not told.past and (own := self._bare(record.who, told)):
                now.insert(0, own)
            named = [(self.name(change.who), change) for change in now]
            return Line(time=self.retimes.time(record), told=Told(now=now), now=named) if now else None
        told = replace(told, now=now, lost=self._shown(told.lost), taken_off=[])
        told.owed = {check: (0, after - before) for check, (before, after) in told.owed.items() if after > before}
        if draws_on_secret or self._might_draw_on_secret(record, told, sources):
            # With one term left out, the target would give it away.
            told.reasons = []
            told.check = told.check and Check(None, told.check.verdict, 0)
        line = self.full_line(record, family, told)
        known = {other.id for other in family.records if self._sees(other.who) and not self._hides(other, family)}
        line.corrections = [number for number in line.corrections if number in known]
        if line.subject and line.subject.id not in known:
            line.subject = None
        if line.reason and (len(known) < len(family.records) or not self._wholly_shown(record.command)):
            line.reason = ""
        if line.subject and not line.reason:
            line.subject.reason = ""
        return line

    def _might_draw_on_secret(self, record: Record, told: Told, sources: list[int]) -> bool:
        """Through the sheet, or through events too many to be named."""
        who = record.who
        if not any(reason.value is not None for reason in told.reasons):
            return False
        if who not in self._edited:
            self._edited[who] = min((edit.time for edit in self._secrets(who, SheetEdited)), default=END[0])
        return self._edited[who] <= record.time or (
            0 in sources
            and bool(self.books.log.secrets(who, self.books.system.versions(self.books.event(record).kind), 1))
        )
