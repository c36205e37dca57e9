"""What the table is told of a command.

Each event is told with what it did to its own character, at its own place. Whatever that leaves unsaid about how things
stand at the clock, such as the party's recovery during a wait, goes on the last of the events.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from tracker.campaign.answers import Shift
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.refolding import Refolded
from tracker.history.fold import Fold
from tracker.history.told import Told, difference
from tracker.rules.character import Status
from tracker.rules.events import CampaignEvent, SessionMark
from tracker.rules.hints import Notice
from tracker.rules.turns import RoundBegun
from tracker.store.cache import Member


class Telling(NamedTuple):
    # By the number of each of the draft's events.
    told: dict[int, Told]
    changes: list[Shift]
    # Notices that characters share, each with one character's name.
    advice: list[tuple[Notice, str]]
    # All who are spoken of, as the command leaves them.
    members: dict[int, Member]


def tell(draft: Draft, after: Timeline, characters: Mapping[int, Refolded], in_the_past: bool) -> Telling:
    before, last = draft.timeline, draft.records[-1]
    closing = draft.events[last.id]
    marks_session = isinstance(closing, SessionMark) and last.origin == last.id
    time_moves = after.clock != before.clock
    shown = _shown(draft, characters, whole_party=time_moves or after.settings is not before.settings or marks_session)
    members = shown | {who: one.after for who, one in characters.items()}
    told = {record.id: Told() for record in draft.records}
    if in_the_past and time_moves:
        told[last.id].clock = after.clock
    own_last = {record.who: record.id for record in draft.records}
    mover = next((record for record in draft.records if record.is_a(RoundBegun) and record.id == record.origin), last)
    changes = []
    for who, member in members.items():
        one = characters.get(who)
        was, now = _status(before, one.before if one else member), _status(after, member)
        own, known = _own_lines(draft, one, was, now, in_the_past)
        for number, said in own.items():
            told[number] = replace(said, now=told[number].now, clock=told[number].clock)
        # A replay as played has no other way to learn the pools of someone back from retirement.
        roll_call = marks_session or (was and now and was.retired > now.retired)
        if change := difference(who, None if roll_call else known, now):
            told[mover.id if time_moves else own_last.get(who, last.id)].now.append(change)
        # A turn comes after the second that its round began with.
        if one and mover is not last and who == last.who and (change := difference(who, was, one.refold.before_last)):
            told[mover.id].now.append(change)
        if who in shown or was != now:
            changes.append(Shift(member.name, was, now))
    advised = members.values() if isinstance(closing, CampaignEvent) and not in_the_past else ()
    states = ((member, Fold(after.shared, member.head).reach(before.now)) for member in advised)
    advice = [(notice, member.name) for member, state in states for notice in before.system.advice(state, closing)]
    return Telling(told, changes, advice, members)


def _shown(draft: Draft, characters: Mapping[int, Refolded], whole_party: bool) -> dict[int, Member]:
    """Those whom the answer lists even if nothing about them changes."""
    cache, named = draft.timeline.cache, dict.fromkeys(record.who for record in draft.records if record.who)
    untouched = {member.who: member for member in cache.members(named.keys() - characters.keys())}
    shown = {who: untouched.get(who) or characters[who].after for who in named}
    return shown | {m.who: m for m in (cache.party() if whole_party else ()) if not m.retired and m.who not in shown}


def _status(timeline: Timeline, member: Member | None) -> Status | None:
    if not member or not member.present:
        return None
    fold = Fold(timeline.shared, member.head)
    fold.reach(timeline.now)
    return fold.status()


def _own_lines(
    draft: Draft, one: Refolded | None, was: Status | None, now: Status | None, in_the_past: bool
) -> tuple[Mapping[int, Told], Status | None]:
    """What a character's own new events are told with, and the status at the clock that the table knows from those."""
    if not one or not one.refold.told:
        return {}, was
    refold = one.refold
    if not in_the_past:
        return refold.told, refold.last
    today = all(draft.retimes.time(record) == draft.timeline.clock for record in one.added)
    if today and len(refold.told) == 1 and (refold.first, refold.last) == (was, now):
        return refold.told, now
    return {number: replace(told, past=True) for number, told in refold.told.items()}, was
