"""How much of the log a seat may read at once. The whole table waits while a long reading is worked out."""

from tracker.commands.context import CommandContext
from tracker.errors import Refusal
from tracker.history.record import Seal

# In events: what `log` lists, what `replay` shows, and what the other readings sum up.
LISTED, REPLAYED, SUMMED = 1_000, 5_000, 50_000


def check_session(ctx: CommandContext, session: int | None, most: int) -> None:
    """For a reading of one session, by default the latest."""
    if ctx.asker.seat and (found := ctx.campaign.session(session)).last - found.first >= most:
        hint = "`log` lists its latest events, and the history's pages show it in parts."
        raise Refusal(f"That session has over {most:,} events, which is more than a seat can read at once.", hint)


def check_history(ctx: CommandContext, session: int | None) -> None:
    """For a reading of one session or, by default, of the whole campaign."""
    if session is not None:
        check_session(ctx, session, SUMMED)
    elif ctx.asker.seat and Seal.parse(ctx.campaign.seal()).events > SUMMED:
        cause = f"The campaign has over {SUMMED:,} events, which is more than a seat can read at once."
        raise Refusal(cause, "Choose one session with --session, or ask the GM.")
