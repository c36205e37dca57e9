"""Which checks a later correction has turned round."""

from collections import defaultdict
from collections.abc import Iterator

from tracker.campaign.answers import Line
from tracker.campaign.read.view import View
from tracker.history.record import Position, just_before
from tracker.rules.trace import Check, Trace
from tracker.store.log import PAGE


def mark(view: View, lines: list[Line]) -> None:
    """Sets `turned`. Checks that lie near each other share a fold."""
    timeline = view.timeline
    checks = {line.id: line for line in lines if line.told.check and line.standing == "in force"}
    records = timeline.log.numbered(checks)
    causes = timeline.families(timeline.log.numbered({record.cause for record in records} - {0}))
    near: dict[tuple[int, int], list[Position]] = defaultdict(list)
    for record in records:
        # A result applies where its cause stands.
        placed = causes[record.cause].current if record.cause in causes else record
        near[record.who, record.origin // PAGE].append(timeline.retimes.position(placed))
    for (who, _), positions in near.items():
        for number, now in _checks(view, who, just_before(min(positions)), max(positions)):
            if (line := checks.get(number)) and line.told.check:
                line.turned = line.told.check.success != now.success


def _checks(view: View, who: int, after: Position, until: Position) -> Iterator[tuple[int, Check]]:
    """As things stand."""
    fold = view.timeline.fold_to(view.member(who), after)
    trace = Trace()
    trace.wordy = False
    for entry in view.timeline.ahead(who, fold, until):
        fold.pass_time(fold.time(entry))
        trace.check = None
        fold.run([entry], trace)
        if trace.check:
            yield entry.id, trace.check
