"""Kills a writer at random moments, and checks each time that no command is lost or there in part."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import click

from tracker import Campaign

PARTY = 6


def write_until_killed(db: str, round_: int, seconds: float) -> list[str]:
    """The notes of the commands that were acknowledged. The time runs from the first."""
    command = [sys.executable, "-m", "tracker", "--db", db, "--json", "play"]
    acknowledged: list[str] = []
    with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdin and writer.stdout
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            note = f"{round_}-{len(acknowledged)}"
            writer.stdin.write(f"fright party --by gm --note {note}\n".encode())
            writer.stdin.flush()
            if not (answer := writer.stdout.readline()).endswith(b"\n"):
                break
            assert len(json.loads(answer)["events"]) == PARTY
            acknowledged.append(note)
            if len(acknowledged) == 1:
                threading.Timer(seconds, writer.kill).start()
    assert acknowledged and writer.wait() == -9, "the writer was not killed at work"
    return acknowledged


def kill_writers(db: str, kills: int, seed: int) -> tuple[int, int]:
    """How many commands were acknowledged, and how many kills left a transaction half written."""
    with Campaign.create(db, "Crash", by="gm") as campaign:
        campaign.add_character("Hero", count=PARTY, by="gm")
    random, acknowledged, mid_write = Random(seed), set(), 0
    for round_ in range(kills):
        acknowledged |= set(write_until_killed(db, round_, random.uniform(0, 0.03)))
        mid_write += Path(f"{db}-journal").exists()
        with Campaign.open(db) as campaign:
            verified, stored = campaign.verify(), Counter(line.note for line in campaign.log(kind="fright"))
        assert verified.ok, verified.error
        assert acknowledged <= stored.keys(), "an acknowledged command is lost"
        assert set(stored.values()) == {PARTY}, "a command is there in part"
    return len(acknowledged), mid_write


@click.command()
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--db", help="An empty PostgreSQL database (default: a new SQLite file).")
def main(kills: int, seed: int, db: str | None) -> None:
    """Kill a writer at random moments, and check the campaign after each."""
    with tempfile.TemporaryDirectory() as folder:
        acknowledged, mid_write = kill_writers(db or f"{folder}/crash.db", kills, seed)
    print(f"{kills} kills ({mid_write} left a journal): all {acknowledged:,} acknowledged commands are there, whole.")


if __name__ == "__main__":
    main()
