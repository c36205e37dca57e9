"""Game time: whole seconds since the campaign's start, and how people write it."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.dates import GREGORIAN, LAST_YEAR, Date, Dates, Definition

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
# How long these are depends on the calendar, and on the day from which they are counted.
MONTHS, YEARS = ("mo", "mos", "month", "months"), ("y", "yr", "yrs", "year", "years")
PART = r"(?=\.?[0-9])([0-9]{0,12})(?:\.([0-9]{1,6}))? ?([a-z]+) ?"
TWENTY_FOUR_HOURS = r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?"
TWELVE_HOURS = r"(0?[1-9]|1[0-2])(?:[:.]([0-5][0-9])(?::([0-5][0-9]))?)? ?([ap])\.?m\.?"

# A duration among an event's inputs, by the name of its field and of its option.
LENGTHS = ("seconds", "for", "every")

# The days in so many years and months.
CountDays = Callable[[int, int], int]


def _without_dates(years: int, months: int) -> int:
    """Twelve months make a year here too."""
    more, months = divmod(months, 12)
    return 365 * (years + more) + 30 * months


def parse_duration(typed: object, count_days: CountDays = _without_dates) -> int:
    """Seconds, from `1h30m` and its like. A program may give the seconds themselves."""
    return _in_range(typed if isinstance(typed, int) else _add_up(str(typed), count_days), typed)


def _in_range(seconds: int, typed: object) -> int:
    if not 0 < seconds <= limits.DURATION:
        raise Refusal(f"The duration {typed} is out of range.", "Give one from 1 second to 36500d, about 100 years.")
    return seconds


def _add_up(typed: str, count_days: CountDays) -> int:
    words = limits.folded(limits.text(typed, "duration", limits.NAME)).removeprefix("+")
    if re.fullmatch(r"[0-9.]+", words):
        raise Refusal(f"The duration {typed!r} has no unit.", f"Write {words}m for minutes, or {words}h for hours.")
    parts = re.findall(PART, words)
    if not re.fullmatch(f"(?:{PART})+", words) or any(unit not in (*UNITS, *MONTHS, *YEARS) for _, _, unit in parts):
        hint = "Write it like 30s, 1h30m, 1.5h or 2d, and before any names, which are joined with commas."
        raise Refusal(f"{typed!r} is not a duration.", hint)
    millionths = sum(int(whole + fraction.ljust(6, "0")) * UNITS.get(unit, 0) for whole, fraction, unit in parts)
    if millionths % 1_000_000:
        raise Refusal(f"{typed!r} is not a whole number of seconds.", "Round it to the second.")
    return millionths // 1_000_000 + DAY * count_days(*_years_and_months(typed, parts))


def _years_and_months(typed: str, parts: list[tuple[str, str, str]]) -> tuple[int, int]:
    for (_, _, before), (whole, _, unit) in pairwise(parts):
        if before in YEARS and unit == "m":
            hint = f"Write {whole}mo for months, or {whole}min for minutes."
            raise Refusal(f"The m in {typed!r} could be months or minutes.", hint)
    if any(fraction.strip("0") for _, fraction, unit in parts if unit not in UNITS):
        raise Refusal(f"{typed!r} has a part of a month or a year.", "Use whole ones, as in 1y6mo or 1mo15d.")
    years, months = (sum(int(whole or 0) for whole, _, unit in parts if unit in units) for units in (YEARS, MONTHS))
    return years, months


def duration(seconds: int) -> str:
    """A duration in the form that `parse_duration` reads."""
    words = ""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        count, seconds = divmod(seconds, size)
        words += f"{count}{unit}" if count else ""
    return words or "0s"


def _time_of_day(typed: str) -> int | None:
    words = limits.folded(typed)
    if found := re.fullmatch(TWENTY_FOUR_HOURS, words):
        hour = int(found[1])
    elif found := re.fullmatch(TWELVE_HOURS, words):
        hour = int(found[1]) % 12 + 12 * (found[4] == "p")
    else:
        return {"midnight": 0, "noon": 12 * HOUR}.get(words)
    return hour * HOUR + int(found[2] or 0) * MINUTE + int(found[3] or 0)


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


def _date_and_time(dates: Dates, typed: str) -> tuple[int, int | None]:
    """A day's number, and the time of day if one follows the date."""
    words = typed.replace(",", " ").split()
    # The time may be two words, as in `7 pm`.
    for size in (1, 2):
        if len(words) > size and (seconds := _time_of_day(" ".join(words[-size:]))) is not None:
            return dates.parse(" ".join(words[:-size])), seconds
    return dates.parse(typed), None


def _hours(seconds: int) -> str:
    shown = f"{seconds // HOUR:02}:{seconds % HOUR // MINUTE:02}"
    return f"{shown}:{seconds % MINUTE:02}" if seconds % MINUTE else shown


