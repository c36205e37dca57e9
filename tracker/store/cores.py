"""Sharing a long read of the campaign among the machine's cores.

Each helper is a fork of this process with a read-only connection of its own, so it starts in milliseconds, and needs
nothing sent to it but its job. A fork is safe only on Linux and with no other thread. Elsewhere the jobs run here.
"""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from tracker.errors import Refusal
from tracker.store.database import Database

J = TypeVar("J")
R = TypeVar("R")

# A job that costs less than folding this many events is done before helpers would have paid for themselves.
WORTHWHILE = 40_000
# Each helper has its own memory.
MOST_HELPERS = 4

_work: Callable[[Any], Any]


def _helpers(cost: int) -> int:
    if cost < WORTHWHILE or sys.platform != "linux" or threading.active_count() > 1:
        return 0
    from multiprocessing import current_process

    cores = len(os.sched_getaffinity(0))
    return 0 if cores == 1 or current_process().daemon else min(MOST_HELPERS, cores)


def spread[J, R](db: Database, work: Callable[[J], R], jobs: Iterable[J], cost: int) -> Iterator[R]:
    """`map`, for work that only reads, and costs in all as much as folding so many events.

    Until the last result, the caller must not write, or end its transaction.
    """
    count = _helpers(cost) if db.can_be_shared() else 0
    return _in_helpers(db, work, jobs, count) if count else map(work, jobs)


def alongside[J, R](db: Database, work: Callable[[J], R], jobs: Iterable[J], cost: int) -> Iterator[R]:
    """The same for work that needs no database, and so lets the caller write. One helper does it all, in order."""
    return _in_helpers(db, work, jobs, 1) if _helpers(cost) else map(work, jobs)


def _in_helpers[J, R](db: Database, work: Callable[[J], R], jobs: Iterable[J], count: int) -> Iterator[R]:
    from concurrent.futures import Future, process
    from multiprocessing import active_children, get_context

    started: deque[Future[R]] = deque()
    others = set(active_children())
    with ExitStack() as stack:
        try:
            with _uninterrupted():
                pool = process.ProcessPoolExecutor(count, get_context("fork"), _become_helper, (db, work))
                stack.callback(_uninterrupted()(pool.shutdown), cancel_futures=True)
                pool.submit(int)  # The first job forks them all.
        except OSError, NotImplementedError:
            # The system has no process or no semaphore to spare. Any helper that it did give has nothing to do.
            for helper in set(active_children()) - others:
                helper.kill()
            yield from map(work, jobs)
            return
        try:
            for job in jobs:
                started.append(pool.submit(_do, job))
                # Enough to keep them busy behind one long job, and few enough that results do not pile up.
                if len(started) > 8 * count:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        except process.BrokenProcessPool:
            raise Refusal("A helper process was killed, perhaps for lack of memory.", "Try again.") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits. A pool that is left half started or half stopped would hang the program at its exit."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _become_helper(db: Database, work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Ctrl-C is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A collection would touch, and so copy, all the memory that is shared with the parent.
    gc.freeze()
    gc.set_threshold(100_000)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    db.leave_to_parent()


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(job: Any) -> Any:
    return _work(job)
