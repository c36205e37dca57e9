"""Checks a players' copy against a seal with the standard library alone, as docs/format.md describes it."""

import hashlib
import json
import sys

PARTS = ["command", "who", "time", "recorded", "author", "note", "reason", "kind", "body"]
PARTS += ["verdict", "check", "terms", "pools", "record", "inputs", "changes"]


def h(data):
    return hashlib.sha256(data).digest()[:16]


def sixteen_bytes(digits):
    if len(found := bytes.fromhex(digits)) != 16:
        raise ValueError(digits)
    return found


def commitment(part):
    if isinstance(part, str):
        return sixteen_bytes(part)
    if isinstance(part, list):
        return h(b"\1" + b"".join(map(commitment, part)))
    value = json.dumps(part["value"], ensure_ascii=False, separators=(",", ":"))
    return h(b"\0" + sixteen_bytes(part["salt"]) + value.encode())


def seals(events):
    chain = bytes(32)
    for number, event in enumerate(events, 1):
        if event["id"] != number:
            return
        parts = event["parts"]
        whole = (
            commitment(parts) if isinstance(parts, str) else h(b"\2" + b"".join(commitment(parts[p]) for p in PARTS))
        )
        numbers = "".join(f"{json.dumps(event[key])}\n" for key in ("id", "origin", "holds"))
        chain = hashlib.sha256(chain + whole + numbers.encode()).digest()
        yield f"{number}-{chain.hex()[:32]}"


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as lines:
        header = json.loads(next(lines))
        if (header["format"], header["version"]) != ("tracker-players", 1):
            sys.exit("not a players' copy")
        if sys.argv[2] not in seals(map(json.loads, lines)):
            sys.exit("the copy does not match the seal")
    print("the copy matches the seal")
