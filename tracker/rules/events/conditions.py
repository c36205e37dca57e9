"""The events that add and end conditions."""

import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import dice, limits
from tracker.rules.clock import duration, parse_duration
from tracker.rules.events.base import (
    LENGTH,
    NAME,
    Event,
    pool_label,
)
from tracker.rules.inputs import Input
from tracker.rules.limits import Modifier, Name, Seconds, Title


def _plain(typed: object) -> str:
    return " ".join(str(typed).lower().split())


def _modifiers(typed: object) -> object:
    """From `VALUE=1,OTHER=-2`."""
    if not isinstance(typed, str):
        return dict(typed) if isinstance(typed, Mapping) else typed
    mods: dict[str, int] = {}
    for pair in typed.split(","):
        key, equals, value = pair.partition("=")
        key = re.sub(r"[ _]", "-", key.strip().lower())
        if not equals or key in mods:
            raise Refusal(f"The modifier {pair[:40]!r} is unclear.", "Name each value once, as in VALUE=2.")
        mods[key] = limits.whole(value, "modifier")
    return mods


MODIFIERS = Input("What it modifies; may be repeated.", "VALUE=N", option="mod", read=_modifiers, repeats=True)


class ConditionAdded(Event, frozen=True):
    kind = "condition-add"
    public = ("name", "mods", "seconds", "every", "lose", "gain", "resist", "times", "hold", "shake_off", "extends")
    rule = "A condition replaces one of the same name, and is gone at the second when its duration runs out."
    name: Annotated[Name, NAME]
    mods: Annotated[dict[str, Modifier], MODIFIERS] = {}
    seconds: Annotated[Seconds | None, LENGTH._replace(help="How long it lasts (default: until it is removed).")] = None

    every: Annotated[Seconds | None, Input("It repeats so often, from now.", "DURATION", read=parse_duration)] = None
    lose: Annotated[Title, Input('What each repeat takes, such as "1d hp".', "AMOUNT", read=_plain)] = ""
    gain: Annotated[Title, Input("What each repeat gives, such as 1hp.", "AMOUNT", read=_plain)] = ""
    resist: Annotated[Title, Input("A check that spares a repeat, such as ht-2.", "CHECK", read=_plain)] = ""
    times: Annotated[Annotated[int, Meta(ge=1, le=limits.REPEATS)] | None, Input("It ends after so many.")] = None
    hold: Annotated[bool, Input("What it takes does not come back with time or rest while it lasts.")] = False
    shake_off: Annotated[bool, Input("To resist ends it.")] = False
    # Its length is added to that of one that still holds.
    extends: bool = False

    def named(self) -> list[str]:
        """What it modifies, and the pool that its repeats change."""
        return [*self.mods, *filter(None, [dice.amount_and_pool(self.lose or self.gain or "0")[2]])]

    def must_make_sense(self) -> None:
        moves = self.lose or self.gain
        if moves:
            dice.amount_and_pool(moves)
        for is_wrong, cause, hint in (
            (not self.every and (moves or self.resist or self.times), "How often it repeats is not given.", "--every"),
            (self.hold and not self.lose, "It takes no points to hold.", "--lose"),
            (self.shake_off and not self.resist, "There is no roll to shake it off.", "--resist"),
            (self.every and not (moves or self.shake_off), "Its repeats do nothing.", "--lose, --gain or --shake-off"),
        ):
            if is_wrong:
                raise Refusal(cause, f"Give {hint}.")
        if self.lose and self.gain:
            raise Refusal("A repeat cannot both take and give.", "Add two conditions.")

    def words(self) -> str:
        mods = ", ".join(f"{key} {value:+}" for key, value in self.mods.items())
        lasts = f" for {duration(self.seconds)}" if self.seconds else ""
        details = "; ".join(filter(None, (mods, self.repeat_words())))
        if self.extends:
            return f"has {self.name} renewed{lasts}"
        return f"gains the condition {self.name}{lasts}" + (f" ({details})" if details else "")

    def repeat_words(self) -> str:
        if not self.every:
            return ""
        fixed, thrown, pool = dice.amount_and_pool(self.lose or self.gain or "0")
        amount = f"{thrown or fixed} {pool_label(pool)}".rstrip()
        parts = [
            f"every {duration(self.every)}",
            self.times and f"{self.times:,} in all",
            self.resist and f"{'shaken off' if self.shake_off else 'resisted'} by {self.resist}",
            self.lose and f"{'takes and holds' if self.hold else 'takes'} {amount}",
            self.gain and f"gives {amount}",
        ]
        return ", ".join(part for part in parts if part)


class ConditionBeside(ConditionAdded, frozen=True):
    """From a player's seat. A condition of the same name that one of these secret events gave stays beside it."""

    version = 2
    public = ConditionAdded.public

    spares: tuple[int, ...] = ()


class ConditionInTurns(ConditionBeside, frozen=True):
    version = 3
    public = ConditionAdded.public
    rule = "Added during turns, it lasts into the round in which its time is up, until the same fighter's turn comes."

    # The fighter on whose turn it was added, and the length of a round then.
    turn_of: int = 0
    round: Seconds = 1


class ConditionLapsed(Event, frozen=True):
    kind = "condition-end"
    public = ("name", "source", "round")
    ending = quiet = True
    rule = ConditionInTurns.rule

    name: Name
    source: int
    round: Seconds = 1

    def words(self) -> str:
        return f"has had {self.name} for its full time"


class ConditionRemoved(Event, frozen=True):
    kind = "condition-remove"
    public = ("name",)
    ending = True
    name: Annotated[Name, Input("The name.", repeats=True)]

    def words(self) -> str:
        return f"is rid of {self.name}"
