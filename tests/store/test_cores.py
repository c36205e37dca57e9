"""Long jobs give the same answers in helper processes as in one."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

from tests.campaigns import play, started
from tests.support import Gm, sql, tamper

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="helpers are forked only on Linux")

# Any job is shared, in short stretches, as if on three cores. Each fork leaves a mark.
EAGER = """
import os, sys
from tracker.store import cores
from tracker.campaign.upkeep import verify
cores.WORTHWHILE, verify.STRETCH, os.sched_getaffinity = 0, 7, lambda pid: {0, 1, 2}
os.register_at_fork(after_in_child=lambda: open(f"helper-{os.getpid()}", "w").close())
"""
COMMAND = EAGER + "from tracker.__main__ import main; main()"


def shared(db, *words):
    done = subprocess.run([sys.executable, "-c", COMMAND, "--db", db, *words], capture_output=True, text=True)
    helpers = list(Path().glob("helper-*"))
    assert helpers and "Traceback" not in done.stderr
    for mark in helpers:
        mark.unlink()
    return done


@pytest.fixture
def played(new_file):
    with started(path := new_file(), 7) as campaign, campaign.transaction():
        assert len(list(play(campaign, 7, 300))) > 150
    return Gm(path)


def projections(db):
    return [sql(db, f"SELECT * FROM {table} ORDER BY 1, 2, 3") for table in ("roster", "snapshots")]


def test_helpers_give_what_one_process_does(played):
    played("rebuild", "export log.jsonl", "report alone.html --gm")
    alone, seal = projections(played.db), played.json("seal --players")["seal"]
    assert shared(played.db, "rebuild").returncode == 0
    assert seal in shared(played.db, "seal", "--players").stdout
    assert shared(played.db, "verify", "--seal", seal).returncode == 0
    assert shared(played.db, "backup", "copy.db").returncode == 0
    # Only a copy of the file's own pages has the checkpoints.
    assert sql("copy.db", "SELECT id FROM checkpoints")
    assert shared("moved.db", "import", "log.jsonl").returncode == 0
    assert [projections(db) for db in (played.db, "copy.db", "moved.db")] == [alone] * 3
    assert shared(played.db, "stats", "--players").stdout == played.raw("stats --players").out
    assert shared(played.db, "log", "--search", "rats").stdout == played.raw("log --search rats").out
    assert shared(played.db, "report", "shared.html", "--gm").returncode == 0
    assert Path("shared.html").read_text() == Path("alone.html").read_text()


@pytest.mark.parametrize("number", [7, 8, 30])
@pytest.mark.parametrize("change", ["UPDATE events SET hash = x'00'", "DELETE FROM events"])
def test_the_first_fault_is_named_wherever_the_stretches_meet(played, number, change):
    tamper(played.db, f"{change} WHERE id IN ({number}, 90)")
    assert f"Event #{number} " in shared(played.db, "verify").stderr


def test_a_helper_refuses_an_edited_export(played):
    Path("bad.jsonl").write_text(played.raw("export").out.replace("Bram", "Bran"))
    assert "#3 does not match its hash" in shared("new.db", "import", "bad.jsonl").stderr
    assert not Path("new.db").exists()


def test_helpers_are_not_asked_about_what_only_this_transaction_has(played):
    program = EAGER + (
        "from tracker import Campaign\n"
        "with Campaign.open(sys.argv[1]) as campaign, campaign.transaction():\n"
        "    campaign.add_character('Late')\n"
        "    campaign.rebuild()\n"
    )
    subprocess.run([sys.executable, "-c", program, played.db], check=True)
    assert played("verify") and played.pool("Late", "hp") == "10/10"


def test_no_helper_outlives_a_killed_program(played):
    program = EAGER + (
        "import time; from tracker import Campaign\n"
        "list(cores.spread(Campaign.open(sys.argv[1])._connection.db, time.sleep, [60] * 3, 1))"
    )
    with subprocess.Popen([sys.executable, "-c", program, played.db], stdout=subprocess.PIPE) as parent:
        while len(list(Path().glob("helper-*"))) < 3:
            assert parent.poll() is None
            time.sleep(0.02)
        os.kill(parent.pid, 9)
        # The pipe ends only when every process that shares it has.
        assert parent.communicate(timeout=20)[0] == b""


def test_ctrl_c_however_often_and_early_ends_the_program(played):
    program = EAGER + (
        "import time; from tracker import Campaign\n"
        "list(cores.spread(Campaign.open(sys.argv[1])._connection.db, time.sleep, [0.5] * 99, 1))"
    )
    command = [sys.executable, "-c", program, played.db]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as parent:
        while not list(Path().glob("helper-*")):
            assert parent.poll() is None
        for _ in range(3):
            os.killpg(parent.pid, signal.SIGINT)
            time.sleep(0.1)
        assert b"KeyboardInterrupt" in parent.communicate(timeout=10)[1]


def test_with_no_process_to_spare_the_work_is_done_alone(played):
    scarce = "once = [os.fork]; os.fork = lambda: once.pop()() if once else os.stat('no process')\n"
    program = [sys.executable, "-c", EAGER + scarce + "from tracker.__main__ import main; main()"]
    assert "sound" in subprocess.check_output([*program, "--db", played.db, "verify"], text=True, timeout=30)


def test_a_progress_bar_leaves_the_helpers_on(played):
    # The clock races, so that the bar appears at once.
    hurried = "import itertools, types, tracker.cli.screen as s\n"
    hurried += "s.time = types.SimpleNamespace(monotonic=itertools.count(1).__next__)\n"
    words, helpers = ["-c", hurried + COMMAND, "--db", str(played.db), "verify"], []
    for run in (
        lambda: subprocess.check_output([sys.executable, *words]),
        lambda: pexpect.spawn(sys.executable, words, env=os.environ | {"TERM": "xterm"}).read(),
    ):
        shown = run()
        helpers.append(len([mark.unlink() for mark in Path().glob("helper-*")]))
    assert b"Checking the chain" in shown and b"Seal: " in shown
    assert helpers[0] == helpers[1] > 3
