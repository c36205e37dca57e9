"""`next`, and what other commands must record while turns are being taken."""

from msgspec.structs import asdict, replace

from tracker.campaign.options import Id, Who
from tracker.campaign.read.battles import Order, order, rank
from tracker.campaign.read.selection import Chosen
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write import from_seat
from tracker.campaign.write.draft import Moment, moment_at
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Forbidden, Refusal
from tracker.history.record import Position
from tracker.rules.common import is_up
from tracker.rules.events import ConditionAdded, ConditionInTurns, ConditionLapsed, Event, Unretired
from tracker.rules.hints import hint
from tracker.rules.turns import (
    FIGHTING,
    NOBODY,
    BattleEnded,
    BattleStarted,
    RoundBegun,
    RoundEnded,
    TurnGiven,
    TurnsJoined,
    TurnTaken,
)
from tracker.rules.words import listed

AFRESH = "`undo`, `battle end`, and start again"


def next_turn(work: UnitOfWork, after_turn: Id | None, who: Who | None = None) -> None:
    """`after_turn` is the turn that the caller believes is being taken, or 0 for none."""
    timeline, system = work.timeline, work.system
    if TurnTaken not in system.rules:
        raise system.lacks("next")
    work.refuse_placing(TurnTaken(1))
    if work.player and who is not None:
        raise Forbidden("Only the GM can give the turn to someone.", "`next` alone passes it on.")
    found = order(timeline, timeline.now)
    from_seat.must_have_the_turn(work, found)
    turn, able = found.turn, [one for one in found.fighters if not system.game.why_out(one.state)]
    if after_turn is not None and event_number(after_turn) != (turn.source if turn and not turn.over else 0):
        raise Refusal("The turn has moved on since then.", "Look at whose turn it is now, and try again.")
    if not found.fighters:
        raise Refusal(*NOBODY.typed)
    if not able and work.player:
        raise Refusal("The turn cannot be passed on.", "Ask the GM.")
    if not able:
        out = listed([f"{one.member.name} is {system.game.why_out(one.state)}" for one in found.fighters])
        raise Refusal(f"Nobody can act: {out}.", "`battle end` ends the battle, and `wait` lets time pass.")
    named = None if who is None else _fighter(work, found, who)
    for one in found.fighters:
        if not one.state.in_turns:
            work.add(one, TurnsJoined())
    waiting = _still_to_act(work, found, able)
    has_yet_to_act = bool(named and turn and not turn.over and _last_round(named) != turn.round)
    if turn and named and waiting and not has_yet_to_act:
        others = listed([one.member.name for one in waiting])
        raise Refusal(f"{named.member.name} has had a turn in round {turn.round}.", f"Still to act: {others}.")
    if turn and (waiting or has_yet_to_act):
        _give_turn(work, found, waiting[0] if waiting else None, named, turn.round, work.moment)
        return
    seconds = system.round_seconds(timeline.house_rules()) if turn else None
    at, number = moment_at(timeline, timeline.clock + (seconds or 0)), turn.round + 1 if turn else 1
    work.add(None, RoundBegun(number, seconds), at, acts=False)
    _give_turn(work, found, _first_at(work, able, timeline.clock + (seconds or 0)), named, number, at)


def _fighter(work: UnitOfWork, found: Order, who: Who) -> Chosen:
    member = work.chooser.one(who).member
    if not (named := next((one for one in found.fighters if one.member.who == member.who), None)):
        raise Refusal(f"{member.name} is not fighting.", hint(("battle", "start", member.name), " brings them in."))
    return named


def _give_turn(
    work: UnitOfWork, found: Order, due: Chosen | None, named: Chosen | None, number: int, at: Moment
) -> None:
    """To the one who is named, or else to the one who is due."""
    fighter = named or due
    assert fighter
    seconds, time = work.system.round_seconds(work.timeline.house_rules()), work.timeline.time(at.position)
    for one in found.bearers:
        for held in one.state.conditions.values():
            if held.turn_of == fighter.member.who and is_up(held, time, seconds) and time < (held.ends or 0):
                work.add(one, ConditionLapsed(held.name, held.source, seconds), at)
    work.add(fighter, TurnTaken(number) if fighter is due else TurnGiven(number), at)


