"""Running one command, from the shell, the prompt or a script."""

import os
import re

import click

from tracker.cli.screen import row
from tracker.cli.terminal import Answer, Desk, Misuse
from tracker.commands.declare import HelpWanted, root
from tracker.errors import Refusal

COMPLETION = "_TRACKER_COMPLETE"


def answer(desk: Desk, words: list[str]) -> Answer | None:
    """None from a command that has done its own printing."""
    if os.environ.get(COMPLETION):
        root.main([], "tracker", COMPLETION)
    if words[0] == "help":
        words = [*words[1:], "--help"]
    try:
        with root.make_context("tracker", list(words), obj=desk) as context:
            given: Answer | None = root.invoke(context)
            return given
    except HelpWanted as wanted:
        text = str(wanted)
        if not desk.inside:
            desk.json = False
        return Answer(lambda: {"help": text}, lambda: (row(line, hang=None) for line in text.splitlines()))
    except click.UsageError as error:
        raise _misuse(error) from None
    except OSError as error:
        # One with no file's name is about the output itself, and nothing can go on after it.
        if error.filename is None:
            raise
        raise Refusal(f"Cannot use {error.filename}: {error.strerror}.", "Check the file's name and folder.") from None


def _misuse(error: click.UsageError) -> Misuse:
    path = error.ctx.command_path if error.ctx else "tracker"
    message, hint = error.format_message(), f"`{path} --help` shows how, with an example."
    if isinstance(error, click.exceptions.NoArgsIsHelpError) and isinstance(error.ctx.command, click.Group):
        message = f"`{path}` needs one of: {', '.join(error.ctx.command.commands)}."
    elif isinstance(error, click.NoSuchOption) and re.match(r"-[0-9]", error.option_name):
        message = "A negative number cannot stand there: amounts count up from 0, and a modifier follows --mod."
    elif isinstance(error, click.NoSuchOption) and error.option_name == "--db":
        hint = "--db goes before the command."
    elif "extra argument" in message and "#" in message:
        hint = "A comment needs a line of its own. --note keeps one with the event."
    elif "extra argument" in message:
        hint = f"Put quotes round text with spaces, and join names with commas. {hint}"
    return Misuse(message, hint)


def attempt(desk: Desk, words: list[str]) -> int:
    """Runs a command, and gives its answer or its refusal. Returns the exit code."""
    try:
        if given := answer(desk, words):
            desk.give(given)
        return given.code if given else 0
    except Refusal as refusal:
        return desk.refuse(refusal)
