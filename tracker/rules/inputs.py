"""What people type for an event. Each field that can be typed says so with an `Input`, beside its type:

    dark: Annotated[bool, Input("In darkness: -1.")] = False

The command's option, its help and completion, and `amend`'s option all come from that. A field with no `Input` is
filled in by the program.
"""

from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.words import either

S = TypeVar("S", bound=Struct)


class Input(NamedTuple):
    help: str = ""
    # What stands for the value in the help.
    label: str = ""
    # The option's name, if it is not the field's.
    option: str = ""
    # Turns what was typed into the field's value. Without one, a number is read as a number and text is kept.
    read: Callable[[Any], object] | None = None
    # It is text as it is typed, such as `2d+1`, whatever the field's own type.
    is_text: bool = False
    # The option may be given several times, as though its values were joined with commas.
    repeats: bool = False
    # What it completes to, if that depends on the game.
    choices: Literal["", "pools", "house rules", "rolls", "scores", "attacks", "characters"] = ""
    # For free text that matters when it recurs, such as a threat: what a near miss of an earlier one would lose. It
    # completes from the recent ones, and a name or a roll in its place is taken for a slip.
    recurs: str = ""
    amendable: bool = True
    # Added to the hint when a value is refused.
    hint: str = ""


class Parameter(NamedTuple):
    """A field that can be typed, with what its type says of it."""

    name: str
    input: Input
    type: type
    required: bool
    # Left out, it is None, and the rules decide.
    optional: bool
    literals: tuple[str, ...]

    @property
    def option(self) -> str:
        return self.input.option or self.name.replace("_", "-")

    @property
    def is_number(self) -> bool:
        return self.type is int and not (self.input.is_text or self.input.read)

    def value(self, given: object) -> object:
        """The field's value, from what was typed or what a program gave."""
        if self.input.read:
            return self.input.read(given)
        if self.type is bool and given in ("yes", "no"):
            return given == "yes"
        if isinstance(given, str) and self.is_number:
            return limits.whole(given, self.input.label.lower() if len(self.input.label) > 1 else self.name)
        return given.lower() if isinstance(given, str) and (self.literals or self.input.choices) else given


def _unwrapped(annotation: Any) -> tuple[Any, list[Any]]:
    """The plain type within an annotation, and all that is noted on it, the outermost last."""
    if get_origin(annotation) is Annotated:
        inner, *notes = get_args(annotation)
        plain, more = _unwrapped(inner)
        return plain, more + notes
    if get_origin(annotation) in (Union, UnionType):
        return _unwrapped(next(member for member in get_args(annotation) if member is not NoneType))
    return annotation, []


@cache
def parameters(cls: type[Struct]) -> dict[str, Parameter]:
    found = {}
    for field in msgspec.structs.fields(cls):
        plain, notes = _unwrapped(field.type)
        if inputs := [note for note in notes if isinstance(note, Input)]:
            literals = get_args(plain) if get_origin(plain) is Literal else ()
            kind = str if literals else get_origin(plain) or plain
            found[field.name] = Parameter(field.name, inputs[-1], kind, field.required, field.default is None, literals)
    return found


@cache
def by_name_or_option(cls: type[Struct]) -> dict[str, Parameter]:
    return {parameter.option: parameter for parameter in parameters(cls).values()} | parameters(cls)


def build[S: Struct](cls: type[S], command: str, values: Mapping[str, object]) -> S:
    """An event from its fields' values, or a refusal that names the one at fault."""
    cleaned = {key: limits.text(value, key) if isinstance(value, str) else value for key, value in values.items()}
    try:
        return msgspec.convert(cleaned, cls)
    except msgspec.ValidationError:
        pass
    for field in msgspec.structs.fields(cls):
        if field.name in cleaned:
            hint = parameter.input.hint if (parameter := parameters(cls).get(field.name)) else ""
            _check(command, field.name, field.type, cleaned[field.name], hint)
        elif field.required:
            raise Refusal(f"No {field.name} was given.", f"`{command}` needs one.")
    raise Refusal(f"`{command}` cannot take that.", f"`help {command}` lists what it takes.")


def _check(command: str, name: str, annotation: Any, value: Any, hint: str) -> None:
    try:
        msgspec.convert(value, annotation)
        return
    except msgspec.ValidationError:
        plain, notes = _unwrapped(annotation)
    bounds = next((note for note in notes if isinstance(note, Meta)), Meta())
    if get_origin(plain) is dict and isinstance(value, dict):
        for key, item in value.items():
            _check(command, f"value of {key!s:.40}", get_args(plain)[1], item, hint)
    if plain is int and bounds.le is not None:
        raise Refusal(
            f"The {name} is out of range: {value!s:.60}.", f"Give a whole number from {bounds.ge:,} to {bounds.le:,}."
        )
    if plain is str and isinstance(value, str):
        problem = f"is {len(value):,} characters long" if value else "is empty"
        raise Refusal(f"The {name} {problem}.", f"Give 1 to {bounds.max_length:,} characters.")
    if get_origin(plain) is Literal:
        raise Refusal(f"`{command}` knows no {name} {value!r:.60}.", f"Use {either(get_args(plain))}. {hint}".strip())
    raise Refusal(f"`{command}` cannot take {value!r:.60} as its {name}.", f"`help {command}` lists what it takes.")
