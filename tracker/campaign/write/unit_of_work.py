"""The unit of work of a command that records: the timeline that it reads, where its events go, and its dice."""

from random import Random
from typing import NamedTuple

from tracker.campaign.options import Placed, Who
from tracker.campaign.read.players import PlayersView
from tracker.campaign.read.selection import Chooser, Chosen
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write import audience
from tracker.campaign.write.draft import Draft, Moment, moment
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN
from tracker.rules.events import CampaignEvent, Event, RuleSet


class Player(NamedTuple):
    """Whoever records from a seat."""

    plays: tuple[int, ...]
    # Of all the seats, to tell their events from the GM's.
    all_names: list[str]


class UnitOfWork:
    def __init__(self, timeline: Timeline, dice: Random, options: Placed, player: Player | None = None) -> None:
        self.player = player
        self.timeline, self.system, self.dice, self.options = timeline, timeline.system, dice, options
        self.moment = moment(timeline, options.get("at"), options.get("after"))
        view = PlayersView(timeline, player.plays) if player else View(timeline)
        private = options.get("private")
        shown_to = () if private is None else audience.named(view, private, player.plays if player else None)
        note, secret = options.get("note") or "", options.get("secret", False)
        self.draft = Draft(timeline, options.get("by"), note, secret, audience=shown_to)
        self.chooser = Chooser(view, self.moment.position)
        self.exclude = options.get("exclude") or ()

    def choose(self, who: Who, with_away: bool = False) -> list[Chosen]:
        return self.chooser.choose(who, self.exclude, with_away)

    def add(self, one: Chosen | None, event: Event, at: Moment | None = None, acts: bool = True) -> None:
        """Drafts an event for a character or, with None, a new character or an event that is nobody's."""
        if one:
            # The players' view may know them by another name, which must not be stored.
            stored = self.timeline.cache.members([one.member.who])[0] if self.player else one.member
            self.draft.members[one.member.who] = stored
        elif isinstance(event, CampaignEvent) and not (at or isinstance(event, RuleSet)):
            self.refuse_placing(event)
        self.draft.add(one.member.who if one else CAMPAIGN, event, at or self.moment, acts and not event.quiet)
        if self.player:
            self.draft.judged.clear()

    def add_action(self, one: Chosen, event: Event, acts: bool = True) -> None:
        """A player's is judged on what the players know, and leaves alone what they do not."""
        if not self.player:
            return self.add(one, event, acts=acts)
        if objection := self.system.objection(one.state, event):
            raise objection
        member = self.chooser.view.member(one.member.who)
        true = self.timeline.state(member, self.moment.position)
        sources = {owed.cause for owed in true.owed} | {held.source for held in true.conditions.values()}
        hidden = sorted(source for source in sources if not self.chooser.view.shows(source))
        return self.add(one, self.system.sparing(event, tuple(hidden)), acts=acts)

    def refuse_placing(self, event: Event) -> None:
        for option in self.options.keys() & {"at", "after", "exclude"}:
            cause = f"`{event.command()}` happens at the clock and to nobody, so it takes no `{option}`."
            raise Refusal(cause, "Leave that out. `retime` changes how long an earlier wait lasted.")
