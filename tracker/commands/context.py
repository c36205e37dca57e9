"""What a command is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from msgspec import UNSET, Struct, UnsetType, json

from tracker.campaign.answers import Recorded
from tracker.errors import Forbidden, Refusal
from tracker.rules.clock import Calendar
from tracker.rules.engine import Engine
from tracker.rules.events import RulebookSet
from tracker.wording import as_json, show_events
from tracker.wording.events import Wording
from tracker.wording.rows import Row, plain
lazy from tracker.campaign.api import Campaign
lazy from tracker.store.seats import Seat


class Misuse(Refusal):
    """Bad usage, as against something that cannot be done."""


class Asker:
    """Who gives a line. Their events are recorded under their name, or with none, under the login's."""

    def __init__(self, name: str | None = None, seat: Seat | UnsetType | None = UNSET) -> None:
        """Only leaving `seat` out makes the GM. None is what a failed look-up gives, and must never do so."""
        if seat is not UNSET and not seat:
            raise Forbidden("You have no seat at this table.", "Ask the GM for one.")
        self.name = name
        # A player's. They get only its commands, for its characters, and the players' view of every answer.
        self.seat = None if seat is UNSET else seat


class Answer(Struct, frozen=True, dict=True):
    """A command's answer, as `text` and as `json`. Each is made only when it is asked for."""

    # A front end that streams uses these two, and only one of them, once. An iterator in the data stands for a list.
    data: Callable[[], dict[str, Any]]
    rows: Callable[[], Iterable[Row]]
    paged: bool = False
    failed: bool = False

    @cached_property
    def json(self) -> dict[str, Any]:
        whole = {key: list(value) if isinstance(value, Iterator) else value for key, value in self.data().items()}
        return json.decode(json.encode(whole), type=dict)

    @cached_property
    def text(self) -> str:
        return "\n".join(plain(self.rows()))


class CommandContext:
    """What a command can reach. A front end that can do more, such as write files, overrides these methods."""

    # Whether a pool's bar may be drawn with block characters.
    has_blocks = False
    # Whether the front end takes only one form of the answer, once, so that a long one need not be held in memory.
    streams = False

    def __init__(self, campaign: Campaign | None, asker: Asker) -> None:
        self._campaign = campaign.seated(asker.seat) if campaign and asker.seat else campaign
        self.asker = Asker(asker.seat.name, asker.seat) if asker.seat else asker
        # The line has --json in it. Only a front end that prints has a use for that.
        self.json = False
        self._system: Engine | None = None

    @property
    def campaign(self) -> Campaign:
        assert self._campaign
        return self._campaign

    @property
    def system(self) -> Engine:
        """The game system whose commands are offered."""
        self._system = self._system or self.campaign.system
        return self._system

    def seen_from(self, seat: str | None, players: bool) -> Campaign:
        """For a reading that takes --seat."""
        if seat is None:
            return self.campaign
        if players:
            raise Misuse("--players is what all the players see, and --seat what one does.", "Use one of them.")
        return self.campaign.seated(self.campaign.seat(seat))

    def begin_line(self) -> None:
        """The rulebook may have changed since the last one."""
        self._system = None

    @property
    def words(self) -> Wording:
        return self.words_by(self.campaign.calendar)

    def words_by(self, calendar: Calendar) -> Wording:
        """For an answer that brings its calendar, which spares reading the campaign again."""
        return Wording(self.system, calendar)

    @property
    def latest_in_log(self) -> int | None:
        """How many events `log` lists when it is given no limit. None is all of them."""
        return 200

    def giving_help(self) -> None:
        """The answer is going to be help."""

    def go_on(self) -> bool:
        """Waits between the steps of a replay, and says whether the reader wants more."""
        return True

    def write_file(self, path: str, text: str, overwrite: bool) -> str:
        """Returns the path that was written."""
        raise Forbidden(
            "No file can be written from here.", "Leave out the file's name, and the answer holds the text."
        )

    def recorded(self, done: Recorded, full: bool) -> Answer:
        if done.ripple or isinstance(done.lines and done.lines[-1].event, RulebookSet):
            self.begin_line()
        return Answer(
            lambda: as_json.recorded(self.words_by(done.calendar), done),
            lambda: show_events.recorded(self.words_by(done.calendar), done, full),
        )
