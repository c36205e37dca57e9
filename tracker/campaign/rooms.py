"""A room's modules are imported when they are first used. Importing them all would add a tenth to every command."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType


def on_first_use(room: str) -> Callable[[str], ModuleType]:
    def module(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{room}.{name}")

    return module
