"""The commands for disputes."""

from typing import Unpack

from tracker.campaign.options import Options
from tracker.commands.context import Answer, Call
from tracker.commands.declare import PLAYERS, RECORDING, Topic, argument
from tracker.wording import as_json, show_events

topic = Topic("Correcting")
topic.groups = {"dispute": "Open, list or close disputes."}
ABOUT = (argument("id"), argument("text..."), *RECORDING)


@topic.command("dispute open", 'dispute open 41 "I was on the porch"', *ABOUT, players=())
def open_dispute(call: Call, id: str, text: tuple[str, ...], full: bool, **options: Unpack[Options]) -> Answer:
    """Put it on the record that an event is doubted."""
    return call.recorded(call.campaign.open_dispute(id, " ".join(text), **options), full)


@topic.command("dispute list", "dispute list", PLAYERS, players=())
def list_disputes(call: Call, players: bool) -> Answer:
    """List the disputes that are open."""
    found, words = call.campaign.disputes(players=players), call.words
    return Answer(
        lambda: {"disputes": [as_json.dispute(words, one) for one in found]}, lambda: show_events.disputes(words, found)
    )


@topic.command("dispute close", 'dispute close 41 "You came in at the scream"', *ABOUT)
def close_dispute(call: Call, id: str, text: tuple[str, ...], full: bool, **options: Unpack[Options]) -> Answer:
    """Answer an event's disputes, and let it stand. Undoing or amending it closes them too."""
    return call.recorded(call.campaign.close_dispute(id, " ".join(text), **options), full)
