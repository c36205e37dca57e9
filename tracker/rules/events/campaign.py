"""The events that belong to no character."""

from typing import Annotated

from msgspec import Meta

from tracker.rules import limits
from tracker.rules.clock import duration, read_today
from tracker.rules.dates import Definition
from tracker.rules.events.base import CampaignEvent, Setting, Values
from tracker.rules.inputs import Input
from tracker.rules.limits import Name, Seconds, Title

Edition = Annotated[int, Meta(ge=1, le=1_000)]


class Began(CampaignEvent, frozen=True):
    kind = "init"
    version = 2
    upcasts = (1,)
    public = ("name", "system", "start", "edition", "rulebook")
    shows = "its name heads every page"

    name: Annotated[str, Meta(min_length=1, max_length=limits.TITLE)]
    system: str
    start: str = ""
    edition: Edition = 1
    # Its lines, if the game is a rulebook's.
    rulebook: tuple[str, ...] = ()

    def words(self) -> str:
        return f"{self.name} begins ({self.system})"


BEGINNINGS = Began.stored_names()


class EditionBegun(Setting, frozen=True):
    """A campaign from an earlier release gets one with its next command."""

    kind = "edition"
    public = ("edition",)
    quiet = True
    rule = "Each event goes by the edition under which it was first recorded, and recovery by that of its game time."

    edition: Edition

    def words(self) -> str:
        return f"Edition {self.edition} of the rules holds from here on"


class Waited(CampaignEvent, frozen=True):
    """Its game time is the end of the wait."""

    kind = "wait"
    public = ("seconds",)
    rule = "The clock is the latest game time of any event in force."
    seconds: Seconds

    def words(self) -> str:
        return f"Time passes: {duration(self.seconds)}"


class Noted(CampaignEvent, frozen=True):
    kind = "note"
    public = ("text",)
    text: Annotated[str, Meta(min_length=1, max_length=limits.NOTE), Input("A note's text.")]

    def words(self) -> str:
        return f"Note: {self.text}"


Said = Annotated[str, Meta(min_length=1, max_length=limits.NOTE), Input("What is said.")]


class DisputeOpened(CampaignEvent, frozen=True):
    kind = "dispute-open"
    public = ("event", "text")
    rule = "A dispute changes nothing. It is open until it is answered, or its event is openly undone or changed."
    event: int
    text: Said

    def words(self) -> str:
        return f"Dispute of #{self.event}: {self.text}"


class DisputeClosed(CampaignEvent, frozen=True):
    kind = "dispute-close"
    public = ("event", "dispute", "text")
    event: int
    # The event that opened it.
    dispute: int
    text: Said

    def words(self) -> str:
        return f"Answer to the dispute of #{self.event}: {self.text}"


class SessionMark(CampaignEvent, frozen=True):
    """A session's start or end. What the table is told of it is a roll call of the party, not a change."""


class SessionStarted(SessionMark, frozen=True):
    kind = "session-start"
    public = ("title",)
    rule = "Each pool that refills by the session returns to its start."
    title: Annotated[Title, Input("A session's title.")] = ""

    def words(self) -> str:
        return f"Session starts: {self.title}" if self.title else "Session starts"


class SessionEnded(SessionMark, frozen=True):
    kind = "session-end"
    public = ()

    def words(self) -> str:
        return "Session ends"


class RulebookSet(Setting, frozen=True):
    kind = "rulebook-set"
    public = ("text",)
    shows = "it shows in everyone's pools and commands"
    rule = "Each event goes by the rulebook of its place. Pools and stats carry over by name, and new ones start."

    text: Annotated[tuple[str, ...], Meta(min_length=1)]

    def words(self) -> str:
        return "The rulebook has a new text"


class RuleSet(Setting, frozen=True):
    kind = "rules-set"
    public = ("name", "value")
    shows = "it shows in everyone's rolls and recovery"
    rule = "A house rule holds from this game time on."
    name: Annotated[Name, Input("The name.", choices="house rules")]
    value: Annotated[Name, Input("A house rule's value.", read=lambda typed: str(typed).lower())]

    def words(self) -> str:
        return f"House rule: {self.name} is {self.value}"


class CalendarSet(CampaignEvent, frozen=True):
    kind = "calendar-set"
    public = ("calendar", "today")
    shows = "it shows in every date"
    rule = "The latest calendar in force names all times, earlier ones too. It changes nothing else."
    calendar: Definition
    today: Annotated[Title, Input("The date at the moment when the calendar was set.", "DATE")]

    def words(self) -> str:
        return f"Calendar: today is {self.today}" + (f" ({self.calendar.name})" if self.calendar.name else "")

    def amended(self, changes: Values) -> Values:
        return super().amended({"today": read_today(self.calendar, str(changes.get("today", self.today)))})
