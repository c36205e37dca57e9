"""What the methods of `Campaign` take, besides an action's own inputs."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

# An event's number; one or more characters; the rolls that were typed; an amount or a duration, as a number or as text.
Id = int | str
Who = str | Sequence[str]
Rolls = int | str | Sequence[int] | dict[str, int] | None
Amount = int | str
Duration = int | str
SheetValues = Mapping[str, object]


class Options(TypedDict, total=False):
    """What every recording command takes."""

    note: str
    by: str | None
    secret: bool
    private: Who | None
    dry_run: bool


class Placed(Options, total=False):
    """What a command that happens to characters takes as well. `exclude` is the command line's --except."""

    at: str | int | None
    after: Id | None
    exclude: Who


class Correction(TypedDict, total=False):
    reason: str | None
    by: str | None
    dry_run: bool
