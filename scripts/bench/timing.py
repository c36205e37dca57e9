"""Timing one feature through each interface."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

# A file, or a PostgreSQL URL.
Where = Path | str
TRACKER = str(Path(sys.executable).with_name("tracker"))
FLOOR = "import click, sqlalchemy; sqlalchemy.create_engine('sqlite://').connect()"


def median(action: Callable[[], object], runs: int, then: Callable[[], object] = lambda: None) -> float:
    """In seconds. `then` puts things back after each run, and is not timed. Slow actions get fewer runs."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 1.2:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
        then()
    return statistics.median(times)


def peak(db: Where, line: str) -> tuple[int, int]:
    """Runs a command to its end. The most bytes that all its processes held together, and the most processes."""
    most = processes = 0
    with subprocess.Popen([TRACKER, "--db", str(db), *shlex.split(line)], stdout=subprocess.DEVNULL) as running:
        parent = psutil.Process(running.pid)
        while running.poll() is None:
            with suppress(psutil.Error):
                # What a helper shares with its parent is counted there.
                own = [helper.memory_full_info().uss for helper in parent.children()]
                most, processes = max(most, parent.memory_info().rss + sum(own)), max(processes, 1 + len(own))
            time.sleep(0.01)
    assert not running.returncode, line
    return most, processes


def floor() -> None:
    subprocess.run([sys.executable, "-c", FLOOR], check=True)


def single(db: Where, line: str, terminal: bool = False) -> None:
    command = [TRACKER, "--db", str(db), *shlex.split(line)]
    if not terminal:
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return
    ours, theirs = os.openpty()
    subprocess.run(command, stdout=theirs, check=True)
    os.close(ours)
    os.close(theirs)


class Play:
    """An open `play`, asked over a pipe."""

    def __init__(self, db: Where) -> None:
        command = [TRACKER, "--db", str(db), "--json", "play"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, line: str) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        if (answer := self.process.stdout.readline()).startswith(b'{"error"') or not answer:
            raise RuntimeError(f"{line}: {answer!r}")

    def close(self) -> None:
        self.process.communicate()
