"""Making the projections from the log, and telling whether the stored ones are still good."""

import zlib
from functools import lru_cache, partial

import msgspec
from msgspec.structs import replace

from tracker.campaign.state.timeline import Timeline
from tracker.errors import Refusal
from tracker.history.fold import Fold, Snapshot
from tracker.history.record import END, START, Entry
from tracker.rules.clock import Anchor
from tracker.rules.engine import Engine
from tracker.rules.events import CharacterAdded
from tracker.rules.limits import folded
from tracker.rules.turns import FIGHTING, waits_for_a_turn
from tracker.store.cache import Member
from tracker.store.cores import spread

# Raise this whenever the same log could fold to a different state, or a state is stored differently. Only a change of
# a character's own fields, or of the kinds of event, is noticed without it.
PROJECTOR = 6
PILES = 16


class Summary(msgspec.Struct):
    """The campaign's own snapshot. It stamps all the others, which are written with it."""

    projector: int
    events: int
    head: bytes
    clock: int
    members: int
    # Each as an entry, with its event's kind and body.
    settings: list[tuple[int, str, int, int, str, str]]
    retimes: tuple[int, bytes]
    calendar: Anchor | None


_decode = msgspec.msgpack.Decoder(Summary).decode


@lru_cache(maxsize=16)
def projector(system: Engine) -> int:
    kinds = (cls.stored_as() for cls in system.events if not cls.scripted)
    return zlib.crc32(" ".join([str(PROJECTOR), *system.game.state.__struct_fields__, *kinds]).encode())


def stored_summary(timeline: Timeline) -> Summary | None:
    """None if there is none that this release can use."""
    stored, members = timeline.cache.summary()
    try:
        summary = _decode(stored)
    except msgspec.DecodeError:
        return None
    return summary if summary.projector == projector(timeline.system) and summary.members == members else None


def load(bare: Timeline) -> Timeline | None:
    """The timeline with its clock, calendar, house rules and retimes, from the projections. None if those are stale."""
    summary, log = stored_summary(bare), bare.log
    if not summary or summary.events < bare.upto:
        return None
    if (summary.events, summary.head) != (bare.upto, bare.head):
        # Rebuilding unasked would wipe out the only trace of the loss.
        hint = "Run `verify`. Restore a backup, or accept the log as it is with `rebuild`."
        raise Refusal(f"The log had {summary.events:,} events, and its end has been cut or changed since.", hint)
    if log.retimes.stamp != summary.retimes:
        log.retimes = bare.read_retimes()
    decoders = bare.system.decoders
    settings = [Entry(*row[:4], decoders[row[4]](row[5])) for row in summary.settings]
    if summary.calendar:
        bare = replace(bare, calendar=bare.calendar.anchored(summary.calendar))
    timeline = replace(bare, clock=summary.clock, members=summary.members, retimes=log.retimes)
    return timeline.with_settings(settings) if settings else timeline


def from_the_log(bare: Timeline) -> Timeline:
    """The timeline with its calendar, house rules and retimes, trusting no projection. Its clock needs the roster."""
    timeline = replace(bare, retimes=bare.read_retimes())
    return replace(timeline.with_settings(timeline.read_settings()), calendar=timeline.read_calendar())


def summary_of(timeline: Timeline) -> Summary:
    settings = [
        (*entry.position, entry.origin, entry.id, entry.event.stored_as(), msgspec.json.encode(entry.event).decode())
        for entry in timeline.settings
    ]
    counts = timeline.upto, timeline.head, timeline.clock, timeline.members
    return Summary(projector(timeline.system), *counts, settings, timeline.retimes.stamp, timeline.calendar.anchor)


def save_summary(timeline: Timeline) -> None:
    timeline.cache.set_summary(msgspec.msgpack.encode(summary_of(timeline)))


def member_of(timeline: Timeline, who: int, fold: Fold, latest: int) -> Member:
    state = fold.state
    name, npc = (state.name, state.npc) if state.name else _created_as(timeline, who)
    flags = int(bool(state.name)), int(npc), int(state.retired)
    former = "\n".join(dict.fromkeys(folded(name) for name, _ in state.names[:-1]))
    fighting = int((FIGHTING in state.marks or waits_for_a_turn(state)) and not state.retired)
    joined = fold.timescale.first(state.joined)[0]
    return Member(
        who,
        name,
        folded(name),
        *flags,
        joined,
        latest,
        *fold.snapshot(),
        fold.due,
        former,
        "\n".join(state.groups),
        fighting,
    )


def _created_as(timeline: Timeline, who: int) -> tuple[str, bool]:
    """A character whose creation is undone still has events to be named in."""
    event = timeline.event(timeline.record(who))
    return (event.name, event.npc) if isinstance(event, CharacterAdded) else ("?", True)


def latest_time(timeline: Timeline, who: int) -> int:
    """The latest stored second at which any of a character's events has ever stood."""
    return max(timeline.log.latest_time(who, timeline.upto), timeline.retimes.latest_moves.get(who, 0))


def piles(everyone: list[int]) -> list[list[int]]:
    """Dealt out like cards, so that the party, who came first and have most of the events, are in different piles."""
    return [everyone[start::PILES] for start in range(min(PILES, len(everyone)))]


def _fold_afresh(timeline: Timeline, pile: list[int]) -> tuple[int, list[tuple[Member, list[Snapshot]]]]:
    """How many events they have, and each one's member and snapshots."""
    events, made = 0, []
    with timeline.log.db.transaction(write=False):
        for who in pile:
            fold = Fold(timeline.shared)
            for page in timeline.pages(who, START, END, quietly=True):
                for stride in fold.strides(fold.weave(page)):
                    fold.run(stride)
                events += len(page.entries)
            made.append((member_of(timeline, who, fold, latest_time(timeline, who)), fold.snapshots))
    return events, made


def rebuild(bare: Timeline) -> Timeline:
    timeline, log, cache = from_the_log(bare), bare.log, bare.cache
    done, made = 0, []
    for events, some in spread(log.db, partial(_fold_afresh, timeline), piles(log.everyone()), bare.upto):
        made += some
        timeline.progress("Rebuilding", done := done + events, timeline.upto)
    made.sort()
    cache.clear()
    cache.keep({member.who: snapshots for member, snapshots in made})
    cache.save([member for member, _ in made])
    save_summary(timeline := replace(timeline, members=len(made), clock=timeline.read_clock()))
    return timeline


def refuse_unknown_kinds(timeline: Timeline) -> None:
    for kind in timeline.log.kinds():
        timeline.system.decoders[kind]
