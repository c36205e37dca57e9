"""A character's pools through one part of the campaign, as points for the page to draw.

The axis is elastic. Every event gets the same room, and a gap in time gets room by its logarithm, so weeks of downtime
cannot squash an evening's frights. It is measured from the left, so a new event moves none of the points before it.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from tracker.campaign.answers import Line, Replay
from tracker.rules.character import Pool
from tracker.rules.events import pool_label
from tracker.wording import pages
from tracker.wording.events import Wording, pool_value

# The room that one event gets.
ROOM = 10


class Point(NamedTuple):
    x: int
    time: int
    pools: dict[str, Pool]
    # The step of the replay that has this time, counting its start as 0.
    step: int
    # The step's event is the character's own. Otherwise the point is where time has brought them.
    own: bool


def _is_own(line: Line, who: int) -> bool:
    if line.event:
        return line.who == who
    # A secret wait changes the whole party, and a secret event only its own character.
    return len(line.now) == 1 and line.now[0][1].who == who


def _points(who: int, replay: Replay) -> list[Point]:
    start = replay.start.get(who)
    points = [Point(0, replay.session.start, start.pools, 0, False)] if start else []
    for step, (line, time, party) in enumerate(replay.steps, 1):
        if not (status := party.get(who)):
            continue
        own, pools = _is_own(line, who), status.pools
        if not points:
            points.append(Point(0, time, pools, step, False))
            continue
        last = points[-1]
        if time > last.time:
            # Others' events do not divide a stretch in which nothing happened to this character.
            quiet = len(points) > 1 and not last.own and points[-2].time < last.time
            if quiet and pools == last.pools == points[-2].pools:
                points.pop()
                last = points[-1]
            x = last.x + round(ROOM * (0.7 + math.log10(1 + (time - last.time) / 300)))
            points.append(last := Point(x, time, last.pools if own else pools, step, False))
        if own or (pools is not last.pools and pools != last.pools):
            points.append(Point(last.x + ROOM, time, pools, step, own))
    return points


def chart(words: Wording, who: int, replay: Replay) -> dict[str, Any] | None:
    if not (points := _points(who, replay)):
        return None
    barred = {name: pool for name, pool in points[-1].pools.items() if pool.max is not None}
    panels = {name: panel for name in barred if (panel := _panel(words, name, points))}
    steady = [name for name in words.in_use(barred) if name not in panels]
    gaps = ((a, b, pages.gap(b.time - a.time)) for a, b in pairwise(points) if b.time > a.time)
    return {
        "who": who,
        "width": points[-1].x + ROOM,
        "panels": panels,
        "steady": ", ".join(f"{pool_label(name)} {pool_value(barred[name])}" for name in steady),
        "times": [(0, points[0].step), *((b.x, b.step) for a, b in pairwise(points) if a.time < b.time)],
        "gaps": [((a.x + b.x) // 2, label, b.time - a.time) for a, b, label in gaps if label],
    }


def _panel(words: Wording, name: str, points: list[Point]) -> dict[str, Any] | None:
    """None for a pool that never moved. A move is its x, the value and maximum, its slope's width, and its own step."""
    points = [point for point in points if name in point.pools]
    was = points[0].pools[name]
    moves = [(points[0].x, *was, 0, 0)]
    for before, at in pairwise(points):
        if (now := at.pools[name]) != was:
            moves.append((at.x, *now, at.x - before.x if at.time > before.time else 0, at.step if at.own else 0))
            was = now
    if len(moves) == 1:
        return None
    maxima = [move[2] or 0 for move in moves]
    return {
        "moves": moves,
        "bands": {maximum: words.system.bands(name, maximum) for maximum in dict.fromkeys(maxima)},
        "summary": pages.pool_summary(name, [move[1] or 0 for move in moves], maxima),
    }
