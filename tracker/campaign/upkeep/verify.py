"""`verify` checks the chain, the seals, the guards, and the snapshots against a fresh fold. `rebuild` mends."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, zip_longest

from msgspec.structs import replace

from tracker.campaign.answers import Verified
from tracker.campaign.state import projections
from tracker.campaign.state.connection import Connection, decoding
from tracker.campaign.state.seals import BEGINNING
from tracker.campaign.state.timeline import Timeline
from tracker.errors import Refusal
from tracker.history.fold import Fold, Snapshot
from tracker.history.record import END, NO_HASH, START, Entry, Seal, link
from tracker.store import guards
from tracker.store.cache import Member
from tracker.store.cores import spread
from tracker.store.log import Log, stretches

RESTORE = "Restore a backup from before the change."
REBUILD = "The log is sound: `rebuild` makes the snapshots again."
# The events of the chain that one helper checks at a time.
STRETCH = 30_000
# Given the first and last numbers of a stretch, it raises unless the chain holds there.
Checker = Callable[[int, int], None]


class Fault(Exception):
    def __init__(self, event: int | None, message: str) -> None:
        super().__init__(event, message)
        self.event, self.message = event, message


@decoding()
def verify(connection: Connection, sealed: str | None = None, check_stretch: Checker | None = None) -> Verified:
    db, log = connection.db, connection.log
    seal = None if sealed is None else Seal.parse(sealed)
    with db.transaction(write=False):
        count, head = log.head()
    try:
        is_own, damage = _chain(connection, count, seal, check_stretch or partial(_check_stretch, log))
        _players_chain(connection, count, None if is_own else seal)
        with db.transaction(write=False):
            if broken := guards.broken(db.connection):
                hint = "`rebuild` puts them back; only a kept seal can show that nothing was rewritten meanwhile."
                raise Fault(None, f"The database's guards are missing or changed: {', '.join(broken)}. {hint}")
        if damage:
            raise Fault(None, f"The file is damaged ({damage}). `backup` makes a sound copy from the log.")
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


def _chain(connection: Connection, count: int, seal: Seal | None, check_stretch: Checker) -> tuple[bool, str]:
    """Returns whether the seal is one of this chain, and the first fault in the way that the rows are stored."""
    db, log = connection.db, connection.log

    def check(stretch: tuple[int, int] | None) -> str:
        if stretch:
            check_stretch(*stretch)
            return ""
        with db.transaction(write=False):
            return db.damage()

    with db.transaction(write=False):
        if (first := log.first_number()) < 1:
            raise Fault(1, f"Event #1 has a row before it, #{first}. {RESTORE}")
    # The database's own check is one long job, so it goes first. The rest are made as they are needed.
    results = spread(db, check, chain([None], stretches(1, count, STRETCH)), count)
    damage = next(results)
    for done, _ in enumerate(results, 1):
        connection.progress("Checking the chain", min(count, done * STRETCH), count)
    if count < (seal.events if seal else 1):
        raise Fault(count + 1, f"The log is cut short: it ends before event #{count + 1}. {RESTORE}")
    return bool(seal and Seal.of(seal.events, log.rows(seal.events, seal.events)[0][-1]) == seal), damage


def _check_stretch(log: Log, first: int, last: int) -> None:
    """It goes on from the stored hash before it, which the stretch before checks."""
    head = next((row[-1] for row in log.rows(first - 1, first - 1) if isinstance(row[-1], bytes)), NO_HASH)
    for start, end in stretches(first, last):
        for expected, row in zip_longest(range(start, end + 1), log.rows(start, end)):
            if not row or row[0] != expected:
                raise Fault(expected, f"Event #{expected} is missing from the log. {RESTORE}")
            if (head := link(head, row)) != row[-1]:
                raise Fault(expected, f"Event #{expected} does not match its hash: it was changed or moved. {RESTORE}")


def _players_chain(connection: Connection, count: int, seal: Seal | None) -> None:
    """Each checkpoint vouches for itself. Whoever brings a players' seal trusts none, so that is worked out afresh."""
    sealer = connection.sealer
    with connection.db.transaction(write=False):
        try:
            key = sealer.stored.key()
        except Refusal as refusal:
            raise Fault(None, str(refusal)) from None
        kept = {point.id: point for point in sealer.stored.between(1, count)}
    wrong = [point.id for point in kept.values() if not point.is_sound(key)]
    afresh = list(sealer.points(key, BEGINNING, seal.events)) if seal else []
    if wrong := wrong + [point.id for point in afresh if kept.get(point.id, point) != point]:
        hint = "`rebuild` mends a checkpoint. If a players' seal then fails, restore a backup for its key."
        raise Fault(None, f"The checkpoint of the players' seal at #{min(wrong)} differs from the log. {hint}")
    if seal and Seal.of(afresh[-1].id, afresh[-1].chain) != seal:
        message = f"The log up to #{seal.events} is not the one that was sealed"
        raise Fault(seal.events, f"{message}: it was rewritten, or the seal is mistyped or another campaign's.")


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
        snapshots, everyone = timeline.cache.snapshots(), timeline.log.everyone()
        fresh_summary = projections.summary_of(replace(timeline, clock=timeline.read_clock(), members=len(members)))
        if summary != fresh_summary or everyone != [*members]:
            raise Fault(None, f"The stored clock, calendar, house rules or roster differ from the log. {REBUILD}")

    def check(pile: list[int]) -> int:
        return sum(_check_member(timeline, members[who], snapshots.get(who, [])) for who in pile)

    for done in accumulate(spread(db, check, projections.piles(everyone), timeline.upto)):
        timeline.progress("Checking the snapshots", done, timeline.upto)


def _check_member(timeline: Timeline, member: Member, snapshots: list[Snapshot]) -> int:
    """Returns the number of their events."""
    db, who = timeline.log.db, member.who
    fold, waiting, events = Fold(timeline.shared), snapshots[::-1], 0
    for page in db.one_at_a_time(timeline.pages(who, START, END, quietly=True)):
        _check_along(fold, fold.weave(page), waiting, member.name)
        events += len(page.entries)
    with db.transaction(write=False):
        fresh = projections.member_of(timeline, who, fold, projections.latest_time(timeline, who))
    if waiting or fresh._replace(due=0) != member._replace(due=0):
        raise Fault(None, f"The stored state of {fresh.name} differs from the log. {REBUILD}")
    return events


def _check_along(fold: Fold, entries: list[Entry], waiting: list[Snapshot], name: str) -> None:
    start = 0
    while waiting and waiting[-1].position <= entries[-1].position:
        end = bisect_right(entries, waiting[-1].position, key=lambda entry: entry.position)
        fold.run(entries[start:end])
        start = end
        if fold.snapshot() != waiting.pop():
            raise Fault(None, f"A snapshot of {name} differs from the log. {REBUILD}")
    fold.run(entries[start:])
