"""What differs between machines and shells: streams, paths and clocks."""

import io
import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.support import ROOT, TRACKER, Gm, ask, invoke
from tracker.cli import screen
from tracker.wording.rows import row


def shell(gm, line, **environment):
    """As a process of its own, with the shell's redirections."""
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *TRACKER, "--db", gm.db]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, encoding="utf-8", input="")


def test_redirected_output_is_utf8_whatever_the_locale(gm):
    gm("character add Łucja李")
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    assert "Łucja李" in shell(gm, "status", **narrow).stdout
    assert "Łucja李" in shell(gm, "injure nobody 1", **narrow).stderr


@pytest.mark.parametrize("line", ["log >&-", "--json injure ada 1 >&-"])
def test_closed_output_is_refused_before_anything_is_recorded(gm, line):
    done = shell(gm, line)
    assert (done.returncode, done.stderr.splitlines()[0]) == (1, "Error: Standard output is closed.")
    assert gm.pool("Ada", "hp") == "10/10"


@pytest.mark.parametrize("line", ["play", "run -", "replay --step", "character import -"])
def test_closed_input_reads_as_empty(gm, line):
    closed, empty = shell(gm, f"{line} <&-"), shell(gm, line)
    assert (closed.returncode, closed.stdout, closed.stderr) == (empty.returncode, empty.stdout, empty.stderr)


def test_closed_errors_leave_the_answer_and_the_exit_code(gm):
    done = shell(gm, "export 2>&-")
    assert (done.returncode, done.stdout) == (0, gm.raw("export").out)
    assert shell(gm, "injure 2>&-").returncode == 2


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home [gm]").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.mark.parametrize("command", ["backup", "export", "report", "audit ada --csv"])
def test_a_file_is_written_in_the_home_folder_but_never_over_the_campaign(home, command):
    gm = Gm("~/campaign.db")
    gm("init Home", "character add Ada")
    before = (home / "campaign.db").read_bytes()
    with gm.start("--json", "play") as play:
        assert "the campaign itself" in ask(play, f"{command} ~/campaign.db --force")["error"]
        assert ask(play, f"{command} ~/copy")["file"] == str(home / "copy")
    assert (home / "campaign.db").read_bytes() == before
    assert (home / "copy").stat().st_size


def test_files_are_read_from_the_home_folder(gm, home, monkeypatch):
    (home / "party.csv").write_text("name\nCleo")
    (home / "evening.txt").write_text("character import ~/*.csv")
    gm("run ~/evening.txt", "export ~/log.jsonl")
    monkeypatch.setenv("TRACKER_DB", "~/copy.db")
    assert json.loads(invoke("--json", "import", "~/log.jsonl").out)["db"] == str(home / "copy.db")
    assert "Cleo" in invoke("status").out


@pytest.mark.parametrize("name", ["~draft.db", "./~draft.db", "./~/draft.db"])
def test_a_tilde_can_begin_a_files_own_name(gm, home, name):
    Path("~").mkdir()
    gm(f"backup {name}")
    assert Path(name).is_file()
    assert Gm(name).json("seal") == gm.json("seal")


def test_an_unknown_home_folder_is_refused(gm, monkeypatch):
    assert "no home folder for ~nosuch" in gm.refused("backup ~nosuch/x.db")
    assert "no home folder for ~nosuch" in invoke("--db", "~nosuch/x.db", "status").err
    monkeypatch.setenv("TRACKER_DB", "~nosuch/x.db")
    assert "no home folder for ~nosuch" in invoke("init", "Lost").err


@pytest.mark.parametrize(
    ("pattern", "names"),
    [("?.csv", ["Cleo", "Dan"]), ("[cd].csv", ["Eve"]), ("c*.csv", ["Fay"]), ("*/*.csv d.csv", ["Gil", "Dan"])],
)
def test_a_pattern_names_several_files_unless_one_has_that_name(gm, pattern, names):
    Path("old").mkdir()
    for file, name in {"d": "Dan", "c": "Cleo", "[cd]": "Eve", "c*": "Fay", "old/g": "Gil"}.items():
        Path(f"{file}.csv").write_text(f"name\n{name}")
    assert [one["name"] for one in gm.json(f"character import {pattern}")["changes"]] == names


