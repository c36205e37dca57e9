"""The commands for disputes."""

from typing import Unpack

from tracker.campaign.options import Options
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import PLAYERS, RECORDING, Topic, argument
from tracker.wording import as_json, show_events

topic = Topic("Correcting")
topic.groups = {"dispute": "Open, list or close disputes."}
ABOUT = (argument("id"), argument("text..."), *RECORDING)


@topic.command("dispute open", 'dispute open 41 "I was on the porch"', *ABOUT, players=())
def open_dispute(ctx: CommandContext, id: str, text: tuple[str, ...], full: bool, **options: Unpack[Options]) -> Answer:
    """Put it on the record that an event is doubted."""
    return ctx.recorded(ctx.campaign.open_dispute(id, " ".join(text), **options), full)


@topic.command("dispute list", "dispute list", PLAYERS, players=())
def list_disputes(ctx: CommandContext, players: bool) -> Answer:
    """List the disputes that are open."""
    found, words = ctx.campaign.disputes(players=players), ctx.words
    return Answer(
        lambda: {"disputes": [as_json.dispute(words, one) for one in found]}, lambda: show_events.disputes(words, found)
    )


@topic.command("dispute close", 'dispute close 41 "You came in at the scream"', *ABOUT)
def close_dispute(
    ctx: CommandContext, id: str, text: tuple[str, ...], full: bool, **options: Unpack[Options]
) -> Answer:
    """Answer an event's disputes, and let it stand. Undoing or amending it closes them too."""
    return ctx.recorded(ctx.campaign.close_dispute(id, " ".join(text), **options), full)
