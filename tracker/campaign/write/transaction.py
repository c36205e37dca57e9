"""A command that records, from taking the lock to its answer."""

from collections.abc import Callable, Mapping
from random import Random

from tracker.campaign.answers import Recorded
from tracker.campaign.options import Correction, Placed
from tracker.campaign.state import editions
from tracker.campaign.state.connection import Connection
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write import audience, from_seat
from tracker.campaign.write.commit import Ready, commit, work_out
from tracker.campaign.write.draft import Draft, moment_at
from tracker.campaign.write.unit_of_work import Player, UnitOfWork
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN
from tracker.rules.events import EditionBegun, SessionEnded
from tracker.store.seats import PLAYER, Seat


def record(
    connection: Connection, dice: Random, seat: Seat | None, options: Placed, decide: Callable[[UnitOfWork], None]
) -> Recorded:
    _refuse_unknown(options, Placed.__optional_keys__)
    if seat:
        return _from_seat(connection, dice, seat, options, decide)
    with connection.timeline(write=not options.get("dry_run")) as timeline:
        timeline, upgrade = _upgraded(timeline, options.get("by"))
        decide(work := UnitOfWork(timeline, dice, options))
        if work.draft.audience:
            audience.mind_npcs(work.draft)
        done = commit(work.draft, options.get("dry_run", False), upgrade)
    return _sealed(connection, done)


def _from_seat(
    connection: Connection, dice: Random, seat: Seat, options: Placed, decide: Callable[[UnitOfWork], None]
) -> Recorded:
    with connection.timeline(write=True) as timeline:
        player = Player(seat.plays, [one.name for one in connection.seats.of(PLAYER)])
        before = from_seat.party(timeline, seat.plays)
        timeline, upgrade = _upgraded(timeline, options.get("by"))
        decide(work := UnitOfWork(timeline, dice, options, player))
        done = commit(work.draft, upgrade=upgrade)
        with connection.timeline() as after:
            return from_seat.as_players_see(done, before, after, seat.plays)


def correct(connection: Connection, options: Correction, decide: Callable[[Draft], None]) -> Recorded:
    _refuse_unknown(options, Correction.__optional_keys__)
    with connection.timeline(write=not options.get("dry_run")) as timeline:
        timeline, upgrade = _upgraded(timeline, options.get("by"))
        decide(draft := Draft(timeline, options.get("by"), reason=options.get("reason") or ""))
        done = commit(draft, options.get("dry_run", False), upgrade)
    return _sealed(connection, done)


def _upgraded(timeline: Timeline, by: str | None) -> tuple[Timeline, Ready | None]:
    """A new edition is a command of its own, so `undo` leaves it. It is written only if the next one is accepted."""
    if not editions.is_behind(timeline):
        return timeline, None
    draft = Draft(timeline, by)
    draft.add(CAMPAIGN, EditionBegun(timeline.system.game.edition), moment_at(timeline, timeline.clock))
    ready = work_out(draft)
    return ready.timeline, ready


def _refuse_unknown(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def _sealed(connection: Connection, done: Recorded) -> Recorded:
    """A session's end is answered with the players' seal, which is worked out once the lock is given up."""
    if done.events and isinstance(done.lines[-1].event, SessionEnded):
        try:
            done.seal = connection.players_seal(done.events[-1])
        except Refusal as refusal:
            # The event is recorded by now, so the command must not seem to be refused.
            done.seal, done.notices = "", [*done.notices, f"There is no seal for the players. {refusal}"]
    return done
