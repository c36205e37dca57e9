"""The events of the `gurps` system."""

from random import Random
from typing import Annotated, Literal

from msgspec import Meta

from tracker.rules.clock import duration
from tracker.rules.events import AMOUNT, ROLL, ROLL_KIND, Checked, Event, Lasting, Measured, Settled, Values
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Modifier, Name, Title

ROLL_NAMES = {
    "crisis": "Crisis",
    "breaking": "Breaking Point",
    "death": "death",
    "stability": "stability",
    "lsp": "LSP",
    "healing": "healing",
}
DRAINED = Input("The pool.", "POOL", hint="`injure` takes HP.")


class Frightened(Checked, frozen=True):
    kind = "fright"
    public = (*ROLL, "threat", "fighting", "touched", "dark", "alone", "forewarned")
    rule = (
        "A roll of 14 or more always fails. Success costs 1 SP, and failure a third of the margin, rounded up. "
        "A critical failure gives that amount as LSP instead. Each mark that SP drops below gives 1 LSP."
    )
    mod: Annotated[Modifier, Input("The horror's own modifier.")] = 0
    threat: Annotated[Title, Input("The threat.", recurs="gets no exposure from it")] = ""
    fighting: Annotated[bool, Input("Already fighting when first seeing it: +5.")] = False
    touched: Annotated[bool, Input("It touches them: -1.")] = False
    dark: Annotated[bool, Input("In darkness: -1.")] = False
    alone: Annotated[bool, Input("Alone: -2.")] = False
    forewarned: Annotated[int, Meta(ge=0, le=3), Input("Forewarned: +1 to +3.")] = 0

    def words(self) -> str:
        return f"makes a Fright Check: {self.threat}" if self.threat else "makes a Fright Check"


class Injured(Measured, frozen=True):
    kind = "injure"
    public = (*AMOUNT, "dr", "major")
    rule = "Injury is damage less DR. A death roll is owed at each of -1 to -4 times maximum HP; -5 times is death."
    dr: Annotated[Amount, Input("Damage resistance.")] = 0
    major: Annotated[bool, Input("Crippling: a major wound whatever its size.")] = False

    def words(self) -> str:
        return f"takes {self.amount_words()} damage" + (", crippling" if self.major else "")


class Spent(Measured, frozen=True, kw_only=True):
    kind = "spend"
    public = (*AMOUNT, "pool")
    rule = "QP stops at 0. Each FP lost below 0 also costs 1 HP."
    pool: Annotated[Literal["fp", "qp"], DRAINED]

    def words(self) -> str:
        return f"spends {self.amount_words()} {self.pool.upper()}"


class Lost(Measured, frozen=True, kw_only=True):
    kind = "lose"
    public = (*AMOUNT, "pool")
    rule = f"Each mark that SP drops below (half the maximum, 0, and each half below) gives 1 LSP. {Spent.rule}"
    pool: Annotated[Literal["sp", "fp", "qp"], DRAINED]

    def words(self) -> str:
        return f"loses {self.amount_words()} {self.pool.upper()}"


class Scarred(Measured, frozen=True):
    kind = "scar"
    public = AMOUNT
    rule = "LSP lowers maximum SP, and SP is cut to the new maximum."

    def words(self) -> str:
        return f"is scarred for {self.amount_words()} LSP"


class Rested(Lasting, frozen=True):
    kind = "rest"
    public = ("seconds", "noisy", "tense")
    rule = "Each 10 minutes gives 1 FP, 1 QP if quiet and 1 SP if relaxing. Each day gives a healing and an LSP roll."
    noisy: Annotated[bool, Input("Not quiet: no QP returns.")] = False
    tense: Annotated[bool, Input("Not relaxing: no SP returns.")] = False

    def words(self) -> str:
        return f"rests for {duration(self.seconds)}" + ", noisy" * self.noisy + ", tense" * self.tense


class Indulged(Event, frozen=True):
    kind = "indulge"
    public = ("what",)
    rule = "An indulgence gives 1 SP, at most once in 10 minutes, and never in Crisis or in a place of dread."
    what: Annotated[Title, Input("What is indulged in.")] = ""

    def words(self) -> str:
        return f"indulges: {self.what}" if self.what else "indulges"


class DreadEntered(Event, frozen=True):
    kind = "dread-enter"
    public = ("place",)
    rule = "Nothing recovers in a place of dread."
    place: Annotated[Title, Input("The name of the place.")] = ""

    def words(self) -> str:
        return "enters a place of dread" + (f": {self.place}" if self.place else "")


class DreadLeft(Event, frozen=True):
    kind = "dread-leave"
    public = ()
    ending = True

    def words(self) -> str:
        return "leaves the place of dread"


class BattleStarted(Event, frozen=True):
    kind = "battle-start"
    public = ()

    def words(self) -> str:
        return "joins battle"


class BattleEnded(Event, frozen=True):
    kind = "battle-end"
    public = ("extra",)
    rule = "A battle costs 1 SP, 1 more for an injury during it, and 1 more for a major wound."
    extra: Annotated[Amount, Input("More SP lost by each.")] = 0

    def words(self) -> str:
        return "comes out of battle"


class Rolled(Settled, frozen=True, kw_only=True):
    public = (*ROLL, "check", "cause", "die", "die_generated")
    rule = "Death and healing rolls are against HT, the others against plain Will. A result counts where it fell due."
    die: Annotated[Annotated[int, Meta(ge=1, le=6)] | None, Input("The extra die of a Breaking Point roll.")] = None
    die_generated: bool = False

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        values = super().with_dice(given, random)
        if given["check"] == "breaking" and "die" not in given:
            return {**values, "die": random.randint(1, 6), "die_generated": True}
        return values

    def amended(self, changes: Values) -> Values:
        return super().amended({**changes, "die_generated": False} if "die" in changes else changes)

    def words(self) -> str:
        die = f" (die {self.die}, {'generated' if self.die_generated else 'typed'})" if self.die else ""
        return f"makes the {ROLL_NAMES[self.check]} roll{die}"


class Waived(Event, frozen=True):
    kind = "waive"
    public = ("check",)
    ending = True
    check: Annotated[Name | None, ROLL_KIND] = None

    def words(self) -> str:
        return f"is let off the {ROLL_NAMES[self.check]} rolls owed" if self.check else "is let off all rolls owed"


class FugueEntered(Event, frozen=True):
    kind = "fugue"
    public = ()
    rule = "Doing nothing in Crisis drops the Crisis rolls owed."

    def words(self) -> str:
        return "does nothing, and sinks into a fugue"


class Strained(Checked, frozen=True):
    kind = "strain"
    public = ROLL
    rule = "Each second of stressful action in Crisis is a roll against plain Will. Failure afflicts."

    def words(self) -> str:
        return "strains to act"


class Tested(Checked, frozen=True, kw_only=True):
    kind = "check"
    public = (*ROLL, "check", "target")
    rule = "Mental Shock gives -3 and Crisis -8. Against intrusion, either halves Will instead."
    check: Annotated[
        Literal["intrusion", "self-control", "focus", "skill", "influence", "steady-hands"],
        Input("The kind of check.", "KIND", option="kind"),
    ]
    target: Annotated[Modifier | None, Input("What a check is against.")] = None

    def amended(self, changes: Values) -> Values:
        return super().amended({"target": None, **changes} if changes.get("check") == "intrusion" else changes)

    def words(self) -> str:
        return f"makes a check: {self.check}"
