"""A character's pools over game time, as shapes for the page to draw.

The axis is elastic. Every event gets the same room, and a gap in time gets room by its logarithm, so weeks of downtime
cannot squash an evening's frights. Across is in percent, and down in pixels.
"""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

from tracker.campaign.answers import Line, Replay
from tracker.rules.character import Status
from tracker.rules.clock import HOUR, duration
from tracker.rules.events import pool_label
from tracker.wording.events import Wording, pool_value

PIXELS_A_STEP = 8
# The widths that labels are spaced for, and the room that one needs.
WIDE, NARROW, LABEL = 860, 280, 125


class Point(NamedTuple):
    x: float
    time: int
    status: Status
    # The character's own event, if one led here.
    line: Line | None


class Mark(NamedTuple):
    x: float
    y: float
    text: str
    event: int = 0
    # A falling value for a dot; too crowded for a phone for a label.
    flag: bool = False


class Panel(NamedTuple):
    label: str
    height: int
    summary: str
    value: str
    maximum: str
    lost: str
    bands: list[tuple[str, Mark]]
    ticks: list[Mark]
    dots: list[Mark]


class Chart(NamedTuple):
    name: str
    width: int
    panels: list[Panel]
    # The pools that never moved.
    steady: list[str]
    events: list[Mark]
    times: list[Mark]
    gaps: list[Mark]
    sessions: list[Mark]


def _points(who: int, replays: list[Replay]) -> tuple[list[Point], list[tuple[float, int]]]:
    points: list[Point] = []
    starts = []
    for replay in replays:
        if not points and who in replay.start:
            points.append(Point(0, replay.session.start, replay.start[who], None))
        if replay.session.number:
            starts.append((points[-1].x if points else 0, replay.session.number))
        for line, time, party in replay.steps:
            if not (status := party.get(who)):
                continue
            own = line if line.who == who else None
            if not points:
                points.append(Point(0, time, status, own))
                continue
            last = points[-1]
            if time > last.time:
                # Others' events do not divide a stretch in which nothing happened to this character.
                if (
                    len(points) > 1
                    and not last.line
                    and points[-2].time < last.time
                    and status.pools == last.status.pools == points[-2].status.pools
                ):
                    points.pop()
                    last = points[-1]
                x = last.x + 0.7 + math.log10(1 + (time - last.time) / 300)
                points.append(last := Point(x, time, last.status if own else status, None))
            if own or status.pools != last.status.pools:
                points.append(Point(last.x + 1, time, status, own))
    return points, starts


def chart(words: Wording, who: int, replays: list[Replay]) -> Chart | None:
    points, starts = _points(who, replays)
    if not points:
        return None
    points.append(points[-1]._replace(x=points[-1].x + 1, line=None))
    steps = points[-1].x
    points = [point._replace(x=round(100 * point.x / steps, 2)) for point in points]
    now, width = points[-1].status, round(steps * PIXELS_A_STEP)
    barred = [name for name, pool in now.pools.items() if pool.max is not None]
    moving = [name for name in barred if any(point.status.pools[name] != now.pools[name] for point in points)]
    gaps = [
        Mark((a.x + b.x) / 2, 0, f"+{duration((b.time - a.time) // HOUR * HOUR)}")
        for a, b in pairwise(points)
        if b.time - a.time >= 6 * HOUR
    ]
    times = [Mark(b.x, 0, words.when(b.time)) for a, b in pairwise([None, *points]) if b and (not a or a.time < b.time)]
    return Chart(
        now.name,
        width,
        [_panel(words, name, points) for name in moving],
        [f"{pool_label(name)} {pool_value(now.pools[name])}" for name in barred if name not in moving],
        [Mark(p.x, 0, _caption(words, p.line), p.line.id) for p in points if p.line],
        _spaced(times, width, max([LABEL, *(7 * len(one.text) for one in times)]), 1),
        _spaced(gaps, width, LABEL // 2, 0),
        _spaced([Mark(round(100 * x / steps, 2), 0, f"Session {number}") for x, number in starts], width, 70, 0.5),
    )


def _caption(words: Wording, line: Line) -> str:
    return f"#{line.id} {words.headline(line)}"


def _spaced(labels: list[Mark], width: int, room: int, overhang: float) -> list[Mark]:
    """Those that fit side by side. `overhang` is how much of its room a label needs before the right edge."""
    wide, narrow = (100 * room / max(width, least) for least in (WIDE, NARROW))
    kept: list[Mark] = []
    last_narrow = -math.inf
    for label in labels:
        if (not kept or label.x - kept[-1].x >= wide) and label.x + overhang * wide <= 100:
            fits = label.x - last_narrow >= narrow and label.x + overhang * narrow <= 100
            last_narrow = label.x if fits else last_narrow
            kept.append(label._replace(flag=not fits))
    return kept


def _panel(words: Wording, name: str, points: list[Point]) -> Panel:
    values = [point.status.pools[name].now for point in points]
    maxima = [point.status.pools[name].max or 0 for point in points]
    top, bottom = max(maxima), min(0, *values) - 1
    height = max(84, min(170, 9 * (top - bottom)))

    def y(value: float) -> float:
        return round(8 + (height - 12) * (top - value) / (top - bottom), 1)

    def path(levels: list[float] | list[int], sloped: bool = False) -> str:
        """Recovery is a slope, and an event a step."""
        moves = [f"M0 {y(levels[0])}"]
        for index in range(1, len(points)):
            if levels[index] != levels[index - 1]:
                before, at = points[index - 1], points[index]
                slope = sloped and at.time > before.time
                moves.append(f"H{before.x}L{at.x} {y(levels[index])}" if slope else f"H{at.x}V{y(levels[index])}")
        return "".join(moves) + "H100"

    # A band's edge runs half a point above its highest value, so that a value is plainly in it or out of it.
    bands = []
    for index, band in enumerate(words.system.bands(name, maxima[0])):
        edges = [words.system.bands(name, maximum)[index].top + 0.5 for maximum in maxima]
        bands.append((f"{path(edges)}V{height}H0Z", Mark(0, y(edges[0]), band.label)))
    dots = [
        Mark(
            at.x, y(now.now), f"{_caption(words, at.line)}: {pool_label(name)} {pool_value(now)}", at.line.id, now < was
        )
        for before, at in pairwise(points)
        if at.line and (now := at.status.pools[name]) != (was := before.status.pools[name])
    ]
    ticks = [top, 0] + [min(values)] * (y(min(values)) - y(0) > 14)
    lowered = f", maximum {top} to {maxima[-1]}" if top != maxima[-1] else ""
    return Panel(
        pool_label(name),
        height,
        f"{pool_label(name)} from {values[0]} to {values[-1]}, lowest {min(values)}{lowered}",
        path(values, sloped=True),
        path(maxima),
        f"{path(maxima)}V{height}H0Z{path(list(accumulate(maxima, max)))}V{height}H0Z",
        bands,
        [Mark(0, y(tick), str(tick)) for tick in ticks],
        dots,
    )
