"""The result of a condition's repeat that has dice."""

from collections.abc import Mapping
from random import Random
from typing import Annotated

from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import dice, limits
from tracker.rules.character import Owed
from tracker.rules.dice import Dice
from tracker.rules.events import ROLL, Settled, Values
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Name, Score, Title

REPEAT = "repeat"
NO_DICE = Dice(0, 2)


class Repeated(Settled, frozen=True, kw_only=True):
    # Each game has its own versions of `roll`, and this stands beside them.
    version = 0
    public = (*ROLL, "check", "name", "condition", "ordinal", "dice", "extra", "die", "die_generated")
    rule = "A repeat's result belongs to its condition and its ordinal. To resist spares that repeat."

    name: Name
    # The event that added the condition, and which of its repeats this is.
    condition: int
    ordinal: int
    # Those of the resistance roll, if there is one, and any others that the game's `check` throws with it.
    dice: Title = ""
    extra: Annotated[dict[str, Score], Meta(max_length=limits.INPUTS)] = {}
    die: Annotated[Amount | None, Input("The amount of a repeat.")] = None
    die_generated: bool = False

    @classmethod
    def thrown_for(cls, owed: Owed, resistance: Mapping[str, Dice], given: Values, random: Random) -> Values:
        """The values of a new result's fields. `resistance` is as GameSystem.resistance gives it."""
        repeat = owed.repeat
        assert repeat
        values = {**given, "name": repeat.name, "condition": repeat.source, "ordinal": owed.age // repeat.every}
        if thrown := resistance.get("roll"):
            values |= {"dice": str(thrown), **thrown.roll(random, given.get("roll"))}
            values["extra"] = {key: own.roll(random, None)["roll"] for key, own in resistance.items() if key != "roll"}
        elif given.get("roll") is not None or given.get("mod"):
            raise Refusal(f"There is no roll to resist {repeat.name}.", "--die gives its amount.")
        else:
            values["roll"] = 0
        if repeat.dice and "die" not in given:
            values |= {"die": dice.amount(random, repeat.dice)["amount"], "die_generated": True}
        elif "die" in given and not repeat.dice:
            raise Refusal(f"The amount of {repeat.name} has no dice.", "Leave out --die.")
        return values

    def answers(self, owed: Owed) -> bool:
        """Whether it is for the last of these rolls."""
        return owed.check == REPEAT and owed.through == self.condition and owed.last_age == self.ordinal * owed.every

    def amended(self, changes: Values) -> Values:
        if not self.dice and changes.keys() & {"roll", "mod"}:
            raise Refusal(f"There was no roll to resist {self.name}.", "--die gives its amount.")
        return super().amended({**changes, "die_generated": False} if "die" in changes else changes)

    def own_dice(self) -> Dice:
        return Dice.read(self.dice) if self.dice else NO_DICE

    def words(self) -> str:
        die = "" if self.die is None else f", amount {self.die}, {'generated' if self.die_generated else 'typed'}"
        return f"rolls for {self.name} (repeat {self.ordinal:,}{die})"

    @property
    def dice_were(self) -> str:
        return super().dice_were if self.dice else "generated" if self.die_generated else "typed"
