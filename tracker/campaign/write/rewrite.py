"""The long path, for a command that reaches into the past: a correction, a backdated event or a late roll.

Each new event is told with what it did to its own character, at its own place. Whatever that leaves unsaid about how
things stand at the clock goes on the last of that character's events.
"""

from collections.abc import Mapping
from operator import attrgetter

from msgspec.structs import astuple, replace

from tracker.campaign.answers import Shift
from tracker.campaign.options import Id
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write.draft import Draft
from tracker.campaign.write.effects import Effects
from tracker.campaign.write.refold import Refolded, refold
from tracker.history.fold import Fold
from tracker.history.refold import Ripple
from tracker.history.told import Told, difference
from tracker.rules.character import Status
from tracker.rules.events import TIMELESS
from tracker.store.cache import Member


def rewrite(draft: Draft) -> Effects:
    before, after = draft.timeline, draft.rules_after()
    characters = refold(draft, after)
    after = replace(after, clock=_clock(draft, after), calendar=draft.calendar_after(after))
    for_everyone = after.clock != before.clock or after.settings is not before.settings or bool(after.new_starts)
    shown = _shown(draft, characters, whole_party=for_everyone)
    effects = Effects(
        after=after,
        characters={who: one.folded for who, one in characters.items()},
        told={record.id: Told() for record in draft.records},
        changes=[],
        members=shown | {who: one.folded.after for who, one in characters.items()},
        notices=[(said, one.folded.after.name, n) for one in characters.values() for said, n in one.refold.notices],
        ripple=_ripple(characters),
    )
    for who, member in effects.members.items():
        was, now = _tell(draft, effects, member, characters.get(who))
        if who in shown or was != now:
            effects.changes.append(Shift(member.name, was, now))
    if after.clock != before.clock:
        effects.told[draft.records[-1].id].clock = after.clock
    return effects


def _tell(draft: Draft, effects: Effects, member: Member, one: Refolded | None) -> tuple[Status | None, Status | None]:
    """Returns their status at the clock, before and after."""
    before, after, told = draft.timeline, effects.after, effects.told
    was, now = _status(before, one.folded.before if one else member), _status(after, member)
    own, known = _own_lines(draft, one, was, now)
    for number, said in own.items():
        told[number] = replace(said, now=told[number].now)
    # A replay as played has no other way to learn the pools of someone back from retirement.
    returns = was and now and was.retired > now.retired
    if change := difference(member.who, None if returns else known, now):
        own_last = draft.last_of.get(member.who) if after.clock == before.clock else None
        told[own_last or draft.records[-1].id].now.append(change)
    return was, now


def _shown(draft: Draft, characters: Mapping[int, Refolded], whole_party: bool) -> dict[int, Member]:
    """Those whom the answer lists even if nothing about them changes."""
    cache, named = draft.timeline.cache, dict.fromkeys(record.who for record in draft.records if record.who)
    untouched = {member.who: member for member in cache.members(named.keys() - characters.keys())}
    shown = {who: untouched.get(who) or characters[who].folded.after for who in named}
    return shown | {m.who: m for m in (cache.party() if whole_party else ()) if not m.retired and m.who not in shown}


def _status(timeline: Timeline, member: Member | None) -> Status | None:
    if not member or not member.present:
        return None
    fold = Fold(timeline.shared, member.head)
    fold.reach(timeline.now)
    return fold.status()


def _own_lines(
    draft: Draft, one: Refolded | None, was: Status | None, now: Status | None
) -> tuple[Mapping[int, Told], Status | None]:
    """What a character's own new events are told with, and the status at the clock that the table knows from those."""
    if not one or not one.refold.told:
        return {}, was
    refold = one.refold
    today = all(draft.retimes.time(record) == draft.timeline.clock for record in one.added)
    if today and len(refold.told) == 1 and (refold.first, refold.last) == (was, now):
        return refold.told, now
    return {number: replace(told, past=True) for number, told in refold.told.items()}, was


def _clock(draft: Draft, after: Timeline) -> int:
    before, clock = draft.timeline, draft.timeline.clock
    if after.retimes is not before.retimes or any(before.retimes.time(r) == clock for r in draft.dropped.values()):
        clock = after.read_clock(lambda record: record.id in draft.dropped)
    added = (r for r in draft.added.values() if not r.is_a(*TIMELESS) and not after.retimes.is_lost(r.id))
    return max([clock, *map(after.retimes.time, added)])


def _ripple(characters: Mapping[int, Refolded]) -> Ripple:
    ripple = Ripple()
    for one in characters.values():
        one.refold.report(one.folded.after.name, ripple)
    for part in astuple(ripple):
        part.sort(key=attrgetter("event"))
    return ripple


def past_ripple(timeline: Timeline, event: Id) -> Ripple:
    """What the command that recorded an event did to the events after it, at the time."""
    if (first := timeline.record(event_number(event)).command) == 1:
        return Ripple()
    records = timeline.log.command(first, timeline.upto)
    draft = Draft(timeline.as_of(first - 1), records[0].author)
    for record in records:
        draft.repeat(record)
    return _ripple(refold(draft, draft.rules_after()))
