"""`amend`: a whole new version of an event, in the same version of its kind. It never rolls a die."""

from msgspec import Struct

from tracker.campaign.options import Id, SheetValues, Who
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.selection import Chooser, words
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write import audience, spells, turns
from tracker.campaign.write.draft import Draft, moment
from tracker.campaign.write.undo import must_be_in_force
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN, Position, Record, place
from tracker.history.told import Audience
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.clock import LENGTHS
from tracker.rules.inputs import parameters
from tracker.rules.turns import TurnTaken
lazy from tracker.campaign.write import rulebooks

RECORD_AGAIN = "`undo` it, and record the right one."


class Amendment(Struct, frozen=True):
    """What is to change. None leaves a thing as it is."""

    inputs: ev.Values
    sheet: SheetValues
    who: Who | None
    at: str | int | None
    after: Id | None
    note: str | None
    secret: bool | None
    private: Who | None

    @property
    def changes_who_sees(self) -> bool:
        return self.secret is not None or self.private is not None

    @property
    def moves(self) -> bool:
        return self.at is not None or self.after is not None


def amend(draft: Draft, event: Id, change: Amendment) -> None:
    timeline, number = draft.timeline, event_number(event)
    given = {key: value for key, value in [*change.inputs.items(), *change.sheet.items()] if value is not None}
    judged = bool(given) or change.moves or change.who is not None
    if not judged and change.note is None and not change.changes_who_sees:
        raise Refusal("Nothing to change was given.", "`help amend` lists what can change.")
    family = timeline.family(number)
    must_be_in_force(draft, family, number, "amend")
    version, old = family.current, timeline.entry(family.current).event
    if isinstance(old, ev.Retimed) or timeline.retimes.is_lost(number):
        what = "is a retime" if isinstance(old, ev.Retimed) else "is for a day that a retime cut off"
        raise Refusal(f"#{number} {what}, and cannot be amended.", "`retime` the wait or the rest again.")
    who, position = _whose_and_where(draft, version, change)
    given |= {key: timeline.from_rounds(given[key], position) for key in LENGTHS if key in given}
    if change.note is None and not change.changes_who_sees and who != version.who:
        _keep_note_hidden(timeline, version, who)
    note = version.note if change.note is None else limits.text(change.note, "note")
    only_for = _only_for(timeline, version, change)
    given = timeline.calendar.with_length(given, timeline.time(position))
    if given and old.scripted:
        old = rulebooks.as_in_its_place(timeline.system_at(position), version, old, given)
    new = _amended(timeline, old, given, who, position) if given else old
    if change.moves or given.keys() & LENGTHS:
        new = turns.timed(timeline, new, position)
    draft.amend(family, new, who, position, note, only_for, judged)
    if change.changes_who_sees:
        spells.hide_with(draft, family, only_for)
    if only_for and (change.changes_who_sees or who != version.who):
        audience.mind_npcs(draft)


def _only_for(timeline: Timeline, version: Record, change: Amendment) -> Audience | None:
    """An empty --private, which is what a form sends when its field is cleared, leaves a secret with no audience."""
    if change.private is not None and words(change.private):
        if change.secret is False:
            raise Refusal("--no-secret shows it to everyone, and --private only to some.", "Use one of them.")
        return audience.named(View(timeline), change.private)
    if not change.changes_who_sees:
        return version.only_for
    return None if change.secret is False else ()


def _whose_and_where(draft: Draft, version: Record, change: Amendment) -> tuple[int, Position]:
    timeline = draft.timeline
    position = timeline.retimes.position(version)
    if (change.moves or change.who is not None) and (version.who == CAMPAIGN or version.is_a(ev.Settled, TurnTaken)):
        raise Refusal(f"#{version.id} cannot be moved, or given to another.", RECORD_AGAIN)
    if change.moves:
        to = moment(timeline, change.at, change.after)
        position = to.time, place(to.prefix, draft.next)
    if change.who is None:
        return version.who, position
    if version.is_a(ev.CharacterAdded):
        raise Refusal(f"#{version.id} creates a character.", "--name changes what they are called.")
    return Chooser(View(timeline), position).one(change.who).member.who, position


def _keep_note_hidden(timeline: Timeline, version: Record, who: int) -> None:
    secrecy = Secrecy(timeline)
    if version.note and not version.secret and secrecy.hides_event(version.who) and not secrecy.hides_event(who):
        hint = "Give it a new --note, which may be empty, or say --secret or --no-secret."
        raise Refusal(f"The players would then see the note on #{version.id}, which they have not seen.", hint)


def _amended(timeline: Timeline, old: ev.Event, given: ev.Values, who: int, position: Position) -> ev.Event:
    system, cls = timeline.system, type(old)
    if isinstance(old, ev.Waited) and given.keys() & {*LENGTHS, "amount"}:
        raise Refusal("A wait's length moves all that follows it.", "`retime ID DURATION` does that.")
    if isinstance(old, ev.Called) and "roll" in given:
        raise Refusal("A call has no dice.", "Amend the roll that answered it: `log --kind roll` lists those.")
    taken = {name for parameter in parameters(cls).values() for name in (parameter.name, parameter.option)}
    if isinstance(old, ev.Settled) and not old.order() and (others := given.keys() - taken):
        raise Refusal(f"--{min(others)} is not part of the roll.", f"`amend {old.cause}` changes the call for it.")
    has_sheet = isinstance(old, ev.CharacterAdded | ev.SheetEdited)
    options = {*system.fields, *system.game.lists} if has_sheet else ()
    on_sheet = {key: value for key, value in given.items() if key.replace("_", "-") in options}
    changes = system.values(cls, {key: value for key, value in given.items() if key not in on_sheet})
    if not all(parameters(cls)[name].input.amendable for name in changes):
        raise Refusal("That cannot be amended.", RECORD_AGAIN)
    if on_sheet:
        changes["sheet"], changes["lists"] = system.sheet_and_lists(on_sheet)
    action = system.actions.get(old.owes if isinstance(old, ev.Called) else old.kind)
    if action and action.reads:
        changes = dict(action.reads(changes, timeline.state(View(timeline).member(who), position)))
    return system.event(cls, old.amended(changes))
