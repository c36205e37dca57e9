"""A rulebook, once its text has been read."""

from collections.abc import Mapping
from typing import NamedTuple

from tracker.rules.definitions import Definitions
from tracker.rules.formulas import Formula
from tracker.rules.rulebook.events import Inputs
from tracker.rules.rulebook.scripts import Script
from tracker.rules.sheets import Field


class Test(NamedTuple):
    """What makes an action a check."""

    target: Script
    # `under`, `over`, or a formula.
    passes: str | Script
    bonus: Script | None
    critical: Script | None

    @property
    def formulas(self) -> list[Script]:
        return [part for part in self if isinstance(part, Script)]


class Deed(NamedTuple):
    """One of its actions."""

    inputs: Inputs
    # The keys of its amounts, flags and extra dice.
    keys: list[str]
    test: Test | None
    does: Script
    every: int
    players: bool
    # It has no score and no dice.
    is_plain: bool


class Rulebook(NamedTuple):
    name: str
    title: str
    credit: str
    stats: Mapping[str, Field]
    traits: Mapping[str, Field]
    # By key.
    defaults: dict[str, int]
    titles: Mapping[str, str]
    defined: Definitions
    actions: Mapping[str, Deed]
    # The actions that can be owed or called for, each before those that it owes.
    rolls: list[str]
    # By their keys in `[on]`.
    on: Mapping[str, Script]
    initiative: Formula | None
    round: int
    fight: list[str]
    # What is not wrong for certain, such as a name that is set but never read.
    doubts: list[str]

    def title_of(self, name: str) -> str:
        return self.titles.get(name) or (name.upper() if len(name) <= 3 else name.replace("-", " ").capitalize())
