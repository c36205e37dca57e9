"""Characters' ledgers, whole or for a stretch of time."""

from tracker.campaign.answers import Audit
from tracker.campaign.options import Who
from tracker.campaign.read import sessions
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.errors import Refusal
from tracker.history.ledger import Ledger
from tracker.history.record import START, Position
from tracker.rules.character import Character, Pool
from tracker.rules.formulas import plain_name
from tracker.store.cache import Member


def audit(
    view: View, who: Who, pool: str | None, session: int | None, since: str | int | None, until: str | int | None
) -> Audit:
    return _ledgers(view, [Chooser(view, view.timeline.now).one(who).member], pool, session, since, until)[0]


def audits(
    view: View, who: Who, pool: str | None, session: int | None, since: str | int | None, until: str | int | None
) -> list[Audit]:
    members = [one.member for one in Chooser(view, view.timeline.now, with_dead=True).choose(who)]
    return _ledgers(view, members, pool, session, since, until)


def _ledgers(
    view: View,
    members: list[Member],
    pool: str | None,
    session: int | None,
    since: str | int | None,
    until: str | int | None,
) -> list[Audit]:
    timeline = view.timeline
    pool = pool and plain_name(pool)
    after, end = START, timeline.now
    if session is not None:
        after, end = sessions.span(timeline, sessions.Sessions(view).get(session))
    if since is not None:
        after = max(after, timeline.at(timeline.calendar.parse(since, timeline.clock) - 1))
    if until is not None:
        end = min(end, timeline.at(timeline.calendar.parse(until, timeline.clock)))
    if end <= after:
        raise Refusal("That stretch of time is empty.", "--from must come before --to, and both in the session.")
    found = [_ledger(view, member, pool, after, end) for member in members]
    if pool and not any(one.pools for one in found):
        theirs = (name for member in members for name in view.pools(timeline.state(member, timeline.now)))
        timeline.system.known("pool", pool, list(dict.fromkeys(theirs)))
    return found


def _ledger(view: View, member: Member, pool: str | None, after: Position, end: Position) -> Audit:
    def wanted(state: Character) -> dict[str, Pool]:
        return {name: value for name, value in view.pools(state).items() if name == pool}

    timeline = view.timeline
    fold = timeline.fold_to(member, after)
    fold.reach(after)
    opens = timeline.time(after) + (after == timeline.at(timeline.time(after)))
    ledger = Ledger(fold, wanted if pool else view.pools, opens)
    for page in timeline.pages(member.who, fold.position, end):
        ledger.post(fold.weave(page))
    ledger.close(end)
    return Audit(view.name(member.who), tuple(dict.fromkeys(row.pool for row in ledger.rows)), view.rows(ledger.rows))
