"""Timing one campaign. Figures are seconds, by (feature, interface), unless the key says otherwise."""

import shutil
import statistics
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from scripts.bench import features, table
from scripts.bench.features import Feature
from scripts.bench.generate import PARTY
from scripts.bench.timing import Play, Where, floor, median, peak, single
from scripts.bench.trips import Wire
from tracker import Campaign
from tracker.web.live import LiveView

Figures = dict[tuple[str, str], float]


def everyday(db: Where, scratch: Path) -> Figures:
    with Campaign.open(db) as campaign:
        figures = {("events", "count"): campaign.status().as_of, ("live page", "browser"): _live_page(campaign)}
        figures |= _through_all(db, campaign, features.reading(campaign))
        figures |= _through_all(db, campaign, features.recording(campaign))
        with table.served(db) as served:
            times, figures["tap", "bytes"] = served.taps(campaign)
        figures["tap to eight phones, median", "browser"] = statistics.median(times)
        figures["tap to eight phones, 95th percentile", "browser"] = statistics.quantiles(times, n=20)[-1]
        (script := scratch / "script.txt").write_text("fright party moth\nheal party 3 sp\nnote on\nwait 1m\n" * 25)
        figures["run, 100 lines", "single"] = median(lambda: single(db, f"run {script}"), 3)
        rats = (f"Rat {number},4,9,yes\n" for number in range(500))
        (sheets := scratch / "mob.csv").write_text("Name,ST,HT,NPC\n" + "".join(rats))
        imported = partial(single, db, f"character import {sheets} --dry-run")
        figures["character import, 500", "single"] = median(imported, 3)
        return figures | _through_all(db, campaign, features.fighting(campaign))


def _through_all(db: Where, campaign: Campaign, wanted: list[Feature]) -> Figures:
    figures: Figures = {}
    with closing(Play(db)) as play:
        for name, line, call, back in wanted:
            then: Callable[[], object] = getattr(campaign, back) if back else lambda: None
            figures[name, "API"] = median(call, 21, then)
            figures[name, "play"] = median(partial(play.ask, line), 21, then)
            figures[name, "single"] = median(partial(single, db, line), 5, then)
            if name in ("status", "fright party"):
                figures[name, "terminal"] = median(partial(single, db, line, terminal=True), 5, then)
    # Apart from the others, as an open screen does work for every event.
    with table.served(db) as served:
        for name, line, _, back in wanted:
            times: list[float] = []
            while len(times) < 5 and sum(times) < 1:
                times.append(served.type(line))
                if back:
                    served.type(back)
            figures[name, "browser"] = statistics.median(times)
    return figures


def _live_page(campaign: Campaign) -> float:
    """What the server does for a page that is open on the latest session, after each event."""
    live = LiveView(campaign, gm=False)

    def catch_up() -> None:
        live.overview("")
        live.part(campaign.status().as_of, "")

    def record() -> None:
        campaign.note("Something stirs.")

    catch_up()
    record()
    return median(catch_up, 9, record)


def bulk(db: Where, scratch: Path, empty: Callable[[], Where]) -> Figures:
    """`empty` gives a place for another campaign."""
    figures: Figures = {}
    with Campaign.open(db) as campaign:
        figures["rebuild", "API"] = min(median(campaign.rebuild, 1) for _ in range(5 if isinstance(db, Path) else 1))
    jobs = {
        "rebuild": "rebuild",
        "export": f"export {scratch}/log.jsonl --force",
        "import": f"import {scratch}/log.jsonl",
        # The rebuild has dropped its checkpoints, which the jobs after it find in place.
        "the first players' seal": "seal --players",
        "verify": "verify",
        "backup": f"backup {scratch}/backup.db --force",
        "report": f"report {scratch}/report.html --force",
    }
    for name, line in jobs.items():
        where = empty if name == "import" else lambda: db
        figures[name, "single"] = median(partial(single, where(), line), 1)
        if isinstance(db, Path):
            figures[name, "memory"], figures[name, "processes"] = peak(where(), line)
    figures["report", "bytes"] = (scratch / "report.html").stat().st_size
    return figures


def over_the_floor(db: Path) -> Figures:
    """Each runs in turn with the floor, since a shared machine drifts."""
    rounds = []
    for _ in range(21):
        runs = (floor, partial(single, db, "status"), partial(single, db, "fright party moth"))
        rounds.append([median(run, 1) for run in runs])
        single(db, "undo")
    bare, status, fright = map(statistics.median, zip(*rounds, strict=True))
    return {("floor", "seconds"): bare, ("status", "floors"): status / bare, ("fright party", "floors"): fright / bare}


def round_trips(url: str) -> Figures:
    wire, figures = Wire(url), {}
    with Campaign.open(wire.url) as campaign:
        campaign.status()
        commands = {"fright party": partial(campaign.fright, "party", "moth"), "rest": partial(campaign.rest, "10m")}
        for name, command in commands.items():
            figures[name, "trips"], figures[f"undo of {name}", "trips"] = wire.trips(command), wire.trips(campaign.undo)
    return dict(figures)


def downtime(scratch: Path, days: int) -> tuple[float, float, int]:
    """Seconds for the rolls as a single command, and for the rest and the rolls in one `run`; and how many rolls."""
    with Campaign.create(start := scratch / f"scarred-{days}.db", "Scarred", dice=Random(1)) as campaign:
        for name in PARTY:
            campaign.add_character(name)
        # So deep that nobody recovers in the time, and each owes three rolls on every day.
        campaign.scar("party", days)
        campaign.set_pool("party", "sp", -days)
        campaign.set_pool("party", "hp", -days)
        campaign.waive("party")
    db, script = scratch / "scarred.db", scratch / "downtime.txt"
    script.write_text(f"rest {days}d\nroll party\n")
    with Campaign.open(shutil.copy(start, db)) as campaign:
        owed = sum(sum(change.after.owed.values()) for change in campaign.rest(f"{days}d").changes if change.after)
    rested = shutil.copy(db, scratch / "rested.db")
    rolls = median(lambda: single(db, "roll party"), 5, lambda: shutil.copy(rested, db))
    shutil.copy(start, db)
    return rolls, median(lambda: single(db, f"run {script}"), 5, lambda: shutil.copy(start, db)), owed
