"""The other characters, for an action that copies an input from one of their sheets."""

import re

from tracker.campaign.read import battles
from tracker.campaign.read.selection import Chooser
from tracker.rules import limits
from tracker.rules.character import Character


class AtTheTable:
    """The rules' `Others`, as a chooser's view knows them at its position."""

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser

    def one(self, who: str) -> Character:
        return self._chooser.one(who).state

    def acting(self) -> Character | None:
        view, found = self._chooser.view, battles.order(self._chooser.timeline, self._chooser.at)
        if not (found.current and found.turn) or found.turn.over or not view.sees(found.current.member):
            return None
        return view.state(found.current.member.who, found.current.state)

    def npc_called(self, name: str) -> Character | None:
        chooser, name = self._chooser, limits.folded(limits.text(name, "name"))
        fits = re.compile(f"{re.escape(name)}( [0-9]+)?").fullmatch
        found = [m for m in chooser.view.named(f"{name}*") if m.npc and m.present and fits(m.folded)]
        if not found:
            return None
        member = max(found, key=lambda m: (not m.retired, m.folded == name, m.who))
        return chooser.timeline.state(member, chooser.at)
