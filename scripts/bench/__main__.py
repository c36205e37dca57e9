"""Generates the campaigns, times everything, and prints the tables of docs/speed.md."""

import os
import platform
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import click
import psycopg

from scripts.bench import distant, measuring, peer, printing, timing
from scripts.bench.generate import generate
from scripts.bench.measuring import Figures

# From this many events on, `rebuild` and `import` are set beside the peer.
LONG = 250_000


@click.command()
@click.option("--sizes", default="1000,75000,250000,1000000", show_default=True, help="Their numbers of events.")
@click.option("--seed", default=1, show_default=True, help="Another seed gives other campaigns.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="A folder to keep the campaigns in.")
@click.option("--postgresql", metavar="URL", help="Also time the smallest and the largest there, in new databases.")
def main(sizes: str, seed: int, keep: Path | None, postgresql: str | None) -> None:
    """Time every feature on generated campaigns, and the eventsourcing library beside it."""
    os.environ["TRACKER_USER"] = "gm"
    lengths = sorted(map(int, sizes.split(",")))
    on_files: dict[int, Figures] = {}
    on_server: dict[int, Figures] = {}
    peers = {}
    with tempfile.TemporaryDirectory() as folder:
        keep = keep or Path(folder)
        keep.mkdir(parents=True, exist_ok=True)
        for size in lengths:
            if not (source := keep / f"campaign-{size}-{seed}.db").exists():
                print(f"Generating {size:,} events...", file=sys.stderr)
                generate(source, size, seed)
            print(f"Timing {size:,} events...", file=sys.stderr)
            with tempfile.TemporaryDirectory() as scratch:
                if size >= min(LONG, lengths[-1]):
                    peers[size] = peer.measure(Path(scratch), size)
                on_files[size] = on_a_file(source, Path(scratch))
                if postgresql and size in (lengths[0], lengths[-1]):
                    on_server[size] = on_postgresql(postgresql, Path(scratch))
        downtimes = {days: measuring.downtime(Path(folder), days) for days in (365, 1460)}
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()},", end=" ")
    print(f"SQLite {sqlite3.sqlite_version}.")
    printing.targets(on_files, on_server, peers, downtimes)
    printing.times("SQLite", on_files)
    if on_server:
        printing.times("PostgreSQL", on_server)


def on_a_file(source: Path, scratch: Path) -> Figures:
    db, names = Path(shutil.copy(source, scratch / "campaign.db")), (scratch / f"new-{n}.db" for n in count())
    figures = {("file", "bytes"): db.stat().st_size} | measuring.bulk(db, scratch, lambda: next(names))
    return figures | measuring.everyday(db, scratch) | measuring.over_the_floor(Path(shutil.copy(source, db)))


def on_postgresql(server: str, scratch: Path) -> Figures:
    with databases(server) as empty:
        timing.single(url := empty(), f"import {scratch}/log.jsonl")
        figures = measuring.bulk(url, scratch, empty) | measuring.round_trips(url) | distant.taps(url)
        return figures | measuring.everyday(url, scratch)


@contextmanager
def databases(server: str) -> Iterator[Callable[[], str]]:
    """Makes empty ones, and drops them afterwards."""
    made: list[str] = []

    def empty() -> str:
        made.append(name := f"tracker_benchmark_{os.getpid()}_{len(made)}")
        connection.execute(f"CREATE DATABASE {name}".encode())
        return urlsplit(server)._replace(path=f"/{name}").geturl()

    with psycopg.connect(server, autocommit=True) as connection:
        try:
            yield empty
        finally:
            for name in made:
                connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)".encode())


main()
