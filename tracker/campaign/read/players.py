"""The players' view: the one filter, applied to the data before anything is worded.

Everything here is built up from what is allowed, and nothing is made by taking parts out of the GM's view. So a new
field, state or kind of event stays hidden until someone lets it through: an event by listing its `public` fields, and a
state by being among the system's `from_pools` or by coming from an event that the players may see.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from tracker.campaign.answers import Line
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.view import NEAREST, Tag, View, name_pattern
from tracker.campaign.state.timeline import Timeline
from tracker.history.commitments import to_the_second
from tracker.history.family import Family
from tracker.history.fold import Fold, Page
from tracker.history.ledger import LedgerRow
from tracker.history.record import START, Entry, Position, Record, in_order
from tracker.history.told import Audience, Change, Told, decode_told
from tracker.rules.character import Character, Condition, Pool, Secrets, Sheet, Status
from tracker.rules.events import CharacterAdded, Event, PoolSet, Renamed, SessionMark, SheetEdited, Switch
from tracker.rules.limits import folded
from tracker.rules.trace import Check
from tracker.store.cache import Member


class PlayersView(View):
    for_players = True

    def __init__(self, timeline: Timeline, plays: Audience = ()) -> None:
        """A seat's view is given the characters that it `plays`. With none, it is the view that all players share."""
        super().__init__(timeline)
        self.plays, self.secrecy = plays, Secrecy(timeline, plays)
        # It decides only which lines are marked as private, never which are shown.
        self._shared = Secrecy(timeline)
        self._names: dict[int, str] = {}
        self._seen: dict[int, bool] = {}

    def seal(self, number: int | None = None) -> str:
        """The log's own hashes have no salt, so a guess at a secret could be tested against one."""
        return self.timeline.sealer.seal(number or self.timeline.upto)

    def is_secret(self, number: int) -> bool:
        return self.secrecy.hides(number)

    def is_private(self, number: int) -> bool:
        return not self.secrecy.hides(number) and self.secrecy.confided and self._shared.hides(number)

    def shows(self, origin: int) -> bool:
        return not self.secrecy.hides_event(origin, self.timeline.upto)

    # Characters.

    def expect(self, members: list[Member]) -> None:
        party = [member.who for member in members if not member.npc and member.who <= self.secrecy.timeline.upto]
        self.meet(party)
        self.secrecy.learn(party)

    def sees(self, member: Member) -> bool:
        if member.npc and member.present:
            return False
        if member.who not in self._seen:
            self._seen[member.who] = not self.secrecy.hides_event(member.who)
        return self._seen[member.who]

    def knows_sheet(self, who: int) -> bool:
        return not self.secrecy.hides_sheet(who)

    def name(self, who: int) -> str:
        if who and who not in self._names:
            names = self.timeline.system.thaw(self.member(who).state).names
            source = next((source for _, source in reversed(names) if not self.secrecy.hides_event(source)), who)
            event = self.timeline.event(self.secrecy.family(source).current)
            assert isinstance(event, CharacterAdded | Renamed)
            self._names[who] = event.name
        return self._names.get(who, "")

    def known_as(self, member: Member, shown: Character) -> Member:
        return member._replace(name=shown.name, folded=folded(shown.name), former="", in_groups="")

    def named(self, pattern: str) -> list[Member]:
        fits, party = name_pattern(pattern), self.timeline.cache.party()
        self.members |= {member.who: member for member in party}
        self.secrecy.learn(member.who for member in party)
        seen = ((member, self.name(member.who)) for member in party if self.sees(member))
        return [
            member._replace(
                name=name, folded=folded(name), retired=self.has_retired(self.timeline.system.thaw(member.state))
            )
            for member, name in seen
            if fits(folded(name))
        ]

    def has_retired(self, state: Character) -> bool:
        return next((retired for retired, source in reversed(state.retirements) if self.shows(source)), False)

    def state(self, who: int, state: Character) -> Character:
        """A copy that keeps the pools and the sheet, and of all else only what open events gave."""
        shown: Character = self.timeline.system.copy(state)
        self.secrecy.learn([*state.marks.values(), *(n for owed in state.owed for n in owed.sources)])
        if state.name:
            shown.name = next((name for name, source in reversed(state.names) if self.shows(source)), self.name(who))
        shown.npc, shown.retired = False, self.has_retired(state)
        shown.conditions = {key: held for key, held in state.conditions.items() if self._shows_condition(held)}
        shown.marks = {mark: source for mark, source in state.marks.items() if self.shows(source)}
        shown.owed = [owed for owed in shown.owed if all(map(self.shows, owed.sources))]
        shown.groups = {name: source for name, source in state.groups.items() if self.shows(source)}
        shown.lists = [(change, source) for change, source in shown.lists if self.shows(source)]
        shown.in_turns = state.in_turns if self.shows(state.in_turns) else 0
        self.timeline.system.veil(shown, self.shows)
        return shown

    def _shows_condition(self, held: Condition) -> bool:
        return all(map(self.shows, (held.source, *held.drew)))

    def _hidden(self, secrets: Secrets) -> set[str]:
        """Their tags."""
        hidden = {tag for tag, sources in secrets.items() if any(self.secrecy.hides_tag(tag, n) for n in sources)}
        return hidden | self.timeline.system.secret_tags

    def pools(self, state: Character) -> dict[str, Pool]:
        return self._open_pools(super().pools(state), self.timeline.system.secrets(state))

    def _open_pools(self, pools: dict[str, Pool], secrets: Secrets) -> dict[str, Pool]:
        if not (hidden := self._hidden(secrets)):
            return pools
        return {
            name: Pool(pool.now, None) if f"max:{name}" in hidden else pool
            for name, pool in pools.items()
            if f"pool:{name}" not in hidden
        }

    def levels(self, state: Character) -> dict[str, int]:
        levels = super().levels(state)
        hidden = self._hidden(self.timeline.system.secrets(state)) if state.numbers else None
        return {name: level for name, level in levels.items() if f"pool:{name}" not in hidden} if hidden else levels

    def pool_states(self, state: Character) -> list[str]:
        return self._from_pools(super().pool_states(state), self.timeline.system.secrets(state))

    def unseen_retirees(self, at: Position) -> dict[int, Status]:
        timeline = self.timeline
        party = (m for m in timeline.cache.party() if timeline.system.thaw(m.state).retirements and self.sees(m))
        states = {member.who: timeline.state(member, at) for member in party}
        return {who: timeline.system.status(s) for who, s in states.items() if s.retired and not self.has_retired(s)}

    def sheet(self, who: int, shown: Character) -> Sheet:
        """After a secret edit, it is made afresh from the open ones, and given the true pools."""
        timeline, system = self.timeline, self.timeline.system
        if not timeline.log.secrets(who, system.versions(SheetEdited.kind), 1):
            return system.sheet(shown)
        edits = timeline.in_force(timeline.log.uncaused_after(who, START, SheetEdited.kind))
        records = [timeline.family(who).current, *(edit for edit in edits if not self.is_secret(edit.id))]
        fold = Fold(timeline.shared)
        entries = (replace(e, event=e.event.for_players()) for e in map(timeline.entry, records))
        fold.run(fold.weave(Page(in_order(entries), []), timeline.now))
        known, pools = fold.state, system.pools(shown)
        for name, pool in pools.items():
            if pool.max is not None:
                system.rules[PoolSet](known, PoolSet(name, pool.now), 0, None)
        known.name, known.npc, known.conditions, known.marks = shown.name, False, shown.conditions, shown.marks
        system.veil(known, self.shows)
        return replace(system.sheet(known), pools=pools, states=system.status(shown).states)

    def open_tags(self, state: Character) -> set[Tag]:
        tags = {("state", mark) for mark, source in state.marks.items() if self.shows(source)}
        return tags | {("condition", held.name) for held in state.conditions.values() if self._shows_condition(held)}

    def glance(self, who: int, status: Status, open_tags: Collection[Tag] = ()) -> Status:
        from_pools, hidden = self._from_pools(status.states, status.secrets), self._hidden(status.secrets)
        states = [state for state in status.states if state in from_pools or ("state", state) in open_tags]
        conditions = [name for name in status.conditions if ("condition", name) in open_tags]
        pools = self._open_pools(status.pools, status.secrets)
        return Status(
            self.name(who),
            False,
            False,
            pools,
            _less(states, "state", hidden),
            _less(conditions, "condition", hidden),
            {},
        )

    def _from_pools(self, states: list[str], secrets: Secrets) -> list[str]:
        from_pools = self.timeline.system.from_pools
        return _less([s for s in states if s in from_pools or f"state:{s}" in secrets], "state", self._hidden(secrets))

    def _open_moves(self, change: Change) -> dict[str, tuple[Pool | None, Pool | None]]:
        if not self._hidden(change.secrets):
            return change.pools
        before, after = (
            self._open_pools(
                {name: pool for name, pair in change.pools.items() if (pool := pair[side])}, change.secrets
            )
            for side in (0, 1)
        )
        return {
            name: (before.get(name), after.get(name)) for name in change.pools if before.get(name) != after.get(name)
        }

    def _pools_only(self, who: int, change: Change) -> Change:
        gained, lost = (self._from_pools(states, change.secrets) for states in (change.gained, change.lost))
        pools = self._open_moves(change)
        return Change(who, pools, gained, lost, stays=change.stays and bool(pools))

    # Ledgers and lines.

    def rows(self, rows: list[LedgerRow]) -> list[LedgerRow]:
        self.secrecy.learn(row.event for row in rows if row.event)
        return list(map(self._row, rows))

    def _row(self, row: LedgerRow) -> LedgerRow:
        number, cause = row.event, row.cause
        if number:
            version = self.secrecy.family(number).versions[number]
            if shown := None if self.is_secret(number) else self._event(version):
                cause = cause.replace(self.timeline.event(version).words(), shown.words())
            else:
                number, cause = None, ""
        elif row.condition and self.secrecy.hides_part(row.condition):
            cause = ""
        return LedgerRow(row.pool, number, row.time, row.change, row.value, row.max, cause)

    def events(self, who: int, entries: list[Entry]) -> list[Event | None]:
        doubtful = self.secrecy.doubtful(who, entries)

        def looked_up(number: int) -> Event | None:
            return None if self.is_secret(number) else self._event(self.secrecy.family(number).versions[number])

        return [
            looked_up(e.id) if e.id in doubtful or e.event.veiled() is not e.event else e.event.for_players()
            for e in entries
        ]

    def families(self, records: list[Record]) -> Mapping[int, Family]:
        known = self.secrecy.families(records)
        self.secrecy.learn(record.who for record in records)
        if self.secrecy.confided:
            self._shared.families(records)
        return known if self.timeline.upto == self.secrecy.timeline.upto else super().families(records)

    def event_forms(self, event: Event) -> list[Event]:
        veiled = event.veiled()
        return [form for one in ([event] if veiled is event else [event, veiled]) if (form := one.for_players())]

    def line_forms(self, line: Line) -> list[Line]:
        changes = self._open_changes(line.told)
        tolds = [self._told(line.told, changes, draws_on_secret) for draws_on_secret in (False, True)]
        events = self.event_forms(line.event) if line.event else []
        now = [(self.name(change.who), change) for change in changes]
        return [Line(time=line.time, event=event, told=told, now=now) for event in events for told in tolds]

    def _open_changes(self, told: Told) -> list[Change]:
        changes = (self._pools_only(change.who, change) for change in told.now if self.sees(self.member(change.who)))
        return [change for change in changes if change]

    def line(self, record: Record, family: Family, told: Told) -> Line | None:
        changes = self._open_changes(told)
        event = self.timeline.event(record)
        draws_on_secret = self._draws_on_secret(record, told)
        if self.is_secret(record.id) or (draws_on_secret and event.ending):
            if isinstance(event, SessionMark):
                return None  # Its roll call is no change.
            if record.who and self.sees(self.member(record.who)) and not told.past:
                changes[:0] = filter(None, [self._pools_only(record.who, told)])
            named = [(self.name(change.who), change) for change in changes]
            return Line(time=self.timeline.retimes.time(record), told=Told(now=changes), now=named) if changes else None
        line = self._open_line(record, family, self._told(told, changes, draws_on_secret), draws_on_secret)
        subject = event.event if isinstance(event, Switch) else family.replaces.get(record.id)
        if subject and not self.is_secret(subject):
            line.subject = self._open_line(family.versions[subject], family, Told())
        if record.is_version and len(family.records) > 1:
            line.corrections = [
                other.id for other in family.around(record.id, 0, NEAREST) if not self.is_secret(other.id)
            ]
        if record.reason and not self.secrecy.hides_reason(record):
            line.reason = record.reason
        return line

    def _event(self, record: Record, draws_on_secret: bool = False) -> Event | None:
        event = self.timeline.event(record)
        if (veiled := event.veiled()) is not event and (
            draws_on_secret or self._draws_on_secret(record, decode_told(record.told))
        ):
            event = veiled
        return event.for_players()

    def _open_line(self, record: Record, family: Family, told: Told, draws_on_secret: bool = False) -> Line:
        return Line(
            id=record.id,
            command=record.command,
            origin=record.origin,
            who=record.who,
            name=self.name(record.who),
            time=self.timeline.retimes.time(record),
            event=self._event(record, draws_on_secret),
            told=told,
            now=[(self.name(change.who), change) for change in told.now],
            note="" if record.note and self.secrecy.hides_note(record) else record.note,
            author=record.author,
            # The milliseconds would help a guess against a seal that was given out by release 1.0.0.
            recorded=to_the_second(record.recorded),
            private=self.is_private(record.id),
            standing=family.standing(record.id),
            retimed=self._retimed(record),
        )

    def _told(self, told: Told, changes: list[Change], draws_on_secret: bool) -> Told:
        """An open event may show what it gave. What it ended or settled may have come from a secret."""
        hidden, pools = self._hidden(told.secrets), self._open_moves(told)
        return Told(
            pools=pools,
            stays=told.stays and bool(pools),
            gained=_less(told.gained, "state", hidden),
            lost=self._from_pools(told.lost, told.secrets),
            put_on=_less(told.put_on, "condition", hidden),
            owed={
                check: (0, after - before)
                for check, (before, after) in told.owed.items()
                if after > before and not draws_on_secret
            },
            # With one term left out, the target would give it away.
            check=told.check and (Check(None, told.check.verdict, 0) if draws_on_secret else told.check),
            reasons=[] if draws_on_secret else told.reasons,
            asides=[] if draws_on_secret else told.asides,
            best=told.best,
            bonus=0 if draws_on_secret else told.bonus,
            idle=told.idle,
            past=told.past,
            now=changes,
            clock=told.clock,
        )

    def _draws_on_secret(self, record: Record, told: Told) -> bool:
        if not (reasons := told.reasons + told.asides) or self.is_secret(record.id):
            return False
        secrecy, timeline = self.secrecy, self.timeline
        sources = [source for reason in reasons for source in reason.sources]
        if any(map(secrecy.hides_part, sources)):
            return True
        if not any(reason.value is not None for reason in reasons):
            # A new name is told with the one before it, which may be the first.
            return record.is_a(Renamed) and secrecy.hides_part(record.who)
        # A 0 stands for events too many to be named.
        unnamed = 0 in sources and timeline.log.secrets(
            record.who, timeline.system.versions(timeline.event(record).kind), 1
        )
        return bool(unnamed) or secrecy.may_show_in_arithmetic(record)


def _less(names: list[str], kind: str, hidden: set[str]) -> list[str]:
    return [name for name in names if f"{kind}:{name}" not in hidden] if hidden else names
