"""Paths, expanded once where they come in. Windows shells, `play` and `run` leave `~` and `*` to the program."""

import os
from pathlib import Path
from typing import Any

import click

from tracker.errors import Refusal


def expanded(typed: str) -> str:
    """What it returns never begins with `~`, so nothing further on can expand it again."""
    if "\0" in typed:
        raise Refusal("A file's name cannot hold a NUL character.", "Type the name again.")
    path = Path(typed)
    if not str(path).startswith("~"):
        return typed
    first, *rest = path.parts
    # These name a file here, as `~draft.csv` and `./~old/ada.gcs` do.
    if not typed.startswith("~") or (first != "~" and not rest):
        return os.path.abspath(typed)
    try:
        return str(path.expanduser())
    except RuntimeError:
        hint = f"Give the whole path, or ./{first} for a folder of that name."
        raise Refusal(f"There is no home folder for {first}.", hint) from None


class FilePath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(expanded(value), param, ctx)


PATH = FilePath()


def matching(context: click.Context, param: click.Parameter, paths: tuple[str, ...]) -> tuple[str, ...]:
    """The callback of an argument that takes several files."""
    return tuple(file for path in paths for file in _matches(path))


def _matches(path: str) -> list[str]:
    import glob

    # A real file or folder wins over the pattern that its name happens to spell.
    if os.path.lexists(path) or glob.escape(path) == path:
        return [path]
    folder, name = os.path.split(path)
    if found := glob.glob(os.path.join(glob.escape(folder), name) if os.path.isdir(folder) else path):
        return sorted(found)
    raise Refusal(f"No file matches {path}.", "Check the file's name and folder.")
