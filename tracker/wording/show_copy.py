"""What `verify` found in a players' copy, on the screen and as JSON."""

from collections.abc import Iterator
from itertools import groupby

from tracker.exchange.copied_session import CopiedSession
from tracker.exchange.copy_check import CheckedCopy, Revealed, Runs
from tracker.rules.words import count
from tracker.wording import as_json, show_events
from tracker.wording.events import Wording
from tracker.wording.rows import Row, row

# Past this, a list is summed up.
MOST = 12


def data(found: CheckedCopy) -> as_json.Json:
    answer = {
        "ok": True,
        "seal": found.seal,
        "checked": found.checked,
        "unchecked": found.events - found.checked,
        "withheld": found.withheld,
        "in_part": found.in_part,
        "not_in_force": found.not_in_force,
        "revealed": [one._asdict() for one in found.revealed],
    }
    if not (session := found.session):
        return answer
    words = Wording(session.system, session.calendar)
    lines = [as_json.line(words, line) | {"id": line.id} for line in session.lines if line.event or line.now]
    about = {"number": session.number, "open": session.open, "times_may_move": session.times_may_move}
    return answer | {"session": about | {"events": lines}}


def rows(found: CheckedCopy, full: bool) -> Iterator[Row]:
    yield row((f"The copy matches the seal, up to #{found.checked}.", "good"))
    yield row(f"Withheld: {_listed(found.withheld, full)}." if found.withheld else "No sealed event is withheld whole.")
    if found.in_part:
        yield row(f"Opened with some inputs withheld: {_listed(found.in_part, full)}.")
    if found.not_in_force:
        yield row(f"Amended or undone before the seal: {_listed(found.not_in_force, full)}.")
    shown = found.revealed if full else found.revealed[-MOST:]
    if earlier := len(found.revealed) - len(shown):
        yield row((f"{count(earlier, 'earlier event')} revealed too: --full lists them.", "dim"))
    yield from map(_revealed, shown)
    if found.events > found.checked:
        yield row((f"After the seal, and so unchecked: {_run(found.checked + 1, found.events)}.", "warn"))
    if found.session:
        yield from _session(found.session)


def _run(first: int, last: int) -> str:
    return f"#{first}" if first == last else f"#{first} to #{last}"


def _listed(runs: Runs, full: bool) -> str:
    shown = runs if full else runs[-MOST:]
    said = ", ".join(_run(*run) for run in shown)
    earlier = sum(last - first + 1 for first, last in runs[: len(runs) - len(shown)])
    return f"{said}, and {earlier:,} earlier (--full lists them)" if earlier else said


def _revealed(one: Revealed) -> Row:
    said = f"It was {'' if one.in_force_at_seal else 'not '}in force at the seal"
    if one.in_force != one.in_force_at_seal:
        said += f", but an unchecked event {'brings it back' if one.in_force else 'amends or undoes it'}"
    tone = "good" if one.in_force and one.in_force_at_seal else "warn"
    return row(f"#{one.event} is revealed by #{one.by}. ", (f"{said}.", tone))


def _session(session: CopiedSession) -> Iterator[Row]:
    words, time = Wording(session.system, session.calendar), -1
    if session.times_may_move:
        yield row(("The game times below follow the retimes that the copy opens. Withheld ones may move them.", "dim"))
    yield row((f"Session {session.number}, as it was sealed" + ", up to the seal" * session.open, "name"))
    for is_shown, group in groupby(session.lines, lambda line: bool(line.event or line.now)):
        lines = list(group)
        if not is_shown:
            yield row((f"{_run(lines[0].id, lines[-1].id)} withheld", "dim"))
        for line in lines if is_shown else ():
            # A correction stands at the game time of what it corrects, which would only confuse here.
            if line.time > time and line.origin == line.id and not line.told.past:
                yield row((f"-- {words.when(time := line.time)}", "dim"))
            yield from show_events.event(words, line)
