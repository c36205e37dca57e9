"""What the API returns. All of it is plain data."""

from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import Struct

from tracker.history.family import Standing
from tracker.history.ledger import LedgerRow
from tracker.history.record import Position
from tracker.history.refold import Ripple
from tracker.history.told import Change, Told
from tracker.rules import dice
from tracker.rules.character import Pool, Sheet, Status
from tracker.rules.clock import Calendar
from tracker.rules.dates import Date
from tracker.rules.events import Event
from tracker.rules.pool_events import PoolAdded


class Episode(Struct, gc=False):
    """A stretch of game time that a character spent in one state."""

    state: str
    start: int
    # None while it lasts.
    end: int | None
    # The events that did it. None for recovery, and for an event that the view hides.
    begun_by: int | None
    ended_by: int | None


class Line(Struct, kw_only=True):
    """One event of the log. In the players' view, a change whose cause is secret has no `event`, and the id 0."""

    id: int = 0
    command: int = 0
    origin: int = 0
    who: int = 0
    name: str = ""
    time: int
    event: Event | None = None
    told: Told
    # `told.now`, with each character's name.
    now: list[tuple[str, Change]] = []
    note: str = ""
    reason: str = ""
    author: str = ""
    recorded: int = 0
    secret: bool = False
    # Only some seats see it. The GM's view marks it `secret` too, and no other names their characters.
    private: bool = False
    audience: list[str] = []
    standing: Standing = "in force"
    # The event that this one amends, undoes or redoes.
    subject: Line | None = None
    # The next few events that amend, undo or redo it. Its explanation has them all.
    corrections: list[int] = []
    # The length of a wait or a rest as things stand, if a retime has given it another.
    retimed: int | None = None
    # In a search for words, or a recap's notes: it is a check that a later correction has turned round.
    turned: bool = False
    # In a search by state: the episode that it began.
    episode: Episode | None = None

    @property
    def recorded_at(self) -> datetime:
        return datetime.fromtimestamp(self.recorded / 1000, UTC)


class Shift(NamedTuple):
    """A character at the clock, before and after a command. None while they are not in the campaign."""

    name: str
    before: Status | None
    after: Status | None


class Turn(Struct):
    # None in the players' view, for a turn that they may not know of: it is the GM's.
    name: str | None
    round: int
    # The event that gave it, or 0 likewise.
    event: int


class Fighter(Struct):
    status: Status
    # None where the players' view withholds it, and the values with it: they would give a secret sheet edit away.
    initiative: float | None
    # What the GM needs at their turn, such as Dodge, by its heading.
    values: dict[str, int]
    # Why their turn is passed over, if it is.
    out: str
    # The entries of their sheet that a fight needs, by name.
    attacks: dict[str, int | str] = {}


class Battle(Struct):
    turn: Turn | None
    # In their order.
    fighters: list[Fighter]


class Recorded(Struct, kw_only=True):
    # The numbers of the events recorded: none in a dry run.
    events: list[int]
    lines: list[Line]
    changes: list[Shift]
    time_before: int
    time: int
    # As the command leaves it.
    calendar: Calendar
    # Only for a command that reaches into the past.
    ripple: Ripple | None
    notices: list[str]
    dry_run: bool
    # The log's own, for the GM. After the end of a session it is the players' seal.
    seal: str = ""
    # For `next`: the turn that it gave, with that one fighter.
    battle: Battle | None = None


class Table(Struct):
    """How things stand."""

    time: int
    characters: list[Status]
    # By name and pool: how much quiet, relaxing rest would fill it.
    rest: dict[str, dict[str, str]]
    # The last event counted.
    as_of: int
    # As of that event.
    calendar: Calendar
    turn: Turn | None = None
    # How many NPCs are left out, as they are away.
    in_the_wings: int = 0

    @property
    def date(self) -> Date | None:
        return self.calendar.date(self.time)


class DefinedPool(Struct):
    """One character's own pool."""

    character: str
    definition: PoolAdded
    value: Pool
    # The event to amend or undo.
    event: int
    secret: bool
    # As for a Line.
    private: bool = False
    audience: list[str] = []


class Audit(Struct):
    name: str
    pools: tuple[str, ...]
    rows: list[LedgerRow]


