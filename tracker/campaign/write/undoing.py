"""Which events an undo or a redo is for, and when it is refused."""

from collections.abc import Iterator

from tracker.campaign.write import retiming
from tracker.campaign.write.draft import Command
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import END, FIRST, Record
from tracker.rules import events as ev
from tracker.rules import limits


def in_turn(command: Command, numbers: list[int]) -> Iterator[tuple[Family, int]]:
    """Each as it stands when its turn comes, since one command can correct two versions of an event."""
    for number in numbers:
        family = command.books.family(number)
        yield command.latest(family), number


def must_be_in_force(command: Command, family: Family, number: int, verb: str) -> None:
    if number == 1:
        raise Refusal("#1 began the campaign, and cannot be corrected.", "`log` lists the events.")
    match family.standing(number):
        case "correction":
            raise _is_a_correction(command, number)
        case "undone":
            raise Refusal(f"#{number} is undone.", f"`redo {number}` brings it back.")
        case "amended":
            lineage = list(family.lineage)
            both = " ".join(map(str, lineage[: lineage.index(number) + 1]))
            hint = f"`undo {both}` takes back the event; `undo {family.holds}` only the amendment."
            hint = hint if verb == "undo" else f"`amend {family.holds}` changes the version in force."
            raise Refusal(f"#{number} was replaced by its amendment #{family.holds}.", hint)


def _is_a_correction(command: Command, number: int) -> Refusal:
    event = command.books.event(command.books.record(number))
    assert isinstance(event, ev.Switch)
    opposite = "redo" if isinstance(event, ev.Undone) else "undo"
    return Refusal(f"#{number} is itself the {event.words()}.", f"`{opposite} {event.event}` reverses it.")


def bring_back(command: Command, family: Family, number: int) -> None:
    standing, replaces = family.standing(number), family.replaces.get(number, 0)
    if standing == "correction":
        raise _is_a_correction(command, number)
    if standing == "in force":
        raise Refusal(f"#{number} is in force.", "`log` marks the events that are undone.")
    if family.holds != replaces:
        if standing == "amended" or (family.holds and family.standing(replaces) != "undone"):
            hint = f"`undo {family.holds}` takes that back."
            raise Refusal(f"#{number} cannot stand beside the amendment #{family.holds}.", hint)
        raise Refusal(
            f"#{number} amends #{replaces}, which is undone.", f"`redo {replaces} {number}` brings back both."
        )
    version = family.versions[number]
    command.redo(family, number, retiming.switched(command, version, True) if version.is_a(ev.Retimed) else None)


def take_back(command: Command, family: Family) -> None:
    version = command.latest(family).current
    command.undo(family, retiming.switched(command, version, False) if version.is_a(ev.Retimed) else None)


def take_rolls_along(command: Command) -> None:
    """A result must not hold the clock at a moment that has been undone, so it goes with that moment."""
    books, dropped = command.books, command.dropped
    if not any(books.retimes.time(r) == books.clock and not r.is_a(ev.Settled, ev.Retimed) for r in dropped.values()):
        return
    clock = books.read_clock(lambda record: record.id in dropped or record.is_a(ev.Settled))
    after = books.at(max([clock, *map(books.retimes.time, command.added.values())]))
    late = [
        r for m in books.cache.busy(after[0], END[0]) for r in books.between(m.who, after, END) if r.id not in dropped
    ]
    families = books.families(late)
    for record in sorted(late):
        family = families[record.origin]
        cause = command.latest(books.family(record.cause)) if record.cause else None
        if cause and cause.holds:
            # Its cause has been moved to an earlier time, and it applies there already.
            time, place = books.retimes.position(cause.current)
            at = time, f"{place}.{FIRST}.{record.origin:08}"
            command.amend(family, books.event(record), record.who, at, record.note, bool(record.secret))
        while not (cause and cause.holds) and command.latest(family).holds:
            command.undo(family)


def bring_rolls_along(command: Command) -> None:
    """The results that an undo took with an event come back with it."""
    books = command.books
    back = [record for record in command.added.values() if not record.is_a(ev.Settled, ev.Retimed)]
    clock = max([books.clock, *map(books.retimes.time, back)])
    for number in (
        {family.records[-1].command for family in books.families(back).values()} if clock > books.clock else ()
    ):
        for family, version in reversed(_standing_undos(command, books.log.command(number, books.upto))):
            family, result = command.latest(family), family.versions[version]
            ready = family.holds == family.replaces.get(version, 0)
            if ready and result.is_a(ev.Settled) and books.clock < books.retimes.time(result) <= clock:
                command.redo(family, version)


def _standing_undos(command: Command, records: list[Record]) -> list[tuple[Family, int]]:
    return _standing_switches(command, records, ev.Undone)


def _standing_switches(command: Command, records: list[Record], kind: type[ev.Event]) -> list[tuple[Family, int]]:
    """Of a command's undos or redos: the events that nothing has corrected since."""
    switches = [record for record in records if record.is_a(kind)]
    families, found = command.books.families(switches), []
    for record in switches:
        family, event = families[record.origin], command.books.event(record)
        assert isinstance(event, ev.Switch)
        later = [other for other in family.records if other.id > record.id and other.command != record.command]
        if not any(_subject(command, other) == event.event for other in later):
            found.append((family, event.event))
    return found


def _subject(command: Command, record: Record) -> int:
    event = command.books.event(record)
    return event.event if isinstance(event, ev.Switch) else 0


def undo_latest(command: Command) -> None:
    books = command.books
    latest = books.log.last_in_force(books.upto)
    while books.record(latest.command).is_a(ev.Undone):
        latest = books.log.last_in_force(books.upto, before=latest.command)
    if latest.id == 1:
        raise Refusal("There is nothing to undo.", "`log` lists the events.")
    records = books.log.command(latest.command, books.upto)
    families = books.families(records)
    in_force = [record for record in records if families[record.origin].holds == record.id]
    if limits.folded(latest.author) != limits.folded(command.author):
        hint = f"`undo {' '.join(str(record.id) for record in in_force)}` takes it back all the same."
        raise Refusal(f"The latest command was recorded by {latest.author}.", hint)
    for record in in_force:
        family = families[record.origin]
        while (family := command.latest(family)).holds and family.current.command == latest.command:
            take_back(command, family)
    # A retime of format 1 undid the results whose day is gone.
    for family, number in reversed(_standing_undos(command, records)):
        if command.latest(family).holds == family.replaces.get(number, 0):
            command.redo(family, number)


def redo_latest(command: Command) -> None:
    books = command.books
    before = books.upto + 1
    while latest := books.log.last_undo(before):
        before = latest.command
        records = books.log.command(latest.command, books.upto)
        # Other commands undo things too; an undo proper begins with one.
        if records[0].is_a(ev.Undone) and (undone := _standing_undos(command, records)):
            for family, number in sorted(undone, key=lambda pair: pair[1]):
                bring_back(command, command.latest(family), number)
            for family, number in reversed(_standing_switches(command, records, ev.Redone)):
                if command.latest(family).holds == number:
                    command.undo(family)
            return
    raise Refusal("There is no undo to bring back.", "`redo ID` brings back an event that `log` marks as undone.")
