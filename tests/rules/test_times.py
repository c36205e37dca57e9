"""Lengths and times, as people say them."""

from datetime import date, datetime, timedelta
from random import Random

import pytest

from tests.support import Gm
from tracker import Campaign
from tracker.commands import Asker, complete
from tracker.rules.clock import DAY, HOUR, MINUTE, Calendar
from tracker.rules.dates import GREGORIAN, Dates


@pytest.fixture
def dated():
    made = Gm("dated.db")
    made('init Test --start "1924-01-31 8pm"', "character add Ada", "character add Amelia")
    return made


def resters(gm, line):
    """How long it lasts, and who rests."""
    events = gm.json(line)["events"]
    rests = [one for one in gm.json("log")["log"] if one["id"] in events and one["kind"] == "rest"]
    return rests[0]["inputs"]["seconds"], [one["name"] for one in rests]


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("7am", 7 * HOUR),
        ("7:30pm", 19 * HOUR + 30 * MINUTE),
        ("Until 7.30 P.M.", 19 * HOUR + 30 * MINUTE),
        ("until 12am", DAY),
        ("until 12:05am", 5 * MINUTE),
        ("until 12pm", 12 * HOUR),
        ("until noon", 12 * HOUR),
        ("until 1:30", 90 * MINUTE),
        ("until day 2", DAY),
        ("until day 5, 8am", 4 * DAY + 8 * HOUR),
        ("+1d", DAY),
        ("1m", MINUTE),
        ("3 months", 90 * DAY),
        ("12mo", 365 * DAY),
        ("1y 2d", 367 * DAY),
    ],
)
def test_a_length_with_no_dates(typed, seconds):
    assert Calendar().span(typed, 0) == seconds


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("1 month", "1924-02-29 20:00"),
        ("2 months", "1924-03-31 20:00"),
        ("1y1mo", "1925-02-28 20:00"),
        ("1 year 2 hours", "1925-01-31 22:00"),
        ("until 1924-02-05 08:00", "1924-02-05 08:00"),
        ('until "1924-02-05 7:30pm"', "1924-02-05 19:30"),
        ("until day 3 8 am", "1924-02-02 08:00"),
    ],
)
@pytest.mark.parametrize("command", ["wait", "rest", "retime 4"])
def test_a_length_by_the_calendar(dated, command, typed, ends):
    if command.startswith("retime"):
        dated("wait 40d")
    assert f"It is {ends}" in dated(f"{command} {typed}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wait 1:30", "a length or a time of day"),
        ("rest 1:30 ada", "a length or a time of day"),
        ("wait 1y6m", "months or minutes"),
        ("wait 1.5y", "a part of a month or a year"),
        ("wait 999999999999y", "out of range"),
        ("wait until 2100-01-01", "out of range"),
        ("wait until 1924-01-31 20:00", "has passed"),
        ("rest until day 1 08:00 ada", "has passed"),
        ("wait day 5", "Put `until`"),
        ("wait until", "names no time"),
        ("wait until 7", "7am, 7pm"),
        ("wait until 13pm", "not a date and time"),
        ("rest 8 ada", "no unit"),
        ("rest 8 hours nobody", "nobody"),
        ("rest 8h ada amelia", "commas"),
        ("rest until 7:30 am", '"until 7:30 am" for the time, or "until 7:30" am for the character'),
    ],
)
def test_what_is_unclear_or_past_is_refused(dated, line, cause):
    assert cause in dated.refused(line)


@pytest.mark.parametrize(
    ("typed", "seconds", "who"),
    [
        ("8 hours", 8 * HOUR, ["Ada", "Amelia"]),
        ("8 hours ada", 8 * HOUR, ["Ada"]),
        ("1h 30m", 90 * MINUTE, ["Ada", "Amelia"]),
        ("until 7 am", 11 * HOUR, ["Ada", "Amelia"]),
        ("until 1924-02-01 07:00 ada", 11 * HOUR, ["Ada"]),
        ("10:00 pm", 2 * HOUR, ["Ada", "Amelia"]),
        ("07:00 am", 11 * HOUR, ["Amelia"]),
        ('"until 7:00" am', 11 * HOUR, ["Amelia"]),
    ],
)
def test_a_name_may_follow_a_length_of_several_words(dated, typed, seconds, who):
    assert resters(dated, f"rest {typed}") == (seconds, who)


def test_names_complete_only_after_the_length(dated):
    with Campaign.open(dated.db) as campaign:
        assert complete(campaign, Asker(), "rest ") == []
        assert [one.text for one in complete(campaign, Asker(), "rest 8 hours am")] == ["Amelia"]


def test_months_count_from_where_the_event_stands(dated):
    dated("wait 40d")
    assert resters(dated, 'rest 1 month ada --at "1924-02-01 7pm"') == (29 * DAY, ["Ada"])
    assert "for 31d" in dated("condition add ada cursed --for 1mo")
    assert "for 29d" in dated('amend 6 --for "1 month" --at "1924-02-10 9am"')


def test_gregorian_dates_agree_with_the_standard_library():
    dates, random = Dates(GREGORIAN), Random(1)
    for _ in range(2_000):
        day = date(1, 1, 1) + timedelta(random.randrange(3_650_000))
        assert dates.date(day.toordinal() + 365) == (day.year, f"{day:%B}", day.day, f"{day:%A}")


def test_a_time_reads_back_as_it_is_shown():
    random = Random(1)
    for _ in range(500):
        start = datetime(100, 1, 1) + timedelta(seconds=random.randrange(8_800 * 365 * DAY))
        calendar, time = Calendar(random.choice(["", start.isoformat()])), random.randrange(1_000 * 365 * DAY)
        assert calendar.parse(calendar.show(time), time) == time
