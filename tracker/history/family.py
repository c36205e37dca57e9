"""An event with its corrections: which version holds, and what became of the others."""

from itertools import pairwise
from typing import Literal

from tracker.history.record import Record

Standing = Literal["in force", "amended", "undone", "correction"]


class Family:
    def __init__(self, records: list[Record]) -> None:
        """The original, then each amendment, undo and redo of it, in the log's order."""
        self.records = records
        self.versions = {record.id: record for record in records if record.is_version}
        # An amendment replaces whichever version held when it was recorded.
        self.replaces = {new.id: old.holds for old, new in pairwise(records) if new.is_version}
        self.holds = records[-1].holds

    @property
    def current(self) -> Record:
        """The version in force or, if there is none, the original."""
        return self.versions.get(self.holds, self.records[0])

    def lineage(self) -> list[int]:
        """The version in force and those that it replaced, newest first."""
        line = [self.holds] if self.holds else []
        while line and line[-1] in self.replaces:
            line.append(self.replaces[line[-1]])
        return line

    def standing(self, number: int) -> Standing:
        if number not in self.versions:
            return "correction"
        if number == self.holds:
            return "in force"
        return "amended" if number in self.lineage() else "undone"

    def is_secret(self, number: int) -> bool:
        """The current version governs all of them, but a secret amendment that was taken back stays secret."""
        if not self.holds:
            return any(version.secret for version in self.versions.values())
        own = number in self.replaces and self.versions[number].secret and self.standing(number) == "undone"
        return bool(self.current.secret or own)
