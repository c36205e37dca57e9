"""Undo, redo, amend and retime. Each is a new event, and none rolls a die."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

import msgspec

from tracker.campaign.answers import Recorded
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser, Who
from tracker.campaign.state.connection import Base
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write import undoing
from tracker.campaign.write.characters import Values, sheet_inputs
from tracker.campaign.write.commit import commit
from tracker.campaign.write.draft import Draft, Id, event_number, moment
from tracker.campaign.write.effects import ripple_of
from tracker.campaign.write.refolding import refold, timeline_after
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


def _keep_note_hidden(timeline: Timeline, version: Record, whose: int) -> None:
    secrecy = Secrecy(timeline)
    if version.note and not version.secret and secrecy.hides_event(version.who) and not secrecy.hides_event(whose):
        hint = 'Give it a new --note (or --note ""), or say --secret or --no-secret.'
        raise Refusal(f"The players would then see the note on #{version.id}, which they have not seen.", hint)


class Correcting(Base):
    @contextmanager
    def _correcting(self, options: Correction) -> Iterator[Draft]:
        if unknown := options.keys() - Correction.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        with self._timeline(write=not options.get("dry_run")) as timeline:
            yield Draft(timeline, options.get("by"), reason=options.get("reason") or "")

    def _finish(self, draft: Draft, options: Correction) -> Recorded:
        return commit(draft, options.get("dry_run", False))

    def undo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Takes back those events or, with none, the latest command in force."""
        with self._correcting(options) as draft:
            numbers = sorted(set(map(event_number, events)), reverse=True)
            for family, number in undoing.in_turn(draft, numbers):
                undoing.must_be_in_force(draft, family, number, "undo")
                undoing.take_back(draft, family)
            if not events:
                undoing.undo_latest(draft)
            undoing.take_rolls_along(draft)
            done = self._finish(draft, options)
        for record in draft.dropped.values():
            if record.is_a(ev.Waited) and done.time == done.time_before and record.origin == record.id:
                mend = f"`redo {record.id}`, then `retime {record.id} DURATION`"
                done.notices.append(f"The clock stays, as later events keep their times. To move them: {mend}.")
        return done

    def redo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Brings back those events or, with none, what the latest undo took back."""
        with self._correcting(options) as draft:
            for family, number in undoing.in_turn(draft, sorted(set(map(event_number, events)))):
                undoing.bring_back(draft, family, number)
            if not events:
                undoing.redo_latest(draft)
            undoing.bring_rolls_along(draft)
            return self._finish(draft, options)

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
        with self._correcting(options) as draft:
            timeline, view, number = draft.timeline, View(draft.timeline), event_number(event)
            family = timeline.family(number)
            undoing.must_be_in_force(draft, family, number, "amend")
            if family.current.is_a(ev.Retimed) or timeline.retimes.is_lost(number):
                what = "is a retime" if family.current.is_a(ev.Retimed) else "is for a day that a retime cut off"
                raise Refusal(f"#{number} {what}, and cannot be amended.", "`retime` the wait or the rest again.")
            entry, whose = timeline.entry(family.current), family.current.who
            old, position = entry.event, entry.position
            if (moves or who is not None) and (whose == CAMPAIGN or isinstance(old, ev.Settled)):
                raise Refusal(
                    f"#{number} cannot be moved, or given to another.", "`undo` it, and record the right one."
                )
            if moves:
                to = moment(timeline, at, after)
                position = to.time, place(to.prefix, draft.next)
            if who is not None:
                if isinstance(old, ev.CharacterAdded):
                    raise Refusal(f"#{number} creates a character.", "--name changes what they are called.")
                whose = Chooser(view, position).one(who).member.who
            new = self._amended(old, changes) if changes else old
            if note is None and secret is None and whose != family.current.who:
                _keep_note_hidden(timeline, family.current, whose)
            note = family.current.note if note is None else limits.text(note, "note")
            secret = bool(family.current.secret) if secret is None else secret
            draft.amend(family, new, whose, position, note, secret, judge=bool(changes) or moves or who is not None)
            return self._finish(draft, options)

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
        with self._timeline() as timeline:
            first = timeline.record(event_number(event)).command
            if first == 1:
                return Ripple()
            records = timeline.log.command(first, timeline.upto)
            draft = Draft(timeline.as_of(first - 1), records[0].author)
            for record in records:
                draft.repeat(record)
            return ripple_of(refold(draft, timeline_after(draft)))

    def retime(
        self, event: Id, duration: str | int, *, absorb: bool = False, **options: Unpack[Correction]
    ) -> Recorded:
        """That wait or rest lasted this long instead, and all that follows moves with it.

        With `absorb`, the next wait takes up the difference, and nothing after that one moves.
        """
        with self._correcting(options) as draft:
            retime(draft, event_number(event), duration, absorb)
            return self._finish(draft, options)
