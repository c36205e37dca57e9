"""Putting a backup or an export in the place of a campaign."""

import os
from pathlib import Path
from typing import NamedTuple

from tracker.campaign.api import Campaign
from tracker.campaign.state.timeline import Progress
from tracker.errors import Refusal, is_url
from tracker.exchange import logfile
from tracker.exchange.text import unreadable
from tracker.store.files import local_path


class Restored(NamedTuple):
    campaign: Campaign
    # The new names of the old file and its journal, where there were any.
    set_aside: list[Path]
    notices: list[str]


def restore(file: str | Path, where: str | Path, progress: Progress | None = None) -> Restored:
    """Only the seats are read from the old file, which may be damaged or missing. A PostgreSQL one must be empty."""
    moved: list[Path] = []
    notices: list[str] = []
    if file == "-" or not _is_backup(source := local_path(file)):
        return Restored(logfile.restore(file, where, progress, moved.extend, notices.append), moved, notices)
    if not is_url(where) and os.path.exists(target := local_path(where)) and target.samefile(source):
        raise Refusal(f"{file} is the campaign itself.", "Name a backup or an export of it.")
    return Restored(Campaign.restore_backup(where, source, progress, moved.extend, notices.append), moved, notices)


def _is_backup(file: Path) -> bool:
    # A pipe cannot be read twice, and only an export can come through one.
    if not os.path.isfile(file):
        return False
    try:
        with file.open("rb") as stream:
            return stream.read(16).startswith(logfile.DATABASE)
    except OSError as error:
        raise unreadable(file, error) from None
