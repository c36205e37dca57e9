"""The exported log: JSON Lines, as docs/format.md specifies."""

import hmac
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct

from tracker.campaign.api import Campaign
from tracker.campaign.state.timeline import Progress
from tracker.campaign.upkeep.connect import NEW_KEY
from tracker.errors import Refusal
from tracker.exchange.text import SAVE_AS_UTF8, unreadable
from tracker.history.record import Seal
from tracker.store.files import Kept, local_path, new_file

FORMAT, VERSION = "tracker-log", 3
PLAYERS_FORMAT = "tracker-players"
DATABASE = b"SQLite format"
LONGEST_LINE = 1_000_000
PAGE_BYTES = 500_000
UNREADABLE = (msgspec.DecodeError, ValueError, RecursionError)


class Header(Struct):
    format: str
    version: int
    seal: str = ""
    # Version 1 has neither.
    key: str = ""
    check: str = ""


class ExportedEvent(Struct, forbid_unknown_fields=True, gc=False):
    id: int
    command: int
    origin: int
    holds: int
    who: int
    time: int
    place: str
    cause: int
    secret: int
    recorded: int
    author: str
    note: str
    reason: str
    kind: str
    body: Raw
    told: Raw
    hash: str


_decode_lines = msgspec.json.Decoder(ExportedEvent).decode_lines
_plain_fields = attrgetter(*ExportedEvent.__struct_fields__[:14])


def write(campaign: Campaign, stream: BinaryIO) -> str:
    """Returns the seal of what was written."""
    seal, key, encoder = campaign.seal(), campaign.seal_key(), msgspec.json.Encoder()
    stream.write(encoder.encode(Header(FORMAT, VERSION, seal, key.hex(), _check(key, seal))) + b"\n")
    for page in campaign.records(seal):
        stream.write(
            encoder.encode_lines([ExportedEvent(*r[:14], Raw(r.body), Raw(r.told), r.hash.hex()) for r in page])
        )
        campaign.progress("Exporting", page[-1].id, Seal.parse(seal).events)
    return seal


def _check(key: bytes, seal: str) -> str:
    """Nothing else in an export would show that its key was damaged."""
    return hmac.digest(key, seal.encode(), "sha256")[:16].hex()


def export(campaign: Campaign, file: str | Path, *, overwrite: bool = False) -> str:
    campaign.refuse_own_file(target := local_path(file))
    with new_file(target, overwrite, secrets_of=campaign.location) as draft, draft.open("wb") as stream:
        return write(campaign, stream)


def restore(
    file: str | Path,
    where: str | Path,
    progress: Progress | None = None,
    kept: Kept | None = None,
    announce: Callable[[str], None] = lambda message: None,
) -> Campaign:
    """A new campaign from an export (`-` is standard input): streamed, checked, and all or nothing."""
    with ExitStack() as stack:
        stream = opened(file, stack)
        number, first = first_line(stream)
        header = _header(first, file)
        key = _key(header, file)
        source = None if file == "-" else local_path(file)
        made = Campaign.restore(where, _pages(stream, file, number), header.seal, progress, kept, key, source)
    if not key:
        announce(NEW_KEY)
    return made


def opened(file: str | Path, stack: ExitStack) -> BinaryIO:
    try:
        return sys.stdin.buffer if file == "-" else stack.enter_context(open(local_path(file), "rb"))
    except OSError as error:
        raise unreadable(file, error) from None


def first_line(stream: BinaryIO) -> tuple[int, bytes]:
    """The first that is not blank, with its number."""
    number, first = 1, stream.readline(LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    while first.isspace():
        number, first = number + 1, stream.readline(LONGEST_LINE)
    return number, first


def read_header(line: bytes, file: str | Path) -> Header:
    """A line that is no header gives one with no format."""
    if line.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in line[:4]:
        raise Refusal(f"{file} is not UTF-8 text.", f"{SAVE_AS_UTF8} `export FILE` writes it so.")
    try:
        return msgspec.json.decode(line, type=Header)
    except UNREADABLE:
        return Header("", 0)


def _header(line: bytes, file: str | Path) -> Header:
    if line.startswith(DATABASE):
        raise Refusal(f"{file} is a database, not an export.", "Open it with --db, or `restore` it.")
    if (header := read_header(line, file)).format == PLAYERS_FORMAT:
        raise Refusal(f"{file} is a players' copy, which lacks the secrets.", "`verify FILE --seal SEAL` checks it.")
    if header.format != FORMAT:
        hint = "`import` reads what `export` writes. For character sheets, use `character import`."
        raise Refusal(f"{file} does not begin with the header line of an exported log.", hint)
    if not 1 <= header.version <= VERSION:
        raise Refusal(f"{file} is in format {header.version}.", "Upgrade the program to read it.")
    return header


def _key(header: Header, file: str | Path) -> bytes | None:
    if header.version == 1:
        return None
    if not re.fullmatch("[0-9a-f]{64}", header.key) or _check(bytes.fromhex(header.key), header.seal) != header.check:
        raise Refusal(f"The key or the seal in the header of {file} is damaged.", "Export it again.")
    return bytes.fromhex(header.key)


def _pages(stream: BinaryIO, file: str | Path, lines_read: int) -> Iterator[list[tuple[Any, ...]]]:
    while chunk := stream.read(PAGE_BYTES):
        chunk += (end := stream.readline(LONGEST_LINE))
        if len(end) == LONGEST_LINE:
            raise Refusal(f"{file} has a line of over {LONGEST_LINE:,} bytes.", "No event is so long. Export it again.")
        try:
            page = _rows(chunk)
        except UNREADABLE:
            page = []
            for number, line in enumerate(chunk.splitlines(), lines_read + 1):
                try:
                    page += _rows(line)
                except UNREADABLE as error:
                    hint = "The file is cut short, was edited, or is not UTF-8. Export it again."
                    raise Refusal(f"{file}, line {number} is not an event ({error}).", hint) from None
        lines_read += chunk.count(b"\n")
        yield page


def _rows(lines: bytes) -> list[tuple[Any, ...]]:
    # Another JSON tool may have written the export out again, with spaces or escapes that were not hashed.
    spell = _compact if b'": ' in lines or b"\\u" in lines else str
    # SQLite's driver takes a bytearray as it is, but looks for an adapter for each bytes.
    return [
        (*_plain_fields(line), spell(line.body, "utf-8"), spell(line.told, "utf-8"), bytearray.fromhex(line.hash))
        for line in _decode_lines(lines)
    ]


def _compact(text: Raw, encoding: str) -> str:
    return msgspec.json.encode(msgspec.json.decode(text)).decode(encoding)
