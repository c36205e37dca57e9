"""How things stand, or stood: the status, the sheets, the order of action, the odds and the house rules."""

import re
from datetime import UTC, datetime, timedelta

from tracker.campaign.answers import Line, Table
from tracker.campaign.options import Id, Who
from tracker.campaign.read import battles
from tracker.campaign.read.others import AtTheTable
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.campaign.state import editions
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.errors import Refusal
from tracker.rules.actions import Odds
from tracker.rules.character import Character, Sheet
from tracker.rules.events import Values


def status(
    view: View,
    who: Who | None = None,
    exclude: Who = (),
    at: str | int | None = None,
    as_of: Id | datetime | None = None,
) -> Table:
    view = view if as_of is None else view.looking_at(_as_of(view.timeline, as_of))
    timeline, system = view.timeline, view.timeline.system
    time = timeline.clock if at is None else timeline.calendar.parse(at, timeline.clock)
    # Leaving the dead out of a group could give a secret death away.
    chooser = Chooser(view, timeline.at(time), with_dead=view.for_players, looking_back=True)
    chosen = chooser.without(chooser.in_play(), exclude) if who is None else chooser.choose(who, exclude)
    waiting = sum(one.state.in_the_wings for one in chosen) if who is None else 0
    chosen = [one for one in chosen if not one.state.in_the_wings] if waiting else chosen
    at_peace = who is None and not exclude and not any(state.in_turns for _, state in chosen)
    turn = None if at_peace else battles.turn_shown(view, timeline.at(time))
    statuses = [system.status(state) for _, state in chosen]
    hurt = (
        one.state
        for one, s in zip(chosen, statuses, strict=True)
        if any(p.now != (p.max or 0) for p in s.pools.values())
    )
    rest = {state.name: system.rest_needed(state) for state in hurt}
    return Table(time, statuses, rest, timeline.upto, timeline.calendar, turn, waiting)


def _as_of(timeline: Timeline, typed: Id | datetime) -> Timeline:
    if isinstance(typed, int) or (isinstance(typed, str) and re.fullmatch(r"\s*#?[0-9]+\s*", typed)):
        return timeline.as_of(timeline.log.command(timeline.record(event_number(typed)).command, timeline.upto)[-1].id)
    if (number := timeline.log.last_recorded_by(_real_moment(typed))) is None:
        raise Refusal(f"Nothing had been recorded by {typed}.", "`explain 1` shows when the campaign began.")
    return timeline.as_of(number)


def _real_moment(typed: str | datetime) -> int:
    """Milliseconds. A time with no zone is local; a date alone means its end, and a second all of that second."""
    try:
        moment = typed if isinstance(typed, datetime) else datetime.fromisoformat(typed.strip().replace(" UTC", "Z"))
        if isinstance(typed, str) and not moment.microsecond:
            moment += (timedelta(seconds=1) if ":" in typed else timedelta(days=1)) - timedelta(milliseconds=1)
        if not moment.tzinfo and not 1970 < moment.year < 3000:
            # Windows knows no local time for these years. Nothing is recorded near them, so any zone will do.
            moment = moment.replace(tzinfo=UTC)
        return (moment.astimezone(UTC) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)
    except ValueError, OverflowError:
        hint = 'Give an event\'s number, or a real time like "2027-01-31 21:30". For a game time, use --at.'
        raise Refusal(f"{str(typed)[:40]!r} is not an event or a real date and time.", hint) from None


def _states(view: View, who: Who, exclude: Who) -> list[Character]:
    return [one.state for one in Chooser(view, view.timeline.now).choose(who, exclude)]


def sheets(view: View, who: Who, exclude: Who) -> list[Sheet]:
    return [view.sheet(member.who, state) for member, state in Chooser(view, view.timeline.now).choose(who, exclude)]


def initiative(view: View, who: Who, exclude: Who) -> list[tuple[str, float]]:
    score = view.timeline.system.game.initiative
    chosen = Chooser(view, view.timeline.now).choose(who, exclude)
    states = [state for member, state in chosen if view.knows_sheet(member.who)]
    return [(state.name, score(state)[0]) for state in sorted(states, key=score, reverse=True)]


def odds(view: View, kind: str, who: Who, given: Values, exclude: Who) -> list[Odds]:
    system = view.timeline.system
    if not ((action := system.actions.get(kind)) and action.forecast):
        raise system.lacks("odds")
    values = action.copies(system.values(action.event, given), AtTheTable(Chooser(view, view.timeline.now)))
    event = system.event(action.event, {**values, "roll": 3})
    states = _states(view.looking_at(editions.assumed(view.timeline)), who, exclude)
    for state in states:
        state.edition = system.game.edition
    return [action.forecast.odds(state, event, system.copy) for state in states]


def house_rules(view: View) -> dict[str, str]:
    return view.timeline.house_rules()


def calls(view: View) -> list[Line]:
    """The calls for rolls that are still owed."""

    states = (one.state for one in Chooser(view, view.timeline.now).in_play())
    causes = {owed.cause for state in states for owed in state.owed if not owed.step}
    families = view.families(view.timeline.log.numbered(causes))
    return [line for line in view.lines([families[cause].current for cause in sorted(causes)]) if line and line.event]


def party(view: View) -> dict[int, str]:
    return {one.member.who: one.state.name for one in Chooser(view, view.timeline.now).in_play(npcs=False)}


def names(view: View) -> list[str]:
    if view.for_players:
        return [one.state.name for one in Chooser(view, view.timeline.now).in_play()]
    return [member.name for member in view.timeline.cache.in_play(view.timeline.now)]


def entries(view: View, in_a_fight: bool) -> list[str]:
    listings = view.timeline.system.game.lists
    keys = [key for key, listing in listings.items() if listing.in_a_fight == in_a_fight]
    states = (one.state for one in Chooser(view, view.timeline.now).in_play())
    return sorted({name for state in states for key in keys for name in state.listed(key)}, key=str.casefold)


def groups(view: View) -> dict[str, list[str]]:
    found = Chooser(view, view.timeline.now).groups()
    return {name: [one.state.name for one in members] for name, members in found.items()}
