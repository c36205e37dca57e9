"""The commands for the players' seats."""

import io
from collections.abc import Iterator

from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import WHO, Completed, Topic, argument
from tracker.commands.links import link
from tracker.rules.words import listed
from tracker.wording.rows import Row, row
lazy from tracker.store.seats import Seat

topic = Topic("Keeping and sharing")
topic.groups = {"seat": "Add, list, link or remove the players' seats at the `table`."}
NAME = argument("name", Completed(lambda ctx: [seat.name for seat in ctx.campaign.seats()]))


def _invitation(ctx: CommandContext, seat: Seat) -> Answer:
    plays, url = ctx.campaign.played_by(seat), link(ctx.campaign, seat)

    def rows() -> Iterator[Row]:
        yield row((seat.name, "name"), f" plays {listed(plays)}. Whoever has this link can, while `table` runs:")
        yield row(url, hang=None)
        if ctx.has_blocks:
            import segno

            segno.make_qr(url).terminal(drawn := io.StringIO(), compact=True, border=2)
            yield from (row(line, hang=None) for line in drawn.getvalue().splitlines())

    return Answer(lambda: {"name": seat.name, "characters": plays, "token": seat.token, "url": url}, rows)


@topic.command("seat add", "seat add Pat ada", argument("name"), argument("who", WHO))
def add(ctx: CommandContext, name: str, who: str) -> Answer:
    """Give a player a link, from which they roll and spend for these characters."""
    return _invitation(ctx, ctx.campaign.add_seat(name, who))


@topic.command("seat list", "seat list")
def list_seats(ctx: CommandContext) -> Answer:
    """List the players and their characters."""
    found = {seat.name: ctx.campaign.played_by(seat) for seat in ctx.campaign.seats()}
    rows = [row((name, "name"), f" plays {listed(plays) or 'nobody'}") for name, plays in found.items()]
    return Answer(
        lambda: {"seats": [{"name": name, "characters": plays} for name, plays in found.items()]},
        lambda: rows or [row("There are no seats: `seat add` adds one.")],
    )


@topic.command("seat link", "seat link Pat", NAME)
def relink(ctx: CommandContext, name: str) -> Answer:
    """Make a new link for a player, and end the old one."""
    return _invitation(ctx, ctx.campaign.relink_seat(name))


@topic.command("seat remove", "seat remove Pat", NAME)
def remove(ctx: CommandContext, name: str) -> Answer:
    """End a player's link. What they recorded stays."""
    seat = ctx.campaign.remove_seat(name)
    return Answer(lambda: {"name": seat.name}, lambda: [row(f"{seat.name}'s link no longer works.")])
