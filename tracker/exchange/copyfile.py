"""The players' copy as a file: JSON Lines, as docs/format.md specifies."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec import Meta, Struct, defstruct
from msgspec.structs import asdict, astuple

from tracker.campaign.api import Campaign
from tracker.errors import Refusal
from tracker.exchange import logfile
from tracker.exchange.logfile import PLAYERS_FORMAT, UNREADABLE
from tracker.history import commitments
from tracker.history.commitments import SETS, VALUES
from tracker.history.record import Seal
from tracker.store.files import local_path, new_file

VERSION = 1
# A wait can change a large party in many ways, and each is an item with a salt.
LONGEST_LINE = 10 * logfile.LONGEST_LINE
ASK_AGAIN = "Ask the GM for a new one: `export FILE --players` writes it."

# A salt of any other length could take in a part of its value.
Hex = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]


class Opened(Struct, forbid_unknown_fields=True):
    salt: Hex
    value: Any


Part = Hex | Opened | list[Hex | Opened]
Parts: Any = defstruct(
    "Parts",
    [*((name, Hex | Opened) for name in VALUES), *((name, Hex | list[Hex | Opened]) for name in SETS)],
    forbid_unknown_fields=True,
)


class CopiedEvent(Struct, forbid_unknown_fields=True):
    id: int
    origin: int
    holds: int
    parts: Hex | Parts

    @property
    def commitment(self) -> bytes:
        if isinstance(self.parts, str):
            return bytes.fromhex(self.parts)
        return commitments.of_event(map(_commitment, astuple(self.parts)))

    @property
    def opened(self) -> dict[str, Any]:
        """The values by the names of their parts. For a set, a list of them."""
        parts = {} if isinstance(self.parts, str) else asdict(self.parts)
        return {
            name: part.value if isinstance(part, Opened) else [item.value for item in part if isinstance(item, Opened)]
            for name, part in parts.items()
            if not isinstance(part, str)
        }


def _commitment(part: Part) -> bytes:
    if isinstance(part, str):
        return bytes.fromhex(part)
    if isinstance(part, list):
        return commitments.of_set(map(_commitment, part))
    return commitments.of_value(bytes.fromhex(part.salt), commitments.spell(part.value))


_decode = msgspec.json.Decoder(CopiedEvent).decode


def write(campaign: Campaign, stream: BinaryIO) -> str:
    """Returns the players' seal of what was written."""
    seal, encoder = campaign.seal(players=True), msgspec.json.Encoder()
    stream.write(encoder.encode({"format": PLAYERS_FORMAT, "version": VERSION, "seal": seal}) + b"\n")
    for page in campaign.players_copy(seal):
        stream.write(encoder.encode_lines(page))
        campaign.progress("Exporting", page[-1]["id"], Seal.parse(seal).events)
    return seal


def export(campaign: Campaign, file: str | Path, *, overwrite: bool = False) -> str:
    campaign.refuse_own_file(target := local_path(file))
    with new_file(target, overwrite) as draft, draft.open("wb") as stream:
        return write(campaign, stream)


class Reader:
    """A copy that can be read more than once, a line at a time."""

    def __init__(self, stream: BinaryIO, file: str | Path) -> None:
        self.stream, self.file = stream, file
        self._header_at, first = logfile.first_line(stream)
        # What the copy says of itself, which proves nothing about the GM.
        self.seal = self._seal(first)
        self._start = stream.tell()

    def _seal(self, first: bytes) -> Seal:
        file, header = self.file, logfile.read_header(first, self.file)
        if first.startswith(logfile.DATABASE) or header.format == logfile.FORMAT:
            raise Refusal(f"{file} is a whole campaign, secrets too, and not a players' copy.", ASK_AGAIN)
        if header.format != PLAYERS_FORMAT:
            raise Refusal(f"{file} is not a players' copy: it does not begin with the header line of one.", ASK_AGAIN)
        if header.version != VERSION:
            raise Refusal(f"{file} is in format {header.version}.", "Upgrade the program to read it.")
        try:
            return Seal.parse(header.seal)
        except Refusal:
            raise Refusal(f"{file} was edited: its header has no seal.", ASK_AGAIN) from None

    def events(self, only: Container[int] | None = None) -> Iterator[CopiedEvent]:
        self.stream.seek(self._start)
        expected = 0
        for number, line in enumerate(iter(lambda: self.stream.readline(LONGEST_LINE), b""), self._header_at + 1):
            if len(line) == LONGEST_LINE:
                raise Refusal(f"{self.file}, line {number} has over {LONGEST_LINE:,} bytes.", ASK_AGAIN)
            if line.isspace():
                continue
            expected += 1
            if only is None or expected in only:
                yield self._event(line, number, expected)

    def _event(self, line: bytes, number: int, expected: int) -> CopiedEvent:
        try:
            event = _decode(line.decode())
        except UNREADABLE as error:
            if not (line.endswith(b"\n") or isinstance(error, msgspec.ValidationError)):
                raise Refusal(f"{self.file} is cut short, in the middle of line {number}.", ASK_AGAIN) from None
            if isinstance(error, UnicodeDecodeError):
                raise Refusal(f"{self.file} is not UTF-8 text (line {number}).", ASK_AGAIN) from None
            raise Refusal(f"{self.file} was edited: line {number} is not an event ({error}).", ASK_AGAIN) from None
        if event.id != expected:
            cause = f"line {number} has #{event.id}, where #{expected} belongs"
            raise Refusal(f"{self.file} was edited: {cause}.", ASK_AGAIN)
        return event
