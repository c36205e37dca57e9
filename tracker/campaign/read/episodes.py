"""When characters were in a state, as things stand: each episode, on the line of the event that began it."""

from collections.abc import Iterator

from msgspec.structs import replace

from tracker.campaign.answers import Episode, Line, Session
from tracker.campaign.read import own_pools, sessions
from tracker.campaign.read.course import CourseTrace
from tracker.campaign.read.explain import as_it_stands
from tracker.campaign.read.view import View
from tracker.errors import Refusal
from tracker.history.record import START, Record
from tracker.history.told import Told
from tracker.rules import limits
from tracker.rules.formulas import plain_name
from tracker.rules.words import either
from tracker.store.cache import Member


def state_named(view: View, typed: str) -> str:
    system, typed = view.timeline.system, limits.text(typed, "state", limits.NAME)
    known = [state for state in system.states if not (view.for_players and f"state:{state}" in system.secret_tags)]
    if (state := system.state_named(typed)) in known:
        return state
    if plain_name(typed) in (own := own_pools.states(view, [m for m in view.named("*") if m.present])):
        return plain_name(typed)
    hint = f"Use {either([*known, *own])}. --search finds a condition."
    raise Refusal(f"The {system.name} system has no lasting state called {typed!r}.", hint)


def latest_first(
    view: View, members: list[Member], state: str, session: Session | None
) -> Iterator[tuple[int, Episode, Record | None]]:
    """Whose each episode is, and the event that began it. Those of a session may begin before it, and end after it."""
    found = [(member.who, episode) for member in members for episode in _episodes(view, member, session)]
    found = sorted((pair for pair in found if pair[1].state == state), key=lambda pair: pair[1].start)
    for who, episode in reversed(found):
        yield who, episode, view.timeline.record(episode.begun_by) if episode.begun_by else None


def _episodes(view: View, member: Member, session: Session | None) -> list[Episode]:
    timeline, course = view.timeline, CourseTrace(view, member, START)
    after, until = sessions.span(timeline, session) if session else (START, timeline.now)
    course.reach(after)
    already, known = [episode for episode in course.episodes if episode.end is None], len(course.episodes)
    course.reach(until)
    found = already + course.episodes[known:]
    if any(episode.end is None for episode in found):
        course.reach(timeline.now)
    return found


def line(view: View, who: int, episode: Episode, record: Record | None) -> Line:
    """It has no event if recovery began the episode, or a secret did."""
    found = as_it_stands(view, record) if record else None
    if not (found and found.event):
        found = Line(time=episode.start, told=Told())
    ended_by = None if view.is_secret(episode.ended_by or 0) else episode.ended_by
    episode = replace(episode, begun_by=found.id or None, ended_by=ended_by)
    # The log words an amendment as a change of mind. Here only what holds matters.
    return replace(found, who=who, name=view.name(who), subject=None, episode=episode)
