"""Deciding what to do with a journal that a crash has left, before SQLite can play it.

SQLite plays any journal that has the right name, and nothing in a journal says whose it is. Nor would a mark help: a
copy of the file would bear it too. So the journal is tried on a copy, and is played only if it mends the file. A file
that is whole needs no journal: it is another one, or its last command was written to the end.
"""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from enum import Enum, auto
from pathlib import Path

from tracker.errors import Refusal
from tracker.history.record import NO_HASH, link
from tracker.store.database import lock_wait
from tracker.store.files import JOURNALS, set_aside, stamp, sync, uri
from tracker.store.scratch import scratch_folder

# The number of events, and the last one's hash.
Head = tuple[int, bytes]


class Verdict(Enum):
    MENDS = auto()
    # The file is whole, and has every event that the journal would give it.
    NEEDLESS = auto()
    # The file is whole. The journal may still mend another, which was moved away without it.
    FOREIGN = auto()
    # The file is damaged, with the journal or without.
    USELESS = auto()


def journal_of(path: Path) -> Path:
    return Path(f"{path}-journal")


def settle(path: Path, label: str, verifies: Callable[[Path], bool]) -> list[Path]:
    """Leaves no journal that SQLite would play. `path` has no links in it. Returns whatever was set aside."""
    journal = journal_of(path)
    while (before := (stamp(path), stamp(journal)))[1] and _is_hot(path):
        try:
            verdict = _try_on_a_copy(path, verifies)
            if before != (stamp(path), stamp(journal)):
                continue  # Another program has dealt with it meanwhile.
            if verdict is Verdict.USELESS:
                hint = "Neither was changed. `restore FILE` puts a backup or an export in their place, and keeps both."
                raise Refusal(f"{label} is damaged, and {journal.name} does not mend it.", hint)
            if verdict is Verdict.MENDS:
                _read(path, "mode=rw")
                return []
            # A command that was written to the end may not have reached the disk.
            if os.access(path, os.W_OK):
                sync(path)
            if verdict is Verdict.FOREIGN:
                return set_aside(path, JOURNALS)
            journal.unlink()
        except OSError as error:
            if before == (stamp(path), stamp(journal)):
                hint = "Keep the two together. Their folder must be writable, with room for a copy of both."
                cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EFBIG) else error.strerror
                raise Refusal(f"Cannot check {journal.name} against {label}: {cause}.", hint) from None
    return []


def _connect(path: Path, options: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(uri(path, options), uri=True, timeout=lock_wait()))


def _read(path: Path, options: str) -> None:
    with _connect(path, options) as connection:
        connection.execute("PRAGMA schema_version")


def _is_hot(path: Path) -> bool:
    """Whether SQLite would play the journal, as it does once its writer is dead. Read-only, it can only say so."""
    try:
        _read(path, "mode=ro")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
            raise
        return True
    return False


def _try_on_a_copy(path: Path, verifies: Callable[[Path], bool]) -> Verdict:
    with scratch_folder(path.parent) as folder:
        copy_privately(path, copy := folder / "copy")
        alone, (commits, size) = _sound_head(copy), _age(copy)
        verified = alone and verifies(copy)
        copy_privately(journal_of(path), journal_of(copy))
        played, (commits_before, size_before) = _sound_head(copy), _age(copy)
        # A journal takes its own file back by one commit at the most, and never makes it longer.
        fits = played and commits - commits_before in (0, 1) and size >= size_before
        if not alone:
            return Verdict.MENDS if fits else Verdict.USELESS
        if not played or not _holds(path, played):
            return Verdict.FOREIGN
        # A commit that was cut off can leave the log whole, and only the snapshots half written.
        return Verdict.MENDS if fits and not verified and verifies(copy) else Verdict.NEEDLESS


def copy_privately(source: Path, target: Path) -> None:
    target.touch(0o600)
    shutil.copyfile(source, target)


def _age(path: Path) -> tuple[int, int]:
    """The count of commits in the file's header, and its size."""
    with path.open("rb") as file:
        return int.from_bytes(file.read(28)[24:]), path.stat().st_size


def _sound_head(path: Path) -> Head | None:
    """None unless every page is in order, and so is the hash chain."""
    try:
        with _connect(path, "mode=rw") as connection:
            (size,) = connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            if size != (path.stat().st_size,) or list(connection.execute("PRAGMA integrity_check(1)")) != [("ok",)]:
                return None
            count, head = 0, NO_HASH
            for row in connection.execute("SELECT * FROM events ORDER BY id"):
                count, head = count + 1, link(head, row)
                if (row[0], row[-1]) != (count, head):
                    return None
            return (count, head) if count else None
    except sqlite3.DatabaseError as error:
        # A failing disk says nothing about the file.
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise
        return None


def _holds(path: Path, head: Head) -> bool:
    # An immutable file is read without a look at its journal.
    with _connect(path, "mode=ro&immutable=1") as connection:
        return bool(list(connection.execute("SELECT 1 FROM events WHERE id = ? AND hash = ?", head)))
