"""A character's ledger, whole or for a stretch of time."""

from tracker.campaign.answers import Audit
from tracker.campaign.options import Who
from tracker.campaign.read import sessions
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser
from tracker.errors import Refusal
from tracker.history.ledger import Ledger
from tracker.history.record import START


def audit(
    view: View, who: Who, pool: str | None, session: int | None, since: str | int | None, until: str | int | None
) -> Audit:
    timeline = view.timeline
    if pool:
        timeline.system.known("pool", pool := pool.lower(), timeline.system.pool_names)
    member = Chooser(view, timeline.now).one(who).member
    after, end = START, timeline.now
    if session is not None:
        after, end = sessions.span(timeline, sessions.Sessions(view).get(session))
    if since is not None:
        after = max(after, timeline.at(timeline.calendar.parse(since, timeline.clock) - 1))
    if until is not None:
        end = min(end, timeline.at(timeline.calendar.parse(until, timeline.clock)))
    if end <= after:
        raise Refusal("That stretch of time is empty.", "--from must come before --to, and both in the session.")
    fold = timeline.fold_to(member, after)
    fold.reach(after)
    ledger = Ledger(
        fold,
        (pool,) if pool else timeline.system.pool_names,
        timeline.time(after) + (after == timeline.at(timeline.time(after))),
    )
    for page in timeline.pages(member.who, fold.position, end):
        ledger.post(fold.weave(page))
    ledger.close(end)
    return Audit(view.name(member.who), ledger.wanted, view.rows(ledger.rows))
