"""A session in brief, as it stands: who came out of it how, what they met, the notes and the corrections."""

from msgspec.structs import replace

from tracker.campaign.answers import Fate, Line, Recap, Session
from tracker.campaign.read import replay, reversals, sessions, stats
from tracker.campaign.read.view import View
from tracker.history.record import Position
from tracker.rules.character import Status
from tracker.rules.events import Called, Noted, Redone, Retimed, Settled, Switch, Undone
from tracker.store.cache import Member


def recap(view: View, number: int | None) -> Recap:
    timeline, session = view.timeline, sessions.Sessions(view).get(number)
    after, until = sessions.span(timeline, session)
    fates = []
    members = [m for m in stats.party(view, after, until) if _status(view, m, until)]
    figures, threats = stats.figures(view, members, after, until)
    for member, its_figures in zip(members, figures, strict=True):
        end = _status(view, member, until)
        assert end
        fates.append(Fate(_status(view, member, after), end, its_figures))
    records = replay.in_span(view, after, until)
    lines = [line for line in view.lines(sorted(records, key=timeline.retimes.position)) if line and line.event]
    return Recap(
        session=session,
        for_players=view.for_players,
        party=fates,
        threats=threats,
        npcs=list(dict.fromkeys(line.name for line in lines if line.who and view.member(line.who).npc)),
        notes=_notes(view, lines),
        corrections=_corrections(view, session, lines),
        # Even the GM's recap may be passed on, and the log's own seal must not be.
        seal=timeline.sealer.seal(timeline.upto),
    )


def _notes(view: View, lines: list[Line]) -> list[Line]:
    """A call for a roll is given the outcome of its result."""
    notes = [line for line in lines if line.note or isinstance(line.event, Noted)]
    calls = {line.origin for line in notes if isinstance(line.event, Called)}
    results = {
        event.cause: line
        for line in lines
        if isinstance(event := line.event, Settled) and event.cause in calls and not event.order()
    }
    reversals.mark(view, [*notes, *results.values()])
    return [
        replace(line, told=result.told, turned=result.turned) if (result := results.get(line.origin)) else line
        for line in notes
    ]


def _status(view: View, member: Member, at: Position) -> Status | None:
    state = view.state(member.who, view.timeline.state(member, at))
    return view.timeline.system.status(state) if state.name else None


def _corrections(view: View, session: Session, in_force: list[Line]) -> list[Line]:
    """Those that were made in the session, and those that were made to it since."""
    timeline = view.timeline
    recorded = [record for page in timeline.log.pages(session.first, session.last) for record in page]
    related = [record for family in timeline.families(recorded).values() for record in family.records]
    made = {r for r in related if r.id >= session.first and (r.origin < r.id or r.is_a(Retimed))}
    own = {record.id for record in recorded}
    made |= {record for record, _ in timeline.retimes.steps if getattr(timeline.event(record), "event", 0) in own}
    # An amendment that reveals a secret has no subject for the players, and to them it corrects nothing.
    lines = [
        line for line in view.lines(sorted(made)) if line and (line.subject or isinstance(line.event, Switch | Retimed))
    ]
    known, slips = {line.id for line in lines}, _slips(view, lines)
    lines = [line for line in lines if line.id not in slips]
    placed = [line for line in in_force if line.origin > session.last and not isinstance(line.event, Settled)]
    return sorted(lines + [line for line in placed if line.id not in known], key=lambda line: line.id)


def _slips(view: View, corrections: list[Line]) -> set[int]:
    """Each event that the very next command undid for good, and that undo."""
    undos = [(line, line.subject) for line in corrections if isinstance(line.event, Undone) and line.subject]
    before = {record.id: record.command for record in view.timeline.log.numbered({u.command - 1 for u, _ in undos})}
    redone = {line.subject.id for line in corrections if isinstance(line.event, Redone) and line.subject}
    at_once = ((undo, slip) for undo, slip in undos if before[undo.command - 1] == slip.command)
    return {line.id for undo, slip in at_once if slip.id not in redone for line in (undo, slip)}
