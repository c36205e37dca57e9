"""Reading a calendar's file: TOML, or Simple Calendar's JSON."""

from pathlib import Path

from tracker.errors import Refusal
from tracker.exchange import simple_calendar
from tracker.exchange.text import decoded, read_bytes
from tracker.rules import toml
from tracker.rules.clock import read_today
from tracker.rules.dates import Definition, define


def read_calendar(file: str | Path, today: str = "", which: str = "") -> tuple[Definition, str]:
    """The calendar and today's date in it, which is the file's own unless one is given."""
    text = decoded(read_bytes(file), file)
    try:
        # No TOML begins with a brace.
        is_json = text.lstrip().startswith("{") or Path(file).suffix.lower() == ".json"
        fields = simple_calendar.read(text, which) if is_json else _toml(text, which)
        own = fields.pop("today", "")
        definition = define(fields)
        if not (today or own):
            raise Refusal("It does not say what day it is.", "Give the present game day's date with --today DATE.")
        return definition, read_today(definition, today or str(own))
    except RecursionError:
        raise Refusal(f"{file} is nested too deeply to be a calendar.", "Check that it is the right file.") from None
    except Refusal as refusal:
        raise refusal.within(str(file)) from None


def _toml(text: str, which: str) -> dict[str, object]:
    if which:
        raise Refusal("A TOML file holds only one calendar.", "Leave out --which.")
    return toml.parse(text)
