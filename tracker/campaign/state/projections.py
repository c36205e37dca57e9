"""Making the projections from the log, and telling whether the stored ones are still good."""

import zlib

import msgspec
from msgspec.structs import astuple

from tracker.campaign.state.timeline import Books
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.history.record import CAMPAIGN, END, START, Entry
from tracker.rules.events import CharacterAdded, RuleSet
from tracker.rules.limits import folded
from tracker.rules.registry import System
from tracker.store.cache import Member

# Raise this whenever the same log could fold to a different state, or a state is stored differently. Only a change of
# a character's own fields, or of the kinds of event, is noticed without it.
PROJECTOR = 2


class Header(msgspec.Struct):
    """The campaign's own snapshot. It stamps all the others, which are written with it."""

    projector: int
    events: int
    head: bytes
    clock: int
    members: int
    settings: list[tuple[int, str, int, int, RuleSet]]
    retimes: tuple[int, bytes]


_decode = msgspec.msgpack.Decoder(Header).decode


def projector(system: System) -> int:
    return zlib.crc32(" ".join([str(PROJECTOR), *system.state.__struct_fields__, *system.decoders]).encode())


def stored_header(books: Books) -> Header | None:
    """None if there is none that this release can use."""
    stored, members = books.cache.header()
    try:
        header = _decode(stored)
    except msgspec.DecodeError:
        return None
    return header if header.projector == projector(books.system) and header.members == members else None


def load(books: Books) -> bool:
    """Fills in the books from the projections. False if those are stale."""
    header = stored_header(books)
    if not header or header.events < books.upto:
        return False
    if (header.events, header.head) != (books.upto, books.head):
        # Rebuilding unasked would wipe out the only trace of the loss.
        hint = "Run `verify`. Restore a backup, or accept the log as it is with `rebuild`."
        raise Refusal(f"The log had {header.events:,} events, and its end has been cut or changed since.", hint)
    books.clock, books.members, books.settings = (
        header.clock,
        header.members,
        [Entry(*rule) for rule in header.settings],
    )
    if books.log.retimes.stamp != header.retimes:
        books.log.retimes = books.read_retimes()
    books.retimes = books.log.retimes
    return True


def save_header(books: Books) -> None:
    settings = [astuple(entry) for entry in books.settings]
    header = Header(
        projector(books.system), books.upto, books.head, books.clock, books.members, settings, books.retimes.stamp
    )
    books.cache.set_header(msgspec.msgpack.encode(header))


def member_of(books: Books, who: int, fold: Fold, latest: int) -> Member:
    state = fold.state
    name, npc = (state.name, state.npc) if state.name else _created_as(books, who)
    flags = int(bool(state.name)), int(npc), int(state.retired)
    former = "\n".join(dict.fromkeys(folded(name) for name, _ in state.names[:-1]))
    joined = fold.timescale.first(state.joined)[0]
    return Member(who, name, folded(name), *flags, joined, latest, *fold.snapshot(), fold.due, former)


def _created_as(books: Books, who: int) -> tuple[str, bool]:
    """A character whose creation is undone still has events to be named in."""
    event = books.event(books.record(who))
    return (event.name, event.npc) if isinstance(event, CharacterAdded) else ("?", True)


def latest_times(books: Books) -> dict[int, int]:
    """For each `who`, the latest stored second at which any of its events has ever stood."""
    latest = books.log.latest_times()
    for _, shifts in books.retimes.steps:
        for move in shifts.moves:
            latest[move.who] = max(latest[move.who], move.slot[0])
    return latest


def rebuild(books: Books) -> None:
    books.cache.clear()
    books.retimes = books.read_retimes()
    books.settings = books.read_settings()
    latest = latest_times(books)
    members, done = [], 0
    for who in sorted(latest.keys() - {CAMPAIGN}):
        fold = Fold(books.shared)
        for page in books.pages(who, START, END, quietly=True):
            for stride in fold.strides(fold.weave(page)):
                fold.run(stride)
            books.progress("Rebuilding", done := done + len(page.entries), books.upto)
        members.append(member_of(books, who, fold, latest[who]))
        books.cache.keep(who, fold.snapshots)
    books.cache.save(members)
    books.members, books.clock = len(members), books.read_clock()
    save_header(books)


def refuse_unknown_kinds(books: Books) -> None:
    for kind in books.log.kinds():
        books.system.decoders[kind]
