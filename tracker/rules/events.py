"""The events that every game system shares.

An event holds inputs only. Results are derived, so that a correction runs through everything after it. `kind` and
`version` name it in the log; its fields and their defaults are part of the stored format.
"""

import re
from collections.abc import Mapping
from random import Random
from typing import Annotated, ClassVar, Self

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tracker.errors import Refusal
from tracker.rules import dice, limits
from tracker.rules.clock import duration, parse_duration, read_today
from tracker.rules.dates import Definition
from tracker.rules.formulas import plain_name
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Faces, Modifier, Name, Score, Seconds, Title
from tracker.rules.lists import Lists, in_words, merged
from tracker.rules.words import rolled

# The values of an event's fields, by name.
Values = Mapping[str, object]


def _name(typed: object) -> object:
    return limits.name(typed, limit=limits.NOTE) if isinstance(typed, str) else typed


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


NAME = Input("The name.", read=_name)
POOL = Input("The pool.", "POOL", read=plain_name, choices="pools")
LENGTH = Input("How long it lasts.", "DURATION", option="for", read=parse_duration)
MODIFIERS = Input("What it modifies; may be repeated.", "VALUE=N", option="mod", read=_modifiers, repeats=True)
WAIVER = Input("Waive the limits on purchases, on the record.")


def _merged(old: dict[str, int], new: dict[str, int]) -> dict[str, int]:
    """A new value replaces its old parts too, as `dr` does `dr-skull`."""
    return {key: value for key, value in old.items() if key in new or key.partition("-")[0] not in new} | new


