"""The arithmetic of invented calendars."""

import sys
from random import Random

import pytest

from tracker import Refusal
from tracker.rules.clock import DAY, Anchor, Calendar
from tracker.rules.dates import Dates, define

# They are chosen to look like the other parts of a time.
NAMES = ("Day", "of Frost", "Frost", "Month 1", "Month", "1st", "12", "noon", "7 pm", "Été, tard", "14:00", "until")
FEASTS = {
    "months": [
        {"name": "Eve", "days": 1, "intercalary": True},
        {"name": "Long", "days": 40},
        {"name": "Feast", "days": 1, "intercalary": True},
        {"name": "Leap", "days": 0, "leap_days": 1, "intercalary": True},
        {"name": "Short", "days": 20},
    ],
    "leap": 4,
}

SPLIT = {
    "months": [
        {"name": "Rain", "days": 10, "first_weekday": "b"},
        {"name": "Fair", "days": 2, "intercalary": True},
        {"name": "Rain", "days": 10, "first_day": 11},
        {"name": "Sun", "days": 30},
        {"name": "Snow", "days": 4},
        {"name": "Yule", "days": 1, "intercalary": True},
        {"name": "Snow", "days": 20, "first_day": 6},
    ],
    "weekdays": list("abcdefg"),
}


def a_definition(random):
    leap, week = random.choice((0, 1, 3, 4, 10_000, "gregorian")), list("abcdefg"[: random.randint(0, 7)])
    months = [{"name": "Plain", "days": random.randint(1, 9)}]
    for name in random.sample(NAMES, random.randint(0, 6)):
        month = {"name": name, "days": random.choice((0, 1, 5)), "first_day": random.choice((0, 1, 1, 7))}
        month |= {"intercalary": random.random() < 0.4, "in_week": random.random() < 0.5}
        months.append(month | ({"leap_days": random.choice((0, 1, 6))} if leap else {}))
    random.shuffle(months)
    if random.random() < 0.5:
        feast = {"name": "Fair", "days": random.choice((0, 1, 2)), "intercalary": True}
        at, rest = random.randint(0, len(months)), {"name": "Split", "days": 4, "first_day": random.choice((4, 5))}
        months[at:at] = [{"name": "Split", "days": 3}, feast, rest]
    first = {"first_weekday": random.choice(week), "year_zero": random.choice((-103, -1, 0, 1898))} if week else {}
    leap_from = random.choice((0, 1, -2, 1901)) if leap else 0
    return define({"months": months, "leap": leap, "leap_from": leap_from, "weekdays": week, **first})


@pytest.mark.parametrize("seed", range(40))
def test_any_time_reads_back_as_it_is_shown(seed):
    random = Random(seed)
    definition = a_definition(random)
    today = Dates(definition).show(random.randint(-(10**5), 10**5)) + random.choice(("", " 19:30"))
    anchor = Anchor(definition, today, random.randrange(10**9))
    calendar = Calendar(random.choice(("", "1923-10-31 20:00")), anchor)
    assert calendar.show(anchor.time).startswith(today)
    for time in [0, *(random.randrange(10 ** random.randint(1, 10)) + 1 for _ in range(50))]:
        assert calendar.parse(calendar.show(time), time) == time
        assert calendar.span(f"until {calendar.show(time + 60)}", time) == 60


@pytest.mark.parametrize("seed", range(40))
def test_the_dates_are_those_of_counting_day_by_day(seed):
    definition = a_definition(Random(seed))
    week, every, counted = definition.weekdays, definition.leap, []
    weekday = week.index(definition.first_weekday) if week else 0
    for year in range(definition.year_zero, definition.year_zero + 9):
        since = year - definition.leap_from
        gregorian = not since % 4 and (since % 100 or not since % 400)
        leap = gregorian if every == "gregorian" else every and not since % every
        for month in definition.months:
            for day in range(month.leap_days if leap and month.leap_days is not None else month.days):
                named = week[weekday % len(week)] if week and (month.in_week or not month.intercalary) else None
                counted.append((year, month.name, month.first_day + day, named))
                weekday += bool(named)
    dates = Dates(definition)
    first = dates.parse("{2} {1} {0}".format(*counted[0]))
    assert [dates.date(first + day) for day in range(len(counted))] == counted


