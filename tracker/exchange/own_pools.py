"""Gives the pools of an imported sheet names that the game accepts."""

import re
from itertools import count

from msgspec.structs import replace

from tracker.rules import limits
from tracker.rules.engine import Engine
from tracker.rules.formulas import plain_name
from tracker.rules.pool_events import PoolAdded
from tracker.rules.sheets import Imported

# Before a name that is taken, or that begins with a digit.
PREFIX = "own-"
# It leaves room for that, and for a number after it.
LENGTH = limits.WORD - len(f"{PREFIX}-{limits.OWN_POOLS}")


def with_usable_names(one: Imported, system: Engine) -> Imported:
    pools: dict[str, PoolAdded] = {}
    remarks = list(one.remarks)
    for pool in one.own_pools[: limits.OWN_POOLS]:
        title = pool.name[:60].strip()
        if not (base := _usable(pool.name, system)):
            remarks.append(f"the pool {title!r} is left out, as its name cannot be typed")
            continue
        name = next(name for n in count(1) if (name := f"{base}-{n}" if n > 1 else base) not in pools)
        if name != plain_name(pool.name):
            remarks.append(f"the pool {title!r} is called {name}")
        pools[name] = replace(pool, name=name)
    if len(one.own_pools) > limits.OWN_POOLS:
        remarks.append(f"its pools after the first {limits.OWN_POOLS} are left out")
    return one._replace(own_pools=tuple(pools.values()), remarks=tuple(remarks))


def _usable(title: str, system: Engine) -> str | None:
    name = "-".join(re.findall(r"[^\W_]+", re.sub("['’]", "", plain_name(title))))[:LENGTH].rstrip("-")
    nobody = system.game.state()
    return next((one for one in (name, PREFIX + name) if name and not system.objection(nobody, PoolAdded(one))), None)
