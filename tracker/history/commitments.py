"""An event's parts, their salted commitments, and the players' chain, as docs/format.md specifies them.

Players keep seals for years, so nothing here may ever come out differently for the same stored event.
"""

from collections.abc import Iterable, Mapping
from hashlib import pbkdf2_hmac, sha256
from typing import Any, NamedTuple

import msgspec

from tracker.history.record import HASHED, SPELLING, Record
from tracker.history.told import decode_told

KEY_BYTES = 32
# Of a salt, and of a commitment.
SIZE = 16
SMALLEST_SET = 16
# Each kind of hash begins with its own byte, so that none can be passed off as another.
VALUE, SET, EVENT = b"\0", b"\1", b"\2"

RESULTS = ("verdict", "check", "terms", "pools")
VALUES = ("command", "who", "time", "recorded", "author", "note", "reason", "kind", "body", *RESULTS, "record")
SETS = ("inputs", "changes")

Json = Mapping[str, Any]
spell = msgspec.json.Encoder().encode
read_object = msgspec.json.Decoder(dict[str, Any]).decode


def of_value(salt: bytes, encoded: bytes) -> bytes:
    return sha256(VALUE + salt + encoded).digest()[:SIZE]


def of_set(items: Iterable[bytes]) -> bytes:
    return sha256(SET + b"".join(items)).digest()[:SIZE]


def of_event(parts: Iterable[bytes]) -> bytes:
    return sha256(EVENT + b"".join(parts)).digest()[:SIZE]


def extended(chain: bytes, commitment: bytes, number: int, origin: int, holds: int) -> bytes:
    return sha256(b"%b%b%d\n%d\n%d\n" % (chain, commitment, number, origin, holds)).digest()


def to_the_second(recorded: int) -> int:
    return recorded - recorded % 1000


def results(told: Json) -> tuple[Any, Any, Any, Any]:
    """The verdict, the check, its terms and the pools."""
    check, terms = told.get("c"), told.get("r")
    # Releases differ in whether they store a term's defaults.
    terms = terms and [term + [None, []][len(term) - 1 :] for term in terms]
    return check and check[1], check, terms or None, told.get("p")


def inputs(body: Json) -> list[bytes]:
    return list(map(spell, body.items()))


def changes(told: Json, who: int) -> list[bytes]:
    found = [(0, key, value) for key, value in told.items() if key not in ("c", "r", "p", "now")]
    if who and not told.get("past"):
        found += [(who, key, value) for key, value in told.items() if key in ("p", "g", "l")]
    for change in told.get("now", ()):
        found += [(change.get("w", 0), key, value) for key, value in change.items() if key != "w"]
    return [spell((whose, key, item)) for whose, key, value in found for item in _items(key, value)]


def _items(key: str, value: Any) -> list[Any]:
    if key == "o":
        return [(roll, after - before) for roll, (before, after) in value.items()]
    return value if isinstance(value, list) else [value]


class Salted(NamedTuple):
    """Values as they are spelt, with their salts and commitments. A set has more commitments, which are its decoys."""

    values: list[bytes]
    salts: list[bytes]
    commitments: list[bytes]


def _salted(values: list[bytes], salts: list[bytes]) -> Salted:
    return Salted(values, salts, [*map(of_value, salts, values, strict=False), *salts[len(values) :]])


def _room(items: list[bytes]) -> int:
    return SMALLEST_SET if len(items) <= SMALLEST_SET else 1 << (len(items) - 1).bit_length()


def cut_up(key: bytes, record: Record) -> tuple[Salted, Salted, Salted]:
    """The parts that are values, then the two sets."""
    decode_told(record.told)  # What follows takes its shape for granted.
    body, told = read_object(record.body), read_object(record.told)
    stored = record.command, record.who, record.time, to_the_second(record.recorded)
    said = record.author, record.note, record.reason, record.kind, body
    values = list(map(spell, (*stored, *said, *results(told), SPELLING % record[:HASHED])))
    fields, changed = inputs(body), changes(told, record.who)
    first, second = len(values), len(values) + _room(fields)
    # With one round this is HMAC over a counter, and one call gives every salt.
    stream = pbkdf2_hmac("sha256", key, record.hash, 1, SIZE * (second + _room(changed)))
    salts = [stream[start : start + SIZE] for start in range(0, len(stream), SIZE)]
    return _salted(values, salts[:first]), _salted(fields, salts[first:second]), _salted(changed, salts[second:])


def commitment(values: Salted, *sets: Salted) -> bytes:
    return of_event([*values.commitments, *(of_set(sorted(one.commitments)) for one in sets)])


def commitment_to(key: bytes, record: Record) -> bytes:
    return commitment(*cut_up(key, record))
