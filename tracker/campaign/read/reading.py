"""The commands that read. `players=True` gives the players' view."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from tracker.campaign.answers import Audit, Chronicle, Explanation, Line, Replay, Session, Table
from tracker.campaign.read import replaying, sessions
from tracker.campaign.read.chronicle import chronicle
from tracker.campaign.read.players import PlayersView
from tracker.campaign.read.search import LogFilter
from tracker.campaign.read.view import View
from tracker.campaign.read.who import Chooser, Who
from tracker.campaign.state.connection import Base, decoding
from tracker.campaign.state.timeline import Timeline, no_such_event
from tracker.campaign.write.draft import Id, event_number
from tracker.campaign.write.recurring import recent_threats
from tracker.errors import Refusal
from tracker.history.ledger import Ledger
from tracker.history.record import START, Record
from tracker.rules.character import Sheet
from tracker.rules.events import RuleSet
from tracker.rules.system import Odds


def _view(timeline: Timeline, players: bool) -> View:
    return PlayersView(timeline) if players else View(timeline)


def _as_of(timeline: Timeline, typed: Id | datetime) -> Timeline:
    if isinstance(typed, int) or (isinstance(typed, str) and re.fullmatch(r"\s*#?[0-9]+\s*", typed)):
        return timeline.as_of(timeline.log.command(timeline.record(event_number(typed)).command, timeline.upto)[-1].id)
    if (number := timeline.log.last_recorded_by(_real_moment(typed))) is None:
        raise Refusal(f"Nothing had been recorded by {typed}.", "`explain 1` shows when the campaign began.")
    return timeline.as_of(number)


def _real_moment(typed: str | datetime) -> int:
    """Milliseconds. A time with no zone is local; a date alone means its end, and a second all of that second."""
    try:
        moment = typed if isinstance(typed, datetime) else datetime.fromisoformat(typed.strip().replace(" UTC", "Z"))
        if isinstance(typed, str) and not moment.microsecond:
            moment += (timedelta(seconds=1) if ":" in typed else timedelta(days=1)) - timedelta(milliseconds=1)
        if not moment.tzinfo and not 1970 < moment.year < 3000:
            # Windows knows no local time for these years. Nothing is recorded near them, so any zone will do.
            moment = moment.replace(tzinfo=UTC)
        return (moment.astimezone(UTC) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)
    except (ValueError, OverflowError):
        hint = 'Give an event\'s number, or a real time like "2027-01-31 21:30". For a game time, use --at.'
        raise Refusal(f"{str(typed)[:40]!r} is not an event or a real date and time.", hint) from None


class Reading(Base):
    def status(
        self,
        who: Who | None = None,
        *,
        exclude: Who = (),
        at: str | int | None = None,
        as_of: Id | datetime | None = None,
        players: bool = False,
    ) -> Table:
        with self._timeline() as timeline:
            view = _view(timeline, players)
            if as_of is not None:
                view = view.looking_at(_as_of(timeline, as_of))
            return self._table(view, who, exclude, at, players)

    def _table(self, view: View, who: Who | None, exclude: Who, at: str | int | None, players: bool) -> Table:
        timeline = view.timeline
        time = timeline.clock if at is None else self.calendar.parse(at, timeline.clock)
        # Leaving the dead out of a group could give a secret death away.
        chooser = Chooser(view, timeline.at(time), with_dead=players, looking_back=True)
        chosen = (
            chooser.without(chooser.in_play(npcs=not players), exclude) if who is None else chooser.choose(who, exclude)
        )
        table = Table(time, [], {}, timeline.upto)
        for _, state in chosen:
            table.characters.append(status := self.system.status(state))
            if any(pool.now != (pool.max or 0) for pool in status.pools.values()):
                table.rest[status.name] = self.system.rest_needed(state)
        return table

    def sheets(self, who: Who, *, exclude: Who = ()) -> list[Sheet]:
        with self._timeline() as timeline:
            return [self.system.sheet(one.state) for one in Chooser(View(timeline), timeline.now).choose(who, exclude)]

    def initiative(self, who: Who = "all", *, exclude: Who = ()) -> list[tuple[str, float]]:
        """Names and scores, the first to act first."""
        with self._timeline() as timeline:
            states = [one.state for one in Chooser(View(timeline), timeline.now).choose(who, exclude)]
        states.sort(key=self.system.initiative, reverse=True)
        return [(state.name, self.system.initiative(state)[0]) for state in states]

    def odds(self, who: Who, threat: str = "", *, exclude: Who = (), **circumstances: int | bool) -> list[Odds]:
        """The exact chance of each outcome of a Fright Check. It takes what `fright` takes, less the roll."""
        if "fright" not in self.system.kinds:
            raise Refusal(f"`odds` is not a command of the {self.system.name} system.", "It has no Fright Checks.")
        event = self.system.event("fright", {"threat": threat, **circumstances, "roll": 3})
        with self._timeline() as timeline:
            return [
                self.system.odds(one.state, event) for one in Chooser(View(timeline), timeline.now).choose(who, exclude)
            ]

    def rules(self) -> dict[str, str]:
        """The house rules as they stand."""
        with self._timeline() as timeline:
            changed = {e.event.name: e.event.value for e in timeline.settings if isinstance(e.event, RuleSet)}
        return {name: values[0] for name, values in self.system.settings.items()} | changed

    def names(self) -> list[str]:
        """Of the characters in play."""
        with self._timeline() as timeline:
            return [member.name for member in timeline.cache.in_play(timeline.now)]

    def threats(self) -> list[str]:
        """The recent ones, latest first."""
        with self._timeline() as timeline:
            return recent_threats(timeline)

    def sessions(self, *, players: bool = False) -> list[Session]:
        with self._timeline() as timeline:
            known = sessions.Sessions(_view(timeline, players))
            return known.some(1, len(known))

    def log(
        self,
        *,
        who: Who | None = None,
        session: int | None = None,
        kind: str | None = None,
        search: str | None = None,
        limit: int | None = None,
        players: bool = False,
    ) -> Iterator[Line]:
        """Oldest first; with a `limit`, the latest so many. No lock is held while the caller has a line."""
        if limit is not None and limit < 1:
            raise Refusal(f"The limit is {limit}.", "Give 1 or more.")
        with self._timeline() as timeline:
            view = _view(timeline, players)
            stretch = None if session is None else sessions.Sessions(view).get(session)
            wanted = LogFilter(view, who, kind, search)
        first, last = (stretch.first, stretch.last) if stretch else (1, timeline.upto)
        if limit is None:
            return self._lines(wanted, timeline.log.pages(first, last, size=100), first, last)
        lines = self._lines(
            wanted, timeline.log.pages(first, last, newest_first=True, size=min(limit, 500)), last, first
        )
        return reversed([line for _, line in zip(range(limit), lines, strict=False)])

    def _lines(self, wanted: LogFilter, pages: Iterator[list[Record]], start: int, end: int) -> Iterator[Line]:
        for page in pages:
            with self._db.transaction(write=False), decoding():
                lines = wanted.view.lines(wanted.records(page))
            found = [line for line in lines if line and line.event and wanted.passes(line)]
            if not found:
                self.progress("Searching", abs(page[-1].id - start), abs(end - start))
            yield from found

    def audit(
        self,
        who: Who,
        pool: str | None = None,
        *,
        session: int | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        players: bool = False,
    ) -> Audit:
        """Each pool's rows add up to its value. When narrowed, the first is the value brought forward."""
        if pool:
            self.system.known("pool", pool := pool.lower(), self.system.pool_names)
        with self._timeline() as timeline:
            view = _view(timeline, players)
            member = Chooser(view, timeline.now).one(who).member
            after, end = START, timeline.now
            if session is not None:
                after, end = sessions.span(timeline, sessions.Sessions(view).get(session))
            if since is not None:
                after = max(after, timeline.at(self.calendar.parse(since, timeline.clock) - 1))
            if until is not None:
                end = min(end, timeline.at(self.calendar.parse(until, timeline.clock)))
            if end <= after:
                raise Refusal(
                    "That stretch of time is empty.", "--from must come before --to, and both in the session."
                )
            fold = timeline.fold_to(member, after)
            fold.reach(after)
            ledger = Ledger(
                fold,
                (pool,) if pool else self.system.pool_names,
                timeline.time(after) + (after == timeline.at(timeline.time(after))),
            )
            for page in timeline.pages(member.who, fold.position, end):
                ledger.post(fold.weave(page))
            ledger.close(end)
            return Audit(view.name(member.who), ledger.wanted, view.rows(ledger.rows))

    def explain(self, event: Id, *, players: bool = False) -> Explanation:
        with self._timeline() as timeline:
            number = event_number(event)
            found = replaying.explanations(_view(timeline, players), [timeline.record(number)], {})
        if number not in found:
            raise no_such_event(number)
        return found[number]

    def replay(self, session: int | None = None, *, corrected: bool = False, players: bool = False) -> Replay:
        with self._timeline() as timeline:
            view = _view(timeline, players)
            stretch = sessions.Sessions(view).get(session)
            replay = replaying.corrected if corrected else replaying.as_played
            return replay(view, stretch, sessions.span(timeline, stretch))

    def chronicle(self, session: int | None = None, *, players: bool = True, events: int = 1_500) -> Chronicle:
        """All that the pages show: one session, or the latest ones, up to about so many `events`."""
        with self._timeline() as timeline:
            view = _view(timeline, players)
            return chronicle(view, self._table(view, None, (), None, players), session, events)
