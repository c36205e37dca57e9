"""A game session replayed: as it was played, or as it stands."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from tracker.campaign.answers import Line, Replay, Session, Step
from tracker.campaign.read import sessions
from tracker.campaign.read.tags import HeardTags
from tracker.campaign.read.view import Tag, View
from tracker.campaign.state.timeline import Timeline
from tracker.history.fold import Fold
from tracker.history.record import CAMPAIGN, Entry, Position, Record, just_before
from tracker.history.told import NOBODY, Told, applied, decode_told, difference
from tracker.rules.character import Status
from tracker.rules.events import CampaignEvent, Lasting, SessionEnded, SessionStarted, Setting, Waited
from tracker.rules.trace import Trace
from tracker.rules.turns import FIGHTING, RoundBegun, TurnTaken
from tracker.store.cache import Member

Party = dict[int, Status]
MARKS = (SessionStarted, SessionEnded)


class Meanwhile(CampaignEvent, frozen=True):
    """A step of a corrected replay that is not in the log."""

    kind = "meanwhile"

    def words(self) -> str:
        return "Meanwhile"


class HiddenTurn(TurnTaken, frozen=True):
    """It stands for the turns of those whom the players cannot see, so that their hits are under no player's turn."""

    def words(self) -> str:
        return f"The GM's turn, in round {self.round}"


def _hidden_turn(view: View, record: Record, clock: int, party: Party, steps: list[Step]) -> list[Step]:
    """One serves for several in a row, as the players do not know how many they face."""
    if not record.is_a(TurnTaken) or not any(FIGHTING in status.states for status in party.values()):
        return []
    if record.id != record.origin or (steps and isinstance(steps[-1].line.event, HiddenTurn)):
        return []
    turn = view.timeline.event(record)
    assert isinstance(turn, TurnTaken)
    return [Step(Line(time=clock, event=HiddenTurn(turn.round), told=Told()), clock, party)]


def replay(view: View, number: int | None, as_it_stands: bool) -> Replay:
    session = sessions.Sessions(view).get(number)
    return (corrected if as_it_stands else as_played)(view, session, sessions.span(view.timeline, session))


def _seals(view: View, session: Session, wanted: bool) -> tuple[str, str]:
    return (view.seal(), view.seal(session.last)) if wanted else ("", "")


def as_played(view: View, session: Session, span: tuple[Position, Position], sealed: bool = True) -> Replay:
    """From what the table was told, so neither a correction nor a later release changes it."""
    timeline = view.timeline
    records = [record for page in timeline.log.pages(session.first, session.last) for record in page]
    told = {record.id: decode_told(record.told) for record in records}
    lines: list[Line | None] = []
    times: list[int] = []
    for part in _between_retimes(timeline, records):
        then = timeline.with_retimes(timeline.retimes.as_of(part[0].id))
        lines += view.looking_at(then).lines(part, told)
        times += map(then.retimes.time, part)
    clock, party = _opening(view, records[0])
    # No roll call has them, so they stay as they were when they left.
    unseen = view.unseen_retirees(span[0])
    party = dict(sorted((party | unseen).items())) if unseen else party
    tags = HeardTags(view, party, span[0])
    start = shown = _glances(view, party, party, {}, tags.of)
    steps: list[Step] = []
    for record, line, time in zip(timeline.counting("Replaying", records), lines, times, strict=True):
        said, before = told[record.id], party
        party = _heard(view, party, record, said)
        if record.is_a(*MARKS) and (unseen := view.unseen_retirees(timeline.retimes.position(record))):
            party = dict(sorted((party | unseen).items()))
        if said.clock is not None or (record.is_a(Waited, RoundBegun) and record.origin == record.id):
            clock = time if said.clock is None else said.clock
        tags.hear(record, said, line, before, party, clock)
        shown = _glances(view, party, before, shown, tags.of)
        if not (line and line.event):
            steps += _hidden_turn(view, record, clock, shown, steps)
        if line:
            steps.append(Step(line, clock, shown))
    later = [record for record in in_span(view, *span) if record.origin > session.last]
    added = [line for line in view.lines(sorted(later)) if line and line.event]
    return Replay(session, False, start, steps, added, *_seals(view, session, sealed))


def _between_retimes(timeline: Timeline, records: list[Record]) -> list[list[Record]]:
    numbers = [step.id for step, _ in timeline.retimes.steps]
    return [list(part) for _, part in groupby(records, lambda record: bisect_right(numbers, record.id))]


def _opening(view: View, first: Record) -> tuple[int, Party]:
    """A session's start and end each keep a roll call, which spares a fold of the log as it then stood."""
    timeline = view.timeline
    for record in (first, timeline.record(max(1, first.id - 1))):
        if record.is_a(*MARKS) and record.origin == record.id:
            return timeline.retimes.as_of(record.id).time(record), _heard(view, {}, record, decode_told(record.told))
    past = timeline.as_of(max(1, first.id - 1))
    states = {member.who: past.state(member, past.now) for member in timeline.cache.party()}
    return past.clock, {who: timeline.system.status(state) for who, state in states.items() if state.name}


