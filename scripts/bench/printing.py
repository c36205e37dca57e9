"""The figures as the tables of docs/speed.md."""

from collections.abc import Iterator

from scripts.bench.measuring import Figures

INTERFACES = ("single", "terminal", "play", "API", "browser")
FLAT = ("fright party", "next, of 50", "undo, recent", "explain", "status --at", "replay", "recap", "live page")
LONG_JOBS = ("rebuild", "verify", "backup", "export", "import", "report")

# What, as measured, and the target.
Row = tuple[str, float, str]
BySize = dict[int, Figures]


def targets(
    files: BySize, server: BySize, peers: dict[int, dict[str, float]], downtimes: dict[int, tuple[float, float, int]]
) -> None:
    floor = files[max(files)]["floor", "seconds"]
    print(f"The floor: {floor * 1000:.0f} ms.")
    for size, rates in peers.items():
        print(f"The peer at {size:,}, in events a second:", end=" ")
        print(", ".join(f"{name} {rate:,.0f}" for name, rate in rates.items()) + ".")
    rows = [*_beside_the_peer(files, peers), *_at_the_table(files, server), *_long_jobs(files[max(files)])]
    for days, (roll, _, owed) in downtimes.items():
        rows.append((f"`roll party` after `rest {days}d` ({owed:,} rolls), over the floor", roll / floor, "linear"))
    print("\n| What | Measured | Target |\n|---|--:|--:|")
    for what, value, target in rows:
        print(f"| {what} | {value:.3g} | {target} |")


def _beside_the_peer(files: BySize, peers: dict[int, dict[str, float]]) -> Iterator[Row]:
    for size, rates in peers.items():
        for name, interface, theirs, target in (
            ("rebuild", "API", "tuned replay", "2 or more"),
            ("import", "single", "tuned save", "1.6 or more"),
        ):
            rate = files[size]["events", "count"] / files[size][name, interface]
            yield f"`{name}` at {size:,} ({rate:,.0f} a second), over the {theirs}", rate / rates[theirs], target


def _at_the_table(files: BySize, server: BySize) -> Iterator[Row]:
    small, large = files[min(files)], files[max(files)]
    for name in ("status", "fright party"):
        worst = max(figures[name, "floors"] for figures in files.values())
        yield f"single `{name}`, over the floor, at its worst size", worst, "1.1"
    for name in FLAT:
        worst = max(large[key] / small[key] for key in large if key[0] == name and key[1] in INTERFACES)
        yield f"{name}: largest over smallest, in the worst interface", worst, "2"
    for where, sizes in (("SQLite", files), ("PostgreSQL", server)):
        if taps := [figures["tap to eight phones, 95th percentile", "browser"] for figures in sizes.values()]:
            yield f"a tap to eight phones on {where}: 95th percentile in ms, at its worst size", 1000 * max(taps), "150"
    for size, figures in server.items():
        for until, target in (("answer", "400"), ("screens", "")):
            worst = max(seconds for key, seconds in figures.items() if key[1] == f"distant {until}")
            yield f"PostgreSQL 30 ms away, {size:,} events: the slowest tap to its {until}, ms", 1000 * worst, target
    yield "the largest update to a phone, kB", max(figures["tap", "bytes"] for figures in files.values()) / 1000, "10"
    for (name, unit), trips in server[max(server)].items() if server else ():
        if unit == "trips":
            yield f"round trips to PostgreSQL: {name}", trips, "12" if name.startswith("undo") else "6"


def _long_jobs(large: Figures) -> Iterator[Row]:
    rebuild = large["rebuild", "API"]
    for name, target in (("retime, first evening", "1"), ("amend, first sheet", ""), ("stats, whole", "2")):
        yield f"{name}, over `rebuild`", large[name, "API"] / rebuild, target
    for name in LONG_JOBS:
        yield f"peak MB of `{name}`, in {large[name, 'processes']} processes", large[name, "memory"] / 1e6, "200"
    yield "file size, bytes an event", large["file", "bytes"] / large["events", "count"], "300"


def times(where: str, measured: BySize) -> None:
    print(f"\n| Milliseconds on {where} | Through | " + " | ".join(f"{size:,} events" for size in measured) + " |")
    print("|---|---|" + "--:|" * len(measured))
    first = next(iter(measured.values()))
    for name in dict.fromkeys(name for name, interface in first if interface in INTERFACES):
        through = [interface for interface in INTERFACES if (name, interface) in first]
        cells = (" / ".join(_ms(figures[name, interface]) for interface in through) for figures in measured.values())
        print(f"| {name} | {' / '.join(through)} | {' | '.join(cells)} |")


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.01)}f}"
