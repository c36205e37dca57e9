"""An open campaign: its connection, and the transaction in which each call runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import msgspec

from tracker.campaign.state import projections
from tracker.campaign.state.seals import Sealer
from tracker.campaign.state.timeline import Progress, Timeline
from tracker.errors import Refusal, Unreachable
from tracker.history.record import Seal
from tracker.rules.clock import Calendar
from tracker.rules.engine import Engine
from tracker.rules.events import BEGINNINGS, Began
from tracker.rules.registry import engine_for
from tracker.store.cache import Cache
from tracker.store.database import Database
from tracker.store.log import Log
from tracker.store.seats import Seats


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class Premise:
    """What the first event settles for good."""

    def __init__(self, began: Began) -> None:
        self.began = began

    @cached_property
    def system(self) -> Engine:
        system = engine_for(self.began)
        system.validate(self.began)
        return system

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.began.start)


class Connection:
    def __init__(self, db: Database, progress: Progress | None = None) -> None:
        self.db, self.log, self._progress = db, Log(db), progress or no_progress
        self.sealer, self.seats = Sealer(self.log, self.progress), Seats(db)
        self._premise: Premise | None = None
        self._premise_opening = 0

    def progress(self, doing: str, done: int, total: int) -> None:
        if not self.db.is_helper:
            self._progress(doing, done, total)

    def premise(self) -> Premise:
        """It is read when it is first needed, so that `verify` can open a log whose first event is damaged."""
        self.db.refresh()
        if self._premise and self._premise_opening == self.db.openings:
            return self._premise
        with self.db.transaction(write=False), decoding():
            first = self.log.numbered([1])
            if not first or first[0].kind.partition(".")[0] != Began.kind:
                raise Unreachable(f"{self.db.label} has lost its first event.", "Restore a backup.")
            if first[0].kind not in BEGINNINGS:
                raise Unreachable(f"{self.db.label} was written by a newer release.", "Upgrade the program to open it.")
            return self.begin(msgspec.json.decode(first[0].body, type=Began))

    def begin(self, began: Began) -> Premise:
        if not self._premise or self._premise.began != began:
            self._premise = Premise(began)
        self._premise_opening = self.db.openings
        return self._premise

    def engine(self) -> Engine:
        """With the rulebook that is in force, whoever set it."""
        if not (first := self.premise().system).game.scripting:
            return first
        with self.timeline() as timeline:
            return timeline.system

    def refuse_own_file(self, target: Path) -> None:
        if not (own := self.db.path):
            return
        if os.path.exists(target) and os.path.exists(own) and target.samefile(own):
            raise Refusal(f"{target} is the campaign itself.", "Choose another name.")
        if os.path.realpath(target) == f"{os.path.realpath(own)}-journal":
            raise Refusal(f"{target} is the name of the campaign's journal.", "Choose another name.")

    def seal(self) -> str:
        with self.db.transaction(write=False):
            return str(Seal.of(*self.log.head()))

    def players_seal(self, upto: int | None = None) -> str:
        with decoding():
            return self.sealer.seal(upto)

    def bare_timeline(self) -> Timeline:
        """At the log's head, with nothing read from the projections."""
        premise = self.premise()
        given = premise.began, premise.system, premise.calendar
        return Timeline(self.log, *given, self.progress, self.sealer, *self.log.head())

    @contextmanager
    def timeline(self, write: bool = False) -> Iterator[Timeline]:
        """The latest state, held still for as long as the block lasts. Stale projections are rebuilt first."""
        with decoding():
            for writing in (write, True):
                with self.db.transaction(writing):
                    Cache(self.db).prefetch_the_usual()
                    if not (timeline := projections.load(bare := self.bare_timeline())):
                        if not self.db.is_writing:
                            continue
                        projections.refuse_unknown_kinds(bare)
                        with self.db.upkeep():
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
