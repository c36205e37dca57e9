"""The events of a rulebook's game. Each action gets a class of its own, with a field for each of its inputs.

So an action has all that a Python game's event has: options, help, amendments and forms. Its inputs are stored by their
names. An event whose action the rulebook no longer has is read by a class that is made from its body alone.
"""

import re
from functools import lru_cache
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple, cast

import msgspec
from msgspec import Meta

from tracker.errors import Refusal
from tracker.rules import dice, limits, words
from tracker.rules.dice import Dice
from tracker.rules.events import ROLL, Called, Checked, Event, Settled, Values, pool_label
from tracker.rules.formulas import key_of, plain_name
from tracker.rules.inputs import Input
from tracker.rules.limits import Amount, Faces, Modifier, Score, Title

# In place of a version, so that no action's name can be taken for a kind that a later release adds.
ACTION, CALL = "action", "call"
SCORE = Input("A stat, a value, a pool, a skill or a number.", "SCORE", read=plain_name, choices="scores")
MOD = Input("A bonus or a penalty.")


class Inputs(NamedTuple):
    """What an action takes, and how it reads in the log."""

    name: str
    help: str = ""
    words: str = ""
    amounts: tuple[str, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    score: bool = False
    extra: tuple[tuple[str, Dice], ...] = ()
    dice: Dice | None = None
    is_check: bool = False

    @property
    def keys(self) -> list[str]:
        return [key_of(name) for name in (*self.amounts, *dict(self.flags), *dict(self.extra))]


class Scripted:
    """What the three kinds of class below have in common."""

    __slots__ = ()
    inputs: ClassVar[Inputs]
    suffix: ClassVar[str] = ACTION

    @classmethod
    def stored_as(cls) -> str:
        return f"{cls.inputs.name}.{cls.suffix}"

    @classmethod
    def command(cls) -> str:
        return cls.inputs.name + " --ask" * (cls.suffix == CALL)

    @classmethod
    def beside(cls, name: str) -> str:
        """How the fields begin that have an input's dice. A lone amount is stored as in any other game."""
        return "" if name == "amount" and not (cls.inputs.dice and cls.suffix == ACTION) else f"{key_of(name)}_"

    @classmethod
    def thrown_with(cls, given: Values, random: Random | None) -> dict[str, object]:
        """For a new event, or with no `random` for the inputs that an amendment gives."""
        values = dict(given)
        keys = [key_of(name) for name in cls.inputs.amounts]
        if len(keys) > 1 and isinstance(joined := values.get(keys[0]), str) and not values.keys() & keys[1:]:
            parts = joined.split("/")
            values |= zip(keys, parts, strict=True) if len(parts) == len(keys) else ()
        for name, key in zip(cls.inputs.amounts, keys, strict=True):
            if key in values:
                thrown = {"dice": "", "faces": (), **dice.amount(random, values[key])}
                values |= {key: thrown.pop("amount")} | {cls.beside(name) + part: it for part, it in thrown.items()}
            elif random:
                raise Refusal(f"No {name} was given.", f"`{cls.command()}` takes {' and '.join(cls.inputs.amounts)}.")
        for name, own in cls.inputs.extra if cls.suffix == ACTION else ():
            if random or key_of(name) in values:
                thrown = _one_more(name, own, random, values.get(key_of(name)))
                values |= {key_of(name): thrown["roll"], f"{cls.beside(name)}faces": thrown["faces"]}
        return values

    def _said(self, name: str) -> str:
        value = getattr(self, key_of(name))
        if isinstance(value, bool):
            return name.replace("-", " ") * value
        if name in self.inputs.amounts:
            beside = self.beside(name)
            return words.rolled(value, getattr(self, f"{beside}dice"), getattr(self, f"{beside}faces"))
        return pool_label(value) if name == "score" and not value.startswith("-") else str(value)

    def words(self) -> str:
        inputs, fields = self.inputs, getattr(self, "__struct_fields__", ())
        names = [*["score"] * inputs.score, *inputs.amounts, *dict(inputs.flags), *dict(inputs.extra)]
        said = {key_of(name): (name, self._said(name)) for name in names if key_of(name) in fields}
        title = inputs.name.replace("-", " ")
        plain = f"makes a {title}: {{score}}" if inputs.score else f"makes the {words.roll_name(title)}"
        template = inputs.words or (plain if inputs.dice or inputs.score else f"uses {title}")
        if self.suffix == CALL:
            # Only "makes" can be turned into a demand without knowing the verb.
            template = "must make " + (template if template.startswith("makes ") else plain).removeprefix("makes ")
        named = [key_of(name) for name in re.findall(r"\{([\w-]+)\}", template)]
        text = re.sub(r"\{([\w-]+)\}", lambda found: said.get(key_of(found[1]), ("", ""))[1], template)
        flags = dict(inputs.flags)
        others = [
            value if name in flags else f"{name} {value}"
            for key, (name, value) in said.items()
            if key not in named and value
        ]
        return " ".join(text.split()) + (f" ({', '.join(others)})" if others else "")


def _one_more(name: str, own: Dice, random: Random | None, typed: object) -> dict[str, object]:
    thrown = own.roll(random, typed)
    own.must_show(int(str(thrown["roll"])), name)
    return thrown


class Done(Scripted, Event, frozen=True):
    scripted = True

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return cls.thrown_with(given, random)

    def amended(self, changes: Values) -> Values:
        return super().amended(self.thrown_with(changes, None))

    @property
    def dice_were(self) -> str:
        thrown = [getattr(self, name) for name in self.__struct_fields__ if name.endswith("faces")]
        return "" if not thrown else "generated" if any(thrown) else "typed"


class Asked(Scripted, Called, frozen=True):
    suffix, scripted = CALL, True

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return cls.thrown_with(given, random)

    def amended(self, changes: Values) -> Values:
        return super().amended(self.thrown_with(changes, None))


class Attempted(Scripted, Checked, frozen=True):
    scripted = True

    # Those of the roll, as the rulebook had them then.
    dice: Title = ""

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        return super().with_dice({**cls.thrown_with(given, random), "dice": str(cls.thrown)}, random)

    def amended(self, changes: Values) -> Values:
        """A new roll is one of this class's dice, which may not be those that it was made with."""
        if "roll" in changes:
            changes = {**changes, **self.thrown.roll(None, changes["roll"]), "dice": str(self.thrown)}
        return super().amended(self.thrown_with(changes, None))

    def own_dice(self) -> Dice:
        return Dice.read(self.dice)


@lru_cache(maxsize=1_024)
def class_of(inputs: Inputs, called: bool = False, number: Any = Amount) -> type[Event]:
    rolled = bool(inputs.dice) and not called
    fields: list[tuple[str, Any, Any]] = [("score", Annotated[Title, SCORE], "")] * inputs.score
    for name in inputs.amounts:
        beside = "" if name == "amount" and not rolled else f"{key_of(name)}_"
        typed = Input("An amount. A correction rolls no dice.", name.upper(), name, is_text=True)
        fields += [
            (key_of(name), Annotated[number, typed], 0),
            (f"{beside}dice", Title, ""),
            (f"{beside}faces", Faces, ()),
        ]
    fields += [(key_of(name), Annotated[bool, Input(help, option=name)], False) for name, help in inputs.flags]
    for name, own in () if called else inputs.extra:
        typed = Input(f"What its {own} showed (default: it is rolled).", "N", name, is_text=True)
        fields += [(key_of(name), Annotated[Score, typed], 0), (f"{key_of(name)}_faces", Faces, ())]
    if inputs.dice:
        fields.append(("mod", Annotated[Modifier, MOD] if inputs.is_check else Modifier, 0))
    namespace: dict[str, Any] = {
        "inputs": inputs,
        "kind": f"{inputs.name}-call" if called else inputs.name,
        "rule": inputs.help,
        "public": tuple(dict.fromkeys([*(*ROLL, "dice") * rolled, *(name for name, _, _ in fields)])),
        "thrown" if rolled else "owes": inputs.dice if rolled else inputs.name,
        # Release 2.0.0 stored the one action of `prime` as version 1.
        "upcasts": (1,) if inputs.name == "injure" and not called else (),
    }
    bases: tuple[type, ...] = (Asked,) if called else (Attempted,) if rolled else (Done,)
    return cast(type[Event], msgspec.defstruct("Action", fields, bases=bases, namespace=namespace, frozen=True))


def class_for_body(name: str, called: bool, body: dict[str, Any]) -> type[Event]:
    given = {key: value for key, value in body.items() if not re.fullmatch(r"(.*_)?(dice|faces)|roll|mod|score", key)}
    if len(body) > 4 * limits.INPUTS or not all(map(may_be_an_input, (*given, key_of(name)))):
        raise msgspec.ValidationError(f"No action can have made that {name[:40]!r}")
    amounts = tuple(plain_name(key) for key, value in given.items() if not isinstance(value, bool))
    flags = tuple((plain_name(key), "") for key, value in given.items() if isinstance(value, bool))
    thrown = Dice.read(str(body.get("dice"))) if "roll" in body else Dice(1, 2) if called else None
    return class_of(Inputs(name, "", "", amounts, flags, "score" in body, (), thrown, True), called, Score)


# What an event's class has besides its fields, and `own` for `own_dice`.
# A rulebook's meaning is fixed, so nothing may be added here.
NOT_FOR_INPUTS = frozenset(
    """kind version upcasts rule ending quiet scripted public shows words command apart with_dice amended stored_as
    stored_names veiled for_players dice_were thrown own_dice is_critical_success owes inputs suffix beside thrown_with
    dice faces roll mod score own""".split()  # noqa: SIM905
)


def may_be_an_input(key: str) -> bool:
    plain = re.fullmatch(r"[^\W\d_][^\W_]*(_[^\W_]+)*", key) and key == key_of(plain_name(key)) and key.isidentifier()
    return (
        bool(plain) and len(key) <= limits.WORD and key not in NOT_FOR_INPUTS and not key.endswith(("_dice", "_faces"))
    )


class Resolved(Settled, frozen=True, kw_only=True):
    public = (*ROLL, "check", "cause", "dice", "die", "die_generated", "extra", "step")
    rule = "A result counts where its roll fell due, and goes by the rulebook of that moment."
    scripted = True

    dice: Title = ""
    die: Annotated[Score | None, Input("The first of the extra dice that are rolled with it.")] = None
    die_generated: bool = False
    # The other extra dice, by name.
    extra: Annotated[dict[str, Score], Meta(max_length=limits.INPUTS)] = {}
    step: int = 1

    @classmethod
    def with_dice(cls, given: Values, random: Random) -> Values:
        """It is given the `inputs` of the action that is owed."""
        values, inputs = dict(given), given["inputs"]
        assert isinstance(inputs, Inputs) and inputs.dice
        values |= {"dice": str(inputs.dice), **inputs.dice.roll(random, given.get("roll"))}
        if given.get("mod") and not inputs.is_check:
            raise Refusal(f"The {inputs.name} roll is no check, and takes no modifier.", "Leave out --mod.")
        if inputs.extra:
            (name, first), *others = inputs.extra
            values |= {
                "die": _one_more(name, first, random, given.get("die"))["roll"],
                "die_generated": "die" not in given,
            }
            values["extra"] = {key_of(name): own.roll(random, None)["roll"] for name, own in others}
        elif "die" in given:
            raise Refusal(f"The {inputs.name} roll has no extra die.", "Leave out --die.")
        return {key: value for key, value in values.items() if key != "inputs"}

    def amended(self, changes: Values) -> Values:
        return super().amended({**changes, "die_generated": False} if "die" in changes else changes)

    def own_dice(self) -> Dice:
        return Dice.read(self.dice)

    def order(self) -> int:
        return self.step

    def words(self) -> str:
        die = [] if self.die is None else [f"die {self.die}, {'generated' if self.die_generated else 'typed'}"]
        extra = ", ".join([*die, *(f"{name.replace('_', ' ')} {value}" for name, value in self.extra.items())])
        return f"makes the {words.roll_name(self.check.replace('-', ' '))}" + (f" ({extra})" if extra else "")
