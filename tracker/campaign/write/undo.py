"""Undo and redo: which events each is for, what goes with them, and when it is refused.

An event and its corrections are a family, and each correction says which version holds from then on:

    #41 injure 3    #50 amend to 5    #51 undo 50    #52 undo 41    #53 redo 41
    holds 41        holds 50          holds 41       holds none     holds 41

So an undo takes back only the version in force, and a redo brings one back only over the version that it replaced.
"""

from collections.abc import Iterator, Sequence

from tracker.campaign.options import Id
from tracker.campaign.read.battles import order
from tracker.campaign.state.timeline import Timeline, event_number
from tracker.campaign.write import retime, spells
from tracker.campaign.write.draft import Draft, redo_hint
from tracker.errors import Refusal
from tracker.history.family import Family
from tracker.history.record import CAMPAIGN, END, FIRST, Record
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.hints import hint
from tracker.rules.turns import FIGHTING, RoundBegun, RoundEnded, TurnsJoined, TurnTaken


def undo(draft: Draft, events: Sequence[Id]) -> None:
    for family, number in _in_turn(draft, sorted(set(map(event_number, events)), reverse=True)):
        if number in draft.dropped:
            continue
        must_be_in_force(draft, family, number, "undo")
        _take_back(draft, family)
        spells.undo_with(draft, family, family.current)
        if not draft.latest(family).holds and not _is_an_earlier_turn(draft, family):
            _undo_bookkeeping(draft, family)
    if not events:
        _undo_latest(draft)
    _take_empty_rounds_along(draft)
    _take_rolls_along(draft)
    timeline = draft.timeline
    waits = [record for record in draft.dropped.values() if record.is_a(ev.Waited) and record.origin == record.id]
    if waits and timeline.read_clock(lambda record: record.id in draft.dropped) == timeline.clock:
        mend = f"`redo {waits[0].id}`, then `retime {waits[0].id} DURATION`"
        draft.notices.append(f"The clock stays, as later events keep their times. To move them: {mend}.")


def redo(draft: Draft, events: Sequence[Id]) -> None:
    for family, number in _in_turn(draft, sorted(set(map(event_number, events)))):
        if number in draft.added:
            continue
        _bring_back(draft, family, number)
        spells.redo_with(draft, family, family.versions[number])
        for other in [*_bookkeeping(draft, family), *_rounds_undone_with(draft, family)]:
            if not draft.latest(other).holds:
                draft.redo(other, other.records[0].id)
    if not events:
        _redo_latest(draft)
    _bring_rolls_along(draft)


def _bookkeeping(draft: Draft, family: Family) -> list[Family]:
    """What a turn or a wait recorded for the turn order. No answer gives their numbers, so they go and come with it."""
    timeline, first = draft.timeline, family.records[0]
    if not first.is_a(TurnTaken, ev.Waited):
        return []
    records = timeline.log.command(first.command, timeline.upto)
    kept = [record for record in records if record.is_a(TurnsJoined, RoundBegun, RoundEnded, ev.ConditionLapsed)]
    return list(map(draft.latest, timeline.families(kept).values()))


def _undo_bookkeeping(draft: Draft, family: Family) -> None:
    for other in _bookkeeping(draft, family):
        if other.holds:
            draft.undo(other)


def _is_an_earlier_turn(draft: Draft, family: Family) -> bool:
    """Later turns stand on the round that it began."""
    first = family.records[0]
    if not first.is_a(TurnTaken):
        return False
    turn = order(draft.timeline, draft.timeline.now).turn
    return not turn or turn.over or turn.source != first.id


def _take_empty_rounds_along(draft: Draft) -> None:
    """Earlier turns that are undone left their rounds standing, and those go once no later turn stands on them."""
    timeline = draft.timeline
    if not any(record.is_a(TurnTaken) for record in draft.dropped.values()):
        return
    found = order(timeline, timeline.now)
    if not found.turn or found.turn.over:
        return
    began = min(one.state.marks[FIGHTING] for one in found.fighters)
    for page in timeline.log.pages(began, found.turn.source, newest_first=True, size=16):
        turns = [record for record in page if record.is_a(TurnTaken) and record.id == record.origin]
        families = timeline.families(turns)
        for family in (draft.latest(families[turn.id]) for turn in turns):
            if family.holds:
                return
            _undo_bookkeeping(draft, family)


