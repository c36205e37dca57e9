"""What every event has, and the inputs that several share."""

from collections.abc import Mapping
from random import Random
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import asdict

from tracker.rules import limits
from tracker.rules.clock import parse_duration
from tracker.rules.formulas import plain_name
from tracker.rules.inputs import Input

# The values of an event's fields, by name.
Values = Mapping[str, object]


def _name(typed: object) -> object:
    return limits.name(typed, limit=limits.NOTE) if isinstance(typed, str) else typed


NAME = Input("The name.", read=_name)
POOL = Input("The pool.", "POOL", read=plain_name, choices="pools")
LENGTH = Input("How long it lasts.", "DURATION", option="for", read=parse_duration)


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


class Setting(CampaignEvent, frozen=True):
    """It changes the rules, and so is in every character's fold."""


def pool_label(pool: str) -> str:
    return pool.upper() if len(pool) <= 3 else pool.capitalize().replace("-", " ")
