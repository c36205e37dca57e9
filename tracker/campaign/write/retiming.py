"""`retime`, and its undo and redo: a wait or a rest had another length.

The aim is the campaign that the table would have had, had the right length been typed at first. One event does it at
any depth. It stretches the timescale between the wait's start and its end, which moves all that follows, and it names
only the events that must not simply follow:

- the wait and its rests, which take the new length;
- undone events of a branch that the wait replaced, which were never after it;
- the results of daily rolls, which keep their days (see days.py).
"""

from itertools import pairwise

from msgspec.structs import replace

from tracker.campaign.state.timeline import Books
from tracker.campaign.write.days import keep_days
from tracker.campaign.write.draft import Command, Moment
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, END, Position, Record, at_slot, slot_of
from tracker.history.retimes import Retimes
from tracker.rules import limits
from tracker.rules.clock import duration, parse_duration
from tracker.rules.events import Lasting, Move, Retimed, SessionStarted, Settled, Shifts, Stretch, Waited


class Pause:
    """What one `wait` or `rest` command recorded: its rests, and the wait if it moved the clock."""

    def __init__(self, books: Books, named: Record) -> None:
        self.books = books
        families = books.families(books.log.command(books.record(named.origin).command, books.upto)).values()
        self.wait = next((family for family in families if family.current.is_a(Waited)), None)
        self.versions = [
            v for f in families for v in f.versions.values() if isinstance(books.event(v), Lasting | Waited)
        ]
        self.number = self.versions[0].command
        self.seconds = self.length(self.wait.current if self.wait else named)
        at = books.retimes.time(self.wait.current if self.wait else named)
        self.start = max(0, at - self.seconds) if self.wait else at

    def length(self, version: Record, retimes: Retimes | None = None) -> int:
        event = self.books.event(version)
        assert isinstance(event, Lasting | Waited)
        return (retimes or self.books.retimes).lengths.get(version.id, event.seconds)


class Plan:
    """The shifts that give some pauses new lengths."""

    def __init__(self, command: Command, step: Record) -> None:
        """`step` stands in for the event that will hold them: only its `origin` and `holds` matter."""
        if command.retimes is not command.books.retimes:
            raise Refusal("That corrects two retimes at once.", "Give each a command of its own.")
        self.books, self.step = command.books, step
        self.aside = False
        self.stretches: list[Stretch] = []
        self.lengths: dict[int, int] = {}
        # The game time that each of these must have afterwards.
        self.pinned: dict[Record, int] = {}
        # The game times between which any rest or wait differs.
        self.start, self.end = END[0], 0

    def give(self, pause: Pause, seconds: int, also: int = 0) -> None:
        """The rests that were as long as the pause, or `also` seconds long, take the new length with it."""
        for version in pause.versions:
            if version.is_a(Waited) or pause.length(version) in (pause.seconds, also):
                self.set_length(pause, version, seconds)
        if not pause.wait:
            return
        wait, books = pause.wait.current, self.books
        branches = _other_branches(pause, pause.wait)
        if self._stands_aside(pause, pause.wait, branches, seconds):
            self.aside, self.pinned[wait] = True, pause.start + seconds
            return
        start, end = books.retimes.timescale.last(pause.start), slot_of(books.retimes.position(wait))
        self.stretches.append(Stretch(start, end, seconds))
        families = books.families(branches)
        for record in branches:
            if not families[record.origin].holds:
                self.pinned.setdefault(record, books.retimes.time(record))

    def _stands_aside(self, pause: Pause, wait: Family, branches: list[Record], seconds: int) -> bool:
        """Whether play has gone on along another branch, so that nothing moves but the wait itself."""
        books, stated = self.books, self.books.retimes.stretches.get(self.step.origin)
        rivals = books.in_force(branches)
        if stated is not None or not rivals:
            return stated == () or bool(rivals and not wait.holds)
        if not wait.holds or max(map(books.retimes.time, rivals)) >= pause.start + max(seconds, pause.seconds):
            return True
        end = books.retimes.position(wait.current)
        everyone = [CAMPAIGN, *(member.who for member in books.cache.busy(end[0], END[0]))]
        return {record for who in everyone for record in books.between(who, end, END)} <= set(rivals)

    def set_length(self, pause: Pause, version: Record, seconds: int) -> None:
        self.lengths[version.id] = seconds
        start = pause.start if version.is_a(Waited) else self.books.retimes.time(version)
        self.start = min(self.start, start)
        self.end = max(self.end, start + max(seconds, pause.length(version)))

    def shifts(self) -> Shifts:
        books = self.books
        is_new = self.step.origin not in books.retimes.stretches
        shifts = Shifts(tuple(self.stretches) if is_new else (), self.lengths, (), self.aside)
        if not self.lengths:
            return shifts
        timescale = books.retimes.followed_by(self.step, shifts).timescale
        moves = {r.id: Move(r.id, r.who, timescale.last(time)) for r, time in self.pinned.items()}
        retimes = books.retimes.followed_by(self.step, replace(shifts, moves=tuple(moves.values())))
        moves |= keep_days(books, retimes, moves.keys(), self.start, self.end)
        if len(moves) > limits.MOVES:
            hint = "`waive` the daily rolls of so long a rest, in place of rolling them."
            raise Refusal(f"That would give more than {limits.MOVES:,} rolls another day.", hint)
        if timescale.time((books.log.latest_time() + 1, "")) > limits.CLOCK:
            raise Refusal("A campaign holds 1,000 game years.", "Give a shorter length.")
        return replace(shifts, moves=tuple(moves.values()))


