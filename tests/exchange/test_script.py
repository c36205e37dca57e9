import json
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.exchange.script import split


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tracker  note “the door’s shut”", ["note", "the door’s shut"]),
        ("injure ‘ghoul*’ 2 –dr 1", ["injure", "ghoul*", "2", "--dr", "1"]),
        ("note Ada's and Bram's", ["note", "Ada's", "and", "Bram's"]),
        ("note 'Ada's key'", ["note", "Ada's key"]),
        ('note "a “b” \\"c\\""', ["note", 'a “b” "c"']),
        (r"character import C:\sheets\my\ ada.gcs", ["character", "import", r"C:\sheets\my ada.gcs"]),
        (r"backup \\nas\games\c.db", ["backup", r"\\nas\games\c.db"]),
        (r'backup "\\nas\our games\c.db"', ["backup", r"\\nas\our games\c.db"]),
        (r"backup '\\nas\our games\c.db'", ["backup", r"\\nas\our games\c.db"]),
        (r'note "C:\games\\" "a\\\"b" "D:\"', ["note", "C:\\games\\", r"a\"b", "D:\\"]),
        (r".venv\Scripts\tracker.exe status", ["status"]),
        ("undo #41", ["undo", "#41"]),
        ('fright ada "" --note=""', ["fright", "ada", "", "--note="]),
        ("  # it's a comment", []),
    ],
)
def test_a_line_is_split_as_it_was_meant(line, words):
    assert split(line) == words


@settings(max_examples=300)
@given(st.lists(st.text("ab '\"\\“’é#-", max_size=6), max_size=3))
def test_what_a_shell_would_quote_comes_back_whole(words):
    assert split(shlex.join(["note", *words])) == ["note", *words]


def test_a_script_is_read_as_editors_save_it(gm):
    Path("evening.txt").write_bytes(
        "\ufeff# One\r\n\r\ntracker Fright ada “the howl” --roll 14 --mod −1\r\nstatus".encode()
    )
    done = gm.json("run evening.txt")
    assert done["events"] == [4]
    assert done["results"][1]["characters"][0]["pools"]["sp"]["now"] == 8


@pytest.mark.parametrize(
    "line", ["injure nobody 1", "injure ada", 'note "open', "play", "init X", "--db x status", "x" * 20_000], ids=len
)
def test_a_bad_line_is_named_and_nothing_is_recorded(gm, line):
    Path("evening.txt").write_text(f"injure ada 1\n\n{line}\n")
    assert "evening.txt, line 3" in gm.refused("run evening.txt")


def test_a_dry_run_of_a_script_records_nothing(gm):
    Path("evening.txt").write_text("injure ada 1\ninjure ada 2")
    assert "HP 9 -> 7/10" in gm("run evening.txt --dry-run")
    assert gm.pool("Ada", "hp") == "10/10"


def test_a_dry_run_of_a_script_shows_no_seal_or_number_that_was_never_recorded(gm):
    # From #501 on, an event's number cannot be mistaken for any other.
    gm("character add Rat --npc --count 497")
    recording = ["session start", "fright ada ghoul --roll 15", "fright ada ghuol --roll 9", "injure ada 1 --after 2"]
    recording += ["amend 502 --roll 16", "undo 503", "character add Cleo --will 9", "fright cleo", "session end"]
    reading = ["seal", "log --limit 9", "explain 502", "explain 508", "explain 505 --ripple", "audit ada"]
    reading += ["audit ada --csv", "session list", "replay", "replay --markdown", "status ada --as-of 502"]
    Path("evening.txt").write_text("\n".join(recording + reading))
    words, done = gm("run evening.txt --dry-run"), gm.json("run evening.txt --dry-run")
    assert "#? Session ends" in words and "#2 " in words and "Seal" not in words
    assert all(result["dry_run"] for result in done["results"])
    assert [(one["events"], one["seal"]) for one in done["results"][: len(recording)]] == [([], None)] * len(recording)
    assert not re.findall(r".{,30}\b50[1-9]\b", words + json.dumps(done))
    assert "#509 Session ends Seal, for the players to keep: 509-" in gm("run evening.txt")


def test_a_script_can_come_down_a_pipe(gm):
    assert json.loads(gm.start("--json", "run", "-").communicate("injure ada 1\nundo\n")[0])["events"] == [4, 5]


def test_a_huge_file_is_refused(gm):
    with open("huge.txt", "wb") as huge:
        huge.truncate(21_000_000)
    assert "over 20 MB" in gm.refused("run huge.txt")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"], ids=repr)
def test_blank_lines_count_towards_the_limit(gm, end):
    Path("long.txt").write_bytes(f"{end * 99_999}injure ada 1{end}".encode())
    assert "HP 10 -> 9/10" in gm("run long.txt")
    Path("long.txt").write_bytes(end.encode() * 100_001)
    assert "over 100,000 lines" in gm.refused("run long.txt")