class Event(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    kind: ClassVar[str]
    version: ClassVar[int] = 1
    # Earlier versions that only lack some of its fields, and so are read as this one.
    upcasts: ClassVar[tuple[int, ...]] = ()
    # The rule in a sentence, for `explain`.
    rule: ClassVar[str] = ""
    # It only ends what an earlier event began, so it is as secret as that one.
    ending: ClassVar[bool] = False
    # It only keeps the books of a command, and an answer leaves it out unless it changed something.
    quiet: ClassVar[bool] = False
    # A rulebook's script says what it does.
    scripted: ClassVar[bool] = False
    # The fields that players may see. Each class and each version must say so itself, or it is hidden from them whole.
    public: ClassVar[tuple[str, ...]]
    # Why it cannot be secret, if players would see it all the same.
    shows: ClassVar[str] = ""

    def words(self) -> str:
        """What happened, to follow the character's name."""
        raise NotImplementedError

    @classmethod
    def command(cls) -> str:
        """The words that record it."""
        return cls.kind.replace("-", " ", 1)

    @classmethod
    def apart(cls, given: Values) -> list[Values]:
        """The values for each event, if what was typed stands for several."""
        return [given]

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        """The values of a new event's fields, with whatever dice were not typed rolled."""
        return given

    def amended(self, changes: Values) -> Values:
        """The values of its fields once these have been typed over them. A correction never rolls a die."""
        values = asdict(self)
        merged = {key: _merged(values[key], new) for key, new in changes.items() if isinstance(new, dict)}
        return {**values, **changes, **merged}

    @classmethod
    def stored_as(cls) -> str:
        return f"{cls.kind}.{cls.version}"

    @classmethod
    def stored_names(cls) -> list[str]:
        """All that are read as this class."""
        return [cls.stored_as(), *(f"{cls.kind}.{version}" for version in cls.upcasts)]

    def veiled(self) -> Event:
        """What players see in its place if it drew on a secret, and its own inputs would give that secret away."""
        return self

    def for_players(self) -> Self | None:
        cls = type(self)
        if "public" not in vars(cls):
            return None
        if len(cls.public) == len(cls.__struct_fields__):
            return self
        try:
            return cls(**{name: getattr(self, name) for name in cls.public})
        except TypeError:
            return None  # It makes no sense without a field that is hidden.

    @property
    def dice_were(self) -> str:
        """`generated`, `typed`, or nothing for an event with no dice."""
        return ""


class CampaignEvent(Event, frozen=True):
    """It belongs to no character."""


Edition = Annotated[int, Meta(ge=1, le=1_000)]


class Began(CampaignEvent, frozen=True):
    kind = "init"
    version = 2
    upcasts = (1,)
    public = ("name", "system", "start", "edition", "rulebook")
    shows = "its name heads every page"

    name: Annotated[str, Meta(min_length=1, max_length=limits.TITLE)]
    system: str
    start: str = ""
    edition: Edition = 1
    # Its lines, if the game is a rulebook's.
    rulebook: tuple[str, ...] = ()

    def words(self) -> str:
        return f"{self.name} begins ({self.system})"


BEGINNINGS = Began.stored_names()


class Setting(CampaignEvent, frozen=True):
    """It changes the rules, and so is in every character's fold."""


class EditionBegun(Setting, frozen=True):
    """A campaign from an earlier release gets one with its next command."""

    kind = "edition"
    public = ("edition",)
    quiet = True
    rule = "Each event goes by the edition under which it was first recorded, and recovery by that of its game time."

    edition: Edition

    def words(self) -> str:
        return f"Edition {self.edition} of the rules holds from here on"


class Waited(CampaignEvent, frozen=True):
    """Its game time is the end of the wait."""

    kind = "wait"
    public = ("seconds",)
    rule = "The clock is the latest game time of any event in force."
    seconds: Seconds

    def words(self) -> str:
        return f"Time passes: {duration(self.seconds)}"


class Noted(CampaignEvent, frozen=True):
    kind = "note"
    public = ("text",)
    text: Annotated[str, Meta(min_length=1, max_length=limits.NOTE), Input("A note's text.")]

    def words(self) -> str:
        return f"Note: {self.text}"


Said = Annotated[str, Meta(min_length=1, max_length=limits.NOTE), Input("What is said.")]


class DisputeOpened(CampaignEvent, frozen=True):
    kind = "dispute-open"
    public = ("event", "text")
    rule = "A dispute changes nothing. It is open until it is answered, or its event is openly undone or changed."
    event: int
    text: Said

    def words(self) -> str:
        return f"Dispute of #{self.event}: {self.text}"


class DisputeClosed(CampaignEvent, frozen=True):
    kind = "dispute-close"
    public = ("event", "dispute", "text")
    event: int
    # The event that opened it.
    dispute: int
    text: Said

    def words(self) -> str:
        return f"Answer to the dispute of #{self.event}: {self.text}"


class SessionMark(CampaignEvent, frozen=True):
    """A session's start or end. What the table is told of it is a roll call of the party, not a change."""


class SessionStarted(SessionMark, frozen=True):
    kind = "session-start"
    public = ("title",)
    rule = "Each pool that refills by the session returns to its start."
    title: Annotated[Title, Input("A session's title.")] = ""

    def words(self) -> str:
        return f"Session starts: {self.title}" if self.title else "Session starts"


class SessionEnded(SessionMark, frozen=True):
    kind = "session-end"
    public = ()

    def words(self) -> str:
        return "Session ends"


class RulebookSet(Setting, frozen=True):
    kind = "rulebook-set"
    public = ("text",)
    shows = "it shows in everyone's pools and commands"
    rule = "Each event goes by the rulebook of its place. Pools and stats carry over by name, and new ones start."

    text: Annotated[tuple[str, ...], Meta(min_length=1)]

    def words(self) -> str:
        return "The rulebook has a new text"


class RuleSet(Setting, frozen=True):
    kind = "rules-set"
    public = ("name", "value")
    shows = "it shows in everyone's rolls and recovery"
    rule = "A house rule holds from this game time on."
    name: Annotated[Name, Input("The name.", choices="house rules")]
    value: Annotated[Name, Input("A house rule's value.", read=lambda typed: str(typed).lower())]

    def words(self) -> str:
        return f"House rule: {self.name} is {self.value}"


class CalendarSet(CampaignEvent, frozen=True):
    kind = "calendar-set"
    public = ("calendar", "today")
    shows = "it shows in every date"
    rule = "The latest calendar in force names all times, earlier ones too. It changes nothing else."
    calendar: Definition
    today: Annotated[Title, Input("The date at the moment when the calendar was set.", "DATE")]

    def words(self) -> str:
        return f"Calendar: today is {self.today}" + (f" ({self.calendar.name})" if self.calendar.name else "")

    def amended(self, changes: Values) -> Values:
        return super().amended({"today": read_today(self.calendar, str(changes.get("today", self.today)))})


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


def _pairs(event: CharacterAdded | SheetEdited) -> str:
    return ", ".join([*(f"{key} {value}" for key, value in event.sheet.items()), *in_words(event.lists)])


def _with_lists(old: Lists, changes: Values) -> Values:
    """An amendment adds to each list, and does not replace it."""
    if not isinstance(new := changes.get("lists"), dict):
        return changes
    return {**changes, "lists": {key: merged([old.get(key, {}), entries]) for key, entries in new.items()}}


class CharacterAdded(Event, frozen=True):
    kind = "character-add"
    version = 2
    upcasts = (1,)
    public = ("name", "npc", "sheet", "pools", "force", "lists")
    name: Annotated[Name, NAME]
    npc: Annotated[bool, Input("Not a player character: left out of `party` and the players' view.")] = False
    sheet: dict[str, Score] = {}
    # Pools that do not start full, from an imported sheet.
    pools: dict[str, Score] = {}
    force: Annotated[bool, WAIVER] = False
    lists: Lists = {}

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_lists(self.lists, changes))

    def words(self) -> str:
        details = [_pairs(self), "limits waived" if self.force else ""]
        said = "; ".join(filter(None, details))
        return ("joins as an NPC" if self.npc else "joins") + (f" ({said})" if said else "")


