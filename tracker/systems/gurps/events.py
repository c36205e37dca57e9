"""The events of the `gurps` system."""

from random import Random
from typing import Annotated

from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import pool_events, turns
from tracker.rules.dice import Dice
from tracker.rules.events import (
    AMOUNT,
    NAME,
    ROLL,
    Called,
    Checked,
    Event,
    Measured,
    Settled,
    Values,
)
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Faces, Modifier, Name, Title
from tracker.systems.gurps import damage

ROLL_NAMES = {
    "fright": "Fright Check",
    "check": "called",
    "crisis": "Crisis",
    "breaking": "Breaking Point",
    "death": "death",
    "knockdown": "knockdown",
    "consciousness": "consciousness",
    "stun": "stun",
    "stability": "stability",
    "lsp": "LSP",
    "healing": "healing",
    "survival": "survival",
}
WITH_A_TARGET = ("self-control", "focus", "skill", "influence", "steady-hands")
# Any other kind of check is the name of a skill or a self-control number.
CHECKS = ("st", "dx", "iq", "ht", "will", "per", "qn", "dodge", "bsm", "bsr", "intrusion", *WITH_A_TARGET)
FOCUSED = ("iq", "per")

Horror = Annotated[Modifier, Input("The horror's own modifier (default: the --fright of the NPC of that name).")]
Threat = Annotated[Title, Input("The threat.", recurs="gets no exposure from it")]
Fighting = Annotated[bool | None, Input("The heat of battle: +5. A fighter gets it at first sight of a named threat.")]
Touched = Annotated[bool, Input("It touches them: -1.")]
Dark = Annotated[bool, Input("In darkness: -1.")]
Alone = Annotated[bool, Input("Alone: -2.")]
Forewarned = Annotated[int, Meta(ge=0, le=3), Input("Forewarned: +1 to +3.")]


def is_critical_success(event: Checked, success: bool, target: int | None) -> bool:
    return success and (event.roll <= 4 or (event.roll <= 6 and (target or 0) >= event.roll + 10))


class ThreeDice(Checked, frozen=True):
    thrown = Dice(3, 6)
    is_critical_success = is_critical_success


class Frightened(ThreeDice, frozen=True):
    kind = "fright"
    public = (*ROLL, "threat", "fighting", "touched", "dark", "alone", "forewarned")
    rule = (
        "A roll of 14 or more always fails. Success costs 1 SP, and failure a third of the margin, rounded up. "
        "A critical failure gives that amount as LSP instead. Each mark that SP drops below gives 1 LSP."
    )
    mod: Horror = 0
    threat: Threat = ""
    fighting: Fighting = None
    touched: Touched = False
    dark: Dark = False
    alone: Alone = False
    forewarned: Forewarned = 0

    def words(self) -> str:
        return f"makes a Fright Check: {self.threat}" if self.threat else "makes a Fright Check"


class FrightCalled(Called, frozen=True):
    kind = "fright-call"
    owes = "fright"
    public = ("mod", "threat", "fighting", "touched", "dark", "alone", "forewarned")
    rule = f"It breaks a rest and counts for exposure at once, and its roll counts here. {Frightened.rule}"
    mod: Horror = 0
    threat: Threat = ""
    fighting: Fighting = None
    touched: Touched = False
    dark: Dark = False
    alone: Alone = False
    forewarned: Forewarned = 0

    def words(self) -> str:
        return f"must make a Fright Check: {self.threat}" if self.threat else "must make a Fright Check"


class Injured(Measured, frozen=True):
    kind = "injure"
    public = (*AMOUNT, "dr", "major")
    rule = "Injury is damage less DR. A death roll is owed at each of -1 to -4 times maximum HP; -5 times is death."
    dr: Annotated[Amount, Input("Damage resistance.")] = 0
    major: Annotated[bool, Input("Crippling: a major wound whatever its size.")] = False

    def words(self) -> str:
        return f"takes {self.amount_words()} damage" + (", crippling" if self.major else "")


class Hit(Event, frozen=True):
    """It is never stored: it stands in for an attack of which players may know only the injury."""

    kind = "injure"
    public = ()

    def words(self) -> str:
        return "is hit"


