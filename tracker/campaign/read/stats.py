"""What play has cost each character, over a session or the whole campaign, with all corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from operator import sub

from tracker.campaign.answers import Dice, Figures, Stats, Threat
from tracker.campaign.options import Who
from tracker.campaign.read import sessions
from tracker.campaign.read.course import CourseTrace, Heard
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.history.record import START, Position
from tracker.rules.events import Checked, Event, Settled
from tracker.rules.inputs import parameters
from tracker.rules.limits import folded
from tracker.store.cache import Member
from tracker.store.cores import spread


def stats(view: View, who: Who | None, number: int | None) -> Stats:
    timeline = view.timeline
    session = None if number is None else sessions.Sessions(view).get(number)
    after, until = sessions.span(timeline, session) if session else (START, timeline.now)
    if who is None:
        members = party(view, after, until)
    else:
        members = [one.member for one in Chooser(view, timeline.now, with_dead=True).choose(who)]
    return Stats(session, *figures(view, members, after, until))


def party(view: View, after: Position, until: Position) -> list[Member]:
    """The player characters who had a part in a stretch of the timeline."""

    def is_out(member: Member, at: Position) -> bool:
        state = view.state(member.who, view.timeline.state(member, at))
        return state.retired or state.dead

    seen = filter(view.sees, view.timeline.cache.party())
    return [member for member in seen if not (is_out(member, after) and is_out(member, until))]


def figures(view: View, members: list[Member], after: Position, until: Position) -> tuple[list[Figures], list[Threat]]:
    """For each who had joined by the end, and the threats that they met between them."""
    timeline = view.timeline
    view.members |= {member.who: member for member in members}

    def count(member: Member) -> tuple[Figures | None, list[Threat]]:
        with timeline.log.db.transaction(write=False):
            counted = _Count(view, member, after, until)
            threats = counted.threats()
            return counted.figures(threats) if counted.course.levels else None, threats

    counts = list(spread(timeline.log.db, count, members, timeline.upto if after == START else 0))
    everyone = [threat for _, threats in counts for threat in threats]
    return [one for one, _ in counts if one], _ranked(everyone)


class _Count:
    def __init__(self, view: View, member: Member, after: Position, until: Position) -> None:
        self.view, self.system, self.end = view, view.timeline.system, view.timeline.time(until)
        # For each kind of event that names a threat, the field that does.
        self.fields = {cls: name for cls in self.system.rules for name, p in parameters(cls).items() if p.input.recurs}
        kinds = {cls for cls in self.system.rules if issubclass(cls, Checked)} | self.fields.keys()
        self.course = CourseTrace(view, member, after, kinds)
        self.verdicts: Counter[str] = Counter()
        self.typed, self.generated = Dice(), Dice()
        self.met: defaultdict[str, list[Heard]] = defaultdict(list)
        self.last_met = 0, ""
        for page in self.course.follow(until):
            self._count(page, view.events(member.who, [heard.entry for heard in page]))

    def _count(self, page: list[Heard], shown: Iterable[Event | None]) -> None:
        verdicts = []
        for heard, event in zip(page, shown, strict=True):
            if event and heard.check:
                verdicts.append(heard.check.verdict)
            if isinstance(event, Checked) and event.own_dice().number:
                dice = self.generated if event.faces else self.typed
                dice.count(event.roll, event.own_dice())
            if event and (field := self.fields.get(type(event))) and (name := getattr(event, field)):
                self.met[name].append(heard)
                self.last_met = heard.entry.origin, name
            elif isinstance(event, Settled) and not event.order() and event.cause == self.last_met[0]:
                # What a called roll costs goes to the threat of its call.
                met = self.met[self.last_met[1]]
                if heard.check:
                    met[-1] = met[-1]._replace(after=heard.after)
        self.verdicts.update(verdicts)

    def threats(self) -> list[Threat]:
        """One for each spelling."""
        found = []
        for name, meetings in self.met.items():
            changes = {
                pool: sum(after.get(pool, 0) - before.get(pool, 0) for _, _, before, after in meetings)
                for pool in self.course.pools
            }
            found.append(Threat(name, len(meetings), changes))
        return found

    def figures(self, threats: list[Threat]) -> Figures:
        course, verdicts = self.course, self.verdicts
        one = Figures(
            name=self.view.name(course.who),
            checks=verdicts.total(),
            passed=verdicts["passed"],
            critical=verdicts["critical"],
            typed=self.typed,
            generated=self.generated,
            threats=_ranked(threats),
        )
        for pool, (_, maximum) in course.pools.items():
            values = [levels[pool] for levels in course.levels if pool in levels]
            steps = list(map(sub, values[1:], values, strict=False))
            if len(values) < len(course.levels):
                # To be given a pool is no gain, and to give it up no loss.
                steps = [b[pool] - a[pool] for a, b in pairwise(course.levels) if pool in a and pool in b]
            moved, net = sum(map(abs, steps)), sum(steps)
            one.lost[pool], one.gained[pool] = (moved - net) // 2, (moved + net) // 2
            one.lowest[pool], one.highest[pool] = min(values), max(values)
            if maximum is None:
                one.tallies.append(pool)
        for episode in course.episodes:
            end = self.end if episode.end is None else episode.end
            one.seconds[episode.state] = one.seconds.get(episode.state, 0) + end - episode.start
            one.episodes[episode.state] = one.episodes.get(episode.state, 0) + 1
        return one


def _ranked(threats: list[Threat]) -> list[Threat]:
    """The costliest first. Spellings that the rules take for one threat are one."""
    found: dict[str, Threat] = {}
    for one in threats:
        threat = found.setdefault(folded(one.name), Threat(one.name, 0, {}))
        threat.met += one.met
        for pool, change in one.change.items():
            threat.change[pool] = threat.change.get(pool, 0) + change
    for threat in found.values():
        threat.change = {pool: change for pool, change in threat.change.items() if change}
    return sorted(found.values(), key=lambda threat: -sum(map(abs, threat.change.values())))
