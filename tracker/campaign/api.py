"""`Campaign`: opening one, keeping it safe, and every command."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Self

from tracker.campaign.answers import Verified
from tracker.campaign.read.reading import Reading
from tracker.campaign.state import projections
from tracker.campaign.state.connection import decoding
from tracker.campaign.state.timeline import Progress
from tracker.campaign.write.characters import Characters
from tracker.campaign.write.commit import commit
from tracker.campaign.write.correcting import Correcting
from tracker.campaign.write.draft import Draft, Moment
from tracker.campaign.write.recording import Recording
from tracker.campaign.write.rolling import Rolling
from tracker.errors import Refusal, is_url
from tracker.history.record import CAMPAIGN, Record, Seal
from tracker.rules import inputs
from tracker.rules.clock import Calendar
from tracker.rules.events import Began
from tracker.rules.registry import DEFAULT, system_named
from tracker.store import guards, schema
from tracker.store.database import Database
from tracker.store.files import Kept, local_path
from tracker.store.sqlite import Opener

NEVER_OVER = "A campaign is never made over another file: give --db a new name."


class Campaign(Characters, Recording, Rolling, Correcting, Reading):
    """`where` is a file's path or a postgresql:// URL. Every call is a transaction, and raises Refusal or succeeds."""

    @classmethod
    def open(
        cls,
        where: str | Path,
        *,
        dice: Random | None = None,
        progress: Progress | None = None,
        announce: Callable[[str], None] = lambda message: None,
    ) -> Self:
        """`announce` is told if an older schema is backed up and upgraded, or a stray journal is set aside."""
        return cls(schema.open_existing(where, cls._opener(progress, announce)), dice, progress)

    @classmethod
    def _opener(cls, progress: Progress | None, announce: Callable[[str], None] = lambda message: None) -> Opener:
        return Opener(announce, lambda copy: cls(copy, progress=progress).verify().ok)

    @classmethod
    def create(
        cls,
        where: str | Path,
        name: str,
        *,
        system: str = DEFAULT,
        start: str = "",
        by: str | None = None,
        note: str = "",
        secret: bool = False,
        dice: Random | None = None,
    ) -> Self:
        began = cls.beginning(name, system, start)
        with schema.creating(where, NEVER_OVER) as db:
            new = cls(db)
            new._begin(began)
            timeline = new._bare_timeline()
            timeline.cache.clear()
            draft = Draft(timeline, by, note, secret)
            draft.add(CAMPAIGN, began, Moment(0))
            commit(draft)
        return cls.open(where, dice=dice)

    @staticmethod
    def beginning(name: str, system: str, start: str) -> Began:
        """The first event of such a campaign, or a refusal."""
        calendar, rules = Calendar(start), system_named(system.lower())
        return inputs.build(Began, {"name": name, "system": rules.name, "start": calendar.show(0) if start else ""})

    @classmethod
    def restore(
        cls,
        where: str | Path,
        pages: Iterable[Sequence[Sequence[Any]]],
        seal: str,
        progress: Progress | None = None,
        kept: Kept | None = None,
    ) -> Self:
        """A new campaign from a whole log, as `records` gives it. If it is refused, no database is left behind.

        With `kept` it may take the place of a file, which is set aside once the new one has verified.
        """
        check = partial(cls._verify_copy, progress) if kept else None
        with schema.creating(where, NEVER_OVER, bool(kept), check, kept) as db:
            cls(db, progress=progress)._fill(pages, seal)
        return cls.open(where, progress=progress)

    @classmethod
    def restore_backup(cls, where: str | Path, file: Path, progress: Progress | None, kept: Kept) -> Self:
        """The same, from the log in a campaign's file, which is left as it is."""
        import tempfile

        near = Path(tempfile.gettempdir()) if is_url(where) else local_path(where).parent
        with schema.open_copy(file, near, cls._opener(progress)) as db:
            backup = cls(db, progress=progress)
            # Copying checks every event, but only the snapshots can show that the log has lost its end.
            try:
                backup.rules()
            except Refusal as refusal:
                raise Refusal(f"{file} cannot be restored. {refusal.message}", "Try another copy.") from None
            return cls.restore(where, backup.records(seal := backup.seal()), seal, progress, kept)

    def _fill(self, pages: Iterable[Sequence[Sequence[Any]]], seal: str) -> None:
        from tracker.campaign.upkeep.restoring import Restoring

        Restoring(self._log).run(pages, Seal.parse(seal), self.progress)
        projections.rebuild(self._bare_timeline())

    def seal(self) -> str:
        """The number of events, and 128 bits of the last one's hash."""
        with self._db.transaction(write=False):
            return str(Seal.of(*self._log.head()))

    def records(self, seal: str) -> Iterator[list[Record]]:
        """The log as it is stored, up to a seal, a page at a time. No lock is held between pages."""
        wanted, reached = Seal.parse(seal), None
        for page in self._log.pages(1, wanted.events):
            yield page
            reached = Seal.of(page[-1].id, page[-1].hash)
        if reached != wanted:
            raise Refusal(f"The log does not reach the seal {wanted}.", "If the file has been replaced, try again.")

    def verify(self, seal: str | None = None) -> Verified:
        from tracker.campaign.upkeep.verifying import verify

        with decoding():
            return verify(self._log, None if seal is None else Seal.parse(seal), self._bare_timeline, self.progress)

    def rebuild(self) -> int:
        """Makes all projections again from the log, and puts back any missing guard. Returns the number of events."""
        with self._db.transaction(write=True), decoding():
            timeline = self._bare_timeline()
            if not ((header := projections.stored_summary(timeline)) and header.events == timeline.upto):
                projections.refuse_unknown_kinds(timeline)
            projections.rebuild(timeline)
            if guards.broken(self._db.connection):
                self._db.work_beside_the_log()
                guards.install(self._db.connection)
            return timeline.upto

    def backup(self, file: str | Path, *, overwrite: bool = False) -> str:
        """A SQLite copy, whichever database this is, verified before it takes its name. Returns its seal."""
        self.refuse_own_file(target := local_path(file))
        seal = self.seal()
        check = partial(self._verify_copy, self.progress)
        with schema.creating(target, "Choose another name, or give --force.", overwrite, check) as db:
            try:
                type(self)(db, progress=self.progress)._fill(self.records(seal), seal)
            except Refusal as refusal:
                raise Refusal(f"No backup was made. {refusal.message}", "`verify` checks the campaign.") from None
        return seal

    @classmethod
    def _verify_copy(cls, progress: Progress | None, db: Database) -> None:
        if not (verified := cls(db, progress=progress).verify()).ok:
            raise Refusal(f"The copy did not verify, and was thrown away. {verified.error}", "Try another disk.")
