"""The page. Every number and sentence on it is worked out here; its script only chooses which to show."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tracker.campaign.answers import Replay
from tracker.campaign.api import Campaign
from tracker.rules.character import Pool, Status
from tracker.rules.events import pool_label
from tracker.web.chart import chart
from tracker.wording.events import Wording, pool_value
from tracker.wording.explanation import explain
from tracker.wording.sharing import session_title

TEMPLATES = Path(__file__).with_name("templates")
# About how many events a page goes back. The live one is drawn again at each event, so it is shorter.
REPORT_EVENTS, LIVE_EVENTS = 1_000, 250


def _percent(pool: Pool) -> int:
    return max(0, 100 * pool.now // pool.max) if pool.max else 0


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(TEMPLATES)
    environment = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.filters.update(label=pool_label, value=pool_value, percent=_percent, session_title=session_title)
    environment.globals.update(
        style=style, script=script, script_hash=b64encode(sha256(script.encode()).digest()).decode()
    )
    return environment


class _Faces:
    """Each different status is put on the page once, and the replays' steps point to them."""

    def __init__(self) -> None:
        self.statuses: list[Status] = []
        self._index: dict[tuple[Any, ...], int] = {}
        self._same: dict[int, int] = {}

    def of(self, party: dict[int, Status]) -> str:
        for status in party.values():
            if id(status) not in self._same:
                key = (status.name, *status.pools.values(), *status.states, *status.conditions)
                if key not in self._index:
                    self._index[key] = len(self.statuses)
                    self.statuses.append(status)
                self._same[id(status)] = self._index[key]
        return " ".join(str(self._same[id(status)]) for status in party.values())


def render(campaign: Campaign, session: int | None = None, gm: bool = False, live: bool = False) -> str:
    found = campaign.chronicle(session, players=not gm, events=LIVE_EVENTS if live else REPORT_EVENTS)
    words = Wording(campaign.system, campaign.calendar)
    corrected: list[Replay] = [stands for _, stands in found.replays]
    party = sorted({who for replay in corrected for who in (*replay.start, *replay.end)})
    return (
        _environment()
        .get_template("page.html")
        .render(
            name=campaign.name,
            found=found,
            words=words,
            gm=gm,
            live=live,
            session=session,
            charts=[drawn for who in party if (drawn := chart(words, who, corrected))],
            shown={replay.session.number for replay in corrected},
            faces=_Faces(),
            explain=explain,
        )
    )
