"""`retime`: a wait or a rest had another length, and all that follows it moves."""

from collections import defaultdict

from msgspec.structs import replace

from tracker.campaign.command import Command
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.fold import Fold, Page
from tracker.history.record import CAMPAIGN, END, LAST, Entry, Position, Record, in_order, place
from tracker.rules import limits
from tracker.rules.clock import duration
from tracker.rules.events import Event, Lasting, RuleSet, Settled, Waited
from tracker.rules.trace import Trace
from tracker.store.cache import Member


def retime(command: Command, number: int, typed: str | int) -> None:
    books = command.books
    family = books.family(number)
    named = books.event(family.current)
    if not isinstance(named, Waited | Lasting) or number not in family.versions:
        raise Refusal(f"#{number} is not a wait or a rest.", "`log --kind wait` lists the waits.")
    if not family.holds:
        raise Refusal(f"#{number} is undone.", f"`redo {number}` brings it back.")
    siblings = books.families(books.log.command(family.records[0].command, books.upto)).values()
    in_force = [(sibling, books.event(sibling.current)) for sibling in siblings if sibling.holds]
    wait = next(((sibling, event) for sibling, event in in_force if isinstance(event, Waited)), None)
    was = wait[1].seconds if wait else named.seconds
    start = max(0, wait[0].current.time - was) if wait else family.current.time
    seconds = books.calendar.span(typed, start)
    if seconds == was:
        raise Refusal(f"#{number} lasts {duration(was)} already.", "Give the length that it should have had.")
    for sibling, event in in_force:
        if isinstance(event, Lasting) and event.seconds == was:
            _move(command, sibling, sibling.current.position, replace(event, seconds=seconds))
    if wait:
        _Shift(command, wait[0].current, start, seconds).run()


def _move(command: Command, family: Family, to: Position, event: Event | None = None) -> None:
    version = command.latest(family).current
    command.amend(family, event or command.entry(version).event, version.who, to, version.note, bool(version.secret))


class _Shift:
    def __init__(self, command: Command, wait: Record, start: int, seconds: int) -> None:
        self.command, self.books, self.wait = command, command.books, wait
        self.start, self.end, self.seconds = start, start + seconds, seconds
        self.by = self.end - wait.time

    def moved(self, time: int) -> int:
        return time + self.by if time >= self.wait.time else min(time, self.end)

    def run(self) -> None:
        books, command, wait = self.books, self.command, self.wait
        members = {member.who: member for member in books.cache.busy(self.start, END[0])}
        later = {wait.id: wait}
        for who in (CAMPAIGN, *members):
            after = min((self.end, LAST), wait.position)
            later |= {r.id: r for r in books.log.between(who, after, END, books.upto, limits.RETIMED + 2)}
            if len(later) > limits.RETIMED + 1:
                hint = "`amend ID --for DURATION` changes one character's rest, and leaves the clock."
                raise Refusal(f"More than {limits.RETIMED:,} events follow #{wait.id}, too many to move.", hint)
        self.families = books.families(later.values())
        daily: dict[int, list[Record]] = defaultdict(list)
        for record in sorted(later.values(), key=lambda record: record.position):
            event, time = books.event(record), self.moved(record.time)
            if isinstance(event, Settled) and not event.cause:
                daily[record.who].append(record)
                continue
            # Events from several seconds meet at the new end. New places keep them in their order.
            where = place("", command.next) if time == self.end and self.by < 0 else record.place
            _move(
                command,
                self.families[record.origin],
                (time, where),
                Waited(self.seconds) if record.id == wait.id else None,
            )
        for who, results in daily.items():
            self._keep_days(members[who], results)

    def _keep_days(self, member: Member, results: list[Record]) -> None:
        """Each result stays with its day: as long after the start of its count as it was."""
        books, command, movers = self.books, self.command, {record.id: record for record in results}
        old = books.fold_to(member, (self.start - 1, LAST))
        new, timeline = Fold(books.system, [], old.snapshot()), books.ahead(member.who, old, END)
        counts = {}
        for entry in timeline:
            count = _count_at(old, entry) if entry.id in movers else 0
            old.run([entry], trace := Trace())
            counts[entry.id] = 0 if trace.idle else count
        entries = [entry for entry in timeline if entry.id not in command.dropped and entry.id not in movers]
        theirs = (r for r in command.added.values() if r.who == member.who or r.kind == RuleSet.stored_as())
        entries += map(command.entry, theirs)
        entries += [replace(books.entry(r), time=self.moved(r.time - counts[r.id]) + counts[r.id]) for r in results]
        for entry in new.weave(Page(in_order(e for e in entries if not e.cause), [e for e in entries if e.cause])):
            if record := movers.get(entry.id):
                if count := counts[record.id]:
                    stays = _count_at(new, entry) == count and entry.time <= books.clock + self.by
                else:  # It lies idle, so it has no day: it goes as any other event would, unless it is cut off.
                    stays = record.time > self.wait.time
                if not stays:
                    self._undo_whole(self.families[record.origin])
                    continue
                if entry.time != record.time:
                    _move(command, self.families[record.origin], (entry.time, record.place))
            new.run([entry])

    def _undo_whole(self, family: Family) -> None:
        while self.command.latest(family).holds:
            self.command.undo(family)


def _count_at(fold: Fold, result: Entry) -> int:
    assert isinstance(result.event, Settled)
    fold.pass_time(result.time)
    return fold.system.counted(fold.state, result.event.check)