def timed(timeline: Timeline, event: Event, at: Position) -> Event:
    """A condition that is added during turns remembers whose turn it was."""
    if not (isinstance(event, ConditionAdded) and event.seconds and TurnTaken in timeline.system.rules):
        return event
    found = order(timeline, at)
    turn_of = found.current.member.who if found.current and found.turn and not found.turn.over else 0
    if not (turn_of or isinstance(event, ConditionInTurns)):
        return event
    seconds = timeline.system.round_seconds(timeline.house_rules(at))
    return replace(ConditionInTurns(**asdict(event)), turn_of=turn_of, round=seconds)


def _still_to_act(work: UnitOfWork, found: Order, able: list[Chosen]) -> list[Chosen]:
    """Nobody acts twice in a round, and nobody loses a turn because their initiative has changed in it."""
    if not (turn := found.turn) or turn.over:
        return []

    def waits(one: Chosen) -> bool:
        last = _last_round(one)
        later = not found.reached or rank(work.system.game.initiative(one.state), one.member.who) > found.reached
        was_there = last == turn.round - 1 or (last < 0 < one.state.in_turns < found.round_began)
        return last != turn.round and (later or was_there)

    return list(filter(waits, able))


def _last_round(one: Chosen) -> int:
    """That of their latest turn in this battle, or -1."""
    return one.state.turn.round if one.state.turn and one.state.turn.source >= one.state.in_turns > 0 else -1


def _first_at(work: UnitOfWork, able: list[Chosen], time: int) -> Chosen:
    """A condition that runs out as the round begins no longer counts for its order."""
    then = {
        one.member.who: work.timeline.state(one.member, work.timeline.at(time)) for one in able if one.state.conditions
    }
    return min(
        able, key=lambda one: rank(work.system.game.initiative(then.get(one.member.who, one.state)), one.member.who)
    )


def follow(work: UnitOfWork, cls: type[Event], chosen: list[Chosen]) -> None:
    """Keeps the turn order right, after an event of this kind has been drafted for these characters."""
    if issubclass(cls, BattleStarted):
        _join(work, chosen)
    elif issubclass(cls, BattleEnded):
        _leave(work, chosen)
    elif cls is Unretired:
        _come_back(work, chosen)


def _join(work: UnitOfWork, newcomers: list[Chosen]) -> None:
    """Whoever comes into a battle whose turns have begun is in them at once."""
    found = order(work.timeline, work.moment.position)
    for one in newcomers if found.turn else ():
        work.add(one, TurnsJoined())
    if found.turn and found.turn.over:
        names = listed([one.member.name for one in found.fighters])
        work.draft.notices.append(f"That joins an earlier battle, still open for {names}. For a new one: {AFRESH}.")


def _come_back(work: UnitOfWork, returning: list[Chosen]) -> None:
    """Whoever retired in the middle of a battle that is over by now leaves it, as the others did."""
    for one in returning:
        if one.state.retired and FIGHTING in one.state.marks:
            left, fighters = one.state.retirements[-1][1], order(work.timeline, work.moment.position).fighters
            if not any(other.state.marks[FIGHTING] < left for other in fighters):
                work.add(one, work.system.event(work.system.kinds[BattleEnded.kind], {}), acts=False)


def end_round(work: UnitOfWork) -> None:
    """No character's fold sees a wait, so each fighter is told of it, and so is one who left on their own turn."""
    if TurnTaken not in work.system.rules:
        return
    found = order(work.timeline, work.timeline.now)
    told = {one.member.who: one for one in found.fighters if one.state.in_turns}
    if found.current and found.turn and not found.turn.over:
        told.setdefault(found.current.member.who, found.current)
    for one in (told | {one.member.who: one for one in found.bearers}).values():
        work.add(one, RoundEnded())


def _leave(work: UnitOfWork, leaving: list[Chosen]) -> None:
    """When the turns end, a bystander's condition goes by the clock again, as the fighters' own do."""
    found, gone = order(work.timeline, work.moment.position), {one.member.who for one in leaving}
    if gone.issuperset(one.member.who for one in found.fighters):
        for one in found.bearers:
            if one.member.who not in gone:
                work.add(one, RoundEnded())
