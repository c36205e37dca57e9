"""Checking a players' copy against a seal. It needs no campaign, and no game's rules."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from msgspec import Struct

from tracker.campaign.state.connection import no_progress
from tracker.campaign.state.timeline import LARGEST_PAGE, Progress
from tracker.errors import Refusal
from tracker.exchange import logfile
from tracker.exchange.copied_session import CopiedSession, Index
from tracker.exchange.copyfile import ASK_AGAIN, CopiedEvent, Reader
from tracker.history import commitments
from tracker.history.record import NO_HASH, Seal

# Runs of event numbers, each as its first and last.
Runs = list[tuple[int, int]]
# With these parts, all that an event was recorded with is proved.
WHOLE = {"who", "kind", "body"}


class Revealed(NamedTuple):
    """A sealed event that a later amendment repeats unchanged, which is how one is revealed."""

    event: int
    by: int
    in_force_at_seal: bool
    # By the whole copy, so this rests on unchecked events if any came after the seal.
    in_force: bool


class CheckedCopy(Struct):
    seal: str
    # The seal vouches for the events up to `checked`, and for none after it.
    checked: int
    events: int
    withheld: Runs
    # Opened, but without their whole bodies.
    in_part: Runs
    # Opened, but amended or undone by the time of the seal.
    not_in_force: Runs
    revealed: list[Revealed]
    session: CopiedSession | None


def check(file: str | Path, seal: str, session: int | None = None, progress: Progress = no_progress) -> CheckedCopy:
    """Refuses a copy that does not match. `-` is standard input."""
    kept = Seal.parse(seal)
    with ExitStack() as stack:
        reader = Reader(_seekable(logfile.opened(file, stack), stack), file)
        index = Index(kept.events)
        withheld, in_part = _check_chain(reader, kept, index, progress)
        corrected = {record.id for records in index.corrected.values() for record in records if record.is_version}
        said = {e.id: _gist(e.id, opened) for e in reader.events(corrected) if "who" in (opened := e.opened)}
        revealed = sorted(one for origin in index.corrected for one in _revealed(index, origin, said))
        shown = None if session is None else index.session(reader, session)
    stale = _not_in_force(index, said)
    return CheckedCopy(str(kept), kept.events, reader.seal.events, withheld, in_part, stale, revealed, shown)


def _seekable(stream: BinaryIO, stack: ExitStack) -> BinaryIO:
    """Which events need a second look is known only at the end, so a pipe is kept in a file."""
    if stream.seekable():
        return stream
    shutil.copyfileobj(stream, kept := stack.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
    kept.seek(0)
    return kept


def _check_chain(reader: Reader, kept: Seal, index: Index, progress: Progress) -> tuple[Runs, Runs]:
    file, chain, count, reached = reader.file, NO_HASH, 0, None
    withheld: Runs = []
    in_part: Runs = []
    for count, event in enumerate(reader.events(), 1):
        chain, opened = _extended(chain, event, file), event.opened
        if not index.add(event, opened):
            raise Refusal(f"{file} was edited: #{count} does not fit the events before it.", ASK_AGAIN)
        if count <= kept.events and not opened.keys() >= WHOLE:
            _extend(in_part if "who" in opened else withheld, count)
        if count == kept.events:
            reached = Seal.of(count, chain)
        if not count % LARGEST_PAGE:
            progress("Checking the copy", count, reader.seal.events)
    if count < reader.seal.events:
        raise Refusal(f"{file} is cut short: it has {count:,} of {reader.seal.events:,} events.", ASK_AGAIN)
    if Seal.of(count, chain) != reader.seal:
        raise Refusal(f"{file} was edited: it does not match the seal in its own header.", ASK_AGAIN)
    if not reached:
        raise Refusal(f"{file} ends at #{count}, and the seal is a later one, of #{kept.events}.", ASK_AGAIN)
    if reached != kept:
        cause = "the log was rewritten, or the seal is mistyped or is not a players' seal of this campaign"
        hint = "Check the seal. Only the GM can check one from release 1.0.0."
        raise Refusal(f"Up to #{kept.events}, {file} is not what was sealed: {cause}.", hint)
    return withheld, in_part


def _extended(chain: bytes, event: CopiedEvent, file: str | Path) -> bytes:
    try:
        return commitments.extended(chain, event.commitment, event.id, event.origin, event.holds)
    except RecursionError:
        raise Refusal(f"{file} was edited: #{event.id} is nested too deeply.", ASK_AGAIN) from None


def _gist(number: int, opened: Mapping[str, Any]) -> bytes:
    """The same only for two versions that can be seen to say the same."""
    said = [opened.get(name) for name in ("who", "time", "note", "kind", "body")]
    return commitments.spell(said if opened.keys() >= WHOLE else number)


def _revealed(index: Index, origin: int, said: Mapping[int, bytes]) -> Iterable[Revealed]:
    now, then = index.family(origin, whole_copy=True), index.family(origin)
    alike: dict[bytes, list[int]] = {}
    for number in now.versions:
        if number in said:
            alike.setdefault(said[number], []).append(number)
    for first, *repeats in alike.values():
        if repeats and first <= index.sealed:
            yield Revealed(first, repeats[-1], then.holds in (first, *repeats), now.holds in (first, *repeats))


def _not_in_force(index: Index, said: Mapping[int, bytes]) -> Runs:
    """A version that the one in force only repeats still counts."""
    runs: Runs = []
    families = (index.family(origin) for origin in index.corrected if origin <= index.sealed)
    for number in sorted(n for f in families for n in f.versions if n in said and said[n] != said.get(f.holds)):
        _extend(runs, number)
    return runs


def _extend(runs: Runs, number: int) -> None:
    first = runs.pop()[0] if runs and runs[-1][1] == number - 1 else number
    runs.append((first, number))
