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

from tracker.campaign.options import Duration, Id
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write.daily_rolls import keep_days, put_back
from tracker.campaign.write.draft import Draft, Moment, redo_hint
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, END, Position, Record, at_slot, slot_of
from tracker.history.retimes import Retimes
from tracker.rules import limits
from tracker.rules.clock import duration, parse_duration
from tracker.rules.events import TIMELESS, Lasting, Move, Retimed, SessionStarted, Settled, Shifts, Stretch, Waited
from tracker.rules.hints import hint


class Pause:
    """What one `wait` or `rest` command recorded: its rests, and the wait if it moved the clock."""

    def __init__(self, timeline: Timeline, named: Record) -> None:
        self.timeline = timeline
        families = timeline.families(
            timeline.log.command(timeline.record(named.origin).command, timeline.upto)
        ).values()
        self.wait = next((family for family in families if family.current.is_a(Waited)), None)
        self.versions = [
            v for f in families for v in f.versions.values() if isinstance(timeline.event(v), Lasting | Waited)
        ]
        self.number = self.versions[0].command
        self.seconds = self.length(self.wait.current if self.wait else named)
        at = timeline.retimes.time(self.wait.current if self.wait else named)
        self.start = max(0, at - self.seconds) if self.wait else at

    def length(self, version: Record, retimes: Retimes | None = None) -> int:
        event = self.timeline.event(version)
        assert isinstance(event, Lasting | Waited)
        return (retimes or self.timeline.retimes).lengths.get(version.id, event.seconds)


class Plan:
    """The shifts that give some pauses new lengths."""

    def __init__(self, draft: Draft, step: Record) -> None:
        """`step` stands in for the event that will hold them: only its `origin` and `holds` matter."""
        if draft.retimes is not draft.timeline.retimes:
            raise Refusal("That corrects two retimes at once.", "Give each a command of its own.")
        self.timeline, self.step = draft.timeline, step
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
        wait, timeline = pause.wait.current, self.timeline
        branches = _other_branches(pause, pause.wait)
        if self._stands_aside(pause, pause.wait, branches, seconds):
            self.aside, self.pinned[wait] = True, pause.start + seconds
            return
        start, end = timeline.retimes.timescale.last(pause.start), slot_of(timeline.retimes.position(wait))
        self.stretches.append(Stretch(start, end, seconds))
        families = timeline.families(branches)
        for record in branches:
            if not families[record.origin].holds:
                self.pinned.setdefault(record, timeline.retimes.time(record))

    def _stands_aside(self, pause: Pause, wait: Family, branches: list[Record], seconds: int) -> bool:
        """Whether play has gone on along another branch, so that nothing moves but the wait itself."""
        timeline, stated = self.timeline, self.timeline.retimes.stretches.get(self.step.origin)
        rivals = timeline.in_force(branches)
        if stated is not None or not rivals:
            return stated == () or bool(rivals and not wait.holds)
        if not wait.holds or max(map(timeline.retimes.time, rivals)) >= pause.start + max(seconds, pause.seconds):
            return True
        end = timeline.retimes.position(wait.current)
        everyone = [CAMPAIGN, *(member.who for member in timeline.cache.busy(end[0], END[0]))]
        return set(timeline.between(everyone, end, END)) <= set(rivals)

    def set_length(self, pause: Pause, version: Record, seconds: int) -> None:
        self.lengths[version.id] = seconds
        start = pause.start if version.is_a(Waited) else self.timeline.retimes.time(version)
        self.start = min(self.start, start)
        self.end = max(self.end, start + max(seconds, pause.length(version)))

    def shifts(self) -> Shifts:
        timeline = self.timeline
        is_new = self.step.origin not in timeline.retimes.stretches
        shifts = Shifts(tuple(self.stretches) if is_new else (), self.lengths, (), self.aside)
        if not self.lengths:
            return shifts
        timescale = timeline.retimes.followed_by(self.step, shifts).timescale
        moves = {r.id: Move(r.id, r.who, timescale.last(time)) for r, time in self.pinned.items()}
        retimes = timeline.retimes.followed_by(self.step, replace(shifts, moves=tuple(moves.values())))
        moves |= keep_days(timeline, retimes, moves.keys(), self.start, self.end)
        if own := [record for record, _ in timeline.retimes.steps if record.origin == self.step.origin]:
            moves = put_back(timeline, retimes, moves, own[-1])
        if len(moves) > limits.MOVES:
            hint = "`waive` the daily rolls of so long a rest, in place of rolling them."
            raise Refusal(f"That would give more than {limits.MOVES:,} rolls another day.", hint)
        if timescale.time((timeline.log.latest_time() + 1, "")) > limits.CLOCK:
            raise Refusal("A campaign holds 1,000 game years.", "Give a shorter length.")
        return replace(shifts, moves=tuple(moves.values()))


