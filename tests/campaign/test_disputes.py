"""Ripples, ledgers, explanations and replays, as a GM reads them."""

import csv
import io
from datetime import datetime, timedelta

from freezegun import freeze_time

from tracker import Campaign


def test_a_real_week_heals_nobody_and_is_on_the_record(gm):
    with freeze_time("2031-03-01 20:00:00") as clock:
        number = gm.event("spend ada 4 fp")
        clock.tick(timedelta(weeks=1))
        assert gm.pool("Ada", "fp") == "6/10"
        gm("rest 20m --by Morgan")
    assert "by gm, 2031-03-01 20:00:00 UTC" in gm(f"explain {number}")
    assert "by Morgan, 2031-03-08 20:00:00 UTC" in gm(f"explain {number + 1}")
    for moment, fp in (("2031-03-01", 6), ("2031-03-08 19:59", 6), ("2031-03-08T21:00+01:00", 8)):
        assert gm.character("Ada", f'--as-of "{moment}"')["pools"]["fp"]["now"] == fp
    assert "Nothing had been recorded" in gm.refused("status --as-of 1999-01-01")
    with Campaign.open(gm.db) as campaign:
        assert campaign.status(as_of=datetime(2031, 3, 2)).as_of == number


def test_the_ripple_names_checks_rolls_and_refusals(gm):
    gm("character edit ada --sp 30", "fright ada rats --roll 9", "fright ada rats --roll 11")
    for form in ("undo 5 --dry-run", "undo 5", "explain 7 --ripple"):
        assert "#6: passed, now failed by 1" in gm(form)
    loss, result = gm.event("lose bram 10 sp"), gm.event("roll bram --roll 12")
    assert [one["event"] for one in gm.json(f"undo {loss}")["ripple"]["idle"]] == [result]
    assert "idle" in gm(f"explain {result}")
    assert [one["event"] for one in gm.json("redo")["ripple"]["counting"]] == [result]
    small, big = gm.event("spend ada 1 qp"), gm.event("spend ada 8 qp")
    assert f"#{big}: Ada has 5 QP, and cannot spend 8." in gm(f"amend {small} --amount 5")


def test_a_correction_says_what_is_newly_owed(gm):
    said = gm("lose ada 1 sp", "amend 4 --amount 10")
    assert "Ada: SP 9/10 -> 0/9, LSP 0 -> 1, now Crisis, owes 1 Crisis roll" in said


def test_a_long_ripple_is_summed_up_and_can_be_seen_whole(gm):
    gm("character edit ada --sp 200", *["fright ada --roll 11"] * 20)
    said = gm("amend 2 --will 11")
    assert "and 12 more: `explain 25 --ripple`" in said
    assert gm("explain 25 --ripple").count("failed by 1, now passed") == 20


def test_undoing_an_old_wait_points_to_retime(gm):
    assert "`retime 4 DURATION`" in gm("wait 10d", "injure ada 1", "undo 4")
    assert gm.json("status")["time"] == 864_000


def test_undo_leaves_another_authors_command_and_says_how(gm):
    gm("injure party 1 --by Morgan")
    assert "`undo 4 5`" in gm.refused("undo")
    gm("undo --by morgan")
    assert gm.pool("Ada", "hp") == "10/10"


def test_an_amended_event_goes_with_its_amendment(gm):
    gm("injure ada 1", "amend 4 --amount 2")
    assert "amendment #5" in gm.refused("undo 4")
    assert "amendment #5" in gm.refused("amend 4 --amount 3")
    assert "never rolls" in gm.refused("amend 5 --amount 2d")
    gm("undo 5 4")
    assert gm.pool("Ada", "hp") == "10/10"
    assert "`redo 4 5`" in gm.refused("redo 5")
    gm("redo")
    assert gm.pool("Ada", "hp") == "8/10"
    assert "[amended: #5" in gm("log")


def test_the_ledger_gives_recovery_and_knock_on_lsp_their_own_lines(gm):
    gm("lose ada 6 sp", "session start", "rest 25m", "session end", "scar ada 4")
    rows = [(r["pool"], r["event"], r["time"], r["change"], r["cause"]) for r in gm.json("audit ada")["rows"][5:]]
    assert rows == [
        ("sp", 4, 0, -6, "loses 6 SP"),
        ("sp", 4, 0, 0, "loses 6 SP; SP dropped below half; maximum 10 -> 9"),
        ("lsp", 4, 0, 1, "SP dropped below half"),
        ("sp", None, 1200, 2, "recovery, 1 in 10 minutes"),
        ("sp", 10, 1500, -1, "is scarred for 4 LSP; maximum 9 -> 5"),
        ("lsp", 10, 1500, 4, "is scarred for 4 LSP"),
    ]
    assert [row["value"] for row in gm.json("audit ada sp --session 1")["rows"]] == [4, 6]
    assert [row["value"] for row in gm.json("audit ada sp --from 00:15 --to 00:24")["rows"]] == [5, 6]


