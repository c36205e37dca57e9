"""`init`, and the commands about characters and house rules."""

from functools import partial
from typing import Any

import click

from tracker.cli.answering import record
from tracker.cli.paths import PATH, matching
from tracker.cli.screen import row
from tracker.cli.terminal import Answer, Desk
from tracker.commands.declare import (
    AFTER,
    AT,
    BY,
    DRY_RUN,
    HELP,
    JSON,
    NOTE,
    NUMBER,
    PLACED,
    RECORDING,
    SECRET,
    SHEET,
    SYSTEMS,
    WHO,
    Completed,
    argument,
    command,
    flag,
    group,
    one_of,
    option,
    root,
    take_sheet,
)
from tracker.rules.registry import DEFAULT
from tracker.rules.words import either

SYSTEM = option("--system", "SYSTEM", f"The game system: {either(SYSTEMS)}.", one_of(*SYSTEMS), default=DEFAULT)
WAIVER = flag("--force", "Waive the limits on purchases, on the record.")
NPC = flag("--npc", "Not a player character: left out of `party` and the players' view.")


@command(
    root,
    "init",
    'init "The Sunken Chapel" --start "1923-10-31 20:00"',
    argument("name"),
    SYSTEM,
    option("--start", "DATE", "The game date and time at which it begins.", default=""),
    NOTE,
    BY,
    SECRET,
    DRY_RUN,
)
def init(desk: Desk, name: str, system: str, start: str, dry_run: bool, **given: Any) -> Answer:
    """Start a campaign, in campaign.db here unless --db says where."""
    desk.outside_only("init")
    desk.load()
    from tracker.campaign.upkeep.copying import beginning

    began = beginning(name, system, start)
    if dry_run:
        data = {"events": [], "changes": [], "dry_run": True}
        return Answer(lambda: data, lambda: [row(began.words()), row(("Dry run: nothing was recorded.", "warn"))])
    desk.campaign = made = desk.load().create(desk.new_location, name, system=system, start=start, **given)
    return Answer(
        lambda: {"events": [1], "changes": [], "name": made.name, "system": began.system, "db": made.location},
        lambda: [
            row(("#1 ", "id"), f"{began.words()}, in {made.location}. It is {made.calendar.show(0)}."),
            row("It will hold everything, secrets too. Next: `character add NAME`."),
        ],
    )


character = group(root, "character", "Add, import, edit, rename or retire characters.", "character add Ada --will 12")


@command(
    character,
    "add",
    "character add Ada --will 12 --hp 11 --fearlessness 1\ncharacter add Ghoul --npc --count 3 --sp 0",
    argument("name"),
    NPC,
    option("--count", "N", "Add a numbered mob of so many.", NUMBER),
    WAIVER,
    *SHEET,
    AT,
    AFTER,
    *RECORDING,
)
def add(desk: Desk, name: str, **given: Any) -> Answer:
    """Add a character. What is not given takes its default."""
    return record(desk, desk.campaign.add_character, name, take_sheet(given), **given)


@command(
    character,
    "import",
    "character import ada.gcs bram.json\ncharacter import party.csv --update",
    argument("file...", PATH, callback=matching),
    NPC,
    flag("--update", "For a name that is taken, record a sheet edit."),
    AT,
    AFTER,
    *RECORDING,
)
def import_(desk: Desk, file: tuple[str, ...], **given: Any) -> Answer:
    """Add characters from GCS sheets, Foundry actors or CSV, all or none."""
    campaign = desk.campaign
    from tracker.exchange.sheets import import_sheets

    return record(desk, partial(import_sheets, campaign), file, **given)


@command(character, "edit", "character edit ada --st 12", argument("who", WHO), WAIVER, *SHEET, *PLACED)
def edit(desk: Desk, who: str, **given: Any) -> Answer:
    """Change a sheet. Each pool moves by as much as its maximum."""
    return record(desk, desk.campaign.edit_character, who, take_sheet(given), **given)


@command(
    character,
    "rename",
    'character rename ada "Ada Quill"',
    argument("who", WHO),
    argument("name"),
    AT,
    AFTER,
    *RECORDING,
)
def rename(desk: Desk, **given: Any) -> Answer:
    """Give a character another name."""
    return record(desk, desk.campaign.rename_character, **given)


@command(
    character,
    "retire",
    "character retire 'ghoul*'",
    argument("who", WHO),
    flag("--with-dead/--without-dead", "Whether a group takes in its dead (default: it does).", default=True),
    *PLACED,
)
def retire(desk: Desk, **given: Any) -> Answer:
    """Take characters out of play. Their history stays."""
    return record(desk, desk.campaign.retire_character, **given)


@command(character, "unretire", "character unretire ada", argument("who"), *PLACED)
def unretire(desk: Desk, **given: Any) -> Answer:
    """Bring a retired character back."""
    return record(desk, desk.campaign.unretire_character, **given)


@click.pass_context
def _list_rules(context: click.Context) -> Answer | None:
    if context.invoked_subcommand:
        return None
    campaign = context.obj.campaign
    now, known = campaign.rules(), campaign.system.settings
    rows = [row(f"{name:17}", (f"{now[name]:11}", "name"), (f"({either(known[name])})", "dim")) for name in known]
    return Answer(lambda: {"rules": now}, lambda: rows or [row("This game system has no house rules.")])


rules = group(root, "rules", "List the house rules, or set one.", "rules\nrules set sp-cap 4")
rules.callback, rules.invoke_without_command, rules.no_args_is_help, rules.params = (
    _list_rules,
    True,
    False,
    [JSON, HELP],
)


@command(
    rules,
    "set",
    "rules set rule-of-14 fail-only",
    argument("name", Completed(lambda desk: desk.campaign.system.settings)),
    argument("value"),
    *RECORDING,
)
def set_rule(desk: Desk, **given: Any) -> Answer:
    """Change a house rule, from this game time on."""
    return record(desk, desk.campaign.set_rule, **given)
