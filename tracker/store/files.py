"""A user's file names, and writing a file so that it takes its name only when it is whole."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

from tracker.errors import Refusal
from tracker.store.scratch import scratch_folder


def local_path(name: str | Path) -> Path:
    """The path with `~` expanded, or a refusal if no file can have it. The result is never expanded again."""
    text = os.fspath(name)
    try:
        os.lstat(expanded := os.path.expanduser(text))
    except ValueError:
        raise Refusal(f"{text[:80]!r} holds a character that no file's name can.", "Choose another name.") from None
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise Refusal(f"The file name {text[:60]}... is too long.", "Choose a shorter one.") from None
    if expanded.startswith("~"):
        hint = "Check the user's name. For a file whose name begins with ~, put ./ before it."
        raise Refusal(f"There is no home folder for {Path(text).parts[0][:80]}.", hint)
    # Path drops the ./ of ./~name.
    path = Path(expanded)
    return path.absolute() if str(path).startswith("~") else path


class Stamp(NamedTuple):
    """Which file has a name, and enough to tell that it has been written to."""

    file: tuple[int, int]
    size: int
    times: tuple[int, int]


def stamp(path: Path) -> Stamp | None:
    """None if no ordinary file has the name."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return Stamp((found.st_dev, found.st_ino), found.st_size, (found.st_mtime_ns, found.st_ctime_ns))


def uri(path: PurePath, options: str) -> str:
    """An absolute path for SQLite, which wants a network share's server in the path, not where `as_uri` puts it."""
    return f"file:///{quote(os.fsencode(path.as_posix().removeprefix('/')), safe='/:')}?{options}"


@contextmanager
def new_file(target: Path, overwrite: bool, hint: str = "Choose another name, or give --force.") -> Iterator[Path]:
    """Yields an empty draft near `target`. `hint` is the way out if the name is taken."""
    taken = Refusal(f"{target} exists already.", hint)
    if os.path.lexists(target) and not overwrite:
        raise taken
    try:
        with scratch_folder(target.parent) as folder:
            old = target.stat() if target.exists() else None
            # What is to replace a private file is private from the start.
            (draft := folder / "draft").touch(0o600 if old else 0o666)
            yield draft
            sync(draft)
            if old:
                _give_permissions(draft, old)
            if not overwrite:
                # Claims the name, in case another program took it meanwhile. Memory sticks have no hard links.
                target.touch(exist_ok=False)
            draft.replace(target)
        _sync_folder(target.parent)
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror}.", "Check the folder, and the space left.") from None


def _give_permissions(draft: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        # Only root can give a file away, but any member of a group can give it that group.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    if draft.stat().st_mode != old.st_mode:
        draft.chmod(stat.S_IMODE(old.st_mode))


def sync(file: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
