"""Checking a log that comes from outside. Nothing is taken on trust, not even under a good hash.

A page is checked a column at a time, and each different text once, which leaves the looping to C. Only a page that
fails is gone through row by row, to name the event.
"""

import re
from collections.abc import Sequence
from itertools import compress
from operator import eq, itemgetter, le, ne
from typing import Any, NamedTuple

import msgspec

from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN, NO_HASH, Record, link
from tracker.history.told import ToldTo
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.clock import Calendar
from tracker.rules.engine import Engine
from tracker.rules.registry import engine_for

Rows = Sequence[tuple[Any, ...]]

PLACE = re.compile(
    rf"(:[0-9]{{10}}\.){{0,{limits.NESTING}}}[0-9]{{8}}(\.[0-9]{{8}}){{0,{limits.NESTING + 3}}}"
).fullmatch
LATEST_RECORDING = 250_000_000_000_000  # in the year 9892
UNSOUND = "The file was not written by this program, or was edited. Export it again."
MISFIT = Refusal("It does not fit the events before it.", UNSOUND)
# Their number, character or command must be looked at as well as their text.
PARTICULAR = (ev.Began, ev.CharacterAdded, ev.Switch, *ev.TIMELESS)

decode_tolds = msgspec.json.Decoder(ToldTo).decode_lines


class Findings(NamedTuple):
    """Of a page that is sound in itself."""

    # Its latest stored second.
    latest: int
    # Each correction's number and origin, and the versions that it names.
    corrections: list[tuple[int, int, set[int]]]


class Inspection:
    """It takes a log's pages in order, and needs no database."""

    def __init__(self) -> None:
        self._count, self._head, self._command = 0, NO_HASH, 1
        self._system: Engine
        self._characters = {CAMPAIGN}
        # For each kind and body found sound: whether it belongs to a character, and its cause.
        self._sound: dict[tuple[str, str], tuple[bool, int]] = {}

    def resume(self, system: Engine, before: Record, characters: list[int]) -> None:
        """Goes on after an event, as though it had seen all up to there."""
        self._system, self._count, self._head, self._command = system, before.id, before.hash, before.command
        self._characters.update(who for who in characters if who <= before.id)

    def inspect(self, page: Rows) -> Findings:
        self._chain(page)
        try:
            self._check(page)
        except Refusal:
            for row in page:
                try:
                    self._check([row])
                except Refusal as refusal:
                    raise refusal.within(f"Event #{row[0]}") from None
            raise
        corrections = [Record._make(row) for row in page if row[2] != row[0]]
        return Findings(max(map(itemgetter(5), page)), [(r.id, r.origin, self._named(r)) for r in corrections])

    def _named(self, correction: Record) -> set[int]:
        event = self._event(correction)
        subject = event.event if isinstance(event, ev.Switch) else correction.id
        return {correction.origin, subject, correction.holds or correction.origin}

    def _event(self, record: Record) -> ev.Event:
        return self._system.decoders[record.kind](record.body)

    def _chain(self, page: Rows) -> None:
        head, command = self._head, self._command
        for number, row in enumerate(page, self._count + 1):
            if row[0] != number:
                raise Refusal(f"Event #{number} is missing: #{row[0]} stands in its place.", UNSOUND)
            if (head := link(head, row)) != row[-1]:
                raise Refusal(f"Event #{number} does not match its hash.", UNSOUND)
            if row[1] != command and (command := row[1]) != number:
                raise MISFIT.within(f"Event #{number}")
        self._count, self._head, self._command = self._count + len(page), head, command

    def _check(self, page: Rows) -> None:
        column = dict(zip(Record._fields, zip(*page, strict=True), strict=True))
        numbers, who, cause, told = column["id"], column["who"], column["cause"], "\n".join(set(column["told"]))
        try:
            if numbers[0] == 1:
                self._begin(Record._make(page[0]))
            if len(self._sound) > 50_000:
                self._sound.clear()
            facts = list(map(self._sound.get, zip(column["kind"], column["body"], strict=True)))
            for index in [index for index, known in enumerate(facts) if not known]:
                facts[index] = self._check_event(Record._make(page[index]))
            tolds = decode_tolds(told)
            _check_json_text(told)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Refusal(f"It is unreadable: {error}.", UNSOUND) from None
        for name, limit in (("author", limits.NAME), ("note", limits.NOTE), ("reason", limits.NOTE)):
            for text in set(column[name]):
                limits.text(text, name, limit)
        originals = list(map(eq, numbers, column["origin"], strict=True))
        if not (
            facts == list(zip(map(bool, who), cause, strict=True))
            and self._characters.issuperset([*who, *(change.who for one in tolds for change in one.now)])
            and self._characters.issuperset(shown for one in tolds for shown in one.audience)
            and not any(compress(map(ne, numbers, column["holds"], strict=True), originals))
            and all(all(map(le, column[name], numbers, strict=True)) for name in ("origin", "holds", "who", "cause"))
            and all(min(column[name]) >= 0 for name in ("origin", "holds", "cause", "time", "recorded"))
            and max(column["time"]) <= limits.SLOTS
            and max(column["recorded"]) <= LATEST_RECORDING
            and set(column["secret"]) <= {0, 1}
            and all(map(PLACE, column["place"]))
        ):
            raise MISFIT

    def _begin(self, first: Record) -> None:
        if first.kind not in ev.BEGINNINGS:
            raise Refusal(f"The log begins with an event of the kind {first.kind[:40]!r}.", "Upgrade the program.")
        began = msgspec.json.decode(first.body, type=ev.Began)
        self._system = engine_for(began)
        Calendar(began.start)

    def _check_event(self, record: Record) -> tuple[bool, int]:
        event = self._event(record)
        self._system.validate(event)
        _check_json_text(record.body)
        facts = not isinstance(event, ev.CampaignEvent), event.cause if isinstance(event, ev.Settled) else 0
        match event:
            # Release 1.0.0 could put a second `init` in a log. Only the first counts.
            case ev.Began() | ev.Retimed() | ev.EditionBegun() if record.id == record.origin:
                return facts
            case ev.CharacterAdded() if record.who == record.origin:
                self._characters.add(record.who)
                return facts
            case ev.Switch() if not record.is_version:
                return record.who != CAMPAIGN, 0
        if isinstance(event, PARTICULAR):
            raise MISFIT
        self._sound[record.kind, record.body] = facts
        return facts


def _check_json_text(lines: str) -> None:
    """Refuses a control character in JSON, whether it stands as itself or as an escape."""
    if "\\" in lines or "\x7f" in lines or not lines.isascii():
        for string in re.findall(r'"(?:[^"\\]|\\.)*"', lines):
            limits.text(msgspec.json.decode(string), "text")
