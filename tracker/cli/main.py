"""From a command line to an exit code."""

import errno
import os
import sys
from random import Random

import click

from tracker.cli import calendars, files, init, play, rulebooks, servers
from tracker.cli.paths import PATH
from tracker.cli.terminal import INTERRUPTED, Terminal
from tracker.commands.declare import HelpWanted, flag, option
from tracker.commands.interpreter import TOPICS
from tracker.commands.vocabulary import Vocabulary
from tracker.errors import Refusal

COMPLETION = "_TRACKER_COMPLETE"
CTRL_C = 130
CLOSED_PIPE = 141


def _choose_database(context: click.Context, _: click.Parameter, db: str | None) -> None:
    if db is not None:
        context.obj.outside_only("--db")
        if not db:
            raise Refusal("--db is empty.", "Give a file's path or a postgresql:// URL.")
        context.obj.db = db


def _want_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from importlib.metadata import version

        raise HelpWanted(f"tracker {version('tracker')}")


VOCABULARY = Vocabulary(
    [
        play.topic,
        init.topic,
        *TOPICS,
        files.sheets,
        calendars.topic,
        rulebooks.topic,
        files.topic,
        servers.topic,
    ],
    [
        # It is read first, since the campaign's game system decides what the other words can be.
        option(
            "--db",
            "PATH_OR_URL",
            "Default: TRACKER_DB, else campaign.db in this folder or the nearest above.",
            PATH,
            expose_value=False,
            is_eager=True,
            callback=_choose_database,
        ),
        flag("--version", "Show the release.", expose_value=False, is_eager=True, callback=_want_version),
    ],
    'demo\ninit "The Sunken Chapel"',
)


def run(arguments: list[str], dice: Random | None = None) -> int:
    terminal = Terminal(VOCABULARY, dice)
    if os.environ.get(COMPLETION):
        VOCABULARY.root.main([], "tracker", COMPLETION, obj=terminal)
    # Bad usage may be met before the option is.
    terminal.json = "--json" in arguments and not {"--help", "-h"} & {*arguments}
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            # A terminal knows its own encoding. For a file or a pipe, Windows would choose one that loses names.
            reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if sys.stdout is None:
        terminal.json = False
        return terminal.refuse(
            Refusal("Standard output is closed.", f"To discard the answer, send it to {os.devnull}.")
        )
    try:
        return terminal.attempt(arguments or ["--help"])
    except KeyboardInterrupt:
        terminal.refuse(INTERRUPTED)
        return CTRL_C
    except OSError as error:
        # Whoever was reading has gone, or the output has filled the disk. The flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows calls a closed pipe an invalid argument.
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return CLOSED_PIPE
        terminal.json = False
        return terminal.refuse(Refusal(f"Cannot go on: {error}.", "`log --limit 5` shows what was recorded."))
    finally:
        terminal.close()
