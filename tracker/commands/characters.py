"""The commands about characters and house rules that are not plain actions."""

from typing import Unpack

from tracker.campaign.options import Placed
from tracker.commands.actions import options_of, sheet_options
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import (
    AFTER,
    AT,
    AWAY,
    NO_INPUTS,
    NUMBER,
    PLACED,
    PLAYERS,
    RECORDING,
    WHO,
    Completed,
    Inputs,
    Topic,
    argument,
    flag,
    option,
)
from tracker.errors import Refusal
from tracker.rules import registry
from tracker.rules.events import CharacterAdded, SheetEdited
from tracker.rules.inputs import parameters
from tracker.rules.words import either
from tracker.wording import as_json, show_party
from tracker.wording.rows import row

topic = Topic("Setting up")
topic.groups = {
    "character": "Add, import, edit, rename or retire characters.",
    "pool": "Add, list or remove the characters' own pools, such as Luck or ammunition.",
    "rulebook": "Work with the file that defines a game.",
    "rules": "List the house rules, or set one.",
}


@topic.command(
    "character add",
    "character add Ada\ncharacter add Ghoul --npc --count 3\ncharacter add Ghast --like 'ghoul 1'",
    argument("name"),
    flag("--npc/--no-npc", parameters(CharacterAdded)["npc"].input.help, default=None),
    *options_of(CharacterAdded, "force"),
    option("--like", "WHO", "Copy this character's sheet, with full pools. Other options change the copy.", WHO),
    option("--count", "N", "Add a numbered mob of so many.", NUMBER),
    AWAY,
    sheet_options,
    AT,
    AFTER,
    *RECORDING,
)
def add(
    ctx: CommandContext,
    name: str,
    npc: bool | None,
    force: bool,
    like: str | None,
    count: int | None,
    away: bool,
    full: bool,
    inputs: Inputs = NO_INPUTS,
    **options: Unpack[Placed],
) -> Answer:
    """Add a character. What is not given takes its default."""
    done = ctx.campaign.add_character(name, inputs, npc=npc, count=count, like=like, force=force, away=away, **options)
    return ctx.recorded(done, full)


@topic.command(
    "character edit",
    "character edit ada --per 12",
    argument("who", WHO),
    *options_of(SheetEdited, "force"),
    sheet_options,
    *PLACED,
    needs=SheetEdited.kind,
)
def edit(
    ctx: CommandContext, who: str, force: bool, full: bool, inputs: Inputs = NO_INPUTS, **options: Unpack[Placed]
) -> Answer:
    """Change a sheet. Each pool moves by as much as its maximum."""
    return ctx.recorded(ctx.campaign.edit_character(who, inputs, force=force, **options), full)


@topic.command(
    "character retire",
    "character retire 'ghoul*'",
    argument("who", WHO),
    flag("--with-dead/--without-dead", "Whether a group takes in its dead (default: it does).", default=True),
    *PLACED,
)
def retire(ctx: CommandContext, who: str, with_dead: bool, full: bool, **options: Unpack[Placed]) -> Answer:
    """Take characters out of play. Their history stays."""
    return ctx.recorded(ctx.campaign.retire_character(who, with_dead=with_dead, **options), full)


@topic.command("rules", "rules")
def rules(ctx: CommandContext) -> Answer:
    """List the house rules."""
    now, known = ctx.campaign.rules(), ctx.campaign.system.game.house_rules
    rows = [row(f"{name:17}", (f"{now[name]:11}", "name"), (f"({either(known[name])})", "dim")) for name in known]
    return Answer(lambda: {"rules": now}, lambda: rows or [row("This game system has no house rules.")])


@topic.command("pool list", "pool list\npool list ada", argument("[who]", WHO), PLAYERS, players=())
def list_pools(ctx: CommandContext, who: str | None, players: bool) -> Answer:
    """List the characters' own pools, with their definitions."""
    found = ctx.campaign.own_pools(who, players=players)
    return Answer(lambda: {"pools": list(map(as_json.own_pool, found))}, lambda: show_party.own_pools(found))


@topic.command(
    "rulebook show",
    "rulebook show\nrulebook show d20",
    argument("[name]", Completed(lambda ctx: registry.shelved())),
    players=(),
)
def show_rulebook(ctx: CommandContext, name: str | None) -> Answer:
    """Print the campaign's rulebook, or one that comes with the program, to copy and edit."""
    shelved = either(registry.shelved())
    if name and name.lower() not in registry.shelved():
        raise Refusal(f"No rulebook called {name[:40]!r} comes with the program.", f"Name {shelved}.")
    if not (lines := registry.shelved_text(name.lower()) if name else ctx.campaign.system.game.text):
        raise Refusal(f"The {ctx.system.name} system is written in Python, and has no rulebook.", f"Name {shelved}.")
    return Answer(lambda: {"text": "\n".join(lines) + "\n"}, lambda: (row(line, hang=None) for line in lines))
