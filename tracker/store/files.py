"""A user's file names, and writing a file so that it takes its name only when it is whole."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

from tracker.errors import Refusal, is_url
from tracker.store.scratch import scratch_folder

# What SQLite adds to a file's name for the files that it would play into it. Only another tool can have made a WAL.
JOURNALS = ("-journal", "-wal", "-shm")
# Is told the new names of the files that were set aside.
Kept = Callable[[list[Path]], None]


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
    # Not the time of the last change of any kind, which SQLite moves just by opening a journal as root.
    written: int


def stamp(path: Path) -> Stamp | None:
    """None if no ordinary file has the name."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return Stamp((found.st_dev, found.st_ino), found.st_size, found.st_mtime_ns)


def uri(path: PurePath, options: str) -> str:
    """An absolute path for SQLite, which wants a network share's server in the path, not where `as_uri` puts it."""
    return f"file:///{quote(os.fsencode(path.as_posix().removeprefix('/')), safe='/:')}?{options}"


def set_aside(path: Path, endings: Sequence[str]) -> list[Path]:
    """Renames the files that have `path`'s name and one of the endings, so that they still belong together."""
    found = [ending for ending in endings if os.path.lexists(f"{path}{ending}")]
    now = time.strftime("%Y%m%d_%H%M%S", time.gmtime())
    names = (f"{path}.{now}{f'_{number}' if number > 1 else ''}.old" for number in count(1))
    free = next(name for name in names if not any(os.path.lexists(name + ending) for ending in ("", *JOURNALS)))
    for journal in (Path(f"{path}{ending}") for ending in found if ending):
        if path.exists() and not journal.is_symlink():
            _give_mode(journal, journal.stat().st_mode, secrets_of=path)
    return [Path(f"{path}{ending}").rename(free + ending) for ending in found]


@contextmanager
def new_file(
    target: Path,
    overwrite: bool,
    hint: str = "Choose another name, or give --force.",
    kept: Kept | None = None,
    secrets_of: str | Path | None = None,
) -> Iterator[Path]:
    """Yields an empty draft near `target`. `hint` is the way out if the name is taken.

    With `kept`, the old file is set aside as its journal is, and not lost. `secrets_of` is where the secrets in it come
    from, and nobody who is kept out of that can read the new file.
    """
    taken = Refusal(f"{target} exists already.", hint, hint.replace("--force", "`overwrite=True`"))
    if os.path.lexists(target) and not overwrite:
        raise taken
    if os.path.isdir(target):
        raise Refusal(f"{target} is a folder.", "Give the name of a file.")
    try:
        with scratch_folder(target.parent) as folder:
            old = target.stat() if target.exists() else None
            (draft := folder / "draft").touch(0o600)
            yield draft
            sync(draft)
            if old:
                _give_owner(draft, old)
            # The folder is new, so its mode shows the umask.
            _give_mode(draft, old.st_mode if old else folder.stat().st_mode & 0o666, secrets_of)
            if not overwrite:
                # Claims the name, in case another program took it meanwhile. Memory sticks have no hard links.
                target.touch(exist_ok=False)
            moved = set_aside(target, ("", *JOURNALS) if kept else JOURNALS)
            draft.replace(target)
        _sync_folder(target.parent)
        if kept:
            kept(moved)
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror}.", "Check the folder, and the space left.") from None


def _give_owner(draft: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        # Only root can give a file away, but any member of a group can give it that group.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)


def _give_mode(file: Path, mode: int, secrets_of: str | Path | None) -> None:
    if secrets_of is not None:
        mode &= ~_kept_out(file, secrets_of)
    # A memory stick has no modes to give.
    with suppress(OSError):
        file.chmod(stat.S_IMODE(mode))


def _kept_out(copy: Path, source: str | Path) -> int:
    """The permissions that a copy must lack. A server's secrets are for the copy's owner alone."""
    if is_url(source) or not os.path.exists(source):
        return stat.S_IRWXG | stat.S_IRWXO
    theirs = os.stat(source)
    others_read = theirs.st_mode & stat.S_IROTH
    group_reads = theirs.st_mode & stat.S_IRGRP and (others_read or theirs.st_gid == copy.stat().st_gid)
    return (0 if group_reads else stat.S_IRWXG) | (0 if others_read else stat.S_IRWXO)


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
