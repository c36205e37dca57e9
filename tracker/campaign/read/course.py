"""The course of one character as things stand: each level of their pools, and each episode in a state.

It listens to the fold, as the ledger does, but words nothing, so that years of play can be followed at once.
"""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from tracker.campaign.answers import Episode
from tracker.campaign.read.view import View
from tracker.history.record import Entry, Position
from tracker.rules.character import Character, Pool
from tracker.rules.events import Event
from tracker.rules.trace import Check, Trace
from tracker.store.cache import Member

# As `Engine.levels` gives them.
Levels = Mapping[str, int]


class Heard(NamedTuple):
    entry: Entry
    check: Check | None
    before: Levels
    after: Levels


class CourseTrace(Trace):
    wordy, follows_states = False, True

    def __init__(self, view: View, member: Member, after: Position, kinds: Container[type[Event]] = ()) -> None:
        """It begins after a position. `follow` hands out what came of the events of these `kinds`."""
        super().__init__()
        self.view, self.who, self.kinds = view, member.who, kinds
        system = view.timeline.system
        self._read, self._pool_states, self._activities = view.levels, view.pool_states, set(system.activities)
        self.fold = view.timeline.fold_to(member, after)
        self.levels: list[Levels] = []
        # Each pool that they have had, as it was when last some came or went.
        self.pools: dict[str, Pool] = {}
        self.episodes: list[Episode] = []
        self._open: dict[str, Episode] = {}
        self._states: list[str] = []
        self._from_pools: list[str] = []
        self._heard: list[Heard] = []
        # The levels between two events, as against those halfway through one.
        self._settled: Levels = {}
        self.step(self.fold.reach(after), time=view.timeline.time(after))

    def follow(self, until: Position) -> Iterator[list[Heard]]:
        """Goes on to a position, a page at a time."""
        fold = self.fold
        for page in self.view.timeline.pages(self.who, fold.position, until):
            fold.run(fold.weave(page), self, self._applied)
            heard, self._heard, self.reasons, self.notices = self._heard, [], [], []
            self.asides = []
            yield heard
        fold.run(fold.settings_up_to(until), self, self._applied)
        fold.pass_time(fold.timescale.time(until), self)

    def reach(self, until: Position) -> None:
        for _ in self.follow(until):
            pass

    def term(self, label: str, value: int, *sources: int) -> None:
        pass

    def step(self, character: Character, why: str = "", time: int | None = None) -> None:
        if time is not None:
            self._settle(character, time, None)
        elif character.name:
            self.levels.append(self._read(character))

    def _applied(self, entry: Entry) -> None:
        state, before = self.fold.state, self._settled
        self._settle(state, state.time, entry.id)
        if type(entry.event) in self.kinds:
            self._heard.append(Heard(entry, self.check, before, self._settled))
        self.check = None

    def _settle(self, c: Character, time: int, event: int | None) -> None:
        if not c.name:
            return
        if (levels := self._read(c)) != self._settled:
            if len(levels) != len(self._settled) or (c.numbers and levels.keys() != self._settled.keys()):
                self.pools |= self.view.pools(c)
            self._settled, self._from_pools = levels, self._pool_states(c)
            self.levels.append(levels)
        plain = not c.retirements and self._activities.issuperset(c.marks)
        if (states := self._from_pools if plain else self._shown_states(c)) != self._states:
            self._change(states, time, event)

    def _shown_states(self, c: Character) -> list[str]:
        """The dead are in no other state, and the retired in none, or their time in it would run on for ever."""
        if self.view.has_retired(c):
            return []
        marks = [mark for mark, source in c.marks.items() if mark not in self._activities and self.view.shows(source)]
        return ["dead"] if "dead" in marks else self._from_pools + marks

    def _change(self, states: list[str], time: int, event: int | None) -> None:
        for state in self._states:
            if state not in states:
                episode = self._open.pop(state)
                episode.end, episode.ended_by = time, event
        for state in states:
            if state not in self._open:
                self._open[state] = episode = Episode(state, time, None, event, None)
                self.episodes.append(episode)
        self._states, self.pointwise = states, bool(self._from_pools)
