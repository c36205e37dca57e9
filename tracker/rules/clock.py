"""Game time: whole seconds since the campaign's start, and how people write it."""

import re
from datetime import datetime, timedelta

from tracker.errors import Refusal
from tracker.rules import limits

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800

UNITS = {
    word: size
    for size, words in {
        1: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        WEEK: "w wk wks week weeks",
    }.items()
    for word in words.split()
}
PART = r"(?=\.?[0-9])([0-9]{0,12})(?:\.([0-9]{1,6}))? ?([a-z]+) ?"
TIME_OF_DAY = r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?"


def parse_duration(typed: object) -> int:
    """Seconds, from `1h30m` and its like. A program may give the seconds themselves."""
    seconds = typed if isinstance(typed, int) else _add_up(str(typed))
    if not 0 < seconds <= limits.DURATION:
        raise Refusal(f"The duration {typed} is out of range.", "Give one from 1 second to 100 years (36500d).")
    return seconds


def _add_up(typed: str) -> int:
    words = limits.folded(limits.text(typed, "duration", limits.NAME))
    if re.fullmatch(r"[0-9.]+", words):
        raise Refusal(
            f"The duration {typed!r} has no unit.", f"Write it as one word: {words}m for minutes, {words}h for hours."
        )
    parts = re.findall(PART, words)
    if not re.fullmatch(f"(?:{PART})+", words) or any(unit not in UNITS for _, _, unit in parts):
        raise Refusal(f"{typed!r} is not a duration.", "Write it like 30s, 1h30m, 1.5h or 2d, and before any names.")
    millionths = sum(int(whole + fraction.ljust(6, "0")) * UNITS[unit] for whole, fraction, unit in parts)
    if millionths % 1_000_000:
        raise Refusal(f"{typed!r} is not a whole number of seconds.", "Round it to the second.")
    return millionths // 1_000_000


def duration(seconds: int) -> str:
    """A duration in the form that `parse_duration` reads."""
    words = ""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        count, seconds = divmod(seconds, size)
        words += f"{count}{unit}" if count else ""
    return words or "0s"


def _time_of_day(typed: str) -> int | None:
    found = re.fullmatch(TIME_OF_DAY, typed.strip())
    return int(found[1]) * HOUR + int(found[2]) * MINUTE + int(found[3] or 0) if found else None


def parse_date(typed: str) -> datetime:
    """A game date, year first: any other order could be read two ways."""
    found = re.fullmatch(r"([0-9]{3,4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})(?:[ Tt]+(.+))?", typed.strip())
    seconds = _time_of_day(found[4] or "0:00") if found else None
    if not found or seconds is None:
        raise Refusal(f"{typed[:40]!r} is not a date and time.", 'Write it year first, like "1923-10-31 20:00".')
    try:
        return datetime(int(found[1]), int(found[2]), int(found[3])) + timedelta(seconds=seconds)
    except ValueError as error:
        raise Refusal(f"There is no date {typed!r}: {error}.", "Write year-month-day.") from None


class Calendar:
    """Reads and writes one campaign's times. Day 1 is the day on which it starts."""

    def __init__(self, start: str = "") -> None:
        self.start = parse_date(start) if start else None
        if self.start and self.start.year > 8_999:
            raise Refusal(f"The start {start!r} is too late.", "Start in a year before 9000, or give no date.")
        self._offset = self.start.hour * HOUR + self.start.minute * MINUTE + self.start.second if self.start else 0

    def show(self, time: int) -> str:
        day, rest = divmod(time + self._offset, DAY)
        hours = f"{rest // HOUR:02}:{rest % HOUR // MINUTE:02}" + (f":{rest % MINUTE:02}" if rest % MINUTE else "")
        return f"{self.start.date() + timedelta(days=day)} {hours}" if self.start else f"day {day + 1} {hours}"

    def parse(self, typed: str | int, now: int) -> int:
        """A time that has come already. A bare time of day is the last time that the clock showed it."""
        time = typed if isinstance(typed, int) else self._read(typed, now)
        if time < 0:
            raise Refusal(f"{typed} is before the campaign began.", f"It began at {self.show(0)}.")
        if time > now:
            raise Refusal(f"{typed} is in the future: it is {self.show(now)}.", "Give a time that has come.")
        return time

    def _read(self, typed: str, now: int) -> int:
        if (seconds := _time_of_day(typed)) is not None:
            return now - (now + self._offset - seconds) % DAY
        found = re.fullmatch(r"day ?([0-9]{1,7})(?:,? (.+))?", limits.folded(typed))
        if found and (seconds := _time_of_day(found[2] or "0:00")) is not None:
            return (int(found[1]) - 1) * DAY + seconds - self._offset
        if self.start and not found:
            return int((parse_date(typed) - self.start).total_seconds())
        raise Refusal(f"{typed[:40]!r} is not a time in this campaign.", 'Write it like "day 3 14:00".')

    def span(self, typed: object, now: int) -> int:
        """Seconds, from a duration, or from a time of day: until the clock next shows it."""
        if isinstance(typed, str) and (seconds := _time_of_day(typed)) is not None:
            if found := re.fullmatch(r"[0-9](:[0-9]{2})+", typed.strip()):
                hint = f"Write {duration(seconds)} for the length, or 0{found[0]} for the time of day."
                raise Refusal(f"{found[0]} could be a length or a time of day.", hint)
            return (seconds - now - self._offset) % DAY or DAY
        return parse_duration(typed)