def _rounds_undone_with(draft: Draft, family: Family) -> list[Family]:
    """The earlier bookkeeping that went when a turn was last undone."""
    timeline, first = draft.timeline, family.records[0]
    if not first.is_a(TurnTaken):
        return []
    undos = timeline.log.command(family.records[-1].command, timeline.upto)
    earlier = timeline.families(record for record in undos if record.origin < first.id and not record.holds)
    return [other for other in earlier.values() if other.records[0].is_a(TurnsJoined, RoundBegun)]


def _in_turn(draft: Draft, numbers: list[int]) -> Iterator[tuple[Family, int]]:
    """Each as it stands when its turn comes, since one command can correct two versions of an event."""
    for number in numbers:
        family = draft.timeline.family(number)
        yield draft.latest(family), number


def must_be_in_force(draft: Draft, family: Family, number: int, verb: str) -> None:
    if number == 1:
        raise Refusal("#1 began the campaign, and cannot be corrected.", "`log` lists the events.")
    if family.current.is_a(ev.EditionBegun):
        raise Refusal(f"#{number} only marks an upgrade, and cannot be corrected.", "`log` lists the events.")
    match family.standing(number):
        case "correction":
            raise _is_a_correction(draft, number)
        case "undone":
            raise Refusal(f"#{number} is undone.", redo_hint(draft.timeline, family, number))
        case "amended":
            lineage = list(family.lineage)
            both, latest = ("undo", *lineage[: lineage.index(number) + 1]), ("undo", family.holds)
            way_out: str = hint(both, " takes back the event; ", latest, " only the amendment.")
            if family.current.is_a(ev.CharacterAdded):
                way_out = hint(latest, " takes that back.")
            way_out = way_out if verb == "undo" else f"`amend {family.holds}` changes the version in force."
            raise Refusal(f"#{number} was replaced by its amendment #{family.holds}.", way_out)


def _is_a_correction(draft: Draft, number: int) -> Refusal:
    family = draft.timeline.family(number)
    event = draft.timeline.event(draft.timeline.record(number))
    assert isinstance(event, ev.Switch)
    standing = family.standing(event.event)
    if isinstance(event, ev.Undone) and standing == "undone":
        way_out = redo_hint(draft.timeline, family, event.event)
    elif isinstance(event, ev.Redone) and standing == "in force" and event.event != family.current.who:
        way_out = hint(("undo", event.event), " reverses it.")
    else:
        way_out = f"As things stand, #{event.event} is {standing}."
    return Refusal(f"#{number} is itself the {event.words()}.", way_out)


def _bring_back(draft: Draft, family: Family, number: int) -> None:
    standing, replaces = family.standing(number), family.replaces.get(number, 0)
    if standing == "correction":
        raise _is_a_correction(draft, number)
    if standing == "in force":
        raise Refusal(f"#{number} is in force.", "`log` marks the events that are undone.")
    if family.holds != replaces:
        if standing == "amended" or (family.holds and family.standing(replaces) != "undone"):
            way_out = hint(("undo", family.holds), " takes that back.")
            raise Refusal(f"#{number} cannot stand beside the amendment #{family.holds}.", way_out)
        raise Refusal(f"#{number} amends #{replaces}, which is undone.", redo_hint(draft.timeline, family, number))
    version = family.versions[number]
    draft.redo(family, number, retime.switched(draft, version, True) if version.is_a(ev.Retimed) else None)


def _take_back(draft: Draft, family: Family) -> None:
    version = draft.latest(family).current
    draft.undo(family, retime.switched(draft, version, False) if version.is_a(ev.Retimed) else None)


def _take_rolls_along(draft: Draft) -> None:
    """A result must not hold the clock at a moment that has been undone, so it goes with that moment."""
    timeline, dropped = draft.timeline, draft.dropped
    if not any(
        timeline.retimes.time(r) == timeline.clock and not r.is_a(ev.Settled, ev.Retimed) for r in dropped.values()
    ):
        return
    clock = timeline.read_clock(lambda record: record.id in dropped or record.is_a(ev.Settled))
    after = timeline.at(max([clock, *map(timeline.retimes.time, draft.added.values())]))
    busy = [member.who for member in timeline.cache.busy(after[0], END[0])]
    late = [record for record in timeline.between(busy, after, END) if record.id not in dropped]
    families = timeline.families(late)
    for record in sorted(late):
        family = families[record.origin]
        cause = draft.latest(timeline.family(record.cause)) if record.cause else None
        if cause and cause.holds:
            # Its cause has been moved to an earlier time, and it applies there already.
            time, place = timeline.retimes.position(cause.current)
            at = time, f"{place}.{FIRST}.{record.origin:08}"
            draft.amend(family, timeline.event(record), record.who, at, record.note, record.only_for)
        while not (cause and cause.holds) and draft.latest(family).holds:
            draft.undo(family)


