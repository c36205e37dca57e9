"""The commands that correct the record."""

from typing import Unpack

from tracker.campaign.options import Correction
from tracker.commands.actions import amend_options
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import AFTER, AT, CORRECTING, NO_INPUTS, WHO, Inputs, Topic, argument, flag, option

topic = Topic("Correcting")


@topic.command("undo", 'undo\nundo 41 --reason "she was outside"', argument("[id...]"), *CORRECTING)
def undo(ctx: CommandContext, id: tuple[str, ...], full: bool, **options: Unpack[Correction]) -> Answer:
    """Take back the latest command, or just those events, however old."""
    return ctx.recorded(ctx.campaign.undo(*id, **options), full)


@topic.command("redo", "redo\nredo 41", argument("[id...]"), *CORRECTING)
def redo(ctx: CommandContext, id: tuple[str, ...], full: bool, **options: Unpack[Correction]) -> Answer:
    """Bring back the latest undo, or just those events."""
    return ctx.recorded(ctx.campaign.redo(*id, **options), full)


@topic.command(
    "amend",
    'amend 41 --amount 2 --reason "misread the dice"\namend 52 --who bram',
    argument("id"),
    option("--who", "WHO", "The character it really happened to.", WHO),
    amend_options,
    AT,
    AFTER,
    option("--note", "TEXT", "Replace its note."),
    flag("--secret/--no-secret", "Hide it, with all its versions, from the players; or show it.", default=None),
    option("--private", "WHO", "Show it only to the GM and the players of the characters named.", WHO),
    *CORRECTING,
)
def amend(
    ctx: CommandContext,
    id: str,
    who: str | None,
    at: str | None,
    after: str | None,
    note: str | None,
    secret: bool | None,
    private: str | None,
    full: bool,
    inputs: Inputs = NO_INPUTS,
    **options: Unpack[Correction],
) -> Answer:
    """Put a corrected event in another's place. Any input can change."""
    done = ctx.campaign.amend(
        id, inputs, who=who, at=at, after=after, note=note, secret=secret, private=private, **options
    )
    return ctx.recorded(done, full)


@topic.command(
    "retime",
    'retime 57 10m --reason "typed 10d"\nretime 57 5m --absorb',
    argument("id"),
    argument("duration..."),
    flag("--absorb", "Let the next wait or rest take up the difference, so that nothing after it moves."),
    *CORRECTING,
)
def retime(
    ctx: CommandContext, id: str, duration: tuple[str, ...], absorb: bool, full: bool, **options: Unpack[Correction]
) -> Answer:
    """Give a wait or a rest another length. All that follows moves with it."""
    return ctx.recorded(ctx.campaign.retime(id, " ".join(duration), absorb=absorb, **options), full)
