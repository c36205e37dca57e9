"""The battle in hand: who is in it, in what order, and whose turn it is."""

from typing import NamedTuple

from tracker.campaign.answers import Battle, Fighter, Turn
from tracker.campaign.read.selection import Chooser, Chosen
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.history.record import Position
from tracker.rules.character import Character, LastTurn
from tracker.rules.engine import Engine
from tracker.rules.lists import merged
from tracker.rules.turns import FIGHTING, waits_for_a_turn

Rank = tuple[tuple[float, ...], int]


class Order(NamedTuple):
    """The GM's knowledge of a battle, at one position."""

    fighters: list[Chosen]
    # Whoever had the latest turn, if turns are being taken. They may have left the battle since.
    current: Chosen | None
    # The event that gave the first turn of that round.
    round_began: int
    # Those who have a condition that a turn will end, whether they fight or not.
    bearers: list[Chosen]
    # How far the order has got in that round: the `rank` of the latest turn that was not given early.
    reached: Rank | None = None

    @property
    def turn(self) -> LastTurn | None:
        return self.current.state.turn if self.current else None


def rank(score: tuple[float, ...], who: int) -> Rank:
    """The least acts first."""
    return tuple(-part for part in score), who


def order(timeline: Timeline, at: Position) -> Order:
    system = timeline.system
    if timeline.is_past or at < timeline.now:
        known = Chooser(View(timeline), at).in_play()
    else:
        known = [Chosen(member, timeline.state(member, at)) for member in timeline.cache.fighting()]
    if joins := [one.state.in_turns for one in known if one.state.in_turns]:
        # The latest turn may be that of anyone who has left, or retired, since the turns began.
        since = min(timeline.record(min(joins)).time, *(one.member.time for one in known))
        counted = {one.member.who for one in known}
        gone = (m for m in timeline.cache.busy(since, at[0]) if m.who not in counted and m.who <= timeline.upto)
        known += [Chosen(member, timeline.state(member, at)) for member in gone]
    fighters = [one for one in known if FIGHTING in one.state.marks and not one.state.retired]
    fighters.sort(key=lambda one: rank(system.game.initiative(one.state), one.member.who))
    turns = [(one.state.turn, one) for one in known if one.state.turn]
    under_way = turns and any(one.state.in_turns for one in fighters)
    bearers = [one for one in known if waits_for_a_turn(one.state) and not one.state.retired]
    if not under_way:
        return Order(fighters, None, 0, bearers)
    current = max(turns, key=lambda pair: pair[0].source)
    same_round = [(turn, one) for turn, one in turns if turn.round == current[0].round and turn.source >= min(joins)]
    in_order = [
        (turn.source, rank(turn.score, one.member.who)) for turn, one in (current, *same_round) if not turn.early
    ]
    began = min((turn.source for turn, _ in same_round), default=0)
    return Order(fighters, current[1], began, bearers, max(in_order)[1] if in_order else None)


def fighter(system: Engine, state: Character, with_sheet: bool = True) -> Fighter:
    if not with_sheet:
        return Fighter(system.status(state), None, {}, system.game.why_out(state))
    return Fighter(
        system.status(state),
        system.game.initiative(state)[0],
        system.game.in_a_fight(state),
        system.game.why_out(state),
        merged(state.listed(key) for key, listing in system.game.lists.items() if listing.in_a_fight),
    )


def _turn(view: View, found: Order, shown: dict[int, Character]) -> Turn | None:
    if not (found.current and found.turn) or found.turn.over or not any(state.in_turns for state in shown.values()):
        return None
    member, state = found.current
    if not (view.sees(member) and view.shows(found.turn.source)):
        return Turn(None, found.turn.round, 0)
    return Turn(view.state(member.who, state).name, found.turn.round, found.turn.source)


def _shown(view: View, found: Order) -> dict[int, Character]:
    states = {member.who: view.state(member.who, state) for member, state in found.fighters if view.sees(member)}
    return {who: state for who, state in states.items() if FIGHTING in state.marks}


def turn_shown(view: View, at: Position) -> Turn | None:
    found = order(view.timeline, at)
    return _turn(view, found, _shown(view, found))


def battle(view: View) -> Battle:
    found = order(view.timeline, view.timeline.now)
    shown = _shown(view, found)
    fighters = [fighter(view.timeline.system, state, view.knows_sheet(who)) for who, state in shown.items()]
    return Battle(_turn(view, found, shown), fighters)
