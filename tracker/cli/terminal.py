"""What one run of the program has in hand: the campaign, and how answers are to be given."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import msgspec

from tracker.cli import screen
from tracker.cli.paths import expanded
from tracker.cli.screen import Row, row
from tracker.errors import Refusal, without_password

if TYPE_CHECKING:
    from tracker.campaign.api import Campaign
    from tracker.wording.events import Wording

FILE_NAME = "campaign.db"
INTERRUPTED = Refusal("Interrupted.", "A command is recorded whole or not at all: `log --limit 5` shows which.")


@dataclass
class Answer:
    """A command's answer in both forms. Only the one that is wanted is made."""

    # An iterator among the values is streamed as a list.
    data: Callable[[], dict[str, Any]]
    rows: Callable[[], Iterable[Row]]
    paged: bool = False
    code: int = 0


class Misuse(Refusal):
    """Bad usage, as against something that cannot be done."""


class Desk:
    def __init__(self) -> None:
        self.db: str | None = None
        self.json = False
        self.by: str | None = None
        # The command that is reading lines of commands, if any.
        self.inside = ""
        self.dice: Random | None = None
        self.progress = screen.ProgressBar()
        self._campaign: Campaign | None = None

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

    def load(self) -> "type[Campaign]":
        """Imports the API, which most of a command's time goes on."""
        from tracker.campaign.api import Campaign

        if not gc.isenabled():
            gc.freeze()
            # Long jobs make rows by the million, and next to no cycles.
            gc.set_threshold(100_000)
            gc.enable()
        return Campaign

    @property
    def campaign(self) -> "Campaign":
        if not self._campaign:
            where = self._location()
            self._campaign = self.load().open(where, dice=self.dice, progress=self.progress, announce=self.mention)
        return self._campaign

    @campaign.setter
    def campaign(self, campaign: "Campaign") -> None:
        self._campaign = campaign

    @property
    def words(self) -> "Wording":
        from tracker.wording.events import Wording

        return Wording(self.campaign.system, self.campaign.calendar)

    def close(self) -> None:
        if self._campaign:
            self._campaign.close()

    def outside_only(self, command: str, allowed_in: str = "") -> None:
        if self.inside and self.inside != allowed_in:
            raise Refusal(f"`{command}` cannot be used inside `{self.inside}`.", "Give it as a command of its own.")

    def mention(self, message: str) -> None:
        screen.show([row((message, "dim"), hang=None)], sys.stderr)

    def give(self, answer: Answer) -> None:
        try:
            if self.json:
                _print_json(answer.data())
            else:
                screen.show(self._clearing(answer.rows()), sys.stderr if answer.code else sys.stdout, answer.paged)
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
            _print_json({"error": f"{message} {hint}".strip()})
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
