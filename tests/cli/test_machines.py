"""What differs between machines and shells: streams, paths and clocks."""

import os
import subprocess

import pytest

from tests.support import TRACKER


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
