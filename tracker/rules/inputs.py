"""Turns a command's inputs into an event, or into a refusal that names the input."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.events import Event

E = TypeVar("E", bound=Event)


def build(cls: type[E], inputs: Mapping[str, Any]) -> E:
    cleaned = {key: limits.text(value, key) if isinstance(value, str) else value for key, value in inputs.items()}
    if isinstance(cleaned.get("name"), str) and not cls.ending:
        cleaned["name"] = limits.name(cleaned["name"], limit=limits.NOTE)
    try:
        return msgspec.convert(cleaned, cls)
    except msgspec.ValidationError as error:
        raise _reworded(cls, str(error), cleaned) from None


def _reworded(cls: type[Event], error: str, inputs: Mapping[str, Any]) -> Refusal:
    from msgspec import inspect

    found = re.search(r"at `\$\.(\w+)", error)
    shape = inspect.type_info(cls)
    if found and isinstance(shape, inspect.StructType):
        name, value = found[1], inputs[found[1]]
        wanted = next(field.type for field in shape.fields if field.name == name)
        if isinstance(wanted, inspect.UnionType):
            wanted = wanted.types[0]
        if isinstance(wanted, inspect.DictType) and value:
            name, wanted, value = f"value in the {name}", wanted.value_type, str(value)[:60]
        if isinstance(wanted, inspect.IntType) and wanted.le is not None:
            hint = f"Give a whole number from {wanted.ge:,} to {wanted.le:,}."
            return Refusal(f"The {name} is out of range: {value}.", hint)
        if isinstance(wanted, inspect.StrType) and isinstance(value, str):
            problem = f"is {len(value):,} characters long" if value else "is empty"
            return Refusal(f"The {name} {problem}.", f"Give 1 to {wanted.max_length:,} characters.")
        if isinstance(wanted, inspect.LiteralType):
            return Refusal(
                f"`{cls.kind}` knows no {name} {value!r}.",
                f"Use {either(wanted.values)}." + " `injure` takes HP." * (value == "hp"),
            )
    return Refusal(f"`{cls.kind}` cannot take that: {error}.", "`--help` lists what it takes.")


def either(choices: Any) -> str:
    *most, last = map(str, choices)
    return f"{', '.join(most)} or {last}" if most else last


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def character_name(name: str) -> None:
    """Refuses a name that could not be typed back as a WHO."""
    if limits.folded(name) in ("party", "all"):
        raise Refusal(f"{name!r} stands for a group.", "Choose another name.")
    if re.search(r"[,*=]|^-", name):
        raise Refusal(f"The name {name!r} could not be typed back.", "Leave out `,`, `*`, `=` and a leading `-`.")


def quoted(name: str) -> str:
    """A name as it is typed in a command that the output suggests, safe to paste into a shell."""
    name = name.lower()
    if re.fullmatch(r"[\w.,-]+", name):
        return name
    return f'"{name}"' if not re.search(r'["$`\\!]', name) else "'" + name.replace("'", "'\"'\"'") + "'"