def _other_branches(pause: Pause, wait: Family) -> list[Record]:
    """The events after the wait's start whose times owe nothing to it, as it was not in force when they were given."""
    timeline, start = pause.timeline, pause.timeline.at(pause.start)

    def recorded(who: int, first: int, last: int) -> list[Record]:
        moved = [move.event for move in timeline.retimes.moves_of.get(who, ()) if not move.lost_after]
        found = {*timeline.log.versions_after(who, start, first, last), *timeline.log.numbered(moved)}
        found = {
            record for record in found if first <= record.origin <= last and not timeline.retimes.is_lost(record.id)
        }
        return sorted(r for r in found if timeline.retimes.position(r) > start and not r.is_a(*TIMELESS))

    periods = [(1, pause.number - 1)]
    for undo, redo in pairwise([*wait.records, None]):
        if undo and not undo.holds:
            last = redo.id if redo else timeline.upto
            rival = next((record for record in recorded(CAMPAIGN, undo.id, last) if record.is_a(Waited)), None)
            if rival and Pause(timeline, rival).start < pause.start + pause.seconds:
                periods.append((rival.command, last))
    everyone = [CAMPAIGN, *(member.who for member in timeline.cache.busy(start[0], END[0]))]
    found = [record for period in periods for who in everyone for record in recorded(who, *period)]
    # An earlier retime can carry a daily roll into this wait, and it keeps its day by other means.
    daily = set(timeline.in_force([record for record in found if record.is_a(Settled) and not record.cause]))
    return [record for record in found if record not in daily]


def retime(draft: Draft, named: Id, typed: Duration, absorb: bool) -> None:
    timeline, number = draft.timeline, event_number(named)
    family = timeline.family(number)
    if not isinstance(timeline.event(family.current), Waited | Lasting) or number not in family.versions:
        raise Refusal(f"#{number} is not a wait or a rest.", "`log --kind wait` lists the waits.")
    if not family.holds:
        raise Refusal(f"#{number} is undone.", redo_hint(timeline, family, number))
    pause = Pause(timeline, family.current)
    plan = Plan(draft, family.current._replace(origin=draft.next, holds=draft.next))
    seconds = timeline.calendar.span(timeline.from_rounds(typed, timeline.at(pause.start)), pause.start)
    was = pause.length(family.current)
    if seconds == was == pause.seconds:
        raise Refusal(f"#{number} lasts {duration(was)} already.", "Give the length that it should have had.")
    plan.give(pause, seconds, also=was)
    absorbed = None
    if pause.wait and seconds != pause.seconds and not plan.aside:
        end = timeline.retimes.position(pause.wait.current)
        if absorb:
            absorbed = _absorb(plan, pause, end, seconds)
        elif later := _sessions_after(timeline, pause.number):
            moved = f"This moves the {later:,} later session{'s' * (later > 1)} too."
            instead = ("undo", draft.next), ", then ", ("retime", number, duration(seconds), "--absorb")
            draft.notices.append(hint(f"{moved} To have the next wait take up the difference: ", *instead, "."))
    event = Retimed(family.holds, seconds, was, absorbed, plan.shifts())
    draft.add(CAMPAIGN, event, Moment(*at_slot(timeline.retimes.timescale.first(plan.start), "")))


def _sessions_after(timeline: Timeline, number: int) -> int:
    return len(timeline.log.campaign_origins(timeline.system.versions(SessionStarted.kind), timeline.upto, number))


def _absorb(plan: Plan, pause: Pause, end: Position, seconds: int) -> tuple[int, int]:
    timeline = plan.timeline
    waits = (entry for page in timeline.pages(CAMPAIGN, end, END) for entry in page.entries)
    if not (following := next((entry for entry in waits if isinstance(entry.event, Waited)), None)):
        raise Refusal("No later wait or rest can take up the difference.", "Leave out --absorb.")
    other = Pause(timeline, timeline.record(following.id))
    if (left := other.seconds + pause.seconds - seconds) <= 0:
        cause = f"The next wait, #{following.id}, lasts {duration(other.seconds)}"
        hint = f"Give less than {duration(pause.seconds + other.seconds)}, or leave out --absorb."
        raise Refusal(f"{cause}: too short to give up {duration(seconds - pause.seconds)}.", hint)
    plan.give(other, parse_duration(left))
    if plan.aside:
        raise Refusal(f"The next wait, #{following.id}, overlaps another.", "Leave out --absorb.")
    return following.id, left


def _wishes(timeline: Timeline, record: Record) -> dict[int, tuple[Pause, int]]:
    """The length that a retime asks for, for each pause by its number."""
    event = timeline.event(record)
    assert isinstance(event, Retimed)
    asked = [(event.event, event.seconds), *([event.absorbed] if event.absorbed else [])]
    pauses = [(Pause(timeline, timeline.record(number)), seconds) for number, seconds in asked]
    return {pause.number: (pause, seconds) for pause, seconds in pauses}


def switched(draft: Draft, record: Record, in_force: bool) -> Shifts:
    """The shifts for undoing a retime, or redoing it. Of a pause's retimes, the latest in force gives its length."""
    timeline, plan = draft.timeline, Plan(draft, record._replace(holds=record.id * in_force))
    before, after = timeline.retimes.as_of(record.id - 1), timeline.retimes.as_of(record.id)
    for number, (pause, seconds) in _wishes(timeline, record).items():
        ours = {version.id for version in pause.versions}
        others = [
            r
            for r, shifts in timeline.retimes.steps
            if r.is_a(Retimed) and r != record and ours & shifts.lengths.keys()
        ]
        others = timeline.in_force(others)
        if others and others[-1].id > record.id:
            continue
        leader = (
            pause.wait.current if pause.wait else next(v for v in pause.versions if after.set_by.get(v.id) == record.id)
        )
        if not in_force:
            seconds = _wishes(timeline, others[-1])[number][1] if others else pause.length(leader, Retimes())
        plan.give(pause, seconds)
        # A rest that was named though it had a length of its own goes back to that one, and comes again from it.
        for version in pause.versions:
            own, given = pause.length(version, before), pause.length(version, after)
            if after.set_by.get(version.id) == record.id and own != pause.length(leader, before):
                plan.set_length(pause, version, given if in_force else own)
    return plan.shifts()
