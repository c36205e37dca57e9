"""The registry of game systems."""

from typing import Any

from tracker.errors import Refusal
from tracker.rules.inputs import either
from tracker.rules.system import GameSystem
from tracker.systems.gurps.system import Gurps
from tracker.systems.prime.system import Prime

System = GameSystem[Any]

# The first is the default.
SYSTEMS: dict[str, type[System]] = {cls.name: cls for cls in (Gurps, Prime)}
DEFAULT = next(iter(SYSTEMS))


def system_named(name: str) -> System:
    if name not in SYSTEMS:
        hint = f"Use {either(SYSTEMS)}; for any other, upgrade the program."
        raise Refusal(f"There is no game system {name[:40]!r}.", hint)
    return SYSTEMS[name]()
