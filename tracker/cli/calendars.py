"""`calendar set`. It names a file, so only the terminal offers it."""

from typing import Unpack

from tracker.campaign.options import Options
from tracker.cli.paths import PATH
from tracker.cli.terminal import Terminal
from tracker.commands.context import Answer
from tracker.commands.declare import RECORDING, Topic, argument, option

topic = Topic("Setting up")
topic.groups = {"calendar": "Set a calendar of the campaign's own."}
TODAY = option("--today", "DATE", "The present game day's date in the calendar (default: the file's).", default="")
WHICH = option("--which", "NAME", "Which calendar, of an export that holds several.", default="")


@topic.command(
    "calendar set",
    'calendar set harptos.json --today "1 Hammer 1492"',
    argument("file", PATH),
    TODAY,
    WHICH,
    *RECORDING,
)
def set_calendar(
    terminal: Terminal, file: str, today: str, which: str, full: bool, **options: Unpack[Options]
) -> Answer:
    """Show and read all times by a calendar in TOML, or in Simple Calendar's JSON."""
    campaign = terminal.campaign
    from tracker.exchange.calendars import read_calendar

    return terminal.recorded(campaign.set_calendar(*read_calendar(file, today, which), **options), full)
