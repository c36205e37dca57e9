"""All that a command would do. It is worked out whole, and may be refused, before the first write."""

from typing import NamedTuple

from msgspec import Struct

from tracker.campaign.answers import Battle, Shift
from tracker.campaign.state.timeline import Timeline
from tracker.history.fold import Snapshot
from tracker.history.record import Position
from tracker.history.refold import Ripple
from tracker.history.told import Told
from tracker.rules.hints import Notice
from tracker.store.cache import Member


class Folded(NamedTuple):
    """One character whose projections change. There is no `before` for one who is being created."""

    before: Member | None
    after: Member
    snapshots: list[Snapshot]
    # The part of their timeline whose snapshots those replace.
    stale: tuple[Position, Position] | None = None


class Effects(Struct, kw_only=True):
    # With the clock, the calendar, the rules and the retimes that the command leaves. Its log is still the one before.
    after: Timeline
    characters: dict[int, Folded]
    # By the number of each new event.
    told: dict[int, Told]
    changes: list[Shift]
    # All who are spoken of, as the command leaves them.
    members: dict[int, Member]
    # Each with a character's name, and their event or 0.
    notices: list[tuple[Notice, str, int]]
    # Only for a command that reaches into the past.
    ripple: Ripple | None = None
    battle: Battle | None = None
