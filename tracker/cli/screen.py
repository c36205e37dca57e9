"""How rows of text reach a terminal, a pager or a pipe."""

import shutil
import sys
import time
from collections.abc import Iterable
from itertools import chain, islice
from typing import TextIO

import click
lazy from rich.progress import Progress

from tracker.wording.rows import Row, plain, wrapped

STYLES = {"good": "green", "bad": "red", "warn": "yellow", "dim": "dim", "name": "bold", "id": "cyan", "": ""}


def show(rows: Iterable[Row], stream: TextIO, paged: bool = False) -> None:
    if stream.isatty():
        _show_on_terminal(rows, stream, paged)
    else:
        stream.writelines(f"{line}\n" for line in plain(rows))
    stream.flush()


def _show_on_terminal(rows: Iterable[Row], stream: TextIO, paged: bool) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=True)
    lines: Iterable[Text] = (
        Text.assemble(*((text, "" if console.no_color else STYLES[tone]) for text, tone in line))
        for one in rows
        for line in wrapped(one, min(console.width, 100))
    )

    def as_ansi(line: Text) -> str:
        with console.capture() as captured:
            console.print(line)
        return captured.get()

    if paged and sys.stdin.isatty():
        height = shutil.get_terminal_size().lines
        first = list(islice(lines, height))
        lines = chain(first, lines)
        if len(first) == height:
            # Click takes the codes out again for a pager that would not show them as colours.
            click.echo_via_pager(map(as_ansi, lines))
            return
    # Rich must do the writing itself, since an older Windows console is coloured by calls and not by codes.
    for line in lines:
        console.print(line)


def has_blocks(stream: TextIO) -> bool:
    return stream.isatty() and "utf" in (stream.encoding or "").lower()


class ProgressBar:
    """Appears on a terminal only, once a command has been working for a noticeable time.

    It draws itself when it is told of progress. A thread to do that would keep long jobs from forking their helpers.
    """

    def __init__(self) -> None:
        self._since: float | None = None
        self._bar: Progress | None = None
        self._drawn = 0.0
        # A server has no moment at which to clear it.
        self.wanted = True

    def __call__(self, doing: str, done: int, total: int) -> None:
        self._since = self._since or time.monotonic()
        if self.wanted and not self._bar and time.monotonic() - self._since > 0.3 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
            )
            self._bar.add_task(doing)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=doing, completed=done, total=total)
            if time.monotonic() - self._drawn > 0.1:
                self._bar.refresh()
                self._drawn = time.monotonic()

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
        self._since = self._bar = None
