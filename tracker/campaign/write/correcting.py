"""Undo, redo, amend and retime. Each is a new event, and none rolls a die."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

import msgspec

from tracker.campaign.answers import Recorded
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Cast, Who
from tracker.campaign.state.connection import Base
from tracker.campaign.state.timeline import Books
from tracker.campaign.write import undoing
from tracker.campaign.write.characters import Values, sheet_inputs
from tracker.campaign.write.commit import Commit
from tracker.campaign.write.draft import Command, Id, event_number, moment
from tracker.campaign.write.retiming import retime
from tracker.errors import Refusal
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


def _keep_note_hidden(books: Books, version: Record, whose: int) -> None:
    secrecy = Secrecy(books)
    if version.note and not version.secret and secrecy.hides_event(version.who) and not secrecy.hides_event(whose):
        hint = 'Give it a new --note (or --note ""), or say --secret or --no-secret.'
        raise Refusal(f"The players would then see the note on #{version.id}, which they have not seen.", hint)


class Correcting(Base):
    @contextmanager
    def _correcting(self, options: Correction) -> Iterator[Command]:
        if unknown := options.keys() - Correction.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        with self._books(write=not options.get("dry_run")) as books:
            yield Command(books, options.get("by"), reason=options.get("reason") or "")

    def _finish(self, command: Command, options: Correction) -> Recorded:
        return Commit(command, []).run(options.get("dry_run", False))

    def undo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Takes back those events or, with none, the latest command in force."""
        with self._correcting(options) as command:
            numbers = sorted(set(map(event_number, events)), reverse=True)
            for family, number in undoing.in_turn(command, numbers):
                undoing.must_be_in_force(command, family, number, "undo")
                undoing.take_back(command, family)
            if not events:
                undoing.undo_latest(command)
            undoing.take_rolls_along(command)
            done = self._finish(command, options)
        for record in command.dropped.values():
            if record.is_a(ev.Waited) and done.time == done.time_before and record.origin == record.id:
                mend = f"`redo {record.id}`, then `retime {record.id} DURATION`"
                done.notices.append(f"The clock stays, as later events keep their times. To move them: {mend}.")
        return done

    def redo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Brings back those events or, with none, what the latest undo took back."""
        with self._correcting(options) as command:
            for family, number in undoing.in_turn(command, sorted(set(map(event_number, events)))):
                undoing.bring_back(command, family, number)
            if not events:
                undoing.redo_latest(command)
            undoing.bring_rolls_along(command)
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
            undoing.must_be_in_force(command, family, number, "amend")
            if family.current.is_a(ev.Retimed) or books.retimes.is_lost(number):
                what = "is a retime" if family.current.is_a(ev.Retimed) else "is for a day that a retime cut off"
                raise Refusal(f"#{number} {what}, and cannot be amended.", "`retime` the wait or the rest again.")
            entry, whose = books.entry(family.current), family.current.who
            old, position = entry.event, entry.position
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
            if note is None and secret is None and whose != family.current.who:
                _keep_note_hidden(books, family.current, whose)
            note = family.current.note if note is None else limits.text(note, "note")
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
        return self.system.event(type(old), given | changes)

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

    def retime(
        self, event: Id, duration: str | int, *, absorb: bool = False, **options: Unpack[Correction]
    ) -> Recorded:
        """That wait or rest lasted this long instead, and all that follows moves with it.

        With `absorb`, the next wait takes up the difference, and nothing after that one moves.
        """
        with self._correcting(options) as command:
            retime(command, event_number(event), duration, absorb)
            return self._finish(command, options)
