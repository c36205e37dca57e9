"""An event with its corrections: which version holds, and what became of the others."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Literal

from tracker.history.record import Record
from tracker.history.told import Audience

Standing = Literal["in force", "amended", "undone", "correction"]


class Family:
    def __init__(self, records: list[Record]) -> None:
        """The original, then each amendment, undo and redo of it, in the log's order."""
        self.records = records
        self.versions = {record.id: record for record in records if record.is_version}
        # An amendment replaces whichever version held when it was recorded.
        self.replaces = {new.id: old.holds for old, new in pairwise(records) if new.is_version}
        self.holds = records[-1].holds
        self._secret: set[int] | None = None

    @property
    def current(self) -> Record:
        """The version in force or, if there is none, the original."""
        return self.versions.get(self.holds, self.records[0])

    @cached_property
    def lineage(self) -> dict[int, Record]:
        """The version in force and those that it replaced, newest first."""
        line, number = {}, self.holds
        while number:
            line[number], number = self.versions[number], self.replaces.get(number, 0)
        return line

    def standing(self, number: int) -> Standing:
        if number not in self.versions:
            return "correction"
        if number == self.holds:
            return "in force"
        return "amended" if number in self.lineage else "undone"

    def around(self, number: int, before: int, after: int) -> list[Record]:
        """Up to so many records on each side of one."""
        index = bisect_right(self.records, number, key=lambda record: record.id)
        return self.records[max(0, index - 1 - before) : index - 1] + self.records[index : index + after]

    @property
    def secret(self) -> set[int]:
        if len(self.records) == 1:
            return {self.holds} if self.records[0].secret else set()
        if self._secret is None:
            self._secret = self._secret_from(())
        return self._secret

    def _secret_from(self, plays: Audience) -> set[int]:
        return self.hidden(lambda version: version.is_secret_from(plays), lambda one, other: one.body == other.body)

    def audience(self, number: int) -> Audience:
        """Those who are shown a version that is secret."""
        ever = {who for version in self.versions.values() for who in version.audience}
        return tuple(who for who in sorted(ever) if number not in self._secret_from((who,)))

    def hidden(self, is_covert: Callable[[Record], bool], same_event: Callable[[Record, Record], bool]) -> set[int]:
        """The versions that players may not see, given those that were covert as they were recorded.

        Hiding an event hides all its versions. Revealing it shows the version that reveals it, and of the earlier ones
        only those that say just the same, so that words which were only ever secret stay so.
        """
        covert = {number for number, version in self.versions.items() if is_covert(version)}
        if not covert or not self.holds or self.holds in covert:
            return set(self.versions) if covert else set()
        hidden, revealed, behind = set(), self.current, False
        for number, version in self.lineage.items():
            behind = behind or number in covert
            if not behind:
                revealed = version
            elif (version.who, version.note) != (revealed.who, revealed.note) or not same_event(version, revealed):
                hidden.add(number)
        for number in self.versions:
            if number not in self.lineage and (number in covert or self.replaces.get(number) in hidden):
                hidden.add(number)
        return hidden
