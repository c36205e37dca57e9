"""`--private WHO` and `--seat NAME`. test_twins.py has the laws."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import Gm, report_text
from tracker import Campaign, Refusal
from tracker.commands import Asker, complete, forms, interpret
from tracker.commands.context import CommandContext
from tracker.errors import Forbidden
from tracker.history.record import link

SEATS = ("seat add Pat ada", "seat add Sam bram")


@pytest.fixture
def table(gm):
    gm(*SEATS)
    return gm


@contextmanager
def seat(gm, name):
    with Campaign.open(gm.db) as campaign:
        yield lambda line: " ".join(interpret(campaign, Asker(seat=campaign.seat(name)), line).text.split())


def who_sees(gm, words, line="log"):
    views = {"Pat": "--seat Pat", "Sam": "--seat Sam", "all": "--players"}
    return [name for name, option in views.items() if words in gm.raw(f"{line} {option}").out]


def test_only_its_seats_see_it_in_any_reading(either):
    either(*SEATS, "session start")
    assert "[private to Ada]" in either("fright ada ghost --private ada --roll 17")
    for line in ("log", "log --search ghost", "audit ada", "explain 5", "replay", "replay --corrected"):
        assert who_sees(either, "Fright Check", line) == ["Pat"], line
    assert who_sees(either, "[private]", "log --search private") == ["Pat"]
    assert either.character("Ada", "--seat Sam")["pools"] == either.character("Ada")["pools"]
    assert "ghost" in either("log --search 'private to ada'")


def test_what_is_passed_on_hides_it_even_from_its_seat(table):
    table("session start", "fright ada ghost --private ada --roll 17", "note ghost --private party")
    table("report page.html", "export copy.jsonl --players")
    assert "ghost" not in table("recap") + report_text("page.html") + Path("copy.jsonl").read_text()
    assert "audience" not in Path("copy.jsonl").read_text()
    with seat(table, "Pat") as pat:
        assert "ghost" in pat("replay") and "ghost" not in pat("recap") + pat("replay --markdown")


def test_a_seat_is_not_told_who_else_sees_it(table):
    table("note ghost --private ada,bram")
    marks = [table.json(f"log {view}")["log"][-1] for view in ("", "--seat Pat")]
    assert [(one["secret"], one["private"], one["audience"]) for one in marks] == [
        (True, True, ["Ada", "Bram"]),
        (False, True, []),
    ]


def test_amend_changes_who_sees_it_and_undo_changes_that_back(table):
    table("cast ada Ward 1 --mod dr=2 --private ada")
    for line, seen in [
        ("amend 4 --amount 2", ["Pat"]),
        ("amend 4 --private bram", ["Sam"]),
        ("undo", ["Pat"]),
        ("redo", ["Sam"]),
        ("amend 4 --secret", []),
        ("amend 4 --private party", ["Pat", "Sam"]),
        ("amend 4 --private=", []),
        ("amend 4 --no-secret", ["Pat", "Sam", "all"]),
    ]:
        table(line.replace(" 4 ", f" {current(table, 'cast')} "))
        assert who_sees(table, "casts") == who_sees(table, "Ward", "status") == seen, line


def current(gm, kind):
    return next(one["id"] for one in gm.json(f"log --kind {kind}")["log"] if one["standing"] == "in force")


def test_words_that_were_for_one_seat_do_not_reach_the_next(table):
    table("note 'your son' --private ada", "amend 4 --text 'a boy' --private bram --reason 'not her son'")
    assert who_sees(table, "son") == [] and who_sees(table, "a boy") == ["Sam"]
    assert [one["audience"] for one in table.json("log --kind note")["log"]] == [[], ["Bram"]]


def test_a_private_call_is_the_seats_to_roll_and_its_result_stays_private(table):
    table("fright ada ghost --ask --private ada", "fright ada rats --ask", "fright ada mist --ask --secret")
    assert [table.character("Ada", view)["owed"]["fright"] for view in ("", "--seat Pat", "--seat Sam")] == [3, 2, 1]
    with seat(table, "Pat") as pat:
        assert "[private]" in pat("roll ada --roll 4 --note shiver")
        assert "[private]" not in pat("roll ada")
    assert who_sees(table, "shiver") == ["Pat"] and table.character("Ada")["owed"] == {"fright": 1}
    assert table.json("explain 7")["told"]["audience"] == ["Ada"]
    assert 7 in [one["id"] for one in table.json("log --search private")["log"]]


def test_the_gms_typed_dice_go_to_the_call_that_the_options_name(table):
    table("fright ada mist --ask --secret", "fright ada rats --ask", "fright ada ghost --ask --private ada")
    results = [table.event(f"roll ada --roll 4 {option}") for option in ("--private ada", "", "--secret")]
    assert [table.json(f"explain {number}")["told"]["inputs"]["cause"] for number in results] == [6, 5, 4]


def test_what_follows_from_it_is_as_private(table):
    table("condition add ada venom --every 1h --lose '1d hp' --private ada", "wait 1h", "roll ada")
    table("condition remove ada venom", "pool add ada taint --max 5 --private ada", "dispute open 4 unfair")
    with seat(table, "Pat") as pat:
        assert "[private]" in pat("spend ada 1 taint") and "[private]" in pat("pool list")
        assert pat("log").count("[private]") == 6
    for words in ("venom", "aint", "unfair"):
        assert who_sees(table, words) == ["Pat"], words
    assert "[private to Ada]" in table("pool list")


def test_a_retime_keeps_the_audience(table):
    table("wait 1h --private ada", "note ghost --private ada", "retime 4 2h")
    assert who_sees(table, "ghost") == who_sees(table, "2h") == ["Pat"]


def test_a_player_tells_the_gm_alone(table):
    with seat(table, "Pat") as pat:
        assert "[private]" in pat("note I pocket it --private ada")
        for line in (
            "note x --private bram",
            "note x --private party",
            "spend ada 1 fp --private ada",
            "log --seat Sam",
        ):
            with pytest.raises(Forbidden):
                pat(line)
    assert who_sees(table, "pocket") == ["Pat"]


def test_a_private_casting_is_not_repeated_in_the_open(table):
    table("cast ada Ward 1 --mod dr=2 --private ada")
    with seat(table, "Pat") as pat, pytest.raises(Forbidden, match="has not recorded"):
        pat("cast ada Ward 1 --mod dr=2")


def test_a_private_spell_is_maintained_in_private(table):
    table("cast ada Ward 1 --mod dr=2 --for 1m --private ada", "wait 1m", "maintain ada ward", "wait 1m")
    with seat(table, "Pat") as pat:
        assert pat("maintain ada ward").count("[private]") == 2
    assert who_sees(table, "Ward") == who_sees(table, "Ward", "status") == ["Pat"]


def test_a_seats_open_renewal_repeats_nothing_private(table):
    table(
        "cast ada Ward 1 --mod dr=2 --for 1m", "amend 5 --private ada", "wait 1m", "maintain ada ward 3 --private ada"
    )
    with seat(table, "Pat") as pat:
        assert "QP 6 -> 5/10" in pat("maintain ada ward")
    assert who_sees(table, "Ward", "status") == ["Pat"]


def test_a_seats_check_of_a_private_skill_is_private(table):
    table("character edit ada --control bloodlust=12 --private ada", "character edit ada --skill search=12")
    with seat(table, "Pat") as pat:
        assert "[private]" in pat("check ada blood") and "[private]" not in pat("check ada search")
    assert who_sees(table, "bloodlust") == ["Pat"]


def test_a_hint_is_as_private(table):
    assert table.json("set ada hp --to -10 --private party")["hints"][0]["commands"] == [
        ["kill", "Ada", "--private", "Ada,Bram"]
    ]


def test_a_copy_of_a_secret_pool_is_not_shown_with_a_private_character(table):
    table("pool add ada taint --max 5 --secret", "character add Twin --like ada --private bram")
    assert who_sees(table, "Twin", "status") == ["Sam"] and who_sees(table, "aint") == []


def test_the_gm_is_told_that_an_npcs_event_reaches_no_seat(table):
    for line in ("character add Ghoul --npc", "injure ghoul 1", "amend 5"):
        assert "No seat sees what happens to an NPC (Ghoul)" in table(f"{line} --private ada")
    assert who_sees(table, "Ghoul") == []


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("note x --private ghoul", "No seat can play Ghoul"),
        ("note x --private Pat", "No character is called 'pat'"),
        ("note x --private ''", "names nobody"),
        ("rules set dread all --private ada", "cannot be private"),
        ("init Other --private ada", "cannot be private"),
        ("amend 2 --private ada --no-secret", "Use one of them"),
        ("log --seat ada", "The seats are Pat"),
        ("status --seat Pat --players", "Use one of them"),
        ("explain 2 --ripple --seat Pat", "Leave out --ripple or --seat"),
    ],
)
def test_refusals(table, line, said):
    table("character add Ghoul --npc")
    assert said in table.refused(line)


@pytest.mark.parametrize("system", ["prime", "d20", "percentile"])
def test_every_game_has_it(system):
    gm = Gm("other.db")
    gm(f"init Test --system {system}", "character add Ada", "character add Bram", *SEATS)
    gm("condition add bram cursed --private ada")
    assert who_sees(gm, "cursed", "status") == ["Pat"]


def test_an_export_keeps_the_audience_and_a_revealed_roll_is_proved(table, nowhere):
    table("fright ada ghost --roll 17 --private ada", "export all.jsonl")
    seal, copy = table.json("seal --players")["seal"], Gm(nowhere)
    copy("import all.jsonl", *SEATS, "verify")
    assert who_sees(copy, "ghost") == ["Pat"]
    copy("amend 4 --no-secret", "export copy.jsonl --players", f"verify copy.jsonl --seal {seal}")
    revealed = json.loads(Path("copy.jsonl").read_text().splitlines()[4])
    assert revealed["parts"]["body"]["value"] == {"roll": 17, "threat": "ghost"}


def test_an_import_refuses_an_audience_that_is_no_character(table):
    table("note ghost --private ada")
    with Campaign.open(table.db) as campaign:
        *records, last = next(campaign.records(campaign.seal()))
    last = last._replace(told='{"audience":[99]}')
    last = last._replace(hash=link(records[-1].hash, last))
    with pytest.raises(Refusal, match=r"#4.*does not fit"):
        Campaign.restore("forged.db", iter([[*records, last]]), f"4-{last.hash[:16].hex()}")


def test_the_api_and_the_forms(table):
    with Campaign.open(table.db) as campaign:
        (line,) = campaign.note("ghost", private=["ada", "bram"]).lines
        held = {field.option: field.value for field in forms.amendment(CommandContext(campaign, Asker()), line).fields}
        assert (held["--secret"], held["--private"]) == (True, "Ada,Bram")
        campaign.amend(line.id, private="bram")
        seen = [list(campaign.seated(campaign.seat(name)).log(kind="note")) for name in ("Pat", "Sam")]
        assert list(map(len, seen)) == [0, 2]
        assert [one.text for one in complete(campaign, Asker(), "log --seat s")] == ["Sam"]
