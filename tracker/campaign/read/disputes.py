"""Disputes, and what became of each. Only opening and closing are stored: the rest follows from the corrections."""

from collections.abc import Collection
from typing import NamedTuple

from tracker.campaign.answers import Dispute
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.history.family import Family
from tracker.history.record import Record
from tracker.rules.events import Called, DisputeClosed, DisputeOpened, Event, Retimed


class _Case(NamedTuple):
    opened: Record
    subject: Record
    # Whatever closes it: an answer, a correction, or retimes.
    ends: list[Record]


def _in_force(timeline: Timeline, cls: type[Event], field: str) -> list[tuple[Record, int]]:
    """Each with the number that it is about."""
    records = timeline.log.campaign_events(timeline.system.versions(cls.kind), timeline.upto)
    return [(record, getattr(timeline.event(record), field)) for record in records]


def disputes(view: View, origins: Collection[int]) -> list[Dispute]:
    """Those that the view shows about these events, oldest first."""
    opened = _in_force(view.timeline, DisputeOpened, "event")
    return _shown(view, _cases(view.timeline, opened, origins)) if opened else []


def still_open(view: View) -> list[Dispute]:
    """Every screen asks after every tap, so years of closed ones are passed over as early as can be."""
    timeline = view.timeline
    if not (opened := _in_force(timeline, DisputeOpened, "event")):
        return []
    answers = _in_force(timeline, DisputeClosed, "dispute")
    answered = {number for record, number in answers if not record.secret}
    cases = _cases(timeline, [(record, number) for record, number in opened if record.origin not in answered])
    view.families([end for case in cases for end in case.ends])
    return _shown(view, [case for case in cases if all(view.is_secret(end.id) for end in case.ends)])


def _cases(timeline: Timeline, opened: list[tuple[Record, int]], origins: Collection[int] | None = None) -> list[_Case]:
    subjects = {record.id: record for record in timeline.log.numbered({number for _, number in opened})}
    opened = [(record, n) for record, n in opened if origins is None or subjects[n].origin in origins]
    if not opened:
        return []
    families = timeline.families(subjects[number] for _, number in opened)
    answers = {number: record for record, number in _in_force(timeline, DisputeClosed, "dispute")}
    retimes: dict[int, list[Record]] = {}
    for retime, wait in _in_force(timeline, Retimed, "event"):
        retimes.setdefault(wait, []).append(retime)
    cases = []
    for record, number in sorted(opened, key=lambda pair: pair[0].origin):
        family = families[subjects[number].origin]
        retimed = sorted(one for wait in family.versions for one in retimes.get(wait, ()) if one.id > record.origin)
        corrections = (_correction(one, record.origin) for one in (family, *_call_for(timeline, family.current)))
        ends = filter(None, [answers.get(record.origin), *corrections, *retimed])
        cases.append(_Case(record, subjects[number], list(ends)))
    return cases


def _call_for(timeline: Timeline, result: Record) -> list[Family]:
    """A called roll has its threat and its modifiers from the call, so that is where they are corrected."""
    cause = timeline.family(result.cause) if result.cause else None
    return [cause] if cause and isinstance(timeline.event(cause.current), Called) else []


def _shown(view: View, cases: list[_Case]) -> list[Dispute]:
    found = []
    for opened, disputed, ends in cases:
        line, subject, *closing = view.lines([opened, disputed, *ends])
        if line and line.event and subject and subject.event:
            found.append(Dispute(line, subject, next((one for one in closing if one and one.event), None)))
    return found


def _correction(family: Family, since: int) -> Record | None:
    """The open correction from which on the event has been other than it was when it was disputed."""
    before = family.versions.get([record for record in family.records if record.id < since][-1].holds)
    found = None
    for record in (record for record in family.records if record.id > since):
        now = family.versions.get(record.holds)
        if _inputs(now) == _inputs(before):
            found = None
        elif not (now and now.secret and before and not before.secret):
            found = found or record
    return found


def _inputs(version: Record | None) -> object:
    return version and (version.who, version.position, version.body)