def test_a_ledger_names_the_threat_behind_a_critical_failure(gm):
    gm("fright ada ghoul --roll 18")
    assert "-3 = 7/7 makes a Fright Check: ghoul (critical); maximum 10 -> 7" in gm("audit ada sp")


def test_a_ledgers_text_stays_text_in_a_spreadsheet(gm, tmp_path):
    gm('character add "@SUM(A1)"', 'fright @sum "a, \\"b\\"" --roll 14', "audit @sum sp --csv out.csv")
    for text in ((tmp_path / "out.csv").read_text("utf-8-sig"), gm.raw("audit @sum sp --csv").out):
        row = list(csv.DictReader(io.StringIO(text)))[-1]
        assert (row["character"], row["change"], row["cause"]) == (
            "'@SUM(A1)",
            "-2",
            'makes a Fright Check: a, "b" (failed)',
        )
    assert "exists already" in gm.refused("audit ada --csv out.csv")


def test_explain_gives_sources_and_what_was_told_beside_what_holds(gm):
    gm("fright ada rats --roll 9", "condition add ada brave --mod fright=2", "fright ada Rats --roll 13 --dark")
    said = gm("explain 6")
    assert "+1 exposure from #4 Ada makes a Fright Check: rats" in said
    assert "+2 brave from #5" in said
    said = gm('amend 6 --no-dark --reason "a lamp"', "explain 6")
    assert "Told then rolled 13 against 12: failed by 1" in said
    assert "rolled 13 against 13: passed" in said
    assert "#7 amends #6 (dark was true), by gm" in said and "a lamp" in said


def test_a_replay_keeps_mistakes_where_they_happened(gm):
    gm("session start One", "injure ada 9", "undo", "injure ada 4", "session end", "session start Two")
    gm("amend 7 --amount 2", "injure bram 1 --after 7")
    played, corrected = gm.json("replay 1"), gm.json("replay 1 --corrected")
    assert [(e["id"], e["standing"]) for e in played["events"][1:-1]] == [
        (5, "undone"),
        (6, "correction"),
        (7, "amended"),
    ]
    assert [one["id"] for one in played["added_later"]] == [11]
    assert [e["id"] for e in corrected["events"]] == [4, 10, 11, 8]
    assert [[one["pools"]["hp"]["now"] for one in replay["end"]] for replay in (played, corrected)] == [[6, 10], [8, 9]]
    assert gm.json("seal")["seal"] in gm("replay 1")


def test_markdown_keeps_users_text_as_text(gm):
    said = gm('note "**big** [x](http://a) <b> @everyone"', "replay --markdown")
    assert "\\*\\*big\\*\\* \\[x\\](http://a) \\<b> @\u200beveryone" in said


def test_the_log_is_narrowed(gm):
    gm("fright party Ghoul --note Überraschung", "session start", "battle start ada", "amend 4 --roll 3", "note ghouls")

    def numbers(options):
        return [line["id"] for line in gm.json(f"log {options}")["log"]]

    assert numbers("--who bram") == [3, 5]
    assert numbers("--kind battle") == [7]
    assert numbers("--kind amend") == [8]
    assert numbers("--session 1 --limit 2") == [8, 9]
    assert numbers("--search GHOUL") == [4, 5, 8, 9]
    assert numbers("--search überr --who ada") == [4, 8]
    assert numbers("--search faces") == []


def test_correcting_a_sessions_end_leaves_the_next_session_whole(gm):
    gm("session start", "session end", "session start", "injure ada 2", "amend 5 --note late")
    assert [line["id"] for line in gm.json("replay --corrected")["events"]] == [6, 7]


def test_a_replay_follows_someone_back_from_retirement(gm):
    gm("character retire bram", "session start", "character unretire bram", "injure bram 3")
    assert gm.json("replay")["end"][1]["pools"]["hp"]["now"] == 7


def test_an_old_house_rules_ripple_ignores_those_who_joined_later(gm):
    assert "No later event" in gm("rules set dread stability", "character add Cleo", "explain 4 --ripple")