def _other_branches(pause: Pause, wait: Family) -> list[Record]:
    """The events after the wait's start whose times owe nothing to it, as it was not in force when they were given."""
    books, start = pause.books, pause.books.at(pause.start)

    def recorded(who: int, first: int, last: int) -> list[Record]:
        moved = [move.event for move in books.retimes.moves_of.get(who, ()) if not move.lost_after]
        found = {*books.log.versions_after(who, start, first, last), *books.log.numbered(moved)}
        found = {record for record in found if first <= record.origin <= last and not books.retimes.is_lost(record.id)}
        return sorted(r for r in found if books.retimes.position(r) > start and not r.is_a(Retimed))

    periods = [(1, pause.number - 1)]
    for undo, redo in pairwise([*wait.records, None]):
        if undo and not undo.holds:
            last = redo.id if redo else books.upto
            rival = next((record for record in recorded(CAMPAIGN, undo.id, last) if record.is_a(Waited)), None)
            if rival and Pause(books, rival).start < pause.start + pause.seconds:
                periods.append((rival.command, last))
    everyone = [CAMPAIGN, *(member.who for member in books.cache.busy(start[0], END[0]))]
    found = [record for period in periods for who in everyone for record in recorded(who, *period)]
    # An earlier retime can carry a daily roll into this wait, and it keeps its day by other means.
    daily = set(books.in_force([record for record in found if record.is_a(Settled) and not record.cause]))
    return [record for record in found if record not in daily]


def retime(command: Command, number: int, typed: str | int, absorb: bool) -> None:
    books = command.books
    family = books.family(number)
    if not isinstance(books.event(family.current), Waited | Lasting) or number not in family.versions:
        raise Refusal(f"#{number} is not a wait or a rest.", "`log --kind wait` lists the waits.")
    if not family.holds:
        raise Refusal(f"#{number} is undone.", f"`redo {number}` brings it back.")
    pause, plan = (
        Pause(books, family.current),
        Plan(command, family.current._replace(origin=command.next, holds=command.next)),
    )
    seconds, was = books.calendar.span(typed, pause.start), pause.length(family.current)
    if seconds == was == pause.seconds:
        raise Refusal(f"#{number} lasts {duration(was)} already.", "Give the length that it should have had.")
    plan.give(pause, seconds, also=was)
    absorbed = None
    if pause.wait and seconds != pause.seconds and not plan.aside:
        end = books.retimes.position(pause.wait.current)
        if absorb:
            absorbed = _absorb(plan, pause, end, seconds)
        elif later := _sessions_after(books, pause.number):
            moved = f"This moves the {later:,} later session{'s' * (later > 1)} too."
            again = f"retime {number} {duration(seconds)} --absorb"
            command.notices.append(f"{moved} To have the next wait take up the difference: `undo`, then `{again}`.")
    event = Retimed(family.holds, seconds, was, absorbed, plan.shifts())
    command.add(CAMPAIGN, event, Moment(*at_slot(books.retimes.timescale.first(plan.start), "")))


def _sessions_after(books: Books, number: int) -> int:
    return len(books.log.campaign_origins(books.system.versions(SessionStarted.kind), books.upto, number))


def _absorb(plan: Plan, pause: Pause, end: Position, seconds: int) -> tuple[int, int]:
    books = plan.books
    waits = (entry for page in books.pages(CAMPAIGN, end, END) for entry in page.entries)
    if not (following := next((entry for entry in waits if isinstance(entry.event, Waited)), None)):
        raise Refusal("No later wait or rest can take up the difference.", "Leave out --absorb.")
    other = Pause(books, books.record(following.id))
    if (left := other.seconds + pause.seconds - seconds) <= 0:
        cause = f"The next wait, #{following.id}, lasts {duration(other.seconds)}"
        hint = f"Give less than {duration(pause.seconds + other.seconds)}, or leave out --absorb."
        raise Refusal(f"{cause}: too short to give up {duration(seconds - pause.seconds)}.", hint)
    plan.give(other, parse_duration(left))
    if plan.aside:
        raise Refusal(f"The next wait, #{following.id}, overlaps another.", "Leave out --absorb.")
    return following.id, left


def _wishes(books: Books, record: Record) -> dict[int, tuple[Pause, int]]:
    """The length that a retime asks for, for each pause by its number."""
    event = books.event(record)
    assert isinstance(event, Retimed)
    asked = [(event.event, event.seconds), *([event.absorbed] if event.absorbed else [])]
    pauses = [(Pause(books, books.record(number)), seconds) for number, seconds in asked]
    return {pause.number: (pause, seconds) for pause, seconds in pauses}


def switched(command: Command, record: Record, in_force: bool) -> Shifts:
    """The shifts for undoing a retime, or redoing it. Of a pause's retimes, the latest in force gives its length."""
    books, plan = command.books, Plan(command, record._replace(holds=record.id * in_force))
    before, after = books.retimes.as_of(record.id - 1), books.retimes.as_of(record.id)
    for number, (pause, seconds) in _wishes(books, record).items():
        ours = {version.id for version in pause.versions}
        others = [
            r for r, shifts in books.retimes.steps if r.is_a(Retimed) and r != record and ours & shifts.lengths.keys()
        ]
        others = books.in_force(others)
        if others and others[-1].id > record.id:
            continue
        leader = (
            pause.wait.current if pause.wait else next(v for v in pause.versions if after.set_by.get(v.id) == record.id)
        )
        if not in_force:
            seconds = _wishes(books, others[-1])[number][1] if others else pause.length(leader, Retimes())
        plan.give(pause, seconds)
        # A rest that was named though it had a length of its own goes back to that one, and comes again from it.
        for version in pause.versions:
            own, given = pause.length(version, before), pause.length(version, after)
            if after.set_by.get(version.id) == record.id and own != pause.length(leader, before):
                plan.set_length(pause, version, given if in_force else own)
    return plan.shifts()
