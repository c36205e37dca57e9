"""Filling a new database from a log that comes from outside, with the checks that need the events before."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from tracker.campaign.state.connection import Connection
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.upkeep.log_checks import MISFIT, UNSOUND, Findings, Inspection, Rows
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN, Seal
from tracker.history.retimes import Retimes
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.store.cores import alongside
from tracker.store.log import Log, stretches

# A page goes to the helper packed, which is quicker than the pickle that it would be.
_unpack = msgspec.msgpack.Decoder(list[tuple[Any, ...]]).decode


def fill(new: Connection, pages: Iterable[Rows], seal: Seal) -> None:
    """Each row has the fields of a Record, of the right types."""
    inspection, waiting, latest = Inspection(), deque[Rows](), 0

    def packed() -> Iterator[bytes]:
        for page in filter(None, pages):
            waiting.append(page)
            try:
                yield msgspec.msgpack.encode(page)
            except OverflowError:
                number = next(row[0] for row in page if any(isinstance(v, int) and abs(v) >= 2**63 for v in row))
                raise MISFIT.within(f"Event #{number}") from None

    for findings in alongside(new.db, lambda page: inspection.inspect(_unpack(page)), packed(), seal.events):
        new.log.append(page := waiting.popleft())
        _check_corrections(new.log, findings)
        latest = max(latest, findings.latest)
        new.progress("Copying the log", page[-1][0], seal.events)
    if (reached := Seal.of(*new.log.head())) != seal:
        cause = "is cut short" if reached.events < seal.events else "does not match its seal"
        raise Refusal(f"The log {cause}: it has {reached.events:,} of {seal.events:,} events.", "Export it again.")
    _check_retimes(new.bare_timeline(), latest)


def stretch_inspector(copy: Connection) -> Callable[[int, int], None]:
    """The same checks for a log that is in place already, a stretch at a time. They take in its chain."""
    log = copy.log
    with copy.db.transaction(write=False):
        timeline, everyone = copy.bare_timeline(), log.everyone()
        created = [r.id for r in log.numbered(everyone) if r.is_a(ev.CharacterAdded) and r.id == r.origin == r.who]
        _check_retimes(timeline, max(map(log.latest_time, [CAMPAIGN, *everyone])))

    def inspect(first: int, last: int) -> None:
        inspection = Inspection()
        with copy.db.transaction(write=False):
            if first > 1:
                inspection.resume(timeline.system, timeline.record(first - 1), created)
            for start, end in stretches(first, last):
                if len(page := log.rows(start, end)) <= end - start:
                    raise Refusal(f"An event is missing after #{start - 1}.", UNSOUND)
                _check_corrections(log, inspection.inspect(page))

    return inspect


def _check_corrections(log: Log, findings: Findings) -> None:
    """Each must name earlier versions of its own event."""
    wanted = {number for own, _, named in findings.corrections for number in named if 1 < number <= own}
    versions = {other.id: other.origin for other in log.numbered(wanted) if other.is_version}
    for own, origin, named in findings.corrections:
        if any(number > own or versions.get(number) != origin for number in named):
            raise MISFIT.within(f"Event #{own}")


def _check_retimes(timeline: Timeline, latest: int) -> None:
    """Each must name earlier events of the right kinds, and together they must keep the clock in its limit."""
    steps = timeline.retime_steps()
    for record, shifts in steps:
        event, moves, paused = timeline.event(record), shifts.moves, set(shifts.lengths)
        if isinstance(event, ev.Retimed):
            paused |= {event.event, (event.absorbed or [event.event])[0]}
        earlier = [number for number in (*paused, *(move.event for move in moves)) if 0 < number < record.id]
        named = {other.id: other for other in timeline.log.numbered(earlier) if other.is_version}
        if not (
            all(move.event in named and named[move.event].who == move.who for move in moves)
            and all(n in named and isinstance(timeline.event(named[n]), ev.Lasting | ev.Waited) for n in paused)
            and all(stretch.start < stretch.end for stretch in shifts.stretches)
        ):
            raise MISFIT.within(f"Event #{record.id}")
        latest = max([latest, *(move.slot[0] for move in moves)])
    if Retimes(steps).timescale.time((latest, "")) > limits.CLOCK:
        raise Refusal("The log runs past 1,000 game years.", UNSOUND)
