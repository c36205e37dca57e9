"""News for the screens. A request waits until its screen would change, and then gets only the fragments that did."""

import threading
import time
from hashlib import sha256
from typing import Any

import msgspec

from tracker.campaign.api import Campaign
from tracker.store.seats import PLAYER, Seat
from tracker.web.live import remember
from tracker.web.table.screens import Scene, Screen, scene, screen
from tracker.web.watcher import Watcher

# A page takes twice this much silence for a lost connection.
HEARTBEAT_SECONDS = 2.0
VERSIONS, SEATS = 8, 64
# Seats share a scene if they are alike in being players, and in those of their characters who have had a private event.
Viewer = tuple[bool, tuple[int, ...]]


class Feed:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.watcher = Watcher(campaign)
        self._lock = threading.Lock()
        self._news = self.watcher.latest
        # For this news: each view's scene, and each token's version of its screen.
        self._scenes: dict[Viewer, Scene] = {}
        self._audience: set[int] | None = None
        self._latest: dict[str, str] = {}
        self._earlier: dict[Viewer, Scene] = {}
        self._screens: dict[str, dict[str, Screen]] = {}

    def wait(self, token: str, have: str) -> dict[str, Any] | None:
        """For a request that the watcher has just admitted. None if its link is ended meanwhile."""
        until = time.monotonic() + HEARTBEAT_SECONDS
        while seat := self.watcher.latest.holding(token):
            with self._lock:
                if (version := self._version(seat)) != have or time.monotonic() >= until:
                    kept = self._screens[token]
                    return {"role": seat.role, "version": version, "zones": _changes(kept.get(have), kept[version])}
            self.watcher.look()
        return None

    def _version(self, seat: Seat) -> str:
        """A digest of the screen alone, so that a secret event wakes no phone."""
        if (news := self.watcher.latest) != self._news:
            for viewer, seen in self._scenes.items():
                remember(self._earlier, viewer, seen, SEATS)
            self._news, self._scenes, self._latest, self._audience = news, {}, {}, None
        if seat.token not in self._latest or seat.token not in self._screens:
            drawn = screen(self._scene(seat), seat)
            # As plain text: msgspec does not encode Jinja's own kind of string.
            made = {zone: {key: str(html) for key, html in fragments.items()} for zone, fragments in drawn.items()}
            version = sha256(msgspec.json.encode(made)).hexdigest()[:20]
            remember(self._screens, seat.token, kept := self._screens.get(seat.token, {}), SEATS)
            remember(kept, version, made, VERSIONS)
            self._latest[seat.token] = version
        return self._latest[seat.token]

    def _scene(self, seat: Seat) -> Scene:
        if self._audience is None:
            self._audience = self.campaign.audience()
        players, plays = viewer = seat.role == PLAYER, tuple(sorted(self._audience.intersection(seat.plays)))
        if viewer not in self._scenes:
            # It is drawn from its key alone, so that it can hold nothing that another seat with that key may not see.
            campaign = self.campaign.seated(seat._replace(plays=plays)) if players else self.campaign
            with campaign.still():
                self._scenes[viewer] = scene(campaign, players, self._earlier.get(viewer))
        return self._scenes[viewer]


def _changes(old: Screen | None, new: Screen) -> dict[str, Any]:
    """For each zone that differs: all its keys in order, and the fragments that the page lacks."""
    changed = {}
    for zone, fragments in new.items():
        had = old[zone] if old else None
        if had is None or list(had.items()) != list(fragments.items()):
            fresh = {key: html for key, html in fragments.items() if not had or had.get(key) != html}
            changed[zone] = {"keys": list(fragments), "html": fresh}
    return changed
