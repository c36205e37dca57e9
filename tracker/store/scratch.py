"""Hidden folders for unfinished files. One whose program was killed is removed when the next is made beside it."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

LOCK = "lock"
# A folder that holds nothing yet may be so new that its program has not locked it.
SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    _sweep(parent)
    folder = parent / f".tracker-{os.urandom(4).hex()}.part"
    folder.mkdir()
    try:
        with ExitStack() as stack:
            # Where files cannot be locked, the sweep cannot lock this one either, and leaves it alone.
            with suppress(sqlite3.Error):
                stack.enter_context(_locked(folder))
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock is the same on every system, and ends with the program that holds it."""
    with closing(sqlite3.connect(folder / LOCK, timeout=0, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode=OFF")
        connection.execute("BEGIN EXCLUSIVE")
        yield


def _sweep(parent: Path) -> None:
    for folder in parent.glob(f".tracker-{'[0-9a-f]' * 8}.part"):
        if folder.is_symlink():
            continue
        with suppress(OSError, sqlite3.Error):
            if set(os.listdir(folder)) - {LOCK} or time.time() - folder.stat().st_mtime > SECONDS_TO_LOCK:
                with _locked(folder):
                    pass  # Windows cannot remove a file that is open.
                shutil.rmtree(folder)
