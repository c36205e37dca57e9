"""Gathers what the pages show: the whole campaign in outline, and then one part of it at a time."""

from itertools import chain, pairwise, takewhile

from msgspec.structs import replace

from tracker.campaign.answers import Chapter, Chronicle, Course, Part, Session
from tracker.campaign.read import explain, replay, sessions, status
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.history.record import START, Position, Record, just_before
from tracker.history.told import decode_told
from tracker.store.cache import Member
from tracker.store.cores import spread

# A longer stretch is divided, so that no page is slow to work out or to draw.
LONGEST = 1_000
# The parts whose events are in memory together.
AT_A_TIME = 50
Courses = dict[int, dict[str, Course]]


def chronicle(view: View, number: int | None, earlier: Chronicle | None) -> Chronicle:
    timeline, known = view.timeline, sessions.Sessions(view)
    kept = _untouched(view, earlier) if earlier and number is None else []
    parts = _all_parts(known, [part for part, _ in kept]) if number is None else _parts(timeline, [known.get(number)])
    party = timeline.cache.party()
    view.members |= {member.who: member for member in party}
    party = [member for member in party if view.sees(member)]
    same = takewhile(lambda pair: pair[0].span == pair[1][0].span, zip(parts, kept, strict=False))
    courses = [old for _, (_, old) in same]
    fresh = parts[len(courses) :]

    def follow(start: int) -> list[Courses]:
        some = fresh[start : start + AT_A_TIME]
        with timeline.log.db.transaction(write=False):
            followed = {member.who: _follow(view, member, some) for member in party}
        return [{who: own[index] for who, own in followed.items() if own[index]} for index in range(len(some))]

    cost = fresh[-1].session.last - fresh[0].session.first if fresh else 0
    courses += chain.from_iterable(spread(timeline.log.db, follow, range(0, len(fresh), AT_A_TIME), cost))
    shown = (one for one in Chooser(view, timeline.now).in_play() if not one.state.in_the_wings)
    sheets = {member.who: view.sheet(member.who, state) for member, state in shown}
    names = {member.who: view.name(member.who) for member in party}
    return Chronicle(status.status(view), sheets, parts, courses, names, view.seal())


def chapter(view: View, part: Part, as_of: int, explained: bool) -> Chapter:
    # A report is read a part at a time, so as not to hold up the table, and the log may grow meanwhile.
    view = view.looking_at(view.timeline.as_of(min(as_of, view.timeline.upto)))
    view.remember_lines()
    played = replay.as_played(view, part.session, part.span, sealed=False)
    corrected = replay.corrected(view, part.session, part.span, sealed=False)
    if not explained:
        return Chapter(played, corrected, {})
    worked_out = {step.line.id: step.line for step in corrected.steps}
    records = view.timeline.log.numbered({step.line.id for step in played.steps} - {0})
    return Chapter(played, corrected, explain.explanations(view, records, worked_out, nearest=5))


def _all_parts(known: sessions.Sessions, kept: list[Part]) -> list[Part]:
    """Each event is in exactly one. It goes on from the last whole session among those that are `kept`."""
    while kept and (kept[-1].piece or not kept[-1].session.number):
        kept = kept[:-1]
    after = kept[-1].session if kept else None
    return kept + _parts(known.timeline, _stretches(known, after), after.number if after else 0)


def _stretches(known: sessions.Sessions, after: Session | None) -> list[Session]:
    """The sessions that follow one, and all that lies between them."""
    timeline = known.timeline
    found: list[Session] = []
    number, first, start = (after.number + 1, after.last + 1, after.end) if after else (1, 1, 0)
    for session in known.some(number, len(known)):
        if first < session.first:
            found.append(Session(0, "", first, session.first - 1, start, session.start, session.recorded, False))
        found.append(session)
        first, start = session.last + 1, session.end
    return [*found, known.stretch(first, timeline.upto)] if first <= timeline.upto else found


def _parts(timeline: Timeline, stretches: list[Session], follows: int = 0) -> list[Part]:
    edges = {number for one in stretches for number in (one.first - 1, one.first, one.last, one.last + 1)}
    families = timeline.families(timeline.log.numbered([number for number in edges if number <= timeline.upto]))
    parts: list[Part] = []
    for stretch in stretches:
        follows = stretch.number or follows
        parts += _pieces(timeline, Part(stretch, 0, follows, sessions.span(timeline, stretch, families)))
    return parts


def _pieces(timeline: Timeline, whole: Part) -> list[Part]:
    """The cuts are counted from the start, so that they stay where they are as the log grows."""
    stretch, (after, until) = whole.session, whole.span
    cuts: list[tuple[int, Position, int]] = [(stretch.first, after, stretch.start)]
    for number in range(stretch.first + LONGEST, stretch.last - LONGEST // 4, LONGEST):
        record = _first_of_a_piece(timeline, number)
        at = timeline.retimes.position(record)
        at = min(max(just_before(at), cuts[-1][1]), until)
        cuts.append((record.id, at, timeline.time(at)))
    if len(cuts) == 1:
        return [whole]
    cuts.append((stretch.last + 1, until, stretch.end))
    return [
        Part(
            replace(stretch, first=first, last=beyond - 1, start=start, end=end, open=stretch.open and to == until),
            piece,
            whole.follows,
            (since, to),
        )
        for piece, ((first, since, start), (beyond, to, end)) in enumerate(pairwise(cuts), 1)
    ]


def _first_of_a_piece(timeline: Timeline, number: int) -> Record:
    """If it can be had, a character's that begins a command and is not backdated, so that both replays cut there."""
    for page in timeline.log.pages(number, number + LONGEST // 4, size=16):
        for record in page:
            begins = record.id == record.command == record.origin and not record.cause
            if begins and record.who and not decode_told(record.told).past:
                return record
    return timeline.record(number)


def _untouched(view: View, earlier: Chronicle) -> list[tuple[Part, Courses]]:
    """The first of an earlier chronicle's parts, as far as nothing recorded since bears on them. Never its last."""
    timeline, then = view.timeline, earlier.table.as_of
    if then > timeline.upto or view.seal(then) != earlier.seal:
        return []
    past = timeline.as_of(then)
    second = min([past.differs_from, *(past.touched_since or {}).values()])
    event = min((r.origin for page in timeline.log.pages(then + 1, timeline.upto) for r in page), default=then + 1)
    pairs = zip(earlier.parts[:-1], earlier.courses, strict=False)
    return list(takewhile(lambda pair: pair[0].span[1][0] < second and pair[0].session.last + 1 < event, pairs))


def _follow(view: View, member: Member, parts: list[Part]) -> list[dict[str, Course]]:
    """One character's pools through each part, as things stand. It has none for a part that they were not in."""
    timeline, pools = view.timeline, view.pools
    fold = timeline.fold_to(member, parts[0].span[0])
    entries = timeline.ahead(member.who, fold, max(part.span[1] for part in parts))[::-1]
    state = fold.state
    found: list[dict[str, Course]] = []
    for part in parts:
        after, until = part.span
        if after > START:
            fold.reach(after)
        here = bool(state.name) and not view.has_retired(state)
        seen = [pools(state)] if state.name else []
        while entries and entries[-1].position <= until:
            fold.run([entries.pop()])
            if state.name:
                seen.append(pools(state))
        fold.reach(until)
        if not (here or (state.name and not view.has_retired(state))):
            found.append({})
            continue
        seen.append(pools(state))
        found.append(
            {
                name: Course(values[0], min(values), end)
                for name, end in seen[-1].items()
                if end.max is not None and (values := [one[name].now for one in seen if name in one])
            }
        )
    return found
