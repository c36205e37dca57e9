"""A calendar's months, weeks and leap years, and the arithmetic of its dates.

A day's number counts from the first day of the year 0, and is negative before it. Nothing here loops over years.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.limits import Name
from tracker.rules.words import listed

MOST_MONTHS = 100
MOST_WEEKDAYS = 100
MOST_DAYS = 1_000
LONGEST_LEAP_CYCLE = 10_000
LAST_YEAR = 999_999
LEAP_HINT = 'Give `leap = 4` for every fourth year, or `leap = "gregorian"`.'

Days = Annotated[int, Meta(ge=0, le=MOST_DAYS)]
Year = Annotated[int, Meta(ge=-LAST_YEAR, le=LAST_YEAR)]


class Month(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Name
    days: Days
    # Its length in a leap year, if that differs.
    leap_days: Days | None = None
    # It stands between the months, and outside the week unless `in_week`.
    intercalary: bool = False
    in_week: bool = False
    # The number of its first day, and that day's weekday if it is always the same.
    first_day: Days = 1
    first_weekday: Name | None = None

    def length(self, leap: bool) -> int:
        return self.leap_days if leap and self.leap_days is not None else self.days

    @property
    def has_weekdays(self) -> bool:
        return self.in_week or not self.intercalary


class Definition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A calendar as the log stores it."""

    months: Annotated[tuple[Month, ...], Meta(min_length=1, max_length=MOST_MONTHS)]
    name: Name | None = None
    weekdays: Annotated[tuple[Name, ...], Meta(max_length=MOST_WEEKDAYS)] = ()
    # The years from one leap year to the next. With 0 there are none.
    leap: Annotated[int, Meta(ge=0, le=LONGEST_LEAP_CYCLE)] | Literal["gregorian"] = 0
    # The weekday on which `year_zero` begins, if it is not the first of the week.
    first_weekday: Name | None = None
    year_zero: Year = 0
    # The leap year from which the others are counted, both ways.
    leap_from: Year = 0


class Date(NamedTuple):
    year: int
    month: str
    day: int
    # None for a day outside the week.
    weekday: str | None


DAY, YEAR = r"(?P<day>[0-9]{1,4})(?:st|nd|rd|th)?", r"(?P<year>-?[0-9]{1,9})"
# The form that is shown comes first, so that it reads back whatever the months are called.
FORMS = (
    rf"{DAY} (?P<month>.+) {YEAR}",
    rf"{DAY} of (?P<month>.+) {YEAR}",
    rf"(?P<month>.+) {DAY} {YEAR}",
    rf"(?P<month>.+) (?P<day>){YEAR}",
)


def _key(text: str) -> str:
    return limits.folded(text.replace(",", " "))


