"""Opening a dispute, and answering one."""

from tracker.campaign.options import Id
from tracker.campaign.read.disputes import disputes
from tracker.campaign.state.timeline import event_number, no_such_event
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.history.record import Record
from tracker.rules import limits
from tracker.rules.events import DisputeClosed, DisputeOpened


def _subject(work: UnitOfWork, event: Id) -> Record:
    record = work.timeline.record(number := event_number(event))
    line = work.chooser.view.lines([record])[0]
    if not (line and line.event):
        raise no_such_event(number)
    if isinstance(line.event, DisputeOpened | DisputeClosed):
        raise Refusal(f"#{number} is part of a dispute.", "Name the event in question: `dispute list` shows it.")
    return record


def open_dispute(work: UnitOfWork, event: Id, text: str) -> None:
    values = {"event": _subject(work, event).id, "text": limits.text(text, "text")}
    work.add(None, work.system.event(DisputeOpened, values))


def close_dispute(work: UnitOfWork, event: Id, text: str) -> None:
    """One answer serves all who dispute the event."""
    subject, said = _subject(work, event), limits.text(text, "text")
    if not (waiting := [one for one in disputes(work.chooser.view, [subject.origin]) if not one.closed]):
        raise Refusal(f"No dispute of #{subject.id} is open.", "`dispute list` shows those that are.")
    for one in waiting:
        values = {"event": one.subject.id, "dispute": one.opened.origin, "text": said}
        work.add(None, work.system.event(DisputeClosed, values))
