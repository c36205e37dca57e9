"""A rest: its beginning, its end, and what cuts it short."""

from tracker.rules.character import Character
from tracker.rules.clock import duration
from tracker.rules.events import Rested
from tracker.rules.hints import WHO, Command, Notice
from tracker.rules.trace import Trace
from tracker.rules.turns import FIGHTING

RESTING = "resting"


def begin(c: Character, event: Rested, number: int, trace: Trace | None) -> None:
    c.rest_until, c.marks[RESTING] = c.time + event.seconds, number


def go_on(c: Character, end: int) -> None:
    """Lets time pass, no further than the end of the rest that is running."""
    c.rested, c.time = c.rested + end - c.time, end
    if end == c.rest_until:
        c.rest_until = 0
        del c.marks[RESTING]


def pass_time(c: Character, time: int) -> None:
    if c.rest_until:
        go_on(c, min(time, c.rest_until))
    if c.time < time:
        c.rested, c.time = 0, time


def cut_short(c: Character, trace: Trace | None, options: Command = ()) -> None:
    """The `options` are those of the command that would resume it."""
    if c.rest_until:
        if trace:
            left = duration(c.rest_until - c.time)
            cut, resume = f"The rest is cut short for {{names}}, with {left} lost", ("rest", left, WHO, *options)
            resumable = Notice(f"{cut}:", (*resume, "--no-wait"), " resumes it.")
            trace.notices.append(Notice(f"{cut}.") if FIGHTING in c.marks else resumable)
        c.rest_until = 0
        del c.marks[RESTING]
    c.rested = 0
