"""An open campaign: its connection, and the transaction in which each call runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from random import Random, SystemRandom
from typing import Self

import msgspec

from tracker.campaign.state import projections
from tracker.campaign.state.timeline import Progress, Timeline
from tracker.errors import Refusal
from tracker.rules.clock import Calendar
from tracker.rules.events import Began
from tracker.rules.registry import System, system_named
from tracker.store.database import Database
from tracker.store.log import Log


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class Premise:
    """What the first event settles for good."""

    def __init__(self, began: Began) -> None:
        self.began = began

    @cached_property
    def system(self) -> System:
        return system_named(self.began.system)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.began.start)


class Base:
    def __init__(self, db: Database, dice: Random | None = None, progress: Progress | None = None) -> None:
        self._db, self._log = db, Log(db)
        self.dice = dice or SystemRandom()
        self.progress = progress or no_progress
        self._premise: Premise | None = None
        self._premise_opening = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def _current_premise(self) -> Premise:
        """It is read when it is first needed, so that `verify` can open a log whose first event is damaged."""
        self._db.refresh()
        if self._premise and self._premise_opening == self._db.openings:
            return self._premise
        with self._db.transaction(write=False), decoding():
            first = self._log.numbered([1])
            if not first or first[0].kind.partition(".")[0] != Began.kind:
                raise Refusal(f"{self.location} has lost its first event.", "Restore a backup.")
            if first[0].kind != Began.stored_as():
                raise Refusal(f"{self.location} was written by a newer release.", "Upgrade the program to open it.")
            return self._begin(msgspec.json.decode(first[0].body, type=Began))

    def _begin(self, began: Began) -> Premise:
        if not self._premise or self._premise.began != began:
            self._premise = Premise(began)
        self._premise_opening = self._db.openings
        return self._premise

    @property
    def system(self) -> System:
        return self._current_premise().system

    @property
    def calendar(self) -> Calendar:
        return self._current_premise().calendar

    @property
    def name(self) -> str:
        return self._current_premise().began.name

    @property
    def location(self) -> str:
        """The file's path, or the URL without its password."""
        return self._db.label

    def refuse_own_file(self, target: Path) -> None:
        if not (own := self._db.path):
            return
        if os.path.exists(target) and os.path.exists(own) and target.samefile(own):
            raise Refusal(f"{target} is the campaign itself.", "Choose another name.")
        if os.path.realpath(target) == f"{os.path.realpath(own)}-journal":
            raise Refusal(f"{target} is the name of the campaign's journal.", "Choose another name.")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Makes all the commands inside it one unit: they are recorded together, or not at all.

        After a database error, or a command that stopped half written, it raises even if that error was caught.
        """
        with self._db.transaction(write=True):
            yield

    def _bare_timeline(self) -> Timeline:
        return Timeline(self._log, self.system, self.calendar, self.progress, *self._log.head())

    @contextmanager
    def _timeline(self, write: bool = False) -> Iterator[Timeline]:
        """The latest state, held still for as long as the block lasts. Stale projections are rebuilt first."""
        with decoding():
            for writing in (write, True):
                with self._db.transaction(writing):
                    if not (timeline := projections.load(bare := self._bare_timeline())):
                        if not self._db.is_writing:
                            continue
                        projections.refuse_unknown_kinds(bare)
                        with self._db.upkeep():
                            timeline = projections.rebuild(bare)
                    yield timeline
                    return


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except msgspec.DecodeError as error:
        hint = "`verify` names a damaged event, and `rebuild` mends a damaged snapshot."
        raise Refusal(f"The campaign holds something unreadable ({error}).", hint) from None
