"""Who may come to the table. This is no part of the log, so no export, backup or report has a token."""

import secrets
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, ScalarSelect, bindparam, func, select

from tracker.history.record import NO_HASH, Seal
from tracker.store import queries
from tracker.store.database import Database
from tracker.store.log import Log
from tracker.store.tables import seat_answers, seats

# The roles: a player, the GM at `table`, and whoever watches `serve` or `serve --gm`.
PLAYER, GM, WATCHER, GM_WATCHER = "player", "gm", "watcher", "gm-watcher"
# A retry follows its request within seconds, so this many for each seat are plenty.
ANSWERS_KEPT = 1_000

a = seat_answers.c


class Seat(NamedTuple):
    role: str
    # A player's name. The other roles have one seat each, with no name.
    name: str
    token: str
    # The numbers of a player's characters.
    plays: tuple[int, ...] = ()
    # On the GM's seat: where the table was last served, which is where links lead.
    url: str = ""

    def has(self, token: str) -> bool:
        return secrets.compare_digest(self.token.encode(), token.encode(errors="replace"))


class News(NamedTuple):
    """Enough to tell whether anything has changed."""

    # The log's own seal, which must never leave the server.
    head: str
    seats: list[Seat]

    def holding(self, token: str) -> Seat | None:
        """The player or the GM whose token this is."""
        return next((seat for seat in self.seats if seat.role in (PLAYER, GM) and seat.has(token)), None)


@cache
def _seats() -> Executable:
    return select(seats)


@cache
def _answer() -> Executable:
    return select(a.request, a.answer).where(a.seat == bindparam("seat"), a.key == bindparam("key"))


def _last_number() -> ScalarSelect[Any]:
    theirs = seat_answers.alias().c
    return select(func.coalesce(func.max(theirs.number), 0)).where(theirs.seat == bindparam("whose")).scalar_subquery()


@cache
def _keep_answer() -> Executable:
    given: dict[str, Any] = {name: bindparam(f"its_{name}") for name in ("key", "request", "answer")}
    return seat_answers.insert().inline().values(seat=bindparam("whose"), number=_last_number() + 1, **given)


@cache
def _forget_answers() -> Executable:
    return seat_answers.delete().where(a.seat == bindparam("whose"), a.number <= _last_number() - ANSWERS_KEPT)


def new_token() -> str:
    return secrets.token_urlsafe(16)


def from_rows(rows: Iterable[Any]) -> list[Seat]:
    return sorted(
        Seat(role, name, token, tuple(map(int, plays.split())), url) for role, name, token, plays, url in rows
    )


class Seats:
    """Each method is a transaction, or joins the one that is open. The GM's answers are kept under the empty name."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def of(self, *roles: str) -> list[Seat]:
        (rows,) = self.db.at_once(_seats())
        return [seat for seat in from_rows(rows) if seat.role in roles]

    def news(self) -> News:
        head, rows = self.db.at_once(queries.head(), _seats())
        return News(str(Seal.of(*head[0] if head else (0, NO_HASH))), from_rows(rows))

    def holding(self, token: str) -> Seat | None:
        """The player or the GM whose token this is."""
        return self.news().holding(token)

    def campaign_id(self) -> bytes:
        """The first event's hash, which every copy of a campaign shares with it."""
        with self.db.transaction(write=False):
            return b"".join(first.hash for first in Log(self.db).numbered([1]))

    def lasting(self, role: str, renew: bool = False) -> Seat:
        """The one seat of a role. It is made when it is first wanted, and lasts until it is renewed."""
        if renew or not self.of(role):
            with self.db.transaction(write=True):
                if renew or not self.of(role):
                    self.keep(Seat(role, "", new_token()))
        return self.of(role)[0]

    def keep(self, seat: Seat) -> None:
        with self.db.transaction(write=True):
            self.db.must_last()
            self.db.execute(seats.delete().where(seats.c.role == seat.role, seats.c.name == seat.name))
            self.db.insert(seats, [(*seat[:3], " ".join(map(str, seat.plays)), seat.url)])

    def remove(self, seat: Seat) -> None:
        with self.db.transaction(write=True):
            self.db.execute(seats.delete().where(seats.c.role == seat.role, seats.c.name == seat.name))
            self.db.execute(seat_answers.delete().where(seat_answers.c.seat == seat.name))

    def answer(self, whose: str, key: str) -> tuple[str, str] | None:
        """The request that used a key, and its answer."""
        with self.db.transaction(write=False):
            return next(iter(self.db.rows(_answer(), seat=whose, key=key)), None)

    def keep_answer(self, whose: str, key: str, request: str, answer: str) -> None:
        """Inside the transaction of the command that it answers."""
        self.db.execute(_keep_answer(), {"whose": whose, "its_key": key, "its_request": request, "its_answer": answer})
        self.db.execute(_forget_answers(), {"whose": whose})

    @property
    def writes(self) -> int:
        """It goes up when anything but a cache is changed."""
        return self.db.writes
