"""Checks an export with the standard library alone, as docs/format.md describes it. Prints the seal."""

import hashlib
import json
import sys

FIELDS = ["id", "command", "origin", "holds", "who", "time", "place", "cause", "secret", "recorded"]
FIELDS += ["author", "note", "reason", "kind", "body", "told"]

with open(sys.argv[1], encoding="utf-8") as lines:
    header, head, count = json.loads(next(lines)), bytes(32), 0
    for count, event in enumerate(map(json.loads, lines), 1):
        for key in ("body", "told"):
            event[key] = json.dumps(event[key], ensure_ascii=False, separators=(",", ":"))
        head = hashlib.sha256(head + "".join(f"{event[key]}\n" for key in FIELDS).encode()).digest()
        if (event["id"], event["hash"]) != (count, head.hex()):
            sys.exit(f"event {count} is bad")
seal = f"{count}-{head.hex()[:32]}"
if (header["format"], header["seal"]) != ("tracker-log", seal) or header["version"] not in (1, 2, 3):
    sys.exit("the header does not match")
print(seal)
