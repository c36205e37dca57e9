"""What the page is given to show, as plain data. Every pool and sentence is worked out here or below."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from msgspec import Struct

from tracker.campaign.answers import Chapter, Chronicle, Explanation, Line, Part, Replay
from tracker.rules.character import Pool, Sheet, Status
from tracker.rules.events import pool_label
from tracker.web.chart import chart
from tracker.wording import pages
from tracker.wording.events import Detail, Wording
from tracker.wording.explanation import explain
from tracker.wording.runs import worth_reading
from tracker.wording.show_battle import whose_turn

Data = dict[str, Any]


class EventRow(Struct, omit_defaults=True, gc=False):
    """One event in words."""

    what: str
    details: list[Detail] = []
    flags: list[str] = []
    struck: bool = False
    # The characters that it concerns.
    who: list[int] = []
    # The events that its words name, and that the page may link to. Any other number is someone's text.
    cites: list[int] = []
    # The first version of the event, if this is another.
    origin: int = 0
    # For a report's search: whose own event it is, and who recorded it.
    whose: int = 0
    author: str = ""


class ReplayStep(Struct, omit_defaults=True, gc=False):
    # The event's number. A step that has none is named after the one before it, like `41.1`.
    key: str
    # A corrected replay leaves out a row that is the same as played.
    row: EventRow | None = None
    # The clock and the characters, where they differ from the step before. None is one who has left.
    when: str = ""
    party: dict[int, tuple[str, dict[str, Pool], list[str]] | None] = {}
    # It only keeps the books, like a turn in which nothing happened, and is listed only if a link leads to it.
    quiet: bool = False


def _arrows(text: str) -> str:
    return text.replace(" -> ", " → ")


def overview(words: Wording, name: str, found: Chronicle, gm: bool) -> Data:
    table = found.table
    moved: dict[str, float] = defaultdict(float)
    maxima: dict[str, set[int]] = {}
    for courses in found.courses:
        for pools in courses.values():
            for pool, (start, lowest, (_, maximum)) in pools.items():
                moved[pool] += (start - lowest) / max(maximum or 0, start, 1)
                maxima.setdefault(pool, set()).add(maximum or 0)
    charted = [pool for pool, tops in maxima.items() if any(tops)]
    return {
        "name": name,
        "gm": gm,
        "clock": words.when(table.time),
        "turn": whose_turn(table.turn) if table.turn else "",
        "events": table.as_of,
        "seal": found.seal,
        "labels": {pool: pool_label(pool) for pool in chain(maxima, *(one.pools for one in table.characters))},
        "names": found.names,
        "cards": [
            _card(words, who, status, sheet, table.rest.get(status.name, {}))
            for status, (who, sheet) in zip(table.characters, found.sheets.items(), strict=True)
        ],
        # The pools that the campaign's chart offers, and the one that it begins with.
        "charted": charted,
        "hardestHit": max(charted, key=moved.__getitem__, default=""),
        "bands": {pool: {top: words.system.bands(pool, top) for top in sorted(tops)} for pool, tops in maxima.items()},
        "parts": [
            _listed(words, part, part is found.parts[-1]) | {"courses": courses}
            for part, courses in zip(found.parts, found.courses, strict=True)
        ],
        "leftOut": [],
    }


def _card(words: Wording, who: int, status: Status, sheet: Sheet, rest: dict[str, str]) -> Data:
    return {
        "who": who,
        "name": status.name,
        "npc": status.npc,
        "pools": words.in_use(status.pools),
        "tags": words.standing(status),
        "rest": rest,
        "owes": words.owed(status),
        "derived": pages.derived(words, sheet),
    }


def _listed(words: Wording, part: Part, is_last: bool) -> Data:
    session = part.session
    return {
        "number": session.number,
        "piece": part.piece,
        "title": pages.part_title(part, is_last),
        "when": pages.part_times(words, part),
        "first": session.first,
        "last": session.last,
        "seconds": session.end - session.start,
        "gap": "" if session.number else pages.gap(session.end - session.start),
    }


def row(words: Wording, line: Line, flag: str = "") -> EventRow:
    return EventRow(
        words.headline(line),
        [Detail(_arrows(text), tone) for text, tone in words.details(line)],
        [*words.flags(line), flag] if flag else words.flags(line),
        line.standing in ("undone", "amended"),
        [who for who in dict.fromkeys([line.who, *(change.who for _, change in line.now)]) if who],
        [*line.corrections[:5], line.subject.id] if line.subject else line.corrections[:5],
        line.origin if line.origin != line.id else 0,
        line.who,
        line.author,
    )


def replays(words: Wording, chapter: Chapter) -> Data:
    then, now = ({step.line.id: step.line for step in one.steps} for one in (chapter.played, chapter.corrected))
    turned = {number: pages.turned(line, now.get(number)) for number, line in then.items()}
    played = (row(words, line, turned[line.id]) for line, _, _ in chapter.played.steps)
    corrected = (
        None if line.id and line == then.get(line.id) else row(words, line, turned.get(line.id, ""))
        for line, _, _ in chapter.corrected.steps
    )
    everyone = sorted({who for step in chapter.corrected.steps for who in step.party} | chapter.corrected.start.keys())
    return {
        "played": _steps(words, chapter.played, played),
        "corrected": _steps(words, chapter.corrected, corrected),
        "addedLater": [(line.id, words.headline(line)) for line in chapter.played.added_later],
        "charts": [drawn for who in everyone if (drawn := chart(words, who, chapter.corrected))],
    }


def _steps(words: Wording, replay: Replay, rows: Iterable[EventRow | None]) -> list[ReplayStep]:
    def face(status: Status) -> tuple[str, dict[str, Pool], list[str]]:
        return status.name, words.in_use(status.pools), words.standing(status)

    before, clock, number, since = replay.start, replay.session.start, 0, 0
    steps = [
        ReplayStep("start", EventRow("The start"), words.when(clock), {who: face(one) for who, one in before.items()})
    ]
    listed = {id(step.line) for step in worth_reading(words, replay.steps)}
    for (line, time, party), worded in zip(replay.steps, rows, strict=True):
        number, since = (line.id, 0) if line.id else (number, since + 1)
        step = ReplayStep(
            f"{number}.{since}" if since else str(number), worded, words.when(time) if time != clock else ""
        )
        step.quiet = id(line) not in listed
        if party is not before:
            step.party = {who: face(one) for who, one in party.items() if one != before.get(who)}
            step.party.update(dict.fromkeys(before.keys() - party.keys()))
        steps.append(step)
        before, clock = party, time
    return steps


def explanation(words: Wording, found: Explanation) -> Data:
    line, now = found.line, found.now
    related = [*found.corrections, *found.sources.values(), now, line.subject, *(c.subject for c in found.corrections)]
    flag = pages.turned(line, now) if now and now.id == line.id else ""
    return {
        "what": words.headline(line),
        "flags": [*words.flags(line), flag] if flag else words.flags(line),
        "sections": [(heading, _arrows("\n".join(texts))) for heading, texts in explain(words, found)],
        "cites": sorted({*line.corrections, *(other.id for other in related if other)} - {line.id}),
    }
