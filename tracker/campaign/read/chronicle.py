"""Gathers what the pages show. It is bounded, so that a page opens as quickly in year ten as on day one."""

from msgspec.structs import replace

from tracker.campaign.answers import Chronicle, Replay, Session
from tracker.campaign.read import explaining, replaying, sessions, standing
from tracker.campaign.read.view import View
from tracker.history.record import at_slot, just_before, place, slot_of

# A single stretch longer than this is shown from its end.
LONGEST = 5_000
LISTED = 50


def chronicle(view: View, number: int | None, events: int) -> Chronicle:
    """One session, or the latest stretches that fit within about so many events."""
    timeline, known = view.timeline, sessions.Sessions(view)
    listed = known.some(max(1, len(known) - LISTED + 1), len(known))
    stretches = [known.get(number)] if number is not None else _latest(known, listed, events)
    replays = [_both_ways(view, stretch, LONGEST if number else events) for stretch in stretches]
    worked_out = {step.line.id: step.line for _, stands in replays for step in stands.steps}
    shown = {step.line.id for pair in replays for replay in pair for step in replay.steps}
    explained = explaining.explanations(view, timeline.log.numbered(shown - {0}), worked_out, nearest=5)
    return Chronicle(standing.status(view), listed, replays, explained, view.seal())


def _latest(known: sessions.Sessions, listed: list[Session], events: int) -> list[Session]:
    upto = known.timeline.upto
    found: list[Session] = []
    for session in [*reversed(listed), None]:
        if not session and len(listed) < len(known):
            break
        first, last = session.last + 1 if session else 1, found[-1].first - 1 if found else upto
        for stretch in (known.stretch(first, last) if first <= last else None, session):
            # A few events since the last session must not crowd that session out.
            enough = found and (any(other.number for other in found) or upto - found[-1].first >= events)
            if stretch and enough and upto - stretch.first >= events:
                return found[::-1]
            found += [stretch] if stretch else []
    return found[::-1]


def _both_ways(view: View, stretch: Session, longest: int) -> tuple[Replay, Replay]:
    timeline = view.timeline
    after, until = sessions.span(timeline, stretch)
    if stretch.last - stretch.first >= longest:
        first = timeline.record(stretch.last - longest + 1).command
        first = first if first > stretch.last - 2 * longest else stretch.last - longest + 1
        slot = slot_of(timeline.as_of(max(1, first - 1)).now)
        stretch = replace(stretch, first=first, start=timeline.retimes.timescale.time_of(slot), cut=True)
        after = max(after, just_before(at_slot(slot, place("", first))))
    return replaying.as_played(view, stretch, (after, until)), replaying.corrected(view, stretch, (after, until))
