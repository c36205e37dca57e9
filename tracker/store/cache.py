"""The projections that are kept: the roster, with each character's latest state, and snapshots along the way.

All of it is made again from the log when it is missing or stale. It is written in the transaction that appends, so it
is never behind.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import chain, starmap
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Delete, Select, Update, bindparam, func, literal_column, select, tuple_

from tracker.history.fold import Snapshot
from tracker.history.record import CAMPAIGN, Position
from tracker.store import queries
from tracker.store.database import Database, Query, batches
from tracker.store.queries import ZERO, at, span
from tracker.store.tables import roster, snapshots

r, s = roster.c, snapshots.c


class Member(NamedTuple):
    who: int
    name: str
    folded: str
    # False while the character's creation is undone.
    present: int
    npc: int
    retired: int
    joined: int
    # No event of theirs, in force or not, has a later game time.
    latest: int
    time: int
    place: str
    state: bytes
    due: int
    # Their earlier names, folded, a line each.
    former: str
    # Likewise the named groups that they are in.
    in_groups: str
    # They are in a battle, or have a condition that one of its turns will end.
    fighting: int

    @property
    def head(self) -> Snapshot:
        return Snapshot(self.time, self.place, self.state)


@cache
def _summary() -> Select[Any]:
    return select(s.state, select(func.count()).select_from(roster).scalar_subquery()).where(s.who == ZERO)


@cache
def _set_summary() -> Update:
    return snapshots.update().where(s.who == ZERO).values(state=bindparam("summary"))


@cache
def _members(which: str) -> Select[Any]:
    present, time = r.present > ZERO, bindparam("at", type_=r.time.type)
    match which:
        case "numbered":
            wanted: ColumnElement[bool] = r.who.in_(bindparam("numbers", expanding=True))
        case "like":
            wanted = r.folded.like(bindparam("pattern"), escape="/")
        case "renamed":
            wanted = r.former != literal_column("''")
        case "grouped":
            wanted = (r.in_groups != literal_column("''")) & (r.retired == ZERO)
        case "fighting":
            wanted = r.fighting > ZERO
        case "party":
            wanted = present & (r.npc == ZERO)
        case "in play":
            wanted = present & (r.joined <= time) & ((r.retired == ZERO) | (tuple_(r.time, r.place) > at("at")))
        case "busy":
            wanted = (r.latest >= time) & (r.joined <= bindparam("until"))
    return select(roster).where(wanted).order_by(r.who)


@cache
def _before() -> Select[Any]:
    rows = select(s.time, s.place, s.state).where(s.who == bindparam("who"), tuple_(s.time, s.place) < at("before"))
    return rows.order_by(s.time.desc(), s.place.desc()).limit(literal_column("1"))


def _snapshot_before(who: int, position: Position) -> Query:
    return Query(_before(), {"who": who, "before_time": position[0], "before_place": position[1]})


@cache
def _after() -> Select[Any]:
    return select(s.time, s.place, s.state).where(s.who == bindparam("who"), tuple_(s.time, s.place) > at("after"))


@cache
def _forget() -> Delete:
    where = tuple_(s.time, s.place)
    return snapshots.delete().where(s.who == bindparam("whose"), where > at("after"), where <= at("until"))


@cache
def _remove() -> Delete:
    return roster.delete().where(r.who.in_(bindparam("numbers", expanding=True)))


class Cache:
    def __init__(self, db: Database) -> None:
        self.db = db

    def prefetch_the_usual(self) -> None:
        """What nearly every command reads, the log's head too."""
        statements = queries.head(), _summary(), _members("party"), _members("fighting")
        self.db.prefetch(Query(statement, {}) for statement in statements)

    def prefetch_before(self, positions: Mapping[int, Position]) -> None:
        """These members, and the snapshot of each before a position."""
        members = (Query(_members("numbered"), {"numbers": batch}) for batch in batches(positions))
        self.db.prefetch(chain(members, starmap(_snapshot_before, positions.items())))

    def summary(self) -> tuple[bytes, int]:
        """The campaign's own snapshot, and how many rows the roster has."""
        rows = self.db.rows(_summary())
        return rows[0] if rows else (b"", 0)

    def set_summary(self, summary: bytes) -> None:
        self.db.execute(_set_summary(), {"summary": summary})

    def clear(self) -> None:
        self.db.execute(roster.delete())
        self.db.execute(snapshots.delete())
        self.db.insert(snapshots, [(CAMPAIGN, 0, "", b"")])

    def _members(self, which: str, **values: Any) -> list[Member]:
        return list(map(Member._make, self.db.rows(_members(which), **values)))

    def members(self, numbers: Collection[int]) -> list[Member]:
        return [member for batch in batches(numbers) for member in self._members("numbered", numbers=batch)]

    def named(self, pattern: str) -> list[Member]:
        """By folded name, in which `*` stands for anything."""
        escaped = pattern.replace("/", "//").replace("%", "/%").replace("_", "/_")
        return self._members("like", pattern=escaped.replace("*", "%"))

    def renamed(self) -> list[Member]:
        return self._members("renamed")

    def grouped(self) -> list[Member]:
        return self._members("grouped")

    def fighting(self) -> list[Member]:
        return self._members("fighting")

    def party(self) -> list[Member]:
        return self._members("party")

    def in_play(self, at: Position) -> list[Member]:
        """All who may have been in the campaign, and not retired, at a position."""
        return self._members("in play", at=at[0], at_time=at[0], at_place=at[1])

    def busy(self, start: int, until: int) -> list[Member]:
        """All who may have an event between two game times."""
        return self._members("busy", at=start, until=until)

    def save(self, members: Sequence[Member], replacing: Collection[int] = ()) -> None:
        for batch in batches(replacing):
            self.db.execute(_remove(), {"numbers": batch})
        self.db.insert(roster, members)

    def before(self, who: int, position: Position) -> Snapshot | None:
        rows = self.db.answer(_snapshot_before(who, position))
        return Snapshot._make(rows[0]) if rows else None

    def after(self, who: int, position: Position) -> list[Snapshot]:
        rows = self.db.rows(_after(), who=who, after_time=position[0], after_place=position[1])
        return list(map(Snapshot._make, rows))

    def snapshots(self) -> dict[int, list[Snapshot]]:
        found: dict[int, list[Snapshot]] = {}
        for who, *snapshot in self.db.rows(select(snapshots).order_by(s.who, s.time, s.place)):
            found.setdefault(who, []).append(Snapshot._make(snapshot))
        return found

    def keep(self, taken: Mapping[int, list[Snapshot]]) -> None:
        self.db.insert(snapshots, [(who, *snapshot) for who, own in taken.items() for snapshot in own])

    def forget(self, who: int, after: Position, until: Position) -> None:
        self.db.execute(_forget(), {"whose": who, **span(after, until)})
