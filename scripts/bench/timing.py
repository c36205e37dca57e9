"""Timing one feature through each interface."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

TRACKER = str(Path(sys.executable).with_name("tracker"))
FLOOR = "import click, sqlalchemy; sqlalchemy.create_engine('sqlite://').connect()"


def median(action: Callable[[], object], runs: int, then: Callable[[], object] = lambda: None) -> float:
    """In seconds. `then` puts things back after each run, and is not timed. Slow actions get fewer runs."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 3:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
        then()
    return statistics.median(times)


def process(*arguments: str) -> int:
    """Runs one to its end, and returns its peak memory in bytes."""
    # A child's peak counts what it was forked from, so a small process stands in between.
    report = "import os,sys; p=os.posix_spawn(sys.argv[1],sys.argv[1:],os.environ); _,s,u=os.wait4(p,0); "
    report += "print(u.ru_maxrss,file=sys.stderr); sys.exit(bool(s))"
    done = subprocess.run(
        [sys.executable, "-Sc", report, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return int(done.stderr.split()[-1]) * (1 if sys.platform == "darwin" else 1024)


def floor() -> None:
    subprocess.run([sys.executable, "-c", FLOOR], check=True)


def single(db: Path, line: str, terminal: bool = False) -> None:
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

    def __init__(self, db: Path) -> None:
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
