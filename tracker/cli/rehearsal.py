"""The answers of a script that was rolled back, less the seals and numbers of the events that went with it.

A dry run really records each line, so that the next can build on it. Any command may then have shown what it saw.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import to_builtins

from tracker.wording.rows import Row

SEAL = re.compile(r"\b([0-9]+)-[0-9a-f]{32}\b")
# A number as it is shown, as a hint would have it typed, and in a ledger's CSV, where the game time follows it.
NUMBER = re.compile(
    r"(#|`(?:amend|explain|redo|retime|undo) |--after |,(?=[0-9]+,[0-9]+,[^,]*[0-9]{2}:[0-9]{2}))([0-9]{1,8})\b"
)
# The keys of the JSON under which a number is an event's.
NUMBERED = {"id", "event", "events", "command", "corrects", "corrections", "dispute", "sources", "first", "last"}


def rows(shown: Iterable[Row], gone: range) -> Iterator[Row]:
    for one in shown:
        if not any(_seals(text, gone) for text, _ in one.spans):
            yield Row(tuple((_masked(text, gone), tone) for text, tone in one.spans), one.hang)


def result(data: dict[str, Any], gone: range) -> dict[str, Any]:
    return {**_cleared(to_builtins(data), "", gone), "dry_run": True}


def _seals(text: str, gone: range) -> bool:
    return any(int(found[1]) in gone for found in SEAL.finditer(text))


def _masked(text: str, gone: range) -> str:
    return NUMBER.sub(lambda found: f"{found[1]}?" if int(found[2]) in gone else found[0], text)


def _cleared(value: Any, key: str, gone: range) -> Any:
    if key == "commands" and isinstance(value, list | tuple):
        # A hint's command that names such an event could not be run.
        typed = (f"`{' '.join(words)}`" if isinstance(words, list | tuple) else "" for words in value)
        value = [one for one, text in zip(value, typed, strict=True) if _masked(text, gone) == text]
    if isinstance(value, dict):
        return {name: _cleared(item, name, gone) for name, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_cleared(item, key, gone) for item in value]
        return [item for item in items if item is not None] if key in NUMBERED else items
    if isinstance(value, str):
        lines = [_masked(line, gone) for line in value.split("\n") if not _seals(line, gone)]
        return "\n".join(lines) if lines else None
    return None if key in NUMBERED and isinstance(value, int) and value in gone else value
