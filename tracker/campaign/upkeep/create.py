"""Making a new campaign."""

from pathlib import Path

from tracker.campaign.options import Options
from tracker.campaign.state.connection import Connection
from tracker.campaign.upkeep.connect import NEVER_OVER
from tracker.campaign.write.commit import commit
from tracker.campaign.write.draft import Draft, Moment
from tracker.history.record import CAMPAIGN
from tracker.rules import inputs, limits
from tracker.rules.clock import Calendar
from tracker.rules.events import Began, CalendarSet
from tracker.rules.registry import of_rulebooks, system_named
from tracker.store import schema
lazy from tracker.campaign.write import rulebooks


def is_a_file(system: str | Path) -> bool:
    return isinstance(system, Path) or any(sign in system for sign in "./\\")


def beginning(name: str, system: str | Path, start: str) -> Began:
    """The first event of such a campaign, or a refusal."""
    calendar = Calendar(start)
    rules = of_rulebooks((rulebooks.read_file(system),)) if is_a_file(system) else system_named(str(system).lower())
    values = {
        "name": limits.name(name, limit=limits.TITLE),
        "system": rules.name,
        "edition": rules.game.edition,
        "rulebook": rules.game.text,
        "start": calendar.show(0) if start else "",
    }
    return inputs.build(Began, Began.command(), values)


def create(where: str | Path, began: Began, options: Options, calendar: CalendarSet | None = None) -> None:
    with schema.creating(where, NEVER_OVER) as db:
        new = Connection(db)
        new.begin(began)
        timeline = new.bare_timeline()
        timeline.cache.clear()
        draft = Draft(timeline, options.get("by"), options.get("note", ""), options.get("secret", False))
        draft.add(CAMPAIGN, began, Moment(0))
        commit(draft)
        if calendar:
            # It is a command of its own, so that it can be undone.
            with new.timeline(write=True) as timeline:
                draft = Draft(timeline, options.get("by"))
                draft.add(CAMPAIGN, calendar, Moment(0))
                commit(draft)