def _heard(view: View, party: Party, record: Record, told: Told) -> Party:
    changes = [(change.who, change) for change in told.now]
    if record.who and not told.past and told:
        changes.insert(0, (record.who, told))
    if not changes:
        return party
    party = {} if record.is_a(*MARKS) and record.origin == record.id else dict(party)
    for who, change in changes:
        arrives = not change.stays and any(before is None for before, _ in change.pools.values())
        if who in party or (arrives and not view.member(who).npc):
            party[who] = applied(party.get(who) or replace(NOBODY, name=view.name(who)), change)
    return {who: status for who, status in party.items() if status.pools}


def _glances(view: View, party: Party, before: Party, shown: Party, open_tags: Callable[[int], set[Tag]]) -> Party:
    """The party as the view shows it. What did not change is shared with the step before."""
    if party is before and shown:
        return shown
    return {
        who: shown[who] if who in shown and before.get(who) is status else view.glance(who, status, open_tags(who))
        for who, status in party.items()
        if view.sees(view.member(who))
    }


def in_span(view: View, after: Position, until: Position) -> list[Record]:
    timeline = view.timeline
    everyone = [CAMPAIGN, *(member.who for member in timeline.cache.busy(after[0], until[0]) if view.sees(member))]
    return timeline.between(everyone, after, until)


def corrected(view: View, session: Session, span: tuple[Position, Position], sealed: bool = True) -> Replay:
    timeline = view.timeline
    after, until = span
    members = {member.who: member for member in (*timeline.cache.party(), *timeline.cache.busy(after[0], until[0]))}
    start, steps = walk(view, list(members.values()), after, until)
    return Replay(session, True, start, steps, [], *_seals(view, session, sealed))


def walk(
    view: View, members: list[Member], after: Position, until: Position, with_campaign: bool = True
) -> tuple[Party, list[Step]]:
    """These characters along a part of the timeline, with what the table would be told today."""
    timeline = view.timeline
    view.members |= {member.who: member for member in members}
    folds = {member.who: timeline.fold_to(member, after) for member in members if view.sees(member)}
    merged: list[tuple[Entry, int]] = [
        (entry, who) for who, fold in folds.items() for entry in _ahead(view, who, fold, until)
    ]
    if with_campaign:
        merged += [(timeline.entry(r), CAMPAIGN) for r in timeline.between([CAMPAIGN], after, until)]
        unseen = timeline.between([member.who for member in members if member.who not in folds], after, until)
        merged += [(timeline.entry(record), CAMPAIGN) for record in unseen if record.is_a(TurnTaken)]
    merged.sort(key=lambda pair: pair[0].position)

    heroes = {who: fold for who, fold in folds.items() if not view.member(who).npc}

    def party_at(at: Position) -> Party:
        states = {who: fold.reach(at) for who, fold in heroes.items()}
        return {who: timeline.system.status(s) for who, s in states.items() if s.name and not view.has_retired(s)}

    def open_tags(who: int) -> set[Tag]:
        return view.open_tags(folds[who].state)

    party, clock = party_at(after), timeline.time(after)
    start = shown = _glances(view, party, party, {}, open_tags)
    told: dict[int, Told] = {}
    frames: list[tuple[int | Line, int, Party]] = []
    for entry, who in timeline.counting("Replaying", merged):
        before = party
        if (time := timeline.time(entry.position)) != clock:
            party, clock = party_at(just_before(entry.position)), time
            if who != CAMPAIGN:
                # A roll or a backdated event falls within a rest, and what came before it is not its doing.
                was, shown = shown, _glances(view, party, before, shown, open_tags)
                if now := [(s.name, change) for w, s in shown.items() if (change := difference(w, was.get(w), s))]:
                    frames.append((Line(time=clock, event=Meanwhile(), told=Told(), now=now), clock, shown))
        if who == CAMPAIGN:
            if isinstance(entry.event, Setting | SessionStarted):
                # It is in everyone's fold, and may move their pools.
                party = party | party_at(entry.position)
            told[entry.id] = Told(now=[c for w in party if (c := difference(w, before.get(w), party[w]))])
        else:
            folds[who].reach(entry.position)
            told[entry.id], _, status = folds[who].tell(entry, Trace())
            if status and not status.npc:
                party = party | {who: status}
        shown = _glances(view, party, before, shown, open_tags)
        frames.append((entry.id, clock, shown))
    records = {record.id: record for record in timeline.log.numbered(told)}
    lines = dict(zip(records, view.lines(list(records.values()), told), strict=True))
    for line in filter(None, lines.values()):
        if line.retimed and isinstance(line.event, Lasting | Waited):
            line.event, line.retimed = replace(line.event, seconds=line.retimed), None
    steps: list[Step] = []
    for step, time, frame in frames:
        found = lines[step] if isinstance(step, int) else step
        if isinstance(step, int) and not (found and found.event):
            steps += _hidden_turn(view, records[step], time, frame, steps)
        if found:
            steps.append(Step(found, time, frame))
    return start, steps


def _ahead(view: View, who: int, fold: Fold, until: Position) -> list[Entry]:
    return [entry for entry in view.timeline.ahead(who, fold, until) if not isinstance(entry.event, CampaignEvent)]
