"""What differs between two values of JSON, so that the live page is sent no more. Its script applies the answer.

A change is `[value]`, which replaces the whole, or an object: `within` has the change at each key or index, `gone` the
keys to drop, and `splice` an index, how many items to drop there, and the items to put in.
"""

from typing import Any


def change(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        # The script can only add keys at the end, and their order is the order on the page.
        if [key for key in old if key in new] != list(new)[: len(old.keys() & new.keys())]:
            return [new]
        within = {key: change(old.get(key), value) for key, value in new.items() if key not in old or old[key] != value}
        return _without_empty(within=within, gone=[key for key in old if key not in new])
    if isinstance(old, list) and isinstance(new, list):
        return _of_lists(old, new)
    return [new]


def _of_lists(old: list[Any], new: list[Any]) -> Any:
    shorter, same_end = min(len(old), len(new)), 0
    while same_end < shorter and old[-1 - same_end] == new[-1 - same_end]:
        same_end += 1
    paired = shorter - same_end
    within = {index: change(old[index], new[index]) for index in range(paired) if old[index] != new[index]}
    splice = [paired, len(old) - shorter, new[paired : len(new) - same_end]] if len(old) != len(new) else []
    return _without_empty(within=within, splice=splice)


def _without_empty(**parts: Any) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
