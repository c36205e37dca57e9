"""The explanation of an event: what the table was told, what holds now, and where each of its terms came from."""

from tracker.campaign.answers import Explanation, Line
from tracker.campaign.options import Id
from tracker.campaign.read.disputes import disputes
from tracker.campaign.read.replay import walk
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import event_number, no_such_event
from tracker.history.record import Record, just_before
from tracker.history.told import Told
from tracker.rules import limits
from tracker.rules.events import Retimed, Settled, Waited


def explain(view: View, event: Id) -> Explanation:
    number = event_number(event)
    if not (found := explanations(view, [view.timeline.record(number)], {}).get(number)):
        raise no_such_event(number)
    return found


def as_it_stands(view: View, record: Record) -> Line | None:
    """One event in force, worked out today."""
    timeline, event = view.timeline, view.timeline.entry(record).event
    if isinstance(event, Retimed):
        return view.lines([record])[0]
    at = timeline.applies_at(record)
    members, after = [view.member(record.who)] if record.who else [], just_before(at)
    if isinstance(event, Waited):
        members, after = timeline.cache.party(), timeline.at(max(0, timeline.time(at) - event.seconds))
    _, steps = walk(view, members, after, at, with_campaign=not record.who)
    found = next((step.line for step in steps if step.line.id == record.id), None)
    # A result whose cause or day is gone is not on the timeline at all.
    return found or (view.lines([record], {record.id: Told(idle=True)})[0] if isinstance(event, Settled) else None)


def explanations(
    view: View, records: list[Record], known: dict[int, Line], nearest: int = limits.EVENTS
) -> dict[int, Explanation]:
    """By event number, for those that the view shows. `known` has lines that are worked out already.

    Each lists the `nearest` corrections on either side.
    """
    timeline = view.timeline
    families = view.families(records)
    related = [r for origin in dict.fromkeys(record.origin for record in records) for r in families[origin].records]
    lines = {line.id: line for line in view.lines(related) if line and line.event}
    found = {}
    worked_out: dict[int, Line | None] = dict(known)
    for record in records:
        if record.id in lines:
            family = families[record.origin]
            now = None
            if record.is_version and family.holds in lines:
                now = worked_out[family.holds] = worked_out.get(family.holds) or as_it_stands(view, family.current)
            others = [lines[other.id] for other in family.around(record.id, nearest, nearest) if other.id in lines]
            found[record.id] = Explanation(lines[record.id], now if now and now.event else None, others, {})
    wanted = {number: _sources(one) for number, one in found.items()}
    origins = timeline.log.numbered({source for sources in wanted.values() for source in sources})
    families = view.families(origins)
    current = [families[record.origin].current for record in origins]
    sources = {line.origin: line for line in view.lines(current) if line and line.event}
    disputed = disputes(view, {one.line.origin for one in found.values()})
    for number, one in found.items():
        one.disputes = [dispute for dispute in disputed if dispute.subject.origin == one.line.origin]
        one.sources = {source: sources[source] for source in wanted[number] if source in sources}
    return found


def _sources(explanation: Explanation) -> list[int]:
    lines = [line for line in (explanation.line, explanation.now) if line]
    causes = [line.event.cause for line in lines if isinstance(line.event, Settled)]
    return sorted(
        {*causes, *(source for line in lines for r in (*line.told.reasons, *line.told.asides) for source in r.sources)}
        - {0}
    )
