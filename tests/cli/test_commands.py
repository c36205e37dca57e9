"""The command line as a GM meets it."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from scripts.reference import commands
from tests.support import TRACKER, Gm, invoke
from tracker import Campaign
from tracker.exchange.script import split
from tracker.rules import registry


def test_a_fright_reads_at_a_glance(gm):
    gm("character edit ada --will 12", "lose ada 6 sp", "set bram sp --to 1")
    assert gm.raw("fright ada,bram ghoul --mod -2 --dark --roll ada=13,bram=4").out == (
        "#7 Ada makes a Fright Check: ghoul\n"
        "   rolled 13 against 9: failed by 4 (Will 12, horror -2, dark -1)\n"
        "   SP 6/12 -> 4/11, LSP 0 -> 1 (dropped below half)\n"
        "#8 Bram makes a Fright Check: ghoul\n"
        "   rolled 4 against 4: passed, critically (Will 10, horror -2, dark -1,\n"
        "     Shock -3)\n"
        "   SP 1 -> 0/10, now Crisis, no longer Mental Shock, owes 1 Crisis roll\n"
        "Crisis: -8 to fear, self-control, focus, skills, influence and steady hands;\n"
        "  Will is halved against intrusion.\n"
        "Bram owes 1 Crisis roll: `roll bram`, or `fugue bram` to do nothing.\n"
    )


def test_status_says_how_much_rest_fills_each_pool(gm):
    gm("injure ada 3", "spend ada 4 fp", "set ada sp --to -1", "rest 4m ada")
    assert gm.raw("status ada").out == (
        "Test, day 1 00:04\n"
        "Ada  Crisis\n"
        "  HP #####... 7/10   FP ####.... 6/10   QP ######## 10/10  SP ........ -1/10\n"
        "     rest: daily rolls  rest: 36m                             rest: 3h26m\n"
    )


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        (
            ["rest 8h --no-wait --noisy", "wait 1h", "injure party 0"],
            "7h lost: `rest 7h ada,bram --noisy --no-wait` resumes it",
        ),
        (["injure bram 1", "rest 8h ada"], "Hurt, and not resting for 8h: Bram."),
        (["dread enter ada", "rest 1h"], "nothing recovers, for Ada"),
        (["lose ada 10 sp", "injure ada 1"], "Ada still owes 1 Crisis roll"),
        (["fright ada ghoul", "fright bram ghuol"], "`amend 5 --threat ghoul`"),
        (["session start", "battle start bram", "session end"], "battle is still open for Bram"),
        (["character rename ada Adele", "character rename adele Del", "log"], "#4 Ada is now called Adele #5 Adele is"),
        (["wait 1d", "injure ada 1 --at 14:00"], "placed at day 1 14:00"),
        (["indulge ada tea"], "gives nothing: SP is full"),
    ],
)
def test_the_output_points_out_what_a_gm_would_miss(gm, lines, notice):
    assert notice in gm(*lines)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("injure adda 1", "Did you mean Ada?"),
        ("injure zed 1", "The characters are Ada, Bram"),
        ("injure ada 10001", "0 to 10,000"),
        ("injure ada 101d", "1 to 100 dice"),
        ("injure ada lots", "not an amount"),
        ("injure ada -3", "negative"),
        ("injure ada 1 --direct", "--direct is not an option"),
        ("character add Kit --agi 1", "--agi is not an option"),
        ("character add Rat --count 501", "1 to 500"),
        ("character add party", "group"),
        ("character add a,b", "typed back"),
        (f"character add {'x' * 81}", "80"),
        ("character add ''", "empty"),
        (f"note {'x' * 2001}", "2,000"),
        (f"injure ada 1 --note {'x' * 1999}\u095b", "2,001"),
        ("note \x1b[2J", "control character"),
        ("note \udcff", "control character"),
        ("wait 10", "no unit"),
        ("rest 1:30", "1h30m for the length, or 01:30"),
        ("wait 0m", "out of range"),
        ("wait 99999d", "100 years"),
        ("wait 0.5s", "whole number of seconds"),
        ("spend ada 1 hp", "fp, qp or an own pool"),
        ("fright party --roll cleo=9", "Ada, Bram"),
        ("fright ada --drak", "--dark"),
        ("frigth ada", "fright"),
        ("fright ada 14", "looks like a roll"),
        ("fright party --roll ada=11 bram=12", "looks like a roll"),
        ("fright ada --mod -2 --mod=-1", "more than once"),
        ("injure ada 2 # the trap", "line of its own"),
        ("set ada qp --to 11", "at least 0 and at most 10"),
        ("check ada skill", "needs its target"),
        ("status --at 1923-10-31", "day 3 14:00"),
        ("explain 99999999999", "no event"),
        ("replay 2", "no session 2"),
        ("rules set dread none", "all or stability"),
        ("character", "add, import"),
        ("verify --seal nonsense", "not a seal"),
        ("amend 2 --roll 9", "--roll is not an option"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_bad_input_is_refused_with_its_cause(gm, line, cause):
    assert cause in gm.refused(line)
    assert cause in json.loads(gm.raw(f"--json {line}").out)["error"]


def test_a_group_retires_with_its_dead(gm):
    gm("character add Rat --npc --count 2", "injure 'rat 1' 99")
    assert len(gm.json("character retire rat* --without-dead --dry-run")["changes"]) == 1
    gm("character retire rat*")
    assert [one["name"] for one in gm.json("status")["characters"]] == ["Ada", "Bram"]


def test_an_unclear_name_lists_the_candidates(gm):
    gm("character add Adam")
    assert "could be Ada, Adam" in gm.refused("injure ad 1")


def test_a_refusal_exits_1_and_bad_usage_2(gm):
    assert [gm.raw(line).code for line in ("injure nobody 1", "injure", "status --json")] == [1, 2, 0]


def test_dice_are_marked_typed_or_generated(gm):
    gm("fright party --roll ada=9", "injure ada 2d6+3", "injure ada 1d-9")
    typed, generated, damage, nothing = gm.json("log")["log"][3:]
    assert (typed["dice"], generated["dice"], damage["dice"]) == ("typed", "generated", "generated")
    assert generated["inputs"]["roll"] == sum(generated["inputs"]["faces"])
    assert (damage["inputs"]["amount"], nothing["inputs"]["amount"]) == (sum(damage["inputs"]["faces"]) + 3, 0)


def test_a_campaign_with_a_start_date_speaks_in_dates():
    gm = Gm("a ?%#.db")
    gm('init Dated --start "1923-10-31 20:00"', "character add Ada", "wait 07:00", 'wait "1.5 days"')
    assert gm.json("status")["when"] == "1923-11-02 19:00"
    assert [gm.json(f'status --at "{at}"')["time"] for at in ("1923-11-01 07:00", "day 2 07:00", "20:00")] == [
        39_600,
        39_600,
        86_400,
    ]
    assert "year first" in gm.refused("status --at 01/11/1923")


def test_the_campaign_is_found_above_and_never_made_by_a_typo(tmp_path, monkeypatch):
    assert "tracker init" in invoke("status").err
    assert "no campaign at" in invoke("--db", "typo.db", "status").err
    Path("notes.txt").write_text("not a campaign, but long enough to have a header " * 9)
    assert "not a campaign" in invoke("--db", "notes.txt", "status").err
    invoke("init", "Above")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir("below")
    assert "Above" in invoke("status").out
    monkeypatch.setenv("TRACKER_DB", "elsewhere.db")
    assert "elsewhere.db" in invoke("status").err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["below", "campaign.db", "notes.txt"]


def test_odds_are_what_the_216_rolls_would_give(gm):
    gm("character edit ada --will 8", "lose ada 6 sp", "fright ada rats --roll 3")
    odds = gm.json("odds ada rats --dark --mod 2")["odds"][0]
    chances = {one["label"]: Fraction(one["ways"], one["out_of"]) for one in odds["outcomes"]}
    with Campaign.open(gm.db) as campaign:
        rolls = [a + b + c for a in range(1, 7) for b in range(1, 7) for c in range(1, 7)]
        after = [campaign.fright("ada", "rats", roll=r, dark=True, mod=2, dry_run=True).changes[0].after for r in rolls]
    assert (odds["target"], chances["passes"]) == (7, Fraction(35, 216))
    assert chances["loses 2 SP"] == Fraction(sum(one.pools["sp"].now == -1 for one in after), 216)
    assert chances["ends in Crisis"] == Fraction(sum("crisis" in one.states for one in after), 216)


def test_initiative_goes_by_speed_then_dx(gm):
    gm("character add Cleo --dx 12 --per 8", "character add Rat --npc --per 11")
    assert [one["name"] for one in gm.json("initiative")["order"]] == ["Rat", "Cleo", "Ada", "Bram"]


def test_play_answers_each_line_of_a_pipe_and_survives_errors(gm):
    lines = (
        b'injure ada 1\n\n# aside\nnonsense\nnote "open\nnote \xff\nstatus --help\nplay\n' + b"x" * 99_000 + b"\nstatus"
    )
    done = subprocess.run([*TRACKER, "--db", gm.db, "--json", "play"], input=lines, capture_output=True, check=True)
    kinds = [next(iter(json.loads(line))) for line in done.stdout.splitlines()]
    assert kinds == ["events", "error", "error", "error", "help", "error", "error", "time"]


@pytest.mark.parametrize("system", ["gurps", *registry.shelved()])
def test_the_demo_runs_twice_and_leaves_a_users_campaign_alone(gm, system, monkeypatch, tmp_path):
    monkeypatch.setenv("TRACKER_DB", str(gm.db))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = gm.db.read_bytes()
    story = invoke("demo", "--system", system).out
    assert all(len(line) <= 80 for line in story.partition("The demo's campaign is in")[0].splitlines())
    assert Gm(json.loads(invoke("--json", "demo", "--system", system).out)["db"]).json("verify")["ok"]
    first, second = (Gm(path).json("status") for path in tmp_path.glob("*/campaign.db"))
    assert first == second
    assert gm.db.read_bytes() == before


@pytest.mark.parametrize(("path", "command"), commands(), ids=lambda value: value if isinstance(value, str) else "")
def test_each_command_has_examples_that_parse(path, command):
    examples = [
        split(line) for line in invoke(*path.split(), "--help").out.partition("\n  Example")[2].splitlines()[1:]
    ]
    assert examples
    for words in examples:
        words = words[2:] if words[0] == "--db" else words
        assert words[: len(path.split())] == path.split()
        command.make_context(path, words[len(path.split()) :])


def test_help_imports_no_database_and_status_no_more_than_it_needs(gm):
    def imported(*words):
        report = subprocess.run(
            [sys.executable, "-X", "importtime", *TRACKER[1:], *words], capture_output=True, text=True
        )
        return {line.split()[-1] for line in report.stderr.splitlines()}

    assert {"click", "sqlalchemy"} & imported("--help") == {"click"}
    assert {"sqlalchemy", "alembic", "flask", "jinja2", "prompt_toolkit"} & imported("--db", gm.db, "status") == {
        "sqlalchemy"
    }


def test_the_shell_completes_names(gm):
    asked = {
        "_TRACKER_COMPLETE": "bash_complete",
        "COMP_WORDS": f"tracker --db {gm.db} injure ada,b",
        "COMP_CWORD": "4",
    }
    assert subprocess.check_output(TRACKER, env=os.environ | asked, text=True) == "plain,ada,Bram\n"
