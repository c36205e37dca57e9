"""Striking rolls off what a character owes: by a result, a waiver or death."""

from tracker.rules.character import Character, Owed
from tracker.rules.events import Killed, Settled, Waived
from tracker.rules.trace import SOURCES, Trace


def take(c: Character, result: Settled) -> Owed | None:
    """Strikes off the roll that this result is for. It has just fallen due, if at all, so it is near the end."""
    for index in range(len(c.owed) - 1, -1, -1):
        owed = c.owed[index]
        if owed.check == result.check:
            if owed.cause != result.cause or owed.last != c.time:
                return None
            owed.count -= 1
            if not owed.count:
                del c.owed[index]
            return owed
    return None


def waive(c: Character, event: Waived, number: int, trace: Trace | None) -> None:
    if trace:
        causes = [owed.cause for owed in c.owed if owed.cause and event.check in (None, owed.check)]
        if causes:
            trace.remark("owed since", *dict.fromkeys(causes[-SOURCES:]))
    c.owed = [owed for owed in c.owed if event.check not in (None, owed.check)]


def kill(c: Character, event: Killed, number: int, trace: Trace | None) -> None:
    c.die(number)
