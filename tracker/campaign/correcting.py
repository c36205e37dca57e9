"""Undo, redo, amend and retime. Each is a new event, and none rolls a die."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

import msgspec

from tracker.campaign.answers import Recorded
from tracker.campaign.base import Base
from tracker.campaign.characters import Values, sheet_inputs
from tracker.campaign.command import Command, Id, event_number, moment
from tracker.campaign.commit import Commit
from tracker.campaign.retiming import retime
from tracker.campaign.view import View
from tracker.campaign.who import Cast, Who
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, Record, place
from tracker.history.refold import Ripple
from tracker.rules import dice, limits
from tracker.rules import events as ev
from tracker.rules.clock import parse_duration
from tracker.rules.system import UNTYPED


class Correction(TypedDict, total=False):
    reason: str
    by: str | None
    dry_run: bool


class Correcting(Base):
    @contextmanager
    def _correcting(self, options: Correction) -> Iterator[Command]:
        if unknown := options.keys() - Correction.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        with self._books(write=not options.get("dry_run")) as books:
            yield Command(books, options.get("by"), reason=options.get("reason") or "")

    def _finish(self, command: Command, options: Correction) -> Recorded:
        done = Commit(command, []).run(options.get("dry_run", False))
        latest = [record for record in command.added.values() if record.time == done.time > done.time_before]
        if latest and not any(record.kind == ev.Waited.stored_as() for record in command.added.values()):
            mend = f": `amend {latest[0].id} --at TIME` moves it" if latest[0].who else ""
            done.notices.append(f"The clock leaps ahead, as #{latest[0].id} comes back at its old game time{mend}.")
        return done

    def undo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Takes back those events or, with none, the latest command in force."""
        with self._correcting(options) as command:
            numbers = sorted(set(map(event_number, events)), reverse=True)
            for family, number in _families(command, numbers):
                _in_force(command, family, number, "undo")
                command.undo(family)
            if not events:
                _undo_latest(command)
            done = self._finish(command, options)
        for record in command.dropped.values():
            if record.kind == ev.Waited.stored_as() and done.time == done.time_before and record.origin == record.id:
                mend = f"`redo {record.id}`, then `retime {record.id} DURATION`"
                done.notices.append(f"The clock stays, as later events keep their times. To move them: {mend}.")
        return done

    def redo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Brings back those events or, with none, what the latest undo took back."""
        with self._correcting(options) as command:
            for family, number in _families(command, sorted(set(map(event_number, events)))):
                _redo(command, family, number)
            if not events:
                _redo_latest(command)
            return self._finish(command, options)

    def amend(
        self,
        event: Id,
        inputs: Mapping[str, Any] | None = None,
        *,
        sheet: Values | None = None,
        who: Who | None = None,
        at: str | int | None = None,
        after: Id | None = None,
        note: str | None = None,
        secret: bool | None = None,
        **options: Unpack[Correction],
    ) -> Recorded:
        """Puts a corrected event in this one's place. `inputs` are the event's own fields, such as `roll`."""
        changes = {key: value for key, value in (inputs or {}).items() if value is not None}
        if sheet_inputs(sheet):
            changes["sheet"] = sheet_inputs(sheet)
        moves = at is not None or after is not None
        if not changes and not moves and who is None and note is None and secret is None:
            raise Refusal("Nothing to change was given.", "`amend --help` lists what can change.")
        with self._correcting(options) as command:
            books, view, number = command.books, View(command.books), event_number(event)
            family = books.family(number)
            _in_force(command, family, number, "amend")
            old, whose, position = books.event(family.current), family.current.who, family.current.position
            if (moves or who is not None) and (whose == CAMPAIGN or isinstance(old, ev.Settled)):
                raise Refusal(
                    f"#{number} cannot be moved, or given to another.", "`undo` it, and record the right one."
                )
            if moves:
                to = moment(books, at, after)
                position = to.time, place(to.prefix, command.next)
            if who is not None:
                if isinstance(old, ev.CharacterAdded):
                    raise Refusal(f"#{number} creates a character.", "--name changes what they are called.")
                whose = Cast(view, position).one(who).member.who
            new = self._amended(old, changes) if changes else old
            note = family.current.note if note is None else limits.text(note, "note")
            if note and whose != family.current.who and view.member(family.current.who).npc > view.member(whose).npc:
                command.notices.append("Its note now belongs to a player character's event: --note replaces it.")
            secret = bool(family.current.secret) if secret is None else secret
            command.amend(family, new, whose, position, note, secret, judge=bool(changes) or moves or who is not None)
            return self._finish(command, options)

    def _amended(self, old: ev.Event, changes: dict[str, Any]) -> ev.Event:
        given = msgspec.structs.asdict(old)
        if "seconds" in changes and isinstance(old, ev.Waited):
            raise Refusal("A wait's length moves all that follows it.", "`retime ID DURATION` does that.")
        if changes.keys() & {*UNTYPED, "pools"} or ("check" in changes and isinstance(old, ev.Settled)):
            raise Refusal("That cannot be amended.", "`undo` the event, and record the right one.")
        if "sheet" in changes and "sheet" not in given:
            changes = changes | changes.pop("sheet")
        for key in changes.keys() & given.keys():
            match key:
                case "roll":
                    given["faces"] = ()
                case "die":
                    given["die_generated"] = False
                case "amount":
                    given |= {"faces": (), "dice": ""}
                    changes |= dice.amount(None, changes[key])
                case "seconds":
                    changes[key] = parse_duration(changes[key])
                case "sheet" | "mods":
                    changes[key] = given[key] | dict(changes[key])
                case "check" if changes[key] == "intrusion":
                    given["target"] = None
        return self.system.event(old.kind, given | changes)

    def ripple(self, event: Id) -> Ripple:
        """What the command that recorded this event did to the events after it, at the time."""
        with self._books() as books:
            first = books.record(event_number(event)).command
            if first == 1:
                return Ripple()
            records = books.log.command(first, books.upto)
            command = Command(books.as_of(first - 1), records[0].author)
            for record in records:
                command.repeat(record)
            return Commit(command, []).work_out()

    def retime(self, event: Id, duration: str | int, **options: Unpack[Correction]) -> Recorded:
        """That wait or rest lasted this long instead, and all that follows moves with it."""
        with self._correcting(options) as command:
            retime(command, event_number(event), duration)
            return self._finish(command, options)


def _families(command: Command, numbers: list[int]) -> Iterator[tuple[Family, int]]:
    """Each as it stands when its turn comes, since one command can correct two versions of an event."""
    for number in numbers:
        family = command.books.family(number)
        yield command.latest(family), number


def _in_force(command: Command, family: Family, number: int, verb: str) -> None:
    if number == 1:
        raise Refusal("#1 began the campaign, and cannot be corrected.", "`log` lists the events.")
    match family.standing(number):
        case "correction":
            raise _is_a_correction(command, number)
        case "undone":
            raise Refusal(f"#{number} is undone.", f"`redo {number}` brings it back.")
        case "amended":
            lineage = family.lineage()
            both = " ".join(map(str, lineage[: lineage.index(number) + 1]))
            hint = f"`undo {both}` takes back the event; `undo {family.holds}` only the amendment."
            hint = hint if verb == "undo" else f"`amend {family.holds}` changes the version in force."
            raise Refusal(f"#{number} was replaced by its amendment #{family.holds}.", hint)


def _is_a_correction(command: Command, number: int) -> Refusal:
    event = command.books.event(command.books.record(number))
    assert isinstance(event, ev.Undone | ev.Redone)
    opposite = "redo" if isinstance(event, ev.Undone) else "undo"
    return Refusal(f"#{number} is itself the {event.words()}.", f"`{opposite} {event.event}` reverses it.")


def _redo(command: Command, family: Family, number: int) -> None:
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
    command.redo(family, number)


def _standing_switches(command: Command, records: list[Record], kind: type[ev.Event]) -> list[tuple[Family, int]]:
    """Of a command's undos or redos: the events that nothing has corrected since."""
    switches = [record for record in records if record.kind == kind.stored_as()]
    families, found = command.books.families(switches), []
    for record in switches:
        family, event = families[record.origin], command.books.event(record)
        assert isinstance(event, ev.Undone | ev.Redone)
        later = [other for other in family.records if other.id > record.id and other.command != record.command]
        if not any(getattr(command.books.event(other), "event", 0) == event.event for other in later):
            found.append((family, event.event))
    return found


def _undo_latest(command: Command) -> None:
    books = command.books
    latest = books.log.last_in_force(books.upto)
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
            command.undo(family)
    # A retime undoes the results whose day is gone.
    for family, number in reversed(_standing_switches(command, records, ev.Undone)):
        if command.latest(family).holds == family.replaces.get(number, 0):
            command.redo(family, number)


def _redo_latest(command: Command) -> None:
    books = command.books
    before = books.upto + 1
    while latest := books.log.last_of_kind(ev.Undone.stored_as(), before):
        before = latest.command
        records = books.log.command(latest.command, books.upto)
        # Other commands undo things too; an undo proper begins with one.
        if records[0].kind == latest.kind and (undone := _standing_switches(command, records, ev.Undone)):
            for family, number in sorted(undone, key=lambda pair: pair[1]):
                _redo(command, command.latest(family), number)
            for family, number in reversed(_standing_switches(command, records, ev.Redone)):
                if command.latest(family).holds == number:
                    command.undo(family)
            return
    raise Refusal("There is no undo to bring back.", "`redo ID` brings back an event that `log` marks as undone.")
