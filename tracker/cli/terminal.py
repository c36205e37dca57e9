"""The terminal as a caller of commands: where its campaign is, and how answers and refusals are printed."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from tracker.cli import screen
from tracker.cli.paths import expanded
from tracker.commands.context import Answer, Asker, CommandContext, Misuse
from tracker.commands.interpreter import answer
from tracker.commands.vocabulary import Vocabulary
from tracker.errors import Refusal, without_password
from tracker.rules.engine import Engine
from tracker.rules.registry import DEFAULT, system_named
from tracker.wording import as_json
from tracker.wording.rows import Row, row
lazy from tracker.campaign.api import Campaign

FILE_NAME = "campaign.db"
INTERRUPTED = Refusal("Interrupted.", "A command is recorded whole or not at all: `log --limit 5` shows which.")


class Terminal(CommandContext):
    streams = True

    def __init__(self, vocabulary: Vocabulary, dice: Random | None = None) -> None:
        super().__init__(None, Asker())
        self.vocabulary, self.dice = vocabulary, dice
        self.db: str | None = None
        # The command that is reading lines of commands, if any.
        self.inside = ""
        self.progress = screen.ProgressBar()
        self.has_blocks = bool(sys.stdout) and screen.has_blocks(sys.stdout)
        self._unopened: Refusal | None = None

    # Finding the campaign.

    def _given(self) -> str:
        return self.db or expanded(os.environ.get("TRACKER_DB", ""))

    @property
    def new_location(self) -> str:
        return self._given() or FILE_NAME

    def _location(self) -> str | Path:
        if given := self._given():
            return given
        here = Path.cwd()
        for folder in (here, *here.parents):
            if os.path.isfile(folder / FILE_NAME):
                return folder / FILE_NAME
        hint = "Start one with `tracker init NAME`, or give --db. `tracker demo` shows a sample."
        raise Refusal(f"There is no {FILE_NAME} in this folder or any above it.", hint)

    @property
    def old_or_new_location(self) -> str | Path:
        try:
            return self._location()
        except Refusal:
            return self.new_location

    def load(self) -> type[Campaign]:
        """Imports the API, which most of a command's time goes on."""
        from tracker.campaign.api import Campaign

        if not gc.isenabled():
            gc.freeze()
            # Long jobs make rows by the million, and next to no cycles.
            gc.set_threshold(100_000)
            gc.enable()
        return Campaign

    @property
    def campaign(self) -> Campaign:
        if not self._campaign:
            if self._unopened:
                raise self._unopened
            where = self._location()
            self._campaign = self.load().open(where, dice=self.dice, progress=self.progress, announce=self.mention)
        return self._campaign

    @campaign.setter
    def campaign(self, campaign: Campaign) -> None:
        self._campaign = campaign

    @property
    def system(self) -> Engine:
        """With no campaign to open, the default one's commands can still be read about."""
        try:
            return super().system
        except Refusal as refusal:
            self._unopened = refusal
            return system_named(DEFAULT)

    def close(self) -> None:
        if self._campaign:
            self._campaign.close()

    # What only a terminal can do.

    @property
    def latest_in_log(self) -> int | None:
        """A pager opens at the top, and the latest events must not lie behind years of others."""
        return super().latest_in_log if sys.stdout.isatty() and not self.json else None

    def giving_help(self) -> None:
        self.json = self.json and bool(self.inside)

    def go_on(self) -> bool:
        # Inside a script or a piped `play`, the next line of input is a command.
        if self.inside and not (self.inside == "play" and sys.stdin.isatty()):
            return True
        sys.stdout.flush()
        if sys.stdin.isatty():
            print("(Enter for more, q to stop) ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() != "q"

    def write_file(self, path: str, text: str, overwrite: bool) -> str:
        from tracker.exchange.text import write_text

        self.outside_only("--csv FILE", allowed_in="play")
        write_text(self.campaign, Path(path := expanded(path)), text, overwrite)
        return path

    def outside_only(self, command: str, allowed_in: str = "") -> None:
        if self.inside and self.inside != allowed_in:
            raise Refusal(f"`{command}` cannot be used inside `{self.inside}`.", "Give it as a command of its own.")

    # Running commands, and printing.

    def answer(self, words: list[str]) -> Answer | None:
        try:
            return answer(self.vocabulary, self, words)
        except OSError as error:
            # One with no file's name is about the output itself, and nothing can go on after it.
            if error.filename is None:
                raise
            cause = f"Cannot use {error.filename}: {error.strerror}."
            raise Refusal(cause, "Check the file's name and folder.") from None

    def attempt(self, words: list[str]) -> int:
        """Runs a command, and gives its answer or its refusal. Returns the exit code."""
        try:
            if given := self.answer(words):
                self.give(given)
            return int(bool(given and given.failed))
        except Refusal as refusal:
            return self.refuse(refusal)

    def mention(self, message: str) -> None:
        screen.show([row((message, "dim"), hang=None)], sys.stderr)

    def give(self, answer: Answer) -> None:
        try:
            if self.json:
                _print_json(answer.data())
            else:
                screen.show(self._clearing(answer.rows()), sys.stderr if answer.failed else sys.stdout, answer.paged)
        finally:
            self.progress.clear()

    def _clearing(self, rows: Iterable[Row]) -> Iterator[Row]:
        for one in rows:
            self.progress.clear()
            yield one

    def refuse(self, refusal: Refusal) -> int:
        """The one place where errors are printed. Returns the exit code."""
        self.progress.clear()
        refusal.for_commands()
        message, hint = without_password(refusal.message), without_password(refusal.hint)
        if self.json:
            _print_json(as_json.refusal(refusal))
        else:
            # In a pipe each stays one line, to be searched for.
            hang = 2 if sys.stderr.isatty() else None
            rows = [row(("Error: ", "bad"), message, hang=hang), row(("Hint: ", "dim"), hint, hang=hang)]
            screen.show(rows[: 1 + bool(hint)], sys.stderr)
        return 2 if isinstance(refusal, Misuse) else 1


def _print_json(data: dict[str, Any]) -> None:
    sys.stdout.flush()
    out, encode = sys.stdout.buffer, msgspec.json.encode
    for index, (key, value) in enumerate(data.items()):
        out.write((b"," if index else b"{") + encode(key) + b":")
        if isinstance(value, Iterator):
            out.write(b"[")
            out.writelines(b"," * bool(position) + encode(item) for position, item in enumerate(value))
            out.write(b"]")
        elif isinstance(value, str):
            # A file's name may hold bytes that are not text.
            out.write(encode(value.encode(errors="replace").decode()))
        else:
            out.write(encode(value))
    out.write(b"}\n")
    out.flush()
