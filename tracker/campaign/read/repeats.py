"""What a player may repeat: an action with a second event, such as a spell and its effect, that the GM made openly."""

from collections.abc import Collection, Iterator
from itertools import islice

from tracker.campaign.answers import Repeat
from tracker.campaign.options import Who
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.history.record import Record
from tracker.rules.actions import Action

# A player is offered this many. They may still type an earlier one.
OFFERED = 30


def _open(view: View, record: Record) -> bool:
    return not view.is_secret(record.id) and view.sees(view.member(record.who))


def beside(view: View, origin: int) -> list[Record]:
    """The events that one command recorded with this one, as they are in force and as far as the view shows them."""
    timeline = view.timeline
    together = timeline.log.command(timeline.record(origin).command, timeline.upto)
    in_force = (family.current for family in timeline.families(together).values() if family.holds)
    return [record for record in in_force if record.who and _open(view, record)]


def repeats(view: View, action: Action, who: int, players: Collection[str]) -> Iterator[Repeat]:
    """Each once, the latest first. What one of the `players` recorded sets no precedent.

    Nor does a private event, as the repeat is in the open and would give it away.
    """
    timeline, found = view.timeline, []
    for record in timeline.log.latest_of_kind(who, timeline.system.versions(action.event.kind), players, timeline.upto):
        if _open(view, record) and not view.is_private(record.id):
            together = (timeline.event(one) for one in beside(view, record.origin) if not view.is_private(one.id))
            seconds = (event for event in together if action.second and isinstance(event, action.second))
            second = next(seconds, None)
            if (one := Repeat(timeline.event(record), second and second.for_players())) not in found:
                found.append(one)
                yield one


def latest(view: View, action: Action, who: Who, players: Collection[str]) -> list[Repeat]:
    return list(islice(repeats(view, action, Chooser(view, view.timeline.now).one(who).member.who, players), OFFERED))
