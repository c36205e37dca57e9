"""The commands for named groups."""

from typing import Unpack

from tracker.campaign.options import Options
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import RECORDING, WHO, Completed, Topic, argument
from tracker.wording.rows import row

topic = Topic("Setting up")
topic.groups = {"group": "Set, list or remove named groups, for a split party."}
NAME = argument("name", Completed(lambda ctx: ctx.campaign.groups()))


@topic.command("group set", "group set lighthouse bram,cleo", NAME, argument("who", WHO), *RECORDING)
def set_group(ctx: CommandContext, name: str, who: str, full: bool, **options: Unpack[Options]) -> Answer:
    """Give some characters a name that stands for them all, wherever WHO does."""
    return ctx.recorded(ctx.campaign.set_group(name, who, **options), full)


@topic.command("group list", "group list", players=())
def list_groups(ctx: CommandContext) -> Answer:
    """List the named groups."""
    found = ctx.campaign.groups()
    rows = [row((name, "name"), f": {', '.join(names)}") for name, names in found.items()]
    return Answer(lambda: {"groups": found}, lambda: rows or [row("There are no groups: `group set` makes one.")])


@topic.command("group remove", "group remove lighthouse", NAME, *RECORDING)
def remove_group(ctx: CommandContext, name: str, full: bool, **options: Unpack[Options]) -> Answer:
    """Do away with a named group."""
    return ctx.recorded(ctx.campaign.set_group(name, None, **options), full)
