"""The notices of a command, each worded once for all the characters who share it."""

from collections.abc import Iterable

from tracker.campaign.write.draft import Draft
from tracker.history.record import Record
from tracker.rules.hints import EVENT, Command, Notice


def worded(draft: Draft, said: Iterable[tuple[Notice, str, int]], time_has_passed: bool) -> list[str]:
    """Each comes with a character's name, and their event or 0.

    If time has passed since that event, a command that is to do what the notice says must be placed right after it.
    """
    shared: dict[tuple[Notice, int], tuple[list[str], int]] = {}
    for notice, name, event in said:
        shared.setdefault((notice, event if EVENT in notice.command else 0), ([], event))[0].append(name)
    found = []
    for (notice, _), (names, event) in shared.items():
        after = ("--after", str(event)) if event and time_has_passed else ()
        secret = _as_secret(draft, draft.added[event]) if event else ()
        found.append(notice.worded(list(dict.fromkeys(names)), event, (*after, *secret)))
    return found


def _as_secret(draft: Draft, record: Record) -> Command:
    if record.audience:
        return "--private", ",".join(member.name for member in draft.timeline.cache.members(record.audience))
    return ("--secret",) if record.secret else ()
