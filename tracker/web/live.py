"""One view's data for the live page. It is worked out once for each state of the log, however many phones ask."""

import threading
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import msgspec

from tracker.campaign.answers import Chronicle
from tracker.campaign.api import Campaign
from tracker.errors import Refusal, Unreachable
from tracker.web import data
from tracker.web.changes import change
from tracker.wording.events import Wording

# So many resources are remembered, each in so many versions. A page that holds an older one is sent the whole.
RESOURCES, VERSIONS = 16, 8


class Missing(Refusal):
    """What the page asked for is not there, or not in this view."""


class Resource:
    def __init__(self) -> None:
        # The chain's seal when it was last worked out. It never leaves the server.
        self.as_of = ""
        # By a digest of what the view shows and nothing else, the latest last.
        self.versions: dict[str, Any] = {}


class LiveView:
    def __init__(self, campaign: Campaign, gm: bool, head: Callable[[], str] | None = None) -> None:
        """`head` gives the log's seal. A server has that from its watcher."""
        self.campaign, self.gm, self._head = campaign, gm, head or campaign.seal
        self._lock = threading.Lock()
        self._resources: dict[str, Resource] = {}
        self._chronicle: Chronicle | None = None
        self._as_of = ""

    def overview(self, have: str) -> data.Data:
        def work_out(found: Chronicle) -> data.Data:
            return data.overview(self._words(), self.campaign.name, found, self.gm)

        return self._answer("overview", have, work_out)

    def part(self, event: int, have: str) -> data.Data:
        """The part that has an event."""

        def work_out(found: Chronicle) -> data.Data:
            for part in found.parts:
                if part.session.first <= event <= part.session.last:
                    chapter = self.campaign.chapter(part, found.table.as_of, players=not self.gm, explained=False)
                    return data.replays(self._words(), chapter)
            raise Missing(f"There is no event #{event}.", "`log` lists the events.")

        return self._answer(f"part {event}", have, work_out)

    def explanation(self, event: int, have: str) -> data.Data:
        def work_out(_: Chronicle) -> data.Data:
            try:
                return data.explanation(self._words(), self.campaign.explain(event, players=not self.gm))
            except Unreachable:
                raise
            except Refusal as refusal:
                raise Missing(refusal.message, refusal.hint) from None

        return self._answer(f"event {event}", have, work_out)

    def search(self, text: str, who: str, most: int) -> list[data.ReplayStep]:
        """The latest first."""
        words = self._words()
        lines = self.campaign.log(search=text, who=who or None, limit=most, players=not self.gm)
        return [data.ReplayStep(str(line.id), data.row(words, line)) for line in lines][::-1]

    def _words(self) -> Wording:
        return Wording(self.campaign.system, self.campaign.calendar)

    def _answer(self, name: str, have: str, work_out: Callable[[Chronicle], data.Data]) -> data.Data:
        seal = self._head()
        with self._lock:
            if seal != self._as_of or not self._chronicle:
                self._chronicle = self.campaign.chronicle(players=not self.gm, earlier=self._chronicle)
                self._as_of = seal
            resource = self._resources.get(name) or Resource()
            if resource.as_of != seal:
                encoded = msgspec.json.encode(work_out(self._chronicle))
                remember(resource.versions, sha256(encoded).hexdigest()[:20], msgspec.json.decode(encoded), VERSIONS)
                resource.as_of = seal
            remember(self._resources, name, resource, RESOURCES)
            version, value = next(reversed(resource.versions.items()))
            held = resource.versions.get(have)
        return {"version": version} if have == version else {"version": version, "change": change(held, value)}


def remember[K](kept: dict[K, Any], key: K, value: Any, most: int) -> None:
    """Keeps it as the latest, and forgets the earliest if there are too many."""
    kept.pop(key, None)
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
