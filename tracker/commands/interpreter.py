"""Running one line, whichever front end it came from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click
from click.shell_completion import ShellComplete

from tracker.commands import characters, clock, corrections, disputes, groups, queries, seats, summaries
from tracker.commands.context import Answer, Asker, CommandContext, Misuse
from tracker.commands.declare import HelpWanted
from tracker.commands.players import PlayersVocabulary
from tracker.commands.vocabulary import Vocabulary
from tracker.errors import Refusal, Unreachable
from tracker.exchange.script import split
from tracker.rules import registry
from tracker.rules.words import either
from tracker.wording.rows import row
lazy from tracker.campaign.api import Campaign

# The commands that name no file and no database, and so are safe from any front end.
TOPICS = (
    characters.topic,
    groups.topic,
    clock.topic,
    corrections.topic,
    disputes.topic,
    queries.topic,
    summaries.topic,
    seats.topic,
)
VOCABULARY, PLAYERS_VOCABULARY = Vocabulary(TOPICS), PlayersVocabulary(TOPICS)
COMMENT = "A comment needs a line of its own. --note keeps one with the event."


def vocabulary_of(asker: Asker) -> Vocabulary:
    return PLAYERS_VOCABULARY if asker.seat else VOCABULARY


def interpret(campaign: Campaign, asker: Asker, line: str | list[str]) -> Answer:
    """Runs a line as it would be typed, or its words. It succeeds, or raises Refusal and records nothing."""
    with told_to(asker):
        if not (words := split(line) if isinstance(line, str) else line):
            raise Misuse("There is no command on that line.", "`help` lists the commands.")
        given = answer(vocabulary_of(asker), CommandContext(campaign, asker), words)
    assert given
    return given


@contextmanager
def told_to(asker: Asker) -> Iterator[None]:
    """Words a refusal for someone who gave a line. Where the database is, is the GM's business."""
    try:
        yield
    except Refusal as refusal:
        said = refusal.for_players() if asker.seat and isinstance(refusal, Unreachable) else refusal
        raise said.for_commands() from None


def answer(vocabulary: Vocabulary, ctx: CommandContext, words: list[str]) -> Answer | None:
    """None from a command that has done its own printing."""
    ctx.begin_line()
    try:
        with vocabulary.root.make_context("tracker", list(words), obj=ctx) as context:
            given: Answer | None = vocabulary.root.invoke(context)
            return given
    except HelpWanted as wanted:
        text = str(wanted)
        ctx.giving_help()
        return Answer(lambda: {"help": text}, lambda: (row(line, hang=None) for line in text.splitlines()))
    except click.UsageError as error:
        raise _of_another_system(vocabulary, ctx, error) or _misuse(error) from None
    except Refusal as refusal:
        if "#" in words and "'#" in refusal.typed[0]:
            raise Misuse(refusal.typed[0], COMMENT) from None
        raise


def _of_another_system(vocabulary: Vocabulary, ctx: CommandContext, error: click.UsageError) -> Refusal | None:
    """A command or an option that this campaign's game lacks, and another has, is no slip of the keyboard."""
    if not (isinstance(error, click.NoSuchCommand | click.NoSuchOption) and error.ctx):
        return None
    path = " ".join(error.ctx.command_path.split()[1:])
    for other in registry.others(ctx.system):
        if isinstance(error, click.NoSuchCommand):
            if vocabulary.find_in(other, command := f"{path} {error.command_name.lower()}".strip()):
                return ctx.campaign.system.lacks(command)
        else:
            theirs = vocabulary.find_in(other, path)
            if theirs and any(error.option_name in (*one.opts, *one.secondary_opts) for one in theirs.params):
                return ctx.campaign.system.lacks_option(path, error.option_name[2:])
    return None


def _misuse(error: click.UsageError) -> Misuse:
    path = error.ctx.command_path if error.ctx else "tracker"
    message, hint = error.format_message(), f"`{path} --help` shows how, with an example."
    group = error.ctx.command if error.ctx and isinstance(error.ctx.command, click.Group) else None
    if isinstance(error, click.exceptions.NoArgsIsHelpError) and group:
        message = f"`{path}` needs one of: {', '.join(group.list_commands(error.ctx))}."
    elif isinstance(error, click.NoSuchCommand) and group and error.ctx:
        from difflib import get_close_matches

        if close := get_close_matches(error.command_name.lower(), group.list_commands(error.ctx)):
            message += f" Did you mean {either(map(repr, close))}?"
    elif isinstance(error, click.NoSuchOption) and re.match(r"-[0-9]", error.option_name):
        message = "A negative number cannot stand there: amounts count up from 0, and a modifier follows --mod."
    elif isinstance(error, click.NoSuchOption) and error.option_name == "--db" and path != "tracker":
        hint = "--db goes before the command."
    elif "extra argument" in message and "#" in message:
        hint = COMMENT
    elif "extra argument" in message:
        hint = f"Put quotes round text with spaces, and join names with commas. {hint}"
    return Misuse(message, hint)


class Completion(NamedTuple):
    # What is to stand in place of the last so many characters.
    text: str
    replaces: int
    help: str


def complete(campaign: Campaign, asker: Asker, beginning: str) -> list[Completion]:
    """The ways to go on with the last word of a line that is being typed."""
    return list(completions(vocabulary_of(asker), CommandContext(campaign, asker), beginning))


def completions(vocabulary: Vocabulary, ctx: CommandContext, beginning: str) -> Iterator[Completion]:
    """Asks Click, so that every front end and the shell complete alike."""
    ctx.begin_line()
    try:
        # The mark stands for the cursor, so that there is a last word even after a space.
        *words, last = split(f"{beginning}\0", unfinished=True) or ["#"]
        last = last.removesuffix("\0")
        found = ShellComplete(vocabulary.root, {"obj": ctx}, "tracker", "").get_completions(words, last)
    except Refusal:
        return
    typed = len(last) + (beginning[: len(beginning) - len(last)][-1:] in ('"', "'"))
    for item in found:
        if item.type == "plain":
            yield Completion(f'"{item.value}"' if " " in item.value else item.value, typed, item.help or "")
