"""A calendar's months, weeks and leap years, and the arithmetic of its dates.

A day's number counts from the first day of the year 0, and is negative before it. Nothing here loops over years.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise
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
    """A month, or one part of a month that goes on after a feast day."""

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


def _places(what: str, names: Iterable[str]) -> dict[str, list[int]]:
    """Where each name stands."""
    found: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        if not _key(name):
            raise Refusal(f"The calendar's {what} {index + 1} has no name.", "Give it one.")
        found.setdefault(_key(name), []).append(index)
    return found


class Dates:
    """Turns days' numbers into dates and back. It refuses a definition that makes no sense."""

    def __init__(self, definition: Definition) -> None:
        self.definition, self.months, leap = definition, definition.months, definition.leap
        self._parts_by_name = _places("month", (month.name for month in self.months))
        # For each entry of `months`, all the parts of its month.
        self._parts = [self._parts_by_name[_key(month.name)] for month in self.months]
        self._weekday_numbers = _places("weekday", definition.weekdays)
        # Each (period, count) adds that count of leap years once in its period.
        self._leaps = [(4, 1), (100, -1), (400, 1)] if leap == "gregorian" else [(leap, 1)] if leap else []
        self._cycle = self._leaps[-1][0] if self._leaps else 1
        # For a common year and a leap year: the days before each month, and then the whole year's.
        self._starts, self._week_starts = self._running_totals(False), self._running_totals(True)
        # The months that `3 months` counts, each by its first part.
        firsts = ((first, self.months[first]) for first, *_ in self._parts_by_name.values())
        self._counted = [index for index, m in firsts if m.days and m.length(True) and not m.intercalary]
        self._check()

    def _running_totals(self, in_week: bool) -> list[list[int]]:
        return [
            [0, *accumulate(m.length(leap) if m.has_weekdays or not in_week else 0 for m in self.months)]
            for leap in (False, True)
        ]

    def _check(self) -> None:
        if twice := [self.definition.weekdays[first] for first, *others in self._weekday_numbers.values() if others]:
            raise Refusal(f"The calendar has two weekdays called {twice[0]!r}.", "Give each a name of its own.")
        for parts in self._parts_by_name.values():
            for before, after in pairwise(parts):
                self._check_goes_on(self.months[before], self.months[before + 1 : after], self.months[after])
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

    @staticmethod
    def _check_goes_on(before: Month, between: tuple[Month, ...], after: Month) -> None:
        cause, hint = f"The calendar has two months called {after.name!r}.", "Give each a name of its own"
        if before.intercalary or after.intercalary or not all(one.intercalary for one in between):
            raise Refusal(cause, f"{hint}. Only `intercalary` days can stand inside a month.")
        if after.first_day < (next_day := before.first_day + max(before.days, before.length(True))):
            raise Refusal(cause, f"{hint}. If the first goes on there, give the second `first_day = {next_day}`.")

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
        week, starts = self.definition.weekdays, self._week_starts[self._is_leap(year)]
        if not (week and self.months[index].has_weekdays):
            return None
        if fixed := [part for part in self._parts[index] if part <= index and self.months[part].first_weekday]:
            first, origin = self.months[fixed[-1]].first_weekday, starts[fixed[-1]]
        else:
            first = self.definition.first_weekday
            origin = self._before(self.definition.year_zero, self._week_starts) - self._before(year, self._week_starts)
        return week[(self._weekday_numbers[_key(first or week[0])][0] + starts[index] + day - origin) % len(week)]

    def _into_month(self, part: int) -> int:
        """How far into its month a part begins."""
        return self.months[part].first_day - self.months[self._parts[part][0]].first_day

    def later(self, number: int, years: int, months: int) -> int:
        """The same day of the month, so many years and months on."""
        year, index, day = self._split(number)
        if not months:
            return self._number(year + years, index, day)
        nth = bisect_right(self._counted, index) - 1
        parts = self._parts[self._counted[nth]]
        if index in parts:
            day += self._into_month(index)
        elif parts[0] < index < parts[-1]:
            # A feast day inside a month counts as the day before it.
            before = max(part for part in parts if part < index)
            day = self._into_month(before) + self.months[before].length(self._is_leap(year)) - 1
        else:
            # A day between the months counts as the last day of the month before it.
            day = 2 * MOST_DAYS
        more, nth = divmod(nth + months, len(self._counted))
        year += years + more
        part = max(
            part
            for part in self._parts[self._counted[nth]]
            if self._into_month(part) <= day and self.months[part].length(self._is_leap(year))
        )
        return self._number(year, part, day - self._into_month(part))

    def show(self, number: int) -> str:
        year, index, day = self._split(number)
        return f"{day + self.months[index].first_day} {self.months[index].name} {year}"

    def parse(self, typed: str) -> int:
        """A day's number. The day may be left out of a month that has only one."""
        for form in FORMS:
            if (found := re.fullmatch(form, _key(typed))) and (parts := self._parts_by_name.get(found["month"])):
                month = self.months[parts[0]]
                if found["day"] or (len(parts) == 1 and max(month.days, month.length(True)) == 1):
                    return self._existing(int(found["year"]), parts, int(found["day"] or month.first_day))
        month = self.months[self._counted[0]]
        hint = f'Write the day, the month and the year, like "{month.first_day} {month.name} 1492".'
        names = listed([self.months[first].name for first, *_ in self._parts_by_name.values()])
        raise Refusal(f"{typed[:60]!r} is not a date in this calendar.", f"{hint} Its months are {names}.")

    def _existing(self, year: int, parts: list[int], day: int) -> int:
        runs = []
        for part in parts:
            first, length = self.months[part].first_day, self.months[part].length(self._is_leap(year))
            if first <= day < first + length:
                return self._number(year, part, day - first)
            if length:
                runs.append(f"from {first} to {first + length - 1}")
        name, has = self.months[parts[0]].name, f"runs {' and '.join(runs)}" if runs else "has no days"
        raise Refusal(f"There is no {day} {name} {year}: that year, {name} {has}.", "Give another day.")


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
