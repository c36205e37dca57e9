"""Filling a new database from a log that comes from outside. Nothing is taken on trust, not even under a good hash."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from tracker.campaign.books import Progress
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN, NO_HASH, Record, Seal, link
from tracker.history.told import decode_told
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.clock import Calendar
from tracker.rules.systems import System, system_named
from tracker.store.log import Log

PLACE = re.compile(rf"[0-9]{{8}}(\.[0-9]{{8}}){{0,{limits.NESTING + 3}}}").fullmatch
LATEST_RECORDING = 250_000_000_000_000  # in the year 9892
UNSOUND = "The file was not written by this program, or was edited. Export it again."


def _strings(value: Any) -> Iterable[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return (text for item in value for text in _strings(item))
    return [value] if isinstance(value, str) else []


class Restoring:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.count, self.head, self._command = 0, NO_HASH, 1
        self._system: System
        self._characters = {CAMPAIGN}
        # A campaign says the same few things over and over, and each needs checking only once.
        self._sound: dict[tuple[str, str], tuple[bool, int]] = {}

    def run(self, pages: Iterable[Sequence[Sequence[Any]]], seal: Seal, progress: Progress) -> None:
        """Each row has the fields of a Record, of the right types."""
        for page in pages:
            try:
                self._check(page)
                self.log.append(page)
                self._check_corrections([Record._make(row) for row in page if row[2] != row[0]])
            except msgspec.DecodeError as error:
                raise Refusal(f"Event #{self.count} is unreadable: {error}.", UNSOUND) from None
            progress("Copying the log", self.count, seal.events)
        if Seal.of(self.count, self.head) != seal:
            cause = "is cut short" if self.count < seal.events else "does not match its seal"
            raise Refusal(f"The log {cause}: it has {self.count:,} of {seal.events:,} events.", "Export it again.")

    def _check(self, page: Sequence[Sequence[Any]]) -> None:
        sound, characters = self._sound, self._characters
        for row in page:
            (
                number,
                command,
                origin,
                holds,
                who,
                time,
                place,
                cause,
                secret,
                recorded,
                author,
                note,
                reason,
                kind,
                body,
                told,
                hashed,
            ) = row
            self.count += 1
            if number != self.count:
                raise Refusal(f"Event #{self.count} is missing: #{number} stands in its place.", UNSOUND)
            self.head = link(self.head, row)
            if self.head != hashed:
                raise Refusal(f"Event #{number} does not match its hash.", UNSOUND)
            if number == 1:
                self._begin(kind, body)
            has_who, its_cause = sound.get((kind, body)) or self._check_event(row)
            decode_told(told)
            text = f"{author} {note} {reason} {told}"
            if not (text.isascii() and text.isprintable()) or "\\" in told or len(text) > limits.NAME:
                self._check_text(row)
            if command == number:
                self._command = number
            if not (
                command == self._command
                and (origin == holds == number or 1 < origin < number)
                and who in characters
                and (has_who == (who != CAMPAIGN) or holds != number)
                and 0 <= time <= limits.CLOCK
                and PLACE(place)
                and its_cause == cause < number
                and secret in (0, 1)
                and 0 <= recorded <= LATEST_RECORDING
            ):
                raise self._unsound(number)

    def _unsound(self, number: int) -> Refusal:
        return Refusal(f"Event #{number} does not fit the events before it.", UNSOUND)

    def _begin(self, kind: str, body: str) -> None:
        if kind != ev.Began.stored_as():
            raise Refusal(f"The log begins with an event of the kind {kind[:40]!r}.", "Upgrade to a newer release.")
        began = msgspec.json.decode(body, type=ev.Began)
        self._system = system_named(began.system)
        Calendar(began.start)

    def _check_event(self, row: Sequence[Any]) -> tuple[bool, int]:
        """Whether the event belongs to a character, and its cause."""
        record = Record._make(row)
        event = self._system.decoders[record.kind](record.body)
        try:
            self._system.validate(event)
            for text in _strings(msgspec.json.decode(record.body)):
                limits.text(text, "text")
        except Refusal as refusal:
            raise refusal.within(f"Event #{record.id}") from None
        facts = not isinstance(event, ev.CampaignEvent), event.cause if isinstance(event, ev.Settled) else 0
        if isinstance(event, ev.Began | ev.Undone | ev.Redone):
            if record.id != 1 and (isinstance(event, ev.Began) or record.is_version):
                raise self._unsound(record.id)
        elif isinstance(event, ev.CharacterAdded):
            if record.who != record.origin:
                raise self._unsound(record.id)
            self._characters.add(record.who)
        else:
            if len(self._sound) > 50_000:
                self._sound.clear()
            self._sound[record.kind, record.body] = facts
        return facts

    def _check_text(self, row: Sequence[Any]) -> None:
        record = Record._make(row)
        try:
            limits.text(record.author, "author's name", limits.NAME)
            limits.text(record.note, "note")
            limits.text(record.reason, "reason")
            if "\\" in record.told or not (record.told.isascii() and record.told.isprintable()):
                for text in _strings(msgspec.json.decode(record.told)):
                    limits.text(text, "text")
        except Refusal as refusal:
            raise refusal.within(f"Event #{record.id}") from None

    def _check_corrections(self, records: list[Record]) -> None:
        """Each must name versions of its own event."""
        subjects = {}
        for record in records:
            event = self._system.decoders[record.kind](record.body)
            if not (record.is_version or isinstance(event, ev.Undone | ev.Redone)):
                raise self._unsound(record.id)
            subjects[record.id] = {record.origin, getattr(event, "event", record.origin), record.holds or record.origin}
        known = {
            other.id: other
            for other in self.log.numbered({n for ns in subjects.values() for n in ns if 0 < n <= self.count})
        }
        for record in records:
            for number in subjects[record.id]:
                other = known.get(number)
                if not (other and number <= record.id and other.is_version and other.origin == record.origin):
                    raise self._unsound(record.id)