class Attacked(Measured, frozen=True):
    """With no type, divisor or location it is a plain injury, against which only its own `dr` counts."""

    kind = "injure"
    version = 2
    public = (*AMOUNT, "dr", "major", "type", "location", "location_faces", "divisor", "extras", "magical")
    rule = f"What gets through DR is multiplied for its type and location. {Injured.rule.partition('. ')[2]}"
    dr: Annotated[Amount | None, Input("Damage resistance, in place of the sheet's.")] = None
    major: Annotated[bool, Input("A major wound, whatever its size.")] = False
    type: Annotated[damage.Type | None, Input("The type of damage.", "TYPE", is_text=True)] = None
    location: Annotated[damage.Location | None, Input("Where it hits.", "LOCATION", is_text=True)] = None
    location_faces: Faces = ()
    divisor: Annotated[
        Annotated[float, Meta(ge=0.01, le=damage.INFINITE)] | None,
        Input("The armour divisor.", "N", read=damage.read_divisor),
    ] = None
    # What else the sheet says of it, which the GM applies.
    extras: Title = ""
    magical: Annotated[bool, Input("QP take what gets through DR, point for point.")] = False

    @classmethod
    def apart(cls, given: Values) -> list[Values]:
        amount = given.get("amount")
        return [{**given, "amount": hit} for hit in damage.hits(amount)] if isinstance(amount, str) else [given]

    @property
    def is_attack(self) -> bool:
        return bool(self.type or self.location or self.divisor or self.extras or self.magical)

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        if isinstance(given.get("amount"), int | str):
            # The words may stand in one argument or in several.
            words = " ".join(str(given[key]) for key in ("amount", "type", "location") if key in given)
            given = {key: value for key, value in given.items() if key not in ("type", "location")} | damage.read(words)
        if given.get("location") == "random":
            faces = tuple(random.randint(1, 6) for _ in range(3))
            given = {**given, "location": damage.AT_RANDOM[sum(faces)], "location_faces": faces}
        return super().with_dice(given, random)

    def amended(self, changes: Values) -> Values:
        new = {**(damage.read(str(changes["amount"])) if "amount" in changes else {})}
        new |= {"type": damage.read_type(changes["type"])} if "type" in changes else {}
        new |= {"location": damage.read_location(changes["location"])} if "location" in changes else {}
        if new.get("location") == "random":
            raise Refusal("A correction never rolls a die.", "Roll for the location yourself, and name it.")
        return super().amended({**changes, **new, **({"location_faces": ()} if "location" in new else {})})

    def veiled(self) -> Event:
        return Hit() if self.is_attack else self

    def words(self) -> str:
        divisor = f"({damage.show_divisor(self.divisor)})" if self.divisor else ""
        rolled = f" (rolled {sum(self.location_faces)})" if self.location_faces else ""
        what = (
            f"{self.amount_words()}{divisor} {self.type or 'cr'}" if self.is_attack else f"{self.amount_words()} damage"
        )
        return (
            f"takes {what}"
            + (f" to the {self.location}{rolled}" if self.location else "")
            + ", magical" * self.magical
            + ", crippling" * self.major
            + f" ({self.extras})" * bool(self.extras)
        )


class SpellCast(Measured, frozen=True, kw_only=True):
    kind = "cast"
    public = (*AMOUNT, "name")
    rule = "A spell costs QP, which cannot be overspent. Its effect is a condition, recorded by the same command."
    amount: Annotated[Amount, Input("The cost.", "QP", is_text=True)]
    name: Annotated[Name, NAME]

    def words(self) -> str:
        return f"casts {self.name}, for {self.amount_words()} QP"


class Maintained(SpellCast, frozen=True, kw_only=True):
    kind = "maintain"
    public = SpellCast.public
    rule = "It pays again for the caster's latest casting, and renews its condition for the same length."

    def words(self) -> str:
        return f"maintains {self.name}, for {self.amount_words()} QP"


class Spent(pool_events.Spent, frozen=True):
    public = (*AMOUNT, "pool")
    rule = "QP stops at 0, and an own pool at its floor. Each FP lost below 0 also costs 1 HP."


class Lost(pool_events.Lost, frozen=True):
    public = pool_events.Lost.public
    rule = f"Each mark that SP drops below (half the maximum, 0, and each half below) gives 1 LSP. {Spent.rule}"


class Scarred(Measured, frozen=True):
    kind = "scar"
    public = AMOUNT
    rule = "LSP lowers maximum SP, and SP is cut to the new maximum."

    def words(self) -> str:
        return f"is scarred for {self.amount_words()} LSP"


