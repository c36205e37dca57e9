"""`log`'s filters: a quick pass over the stored rows, then an exact one over what the view shows."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.json import encode
from msgspec.structs import astuple

from tracker.campaign.answers import Line
from tracker.campaign.options import Who
from tracker.campaign.read.sessions import Sessions
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser
from tracker.campaign.state.connection import decoding
from tracker.errors import Refusal
from tracker.history.record import Record
from tracker.rules import limits


def log(
    view: View, who: Who | None, session: int | None, kind: str | None, search: str | None, limit: int | None
) -> Iterator[Line]:
    """The lines are read later, a page at a time, so that no lock is held while the caller has one."""
    if limit is not None and limit < 1:
        raise Refusal(f"The limit is {limit}.", "Give 1 or more.")
    stretch = None if session is None else Sessions(view).get(session)
    first, last = (stretch.first, stretch.last) if stretch else (1, view.timeline.upto)
    wanted, pages = LogFilter(view, who, kind, search), view.timeline.log.pages
    if limit is None:
        return _lines(wanted, pages(first, last, size=100), first, last)
    return _latest(_lines(wanted, pages(first, last, newest_first=True, size=min(limit, 500)), last, first), limit)


def _latest(newest_first: Iterator[Line], limit: int) -> Iterator[Line]:
    yield from reversed(list(islice(newest_first, limit)))


def _lines(wanted: "LogFilter", pages: Iterator[list[Record]], start: int, end: int) -> Iterator[Line]:
    timeline = wanted.view.timeline
    for page in pages:
        with timeline.log.db.transaction(write=False), decoding():
            lines = wanted.view.lines(wanted.records(page))
        found = [line for line in lines if line and line.event and wanted.passes(line)]
        if not found:
            timeline.progress("Searching", abs(page[-1].id - start), abs(end - start))
        yield from found


class LogFilter:
    def __init__(self, view: View, who: Who | None, kind: str | None, search: str | None) -> None:
        self.view, system = view, view.timeline.system
        chooser = Chooser(view, view.timeline.now, with_dead=True)
        self.who = None if who is None else {one.member.who for one in chooser.choose(who)}
        self.kind = kind and "-".join(kind.lower().split())
        self.kinds = {
            v for k in system.kinds if self.kind in (None, k, k.partition("-")[0]) for v in system.versions(k)
        }
        if not self.kinds and self.kind != "amend":
            raise Refusal(f"No event is of the kind {kind!r}.", f"Use amend, {', '.join(sorted(system.kinds))}.")
        self.text = limits.text(search or "", "search").casefold()
        self.named = {m.who for m in view.named("*") if self.text in m.name.casefold()} if self.text else set()

    def records(self, page: list[Record]) -> list[Record]:
        if self.who is not None:
            page = [record for record in page if record.who in self.who]
        if self.kind == "amend":
            page = [record for record in page if record.origin < record.id == record.holds]
        elif self.kind:
            page = [record for record in page if record.kind in self.kinds]
        if text := self.text:
            in_json = encode(text).decode()[1:-1]
            page = [
                r
                for r in page
                if r.who in self.named
                or in_json in r.body.casefold()
                or text in f"{r.note}\n{r.reason}\n{r.author}".casefold()
            ]
        return page

    def passes(self, line: Line) -> bool:
        assert line.event
        texts: list[Any] = [line.name, line.note, line.reason, line.author, *astuple(line.event)]
        return any(self.text in text.casefold() for text in texts if isinstance(text, str))
