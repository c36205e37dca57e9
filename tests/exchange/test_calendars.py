"""A calendar, from its file to every place where a time is shown."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.campaigns import play, started
from tests.support import TRACKER, Gm, ask, invoke, report_text
from tests.test_docs import blocks
from tracker import Campaign, Refusal
from tracker.commands import Asker, interpret
from tracker.exchange.script import split
from tracker.history.record import NO_HASH, Record, Seal, link
from tracker.rules.dates import Definition, Month

SET = 'calendar set reckoning.toml --today "28 Thaw 412"'
MONTH = '{name = "A", days = 3}'
SIMPLE = {
    "name": "Tides",
    "currentDate": {"year": 6, "month": 0, "day": 1, "seconds": 9},
    "months": [
        {"name": "Ebb", "numberOfDays": 4, "numberOfLeapYearDays": 4, "startingWeekday": None},
        {"name": "Slack", "numberOfDays": 0, "numberOfLeapYearDays": 1, "intercalary": True},
        {"name": "Turn", "numberOfDays": 1, "intercalary": True, "intercalaryInclude": True},
        {"name": "Flood", "numberOfDays": 2, "numericRepresentationOffset": 10, "startingWeekday": 1},
    ],
    "weekdays": [{"name": "Oar"}, {"name": "Net"}, {"name": "Sail"}],
    "leapYear": {"rule": "custom", "customMod": 3},
    "year": {"firstWeekday": 1, "yearZero": 6},
    "time": {"hoursInDay": 24},
    "moons": [],
}


@pytest.fixture(autouse=True)
def reckoning(table_of_its_own):
    Path("reckoning.toml").write_text(blocks("docs/calendars.md", "toml")[0])


def when(gm, options=""):
    return gm.json(f"status {options}")["when"]


def test_the_manuals_commands_print_what_it_shows():
    for example in blocks("docs/calendars.md", "console")[0].split("$ ")[1:]:
        line, _, shown = example.partition("\n")
        assert invoke(*split(line)) == (0, shown, "")


def test_the_manuals_feast_stands_inside_its_month(gm):
    Path("fair.toml").write_text(blocks("docs/calendars.md", "toml")[1])
    gm("calendar set fair.toml --today '14 Rain 5'", "wait 2d", "wait 1 month", "verify")
    assert when(gm) == "15 Sun 5 00:00"


def test_status_has_the_date(gm):
    assert gm.json("status")["date"] is None
    gm(SET)
    assert gm.json("status")["date"] == {"year": 412, "month": "Thaw", "day": 28, "weekday": "Sun"}
    (dated := Gm("dated.db"))('init Test --start "1923-10-31 20:00"', "wait 4h")
    assert dated.json("status")["date"] == {"year": 1923, "month": "November", "day": 1, "weekday": "Thursday"}
    dated(SET)
    assert when(dated, '--at "27 Thaw 412 9 pm"') == "27 Thaw 412 21:00"


@pytest.mark.parametrize(
    "file", [{"calendar": SIMPLE}, {"exportVersion": 2, "calendars": [SIMPLE | {"name": "Other"}, SIMPLE]}]
)
def test_simple_calendar_is_read(gm, file):
    Path("tides.json").write_text(json.dumps(file))
    gm("calendar set tides.json --which tides")
    seen = []
    for _ in range(8):
        seen.append("{weekday} {day} {month} {year}".format(**gm.json("status")["date"]))
        gm("wait 1d")
    assert seen == [
        *("Sail 2 Ebb 6", "Oar 3 Ebb 6", "Net 4 Ebb 6", "None 1 Slack 6", "Sail 1 Turn 6"),
        *("Oar 11 Flood 6", "Net 12 Flood 6", "Sail 1 Ebb 7"),
    ]


@pytest.mark.parametrize(
    ("text", "years"),
    [
        (
            'leap = 3\nleap_from = 4\nmonths = [{name = "Ebb", days = 4}, {name = "Slack", days = 0, leap_days = 1}]',
            [1, 4, 7],
        ),
        (
            json.dumps({"calendar": SIMPLE | {"leapYear": {"rule": "custom", "customMod": 3, "startingYear": 4}}}),
            [1, 4, 7],
        ),
        (json.dumps({"calendar": SIMPLE | {"leapYear": {"rule": "gregorian", "startingYear": 1}}}), [0, 4]),
    ],
    ids=["toml", "custom", "gregorian"],
)
def test_leap_years_count_from_the_year_that_is_given(gm, text, years):
    Path("leap").write_text(text)
    assert [year for year in range(8) if not gm.raw(f"calendar set leap --today '1 Slack {year}'").err] == years


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "`months`"),
        ("months = [", "not TOML"),
        (f"months = [{MONTH}]", "--today"),
        (f'months = [{MONTH}]\ntoday = "4 A 1"', "from 1 to 3"),
        (f'months = [{MONTH}]\ntoday = "1 A 1000000"', "out of range"),
        (f"months = [{MONTH}, {MONTH.lower()}]", "two months"),
        (f"months = [{','.join([MONTH] * 101)}]", "at most 100"),
        (f"months = [{MONTH}]\nweekday = 1979-05-27", "unknown field `weekday`"),
        (f'months = [{MONTH}]\nweekdays = ["Sun", "sun"]', "two weekdays"),
        (f'months = [{MONTH}]\nfirst_weekday = "Mon"', "no weekday 'Mon'"),
        ('months = [{name = "A", days = 0}]', "no ordinary month"),
        ('months = [{name = "A", days = 1, leap_days = 2}]', "no leap years"),
        (f"months = [{MONTH}]\nleap_from = 1", "no leap years"),
        ('months = [{name = " ", days = 1}]', "no name"),
        ('months = [{name = "\\u001b[2J", days = 1}]', "control character"),
        ("months = " + "[" * 2_000, "nested over 16 deep"),
        ("a." * 20_000 + "a = 1", "bad: Line 1 has a key of over 16 parts"),
        pytest.param('{"moons": ' + "[" * 900_000, "too deeply", id="deep JSON"),
        ("{}", "no `calendar`"),
        ('{"calendar": ', "not Simple Calendar's"),
        (json.dumps({"calendar": SIMPLE | {"time": {"hoursInDay": 20}}}), "20 hours"),
        (json.dumps({"calendars": [SIMPLE, SIMPLE | {"name": "Other"}]}), "--which NAME, of: 'Tides', 'Other'"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_is_refused_and_starts_no_campaign(gm, text, cause):
    Path("bad").write_text(text)
    assert cause in gm.refused("calendar set bad")
    assert cause in Gm("new.db").raw("init Test --calendar bad").err
    assert not Path("new.db").exists()


def test_a_programs_calendar_has_the_same_limits(gm):
    with Campaign.open(gm.db) as campaign, pytest.raises(Refusal, match="1000"):
        campaign.set_calendar(Definition((Month("A", 1_001),)), "1 A 1")


@pytest.mark.parametrize("option", ["--today", "--start"])
def test_init_sets_it_by_an_event_that_can_be_undone(nowhere, option):
    gm = Gm(nowhere)
    assert "It is 3 Frost 9 20:00." in gm(f'init Test --calendar reckoning.toml {option} "3 frost 9 8pm"')
    assert "4 Frost 9 07:00" in gm("wait until 7am")
    gm("undo", "undo", "verify")
    assert when(gm) == "day 1 00:00"


def test_it_is_corrected_like_any_event(either):
    either("wait 2d", SET, "wait 1d")
    assert "was: Calendar: today is 28 Thaw 412" in either('amend 5 --today "frost 2, 7"')
    assert when(either) == "3 Frost 7 00:00"
    assert "no 31 Frost 7" in either.refused('amend 7 --today "31 Frost 7"')
    assert "cannot be secret" in either.refused("amend 7 --secret")
    assert "cannot be secret" in either.refused(f"{SET} --secret")
    assert "It is 3 Frost 7 00:00" in either("retime 4 5d --dry-run")
    assert "now begins 27 Harvest 7" in either("retime 4 5d")
    assert when(either) == "3 Frost 7 00:00"
    assert [when(either, f"--as-of {n}") for n in (4, 5)] == ["day 3 00:00", "28 Thaw 412 00:00"]
    assert "It is 9 Frost 7 00:00" in either("retime 6 until 9 Frost 7")
    either(SET, "undo 7 5")
    assert when(either) == "28 Thaw 412 00:00"
    either("undo 10")
    assert when(either) == "day 13 00:00"
    either("redo 5", "verify", "rebuild")
    assert when(either) == "4 Harvest 412 00:00"


def test_every_answer_goes_by_it(gm):
    gm("session start", "injure ada 2", SET, "wait 1d", "injure ada 1")
    Path("reckoning.toml").unlink()
    for line in ("status", "log", "audit ada", "audit ada --csv", "explain 5", "replay", "replay --markdown"):
        assert "28 Thaw 412 00:00" in (said := gm(f"{line} --players").replace("29 Thaw", "28 Thaw")), line
        assert "day 1" not in said and "day 2" not in said
    assert "today is 28 Thaw 412" in gm("explain 6 --players")
    assert "it is 29 Thaw 412 00:00" in gm.refused('status --at "1 Frost 412"')
    gm("report page.html")
    assert "29 Thaw 412 00:00" in report_text("page.html")


def test_a_months_name_is_escaped(gm):
    with Campaign.open(gm.db) as campaign:
        campaign.set_calendar({"months": [{"name": "<b>@everyone", "days": 3}]}, "1 <b>@everyone 1")
    assert "@everyone" not in gm("session start", "injure ada 1", "replay --markdown")
    gm("report page.html")
    assert "<b>@everyone" not in Path("page.html").read_text()


def test_an_open_campaign_follows_another_process(either):
    with Campaign.open(either.db) as campaign, either.start("--json", "play") as prompt:
        for line, shown in (("note first", "day 1"), (SET, "28 Thaw 412"), ("undo", "day 1")):
            either(line)
            assert campaign.calendar.show(0) == ask(prompt, "status")["when"] == f"{shown} 00:00"
            assert shown in interpret(campaign, Asker(), "log").text
        prompt.stdin.close()


@pytest.mark.parametrize("seed", range(4))
def test_a_past_status_has_the_date_that_it_had(new_file, seed):
    with started(new_file(), seed) as campaign, campaign.transaction():
        campaign.wait("2d")
        campaign.set_calendar({"months": [{"name": "Thaw", "days": 3}]}, "1 Thaw 1")
        seen = [(done.events[0], campaign.status().date) for done in play(campaign, seed)]
        assert [(number, campaign.status(as_of=number).date) for number, _ in seen] == seen


@pytest.mark.parametrize(
    ("forgery", "cause"),
    [
        ({}, ""),
        ({"today": "31 Thaw 1"}, "no 31 Thaw 1"),
        ({"today": "1 Thaw 99999999"}, "out of range"),
        ({"calendar": {"months": []}}, "unreadable"),
        ({"calendar": {"months": [{"name": "Thaw", "days": 10**9}]}}, "unreadable"),
        ({"calendar": {"months": [{"name": "Thaw", "days": 30, "leap_days": 0}], "leap": 1}}, "no ordinary month"),
        ({"calendar": {"months": [{"name": "Thaw", "days": 30}], "name": "\x1b[2J"}}, "control character"),
    ],
)
def test_an_import_checks_the_calendar(gm, forgery, cause):
    gm(SET, "export log.jsonl")
    header, *events = map(json.loads, Path("log.jsonl").read_text().splitlines())
    events[-1]["body"] |= forgery
    head = NO_HASH
    for event in events:
        text = {key: json.dumps(event[key], ensure_ascii=False, separators=(",", ":")) for key in ("body", "told")}
        event["hash"] = (head := link(head, Record(**event | text))).hex()
    header |= {"version": 1, "seal": str(Seal.of(len(events), head))}
    Path("log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
    assert cause in Gm("new.db").raw("import log.jsonl").err
    assert not Path("new.db").exists() if cause else when(Gm("new.db")) == "28 Thaw 412 00:00"


def test_status_imports_neither_reader(gm):
    gm(SET)
    command = [sys.executable, "-X", "importtime", *TRACKER[1:], "--db", gm.db, "status"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "tracker.rules.dates" in imported
    assert not {"tomllib", "tracker.exchange.calendars", "tracker.exchange.simple_calendar"} & imported


def test_a_dry_runs_ledger_shows_no_unkept_number_in_any_calendar(gm, tmp_path):
    (tmp_path / "own.toml").write_text('months = [{name = "Thaw", days = 30}]\n')
    (tmp_path / "script.txt").write_text("injure ada 1\naudit ada hp --csv\n")
    gm("calendar set own.toml --today '2 Thaw 7'")
    said = gm("run script.txt --dry-run")
    assert "Ada,hp,2," in said and "Ada,hp,5," not in said
