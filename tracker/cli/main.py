"""From a command line to an exit code."""

import errno
import os
import sys

from tracker.cli import files, playing
from tracker.cli.terminal import INTERRUPTED, Desk
from tracker.commands import characters as sheets
from tracker.commands import correcting, reading, recording
from tracker.commands.declare import root
from tracker.commands.interpreter import attempt
from tracker.errors import Refusal

# Importing each of these declares its commands.
__all__ = ["correcting", "files", "playing", "reading", "recording", "root", "run", "sheets"]

CTRL_C = 130
CLOSED_PIPE = 141


def run(arguments: list[str], desk: Desk | None = None) -> int:
    desk = desk or Desk()
    # Bad usage may be met before the option is.
    desk.json = "--json" in arguments and not {"--help", "-h"} & {*arguments}
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            # A terminal knows its own encoding. For a file or a pipe, Windows would choose one that loses names.
            reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if sys.stdout is None:
        desk.json = False
        return desk.refuse(Refusal("Standard output is closed.", f"To discard the answer, send it to {os.devnull}."))
    try:
        return attempt(desk, arguments or ["--help"])
    except KeyboardInterrupt:
        desk.refuse(INTERRUPTED)
        return CTRL_C
    except OSError as error:
        # Whoever was reading has gone, or the output has filled the disk. The flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows calls a closed pipe an invalid argument.
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return CLOSED_PIPE
        desk.json = False
        return desk.refuse(Refusal(f"Cannot go on: {error}.", "`log --limit 5` shows what was recorded."))
    finally:
        desk.close()