def test_nothing_else_is_a_pattern(gm):
    Path("ada.txt").write_text("injure ada 1")
    assert "takes 2" in gm("injure ada* 2")
    assert "Cannot read *.txt" in gm.refused("run *.txt")
    assert "No file matches *.csv" in gm.refused("character import *.csv")


@pytest.mark.parametrize(("name", "cause"), [("a\0b", "NUL"), ("x" * 300, "too long")], ids=["nul", "long"])
def test_an_impossible_name_is_refused_and_play_goes_on(gm, name, cause):
    with gm.start("--json", "play") as play:
        for command in ("backup", "export", "report", "audit ada --csv", "run", "character import"):
            assert cause in ask(play, f"{command} {name}")["error"], command
        assert ask(play, "injure ada 1")["events"] == [4]
    assert cause in invoke("--db", name, "init", "Lost").err
    assert cause in invoke("import", name).err


def test_json_can_name_a_file_whose_name_is_not_text(gm):
    assert gm.json("export caf\udce9.jsonl")["file"] == "caf?.jsonl"


class WindowsDatetime(datetime):
    def astimezone(self, tz=None):
        if not self.tzinfo and not datetime(1970, 1, 3) < self < datetime(3001, 1, 1):
            raise OSError(22, "Invalid argument")
        return super().astimezone(tz)


def test_as_of_takes_dates_for_which_windows_has_no_local_time(gm, monkeypatch):
    monkeypatch.setattr("tracker.campaign.read.status.datetime", WindowsDatetime)
    for date in ("0001-01-01", "1923-11-02", "1970-01-01"):
        assert f"Nothing had been recorded by {date}" in gm.refused(f"status --as-of {date}")
    assert "as the log stood at #3" in gm("status --as-of 3500-01-01")


class OldConsole(io.StringIO):
    def isatty(self):
        return True

    def fileno(self):
        return 1


@pytest.mark.parametrize("paged", [False, True])
def test_an_older_windows_console_is_coloured_by_calls_and_sent_no_codes(monkeypatch, paged):
    calls, console = Mock(), OldConsole()
    monkeypatch.setattr("rich.console.WINDOWS", True)
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: True)
    monkeypatch.setitem(sys.modules, "rich._win32_console", Mock(LegacyWindowsTerm=lambda file: calls))
    monkeypatch.setattr("sys.stdin", console)
    screen.show([row(("Crisis", "bad"))], console, paged)
    text, style = calls.write_styled.call_args.args
    assert (text, style.color.name, console.getvalue()) == ("Crisis", "red", "")


def test_the_demo_suggests_plain_commands_that_run_as_they_stand(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("TRACKER_LAUNCHER", raising=False)
    *tries, own = shell(Gm("the demo.db"), "demo").stdout.partition("Try next:\n")[2].splitlines()
    for line in [*tries, own.partition(": ")[2]]:
        assert line.strip().startswith("python -m tracker ")
        subprocess.run(line, shell=True, check=True, input=b"", capture_output=True)
    assert Path("demo.html").exists() and "Its name" in invoke("status").out


@pytest.mark.parametrize("programs", ["bin", "Scripts"])
def test_the_launcher_finds_an_environments_programs_in_either_folder(tmp_path, monkeypatch, programs):
    shutil.copytree(ROOT / "scripts", "scripts")
    Path("pyproject.toml").touch()
    # A stand-in for Python, whose environments hold programs that only repeat their arguments.
    python = tmp_path / "python3"
    python.write_text(f"""#!/bin/sh
        [ "$1" = -c ] && exit
        [ "$2" = venv ] || {{ echo "$@"; exit; }}
        mkdir -p "$4/{programs}" && cp "$0" "$4/{programs}/python" && cp "$0" "$4/{programs}/tracker"
    """)
    python.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    first, second = (subprocess.run(["scripts/tracker", "status"], capture_output=True, text=True) for _ in range(2))
    assert first.stdout == second.stdout == "status\n"
    assert "pip install" in first.stderr and not second.stderr
