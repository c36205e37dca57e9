"""Disputes, and what became of each. Only opening and closing are stored: the rest follows from the corrections."""

from collections.abc import Collection

from tracker.campaign.answers import Dispute
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.history.family import Family
from tracker.history.record import Record
from tracker.rules.events import DisputeClosed, DisputeOpened, Event, Retimed


def _in_force(timeline: Timeline, cls: type[Event], field: str) -> list[tuple[Record, int]]:
    """Each with the number that it is about."""
    records = timeline.log.campaign_events(timeline.system.versions(cls.kind), timeline.upto)
    return [(record, getattr(timeline.event(record), field)) for record in records]


def disputes(view: View, origins: Collection[int] | None = None) -> list[Dispute]:
    """Those that the view shows, oldest first: all, or those about these events."""
    timeline = view.timeline
    if not (opened := _in_force(timeline, DisputeOpened, "event")):
        return []
    subjects = {record.id: record for record in timeline.log.numbered({number for _, number in opened})}
    opened = [(record, n) for record, n in opened if origins is None or subjects[n].origin in origins]
    families = timeline.families(subjects[number] for _, number in opened)
    answers = {number: record for record, number in _in_force(timeline, DisputeClosed, "dispute")}
    retimes = _in_force(timeline, Retimed, "event")
    found = []
    for record, number in sorted(opened, key=lambda pair: pair[0].origin):
        family = families[subjects[number].origin]
        retimed = (retime for retime, wait in retimes if wait in family.versions and retime.id > record.origin)
        ends = filter(None, [answers.get(record.origin), _correction(family, record.origin), *retimed])
        line, subject, *closing = view.lines([record, subjects[number], *ends])
        if line and line.event and subject and subject.event:
            found.append(Dispute(line, subject, next((one for one in closing if one and one.event), None)))
    return found


def still_open(view: View) -> list[Dispute]:
    return [one for one in disputes(view) if not one.closed]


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
