"""What is timed on one campaign. Figures are seconds, by (feature, interface), unless the key says otherwise."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from scripts.bench.generate import PARTY
from scripts.bench.timing import TRACKER, Play, floor, median, process, single
from tracker import Campaign
from tracker.web.live import LiveView
from tracker.web.report import make_report

Figures = dict[tuple[str, str], float]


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


def everyday(db: Path, scratch: Path) -> Figures:
    figures: Figures = {}
    with Campaign.open(db) as c, closing(Play(db)) as play:
        count, sessions, clock = c.status().as_of, c.sessions(), c.status().time
        # Each stands at the same place in a game session, however long the campaign.
        middle = sessions[len(sessions) // 2]
        recent = max(line.id for line in c.log(kind="fright", limit=9) if line.standing == "in force")
        old = next(line.id for line in c.log(kind="fright", session=middle.number) if line.standing == "in force")
        first = next(line.id for line in c.log(who="ada") if line.standing == "in force" and line.id != line.who)
        when = c.calendar.show(clock // 2)
        (script := scratch / "script.txt").write_text("fright party moth\nheal party 3 sp\nnote on\nwait 1m\n" * 25)

        def undo() -> None:
            c.undo()

        def redo() -> None:
            c.redo()

        def nothing() -> None:
            pass

        features: list[tuple[str, str, Callable[[], object], Callable[[], None]]] = [
            ("status", "status", c.status, nothing),
            ("explain", f"explain {old}", lambda: c.explain(old), nothing),
            ("status --at", f"status --at '{when}'", lambda: c.status(at=when), nothing),
            ("status --as-of, recent", f"status --as-of {recent}", lambda: c.status(as_of=recent), nothing),
            ("status --as-of, halfway", f"status --as-of {old}", lambda: c.status(as_of=old), nothing),
            ("replay", f"replay {middle.number}", lambda: c.replay(middle.number), nothing),
            (
                "replay --corrected",
                f"replay {middle.number} --corrected",
                lambda: c.replay(middle.number, corrected=True),
                nothing,
            ),
            ("odds party", "odds party", lambda: c.odds("party"), nothing),
            ("log --limit 50", "log --limit 50", lambda: list(c.log(limit=50)), nothing),
            ("log --search", "log --search unicorn", lambda: list(c.log(search="unicorn")), nothing),
            ("log --search, a result", "log --search shock", lambda: list(c.log(search="shock")), nothing),
            (
                "log --state, the last",
                "log --who bram --state shock --limit 1",
                lambda: list(c.log(who="bram", state="shock", limit=1)),
                nothing,
            ),
            (
                "audit, one session",
                f"audit ada --session {middle.number}",
                lambda: c.audit("ada", session=middle.number),
                nothing,
            ),
            ("audit, whole", "audit ada sp", lambda: c.audit("ada", "sp"), nothing),
            ("audit party", "audit party sp", lambda: c.audits("party", "sp"), nothing),
            ("recap", f"recap {middle.number}", lambda: c.recap(middle.number), nothing),
            ("stats, one session", f"stats --session {middle.number}", lambda: c.stats(session=middle.number), nothing),
            ("stats, whole", "stats", c.stats, nothing),
            ("stats --players", "stats --players", lambda: c.stats(players=True), nothing),
            (
                "report, one session",
                f"report {scratch / 'report.html'} --force --session {middle.number}",
                lambda: make_report(c, session=middle.number),
                nothing,
            ),
        ]
        figures["live page", "page"] = _live_page(c)
        features += [
            ("undo, recent", f"undo {recent}", lambda: c.undo(recent), redo),
            ("undo, first event", f"undo {first}", lambda: c.undo(first), redo),
            # The two timelines never agree again, so every later event of the character's is folded twice.
            ("amend, first sheet", "amend 2 --will 15", lambda: c.amend(2, sheet={"will": 15}), undo),
            ("fright party", "fright party moth", lambda: c.fright("party", "moth"), undo),
            ("rest 10m", "rest 10m", lambda: c.rest("10m"), undo),
        ]
        for name, line, call, then in features:
            figures[name, "API"] = median(call, 21, then)
            figures[name, "play"] = median(partial(play.ask, line), 21, then)
            figures[name, "single"] = median(partial(single, db, line), 7, then)
            if name in ("status", "fright party"):
                figures[name, "terminal"] = median(partial(single, db, line, terminal=True), 7, then)
        figures["run, 100 lines", "single"] = median(lambda: single(db, f"run {script}"), 3)
    figures["report", "bytes"] = (scratch / "report.html").stat().st_size
    figures["events", "count"] = count
    return figures


def bulk(db: Path, scratch: Path) -> Figures:
    figures: Figures = {("file", "bytes"): db.stat().st_size}
    with Campaign.open(db) as campaign:
        figures["rebuild", "API"] = min(median(campaign.rebuild, 1) for _ in range(3))
    exported, imported = scratch / "log.jsonl", scratch / "imported.db"
    for name, where, words in (
        ("rebuild", db, ["rebuild"]),
        ("verify", db, ["verify"]),
        ("export", db, ["export", str(exported)]),
        ("import", imported, ["import", str(exported)]),
        ("backup", db, ["backup", str(scratch / "backup.db")]),
    ):
        start = time.perf_counter()
        figures[name, "memory"] = process(TRACKER, "--db", str(where), *words)
        figures[name, "single"] = time.perf_counter() - start
    return figures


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


def the_floor() -> float:
    return median(floor, 15)
