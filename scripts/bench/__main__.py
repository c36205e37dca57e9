"""Generates the campaigns, times everything, and prints the tables of docs/speed.md."""

import os
import platform
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import click

from scripts.bench import features, peer
from scripts.bench.features import Figures
from scripts.bench.generate import generate

INTERFACES = ("single", "terminal", "play", "API", "page")


@click.command()
@click.option("--sizes", default="1000,100000,1000000", show_default=True, help="The campaigns' lengths, in events.")
@click.option("--seed", default=1, show_default=True, help="Another seed gives other campaigns.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="A folder to keep the campaigns in.")
def main(sizes: str, seed: int, keep: Path | None) -> None:
    """Time every feature on generated campaigns, and the eventsourcing library beside it."""
    os.environ["TRACKER_USER"] = "gm"
    measured: dict[int, Figures] = {}
    with tempfile.TemporaryDirectory() as folder:
        keep = keep or Path(folder)
        keep.mkdir(parents=True, exist_ok=True)
        for size in sorted(map(int, sizes.split(","))):
            if not (source := keep / f"campaign-{size}-{seed}.db").exists():
                print(f"Generating {size:,} events...", file=sys.stderr)
                generate(source, size, seed)
            print(f"Timing {size:,} events...", file=sys.stderr)
            with tempfile.TemporaryDirectory() as scratch:
                db = Path(shutil.copy(source, Path(scratch, "campaign.db")))
                measured[size] = features.bulk(db, Path(scratch)) | features.everyday(db, Path(scratch))
        floor, rates = features.the_floor(), peer.measure(Path(folder), max(measured))
        downtimes = {days: features.downtime(Path(folder), days) for days in (365, 730, 1460)}
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()},", end=" ")
    print(f"SQLite {sqlite3.sqlite_version}.")
    print(f"The floor: {floor * 1000:.0f} ms. The peer, in events a second:", end=" ")
    print(", ".join(f"{name} {rate:,.0f}" for name, rate in rates.items()) + ".\n")
    print_targets(measured, floor, rates, downtimes)
    print_times(measured)


def print_targets(
    measured: dict[int, Figures], floor: float, rates: dict[str, float], downtimes: dict[int, tuple[float, float, int]]
) -> None:
    small, large = measured[min(measured)], measured[max(measured)]
    events = large["events", "count"]
    rebuilds, imports = events / large["rebuild", "API"], events / large["import", "single"]
    rows: list[tuple[str, float, str, str]] = [
        (
            f"`rebuild` ({rebuilds:,.0f} a second), over the stock peer",
            rebuilds / rates["stock replay"],
            "4 or more",
            "",
        ),
        ("`rebuild`, over the tuned peer", rebuilds / rates["tuned replay"], "1 or more", "2"),
        (f"`import` ({imports:,.0f} a second), over the tuned save", imports / rates["tuned save"], "1 or more", "2"),
        ("`import`, over the peer's bare put", imports / rates["bare put"], "", ""),
    ]
    for name in ("status", "fright party"):
        for interface, said in (("single", "into a pipe"), ("terminal", "on a terminal")):
            rows.append((f"single `{name}` {said}, over the floor", large[name, interface] / floor, "1.5", "1.2"))
        rows.append(
            (f"single `{name}`, largest over smallest", large[name, "single"] / small[name, "single"], "1.15", "1")
        )
    for interface in ("play", "API"):
        worst = max(figures[name, interface] for figures in measured.values() for name in ("fright party", "rest 10m"))
        rows.append((f"the slowest party command in {interface}, over the floor", worst / floor, "0.1", "0.02"))
    for name in ("undo, recent", "explain", "status --at", "replay", "replay --corrected", "recap", "live page"):
        worst = max(large[key] / small[key] for key in large if key[0] == name)
        rows.append((f"{name}: largest over smallest, in the worst interface", worst, "2", "1.2"))
    for name in ("undo, first event", "amend, first sheet"):
        rows.append((f"{name}, over `rebuild`", large[name, "API"] / large["rebuild", "API"], "0.5", "0.2"))
    rows.append(("`stats`, over `rebuild`", large["stats, whole", "API"] / large["rebuild", "API"], "2", ""))
    for days, (roll, both, owed) in downtimes.items():
        target = ("3", "1.5") if days == 365 else ("linear", "")
        rows.append((f"`roll party` after `rest {days}d` ({owed:,} rolls), over the floor", roll / floor, *target))
        rows.append(("the rest and the rolls in one `run`, over the floor", both / floor, *target))
    for name in ("rebuild", "verify", "export", "import"):
        rows.append((f"peak memory of `{name}`, MB", large[name, "memory"] / 1e6, "200", "100"))
    rows.append(("file size, bytes an event", large["file", "bytes"] / events, "350", "200"))
    rows.append(("report of one session, MB", large["report", "bytes"] / 1e6, "", ""))
    print("| What | Measured | Target | Goal |\n|---|--:|--:|--:|")
    for what, value, must, goal in rows:
        print(f"| {what} | {value:.3g} | {must} | {goal} |")


def print_times(measured: dict[int, Figures]) -> None:
    print("\n| Milliseconds | Through | " + " | ".join(f"{size:,} events" for size in measured) + " |")
    print("|---|---|" + "--:|" * len(measured))
    first = next(iter(measured.values()))
    for name in dict.fromkeys(name for name, interface in first if interface in INTERFACES):
        through = [interface for interface in INTERFACES if (name, interface) in first]
        cells = (" / ".join(_ms(figures[name, interface]) for interface in through) for figures in measured.values())
        print(f"| {name} | {' / '.join(through)} | {' | '.join(cells)} |")


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.01)}f}"


main()