class Rested(ev.Rested, frozen=True):
    public = ("seconds", "noisy", "tense")
    rule = "Each 10 minutes gives 1 FP, 1 QP if quiet and 1 SP if relaxing. Each day gives a healing and an LSP roll."
    noisy: Annotated[bool, Input("Not quiet: no QP returns.")] = False
    tense: Annotated[bool, Input("Not relaxing: no SP returns.")] = False

    def words(self) -> str:
        return super().words() + ", noisy" * self.noisy + ", tense" * self.tense


class Indulged(Event, frozen=True):
    kind = "indulge"
    public = ("what",)
    rule = "An indulgence gives 1 SP, at most once in 10 minutes, and never in Crisis, a fight or a place of dread."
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


class BattleEnded(turns.BattleEnded, frozen=True):
    public = ("extra",)
    rule = "A battle costs 1 SP, 1 more for an injury during it, and 1 more for a major wound."
    extra: Annotated[Amount, Input("More SP lost by each.")] = 0


class Rolled(Settled, frozen=True, kw_only=True):
    public = (*ROLL, "check", "cause", "die", "die_generated")
    rule = "The mind rolls against plain Will, and the body against HT. A result counts where it fell due."
    thrown = ThreeDice.thrown
    is_critical_success = is_critical_success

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

    def order(self) -> int:
        return int(self.check not in (FrightCalled.owes, CheckCalled.owes))

    def words(self) -> str:
        die = f" (die {self.die}, {'generated' if self.die_generated else 'typed'})" if self.die else ""
        return f"makes the {ROLL_NAMES[self.check]} roll{die}"


class RolledV2(Rolled, frozen=True):
    """In this version a mortal wound calls for survival rolls."""

    version = 2
    public = Rolled.public


class Waived(ev.Waived, frozen=True):
    public = ("check",)

    def words(self) -> str:
        return f"is let off the {ROLL_NAMES[self.check]} rolls owed" if self.check else super().words()


class FugueEntered(Event, frozen=True):
    kind = "fugue"
    public = ()
    rule = "Doing nothing in Crisis drops the Crisis rolls owed."

    def words(self) -> str:
        return "does nothing, and sinks into a fugue"


class FugueChosen(FugueEntered, frozen=True):
    """From a player's seat. The Crisis rolls that these secret events caused stay owed."""

    version = 2
    public = ()
    spares: tuple[int, ...] = ()


class Strained(ThreeDice, frozen=True):
    kind = "strain"
    public = ROLL
    rule = "Each second of stressful action in Crisis is a roll against plain Will. Failure afflicts."

    def words(self) -> str:
        return "strains to act"


CheckKind = Annotated[Name, Input("The kind of check, or a skill.", "KIND", option="kind", choices="scores")]
Focused = Annotated[bool, Input("On iq or per: it needs focus, so Shock or Crisis counts.")]
Target = Annotated[Modifier | None, Input("What a check is against.")]


def _with_target(changes: Values) -> Values:
    """A new kind of check drops the inputs that it cannot take."""
    if "check" not in changes:
        return changes
    target = {} if changes["check"] in WITH_A_TARGET else {"target": None}
    return {**target, **({} if changes["check"] in FOCUSED else {"focused": False}), **changes}


class Tested(ThreeDice, frozen=True, kw_only=True):
    kind = "check"
    version = 3
    upcasts = (1,)
    public = (*ROLL, "check", "target", "focused")
    rule = (
        "Mental Shock gives -3 and Crisis -8. Against intrusion, either halves Will instead. "
        "Neither counts against Dodge, or against an attribute unless the check is focused."
    )
    check: CheckKind
    target: Target = None
    focused: Focused = False

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_target(changes))

    def words(self) -> str:
        return f"makes a check: {self.check}" + ", focused" * self.focused


class CheckChosen(Tested, frozen=True):
    """From a player's seat, so its modifier is not the GM's."""

    version = 4
    upcasts = (2,)
    public = Tested.public


class CheckCalled(Called, frozen=True):
    kind = "check-call"
    owes = "check"
    version = 2
    upcasts = (1,)
    public = ("check", "target", "mod", "focused")
    rule = f"Its roll counts here. {Tested.rule}"
    check: CheckKind
    target: Target = None
    mod: Annotated[Modifier, Input("The GM's modifier.")] = 0
    focused: Focused = False

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_target(changes))

    def words(self) -> str:
        return f"must make a check: {self.check}" + ", focused" * self.focused