def read_today(definition: Definition, typed: str) -> str:
    """The date that a calendar is set to, as it is stored."""
    dates = Dates(definition)
    day, seconds = _date_and_time(dates, typed)
    if abs(dates.date(day).year) > LAST_YEAR:
        raise Refusal(f"The year of {typed[:60]!r} is out of range.", f"Give one within {LAST_YEAR:,} of the year 0.")
    return dates.show(day) + ("" if seconds is None else f" {_hours(seconds)}")


class Anchor(NamedTuple):
    """A campaign's own calendar, and the date that it gives to one game time."""

    definition: Definition
    today: str
    time: int


class Calendar:
    """Reads and writes one campaign's times. Day 1 is the day on which it starts."""

    def __init__(self, start: str = "", anchor: Anchor | None = None) -> None:
        self.anchor, self._start_typed = anchor, start
        self.start = parse_date(start) if start else None
        if self.start and self.start.year > 8_999:
            raise Refusal(f"The start {start!r} is too late.", "Start in a year before 9000, or give no date.")
        self._offset = self.start.hour * HOUR + self.start.minute * MINUTE + self.start.second if self.start else 0
        # `_first` is the number of day 1 among the dates.
        self._dates, self._first = None, 0
        if anchor:
            self._dates = Dates(anchor.definition)
            day, seconds = _date_and_time(self._dates, anchor.today)
            self._offset = self._offset if seconds is None else (seconds - anchor.time) % DAY
            self._first = day - (anchor.time + self._offset) // DAY
        elif self.start:
            # Python counts from 1 in the year 1, and the year 0 had 366 days.
            self._dates, self._first = Dates(GREGORIAN), self.start.toordinal() + 365

    def anchored(self, anchor: Anchor | None) -> Calendar:
        """The same campaign's, with that calendar of its own or with none."""
        return self if anchor == self.anchor else _calendar_of(self._start_typed, anchor)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calendar) and (self.start, self.anchor) == (other.start, other.anchor)

    def date(self, time: int) -> Date | None:
        """None in a campaign with no dates."""
        return self._dates.date(self._first + (time + self._offset) // DAY) if self._dates else None

    def show(self, time: int) -> str:
        day, rest = divmod(time + self._offset, DAY)
        if self.anchor and self._dates:
            return f"{self._dates.show(self._first + day)} {_hours(rest)}"
        return f"{self.start.date() + timedelta(days=day) if self.start else f'day {day + 1}'} {_hours(rest)}"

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
        if self.anchor and self._dates:
            day, seconds = _date_and_time(self._dates, typed)
            return (day - self._first) * DAY + (seconds or 0) - self._offset
        if self.start and not found:
            return int((parse_date(typed) - self.start).total_seconds())
        raise Refusal(f"{typed[:40]!r} is not a time in this campaign.", 'Write it like "day 3 14:00".')

    def span(self, typed: object, now: int) -> int:
        """Seconds from now: a duration, `until` a time, or a time of day, until the clock next shows it."""
        if isinstance(typed, str):
            first, _, rest = " ".join(limits.text(typed, "duration", limits.TITLE).split()).partition(" ")
            if first.lower() == "until":
                return self._until(rest, now)
            if (seconds := _time_of_day(typed)) is not None:
                if found := re.fullmatch(r"[0-9](:[0-9]{2})+", typed.strip()):
                    hint = f"Write {duration(seconds)} for the length, or 0{found[0]} for the time of day."
                    raise Refusal(f"{found[0]} could be a length or a time of day.", hint)
                return self._until(typed, now)
            if first.lower() == "day":
                raise Refusal(f"{typed!r} is a time, not a duration.", "Put `until` before it.")
        return self._length(typed, now)

    def _until(self, typed: str, now: int) -> int:
        if (seconds := _time_of_day(typed)) is not None:
            return (seconds - now - self._offset) % DAY or DAY
        if re.fullmatch(r"[0-9]*", typed):
            raise Refusal(f"`{f'until {typed}'.strip()}` names no time.", "Write it like until 7am, 7pm or 19:00.")
        if (time := self._read(typed, now)) <= now:
            raise Refusal(f"{typed} has passed by {self.show(now)}, when this begins.", "Give a later time.")
        return _in_range(time - now, f"until {typed}")

    def _length(self, typed: object, now: int) -> int:
        if not (dates := self._dates):
            return parse_duration(typed)
        today = self._first + (now + self._offset) // DAY
        return parse_duration(typed, lambda years, months: dates.later(today, years, months) - today)

    def with_length(self, given: Mapping[str, object], now: int) -> dict[str, object]:
        """An event's inputs, with a length in months or years made into seconds, as no event knows the calendar."""
        values = dict(given)
        for key in values.keys() & LENGTHS:
            if {*re.findall(r"[a-z]+", str(values[key]).lower())} & {*MONTHS, *YEARS}:
                values[key] = self._length(values[key], now)
        return values


# Every command asks for its campaign's, and nearly always finds it unchanged.
_calendar_of = lru_cache(maxsize=16)(Calendar)
