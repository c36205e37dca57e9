"""Game sessions: the stretches of the log from each start in force to its end."""

from bisect import bisect_right
from itertools import pairwise

from tracker.campaign.answers import Session
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Books
from tracker.errors import Refusal
from tracker.history.record import START, Position, just_before
from tracker.rules.events import SessionEnded, SessionStarted


def _end_after(books: Books, start: int, before: int) -> int | None:
    ends = books.log.campaign_origins(books.system.versions(SessionEnded.kind), books.upto, start, before)
    return ends[0] if ends else None


def one_is_open(books: Books) -> bool:
    start = books.log.last_campaign_origin(books.system.versions(SessionStarted.kind), books.upto)
    return bool(start) and not _end_after(books, start, books.upto + 1)


class Sessions:
    def __init__(self, view: View) -> None:
        self.view, self.books = view, view.books
        self.starts = self.books.log.campaign_origins(self.books.system.versions(SessionStarted.kind), self.books.upto)

    def __len__(self) -> int:
        return len(self.starts)

    def get(self, number: int | None) -> Session:
        """By default the latest. In a campaign that has none, the whole log stands for one."""
        if number is None:
            return self.get(len(self)) if self.starts else self.stretch(1, self.books.upto)
        if not 1 <= number <= len(self):
            hint = (
                f"They run from 1 to {len(self)}: see `session list`." if self.starts else "`session start` opens one."
            )
            raise Refusal(f"There is no session {number}.", hint)
        return self.some(number, number)[0]

    def some(self, first: int, last: int) -> list[Session]:
        books, bounds = self.books, [*self.starts, self.books.upto + 1][first - 1 : last + 1]
        if len(bounds) < 2:
            return []
        ends = books.log.campaign_origins(books.system.versions(SessionEnded.kind), books.upto, bounds[0], bounds[-1])
        spans = []
        for start, following in pairwise(bounds):
            index = bisect_right(ends, start)
            end = ends[index] if index < len(ends) else following
            spans.append((start, min(end, following - 1), end < following))
        families = books.families(books.log.numbered([number for span in spans for number in span[:2]]))
        found = []
        for number, (start, end, ended) in enumerate(spans, first):
            opening = families[start].current
            event = books.event(opening)
            title = event.title if isinstance(event, SessionStarted) and not self.view.is_secret(opening.id) else ""
            is_open = not ended and number == len(self)
            until = (
                books.retimes.time(families[end].current)
                if ended
                else books.clock
                if is_open
                else self._time_of(end + 1)
            )
            found.append(
                Session(
                    number,
                    title,
                    start,
                    end,
                    books.retimes.time(opening),
                    until,
                    families[start].records[0].recorded,
                    is_open,
                )
            )
        return found

    def stretch(self, first: int, last: int) -> Session:
        """Events outside any session."""
        books, is_open = self.books, last == self.books.upto
        end = books.clock if is_open else self._time_of(last + 1)
        return Session(0, "", first, last, self._time_of(max(1, first - 1)), end, books.record(first).recorded, is_open)

    def _time_of(self, number: int) -> int:
        return self.books.retimes.time(self.books.family(number).current)


def span(books: Books, session: Session) -> tuple[Position, Position]:
    """The part of the timeline that a session covers as things stand: after the one position, up to the other."""

    def marker(number: int, kind: type[SessionStarted | SessionEnded]) -> Position | None:
        family = books.family(number) if 1 <= number <= books.upto else None
        is_marker = family and family.holds and family.current.origin == number and family.current.is_a(kind)
        return books.retimes.position(family.current) if family and is_marker else None

    start, following = marker(session.first, SessionStarted), marker(session.last + 1, SessionStarted)
    after = just_before(start) if start else marker(session.first - 1, SessionEnded) or START
    return after, marker(session.last, SessionEnded) or (just_before(following) if following else books.now)
