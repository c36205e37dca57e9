"""A recording command in hand: whom it is for, where it goes, and its dice."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict

from tracker.campaign.answers import Recorded
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser, Chosen, Who
from tracker.campaign.state.connection import Base
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.commit import commit
from tracker.campaign.write.draft import Draft, Id, Moment, moment
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN
from tracker.rules.events import CampaignEvent, Event


class Options(TypedDict, total=False):
    """What every recording command takes."""

    note: str
    by: str | None
    secret: bool
    dry_run: bool


class Placed(Options, total=False):
    """What a command that happens to characters takes as well. `exclude` is the command line's --except."""

    at: str | int | None
    after: Id | None
    exclude: Who


class Decision:
    def __init__(self, timeline: Timeline, options: Mapping[str, Any]) -> None:
        if unknown := options.keys() - Placed.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.timeline, self.options = timeline, options
        self.moment = moment(timeline, options.get("at"), options.get("after"))
        self.draft = Draft(timeline, options.get("by"), options.get("note") or "", options.get("secret", False))
        self.chooser = Chooser(View(timeline), self.moment.position)
        self.exclude: Who = options.get("exclude") or ()

    def choose(self, who: Who) -> list[Chosen]:
        return self.chooser.choose(who, self.exclude)

    def willing(self, chosen: list[Chosen], event: Event) -> list[Chosen]:
        """Those of a group to whom an event applies. If it applies to none, the first one's objection stands."""
        return [one for one in chosen if not self.timeline.system.objection(one.state, event)] or chosen[:1]

    def add(self, one: Chosen | None, event: Event, at: Moment | None = None) -> None:
        if one:
            self.draft.members[one.member.who] = one.member
        self.draft.add(one.member.who if one else CAMPAIGN, event, at or self.moment)

    def finish(self) -> Recorded:
        return commit(self.draft, self.options.get("dry_run", False))


class Deciding(Base):
    @contextmanager
    def _deciding(self, options: Mapping[str, Any], kind: str) -> Iterator[Decision]:
        if issubclass(self.system.event_type(kind), CampaignEvent):
            for option in options.keys() & {"at", "after", "exclude"}:
                what = f"`{kind.replace('-', ' ')}` happens at the clock and to nobody, so it takes no `{option}`."
                raise Refusal(what, "Leave that out. `retime` changes how long an earlier wait lasted.")
        with self._timeline(write=not options.get("dry_run")) as timeline:
            yield Decision(timeline, options)
