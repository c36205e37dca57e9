"""The commands that sum up a stretch of history."""

from tracker.commands import bounds
from tracker.commands.context import Answer, CommandContext, Misuse
from tracker.commands.declare import FULL, NUMBER, PLAYERS, WHO, Topic, argument, flag
from tracker.commands.queries import SESSION
from tracker.wording import show_stats
from tracker.wording.recap import markdown
from tracker.wording.rows import row

topic = Topic("Reading")


@topic.command(
    "recap",
    "recap\nrecap 3 --gm",
    argument("[session]", NUMBER),
    flag("--gm", "With NPCs and secrets."),
    flag("--players", "The players' view, which is the default."),
    players=(),
)
def recap(ctx: CommandContext, session: int | None, gm: bool, players: bool) -> Answer:
    """Sum up a game session (default: the latest) in one chat message."""
    if gm and players:
        raise Misuse("A recap is for the GM or for the players, not both.", "Leave out --gm or --players.")
    bounds.check_session(ctx, session, bounds.SUMMED)
    found = ctx.campaign.recap(session, players=not gm)
    text = markdown(ctx.words, found)
    return Answer(
        lambda: {"text": text, "session": found.session, "seal": found.seal},
        lambda: (row(line, hang=None) for line in text.split("\n")),
    )


@topic.command(
    "stats", "stats\nstats ada --session 3", argument("[who]", WHO), SESSION, FULL, PLAYERS, players=("session",)
)
def stats(ctx: CommandContext, who: str | None, session: int | None, full: bool, players: bool) -> Answer:
    """Show who lost what, the time in each state, the dice and the threats."""
    bounds.check_history(ctx, session)
    found = ctx.campaign.stats(who, session=session, players=players)
    return Answer(lambda: show_stats.as_json(found), lambda: show_stats.stats(ctx.words, found, full), paged=True)
