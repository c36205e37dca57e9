"""The one write path: work out what a command does, and then, unless it is a dry run, write it all.

Everything that can refuse comes before the first write.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter

from msgspec.structs import astuple

from tracker.campaign.answers import Recorded, Shift
from tracker.campaign.read.view import View
from tracker.campaign.state import projections
from tracker.campaign.write.draft import Draft, encode
from tracker.campaign.write.names import refuse_shared_names
from tracker.errors import Refusal
from tracker.history.fold import STRIDE, Fold, Page, Shared
from tracker.history.record import CAMPAIGN, END, START, Entry, Position, Record, at_slot, in_order, link
from tracker.history.refold import Orphan, Refold, Revision, Ripple
from tracker.history.told import Told, difference
from tracker.rules.character import Status
from tracker.rules.events import CampaignEvent, Retimed, RuleSet, SessionMark
from tracker.store.cache import Member


@dataclass
class _Touch:
    """What the command does to one character."""

    positions: list[Position] = field(default_factory=list)
    added: list[Record] = field(default_factory=list)
    retimed: dict[int, Entry | None] = field(default_factory=dict)
    base: Position = START
    refold: Refold | None = None


class Commit:
    def __init__(self, draft: Draft, known: list[Member]) -> None:
        """`known` are members that the caller has loaded already."""
        self.draft, self.timeline = draft, draft.timeline
        self.view = View(self.timeline)
        self.view.retimes = draft.retimes
        self.view.members = {member.who: member for member in known}
        self.view.meet(record.who for record in [*draft.records, *draft.added.values(), *draft.dropped.values()])
        # The members as they were; the view's become the members as they will be.
        self.old = dict(self.view.members)
        self.settings, self.retimes = self.timeline.settings, draft.retimes
        self.dropped = set(draft.dropped)
        self.touched: dict[int, _Touch] = defaultdict(_Touch)
        self.told = {record.id: Told() for record in draft.records}
        self.ripple = Ripple()
        self.in_the_past = self.retimes is not self.timeline.retimes or any(
            r.origin != r.id or (r.who and self.retimes.time(r) != self.timeline.clock) for r in draft.records
        )

    @property
    def shared(self) -> Shared:
        return Shared(self.timeline.system, self.settings, self.retimes.timescale)

    def work_out(self) -> Ripple:
        self._find_touched()
        self._find_retimed()
        for who, touch in self.touched.items():
            self._refold(who, touch)
        for part in astuple(self.ripple):
            part.sort(key=attrgetter("event"))
        return self.ripple

    def run(self, dry_run: bool) -> Recorded:
        draft, time_before = self.draft, self.timeline.clock
        self.work_out()
        refuse_shared_names(draft, self.old, self.view.members)
        clock = self._clock()
        changes = self._tell_the_table(clock)
        head, records = self.timeline.head, []
        for record in self.timeline.counting("Recording", draft.records):
            fields = (*record[:-2], encode(self.told[record.id]).decode())
            head = link(head, fields)
            records.append(Record._make((*fields, head)))
        lines = [self.view.full_line(record, draft.families[record.origin], self.told[record.id]) for record in records]
        if not dry_run:
            self._write(records, clock)
        return Recorded(
            events=[] if dry_run else [record.id for record in records],
            lines=lines,
            changes=changes,
            time_before=time_before,
            time=clock,
            ripple=self.ripple if self.in_the_past else None,
            notices=draft.all_notices(),
            dry_run=dry_run,
            seal="" if dry_run else self.timeline.seal,
        )

    def _find_touched(self) -> None:
        draft, rules_changed = self.draft, []
        applies: dict[int, Position] = {}
        for record in [*draft.added.values(), *draft.dropped.values()]:
            if self.retimes.is_lost(record.id) and self.timeline.retimes.is_lost(record.id):
                continue
            if record.who != CAMPAIGN:
                if record.cause and record.cause not in applies:
                    applies[record.cause] = self.timeline.applies_at(record)
                touch = self.touched[record.who]
                touch.positions.append(applies.get(record.cause) or self.retimes.position(record))
                if record.id in draft.added:
                    touch.added.append(record)
            elif record.is_a(RuleSet):
                rules_changed.append(record)
        if not rules_changed:
            return
        kept = [entry for entry in self.settings if entry.id not in draft.dropped]
        self.settings = in_order(kept + [draft.entry(rule) for rule in rules_changed if rule.id in draft.added])
        positions = list(map(self.retimes.position, rules_changed))
        self._touch_everyone(positions)

    def _find_retimed(self) -> None:
        timeline = self.timeline
        for step, shifts in self.retimes.steps[len(timeline.retimes.steps) :]:
            self.settings = in_order(map(self.retimes.applied, self.settings))
            named = timeline.log.numbered({*shifts.lengths, *(move.event for move in shifts.moves)})
            self.view.meet(record.who for record in named)
            self.old = self.view.members | self.old
            for record in named:
                if record.who:
                    self.touched[record.who].positions += [
                        timeline.retimes.position(record),
                        self.retimes.position(record),
                    ]
            for record in timeline.in_force(named):
                if record.who:
                    entry = None if self.retimes.is_lost(record.id) else self.draft.entry(record)
                    self.touched[record.who].retimed[record.id] = entry
            if stretches := self.retimes.stretches[step.origin]:
                self._touch_everyone([at_slot(slot) for one in stretches for slot in (one.start, one.end)])

    def _touch_everyone(self, positions: list[Position]) -> None:
        for member in self.timeline.cache.busy(min(positions)[0], END[0]):
            if member.who <= self.timeline.upto and (member.head.position > min(positions) or self.timeline.is_past):
                self.old[member.who] = self.view.members[member.who] = member
                self.touched[member.who].positions += positions

    def _refold(self, who: int, touch: _Touch) -> None:
        timeline, draft, member = self.timeline, self.draft, self.old.get(who)
        at_the_end = not member or (member.head.position < min(touch.positions) and not timeline.is_past)
        if not at_the_end:
            base, due = timeline.snapshot_before(who, min(touch.positions)), STRIDE
        else:
            base, due = (member.head, member.due) if member else (None, STRIDE)
        old, new = Fold(timeline.shared, base), Fold(self.shared, base, due)
        touch.base = new.position
        added = [draft.entry(record) for record in touch.added]
        numbers = {record.id for record in touch.added}
        new_now = {number for number in numbers if number in draft.events}
        revision = Revision(numbers, self.dropped, new_now, numbers & draft.judged, touch.retimed)
        added += [entry for entry in touch.retimed.values() if entry]
        refold = touch.refold = Refold(old, new, revision)
        plain = (
            at_the_end
            and not touch.retimed
            and all(record.origin > timeline.upto and not record.cause for record in touch.added)
        )
        try:
            pages = [Page(in_order(added), [])] if plain else timeline.pages(who, new.position, END, added)
            refold.run(pages, max(touch.positions))
        except Orphan as orphan:
            raise self._orphaned(who, orphan.event) from None
        if not new.state.name and (results := timeline.log.results(who, 1, timeline.upto, timeline.upto)):
            for _, _, _, number, *_ in results:
                if number not in draft.dropped:
                    raise self._orphaned(who, number)
        latest = max(
            [
                member.latest if member else 0,
                *(self.retimes.position(record)[0] for record in touch.added),
                *(move.slot[0] for move in self.retimes.moves_of.get(who, ())),
            ]
        )
        if member and refold.converged:
            self.view.members[who] = member._replace(latest=latest)
        else:
            self.view.members[who] = projections.member_of(timeline, who, new, latest)
        self.told |= refold.told
        if not plain:
            self.in_the_past = True
            refold.report(self.view.name(who), self.ripple)
        draft.notify(self.view.name(who), refold.notices)

    def _orphaned(self, who: int, number: int) -> Refusal:
        name = self.old[who].name
        if (family := self.draft.families.get(who)) and not family.holds:
            hint = "`character retire` takes them out of play, and keeps their history."
            return Refusal(f"{name}'s creation cannot be undone: #{number} needs it.", hint)
        hint = "Choose a later moment." if self.old[who].present else f"`redo {who}` brings them back."
        return Refusal(f"That would put an event of {name}'s before their creation (#{who}).", hint)

    def _clock(self) -> int:
        timeline, clock = self.timeline, self.timeline.clock
        if self.retimes is not timeline.retimes or any(
            timeline.retimes.time(r) == clock for r in self.draft.dropped.values()
        ):
            clock = timeline.with_retimes(self.retimes).read_clock(lambda record: record.id in self.dropped)
        added = (r for r in self.draft.added.values() if not r.is_a(Retimed) and not self.retimes.is_lost(r.id))
        return max([clock, *map(self.retimes.time, added)])

    def _status(self, member: Member | None, clock: int, before: bool) -> Status | None:
        if not member or not member.present:
            return None
        fold = Fold(self.timeline.shared if before else self.shared, member.head)
        fold.reach(at_slot(fold.timescale.last(clock)))
        return fold.status()

    def _tell_the_table(self, clock: int) -> list[Shift]:
        """How things stand at the clock. Whatever the events' own lines leave unsaid goes on the last of them."""
        timeline, records = self.timeline, self.draft.records
        last, closing = self.told[records[-1].id], self.draft.events[records[-1].id]
        marks_session = isinstance(closing, SessionMark) and records[-1].origin == records[-1].id
        shown = dict.fromkeys(record.who for record in records if record.who != CAMPAIGN)
        if clock != timeline.clock or self.settings is not timeline.settings or marks_session:
            for member in timeline.cache.party():
                if not member.retired:
                    self.old.setdefault(member.who, member)
                    self.view.members.setdefault(member.who, member)
                    shown[member.who] = None
        if self.in_the_past and clock != timeline.clock:
            last.clock = clock
        own_last = {record.who: self.told[record.id] for record in records}
        changes = []
        for who in {**shown, **self.touched}:
            member, refold = self.view.members[who], self.touched[who].refold if who in self.touched else None
            before, after = self._status(self.old.get(who), timeline.clock, True), self._status(member, clock, False)
            told_so_far = before
            if refold and refold.told:
                today = all(self.retimes.time(record) == timeline.clock for record in self.touched[who].added)
                if not self.in_the_past:
                    told_so_far = refold.last
                elif today and len(refold.told) == 1 and (refold.first, refold.last) == (before, after):
                    told_so_far = after
                else:
                    for told in refold.told.values():
                        told.past = True
            # A replay as played has no other way to learn the pools of someone back from retirement.
            roll_call = marks_session or (before and after and before.retired > after.retired)
            if change := difference(who, None if roll_call else told_so_far, after):
                (last if clock != timeline.clock else own_last.get(who, last)).now.append(change)
            if who in shown or before != after:
                changes.append(Shift(member.name, before, after))
            if isinstance(closing, CampaignEvent) and not self.in_the_past:
                state = Fold(self.shared, member.head).reach(timeline.now)
                self.draft.notify(member.name, timeline.system.advice(state, closing))
        return changes

    def _write(self, records: list[Record], clock: int) -> None:
        timeline = self.timeline
        timeline.log.append(records)
        for who, touch in self.touched.items():
            assert touch.refold
            if who in self.old and touch.base != self.old[who].head.position:
                timeline.cache.forget(who, touch.base, touch.refold.new.position if touch.refold.converged else END)
            timeline.cache.keep(who, touch.refold.new.snapshots)
        timeline.cache.save([self.view.members[who] for who in self.touched], self.touched.keys() & self.old.keys())
        timeline.members += len(self.touched.keys() - self.old.keys())
        timeline.upto, timeline.head, timeline.clock, timeline.settings = (
            records[-1].id,
            records[-1].hash,
            clock,
            self.settings,
        )
        if self.retimes is not timeline.retimes:
            timeline.retimes = timeline.read_retimes()
        projections.save_summary(timeline)
