"""Opening a campaign, and making one from a whole log."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tracker.campaign.state import projections
from tracker.campaign.state.connection import Connection, decoding
from tracker.campaign.state.timeline import Progress
from tracker.errors import Refusal, is_url
from tracker.history.record import Record, Seal
from tracker.store import schema
from tracker.store.database import Database
from tracker.store.files import Kept, local_path
from tracker.store.sqlite import Opener, SQLite
lazy from tracker.campaign.upkeep import restoration, seats, verify

# A log as it is stored, a page at a time. Each row has the fields of a Record.
Pages = Iterable[Sequence[tuple[Any, ...]]]

NEVER_OVER = "A campaign is never made over another file: choose a new name."
NEW_KEY = (
    "That copy had no key for the players' seal, so the campaign has a new one. "
    "A players' seal that was given out before will not check against it."
)


def open_existing(where: str | Path, progress: Progress | None, announce: Callable[[str], None]) -> Connection:
    return Connection(schema.open_existing(where, _opener(progress, announce)), progress)


def _opener(progress: Progress | None, announce: Callable[[str], None] = lambda message: None) -> Opener:
    return Opener(announce, lambda copy: verify.verify(Connection(copy, progress)).ok)


def restore(
    where: str | Path,
    pages: Pages,
    seal: str,
    progress: Progress | None,
    kept: Kept | None,
    key: bytes | None,
    source: Path | None,
) -> None:
    check = partial(_verify_copy, progress) if kept else None
    with schema.creating(where, NEVER_OVER, bool(kept), check, kept, source) as db:
        _fill(new := Connection(db, progress), pages, seal, key)
        if kept and not is_url(where):
            seats.carry_over(local_path(where), new)


def restore_backup(
    where: str | Path, file: Path, progress: Progress | None, kept: Kept, announce: Callable[[str], None]
) -> None:
    import tempfile

    near = Path(tempfile.gettempdir()) if is_url(where) else local_path(where).parent
    with schema.open_copy(file, near, _opener(progress)) as db:
        source = Connection(db, progress)
        # Copying checks every event, but only the snapshots can show that the log has lost its end.
        try:
            with source.timeline() as timeline:
                seal, key = timeline.seal, key_of(source)
        except Refusal as refusal:
            raise Refusal(f"{file} cannot be restored. {refusal.message}", "Try another copy.") from None
        restore(where, records(source, seal), seal, progress, kept, key, file)
    if db.has_new_key:
        announce(NEW_KEY)


def backup(source: Connection, file: str | Path, overwrite: bool) -> str:
    source.refuse_own_file(target := local_path(file))
    hint, seal = "Choose another name, or give --force.", source.seal()
    # The file's own pages are the quick way. If they do not verify, the log alone may still make a sound copy,
    # or else names the fault, even a value of the wrong type.
    if isinstance(source.db, SQLite) and source.db.is_idle():
        with suppress(Refusal, TypeError, ValueError), schema.copying(source.db, target, hint, overwrite) as db:
            return _verify_copy(source.progress, db, as_an_import=True)
    check = partial(_verify_copy, source.progress)
    with schema.creating(target, hint, overwrite, check, secrets_of=source.db.label) as db:
        try:
            _fill(Connection(db, source.progress), records(source, seal), seal, key_of(source))
        except Refusal as refusal:
            raise Refusal(f"No backup was made. {refusal.message}", "`verify` checks the campaign.") from None
    return seal


def records(source: Connection, seal: str) -> Iterator[list[Record]]:
    wanted, reached = Seal.parse(seal), None
    for page in source.log.pages(1, wanted.events):
        yield page
        reached = Seal.of(page[-1].id, page[-1].hash)
    if reached != wanted:
        raise Refusal(f"The log does not reach the seal {wanted}.", "If the file has been replaced, try again.")


def key_of(source: Connection) -> bytes:
    with source.db.transaction(write=False):
        return source.sealer.stored.key()


def _fill(new: Connection, pages: Pages, seal: str, key: bytes | None) -> None:
    if key:
        new.sealer.stored.set_key(key)
    restoration.fill(new, pages, Seal.parse(seal))
    new.db.share_draft()
    projections.rebuild(new.bare_timeline())


def _verify_copy(progress: Progress | None, db: Database, as_an_import: bool = False) -> str:
    """`as_an_import` adds what `restore` would check, for a copy that was not checked as it was filled."""
    copy = Connection(db, progress)
    with decoding():
        inspector = restoration.stretch_inspector(copy) if as_an_import else None
    if not (verified := verify.verify(copy, None, inspector)).ok:
        raise Refusal(f"The copy did not verify, and was thrown away. {verified.error}", "Try another disk.")
    return verified.seal