def test_a_late_year_costs_no_more_calls_than_an_early_one():
    def calls(year):
        calendar, made = Calendar("", Anchor(define(FEASTS), f"1 Long {year}", 0)), []
        sys.setprofile(lambda frame, event, _: made.append(frame.f_code.co_filename.endswith("dates.py")))
        try:
            calendar.date(calendar.parse(calendar.show(calendar.span(f"{year % 500}y", 0)), 10**12))
        finally:
            sys.setprofile(None)
        return sum(made)

    calls(4)  # The first compiles the patterns.
    assert 0 < calls(999_400) <= calls(4)


@pytest.mark.parametrize(
    ("today", "length", "then"),
    [
        ("5 Long 3", "1mo", "5 Short 3"),
        ("35 Long 4", "1mo", "20 Short 4"),
        ("5 Short 3", "3 months", "5 Long 5"),
        ("Feast 3", "1mo", "20 Short 3"),
        ("Eve 3", "1mo", "40 Long 3"),
        ("Feast 3", "1y", "1 Feast 4"),
        ("Leap 4", "1y", "1 Feast 5"),
        ("Leap -4", "4y", "1 Leap 0"),
        ("3rd of long, 7", "1d", "4 Long 7"),
        ("Long 3, 7", "1d", "4 Long 7"),
    ],
)
def test_months_and_years_keep_the_day_of_the_month(today, length, then):
    calendar = Calendar("", Anchor(define(FEASTS), today, DAY))
    assert calendar.show(DAY + calendar.span(length, DAY)) == f"{then} 00:00"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("Leap 5", "has no days"), ("41 Long 5", "from 1 to 40"), ("Long 5", "not a date"), ("1 Lung 5", "Eve, Long")],
)
def test_a_date_that_is_not_there_is_refused(typed, cause):
    with pytest.raises(Refusal, match=cause):
        Dates(define(FEASTS)).parse(typed)


@pytest.mark.parametrize(
    ("today", "length", "then"),
    [
        ("10 Rain 1", "1d", "1 Fair 1"),
        ("10 Rain 1", "3d", "11 Rain 1"),
        ("3 Rain 1", "1mo", "3 Sun 1"),
        ("11 Rain 1", "1mo", "11 Sun 1"),
        ("2 Fair 1", "1mo", "10 Sun 1"),
        ("2 Fair 1", "1y", "2 Fair 2"),
        ("12 Rain 1", "3mo", "12 Rain 2"),
        ("5 Sun 1", "1mo", "4 Snow 1"),
        ("6 Sun 1", "1mo", "6 Snow 1"),
        ("30 Sun 1", "1mo", "25 Snow 1"),
        ("25 Snow 1", "1mo", "20 Rain 2"),
    ],
)
def test_a_month_that_goes_on_after_a_feast_is_one_month(today, length, then):
    calendar = Calendar("", Anchor(define(SPLIT), today, DAY))
    assert calendar.show(DAY + calendar.span(length, DAY)) == f"{then} 00:00"


def test_it_keeps_its_week_and_its_gaps():
    dates = Dates(define(SPLIT))
    days = ("1 Rain 1", "10 Rain 1", "1 Fair 1", "11 Rain 1", "11 Rain 2")
    assert [dates.date(dates.parse(day)).weekday for day in days] == ["b", "d", None, "e", "e"]
    with pytest.raises(Refusal, match="Snow runs from 1 to 4 and from 6 to 25"):
        dates.parse("5 Snow 1")


@pytest.mark.parametrize(
    ("index", "change", "hint"),
    [(2, {"first_day": 10}, "`first_day = 11`"), (1, {"intercalary": False}, "Only `intercalary` days")],
)
def test_any_other_month_of_the_same_name_is_refused(index, change, hint):
    months = [month | change if at == index else month for at, month in enumerate(SPLIT["months"])]
    with pytest.raises(Refusal, match=f"two months called 'Rain'.*{hint}"):
        define({"months": months})
