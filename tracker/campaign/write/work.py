"""The unit of work of a command that records: the timeline that it reads, where its events go, and its dice."""

from random import Random

from tracker.campaign.options import Placed, Who
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser, Chosen
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft, Moment, moment
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN
from tracker.rules.events import CampaignEvent, Event


class Work:
    def __init__(self, timeline: Timeline, dice: Random, options: Placed) -> None:
        self.timeline, self.system, self.dice, self.options = timeline, timeline.system, dice, options
        self.moment = moment(timeline, options.get("at"), options.get("after"))
        self.draft = Draft(timeline, options.get("by"), options.get("note") or "", options.get("secret", False))
        self.chooser = Chooser(View(timeline), self.moment.position)
        self.exclude = options.get("exclude") or ()

    def choose(self, who: Who, with_away: bool = False) -> list[Chosen]:
        return self.chooser.choose(who, self.exclude, with_away)

    def add(self, one: Chosen | None, event: Event, at: Moment | None = None) -> None:
        """Drafts an event for a character or, with None, a new character or an event that is nobody's."""
        if one:
            self.draft.members[one.member.who] = one.member
        elif isinstance(event, CampaignEvent) and not at:
            self.refuse_placing(event)
        self.draft.add(one.member.who if one else CAMPAIGN, event, at or self.moment)

    def refuse_placing(self, event: Event) -> None:
        for option in self.options.keys() & {"at", "after", "exclude"}:
            cause = f"`{event.command()}` happens at the clock and to nobody, so it takes no `{option}`."
            raise Refusal(cause, "Leave that out. `retime` changes how long an earlier wait lasted.")
