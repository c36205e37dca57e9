"""Writing a file so that it takes its name only when it is whole, and never another file's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracker.errors import Refusal


@contextmanager
def new_file(target: Path, overwrite: bool, hint: str = "Choose another name, or give --force.") -> Iterator[Path]:
    """Yields an empty draft beside `target`. `hint` is the way out if the name is taken."""
    taken = Refusal(f"{target} exists already.", hint)
    if os.path.lexists(target) and not overwrite:
        raise taken
    draft = target.parent / f".{target.name}.{os.urandom(4).hex()}.part"
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if not overwrite:
            # Claims the name, in case another program took it meanwhile. Memory sticks have no hard links to do it by.
            target.touch(exist_ok=False)
        draft.replace(target)
        _sync_folder(target.parent)
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror}.", "Check the folder, and the space left.") from None
    finally:
        for leftover in (draft, Path(f"{draft}-journal")):
            with suppress(OSError):
                leftover.unlink()


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
