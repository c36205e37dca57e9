"""`init`: starting a campaign."""

from tracker.cli.terminal import Terminal
from tracker.commands.call import Answer
from tracker.commands.declare import BY, DRY_RUN, NOTE, Completed, Topic, argument, flag, option
from tracker.rules import registry
from tracker.wording.rows import row

topic = Topic("Setting up")
SYSTEM = option(
    "--system",
    "SYSTEM",
    f"The game system (default: {registry.DEFAULT}).",
    Completed(lambda call: registry.names()),
    default=registry.DEFAULT,
)


@topic.command(
    "init",
    'init "The Sunken Chapel" --start "1923-10-31 20:00"\ninit "Harrow Ford" --system prime',
    argument("name"),
    SYSTEM,
    option("--start", "DATE", "The game date and time at which it begins.", default=""),
    NOTE,
    BY,
    # It is refused, with the reason.
    flag("--secret", "", hidden=True),
    DRY_RUN,
)
def init(
    terminal: Terminal, name: str, system: str, start: str, note: str, by: str | None, secret: bool, dry_run: bool
) -> Answer:
    """Start a campaign, in campaign.db here unless --db says where."""
    terminal.outside_only("init")
    new = terminal.load()
    from tracker.campaign.upkeep.copying import beginning

    began = beginning(name, system, start)
    if dry_run:
        data = {"events": [], "changes": [], "dry_run": True}
        return Answer(lambda: data, lambda: [row(began.words()), row(("Dry run: nothing was recorded.", "warn"))])
    terminal.campaign = made = new.create(
        terminal.new_location, name, system=system, start=start, by=by, note=note, secret=secret
    )
    return Answer(
        lambda: {"events": [1], "changes": [], "name": made.name, "system": began.system, "db": made.location},
        lambda: [
            row(("#1 ", "id"), f"{began.words()}, in {made.location}. It is {made.calendar.show(0)}."),
            row("It will hold everything, secrets too. Next: `character add NAME`."),
        ],
    )
