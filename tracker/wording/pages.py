"""The sentences that only the pages have."""

from collections.abc import Sequence

from tracker.campaign.answers import Line, Part
from tracker.rules.character import Sheet
from tracker.rules.clock import DAY, HOUR, WEEK, duration
from tracker.rules.events import pool_label
from tracker.wording.events import TURNED, Wording
from tracker.wording.sessions import session_title


def part_title(part: Part, is_last: bool) -> str:
    if part.session.number:
        title = session_title(part.session)
    elif part.follows:
        title = f"After session {part.follows}"
    else:
        title = "Outside any session" if is_last or part.piece else "Before the first session"
    return title + (f", part {part.piece}" if part.piece else "")


def part_times(words: Wording, part: Part) -> str:
    start, end = words.when(part.session.start), words.when(part.session.end)
    return start if start == end else f"{start} to {end}"


def gap(seconds: int) -> str:
    """A long wait in round figures, or nothing for one that is too short to remark on."""
    if seconds < 6 * HOUR:
        return ""
    if seconds >= 2 * WEEK and seconds % WEEK < DAY:
        return f"+{seconds // WEEK}w"
    unit = DAY if seconds >= 3 * DAY else HOUR
    return f"+{duration(seconds // unit * unit)}"


def turned(then: Line | None, now: Line | None) -> str:
    """The flag for a check that a later correction has turned round."""
    if not (then and now and then.told.check and now.told.check) or then.told.check.success == now.told.check.success:
        return ""
    return TURNED[then.told.check.success]


def derived(words: Wording, sheet: Sheet) -> list[tuple[str, str]]:
    return [(words.label(key), f"{value:g}") for key, value in sheet.derived.items() if key not in sheet.pools]


def pool_summary(pool: str, values: Sequence[int], maxima: Sequence[int]) -> str:
    lowered = f", maximum {max(maxima)} to {maxima[-1]}" if max(maxima) != maxima[-1] else ""
    return f"{pool_label(pool)} from {values[0]} to {values[-1]}, lowest {min(values)}{lowered}"


def _stretch(parts: Sequence[Part]) -> str:
    numbers = [part.session.number for part in parts if part.session.number]
    events = f"{parts[0].session.first:,} to {parts[-1].session.last:,}"
    if not numbers:
        return f"Events {events}"
    which = f"session {numbers[0]}" if numbers[0] == numbers[-1] else f"sessions {numbers[0]} to {numbers[-1]}"
    return f"Events {events} ({which})"


def did_not_fit(parts: Sequence[Part], megabytes: float, session: int | None, gm: bool) -> str:
    options = f"{f' --session {session}' if session else ''} --until {parts[-1].session.last}{' --gm' * gm}"
    return f"{_stretch(parts)} are left out, to keep the file within {megabytes:g} MB. `report FILE{options}` has them."


def came_later(parts: Sequence[Part], gm: bool) -> str:
    return f"{_stretch(parts)} are left out, as asked. `report FILE{' --gm' * gm}` has the latest."


def only_session(number: int, gm: bool) -> str:
    return f"All but session {number} is left out, as asked. `report FILE{' --gm' * gm}` has the whole campaign."
