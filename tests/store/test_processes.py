"""Real processes: killed, crowded, paused, and short of disk."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scripts.crash import kill_writers
from tests.support import Gm, ask
from tracker import Campaign
from tracker.store import schema


def test_a_killed_writer_loses_nothing(nowhere):
    assert kill_writers(str(nowhere), kills=4, seed=1)[0] >= 4


def test_eight_writers_each_decide_on_the_latest_state(either):
    either("character edit ada --qn 100")
    writers = [either.start("--json", "play") for _ in range(8)]
    for writer in writers:
        ask(writer, "status")
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(lambda writer: writer.communicate("spend ada 1 qp\n" * 20)[0], writers))
    answers = [json.loads(line) for output in outputs for line in output.splitlines()]
    assert sorted(answer["events"][0] for answer in answers if "events" in answer) == list(range(5, 105))
    assert [answer["error"][:12] for answer in answers if "error" in answer] == ["Ada has 0 QP"] * 60
    assert either.json("verify")["ok"]


def test_an_open_play_sees_what_another_process_wrote(either):
    with either.start("--json", "play") as play:
        ask(play, "spend ada 9 qp")
        either("spend ada 1 qp", "character add Cleo")
        assert "error" in ask(play, "spend ada 1 qp")
        assert ask(play, "injure cleo 1")["events"] == [7]


@pytest.mark.parametrize("reader", [["log"], ["--json", "log"], ["replay", "--step"], ["export"]])
def test_a_paused_reader_never_blocks_a_writer(gm, reader, monkeypatch):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        for _ in range(300):
            campaign.note("word " * 300)
    monkeypatch.setenv("TRACKER_LOCK_WAIT", "2")
    with gm.start(*reader) as paused:
        assert paused.stdout.read(10)
        gm("injure ada 1")
        assert paused.poll() is None
        paused.stdout.close()
        paused.stdin.close()
        assert paused.stderr.read() == ""


def test_a_copy_of_the_file_is_the_whole_campaign_while_play_is_open(gm):
    with gm.start("--json", "play") as play:
        seal = ask(play, "injure ada 3")["seal"]
        assert Gm(shutil.copy(gm.db, "copy.db")).json(f"verify --seal {seal}")["ok"]


def test_a_full_disk_gives_a_plain_message_and_loses_nothing(gm, tmp_path):
    (tmp_path / "long.txt").write_text(f"note {'x' * 1900}\n" * 200)
    seal, size = gm.json("seal"), os.path.getsize(gm.db)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, size // 2))

    for words in (["run", "long.txt"], ["backup", "copy.db"]):
        process = gm.start(*words, preexec_fn=fill_the_disk)
        out, err = process.communicate()
        assert (process.returncode, out) == (1, "")
        assert "full" in err and "Traceback" not in err
    assert gm.json("verify")["seal"] == seal["seal"]
    assert [path.name for path in tmp_path.iterdir()] == ["long.txt"]


def test_output_to_a_full_disk_gives_a_plain_message(gm):
    with open("/dev/full", "w") as full:
        assert "No space left" in gm.start("export", stdout=full).communicate()[1]


def test_a_read_only_file_can_be_read_and_says_why_it_cannot_be_written(gm):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        (copy := Path(shutil.copy(gm.db, folder))).chmod(0o444)
        gm("status", "injure ada 1", "verify")  # Imports it all while that is still allowed.
        me = os.geteuid()
        os.seteuid(me or 65534)
        try:
            assert "Ada" in Gm(copy)("verify", "status")
            assert "read-only" in Gm(copy).refused("injure ada 1")
        finally:
            os.seteuid(me)


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_a_read_only_file_of_an_earlier_release_is_read_and_left_alone(tmp_path, monkeypatch, file_mode, folder_mode):
    frozen = Path(__file__).parents[1] / "frozen" / "gurps.db"
    before, upgraded = frozen.read_bytes(), Gm(Path(shutil.copy(frozen, tmp_path)))
    upgraded("verify")
    expected = upgraded.raw("status").out
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        (copy := Path(shutil.copy(frozen, folder))).chmod(file_mode)
        # Another user may not be let into the checkout.
        monkeypatch.setattr(schema, "MIGRATIONS", shutil.copytree(schema.MIGRATIONS, Path(folder, "migrations")))
        monkeypatch.setattr(tempfile, "tempdir", scratch)
        os.chmod(folder, folder_mode)
        os.chmod(scratch, 0o777)
        me = os.geteuid()
        os.seteuid(me or 65534)
        try:
            shown = Gm(copy).raw("status")
            assert shown.out == expected, shown.err
            assert "read-only, or cannot be opened" in Gm(copy).raw("note no").err
        finally:
            os.seteuid(me)
        assert (copy.read_bytes(), sorted(os.listdir(folder))) == (before, ["gurps.db", "migrations"])
        assert not os.listdir(scratch)


@pytest.mark.parametrize("keep", [0, 10, 4096, -4096, -100])
def test_a_truncated_file_gives_a_plain_message_and_is_left_alone(gm, keep):
    gm.db.write_bytes(cut := gm.db.read_bytes()[:keep])
    for line in ("status", "injure ada 1", "verify"):
        result = gm.raw(line)
        assert result.code == 1
        assert any(cause in result.err for cause in ("damaged", "not a campaign", "no campaign"))
    assert json.loads(gm.raw("--json verify").out)["ok"] is False
    assert gm.db.read_bytes() == cut


def test_ctrl_c_gives_a_plain_message_and_records_nothing_in_part(gm, tmp_path):
    (tmp_path / "long.txt").write_text("fright party\n" * 50_000)
    process = gm.start("run", "long.txt", stdin=subprocess.DEVNULL)
    deadline = time.monotonic() + 30
    while not Path(f"{gm.db}-journal").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    err = process.communicate()[1]
    assert process.returncode == 130
    assert err.startswith("Error: Interrupted")
    assert gm.json("verify")["events"] == 3
