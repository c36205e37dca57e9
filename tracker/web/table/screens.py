"""What a screen shows, as zones of keyed fragments. A player's is made only from their seat's view."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tracker.campaign.answers import Battle, Dispute, Line, Session, Table
from tracker.campaign.api import Campaign
from tracker.rules.events import pool_label
from tracker.store.seats import PLAYER, Seat
from tracker.wording.events import Wording, secrecy_mark
from tracker.wording.show_battle import whose_turn

PAGE = Path(__file__).with_name("page")
# The history's pages have all the rest of the log, and the command line reaches any other NPC.
LATEST, MOST_FOES = 60, 60

# By the zone's name: its fragments of HTML by key, in their order.
Screen = dict[str, dict[str, str]]


class Scene(NamedTuple):
    """One view of the campaign, which all the seats that have that view share."""

    name: str
    table: Table
    party: dict[int, str]
    battle: Battle
    session: Session | None
    disputes: list[Dispute]
    words: Wording
    # The party's, by name.
    cards: dict[str, str]
    log: dict[str, str]
    # By number: each line of the log, and its HTML.
    drawn: dict[int, tuple[Line, str]]
    # By a character's name and the kind of roll: what they have been asked for.
    calls: dict[tuple[str, str], list[Line]]
    # The events of the latest command, if it is a player's: `undo` alone takes back nobody else's.
    players_latest: list[str]


@cache
def _parts() -> Any:
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    helpers = {"pool_label": pool_label, "whose_turn": whose_turn, "secrecy_mark": secrecy_mark}
    return environment.get_template("parts.html", globals=helpers).module


def _keyed(lines: list[Line], draw: Callable[[Line], str]) -> dict[str, str]:
    """The latest first. A change with a secret cause has no number, and is known by the event before it."""
    keyed, before, since = {}, 0, 0
    for line in lines:
        before, since = (line.id, 0) if line.id else (before, since + 1)
        keyed[f"{before}.{since}" if since else str(before)] = draw(line)
    return dict(reversed(keyed.items()))


def scene(campaign: Campaign, players: bool, earlier: Scene | None) -> Scene:
    """An `earlier` one, of the same view, has most of the lines drawn already."""
    table = campaign.status(players=players)
    words = Wording(campaign.system, table.calendar)
    lines = [line for line in campaign.log(limit=LATEST, players=players) if not words.is_quiet(line)]
    before = earlier.drawn if earlier and earlier.table.calendar.anchor == table.calendar.anchor else {}
    drawn = {
        line.id: old if (old := before.get(line.id)) and old[0] == line else (line, _parts().line(words, line))
        for line in lines
        if line.id
    }
    acting, party = table.turn and table.turn.name, [one for one in table.characters if not one.npc]
    calls: dict[tuple[str, str], list[Line]] = {}
    if any(one.owed for one in table.characters):
        for line in campaign.calls(players=players):
            calls.setdefault((line.name, getattr(line.event, "owes", "")), []).append(line)
    return Scene(
        campaign.name,
        table,
        campaign.party(players=players) if players else {},
        campaign.battle(players=players),
        campaign.open_session(players=players),
        campaign.disputes(players=players),
        words,
        {one.name: _parts().card(words, one, one.name == acting, not players) for one in party},
        _keyed(lines, lambda line: drawn[line.id][1] if line.id else _parts().line(words, line)),
        drawn,
        calls,
        [] if players else _players_latest(lines, campaign.seats()),
    )


def _players_latest(lines: list[Line], seats: list[Seat]) -> list[str]:
    in_force = [line for line in lines if line.standing == "in force"]
    if not in_force or in_force[-1].author not in (seat.name for seat in seats):
        return []
    return [str(line.id) for line in in_force if line.command == in_force[-1].command]


def screen(seen: Scene, seat: Seat) -> Screen:
    parts, words, is_player = _parts(), seen.words, seat.role == PLAYER
    mine = [seen.party[who] for who in seat.plays if who in seen.party]
    actions = [one for one in words.system.actions.values() if one.topic == "Recording"]
    everyone, turn = seen.table.characters, seen.battle.turn
    acting = turn.name if turn else None
    when, undo = words.when(seen.table.time), ["undo", *seen.players_latest]
    shared = {
        "top": {"": parts.top(seen.name, when, seen.session, seat.name, not is_player, undo)},
        "turn": {"": parts.turns(seen.battle, not is_player or acting in mine)} if seen.battle.fighters else {},
        "party": {name: card for name, card in seen.cards.items() if name not in mine},
        "disputes": {str(one.opened.id): parts.dispute(words, one) for one in seen.disputes},
        "log": seen.log,
    }
    owing = [one for one in everyone if one.name in mine or not is_player]
    owed = {
        f"{one.name} {kind}": parts.owed(words, one, kind, seen.calls.get((one.name, kind), []), not is_player)
        for one in owing
        for kind in one.owed
    }
    if is_player:
        theirs = [one for one in actions if one.players is not None and one.command != "roll"]
        own = {one.name: parts.own(words, one, one.name == acting, theirs) for one in owing}
        return shared | {"owed": owed, "own": own}
    fighting = {one.status.name for one in seen.battle.fighters}
    foes = sorted((one for one in reversed(everyone) if one.npc), key=lambda one: one.name not in fighting)
    shown = {one.name for one in foes[:MOST_FOES]}
    cards = {one.name: parts.card(words, one, one.name == acting, True) for one in everyone if one.name in shown}
    more = {"*": parts.more(len(foes) - MOST_FOES)} if len(foes) > MOST_FOES else {}
    return shared | {"owed": owed, "foes": cards | more, "actions": {"": parts.actions(actions, bool(fighting))}}
