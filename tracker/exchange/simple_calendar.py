"""A preset or an export of Simple Calendar, the Foundry module. Its moons, seasons and notes are passed over."""

from typing import Literal

import msgspec
from msgspec import Struct

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.words import listed

EXPORT = "Export it again from Simple Calendar 2, or give one of its presets."


class _Month(Struct, rename="camel"):
    name: str
    number_of_days: int
    number_of_leap_year_days: int | None = None
    intercalary: bool = False
    intercalary_include: bool = False
    numeric_representation_offset: int = 0
    # It counts from 1, where all the others count from 0.
    starting_weekday: int | None = None


class _Weekday(Struct):
    name: str


class _LeapYear(Struct, rename="camel", frozen=True):
    rule: Literal["none", "gregorian", "custom"] = "none"
    custom_mod: int | None = 0
    starting_year: int | None = 0


class _Year(Struct, rename="camel", frozen=True):
    first_weekday: int = 0
    year_zero: int = 0


class _Time(Struct, rename="camel", frozen=True):
    hours_in_day: int = 24
    minutes_in_hour: int = 60
    seconds_in_minute: int = 60


class _Date(Struct):
    year: int
    month: int
    day: int


class _Calendar(Struct, rename="camel"):
    months: list[_Month]
    name: str = ""
    weekdays: list[_Weekday] = []
    leap_year: _LeapYear = _LeapYear()
    year: _Year = _Year()
    time: _Time = _Time()
    current_date: _Date | None = None


class _File(Struct):
    calendar: _Calendar | None = None
    calendars: list[_Calendar] = []


def read(text: str, which: str) -> dict[str, object]:
    """The fields that a calendar's TOML file would have."""
    limits.check_json(text, "It")
    try:
        file = msgspec.json.decode(text, type=_File, strict=False)
    except msgspec.DecodeError as error:
        raise Refusal(f"It is not Simple Calendar's JSON: {error!s:.200}.", EXPORT) from None
    one = _chosen([file.calendar] if file.calendar else file.calendars, which)
    if (time := one.time) != _Time():
        day = f"{time.hours_in_day} hours of {time.minutes_in_hour} minutes of {time.seconds_in_minute} seconds"
        hint = "The rules need 24 hours of 60 minutes of 60 seconds: change its `time`, or use another calendar."
        raise Refusal(f"Its day has {day}.", hint)
    week = [weekday.name for weekday in one.weekdays]
    leap = {"none": 0, "gregorian": "gregorian", "custom": one.leap_year.custom_mod or 0}[one.leap_year.rule]
    return {
        "name": one.name or None,
        "months": [_month(month, week, bool(leap)) for month in one.months],
        "weekdays": week,
        "leap": leap,
        "leap_from": (one.leap_year.starting_year or 0) if leap and leap != "gregorian" else 0,
        "first_weekday": _weekday(week, one.year.first_weekday),
        "year_zero": one.year.year_zero,
        "today": _today(one),
    }


def _chosen(calendars: list[_Calendar], which: str) -> _Calendar:
    if not calendars:
        raise Refusal("It holds no `calendar` or `calendars`.", EXPORT)
    fitting = [one for one in calendars if not which or limits.folded(one.name) == limits.folded(which)]
    if len(fitting) != 1:
        called = f" called {which[:80]!r}" if which else ""
        names = listed([repr(one.name[:80]) for one in calendars])
        raise Refusal(f"It holds {len(fitting) or 'no'} calendars{called}.", f"Choose with --which NAME, of: {names}.")
    return fitting[0]


def _weekday(week: list[str], index: int) -> str | None:
    return week[index % len(week)] if week else None


def _month(month: _Month, week: list[str], has_leap_years: bool) -> dict[str, object]:
    differs = has_leap_years and month.number_of_leap_year_days != month.number_of_days
    return {
        "name": month.name,
        "days": month.number_of_days,
        "leap_days": month.number_of_leap_year_days if differs else None,
        "intercalary": month.intercalary,
        "in_week": month.intercalary and month.intercalary_include,
        "first_day": month.numeric_representation_offset + 1,
        "first_weekday": None if month.starting_weekday is None else _weekday(week, month.starting_weekday - 1),
    }


def _today(one: _Calendar) -> str:
    if not ((date := one.current_date) and 0 <= date.month < len(one.months)):
        return ""
    month = one.months[date.month]
    return f"{date.day + month.numeric_representation_offset + 1} {limits.name(month.name)} {date.year}"
