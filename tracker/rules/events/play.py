"""The events of play that have an amount, a roll or a length."""

from random import Random
from typing import Annotated, ClassVar

from msgspec import Meta

from tracker.rules import dice, limits
from tracker.rules.clock import duration
from tracker.rules.events.base import LENGTH, POOL, CampaignEvent, Event, Values, pool_label
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Faces, Modifier, Name, Score, Seconds, Title
from tracker.rules.words import rolled

AMOUNT, ROLL = ("amount", "dice", "faces"), ("roll", "faces", "mod")


class Measured(Event, frozen=True):
    """An event with an amount, which dice may have given."""

    amount: Annotated[Amount, Input("The amount. A correction rolls no dice.", "AMOUNT", is_text=True)]
    dice: Title = ""
    faces: Faces = ()

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return {**given, **dice.amount(random, given.get("amount"))}

    def amended(self, changes: Values) -> Values:
        typed = {"faces": (), "dice": "", **dice.amount(None, changes["amount"])} if "amount" in changes else {}
        return super().amended({**changes, **typed})

    def amount_words(self) -> str:
        return rolled(self.amount, self.dice, self.faces)

    @property
    def dice_were(self) -> str:
        return "generated" if self.faces else "typed"


TYPED_ROLL = Input(
    "What the dice showed: 11; 4+5+6; 11,15 in order; or ada=11, and the others are rolled for.",
    "ROLL",
    is_text=True,
    repeats=True,
)


class Checked(Event, frozen=True):
    """An event with a roll, and a modifier."""

    # Each kind of check has its own.
    thrown: ClassVar[dice.Dice] = dice.Dice(3, 6)

    roll: Annotated[Score, TYPED_ROLL]
    faces: Faces = ()
    mod: Annotated[Modifier, Input("A bonus or a penalty.")] = 0

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return {**given, **cls.thrown.roll(random, given.get("roll"))}

    def amended(self, changes: Values) -> Values:
        typed = self.own_dice().roll(None, changes["roll"]) if "roll" in changes else {}
        return super().amended({**changes, **typed})

    def own_dice(self) -> dice.Dice:
        return self.thrown

    def is_critical_success(self, success: bool, target: int | None) -> bool:
        """For a game in which the roll and the target tell."""
        return False

    @property
    def dice_were(self) -> str:
        return "generated" if self.faces else "typed"


class DiceThrown(CampaignEvent, frozen=True):
    kind = "dice"
    public = ("dice", "roll", "faces", "text")
    rule = "A plain roll changes nothing. It is only on the record."

    dice: Annotated[Name, Input("The dice.", "DICE", amendable=False)]
    roll: Annotated[int, Input("What the dice came to, if you rolled them yourself.", "ROLL", is_text=True)]
    faces: Faces = ()
    text: Annotated[Title, Input("What it is for.")] = ""

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return {**given, **dice.plain(random, str(given.get("dice", "")), given.get("roll"))}

    def amended(self, changes: Values) -> Values:
        return super().amended(
            {**changes, **(dice.plain(None, self.dice, changes["roll"]) if "roll" in changes else {})}
        )

    def words(self) -> str:
        faces = f" ({'+'.join(map(str, self.faces))})" if self.faces else ""
        return f"Dice {self.dice}: {self.roll}{faces}" + f", for {self.text}" * bool(self.text)

    @property
    def dice_were(self) -> str:
        return "generated" if self.faces else "typed"


FULL = "full"


class Healed(Measured, frozen=True, kw_only=True):
    kind = "heal"
    public = (*AMOUNT, "pool")
    rule = "The GM's healing works anywhere, and stops at the pool's maximum."
    pool: Annotated[Name, POOL]

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        if str(given.get("amount")).strip().lower() == FULL:
            # Whatever a correction does to the wound, this fills the pool.
            return {**given, "amount": limits.AMOUNT, "dice": FULL}
        return super().with_dice(given, random)

    def words(self) -> str:
        if self.dice == FULL:
            return f"heals {pool_label(self.pool)} in full"
        return f"heals {self.amount_words()} {pool_label(self.pool)}"


class PoolSet(Event, frozen=True):
    kind = "set"
    public = ("pool", "to")
    rule = "The GM's override has no knock-on effects and calls for no rolls."
    pool: Annotated[Name, POOL]
    to: Annotated[int, Meta(ge=-limits.POOL, le=limits.POOL), Input("The new value.")]

    def words(self) -> str:
        return f"has {pool_label(self.pool)} set to {self.to}"


ROLL_KIND = Input("Only this kind of roll.", "KIND", option="kind", choices="rolls")


class Settled(Checked, frozen=True, kw_only=True):
    """The result of a roll that was owed. It counts where the roll fell due, and lies idle while none falls due."""

    kind = "roll"
    check: Annotated[Name, ROLL_KIND._replace(amendable=False)]
    # The event that called for it. A daily roll has none, and belongs to its second.
    cause: int = 0

    def order(self) -> int:
        """Its place among the results of that cause. See Owed.step."""
        return 1


class Waived(Event, frozen=True):
    kind = "waive"
    public = ("check",)
    ending = True

    check: Annotated[Name | None, ROLL_KIND] = None

    def words(self) -> str:
        return f"is let off the {self.check} rolls owed" if self.check else "is let off all rolls owed"


class Called(Event, frozen=True):
    """A call for a roll, with no dice. Its result is `Settled`, and counts as though it had been rolled at the call."""

    # The kind of roll that is then owed, which is also the command that calls for it.
    owes: ClassVar[str]

    @classmethod
    def command(cls) -> str:
        return f"{cls.owes} --ask"


class Lasting(Event, frozen=True):
    """Something that a character does while the clock moves on, so `retime` changes its length."""

    seconds: Annotated[Seconds, LENGTH]


class Rested(Lasting, frozen=True):
    kind = "rest"
    public: ClassVar[tuple[str, ...]] = ("seconds",)
    rule = "Back-to-back rests are one rest, unless something strenuous stands between them."

    def words(self) -> str:
        return f"rests for {duration(self.seconds)}"
