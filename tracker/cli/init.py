"""`init`: starting a campaign."""

from tracker.cli.calendars import TODAY, WHICH
from tracker.cli.paths import PATH
from tracker.cli.terminal import Terminal
from tracker.commands.context import Answer, Misuse
from tracker.commands.declare import BY, DRY_RUN, NOTE, Completed, Topic, argument, flag, option
from tracker.errors import Refusal
from tracker.rules import registry
from tracker.rules.events import Began
from tracker.wording.rows import row
lazy from tracker.rules.rulebook.reader import read

topic = Topic("Setting up")
SYSTEM = option(
    "--system",
    "SYSTEM",
    f"The game: {registry.DEFAULT} (the default), prime, percentile, d20, or a rulebook's file.",
    Completed(lambda call: registry.names()),
    default=registry.DEFAULT,
)


@topic.command(
    "init",
    'init "The Sunken Chapel" --start "1923-10-31 20:00"\ninit "Harrow Ford" --system prime',
    argument("name"),
    SYSTEM,
    option("--start", "DATE", "The game date and time at which it begins.", default=""),
    option("--calendar", "FILE", "A calendar of its own, as for `calendar set`.", PATH),
    TODAY,
    WHICH,
    NOTE,
    BY,
    # They are refused, with the reason.
    flag("--secret", "", hidden=True),
    option("--private", "WHO", "", hidden=True),
    DRY_RUN,
)
def init(
    terminal: Terminal,
    name: str,
    system: str,
    start: str,
    calendar: str | None,
    today: str,
    which: str,
    note: str,
    by: str | None,
    secret: bool,
    private: str | None,
    dry_run: bool,
) -> Answer:
    """Start a campaign, in campaign.db here unless --db says where."""
    terminal.outside_only("init")
    if private is not None:
        raise Refusal(f"`init` cannot be private: {Began.shows}.", "Leave out --private.")
    new = terminal.load()
    from tracker.campaign.upkeep.create import beginning

    definition = None
    if calendar is not None:
        from tracker.exchange.calendars import read_calendar

        # With no other date given, the start is one of the calendar's own.
        today, start = (today, start) if today else (start, "")
        definition, today = read_calendar(calendar, today, which)
    elif today or which:
        raise Misuse("--today and --which are about a calendar's file.", "Give --calendar FILE too, or use --start.")
    began = beginning(name, system, start)
    if dry_run:
        data = {"events": [], "changes": [], "dry_run": True}
        return Answer(lambda: data, lambda: [row(began.words()), row(("Dry run: nothing was recorded.", "warn"))])
    terminal.campaign = made = new.create(
        terminal.new_location,
        name,
        system=system,
        start=start,
        calendar=definition,
        today=today,
        by=by,
        note=note,
        secret=secret,
    )
    events = [1, 2] if definition else [1]
    doubts = read(began.rulebook).doubts if began.rulebook else []
    return Answer(
        lambda: {
            "events": events,
            "changes": [],
            "name": made.name,
            "system": began.system,
            "db": made.location,
            "notices": doubts,
        },
        lambda: [
            row(("#1 ", "id"), f"{began.words()}, in {made.location}. It is {made.calendar.show(0)}."),
            *(row((doubt, "warn")) for doubt in doubts),
            row("It will hold everything, secrets too. Next: `character add NAME`."),
        ],
    )
