"""Keeping the results of daily rolls on their days through a retime.

A daily roll falls due a whole number of days after its count began, and its result is stored at that second. If the
count began after the retimed stretch, the result moves with everything else. If it began earlier, the result must stay
as long after that beginning as it was. And if that day no longer comes, the result is set aside until it does.

A repeat's roll is kept in the same way, and so is one that a repeat called for. Their count begins with the condition.
"""

from collections.abc import Collection, Iterator
from heapq import merge
from operator import attrgetter

from tracker.campaign.state.timeline import Timeline
from tracker.history.fold import Fold
from tracker.history.record import END, Entry, Position, Record, in_order, slot_of
from tracker.history.retimes import Retimes
from tracker.rules.character import Owed
from tracker.rules.events import Move, Settled, Slot
from tracker.rules.repeat_events import Repeated
from tracker.store.cache import Member


def keep_days(timeline: Timeline, retimes: Retimes, settled: Collection[int], start: int, end: int) -> dict[int, Move]:
    """The moves that new `retimes` call for, bar the events whose positions are `settled` already.

    Between the game times `start` and `end` lie all the waits and rests that change.
    """
    if not timeline.system.rolls:
        return {}
    retimed, after = timeline.with_retimes(retimes), timeline.at(start - 1)
    clock = retimed.read_clock(lambda record: record.is_a(Settled))
    moves: dict[int, Move] = {}
    for member in timeline.cache.busy(-1 if timeline.retimes.moves else after[0], END[0]):
        if member.latest >= after[0] or member.who in timeline.retimes.moves_of:
            results = {r.id: r for r in _results(timeline, member.who, after) if r.id not in settled}
            days = _days(timeline, member, after, results, end)
            moves |= _place(timeline, retimed, member, after, {results[n]: day for n, day in days.items()}, clock)
    return moves


def put_back(timeline: Timeline, retimes: Retimes, moves: dict[int, Move], step: Record) -> dict[int, Move]:
    """The same, for new `retimes` that only reverse a step: the results that it found go back to where it found them.

    Working their days out would not do. One that was set aside stays so while play goes on, though its day may come.
    """
    then = timeline.retimes.as_of(step.id - 1)
    if then.timescale != retimes.timescale:
        return moves
    clock = timeline.with_retimes(retimes).read_clock(lambda record: record.is_a(Settled))
    moved_since = (move.event for _, shifts in timeline.retimes.steps[len(then.steps) :] for move in shifts.moves)
    moves = dict(moves)
    for record in timeline.log.numbered({number for number in (*moves, *moved_since) if number < step.id}):
        was = then.moves.get(record.id, Move(record.id, record.who, slot_of(record.position)))
        if record.is_a(Settled) and not record.cause and (was.lost_after or then.time(record) <= clock):
            moves[record.id] = was
    return moves


def _results(timeline: Timeline, who: int, after: Position) -> list[Record]:
    moved = timeline.log.numbered([move.event for move in timeline.retimes.moves_of.get(who, ())])
    found = {*timeline.log.uncaused_after(who, after, Settled.kind), *moved}
    daily = (record for record in found if record.is_a(Settled) and not record.cause)
    return [r for r in daily if timeline.retimes.is_lost(r.id) or timeline.retimes.position(r) > after]


def _along(timeline: Timeline, who: int, fold: Fold, results: list[Entry]) -> Iterator[Entry]:
    """The timeline from where a fold stands, with these results in place of any that it has of the same numbers."""
    numbers = {result.id for result in results}
    pages = timeline.pages(who, fold.position, END)
    others = (entry for page in pages for entry in fold.weave(page) if entry.id not in numbers)
    return merge(others, in_order(results), key=attrgetter("position"))


def _of_a_repeat(fold: Fold, result: Entry) -> Owed | None:
    """The rolls whose last one a result is for, if a repeat brought them."""
    state, event = fold.reach(result.position), result.event
    assert isinstance(event, Settled)
    due = (owed for owed in reversed(state.owed) if owed.repeat and owed.last == state.time)
    return next((o for o in due if (event.answers(o) if isinstance(event, Repeated) else o.check == event.check)), None)


