"""Reading the log, and adding to it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Select,
    func,
    select,
)

from tracker.history.record import CAMPAIGN, END, NO_HASH, Position, Record
from tracker.history.retimes import Retimes
from tracker.store import queries
from tracker.store.database import Database, Query, batches
from tracker.store.queries import span
from tracker.store.tables import events

e = events.c
FEW, PAGE = 8, 2_000
# The names under which the versions of one kind of event are stored.
Kinds = Sequence[str]


class Log:
    def __init__(self, db: Database) -> None:
        self.db = db
        # The retimes that were last read, which most commands find unchanged.
        self.retimes = Retimes()

    def _records(self, statement: Select[Any], **values: Any) -> list[Record]:
        return list(map(Record._make, self.db.rows(statement, **values)))

    def append(self, records: Sequence[Sequence[Any]]) -> None:
        self.db.must_last()
        self.db.insert(events, records)

    def head(self) -> tuple[int, bytes]:
        """The number of events, and the last one's hash."""
        rows = self.db.rows(queries.head())
        return rows[0] if rows else (0, NO_HASH)

    def first_number(self) -> int:
        """It is 1, unless the log has been tampered with."""
        return int(self.db.value(select(func.coalesce(func.min(e.id), 1))))

    # In the log's order.

    def pages(self, first: int, last: int, newest_first: bool = False, size: int = PAGE) -> Iterator[list[Record]]:
        """No lock is held between pages, unless the caller holds one. Pages start at `size`, and grow."""
        while first <= last:
            with self.db.transaction(write=False):
                page = self._records(queries.page(newest_first), first=first, last=last, size=size)
            if not page:
                return
            yield page
            first, last = (first, page[-1].id - 1) if newest_first else (page[-1].id + 1, last)
            size = min(PAGE, 4 * size)

    def rows(self, first: int, last: int) -> list[Any]:
        """The same fields as plain tuples, for a reader that does little with each."""
        with self.db.transaction(write=False):
            return self.db.rows(queries.page(False), first=first, last=last, size=2**31 - 1)

    def columns(self, first: int, last: int) -> list[list[str]]:
        """A stretch as four lists in step, which is far quicker to fetch than its rows.

        They are: id; who; kind, 1 if it may be secret, body and told; note, reason and author. `FIELD` parts an item.
        """
        (joined,) = self.db.rows(queries.columns(), first=first, last=last)
        return [text.split(queries.ITEM) if text else [] for text in joined]

    def texts(self, first: int, last: int) -> list[str]:
        """Quicker still, for a glance: kind, body, told, note, reason and author, each joined by `ITEM`."""
        return [text or "" for text in self.db.rows(queries.texts(), first=first, last=last)[0]]

    def in_corrections(self) -> dict[int, int]:
        """The origin of each correction, and of each event that has one."""
        return {number: pair[0] for pair in self.db.rows(queries.in_corrections()) for number in pair}

    def numbered(self, numbers: Collection[int]) -> list[Record]:
        return self._in_batches(queries.numbered(), numbers)

    def corrections(self, origins: Collection[int]) -> list[Record]:
        return self._in_batches(queries.corrections(), origins)

    def _in_batches(self, statement: Select[Any], numbers: Collection[int]) -> list[Record]:
        return sorted(record for batch in batches(numbers) for record in self._records(statement, numbers=batch))

    def command(self, number: int, upto: int) -> list[Record]:
        """The events of one command, from its first."""
        found: list[Record] = []
        for page in self.pages(number, upto, size=16):
            found += [record for record in page if record.command == number]
            if page[-1].command != number:
                break
        return found

    def last_in_force(self, upto: int, before: int = 2**31 - 1) -> Record:
        return self._records(queries.last_in_force(), upto=upto, before=before)[0]

    def last_undo(self, before: int) -> Record | None:
        """The latest that has not been reversed since."""
        return next(iter(self._records(queries.last_undo(), before=before)), None)

    def last_recorded_by(self, moment: int) -> int | None:
        number: int | None = self.db.value(select(e.id).where(e.recorded <= moment).order_by(e.id.desc()).limit(1))
        return number

    def recent(self, kinds: Kinds, after: int, upto: int) -> list[tuple[str, str]]:
        """The kind and the body of those in force, the latest first."""
        return self.db.rows(queries.recent(), kinds=kinds, after=after, upto=upto)

    def campaign_events(self, kinds: Kinds, upto: int, since: int = 0) -> list[Record]:
        """Those in force, of a kind that belongs to no character."""
        return self._records(queries.of_kind(), kinds=kinds, upto=upto, since=since)

    def ever_recorded(self, kind: str, upto: int) -> list[Record]:
        """Likewise, whether in force or not."""
        return self._records(queries.ever_of_kind(), kind=kind, upto=upto)

    def campaign_origins(self, kinds: Kinds, upto: int, after: int = 0, before: int = 2**31 - 1) -> list[int]:
        rows = self.db.rows(queries.origins_of_kind(), kinds=kinds, upto=upto, after=after, before=before)
        return sorted(origin for (origin,) in rows)

    def last_campaign_origin(self, kinds: Kinds, upto: int) -> int:
        """The greatest of those, or 0."""
        found = (self.db.value(queries.last_original(), kind=kind, upto=upto) or 0 for kind in kinds)
        return max(found, default=0)

    def secrets(self, who: int, kinds: Kinds, size: int = 2**31 - 1) -> list[Record]:
        """A character's events of a kind that were recorded as secret."""
        return self._records(queries.secrets(), who=who, kinds=kinds, size=size)

    def secret_numbers(self, who: int, first: int, last: int) -> list[int]:
        """Likewise of any kind, within a range of numbers."""
        return [number for (number,) in self.db.rows(queries.secret_numbers(), who=who, first=first, last=last)]

    def private(self) -> list[Record]:
        """The versions that were recorded with an audience."""
        return [record for record in self._records(queries.private()) if record.audience]

    def caused_by(self, origins: Collection[int]) -> list[int]:
        """The numbers of the results of the rolls that these events called for."""
        return [number for batch in batches(origins) for (number,) in self.db.rows(queries.caused_by(), numbers=batch)]

    def kinds(self) -> list[str]:
        return [kind for (kind,) in self.db.rows(select(e.kind).distinct())]

    def everyone(self) -> list[int]:
        """Each `who` that has a row, bar the campaign's own."""
        return [who for (who,) in self.db.rows(queries.everyone()) if who]

    def latest_time(self, who: int = CAMPAIGN, upto: int = 2**31 - 1) -> int:
        """The latest stored second of any of their rows. Only a wait or a round can set one for the campaign."""
        return int(self.db.value(queries.latest_time(), who=who, upto=upto))

    def touched_since(self, number: int, before: int) -> dict[int, int]:
        """For each `who`, the earliest stored second at which the events after `number` changed anything.

        It passes over new events from the second `before` on, which are nearly all.
        """
        later = self.db.rows(queries.reaching_back(), number=number, before=before)
        corrected = self.numbered({origin for _, _, origin, _ in later if origin <= number})
        causes = {cause for *_, cause in later} | {record.cause for record in corrected}
        originals = corrected + self.numbered(causes - {0})
        versions = originals + self.corrections({record.id for record in originals})
        earliest: dict[int, int] = {}
        for who, time, *_ in later + [(record.who, record.time) for record in versions]:
            earliest[who] = min(time, earliest.get(who, time))
        return earliest

    # In the timeline's order.

    def timeline(self, who: int, after: Position, until: Position, upto: int, size: int) -> list[Any]:
        """(time, place, origin, id, kind, body), less the results that follow a cause. `beside` says which count."""
        return self.db.answer(_timeline(who, after, until, upto, size))

    def beside(self, who: int, low: int, high: int, upto: int) -> tuple[dict[int, int], list[Any]]:
        """For a range of events: the version in force of each that is corrected, and the results that they caused.

        Looking each row's corrections up would cost a tenth of a fold.
        """
        self.db.prefetch(both := _beside(who, low, high, upto))
        return dict(self.db.answer(both[0])), self.db.answer(both[1])

    def prefetch_timelines(self, afters: Mapping[int, Position], upto: int, size: int) -> None:
        """The first page of each character's after a position, and what is beside it."""
        pages = {who: _timeline(who, after, END, upto, size) for who, after in afters.items()}
        self.db.prefetch(pages.values())
        origins = ((who, [row[2] for row in self.db.answer(page)]) for who, page in pages.items())
        self.db.prefetch(query for who, own in origins if own for query in _beside(who, min(own), max(own), upto))

    def prefetch_latest(self, everyone: Iterable[int], upto: int) -> None:
        """For `backwards`."""
        self.db.prefetch(Query(queries.latest(), {"size": FEW, "who": who, "upto": upto}) for who in everyone)

    def results(self, who: int, upto: int) -> list[Any]:
        """The same columns, for all their results in force that have a cause."""
        return self.db.answer(_beside(who, 1, upto, upto)[1])

    def between(self, everyone: Iterable[int], after: Position, until: Position, upto: int) -> list[Record]:
        each = [Query(queries.records_between(), {"who": who, "upto": upto, **span(after, until)}) for who in everyone]
        self.db.prefetch(each)
        return [Record._make(row) for query in each for row in self.db.answer(query)]

    def versions_after(self, who: int, after: Position, first: int, last: int) -> list[Record]:
        """Of the events that were first recorded within a range of numbers, whether in force or not."""
        values = {"after_time": after[0], "after_place": after[1], "first": first, "last": last}
        return self._records(queries.versions_after("numbered"), who=who, **values)

    def uncaused_after(self, who: int, after: Position, kind: str) -> list[Record]:
        """Of a kind in any version, whether in force or not."""
        values = {"after_time": after[0], "after_place": after[1], "kind": f"{kind}."}
        return self._records(queries.versions_after("of a kind"), who=who, **values)

    def backwards(self, who: int, upto: int) -> Iterator[Record]:
        """The events in force, from the last position. The caller is expected to stop early."""
        return self._a_few_at_first(queries.latest(), who=who, upto=upto)

    def latest_of_kind(self, who: int, kinds: Kinds, not_by: Collection[str], upto: int) -> Iterator[Record]:
        """Likewise those of a kind, less what some authors recorded."""
        return self._a_few_at_first(queries.latest_of_kind(), who=who, kinds=kinds, others=["", *not_by], upto=upto)

    def _a_few_at_first(self, statement: Select[Any], **values: Any) -> Iterator[Record]:
        seen, size = 0, FEW
        while found := self._records(statement, size=size, **values)[seen:]:
            yield from found
            seen, size = size, 8 * size


def _timeline(who: int, after: Position, until: Position, upto: int, size: int) -> Query:
    return Query(queries.timeline(), {"who": who, "upto": upto, "size": size, **span(after, until)})


def _beside(who: int, low: int, high: int, upto: int) -> tuple[Query, Query]:
    within = {"low": low, "high": high, "upto": upto}
    return Query(queries.holding(), within), Query(queries.results(), {"who": who, **within})


def stretches(first: int, last: int, size: int = PAGE) -> Iterator[tuple[int, int]]:
    """The first and last numbers of each page."""
    return ((start, min(last, start + size - 1)) for start in range(first, last + 1, size))
