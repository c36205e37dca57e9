"""Opening, creating and upgrading a campaign's database. Alembic is imported only when there is a schema to change."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection

from tracker.errors import Refusal, is_url
from tracker.store import guards
from tracker.store.database import Database
from tracker.store.files import Kept, local_path, new_file
from tracker.store.scratch import scratch_folder
from tracker.store.sqlite import UNATTENDED, Opener, SQLite
from tracker.store.tables import REVISION, metadata, seal_key, seat_answers, seats

PACKAGE = Path(__file__).resolve().parent.parent
# A checkout keeps the revisions beside the package, and a wheel inside it.
MIGRATIONS = PACKAGE / "migrations" if (PACKAGE / "migrations").is_dir() else PACKAGE.parent / "migrations"


def connect(where: str | Path, opener: Opener = UNATTENDED) -> Database:
    if not is_url(where):
        return SQLite(local_path(where), opener=opener)
    from tracker.store.postgresql import PostgreSQL

    return PostgreSQL(str(where))


def revision(db: Database) -> str:
    """The schema's revision, if this program can open it."""
    found = db.sql("SELECT * FROM tracker_version") if {"tracker_version", "events"} <= db.table_names() else []
    if not found:
        raise Refusal(f"{db.label} holds no campaign.", "Check --db and TRACKER_DB. `tracker init NAME` starts one.")
    if not str(found[0][0]).isdigit() or str(found[0][0]) > REVISION:
        raise Refusal(f"{db.label} was written by a newer release.", "Upgrade the program to open it.")
    return str(found[0][0])


def migrate(connection: Connection) -> None:
    """Runs inside the caller's transaction, so a failure leaves nothing half done."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


@contextmanager
def _filling(db: Database) -> Iterator[None]:
    """The guards go on last, as they would slow an import."""
    migrate(db.connection)
    yield
    guards.install(db.connection)


def open_existing(where: str | Path, opener: Opener) -> Database:
    db = connect(where, opener)
    if not db.path or _can_write(db.path.resolve()):
        return _up_to_date(db, opener)
    with ExitStack() as stack:
        stack.callback(db.close)
        with db.transaction(write=False):
            if revision(db) != REVISION:
                return _stand_in(db.path, db.label, opener)
        stack.pop_all()
    return _up_to_date(db, opener)


def _can_write(file: Path) -> bool:
    """The journal goes beside the file, so its folder counts too."""
    effective = os.access in os.supports_effective_ids
    return all(os.access(path, os.W_OK, effective_ids=effective) for path in (file, file.parent))


def _stand_in(file: Path, label: str, opener: Opener) -> Database:
    """For an older file that cannot be upgraded: an upgraded copy, which takes no event, as the file would not."""
    from tempfile import TemporaryDirectory

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        copy = stack.enter_context(open_copy(file, folder, opener._replace(announce=lambda said: None)))
        copy.label, copy.stands_in, copy.on_closing = label, True, stack.pop_all().close
    if copy.has_new_key:
        opener.announce(f"{label} is read-only and of an earlier release, so its players' seal differs each time.")
    return copy


@contextmanager
def open_copy(file: Path, near: Path, opener: Opener) -> Iterator[Database]:
    """A passing copy, in the folder `near`, so that neither a journal nor an upgrade changes the file itself."""
    from tracker.store.journal import copy_privately, journal_of

    with ExitStack() as stack:
        try:
            copy = stack.enter_context(scratch_folder(near)) / "copy"
            copy_privately(file, copy)
            if (journal := journal_of(file.resolve())).exists():
                copy_privately(journal, journal_of(copy))
        except OSError as error:
            hint = "Check that it can be read, and that the folder is there and has room."
            raise Refusal(f"Cannot copy {file} into {near}: {error.strerror}.", hint) from None
        yield stack.enter_context(closing(_up_to_date(SQLite(copy, str(file), opener), opener)))


def _up_to_date(db: Database, opener: Opener) -> Database:
    def check_revision() -> None:
        with db.transaction(write=False):
            found = revision(db)
        if found != REVISION:
            _upgrade(db, opener.announce)

    try:
        check_revision()
        # The file may be replaced while it is open, by one of any release.
        db.on_opening = check_revision
    except BaseException:
        db.close()
        raise
    return db


def _upgrade(db: Database, announce: Callable[[str], None]) -> None:
    with db.transaction(write=True):
        # Another program may have upgraded it while this one waited for the lock.
        if (old := revision(db)) == REVISION:
            return
        db.work_beside_the_log()
        db.has_new_key = seal_key.name not in db.table_names()
        copy = _back_up(db, f"{old}_{time.strftime('%Y%m%d_%H%M%S', time.gmtime())}")
        try:
            migrate(db.connection)
            guards.install(db.connection)
        except Exception as error:
            if db.path:
                Path(copy).unlink()
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            hint = "It is as it was, and the release that wrote it still opens it."
            raise Refusal(f"The upgrade of {db.label} failed: {cause}.", hint) from None
    announce(f"Upgraded {db.label}. It was backed up first, as {copy}.")


def _back_up(db: Database, stamp: str) -> str:
    if not db.path:
        db.sql(f"CREATE TABLE events_{stamp} AS SELECT * FROM events")
        return f"the table events_{stamp}"
    target = db.path.with_name(f"{db.path.name}.{stamp}.bak")
    with (
        new_file(target, False, "Move it away, and try again.", secrets_of=db.path) as draft,
        closing(sqlite3.connect(db.path)) as source,
        closing(sqlite3.connect(draft)) as copy,
    ):
        source.backup(copy)
    return str(target)


@contextmanager
def creating(
    where: str | Path,
    hint: str,
    overwrite: bool = False,
    check: Callable[[Database], object] | None = None,
    kept: Kept | None = None,
    secrets_of: str | Path | None = None,
) -> Iterator[Database]:
    """An empty campaign, in an open transaction. If the caller fails, no database is left behind.

    A file is read back for `check` after the commit, and before it takes its name.
    """
    if is_url(where):
        with closing(connect(where)) as db, db.transaction(write=True):
            if taken := db.table_names() & {"tracker_version", *metadata.tables}:
                what = "a campaign" if "tracker_version" in taken else f"a table called {min(taken)}"
                raise Refusal(f"{db.label} holds {what} already.", "One database holds one campaign: use an empty one.")
            with _filling(db):
                yield db
        return
    path = local_path(where)
    local_path(f"{path}-journal")  # A campaign that could have no journal could never be written to.
    # What is set aside is the file itself, with its journal, and not a link to it.
    target = Path(os.path.realpath(path)) if kept else path
    # A campaign that is restored in its own place stays as open or as private as it was.
    with new_file(target, overwrite, hint, kept, None if kept and target.exists() else secrets_of) as draft:
        with closing(SQLite(draft, str(path))) as db, db.transaction(write=True), _filling(db):
            yield db
        if check:
            with closing(SQLite(draft, str(path))) as db:
                check(db)


@contextmanager
def copying(source: SQLite, path: Path, hint: str, overwrite: bool) -> Iterator[Database]:
    """A copy of the file without its seats. It takes its name if the caller does not fail."""
    local_path(f"{path}-journal")
    with new_file(path, overwrite, hint, secrets_of=source.path) as draft:
        source.copy_to(draft)
        with closing(SQLite(draft, str(path))) as db:
            db.sql("PRAGMA secure_delete=ON")
            with db.transaction(write=True):
                db.execute(seats.delete())
                db.execute(seat_answers.delete())
            yield db
