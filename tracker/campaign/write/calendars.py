"""Setting a calendar."""

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.rules.clock import read_today
from tracker.rules.dates import Definition, define
from tracker.rules.events import CalendarSet, Values


def setting(calendar: Definition | Values, today: str) -> CalendarSet:
    definition = define(calendar)
    return CalendarSet(definition, read_today(definition, today))


def moved(before: Timeline, after: Timeline) -> list[str]:
    """A notice, if a retime has given the campaign's start another date."""
    if after.retimes is before.retimes or not (anchor := after.calendar.anchor):
        return []
    if (began := after.calendar.show(0)) == before.calendar.show(0):
        return []
    return [f"The calendar was set later, on {anchor.today}. That date stays, so the campaign now begins {began}."]


def set_calendar(work: UnitOfWork, calendar: Definition | Values, today: str) -> None:
    work.add(None, setting(calendar, today))
