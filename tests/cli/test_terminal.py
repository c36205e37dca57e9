"""In a real pseudo-terminal."""

import os
import re
import time

import pexpect
import pyte
import pytest

from tests.support import TRACKER
from tracker import Campaign


class Terminal:
    def __init__(self, db, *words, **environment):
        self.screen, self.raw = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        environment = os.environ | {"TERM": "xterm"} | environment
        self.process = pexpect.spawn(
            TRACKER[0], [*TRACKER[1:], "--db", str(db), *words], env=environment, dimensions=(24, 80)
        )
        self.screen.write_process_input = self.process.send

    def shows(self, text):
        deadline = time.monotonic() + 20
        while text not in (seen := "\n".join(self.screen.display)):
            assert time.monotonic() < deadline, f"no {text!r} in:\n{seen}"
            try:
                self.raw += (data := self.process.read_nonblocking(65_536, 0.1))
                self.stream.feed(data)
            except pexpect.TIMEOUT:
                pass
        return seen

    def type(self, keys, then):
        self.process.send(keys)
        return self.shows(then)

    def ends(self):
        self.raw += self.process.read()
        self.process.close()
        return self.process.exitstatus


def test_the_prompt_completes_remembers_and_shows_the_party(gm):
    gm('fright ada "pale hound" --roll 9')
    play = Terminal(gm.db, "play")
    play.shows("Ada   HP 10/10 FP 10/10 QP 10/10 SP 9/10")
    play.type("frig\t", "> fright")
    play.type(" ada,b\t", "> fright ada,Bram")
    play.type(" pa\t", '"pale hound"')
    play.type(" --da\t", "--dark")
    play.process.send("\x03")
    play.type("lose bram 10 sp\r", "day 1 00:00 | Bram owes 1 Crisis roll")
    play.type("nonsense\r", "No such command")
    play.type("\x1b[A\x1b[A\r", "SP 0/9 -> -10/6")
    gm("wait 1h")
    play.shows("day 1 01:00 |")
    play.process.sendeof()
    assert play.ends() == 0
    assert [line["kind"] for line in gm.json("log")["log"][4:]] == ["lose", "lose", "wait"]


def test_the_bottom_line_shows_the_turn(gm):
    gm("battle start")
    play = Terminal(gm.db, "play")
    play.shows("Ada   HP 10/10")
    play.type("next\r", "day 1 00:00 | Round 1: Ada's turn")
    gm("next", "next")
    play.shows("day 1 00:00:01 | Round 2: Ada's turn")
    play.process.sendeof()
    assert play.ends() == 0


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_status_fits_the_screen_and_honours_no_color(gm, environment, coloured):
    gm("character add '[/ooc] :bat: [red]' --count 4", "spend party 4 fp", "lose party 6 sp")
    status = Terminal(gm.db, "status", **environment)
    assert status.ends() == 0
    text = status.raw.decode()
    lines = re.sub(r"\x1b\[[0-9;]*m", "", text).splitlines()
    assert ("\x1b[" in text) == coloured
    assert "█" in text and "[/ooc] :bat: [red] 4" in text
    assert len(lines) < 24 and max(map(len, lines)) <= 80


def test_a_long_log_is_paged(gm):
    gm("character add Rat --count 30")
    log = Terminal(gm.db, "log", PAGER="sed s/^/paged:/")
    assert log.ends() == 0
    assert log.raw.count(b"paged:") > 60


def test_a_pager_is_never_given_colours_that_it_would_show_as_codes(gm):
    gm("character add Rat --count 30")
    log = Terminal(gm.db, "log", PAGER="cat -v")
    assert log.ends() == 0
    assert b"Rat 30" in log.raw and b"^[" not in log.raw


def test_a_replay_steps_a_command_at_a_time(gm):
    gm("injure party 1", "note later")
    replay = Terminal(gm.db, "replay", "--step")
    replay.shows("Enter for more")
    assert "later" not in replay.type("\r" * 4, "#5 Bram takes 1")
    replay.process.send("q\r")
    assert replay.ends() == 0


def test_long_work_shows_a_bar_on_a_terminal_only(gm, tmp_path):
    (tmp_path / "long.txt").write_text("fright party --dry-run\n" * 100_000)
    run = Terminal(gm.db, "run", "long.txt")
    run.shows("Running")
    run.process.sendintr()
    assert run.ends() == 130
    reported = []
    with Campaign.open(gm.db, progress=lambda *report: reported.append(report)) as campaign:
        campaign.verify()
    assert reported and gm.raw("verify").err == ""


def test_a_backlog_of_rolls_and_a_long_replay_report_progress(gm):
    gm("scar party 3000", "waive party", "rest 2100d")
    doing = set()
    with Campaign.open(gm.db, progress=lambda what, done, total: doing.add(what)) as campaign:
        campaign.roll("party")
        assert doing == {"Rolling", "Recording"}
        for corrected in (False, True):
            doing.clear()
            campaign.replay(corrected=corrected)
            assert "Replaying" in doing
