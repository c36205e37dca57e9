"""`log`'s filters. A search makes a quick pass over the stored rows, then an exact one over what the view shows."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tracker.campaign.answers import Line, Session
from tracker.campaign.options import Who
from tracker.campaign.read import episodes, reversals
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.sessions import Sessions
from tracker.campaign.read.sieve import Sieve
from tracker.campaign.read.view import View
from tracker.campaign.read.words import Phrase, Shown
from tracker.campaign.state.connection import decoding
from tracker.errors import Refusal
from tracker.history.record import Record
from tracker.rules import limits
from tracker.rules.engine import Engine
from tracker.rules.events import RulebookSet
from tracker.rules.registry import engine_for
from tracker.store.cores import spread
from tracker.store.log import stretches

# So many events can be sifted in the time that one is folded.
SIFTED = 2
# A search words so many events at a time.
BATCH = 250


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
    if wanted.phrase.text:
        found = _promising(wanted, first, last, newest_first)
    else:
        found = pages(first, last, newest_first, size=min(limit or 100, 500))
    lines = _lines(wanted, found, last if newest_first else first, length)
    return _latest(lines, limit) if newest_first else lines


def _promising(wanted: LogFilter, first: int, last: int, newest_first: bool) -> Iterator[list[Record]]:
    """The records that may show the words. A reader who wants only the latest will stop early."""
    log, every = wanted.view.timeline.log, list(stretches(first, last))
    with log.db.transaction(write=False), decoding():
        sieve = Sieve(wanted.view, wanted.shown, wanted.phrase, any_check=wanted.fits_turned)

    def sift(stretch: tuple[int, int]) -> list[int]:
        with log.db.transaction(write=False), decoding():
            return sieve.numbers(*stretch)

    if newest_first:
        sifted: Iterable[list[int]] = (sift(stretch)[::-1] for stretch in reversed(every))
    else:
        sifted = list(spread(log.db, sift, every, (last - first) // SIFTED))
    for numbers in sifted:
        for start in range(0, len(numbers), BATCH):
            with log.db.transaction(write=False):
                page = log.numbered(numbers[start : start + BATCH])
            if page:
                yield page[::-1] if newest_first else page


def _latest(newest_first: Iterator[Line], limit: int | None) -> Iterator[Line]:
    yield from reversed(list(islice(newest_first, limit)))


def _episodes(wanted: LogFilter, state: str, session: Session | None) -> Iterator[Line]:
    view = wanted.view
    view.meet(wanted.who or ())
    members = view.named("*") if wanted.who is None else list(map(view.member, sorted(wanted.who)))
    for who, episode, record in episodes.latest_first(view, [m for m in members if m.present], state, session):
        line = episodes.line(view, who, episode, record)
        # An episode whose cause is hidden is of no kind and has no words, whatever its record says.
        if not (wanted.kind or wanted.phrase.text) or (
            record and line.event and wanted.of_kind([record]) and wanted.passes(line)
        ):
            yield line


def _lines(wanted: LogFilter, pages: Iterator[list[Record]], start: int, length: int) -> Iterator[Line]:
    timeline = wanted.view.timeline
    for page in pages:
        with timeline.log.db.transaction(write=False), decoding():
            found = wanted.lines(page)
        if not found:
            timeline.progress("Searching", abs(page[-1].id - start), length)
        yield from found


class LogFilter:
    def __init__(self, view: View, who: Who | None, kind: str | None, search: str | None) -> None:
        self.view, system = view, view.timeline.system
        chooser = Chooser(view, view.timeline.now, with_dead=True)
        self.who = None if who is None else {one.member.who for one in chooser.choose(who)}
        self.kind = kind and "-".join(kind.lower().split())
        self.kinds = self._stored_names(system) or self._of_former_rulebooks()
        if self.kind and not self.kinds and self.kind != "amend":
            raise Refusal(f"No event is of the kind {kind!r}.", f"Use amend, {', '.join(sorted(system.kinds))}.")
        self.phrase, self.shown = Phrase(limits.text(search or "", "search")), Shown(system, view.timeline.calendar)
        self.fits_turned = self.phrase.is_in(Shown.TURNED)

    def _stored_names(self, system: Engine) -> set[str]:
        classes = (cls for cls in system.events if self.kind in (cls.kind, cls.kind.partition("-")[0]))
        return {name for cls in classes for name in cls.stored_names()}

    def _of_former_rulebooks(self) -> set[str]:
        """An action's events outlive a text that was undone or amended."""
        timeline = self.view.timeline
        records = timeline.log.ever_recorded(RulebookSet.stored_as(), timeline.upto) if self.kind else []
        texts = (event.text for event in map(timeline.event, records) if isinstance(event, RulebookSet))
        return {name for text in texts for name in self._stored_names(engine_for(timeline.began, (text,)))}

    def of_kind(self, page: list[Record]) -> list[Record]:
        if self.kind == "amend":
            return [record for record in page if record.origin < record.id == record.holds]
        return [record for record in page if record.kind in self.kinds] if self.kind else page

    def lines(self, page: list[Record]) -> list[Line]:
        if self.who is not None:
            page = [record for record in page if record.who in self.who]
        lines = [line for line in self.view.lines(self.of_kind(page)) if line and line.event]
        if not self.phrase.text:
            return lines
        # It takes a fold to mark a check, so those that the mark cannot help are dropped first.
        lines = [line for line in lines if (self.fits_turned and line.told.check) or self.passes(line)]
        reversals.mark(self.view, lines)
        return list(filter(self.passes, lines)) if self.fits_turned else lines

    def passes(self, line: Line) -> bool:
        return self.phrase.is_in(self.shown.line(line))
