"""Telling a length of several words from the name that may follow it, as in `rest 8 hours ada`."""

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem

from tracker.commands.context import CommandContext, Misuse
from tracker.commands.declare import WHO
from tracker.errors import Refusal
from tracker.rules.clock import Calendar


def _complete(context: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
    return WHO.shell_complete(context, param, incomplete) if context.params.get("words") else []


LENGTH_AND_WHO = click.Argument(["words"], nargs=-1, required=True, metavar="DURATION [WHO]", shell_complete=_complete)


def _accepts(read: Callable[[str], object], typed: str) -> bool:
    try:
        read(typed)
    except Refusal:
        return False
    return True


def length_and_who(ctx: CommandContext, words: tuple[str, ...]) -> tuple[str, str | None]:
    if len(words) == 1:
        return words[0], None
    whole, head, last = " ".join(words), " ".join(words[:-1]), words[-1]
    # Only a date needs the campaign's own calendar.
    calendar = ctx.campaign.calendar if "until" in whole.lower() else Calendar()
    # Counted from the campaign's start no time has passed, so this asks only about the form.
    as_whole, as_head = (_accepts(lambda typed: calendar.span(typed, 0), typed) for typed in (whole, head))
    if as_whole != as_head:
        return (whole, None) if as_whole else (head, last)
    if not _accepts(ctx.campaign.status, last):
        return whole, None
    # Of two words the second is the name, so quotes round the length always settle it.
    if as_whole and len(words) > 2:
        hint = f'Write "{whole}" for the time, or "{head}" {last} for the character.'
        raise Misuse(f"{last!r} could be part of the time, or a character's name.", hint)
    return head, last
