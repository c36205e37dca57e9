"""The short path, for a command that only adds to the end of the timeline. Nearly every command does.

There is no old timeline to compare with. Each character goes on from their latest state, and the command's events are
applied in their order. An event is told with what it did to its own character. One that is nobody's, such as a wait,
is told with what happened to everyone meanwhile.
"""

from msgspec.structs import replace

from tracker.campaign.answers import Battle, Shift, Turn
from tracker.campaign.read.battles import fighter
from tracker.campaign.state import projections
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.effects import Effects, Folded
from tracker.history.fold import Fold
from tracker.history.record import Entry, Position, just_before, within_slot
from tracker.history.told import Change, Told, difference
from tracker.rules.events import ConditionRemoved, SessionMark, Unretired
from tracker.rules.trace import Trace
from tracker.rules.turns import TurnTaken
from tracker.store.cache import Member
lazy from tracker.campaign.write import maintain


def only_adds(draft: Draft) -> bool:
    timeline = draft.timeline
    if draft.retimes is not timeline.retimes:
        return False
    latest_setting = timeline.settings[-1].position if timeline.settings else None
    for record in draft.records:
        if record.origin != record.id or record.cause or timeline.retimes.time(record) < timeline.clock:
            return False
        # Only a place of several parts can come before anything else in its second.
        if "." in record.place and "." in within_slot(record.place):
            member = draft.members.get(record.who)
            if not member or record.position <= max(member.head.position, latest_setting or member.head.position):
                return False
    return True


class _Character:
    """One character on the way through the command, with what the table knows of them so far."""

    def __init__(self, after: Timeline, member: Member | None, start: Position) -> None:
        self.before = self.member = member
        self.fold = Fold(after.shared, member.head, member.due) if member else Fold(after.shared)
        self.fold.reach(start)
        # It hears when a condition has had all the repeats that it may have.
        self.meanwhile = Trace()
        self.was = self.status = self.fold.status()
        self.had = self.fold.state.conditions.copy()

    def catch_up(self, who: int, to: Position) -> Change | None:
        fold, known = self.fold, self.status
        stood = fold.position, fold.state.time
        fold.reach(to, self.meanwhile if fold.state.lingering else None)
        if stood == (fold.position, fold.state.time):
            return None
        self.status = fold.status()
        return difference(who, known, self.status)


def append(draft: Draft) -> Effects:
    before, last = draft.timeline, draft.records[-1]
    after = draft.rules_after()
    after = replace(after, clock=after.retimes.time(last), calendar=draft.calendar_after(after))
    everyone = _spoken_of(draft, after)
    effects = Effects(after=after, characters={}, told={}, changes=[], members={}, notices=[])

    for record in draft.records:
        entry = Entry(record.time, record.place, record.id, record.id, draft.events[record.id])
        if not record.who:
            effects.told[record.id] = _tell_everyone(draft, everyone, entry, effects)
            continue
        one = everyone[record.who]
        effects.told[record.id] = _tell(draft, one, record.who, entry, effects)
        if draft.last_of[record.who] == record.id:
            latest = max(record.time, one.before.latest if one.before else 0)
            one.member = projections.member_of(before, record.who, one.fold, latest)
            effects.characters[record.who] = Folded(one.before, one.member, one.fold.snapshots)
    for who, one in everyone.items():
        assert one.member
        if change := one.catch_up(who, after.now):
            effects.told[draft.last_of.get(who, last.id)].now.append(change)
        effects.notices += [(notice, one.member.name, 0) for notice in one.meanwhile.notices]
        if one.had and not isinstance(draft.first, ConditionRemoved):
            gone = [held for key, held in one.had.items() if held.until and key not in one.fold.state.conditions]
            effects.notices += [
                (offer, one.member.name, 0) for offer in (maintain.offers(before, gone) if gone else ())
            ]
        effects.members[who] = one.member
        effects.changes.append(Shift(one.member.name, one.was, one.status))
    if isinstance(turn := draft.events[last.id], TurnTaken):
        state = everyone[last.who].fold.state
        effects.battle = Battle(Turn(state.name, turn.round, last.id), [fighter(after.system, state)])
    return effects


def _spoken_of(draft: Draft, after: Timeline) -> dict[int, _Character]:
    """Those whom the command names, and the whole party if it bears on everyone."""
    before = draft.timeline
    members = {record.who: draft.members.get(record.who) for record in draft.records if record.who}
    marks_session = isinstance(draft.events[draft.records[-1].id], SessionMark)
    if after.clock != before.clock or after.settings is not before.settings or marks_session:
        members |= {m.who: m for m in before.cache.party() if not m.retired and m.who not in members}
    start = min(before.now, just_before(draft.records[0].position))
    return {who: _Character(after, member, start) for who, member in members.items()}


def _tell(draft: Draft, one: _Character, who: int, entry: Entry, effects: Effects) -> Told:
    fold, trace, known = one.fold, Trace(), one.status
    fold.reach(entry.position)
    if entry.id in draft.judged and (refusal := fold.system.objection(fold.state, entry.event)):
        raise refusal
    fold.run([entry], trace)
    fold.count(1)
    one.status = fold.status()
    told = Told.of(trace, known, one.status)
    if isinstance(entry.event, Unretired):
        # A replay as played has no other way to learn their pools.
        told.now.append(difference(who, None, one.status))
    effects.notices += [(notice, fold.state.name, entry.id) for notice in trace.notices]
    return told


def _tell_everyone(draft: Draft, everyone: dict[int, _Character], entry: Entry, effects: Effects) -> Told:
    told = Told()
    for who, one in everyone.items():
        if entry.id == draft.records[-1].id:
            advice = one.fold.system.advice(one.fold.state, entry.event)
            effects.notices += [(notice, one.fold.state.name, 0) for notice in advice]
        change = one.catch_up(who, entry.position)
        if isinstance(entry.event, SessionMark):
            change = difference(who, None, one.status)
        if change:
            told.now.append(change)
    return told