def _count(fold: Fold, result: Entry) -> int:
    """How long the count has run at a result, if that is a whole number of days."""
    assert isinstance(result.event, Settled)
    if owed := _of_a_repeat(fold, result):
        return owed.last_age
    if result.event.check not in fold.system.periodic:
        return 0
    count = fold.system.game.counted(fold.state, result.event.check)
    return 0 if count % fold.system.periodic[result.event.check] else count


def _just_begun(fold: Fold) -> list[str]:
    """The kinds of roll whose counts begin where a fold stands."""
    system, later = fold.system, fold.system.copy(fold.state)
    system.advance(later, later.time + 1, None)
    return [check for check in system.periodic if system.game.counted(later, check) == 1]


def _days(timeline: Timeline, member: Member, after: Position, results: dict[int, Record], end: int) -> dict[int, Move]:
    """For each result whose count began before `end`: the slot where it began, and how long after that it comes."""
    retimes = timeline.retimes
    days = {n: retimes.moves[n] for n in results if retimes.is_lost(n)}
    days = {n: day for n, day in days.items() if retimes.timescale.time_of(day.slot) < end}
    present = [record for record in results.values() if not retimes.is_lost(record.id)]
    if not present:
        return days
    fold, in_force = timeline.fold_to(member, after), {record.id for record in timeline.in_force(present)}
    # All that a retime cut off stands in one second, so a count that began there is known by its event's own slot.
    began: dict[tuple[str, int], Slot] = {}
    for entry in _along(timeline, member.who, fold, list(map(timeline.entry, present))):
        time = fold.time(entry)
        if entry.id in results and (count := _count(fold, entry)) and time - count < end:
            assert isinstance(entry.event, Settled)
            slot = began.get((entry.event.check, time - count)) or retimes.timescale.last(time - count)
            if (owed := _of_a_repeat(fold, entry)) and owed.repeat:
                slot = slot_of(retimes.position(timeline.family(owed.repeat.source).current))
            days[entry.id] = Move(entry.id, member.who, slot, count)
        if entry.id in in_force or entry.id not in results:
            fold.run([entry])
        if retimes.timescale.first(time) != retimes.timescale.last(time):
            began = {key: slot for key, slot in began.items() if key[1] < time} | {
                (check, time): began.get((check, time), slot_of(entry.position)) for check in _just_begun(fold)
            }
        counts = [time - fold.system.game.counted(fold.state, check) for check in fold.system.periodic]
        counts += [held.since for held in fold.state.conditions.values() if held.repeat]
        counts += [time - owed.last_age for owed in fold.state.owed if owed.repeat and owed.last == time]
        if min(counts, default=time) > end:
            break
    return days


def _place(
    timeline: Timeline, retimed: Timeline, member: Member, after: Position, days: dict[Record, Move], clock: int
) -> dict[int, Move]:
    """Each result goes to its day if the retimed campaign still has that day, and is set aside if not."""
    timescale, by_number = retimed.retimes.timescale, {record.id: (record, day) for record, day in days.items()}
    wanted = {
        d.event: Move(d.event, d.who, timescale.first(timescale.time_of(d.slot) + d.lost_after)) for d in days.values()
    }
    entries = [e for record in days if (e := timeline.entry(record).moved(wanted[record.id].slot)).position > after]
    if not entries:
        return {}
    fold = Fold(retimed.shared, timeline.fold_to(member, after).snapshot())
    in_force, waiting, moves = {record.id for record in timeline.in_force(list(days))}, len(entries), {}
    for entry in _along(retimed, member.who, fold, entries):
        if entry.id not in by_number:
            fold.run([entry])
            continue
        record, day = by_number[entry.id]
        stays = fold.time(entry) <= clock and _count(fold, entry) == day.lost_after
        if stays and entry.id in in_force:
            fold.run([entry])
        move = wanted[entry.id] if stays else day
        if move != timeline.retimes.moves.get(entry.id, Move(entry.id, member.who, slot_of(record.position))):
            moves[entry.id] = move
        if not (waiting := waiting - 1):
            break
    return moves
