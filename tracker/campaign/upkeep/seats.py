"""Giving players their seats."""

from pathlib import Path

from tracker.campaign.options import Who
from tracker.campaign.read.players import PlayersView
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.campaign.state.connection import Connection
from tracker.campaign.write.draft import author
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.words import listed
from tracker.store import old_seats
from tracker.store.seats import GM, PLAYER, Seat, new_token

MOST_SEATS = 50


def add(connection: Connection, name: str, who: Who) -> Seat:
    name = limits.name(name, "player's name")
    with connection.timeline(write=True) as timeline:
        taken = [author(None), *(seat.name for seat in connection.seats.of(PLAYER))]
        if not name or limits.folded(name) in map(limits.folded, taken):
            hint = "Events are recorded under it, so choose another. `seat link NAME` gives a seat a new link."
            raise Refusal(f"The name {name!r} is empty, the GM's or another seat's.", hint)
        if len(taken) > MOST_SEATS:
            raise Refusal(f"A table has at most {MOST_SEATS} seats.", "`seat remove` frees one.")
        members = [one.member for one in Chooser(View(timeline), timeline.now).choose(who)]
        if hidden := [member.name for member in members if not PlayersView(timeline).sees(member)]:
            hint = "A seat plays player characters. `amend ID --no-npc --no-secret` makes one of an NPC."
            raise Refusal(f"The players cannot see {listed(hidden)}.", hint)
        connection.seats.keep(seat := Seat(PLAYER, name, new_token(), tuple(member.who for member in members)))
    return seat


def named(connection: Connection, name: str) -> Seat:
    seats = connection.seats.of(PLAYER)
    if not (found := [seat for seat in seats if limits.folded(seat.name) == limits.folded(name)]):
        hint = f"The seats are {listed([seat.name for seat in seats])}." if seats else "`seat add` adds one."
        raise Refusal(f"No seat is called {name[: limits.NAME]!r}.", hint)
    return found[0]


def relink(connection: Connection, name: str) -> Seat:
    with connection.db.transaction(write=True):
        connection.seats.keep(seat := named(connection, name)._replace(token=new_token()))
    return seat


def remove(connection: Connection, name: str) -> Seat:
    with connection.db.transaction(write=True):
        connection.seats.remove(seat := named(connection, name))
    return seat


def carry_over(old_file: Path, restored: Connection) -> None:
    """Links outlive a restore of the same campaign. The answers under their keys do not, as the events may be gone."""
    seats, hashes = old_seats.read(old_file)
    # A character's number is that of the event that made them, and in another history it may be someone else's.
    same = {record.id for record in restored.log.numbered(hashes) if record.hash == hashes[record.id]}
    for seat in seats:
        if 1 in same:
            restored.seats.keep(seat._replace(plays=tuple(who for who in seat.plays if who in same)))
        elif seat.role == GM:
            # No link opens another campaign, but new ones must still lead to where the table is served.
            restored.seats.keep(seat._replace(token=new_token()))
