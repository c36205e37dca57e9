"""`verify` checks the chain, the seals, the guards, and the snapshots against a fresh fold. `rebuild` mends."""

from bisect import bisect_right
from dataclasses import replace

from tracker.campaign.answers import Verified
from tracker.campaign.state import projections
from tracker.campaign.state.connection import Connection, decoding
from tracker.campaign.state.timeline import Progress
from tracker.errors import Refusal
from tracker.history import commitments
from tracker.history.fold import Fold, Snapshot
from tracker.history.record import CAMPAIGN, END, NO_HASH, START, Entry, Seal, link
from tracker.store import guards
from tracker.store.log import Log

RESTORE = "Restore a backup from before the change."
REBUILD = "The log is sound: `rebuild` makes the snapshots again."


class Fault(Exception):
    def __init__(self, event: int | None, message: str) -> None:
        self.event, self.message = event, message


@decoding()
def verify(connection: Connection, sealed: str | None = None) -> Verified:
    db, log, progress = connection.db, connection.log, connection.progress
    seal = None if sealed is None else Seal.parse(sealed)
    with db.transaction(write=False):
        count, head = log.head()
    try:
        is_own = _chain(log, count, seal, progress)
        _players_chain(connection, count, None if is_own else seal)
        with db.transaction(write=False):
            if broken := guards.broken(db.connection):
                hint = "`rebuild` puts them back; only a kept seal can show that nothing was rewritten meanwhile."
                raise Fault(None, f"The database's guards are missing or changed: {', '.join(broken)}. {hint}")
            if found := db.damage():
                raise Fault(None, f"The file is damaged ({found}). `backup` makes a sound copy from the log.")
        _projections(connection)
    except Fault as fault:
        return Verified(False, count, "", fault.event, fault.message)
    return Verified(True, count, str(Seal.of(count, head)))


def rebuild(connection: Connection) -> int:
    """Mends all that `verify` can find but a fault in the log itself. Returns the number of events."""
    db = connection.db
    with db.transaction(write=True), decoding():
        bare = connection.bare_timeline()
        if not ((summary := projections.stored_summary(bare)) and summary.events == bare.upto):
            projections.refuse_unknown_kinds(bare)
        projections.rebuild(bare)
        connection.sealer.forget()
        if guards.broken(db.connection):
            db.work_beside_the_log()
            guards.install(db.connection)
        return bare.upto


def _chain(log: Log, count: int, seal: Seal | None, progress: Progress) -> bool:
    """Returns whether the seal is one of this chain."""
    head, expected, found = NO_HASH, 1, False
    for page in log.pages(-(2**31), max(1, count)):
        for record in page:
            if record.id != expected:
                what = "is missing from the log" if record.id > expected else f"has a row before it, #{record.id}"
                raise Fault(expected, f"Event #{expected} {what}. {RESTORE}")
            if (head := link(head, record)) != record.hash:
                raise Fault(expected, f"Event #{expected} does not match its hash: it was changed or moved. {RESTORE}")
            if seal and seal.events == expected:
                found = Seal.of(expected, head) == seal
            expected += 1
        progress("Checking the chain", expected, count)
    if expected <= (seal.events if seal else 1):
        raise Fault(expected, f"The log is cut short: it ends before event #{expected}. {RESTORE}")
    return found


def _players_chain(connection: Connection, count: int, seal: Seal | None) -> None:
    """Works it out afresh, as far as the seal and the last checkpoint."""
    db, stored, chain = connection.db, connection.sealer.stored, NO_HASH
    with db.transaction(write=False):
        last = max(min(count, stored.last_number()), seal.events if seal else 0)
        try:
            key = stored.key()
        except Refusal as refusal:
            raise Fault(None, str(refusal)) from None
    for page in connection.log.pages(1, last):
        with db.transaction(write=False):
            kept = {point.id: point.chain for point in stored.between(page[0].id, page[-1].id)}
        for record in page:
            chain = commitments.link(key, chain, record)
            if kept.get(record.id, chain) != chain:
                hint = "`rebuild` mends a checkpoint. If a players' seal then fails, restore a backup for its key."
                raise Fault(None, f"The checkpoint of the players' seal at #{record.id} differs from the log. {hint}")
            if seal and seal.events == record.id and Seal.of(record.id, chain) != seal:
                message = f"The log up to #{record.id} is not the one that was sealed"
                raise Fault(record.id, f"{message}: it was rewritten, or the seal is mistyped or another campaign's.")
        connection.progress("Checking the players' seal", page[-1].id, last)


def _projections(connection: Connection) -> None:
    db = connection.db
    # The snapshots are read at one moment. The long fold is pinned to that, and holds no lock.
    with db.transaction(write=False):
        bare = connection.bare_timeline()
        projections.refuse_unknown_kinds(bare)
        if not (summary := projections.stored_summary(bare)) or summary.events < bare.upto:
            return  # Nothing will use them.
        if (summary.events, summary.head) != (bare.upto, bare.head):
            first = bare.upto + 1 if summary.events > bare.upto else None
            raise Fault(first, f"The log had {summary.events:,} events, and its end was cut or rewritten. {RESTORE}")
        timeline = projections.from_the_log(bare)
        members = {member.who: member for member in timeline.cache.busy(START[0], END[0])}
        snapshots, latest = timeline.cache.snapshots(), projections.latest_times(timeline)
        fresh_summary = projections.summary_of(replace(timeline, clock=timeline.read_clock(), members=len(members)))
        if summary != fresh_summary or {*latest} != {CAMPAIGN, *members}:
            raise Fault(None, f"The stored clock, calendar, house rules or roster differ from the log. {REBUILD}")
    done = 0
    for who, member in members.items():
        fold, waiting = Fold(timeline.shared), snapshots.get(who, [])[::-1]
        for page in db.one_at_a_time(timeline.pages(who, START, END, quietly=True)):
            _check_along(fold, fold.weave(page), waiting, member.name)
            timeline.progress("Checking the snapshots", done := done + len(page.entries), timeline.upto)
        with db.transaction(write=False):
            fresh = projections.member_of(timeline, who, fold, latest[who])
        if waiting or fresh._replace(due=0) != member._replace(due=0):
            raise Fault(None, f"The stored state of {fresh.name} differs from the log. {REBUILD}")


def _check_along(fold: Fold, entries: list[Entry], waiting: list[Snapshot], name: str) -> None:
    start = 0
    while waiting and waiting[-1].position <= entries[-1].position:
        end = bisect_right(entries, waiting[-1].position, key=lambda entry: entry.position)
        fold.run(entries[start:end])
        start = end
        if fold.snapshot() != waiting.pop():
            raise Fault(None, f"A snapshot of {name} differs from the log. {REBUILD}")
    fold.run(entries[start:])
