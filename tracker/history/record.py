"""An event as the log stores it, its hash, and its place on the timeline. docs/format.md specifies all three."""

import re
from collections.abc import Iterable
from hashlib import sha256
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from tracker.errors import Refusal
from tracker.history.told import Audience, decode_private
from tracker.rules.events import Event, Settled, Slot

# The `who` of an event that belongs to no character.
CAMPAIGN = 0
_kind_of = attrgetter("kind")


class Record(NamedTuple):
    id: int
    # The first event of the same command.
    command: int
    # The first version of the event that this one amends, undoes or redoes; otherwise `id`.
    origin: int
    # Which version of that event is in force once this one is recorded; 0 for none.
    holds: int
    # The event that created the character.
    who: int
    time: int
    place: str
    # For the result of an owed roll: the event that called for it.
    cause: int
    secret: int
    # Milliseconds since 1970, in UTC.
    recorded: int
    author: str
    note: str
    reason: str
    kind: str
    body: str
    told: str
    hash: bytes

    @property
    def position(self) -> Position:
        return self.time, self.place

    @property
    def audience(self) -> Audience:
        """A private event is a secret one that has an audience."""
        return decode_private(self.told).audience if self.secret and '"audience":' in self.told else ()

    @property
    def only_for(self) -> Audience | None:
        """The audience of a secret event, which may be empty, or None for an open one."""
        return self.audience if self.secret else None

    def is_secret_from(self, plays: Audience) -> bool:
        """As it was recorded, for a seat that plays these characters."""
        return bool(self.secret) and not (plays and any(who in plays for who in self.audience))

    def is_a(self, *kinds: type[Event]) -> bool:
        """Whether it is of one of these kinds, in any version."""
        return self.kind.partition(".")[0] in map(_kind_of, kinds)

    @property
    def is_version(self) -> bool:
        """An original or an amendment, as against an undo or a redo."""
        return self.holds == self.id


NO_HASH = bytes(32)
HASHED = len(Record._fields) - 1
# No field can hold a line break, so no two records spell the same.
SPELLING = "%s\n" * HASHED


def link(previous: bytes, fields: tuple[object, ...]) -> bytes:
    return sha256(previous + (SPELLING % fields[:HASHED]).encode()).digest()


class Seal(NamedTuple):
    events: int
    digest: str

    @classmethod
    def of(cls, events: int, head: bytes) -> Seal:
        return cls(events, head[:16].hex())

    @classmethod
    def parse(cls, typed: str) -> Seal:
        if not (found := re.fullmatch(r"([1-9][0-9]{0,7})-([0-9a-f]{32})", typed.strip(" `.").lower())):
            raise Refusal(f"{typed[:60]!r} is not a seal.", "A seal is a number, a dash, and 32 letters and digits.")
        return cls(int(found[1]), found[2])

    def __str__(self) -> str:
        return f"{self.events}-{self.digest}"


# The timeline runs by game time, then by place. A place is a path of event numbers, spelt so that it sorts as text:
# 41 < 41.50 (put after 41) < 41.50.70 < 41.60 < 42.
Position = tuple[int, str]


class Entry(Struct, frozen=True, gc=False):
    """An event in force, at its position on the timeline."""

    time: int
    place: str
    origin: int
    id: int
    event: Event

    @property
    def position(self) -> Position:
        return self.time, self.place

    @property
    def cause(self) -> int:
        return self.event.cause if isinstance(self.event, Settled) else 0

    @property
    def step(self) -> int:
        """For a result, its place among those of its cause."""
        return self.event.order() if isinstance(self.event, Settled) else 0

    def moved(self, slot: Slot) -> Entry:
        return Entry(*at_slot(slot, within_slot(self.place)), self.origin, self.id, self.event)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """A result shares the position of its cause, and follows it."""
    return sorted(entries, key=attrgetter("time", "place", "origin"))


START: Position = (-1, "")
# A place in a gap (see timescale.py) begins with this, and so sorts after the others of its second.
GAP = ":"
# After every place in the same slot, or below the same event.
LAST = GAP
END: Position = (2**62, LAST)
# The results of daily rolls come before all else in their second, and other results right after their cause.
FIRST = "00000000"


def place(prefix: str, number: int) -> str:
    return f"{prefix}{number:08}"


def just_before(at: Position) -> Position:
    return at[0], at[1][:-1] + chr(ord(at[1][-1]) - 1) + LAST


def at_slot(slot: Slot, place: str = LAST) -> Position:
    return slot[0], "".join(f"{GAP}{second:010}." for second in slot[1:]) + place


def slot_of(at: Position) -> Slot:
    return (at[0], *map(int, _IN_A_GAP.findall(at[1]))) if at[1] > GAP else (at[0],)


def within_slot(place: str) -> str:
    return _IN_A_GAP.sub("", place)


_IN_A_GAP = re.compile(rf"{GAP}([0-9]{{10}})\.")
