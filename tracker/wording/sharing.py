"""Forms to take elsewhere, in which users' text stays text: Markdown for a chat, and CSV for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from tracker.campaign.answers import Audit, Line, Replay
from tracker.rules.character import Status
from tracker.wording import runs
from tracker.wording.events import Wording
from tracker.wording.runs import Summed
from tracker.wording.sessions import replay_title, seals


def escaped(text: str) -> str:
    # A zero-width space keeps a chat from reading @everyone as a call.
    return re.sub(r"([\\`*_~|\[\]<&])", r"\\\1", text).replace("@", "@\u200b")


def _item(words: Wording, item: Line | Summed) -> str:
    if isinstance(item, Summed):
        said, details = f"`{item.tag}` {escaped(item.headline)}", item.details
    else:
        headline = escaped(words.headline(item))
        headline = f"~~{headline}~~" if item.standing in ("amended", "undone") else headline
        flags = "".join(f" *({flag})*" for flag in words.flags(item))
        said, details = f"{f'`#{item.id}` ' if item.id else ''}{headline}{flags}", words.details(item)
    return f"- {said}" + "".join(f"; {escaped(detail.text)}" for detail in details)


def markdown(words: Wording, replay: Replay, full: bool = False) -> Iterator[str]:
    def party(heading: str, statuses: Iterable[Status]) -> Iterator[str]:
        yield from ("", f"**{heading}**")
        for status in statuses:
            yield f"- **{escaped(status.name)}**: " + escaped(", ".join([words.pools(status), *words.standing(status)]))

    yield f"## {escaped(replay_title(replay))}"
    yield from party("At the start", replay.start.values())
    time = None
    for clock, items in runs.commands(words, replay.steps, full):
        if clock != time:
            yield from ("", f"**{escaped(words.when(time := clock))}**")
        yield from (_item(words, item) for item in items)
    yield from party("At the end", replay.end.values())
    if replay.added_later:
        yield from ("", "**Added later**")
        yield from (f"- `#{line.id}` {escaped(words.headline(line))}" for line in replay.added_later)
    yield from ("", seals(replay))


def _cell(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def ledger_csv(words: Wording, audits: Iterable[Audit]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["character", "pool", "event", "time", "when", "change", "value", "max", "cause"])
    for audit in audits:
        writer.writerows(
            [_cell(audit.name), r.pool, r.event, r.time, words.when(r.time), r.change, r.value, r.max, _cell(r.cause)]
            for r in audit.rows
        )
    return out.getvalue()
