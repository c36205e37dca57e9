"""The statements that read the log, each built once.

Every correction says which version of its event holds from then on. So "in force as of event N" is one indexed look-up
for each row, the same for now as for any day in the past. Rows never change, so a query that is pinned to N gives the
same answer inside a transaction or out of one.
"""

from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Executable,
    Select,
    Text,
    and_,
    bindparam,
    case,
    cast,
    func,
    literal_column,
    select,
    tuple_,
)

from tracker.history.record import Position
from tracker.rules.events import Undone
from tracker.store.tables import events

e = events.c
# A partial index is used only if the query spells its condition out.
ZERO: ColumnElement[int] = literal_column("0")
OF_KINDS = e.kind.in_(bindparam("kinds", expanding=True))
# They part what `columns` and `texts` join. Neither JSON nor anyone's text can hold them.
ITEM, FIELD = "\x1e", "\x1f"


@cache
def holds() -> ColumnElement[int]:
    """What the latest correction of a row's event says, if there is one."""
    c = events.alias("correction").c
    latest = select(c.holds).where(c.origin == e.origin, c.origin < c.id, c.id <= bindparam("upto"))
    return latest.order_by(c.id.desc()).limit(literal_column("1")).scalar_subquery()


@cache
def in_force() -> ColumnElement[bool]:
    return (e.id <= bindparam("upto")) & (func.coalesce(holds(), e.id) == e.id)


def at(name: str) -> Any:
    return tuple_(bindparam(f"{name}_time", type_=BigInteger), bindparam(f"{name}_place"))


@cache
def between() -> ColumnElement[bool]:
    where = tuple_(e.time, e.place)
    return and_(e.who == bindparam("who"), where > at("after"), where <= at("until"), e.id <= bindparam("upto"))


@cache
def timeline() -> Select[Any]:
    rows = select(e.time, e.place, e.origin, e.id, e.kind, e.body).where(between(), e.cause == ZERO)
    return rows.order_by(e.time, e.place).limit(bindparam("size"))


@cache
def holding() -> Executable:
    wanted = e.origin < e.id, e.origin.between(bindparam("low"), bindparam("high")), e.id <= bindparam("upto")
    return select(e.origin, e.holds).where(*wanted).order_by(e.origin, e.id)


@cache
def results() -> Select[Any]:
    caused = (e.cause > ZERO) & e.cause.between(bindparam("low"), bindparam("high"))
    return select(e.time, e.place, e.origin, e.id, e.kind, e.body).where(e.who == bindparam("who"), caused, in_force())


@cache
def records_between() -> Select[Any]:
    return select(events).where(between(), in_force())


@cache
def page(newest_first: bool) -> Select[Any]:
    rows = select(events).where(e.id.between(bindparam("first"), bindparam("last")))
    return rows.order_by(e.id.desc() if newest_first else e.id).limit(bindparam("size"))


@cache
def numbered() -> Select[Any]:
    return select(events).where(e.id.in_(bindparam("numbers", expanding=True)))


@cache
def corrections() -> Select[Any]:
    return select(events).where(e.origin < e.id, e.origin.in_(bindparam("numbers", expanding=True)))


@cache
def head() -> Select[Any]:
    return select(e.id, e.hash).order_by(e.id.desc()).limit(literal_column("1"))


@cache
def of_kind() -> Select[Any]:
    # The sum keeps the planner from the index on time, in which all the campaign's waits would be gone through.
    return select(events).where(
        e.who == ZERO, OF_KINDS, e.time + ZERO >= bindparam("since", type_=BigInteger), in_force()
    )


@cache
def origins_of_kind() -> Select[Any]:
    within = (e.id > bindparam("after")) & (e.origin > bindparam("after")) & (e.origin < bindparam("before"))
    return select(e.origin).where(e.who == ZERO, OF_KINDS, within, in_force())


@cache
def last_original() -> Select[Any]:
    some_version_holds = func.coalesce(holds(), e.id) > ZERO
    rows = select(e.id).where(e.who == ZERO, e.kind == bindparam("kind"), e.id == e.origin, e.id <= bindparam("upto"))
    return rows.where(some_version_holds).order_by(e.id.desc()).limit(literal_column("1"))


@cache
def latest() -> Select[Any]:
    rows = select(events).where(e.who == bindparam("who"), in_force())
    return rows.order_by(e.time.desc(), e.place.desc()).limit(bindparam("size"))


