"""The events of a players' copy. Nothing is decided here: a part is opened if the players' view shows that value."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Raw

from tracker.campaign.answers import Line
from tracker.campaign.read import sessions
from tracker.campaign.read.players import PlayersView
from tracker.campaign.state.connection import Connection, decoding
from tracker.errors import Refusal
from tracker.history import commitments
from tracker.history.commitments import RESULTS, SETS, VALUES, Salted, read_object, spell
from tracker.history.record import CAMPAIGN, NO_HASH, Record, Seal
from tracker.rules.events import Event, SessionEnded, SessionStarted

# One line of the copy, as docs/format.md specifies it.
Copied = dict[str, Any]


class Shown(NamedTuple):
    """What the view gives of one event, spelt as its parts are."""

    values: dict[str, bytes]
    inputs: list[bytes]
    changes: list[bytes]


def players_copy(connection: Connection, seal: str) -> Iterator[list[Copied]]:
    wanted, chain = Seal.parse(seal), NO_HASH
    with connection.timeline() as timeline:
        key, listed = timeline.sealer.stored.key(), sessions.every(PlayersView(timeline))
    marks: dict[int, type[Event]] = {one.last: SessionEnded for one in listed}
    marks |= {one.first: SessionStarted for one in listed}
    for page in connection.log.pages(1, wanted.events):
        # A view remembers all that it has read, so each page has its own.
        with connection.timeline() as timeline:
            lines = PlayersView(timeline).lines(page)
        copied = []
        with decoding():
            for record, line in zip(page, lines, strict=True):
                parts = commitments.cut_up(key, record)
                whole = commitments.commitment(*parts)
                chain = commitments.extended(chain, whole, record.id, record.origin, record.holds)
                shown = _shown(record, timeline.event(record), line, marks)
                opened = _opened(shown, *parts) if shown.values else whole.hex()
                copied.append({"id": record.id, "origin": record.origin, "holds": record.holds, "parts": opened})
        yield copied
    if Seal.of(wanted.events, chain) != wanted:
        raise Refusal(f"The log does not reach the players' seal {wanted}.", "`verify` checks the campaign.")


def _shown(record: Record, stored: Event, line: Line | None, marks: Mapping[int, type[Event]]) -> Shown:
    values: dict[str, Any] = {}
    inputs, changes = [], []
    if record.id in marks and record.is_a(marks[record.id]):
        values["kind"] = record.kind
    if line:
        told = read_object(spell(line.told))
        values["time"], changes = record.time, commitments.changes(told, CAMPAIGN)
    if line and line.event:
        values |= {"command": line.command, "who": line.who, "recorded": line.recorded}
        values["kind"] = record.kind if type(line.event) is type(stored) else line.event.stored_as()
        said = {"author": line.author, "note": line.note, "reason": line.reason}
        said |= zip(RESULTS, commitments.results(told), strict=True)
        # If empty parts were opened, the others would stand out as hidden.
        values |= {name: value for name, value in said.items() if value}
        # A body that the filter had to cut is never opened whole, as that would show the rest to be at its defaults.
        if line.event == stored and stored.for_players() is stored:
            values["body"] = read_object(record.body)
        elif type(line.event) is type(stored):
            inputs = commitments.inputs(read_object(spell(line.event)))
    return Shown({name: spell(value) for name, value in values.items()}, inputs, changes)


def _opened(shown: Shown, values: Salted, *sets: Salted) -> dict[str, Any]:
    parts: dict[str, Any] = {
        name: _part(values, index, shown.values.get(name) == values.values[index]) for index, name in enumerate(VALUES)
    }
    return parts | dict(zip(SETS, map(_set, sets, (shown.inputs, shown.changes), strict=True), strict=True))


def _part(salted: Salted, index: int, is_open: bool) -> Any:
    if not is_open:
        return salted.commitments[index].hex()
    return {"salt": salted.salts[index].hex(), "value": Raw(salted.values[index])}


def _set(salted: Salted, shown: list[bytes]) -> Any:
    # Of two items that say the same, the view may show only one.
    left, opened = Counter(shown), set()
    for index, value in enumerate(salted.values):
        if left[value]:
            left[value] -= 1
            opened.add(index)
    if not opened:
        return commitments.of_set(sorted(salted.commitments)).hex()
    order = sorted(range(len(salted.commitments)), key=salted.commitments.__getitem__)
    return [_part(salted, index, index in opened) for index in order]
