"""What a player may repeat: an action with a second event, such as a spell and its effect, that the GM made openly."""

from collections.abc import Collection

from tracker.campaign.answers import Repeat
from tracker.campaign.read.view import View
from tracker.history.record import START, Record
from tracker.rules.actions import Action


def _open(view: View, record: Record) -> bool:
    return not view.is_secret(record.id) and view.sees(view.member(record.who))


def beside(view: View, origin: int) -> list[Record]:
    """The events that one command recorded with this one, as they are in force and as far as the view shows them."""
    timeline = view.timeline
    together = timeline.log.command(timeline.record(origin).command, timeline.upto)
    in_force = (family.current for family in timeline.families(together).values() if family.holds)
    return [record for record in in_force if record.who and _open(view, record)]


def repeats(view: View, action: Action, who: int, players: Collection[str]) -> list[Repeat]:
    """The latest first. What one of the `players` recorded sets no precedent."""
    timeline, found = view.timeline, []
    for record in reversed(timeline.in_force(timeline.log.uncaused_after(who, START, action.event.kind))):
        if record.author not in players and _open(view, record):
            seconds = (e for e in map(timeline.event, beside(view, record.origin)) if type(e) is action.second)
            if (one := Repeat(timeline.event(record), next(seconds, None))) not in found:
                found.append(one)
    return found