class Session(Struct):
    """A stretch of the log. Events recorded outside any game session form stretches with the number 0."""

    number: int
    title: str
    first: int
    last: int
    start: int
    end: int
    recorded: int
    open: bool


class Step(NamedTuple):
    line: Line
    # The clock, and the player characters by the number of their creation, once the event has happened.
    time: int
    party: dict[int, Status]


class Replay(Struct):
    session: Session
    corrected: bool
    start: dict[int, Status]
    steps: list[Step]
    # Events that were recorded after the session and placed within it.
    added_later: list[Line]
    # The view's seal now, and as it was at the session's end.
    seal: str
    seal_then: str

    @property
    def end(self) -> dict[int, Status]:
        return self.steps[-1].party if self.steps else self.start


class Dice(Struct):
    """Some rolls, and what fair dice of their kinds would give: the total on average, and its variance."""

    rolls: int = 0
    total: int = 0
    fair: float = 0
    variance: float = 0

    def count(self, roll: int, thrown: dice.Dice) -> None:
        self.rolls, self.total = self.rolls + 1, self.total + roll
        self.fair, self.variance = self.fair + thrown.mean, self.variance + thrown.variance


class Threat(Struct):
    name: str
    # Each character's meeting counts as one.
    met: int
    # By pool, for those that it moved.
    change: dict[str, int]


class Figures(Struct, kw_only=True):
    """What a stretch of play did to one character."""

    name: str
    # By pool. The first two are the sums of the ledger's falls and rises, less its opening row.
    lost: dict[str, int] = {}
    gained: dict[str, int] = {}
    lowest: dict[str, int] = {}
    highest: dict[str, int] = {}
    # The pools that have no maximum, and count up from 0.
    tallies: list[str] = []
    # By state: the game time spent in it, and in how many episodes.
    seconds: dict[str, int] = {}
    episodes: dict[str, int] = {}
    checks: int
    passed: int
    # Those that failed critically.
    critical: int
    typed: Dice
    generated: Dice
    # The costliest first.
    threats: list[Threat]


class Stats(Struct):
    # None for the whole campaign.
    session: Session | None
    characters: list[Figures]
    # For all of them together, the costliest first.
    threats: list[Threat]


class Fate(NamedTuple):
    """What became of a player character in a session. They have no `start` if they joined during it."""

    start: Status | None
    end: Status
    figures: Figures


class Recap(Struct, kw_only=True):
    session: Session
    for_players: bool
    party: list[Fate]
    threats: list[Threat]
    npcs: list[str]
    # Notes, and events that have one.
    notes: list[Line]
    corrections: list[Line]
    # The players' seal, in either view.
    seal: str


class Repeat(NamedTuple):
    """An action as the GM once recorded it, which a player may record again."""

    first: Event
    second: Event | None


class Dispute(Struct):
    opened: Line
    # The event in question.
    subject: Line
    # The answer, or the correction that served as one. None while it is open.
    closed: Line | None


class Explanation(Struct):
    # With what the table was told.
    line: Line
    # The version in force, worked out as things stand. None if no version is in force.
    now: Line | None
    # The other versions, undos and redos of the same event.
    corrections: list[Line]
    # The events that its modifiers, or its roll, came from.
    sources: dict[int, Line]
    disputes: list[Dispute] = []


class Part(Struct):
    """What the pages show at a time: a session, the events between two, or a piece of either if it is very long."""

    session: Session
    # Counted from 1, or 0 for one that is whole.
    piece: int
    # The session that it comes after, or belongs to.
    follows: int
    # Its part of the timeline.
    span: tuple[Position, Position]


class Course(NamedTuple):
    """How one pool went through one part."""

    start: int
    lowest: int
    end: Pool


class Chronicle(Struct):
    """What the pages open on."""

    table: Table
    # By the number of each character's creation, in the table's order.
    sheets: dict[int, Sheet]
    parts: list[Part]
    # For each part: by character and pool.
    courses: list[dict[int, dict[str, Course]]]
    # Of everyone who has been in the party.
    names: dict[int, str]
    seal: str


class Chapter(Struct):
    """All that the pages show of one part."""

    played: Replay
    corrected: Replay
    explanations: dict[int, Explanation]


class Verified(Struct):
    ok: bool
    events: int
    seal: str
    # The first bad event, where the fault has a place.
    event: int | None = None
    error: str = ""