def _bring_rolls_along(draft: Draft) -> None:
    """The results that an undo took with an event come back with it."""
    timeline = draft.timeline
    back = [record for record in draft.added.values() if not record.is_a(ev.Settled, ev.Retimed)]
    clock = max([timeline.clock, *map(timeline.retimes.time, back)])
    if clock <= timeline.clock:
        return
    for number in {family.records[-1].command for family in timeline.families(back).values()}:
        for family, version in reversed(_standing_undos(draft, timeline.log.command(number, timeline.upto))):
            family, result = draft.latest(family), family.versions[version]
            ready = family.holds == family.replaces.get(version, 0)
            if ready and result.is_a(ev.Settled) and timeline.clock < timeline.retimes.time(result) <= clock:
                draft.redo(family, version)


def _standing_undos(draft: Draft, records: list[Record]) -> list[tuple[Family, int]]:
    return _standing_switches(draft, records, ev.Undone)


def _standing_switches(draft: Draft, records: list[Record], kind: type[ev.Event]) -> list[tuple[Family, int]]:
    """Of a command's undos or redos: the events that nothing has corrected since."""
    switches = [record for record in records if record.is_a(kind)]
    families, found = draft.timeline.families(switches), []
    for record in switches:
        family, event = families[record.origin], draft.timeline.event(record)
        assert isinstance(event, ev.Switch)
        later = [other for other in family.records if other.id > record.id and other.command != record.command]
        if not any(_subject(draft, other) == event.event for other in later):
            found.append((family, event.event))
    return found


def _subject(draft: Draft, record: Record) -> int:
    event = draft.timeline.event(record)
    return event.event if isinstance(event, ev.Switch) else 0


def _latest_command(timeline: Timeline) -> tuple[Record, list[Record], dict[int, Family]]:
    """The last event in force that no undo recorded, with its command's events and their families."""
    latest = timeline.log.last_in_force(timeline.upto)
    while (records := timeline.log.command(latest.command, timeline.upto))[0].is_a(ev.Undone, ev.EditionBegun):
        latest = timeline.log.last_in_force(timeline.upto, before=latest.command)
    return latest, records, timeline.families(records)


def _undo_latest(draft: Draft) -> None:
    timeline = draft.timeline
    timeline.log.prefetch_latest([CAMPAIGN, *(member.who for member in timeline.cache.party())], timeline.upto)
    latest, records, families = _latest_command(timeline)
    if latest.id == 1:
        raise Refusal("There is nothing to undo.", "`log` lists the events.")
    in_force = [record for record in records if families[record.origin].holds == record.id]
    if limits.folded(latest.author) != limits.folded(draft.author):
        way_out = hint(("undo", *(record.id for record in in_force)), " takes it back all the same.")
        raise Refusal(f"The latest command was recorded by {latest.author}.", way_out)
    for record in in_force:
        family = families[record.origin]
        while (family := draft.latest(family)).holds and family.current.command == latest.command:
            _take_back(draft, family)
    # A retime of format 1 undid the results whose day is gone.
    for family, number in reversed(_standing_undos(draft, records)):
        if draft.latest(family).holds == family.replaces.get(number, 0):
            draft.redo(family, number)


def _redo_latest(draft: Draft) -> None:
    timeline = draft.timeline
    before = timeline.upto + 1
    while latest := timeline.log.last_undo(before):
        before = latest.command
        records = timeline.log.command(latest.command, timeline.upto)
        # Other commands undo things too; an undo proper begins with one.
        if records[0].is_a(ev.Undone) and (undone := _standing_undos(draft, records)):
            for family, number in sorted(undone, key=lambda pair: pair[1]):
                _bring_back(draft, draft.latest(family), number)
            for family, number in reversed(_standing_switches(draft, records, ev.Redone)):
                if draft.latest(family).holds == number:
                    draft.undo(family)
            return
    raise Refusal("There is no undo to bring back.", "`redo ID` brings back an event that `log` marks as undone.")