@cache
def latest_of_kind() -> Select[Any]:
    return latest().where(OF_KINDS, e.author.not_in(bindparam("others", expanding=True)))


@cache
def versions_after(which: str) -> Select[Any]:
    rows = select(events).where(e.who == bindparam("who"), tuple_(e.time, e.place) > at("after"), e.holds == e.id)
    if which == "numbered":
        return rows.where(e.origin.between(bindparam("first"), bindparam("last")))
    return rows.where(e.kind.startswith(bindparam("kind")), e.cause == ZERO)


@cache
def ever_of_kind() -> Select[Any]:
    return select(events).where(e.who == ZERO, e.kind == bindparam("kind"), e.id <= bindparam("upto"))


@cache
def last_in_force() -> Select[Any]:
    return select(events).where(e.id < bindparam("before"), in_force()).order_by(e.id.desc()).limit(literal_column("1"))


@cache
def last_undo() -> Select[Any]:
    c = events.alias("later").c
    reversed_since = select(c.id).where(c.origin == e.origin, c.origin < c.id, c.id > e.id, c.body == e.body).exists()
    rows = select(events).where(e.id < bindparam("before"), e.kind.startswith(f"{Undone.kind}."), ~reversed_since)
    return rows.order_by(e.id.desc()).limit(literal_column("1"))


@cache
def recent() -> Select[Any]:
    rows = select(e.kind, e.body).where(e.id > bindparam("after"), OF_KINDS, in_force())
    return rows.order_by(e.id.desc())


@cache
def secrets() -> Select[Any]:
    return select(events).where(e.secret > ZERO, e.who == bindparam("who"), OF_KINDS).limit(bindparam("size"))


@cache
def secret_numbers() -> Select[Any]:
    within = e.id.between(bindparam("first"), bindparam("last"))
    return select(e.id).where(e.secret > ZERO, e.who == bindparam("who"), within)


@cache
def private() -> Select[Any]:
    return select(events).where(e.secret > ZERO, e.told.contains('"audience":'))


@cache
def caused_by() -> Select[Any]:
    return select(e.id).where(e.cause > ZERO, e.cause.in_(bindparam("numbers", expanding=True)))


@cache
def everyone() -> Select[Any]:
    """It steps from one to the next in the index, where DISTINCT would read all of it."""
    found = select(func.min(e.who).label("who")).cte(recursive=True)
    following = select(func.min(e.who)).where(e.who > found.c.who).scalar_subquery()
    return select(found.union_all(select(following).where(found.c.who.is_not(None))))


@cache
def latest_time() -> Select[Any]:
    rows = select(e.time).where(e.who == bindparam("who"), e.id <= bindparam("upto"))
    return rows.order_by(e.time.desc()).limit(literal_column("1"))


@cache
def columns() -> Executable:
    def joined(*fields: ColumnElement[Any]) -> ColumnElement[str]:
        first, *others = (field if isinstance(field.type, Text) else cast(field, Text) for field in fields)
        for other in others:
            first = first + literal_column(f"'{FIELD}'", Text) + other
        return func.aggregate_strings(first, ITEM)

    # A result is as secret as what called for it.
    may_be_secret = case((e.secret + e.cause > ZERO, literal_column("1")), else_=ZERO)
    lists = (
        joined(e.id),
        joined(e.who),
        joined(e.kind, may_be_secret, e.body, e.told),
        joined(e.note, e.reason, e.author),
    )
    return select(*lists).where(e.id.between(bindparam("first"), bindparam("last")))


@cache
def texts() -> Executable:
    columns = (func.aggregate_strings(column, ITEM) for column in (e.kind, e.body, e.told, e.note, e.reason, e.author))
    return select(*columns).where(e.id.between(bindparam("first"), bindparam("last")))


@cache
def in_corrections() -> Select[Any]:
    return select(e.origin, e.id).where(e.origin < e.id)


@cache
def reaching_back() -> Select[Any]:
    number = bindparam("number", type_=e.id.type)
    reaches = (e.time < bindparam("before")) | (e.origin <= number) | ((e.cause > ZERO) & (e.cause <= number))
    return select(e.who, e.time, e.origin, e.cause).where(e.id > number, reaches)


def span(after: Position, until: Position) -> dict[str, Any]:
    return {"after_time": after[0], "after_place": after[1], "until_time": until[0], "until_place": until[1]}