def _numbered(what: str, names: Iterable[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for index, name in enumerate(names):
        if not _key(name):
            raise Refusal(f"The calendar's {what} {index + 1} has no name.", "Give it one.")
        if found.setdefault(_key(name), index) != index:
            raise Refusal(f"The calendar has two {what}s called {name!r}.", "Give each a name of its own.")
    return found


class Dates:
    """Turns days' numbers into dates and back. It refuses a definition that makes no sense."""

    def __init__(self, definition: Definition) -> None:
        self.definition, self.months, leap = definition, definition.months, definition.leap
        self._month_numbers = _numbered("month", (month.name for month in self.months))
        self._weekday_numbers = _numbered("weekday", definition.weekdays)
        # Each (period, count) adds that count of leap years once in its period.
        self._leaps = [(4, 1), (100, -1), (400, 1)] if leap == "gregorian" else [(leap, 1)] if leap else []
        self._cycle = self._leaps[-1][0] if self._leaps else 1
        # For a common year and a leap year: the days before each month, and then the whole year's.
        self._starts, self._week_starts = self._running_totals(False), self._running_totals(True)
        # The months that `3 months` counts.
        self._counted = [i for i, m in enumerate(self.months) if m.days and m.length(True) and not m.intercalary]
        self._check()

    def _running_totals(self, in_week: bool) -> list[list[int]]:
        return [
            [0, *accumulate(m.length(leap) if m.has_weekdays or not in_week else 0 for m in self.months)]
            for leap in (False, True)
        ]

    def _check(self) -> None:
        if not self._counted:
            raise Refusal("The calendar has no ordinary month.", "Give it one that has days in every year.")
        for name in (self.definition.first_weekday, *(month.first_weekday for month in self.months)):
            if name and _key(name) not in self._weekday_numbers:
                raise Refusal(f"The calendar has no weekday {name!r} to begin on.", "Name one of its `weekdays`.")
        for month in self.months:
            if month.length(True) != month.days and not self._leaps:
                raise Refusal(f"{month.name!r} has `leap_days`, but the calendar has no leap years.", LEAP_HINT)
        if self.definition.leap_from and not self._leaps:
            raise Refusal("The calendar has `leap_from`, but no leap years.", LEAP_HINT)

    def _leaps_before(self, year: int) -> int:
        first = self.definition.leap_from
        return sum(count * (first // period - (first - year) // period) for period, count in self._leaps)

    def _is_leap(self, year: int) -> bool:
        return sum(count for period, count in self._leaps if not (year - self.definition.leap_from) % period) > 0

    def _before(self, year: int, starts: list[list[int]] | None = None) -> int:
        common, leap = starts or self._starts
        return year * common[-1] + self._leaps_before(year) * (leap[-1] - common[-1])

    def _split(self, number: int) -> tuple[int, int, int]:
        """The year, and the month and the day counted from 0."""
        cycles, rest = divmod(number, self._before(self._cycle))
        year = cycles * self._cycle + bisect_right(range(self._cycle), rest, key=self._before) - 1
        starts, day = self._starts[self._is_leap(year)], number - self._before(year)
        month = bisect_right(starts, day) - 1
        return year, month, day - starts[month]

    def _number(self, year: int, month: int, day: int) -> int:
        """The reverse. A day that the month lacks becomes the last day before it."""
        starts = self._starts[self._is_leap(year)]
        return self._before(year) + min(starts[month] + day, starts[month + 1] - 1)

    def date(self, number: int) -> Date:
        year, index, day = self._split(number)
        month = self.months[index]
        return Date(year, month.name, day + month.first_day, self._weekday(year, index, day))

    def _weekday(self, year: int, index: int, day: int) -> str | None:
        month, week, starts = self.months[index], self.definition.weekdays, self._week_starts
        if not (week and month.has_weekdays):
            return None
        if not month.first_weekday:
            years = self._before(year, starts) - self._before(self.definition.year_zero, starts)
            day += years + starts[self._is_leap(year)][index]
        first = month.first_weekday or self.definition.first_weekday or week[0]
        return week[(self._weekday_numbers[_key(first)] + day) % len(week)]

    def later(self, number: int, years: int, months: int) -> int:
        """The same day of the month, so many years and months on."""
        year, month, day = self._split(number)
        if months:
            # A day between the months counts as the last day of the month before it.
            day = day if month in self._counted else MOST_DAYS
            more, nth = divmod(bisect_right(self._counted, month) - 1 + months, len(self._counted))
            year, month = year + more, self._counted[nth]
        return self._number(year + years, month, day)

    def show(self, number: int) -> str:
        year, index, day = self._split(number)
        return f"{day + self.months[index].first_day} {self.months[index].name} {year}"

    def parse(self, typed: str) -> int:
        """A day's number. The day may be left out of a month that has only one."""
        for form in FORMS:
            if (found := re.fullmatch(form, _key(typed))) and found["month"] in self._month_numbers:
                index = self._month_numbers[found["month"]]
                month = self.months[index]
                if found["day"] or max(month.days, month.length(True)) == 1:
                    return self._existing(int(found["year"]), index, int(found["day"] or month.first_day))
        month = self.months[self._counted[0]]
        hint = f'Write the day, the month and the year, like "{month.first_day} {month.name} 1492".'
        names = listed([month.name for month in self.months])
        raise Refusal(f"{typed[:60]!r} is not a date in this calendar.", f"{hint} Its months are {names}.")

    def _existing(self, year: int, index: int, day: int) -> int:
        month = self.months[index]
        first, length = month.first_day, month.length(self._is_leap(year))
        if not first <= day < first + length:
            has = f"runs from {first} to {first + length - 1}" if length else "has no days"
            raise Refusal(f"There is no {day} {month.name} {year}: that year, {month.name} {has}.", "Give another day.")
        return self._number(year, index, day - first)


def define(given: Definition | Mapping[str, object]) -> Definition:
    """A checked definition with clean names, from its fields as TOML or a program gives them."""
    try:
        # A struct that was made by hand has not had its limits checked.
        found = msgspec.convert(msgspec.to_builtins(given), Definition)
    except msgspec.ValidationError as error:
        cause = limits.UNSAFE.sub("?", str(error))[:200].replace("`$.", "`")
        hint = (
            f"It needs `months`, each with a `name` and `days`: at most {MOST_MONTHS} months of {MOST_DAYS:,} days, "
            f"and {MOST_WEEKDAYS} `weekdays`. Lists count from 0 here."
        )
        raise Refusal(f"The calendar cannot be used: {cause}.", hint) from None
    months = tuple(replace(m, name=limits.name(m.name), first_weekday=_clean(m.first_weekday)) for m in found.months)
    week, first = tuple(map(limits.name, found.weekdays)), _clean(found.first_weekday)
    return Dates(replace(found, months=months, name=_clean(found.name), weekdays=week, first_weekday=first)).definition


def _clean(name: str | None) -> str | None:
    return limits.name(name or "") or None


GREGORIAN = Definition(
    months=(
        Month("January", 31),
        Month("February", 28, leap_days=29),
        Month("March", 31),
        Month("April", 30),
        Month("May", 31),
        Month("June", 30),
        Month("July", 31),
        Month("August", 31),
        Month("September", 30),
        Month("October", 31),
        Month("November", 30),
        Month("December", 31),
    ),
    weekdays=("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    leap="gregorian",
    year_zero=1,
)
