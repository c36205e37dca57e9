"""Jobs that must cost about ten times as much at ten times the size: `python -m scripts.bench.growth`."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from scripts.bench.timing import peak, single

# A job's lines at a size: those that set it up, and those that are timed.
Job = Callable[[int], tuple[list[str], list[str]]]


def _mob(size: int) -> list[str]:
    return [*["character add Rat --npc --count 125"] * (size // 125), "injure all 1"]


def _amended(size: int) -> list[str]:
    return ["injure ada 1", *(f"amend {3 + number} --amount {number % 9}" for number in range(size))]


def _conditions(size: int) -> list[str]:
    return [f"condition add ada curse{number}" for number in range(size)]


JOBS: dict[str, tuple[int, Job]] = {
    "`undo` after `injure all 1`, NPCs": (1_250, lambda n: (_mob(n), ["undo"])),
    "`report`, amendments of one event": (250, lambda n: (_amended(n), ["report page.html --force"])),
    "`log --players`, amendments of one event": (250, lambda n: (_amended(n), ["log --players"])),
    "plain `redo`s after as many `undo`s": (40, lambda n: (["injure ada 0"] * n + ["undo"] * n, ["redo"] * n)),
    "a script of sessions": (1_000, lambda n: ([], ["session start", "session end"] * n)),
    "adding conditions": (125, lambda n: ([], _conditions(n))),
    "`replay --corrected`, conditions": (125, lambda n: (_conditions(n), ["replay --corrected"])),
}


def cost(job: Job, size: int) -> tuple[float, int]:
    """Seconds and peak bytes, for one process."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        before, timed = job(size)
        db = Path("growth.db")
        single(db, "init Growth")
        Path("before.txt").write_text("\n".join(["character add Ada", *before]))
        Path("timed.txt").write_text("\n".join(timed))
        single(db, "run before.txt")
        start = time.perf_counter()
        most, _ = peak(db, timed[0] if len(timed) == 1 else "run timed.txt")
        return time.perf_counter() - start, most


def main() -> None:
    os.environ["TRACKER_USER"] = "gm"
    idle = min(cost(lambda n: ([], ["status"]), 0)[0] for _ in range(3))
    print(f"Less {idle * 1000:.0f} ms for the process.\n")
    print("| Job | Size | ms | MB | Ten times the size: ms | MB |\n|---|--:|--:|--:|--:|--:|")
    for name, (size, job) in JOBS.items():
        cells = (
            f"{(seconds - idle) * 1000:,.0f} | {most / 1e6:.0f}"
            for seconds, most in (cost(job, size), cost(job, 10 * size))
        )
        print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
