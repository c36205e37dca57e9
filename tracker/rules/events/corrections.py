"""Undo, redo and retime. An amendment is a new version of the event itself."""

from typing import Annotated

from msgspec import Meta, Struct

from tracker.rules import limits
from tracker.rules.clock import duration
from tracker.rules.events.base import CampaignEvent, Event
from tracker.rules.events.campaign import EditionBegun
from tracker.rules.limits import Seconds

# A second as the log stores it. history/timescale.py turns it into a game time.
Slot = Annotated[tuple[Annotated[int, Meta(ge=0, le=limits.SLOTS)], ...], Meta(min_length=1, max_length=limits.NESTING)]


class Stretch(Struct, frozen=True, array_like=True, gc=False):
    """From one slot to another is now this long."""

    start: Slot
    end: Slot
    seconds: Seconds


class Move(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A version of an event that now stands in another slot."""

    event: int
    who: int
    slot: Slot
    # For a daily roll's result whose day is gone: it would come this long after the slot, if the day came back.
    lost_after: Annotated[int, Meta(ge=0, le=limits.CLOCK)] = 0


class Shifts(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """All that a retime, or its undo or redo, does to the timeline."""

    stretches: tuple[Stretch, ...] = ()
    # The new lengths of waits and rests, by version.
    lengths: dict[int, Seconds] = {}
    moves: tuple[Move, ...] = ()
    # The wait was undone, and play went on without it. So the timescale stays as it is, and only the wait moves.
    aside: bool = False


class Retimed(CampaignEvent, frozen=True):
    kind = "retime"
    public = ("event", "seconds", "was")
    rule = "All that follows moves with it, and is worked out again with the same dice."
    event: int
    seconds: Seconds
    was: Seconds
    # The next wait, if it took up the difference, and the length that this left it.
    absorbed: tuple[int, Seconds] | None = None
    shifts: Shifts = Shifts()

    def words(self) -> str:
        absorbed = f", and #{self.absorbed[0]} takes up the difference" if self.absorbed else ""
        return f"Retime of #{self.event}: {duration(self.seconds)}, not {duration(self.was)}{absorbed}"


class Switch(Event, frozen=True):
    """It takes another event out of force, or brings one back."""

    event: int

    def words(self) -> str:
        return f"{self.kind} of #{self.event}"


class Undone(Switch, frozen=True):
    kind = "undo"
    public = ("event",)
    rule = "The event stays in the log, and all that follows it is worked out again with the same dice."


class Redone(Switch, frozen=True):
    kind = "redo"
    public = ("event",)
    rule = "The event counts again at its own place, and all that follows it is worked out again."


class RetimeUndone(Undone, frozen=True):
    version = 2
    public = ("event",)
    shifts: Shifts = Shifts()


class RetimeRedone(Redone, frozen=True):
    version = 2
    public = ("event",)
    shifts: Shifts = Shifts()


# They are no part of the story, and never hold the clock.
TIMELESS = (Retimed, EditionBegun)

# The events that have `shifts`.
Shifting = Retimed | RetimeUndone | RetimeRedone
