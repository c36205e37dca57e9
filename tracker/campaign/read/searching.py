"""`log`'s filters: a quick pass over the stored rows, then an exact one over what the view shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice
from operator import attrgetter
from typing import Any

from msgspec.json import encode
from msgspec.structs import astuple

from tracker.campaign.answers import Line, Session
from tracker.campaign.options import Who
from tracker.campaign.read import episodes
from tracker.campaign.read.sessions import Sessions
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser
from tracker.campaign.state.connection import decoding
from tracker.errors import Refusal
from tracker.history.record import Record
from tracker.rules import limits
from tracker.rules.engine import Engine
from tracker.rules.events import SessionMark
from tracker.rules.trace import Check, outcome
from tracker.store.cores import spread
from tracker.store.log import stretches

# Every word of a check's outcome.
OUTCOMES = f"{outcome(Check(0, 'passed', 0))} {outcome(Check(0, 'critical', 1))}"
# So many events can be glanced at in the time that one is folded.
GLANCES = 8

_texts = attrgetter("body", "told", "note", "reason", "author")


def log(
    view: View,
    who: Who | None,
    session: int | None,
    kind: str | None,
    search: str | None,
    state: str | None,
    limit: int | None,
) -> Iterator[Line]:
    """The lines are read later, a page at a time, so that no lock is held while the caller has one."""
    if limit is not None and limit < 1:
        raise Refusal(f"The limit is {limit}.", "Give 1 or more.")
    stretch = None if session is None else Sessions(view).get(session)
    first, last = (stretch.first, stretch.last) if stretch else (1, view.timeline.upto)
    wanted, pages = LogFilter(view, who, kind, search), view.timeline.log.pages
    if state is not None:
        return iter(list(_latest(_episodes(wanted, episodes.state_named(view, state), stretch), limit)))
    newest_first, length = limit is not None, last - first
    if wanted.text:
        found = _promising(wanted, first, last, newest_first)
    else:
        found = pages(first, last, newest_first, size=min(limit or 100, 500))
    lines = _lines(wanted, found, last if newest_first else first, length)
    return _latest(lines, limit) if newest_first else lines


def _promising(wanted: LogFilter, first: int, last: int, newest_first: bool) -> Iterator[list[Record]]:
    """The pages that have the words somewhere. A reader who wants only the latest will stop early."""
    log, every = wanted.view.timeline.log, list(stretches(first, last))

    def glance(stretch: tuple[int, int]) -> bool:
        with log.db.transaction(write=False):
            return any(map(wanted.fits, log.texts(*stretch))) or bool(
                wanted.named and wanted.named & log.who_within(*stretch)
            )

    if newest_first:
        chosen: Iterable[tuple[int, int]] = filter(glance, reversed(every))
    else:
        chosen = compress(every, list(spread(log.db, glance, every, (last - first) // GLANCES)))
    for stretch in chosen:
        yield from log.pages(*stretch, newest_first, size=250)


def _latest(newest_first: Iterator[Line], limit: int | None) -> Iterator[Line]:
    yield from reversed(list(islice(newest_first, limit)))


def _episodes(wanted: LogFilter, state: str, session: Session | None) -> Iterator[Line]:
    view = wanted.view
    view.meet(wanted.who or ())
    members = view.named("*") if wanted.who is None else list(map(view.member, sorted(wanted.who)))
    for who, episode, record in episodes.latest_first(view, [m for m in members if m.present], state, session):
        line = episodes.line(view, who, episode, record)
        # An episode whose cause is hidden is of no kind and has no words, whatever its record says.
        if not (wanted.kind or wanted.text) or (
            record and line.event and wanted.of_kind([record]) and wanted.passes(line)
        ):
            yield line


def _lines(wanted: LogFilter, pages: Iterator[list[Record]], start: int, length: int) -> Iterator[Line]:
    timeline = wanted.view.timeline
    for page in pages:
        with timeline.log.db.transaction(write=False), decoding():
            lines = wanted.view.lines(wanted.records(page))
        found = [line for line in lines if line and line.event and wanted.passes(line)]
        if not found:
            timeline.progress("Searching", abs(page[-1].id - start), length)
        yield from found


class LogFilter:
    def __init__(self, view: View, who: Who | None, kind: str | None, search: str | None) -> None:
        self.view, system = view, view.timeline.system
        chooser = Chooser(view, view.timeline.now, with_dead=True)
        self.who = None if who is None else {one.member.who for one in chooser.choose(who)}
        self.kind = kind and "-".join(kind.lower().split())
        self.kinds = {c.stored_as() for c in system.events if self.kind in (c.kind, c.kind.partition("-")[0])}
        if self.kind and not self.kinds and self.kind != "amend":
            raise Refusal(f"No event is of the kind {kind!r}.", f"Use amend, {', '.join(sorted(system.kinds))}.")
        self.text = limits.text(search or "", "search").casefold()
        self.named = {m.who for m in view.named("*") if self.text in m.name.casefold()} if self.text else set()
        self.stored = _as_stored(system, self.text) if self.text else set()

    def fits(self, stored: str) -> bool:
        return any(map(stored.casefold().__contains__, self.stored))

    def of_kind(self, page: list[Record]) -> list[Record]:
        if self.kind == "amend":
            return [record for record in page if record.origin < record.id == record.holds]
        return [record for record in page if record.kind in self.kinds] if self.kind else page

    def records(self, page: list[Record]) -> list[Record]:
        if self.who is not None:
            page = [record for record in page if record.who in self.who]
        page = self.of_kind(page)
        if self.text:
            page = [r for r in page if r.who in self.named or self.fits("\n".join(_texts(r)))]
        return page

    def passes(self, line: Line) -> bool:
        assert line.event
        if not self.text:
            return True
        texts: list[Any] = [line.name, line.note, line.reason, line.author, *astuple(line.event)]
        every = chain(texts, _results(self.view.timeline.system, line))
        return any(self.text in text.casefold() for text in every if isinstance(text, str))


def _as_stored(system: Engine, text: str) -> set[str]:
    """A row that fits a search has one of these. What the table was told is stored under short names, not titles."""
    titles = [(state, system.title(state)) for state in system.game.states]
    titles += [(check, f"{title} roll") for check, title in system.rolls.items()]
    stored = {f'"{name}"' for name, title in titles if text in title.casefold()}
    if all(word in OUTCOMES for word in re.findall(r"[^0-9 ,]+", text)):
        stored.add('"c":[')
    return stored | {text, encode(text).decode()[1:-1]}


def _results(system: Engine, line: Line) -> Iterator[str]:
    """The words of what the table was told. They come from the line, so nothing that its view hides can match."""
    told = line.told
    if told.check:
        yield outcome(told.check, line.event)
    # A remark with a source only links to an earlier event.
    yield from (reason.label for reason in told.reasons if reason.value is not None or not reason.sources)
    # A session's start and end carry a roll call, which is no result.
    for change in [told] if isinstance(line.event, SessionMark) else [told, *told.now]:
        yield from (system.title(state) for state in (*change.gained, *change.lost) if state not in system.activities)
        yield from (*change.put_on, *change.taken_off)
        yield from (f"{system.rolls.get(check, check)} roll" for check, (was, now) in change.owed.items() if now > was)
