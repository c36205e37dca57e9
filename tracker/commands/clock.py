"""The commands for time, turns and sessions. All else that is recorded in play is an action of the game system's."""

from typing import Unpack

from tracker.campaign.options import Options
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import PLAYERS, RECORDING, WHO, Topic, argument, option
from tracker.rules.turns import TurnTaken
from tracker.wording import show_events

topic = Topic("Recording")
topic.groups = {"condition": "Add or remove a condition.", "session": "Start, end or list game sessions."}


@topic.command(
    "next",
    "next\nnext bram",
    argument("[who]", WHO),
    option("--from after_turn", "ID", "Refuse unless that is the turn being taken (0: none)."),
    *RECORDING,
    needs=TurnTaken.kind,
    players=("from",),
)
def next_turn(
    ctx: CommandContext, who: str | None, after_turn: str | None, full: bool, **options: Unpack[Options]
) -> Answer:
    """Give the turn to the next of those in battle. Each new round moves the clock on.

    The GM may name a fighter who has had no turn in this round. Those who are passed over still have theirs.
    """
    return ctx.recorded(ctx.campaign.next_turn(after_turn, who=who, **options), full)


@topic.command("wait", "wait 1h30m\nwait until 7:30pm\nwait until day 5 08:00", argument("duration..."), *RECORDING)
def wait(ctx: CommandContext, duration: tuple[str, ...], full: bool, **options: Unpack[Options]) -> Answer:
    """Move the clock on, by a duration or until a time."""
    return ctx.recorded(ctx.campaign.wait(" ".join(duration), **options), full)


@topic.command("session start", 'session start "Low tide"', argument("[title...]"), *RECORDING)
def start_session(ctx: CommandContext, title: tuple[str, ...], full: bool, **options: Unpack[Options]) -> Answer:
    """Open a game session."""
    return ctx.recorded(ctx.campaign.start_session(" ".join(title), **options), full)


@topic.command("session end", "session end", *RECORDING)
def end_session(ctx: CommandContext, full: bool, **options: Unpack[Options]) -> Answer:
    """Close the game session, and print the seal for the players."""
    return ctx.recorded(ctx.campaign.end_session(**options), full)


@topic.command("session list", "session list", PLAYERS, players=())
def list_sessions(ctx: CommandContext, players: bool) -> Answer:
    """List the game sessions."""
    found = ctx.campaign.sessions(players=players)
    return Answer(lambda: {"sessions": found}, lambda: show_events.sessions(ctx.words, found), paged=True)