class SheetEdited(Event, frozen=True):
    kind = "character-edit"
    version = 3
    upcasts = (1,)
    public = ("sheet", "force", "lists")
    rule = "Each pool moves by as much as its maximum moved."
    sheet: dict[str, Score] = {}
    force: Annotated[bool, WAIVER] = False
    lists: Lists = {}

    def amended(self, changes: Values) -> Values:
        return super().amended(_with_lists(self.lists, changes))

    def words(self) -> str:
        return f"sheet edited: {_pairs(self)}" + (" (limits waived)" if self.force else "")


class SheetImported(SheetEdited, frozen=True):
    """From `character import --update`. `sheet` and `lists` have what the file has changed since the last import."""

    version = 4
    upcasts = (2,)
    public = SheetEdited.public

    # All the numbers that the file gave, for the next import to compare with.
    file: dict[str, Score] = {}
    # Values that stay as they are, though what changed would have moved them.
    kept: dict[str, Score] = {}

    def as_edit(self) -> SheetEdited:
        return SheetEdited(self.sheet | self.kept, self.force, self.lists)

    def words(self) -> str:
        return super().words() if self.sheet or self.lists else "is imported again, with nothing new"


class Renamed(Event, frozen=True):
    kind = "character-rename"
    public = ("name",)
    name: Annotated[Name, NAME]

    def words(self) -> str:
        return f"is now called {self.name}"


class Retired(Event, frozen=True):
    kind = "character-retire"
    public = ()

    def words(self) -> str:
        return "retires"


class Unretired(Event, frozen=True):
    kind = "character-unretire"
    public = ()
    shows = "the character is back among the party"
    ending = True

    def words(self) -> str:
        return "returns from retirement"


class WentAway(Event, frozen=True):
    kind = "away"
    public = ()
    rule = "Whoever is away shares the party's rests, and nothing else that befalls a group."

    def words(self) -> str:
        return "is away"


class CameBack(Event, frozen=True):
    kind = "back"
    public = ()
    ending = True

    def words(self) -> str:
        return "is back"


class GroupJoined(Event, frozen=True):
    kind = "group-join"
    public = ("name",)
    name: Name

    def words(self) -> str:
        return f"is in the group {self.name}"


class GroupLeft(Event, frozen=True):
    kind = "group-leave"
    public = ("name",)
    ending = True
    name: Name

    def words(self) -> str:
        return f"leaves the group {self.name}"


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


def pool_label(pool: str) -> str:
    return pool.upper() if len(pool) <= 3 else pool.capitalize().replace("-", " ")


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


class Killed(Event, frozen=True):
    kind = "kill"
    public = ()
    rule = "The GM's word is enough. The dead recover nothing, and owe no rolls."

    def words(self) -> str:
        return "dies"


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
