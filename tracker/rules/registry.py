"""Finds the games. One in Python is an entry point in the group `tracker.systems`, ours like anyone else's."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tracker.errors import Refusal
from tracker.rules.engine import Engine
from tracker.rules.events import Began
from tracker.rules.system import GameSystem
from tracker.rules.words import either
lazy from tracker.rules.rulebook.game import RulebookGame
lazy from tracker.rules.rulebook.reader import as_stored

GROUP = "tracker.systems"
DEFAULT = "gurps"
# The rulebooks that come with the program, each with the story that `demo` plays.
SHELF = Path(__file__).parent.parent / "rulebooks"


@cache
def _system_class(name: str) -> type[GameSystem[Any]]:
    from importlib import metadata

    # Looking through every installed package would add several milliseconds to each command.
    found = metadata.distribution("tracker").entry_points.select(group=GROUP, name=name)
    if not (found := found or metadata.entry_points(group=GROUP, name=name)):
        if DEFAULT not in names():
            raise Refusal("The program was updated, and not installed again.", "In its folder, run: pip install .")
        hint = f"Use {either([*names(), 'a .toml file'])}; for any other, install its package or upgrade the program."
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

    return sorted({*metadata.entry_points(group=GROUP).names, *shelved()}, key=lambda name: (name != DEFAULT, name))


def shelved() -> list[str]:
    return sorted(file.stem for file in SHELF.glob("*.toml"))


@cache
def shelved_text(name: str) -> tuple[str, ...]:
    return as_stored((SHELF / f"{name}.toml").read_text(encoding="utf-8"))


def system_named(name: str) -> Engine:
    if name != DEFAULT and name in shelved():
        return of_rulebooks((shelved_text(name),))
    return _engine(_system_class(name))


def story(name: str) -> Path | None:
    return SHELF / f"{name}.txt" if name in shelved() else system_named(name).game.story


def engine_for(began: Began, later: tuple[tuple[str, ...], ...] = ()) -> Engine:
    """`later` are the texts that a rulebook has been given since, in order. Release 2.0.0 stored none for `prime`."""
    first = of_rulebooks((began.rulebook,)) if began.rulebook else system_named(began.system)
    return of_rulebooks((first.game.text, *later)) if later else first


@lru_cache(maxsize=16)
def of_rulebooks(texts: tuple[tuple[str, ...], ...]) -> Engine:
    return Engine(RulebookGame(texts))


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
