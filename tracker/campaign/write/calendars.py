"""Setting a calendar, and the calendar that any command leaves."""

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.work import Work
from tracker.rules.clock import Calendar, read_today
from tracker.rules.dates import Definition, define
from tracker.rules.events import CalendarSet, Values


def setting(calendar: Definition | Values, today: str) -> CalendarSet:
    definition = define(calendar)
    return CalendarSet(definition, read_today(definition, today))


def calendar_after(draft: Draft, after: Timeline) -> Calendar:
    """`after` has the retimes that the draft leaves, and the log as it was before it."""
    retimed = after.calendar.anchor and after.retimes is not draft.timeline.retimes
    if not (retimed or any(record.is_a(CalendarSet) for record in [*draft.added.values(), *draft.dropped.values()])):
        return after.calendar
    kept = [entry for entry in after.calendars_set() if entry.id not in draft.dropped]
    return after.calendar_from(kept + [draft.entry(r) for r in draft.added.values() if r.is_a(CalendarSet)])


def moved(before: Timeline, after: Timeline) -> list[str]:
    """A notice, if a retime has given the campaign's start another date."""
    if after.retimes is before.retimes or not (anchor := after.calendar.anchor):
        return []
    if (began := after.calendar.show(0)) == before.calendar.show(0):
        return []
    return [f"The calendar was set later, on {anchor.today}. That date stays, so the campaign now begins {began}."]


def set_calendar(work: Work, calendar: Definition | Values, today: str) -> None:
    work.add(None, setting(calendar, today))
