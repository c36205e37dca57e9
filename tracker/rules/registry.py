"""Finds the game systems. Each is an entry point in the group `tracker.systems`, ours like anyone else's."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from tracker.errors import Refusal
from tracker.rules.engine import Engine
from tracker.rules.system import GameSystem
from tracker.rules.words import either

GROUP = "tracker.systems"
DEFAULT = "gurps"


@cache
def _system_class(name: str) -> type[GameSystem[Any]]:
    from importlib import metadata

    # Looking through every installed package would add several milliseconds to each command.
    found = metadata.distribution("tracker").entry_points.select(group=GROUP, name=name)
    if not (found := found or metadata.entry_points(group=GROUP, name=name)):
        if DEFAULT not in names():
            raise Refusal("The program was updated, and not installed again.", "In its folder, run: pip install .")
        hint = f"Use {either(names())}; for any other, install its package or upgrade the program."
        raise Refusal(f"There is no game system {name[:40]!r}.", hint)
    try:
        loaded: type[GameSystem[Any]] = found[name].load()
    except (ImportError, AttributeError) as error:
        raise Refusal(f"The game system {name} cannot be loaded: {error}.", "Install its package again.") from None
    if not (isinstance(loaded, type) and issubclass(loaded, GameSystem) and loaded.name == name):
        raise Refusal(f"The entry point for {name} is not a GameSystem of that name.", "Tell the package's author.")
    return loaded


def names() -> list[str]:
    from importlib import metadata

    return sorted(metadata.entry_points(group=GROUP).names, key=lambda name: (name != DEFAULT, name))


def system_named(name: str) -> Engine:
    return _engine(_system_class(name))


@cache
def _engine(game: type[GameSystem[Any]]) -> Engine:
    return Engine(game())


def others(system: Engine) -> Iterator[Engine]:
    """They are asked only to word a refusal, so one that cannot be loaded is passed over."""
    for name in names():
        try:
            if name != system.name:
                yield system_named(name)
        except Refusal:
            continue
