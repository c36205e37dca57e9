"""Game sessions: the stretches of the log from each start in force to its end."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise

from tracker.campaign.answers import Session
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.errors import Refusal
from tracker.history.commitments import to_the_second
from tracker.history.family import Family
from tracker.history.record import START, Position, Record, just_before
from tracker.rules.events import SessionEnded, SessionStarted


def _marks(timeline: Timeline, cls: type[SessionStarted | SessionEnded], *between: int) -> list[int]:
    """The numbers of the starts or the ends in force: all of them, or those between two events."""
    return timeline.log.campaign_origins(timeline.system.versions(cls.kind), timeline.upto, *between)


def one_is_open(timeline: Timeline) -> bool:
    start = timeline.log.last_campaign_origin(timeline.system.versions(SessionStarted.kind), timeline.upto)
    return bool(start) and not _marks(timeline, SessionEnded, start, timeline.upto + 1)


class Sessions:
    def __init__(self, view: View) -> None:
        self.view, self.timeline = view, view.timeline
        self.starts = _marks(self.timeline, SessionStarted)

    def __len__(self) -> int:
        return len(self.starts)

    def get(self, number: int | None) -> Session:
        """By default the latest. In a campaign that has none, the whole log stands for one."""
        if number is None:
            return self.get(len(self)) if self.starts else self.stretch(1, self.timeline.upto)
        if not self.starts:
            raise Refusal(f"There is no session {number}.", "`session start` opens one.")
        if not 1 <= number <= len(self):
            raise Refusal(f"There is no session {number}.", f"They run from 1 to {len(self)}: see `session list`.")
        return self.some(number, number)[0]

    def some(self, first: int, last: int) -> list[Session]:
        timeline = self.timeline
        bounds = [*self.starts, timeline.upto + 1][first - 1 : last + 1]
        if len(bounds) < 2:
            return []
        ends = _marks(timeline, SessionEnded, bounds[0], bounds[-1])
        spans = []
        for start, following in pairwise(bounds):
            index = bisect_right(ends, start)
            end = ends[index] if index < len(ends) else following
            spans.append((start, min(end, following - 1), end < following))
        families = timeline.families(timeline.log.numbered([number for span in spans for number in span[:2]]))
        found = []
        for number, (start, end, ended) in enumerate(spans, first):
            opening = families[start].current
            event = timeline.event(opening)
            title = event.title if isinstance(event, SessionStarted) and not self.view.is_secret(opening.id) else ""
            is_open = not ended and number == len(self)
            if ended:
                until = timeline.retimes.time(families[end].current)
            else:
                until = timeline.clock if is_open else self._time_of(end + 1)
            since, recorded = timeline.retimes.time(opening), self._recorded(families[start].records[0])
            found.append(Session(number, title, start, end, since, until, recorded, is_open))
        return found

    def stretch(self, first: int, last: int) -> Session:
        """Events outside any session."""
        timeline, is_open = self.timeline, last == self.timeline.upto
        start = self._time_of(max(1, first - 1))
        end = timeline.clock if is_open else self._time_of(last + 1)
        return Session(0, "", first, last, start, end, self._recorded(timeline.record(first)), is_open)

    def _recorded(self, record: Record) -> int:
        return to_the_second(record.recorded) if self.view.for_players else record.recorded

    def _time_of(self, number: int) -> int:
        return self.timeline.retimes.time(self.timeline.family(number).current)


def span(timeline: Timeline, session: Session, known: Mapping[int, Family] | None = None) -> tuple[Position, Position]:
    """The part of the timeline that a session covers as things stand: after the one position, up to the other."""

    def marker(number: int, kind: type[SessionStarted | SessionEnded]) -> Position | None:
        family = ((known or {}).get(number) or timeline.family(number)) if 1 <= number <= timeline.upto else None
        is_marker = family and family.holds and family.current.origin == number and family.current.is_a(kind)
        return timeline.retimes.position(family.current) if family and is_marker else None

    start, following = marker(session.first, SessionStarted), marker(session.last + 1, SessionStarted)
    after = just_before(start) if start else marker(session.first - 1, SessionEnded) or START
    return after, marker(session.last, SessionEnded) or (just_before(following) if following else timeline.now)


def every(view: View) -> list[Session]:
    known = Sessions(view)
    return known.some(1, len(known))


def current(view: View) -> Session | None:
    return Sessions(view).get(None) if one_is_open(view.timeline) else None
