"""The traits that an import looks for, by the names that sheets give them."""

import re
from functools import lru_cache
from typing import NamedTuple

from tracker.rules.limits import folded

# In English, German, Spanish, French, Portuguese and Russian.
NAMES = {
    "combat-reflexes": (
        "Combat Reflexes",
        "Kampfreflexe",
        "Reflejos de Combate",
        "Réflexes de combat",
        "Reflexos em Combate",
        "Reflexos de Combate",
        "Боевые рефлексы",
    ),
    "fearlessness": ("Fearlessness", "Furchtlosigkeit", "Intrepidez", "Intrépidité", "Destemor", "Бесстрашие"),
    "high-pain-threshold": ("High Pain Threshold",),
    "hard-to-kill": ("Hard to Kill",),
    "hard-to-subdue": ("Hard to Subdue",),
    "fit": ("Fit", "Very Fit"),
    "rapid-healing": ("Rapid Healing", "Very Rapid Healing"),
}
WITH_LEVELS = ("fearlessness", "hard-to-kill", "hard-to-subdue")
COUNTED = {folded(name): key for key, names in NAMES.items() for name in names}
# In GURPS they bear on a number that we work out. These rules do not count them, so an import names them.
UNCOUNTED = {
    *("unfazeable", "fearfulness", "enhanced time sense", "combat paralysis", "cowardice", "brave"),
    *("unfit", "very unfit", "energy reserve"),
    *("slow healing", "unhealing", "regeneration"),
    *("easy to kill", "unkillable", "supernatural durability", "fragile"),
    *("low pain threshold", "berserk", "recovery", "extra life"),
    *("enhanced dodge", "enhanced defenses", "enhanced move", "altered time rate", "lame"),
}


class Title(NamedTuple):
    name: str
    levels: int | None
    folded: str


@lru_cache(maxsize=4096)
def title(text: str) -> Title:
    """Takes apart `Fearlessness 2`, `Fearlessness (2)`, `Fearlessness (Racial) +2 [4]` and the like."""
    text = " ".join(text[:200].split())
    found = re.fullmatch(r"([^0-9(\[+]*)(?:\([^0-9()]*\))? ?\(?\+?([0-9]{1,4})?\)? ?(?:\(.*\))? ?(?:\[.*\])?", text)
    if not found:
        return Title(text, None, folded(text))
    name = found[1].strip(" :")
    return Title(name, int(found[2]) if found[2] else None, folded(name))
