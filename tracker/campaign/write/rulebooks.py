"""Giving a campaign's rulebook a new text: from now on, or as though it had always read so."""

from pathlib import Path

from msgspec.structs import replace

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft, Moment
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.history.record import CAMPAIGN, Record, place
from tracker.rules import limits
from tracker.rules.engine import Engine
from tracker.rules.events import Event, RulebookSet, Values
from tracker.rules.rulebook.events import Resolved, Scripted
from tracker.rules.rulebook.reader import as_stored, read
from tracker.rules.words import listed

Text = tuple[str, ...]


def text_of(file: str | Path) -> str:
    try:
        with Path(file).expanduser().open(encoding="utf-8-sig") as stream:
            return stream.read(limits.RULEBOOK + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {file}: {error.strerror}.", "Check the file's name and folder.") from None
    except ValueError:
        raise Refusal(f"{file} is not UTF-8 text.", "Save it again from a text editor, as UTF-8.") from None


def read_file(file: str | Path) -> Text:
    """The lines of a rulebook that has no fault."""
    text = text_of(file)
    try:
        read(lines := as_stored(text))
    except Refusal as refusal:
        raise refusal.within(str(file)) from None
    return lines


def _event(draft: Draft, file: str | Path) -> RulebookSet:
    system = draft.timeline.system
    if not system.game.scripting:
        raise Refusal(
            f"The {system.name} system is written in Python, and has no rulebook.", "`pool add` gives it more pools."
        )
    if (text := read_file(file)) == system.game.text:
        raise Refusal(f"{file} is the text in force already.", "Save your changes to the file first.")
    draft.notices += read(text).doubts + _what_goes(draft.timeline, text)
    return RulebookSet(text)


def _what_goes(timeline: Timeline, text: Text) -> list[str]:
    old, new = read(timeline.system.game.text), read(text)
    gone = [name for name in (*old.stats, *old.traits) if name not in (*new.stats, *new.traits)]
    gone += [name for name in old.defined.pools if name not in new.defined.pools]
    gone += [f"`{name}`" for name in old.actions if name not in new.actions]
    return [f"The new text no longer has {listed(gone)}."] * bool(gone)


def set_rulebook(work: UnitOfWork, file: str | Path) -> None:
    work.add(None, _event(work.draft, file))


def as_in_its_place(then: Engine, version: Record, event: Event, given: Values) -> Event:
    """An action or its result, ready to be amended within the dice that the rulebook of its place gives it."""
    if not isinstance(event, Resolved):
        is_known = isinstance(event, Scripted) and event.inputs.name in then.actions
        return then.decoders[version.kind](version.body) if is_known else event
    action = read(then.game.text).actions.get(event.check)
    if not (action and action.inputs.dice):
        return event
    if isinstance(die := given.get("die"), str | int):
        if not action.inputs.extra:
            raise Refusal(f"The {event.check} roll has no extra die.", "Leave out --die.")
        name, dice = action.inputs.extra[0]
        dice.must_show(limits.whole(str(die), name), name)
    return replace(event, dice=str(action.inputs.dice)) if "roll" in given else event


def amend_rulebook(draft: Draft, file: str | Path) -> None:
    """The first event cannot be amended, so its text is replaced by an event right after it."""
    timeline, event = draft.timeline, _event(draft, file)
    if latest := [entry for entry in timeline.settings if isinstance(entry.event, RulebookSet)][-1:]:
        family = timeline.family(latest[0].id)
        draft.amend(family, event, CAMPAIGN, latest[0].position, family.current.note, None)
    else:
        draft.add(CAMPAIGN, event, Moment(0, f"{place('', 1)}.", True))
