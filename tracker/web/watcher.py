"""One watcher asks the database for news, however many screens are waiting for some.

It has no thread. Of the requests that want news, one looks, and the others wait for what it finds. So the database is
left alone while no screen is open.
"""

import threading
import time

from tracker.campaign.api import Campaign
from tracker.errors import Unreachable
from tracker.store.seats import News

# The pause between two looks, for what other programs record. The server's own commands cut it short.
PAUSE_SECONDS = 0.04
# A page has given up on its request long before this, and the request must not keep a thread from the taps.
PATIENCE_SECONDS = 8.0


class Watcher:
    def __init__(self, campaign: Campaign) -> None:
        campaign.keep_mirror()
        self._campaign = campaign
        self.latest = News("", [])
        self._changed = threading.Condition()
        self._begun = self._ended = 0
        self._failure: Unreachable | None = None
        self._next_at, self._woken = 0.0, False

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            self._changed.notify_all()

    def look(self) -> News:
        """News that is no older than this call."""
        with self._changed:
            ended, wanted = self._ended, self._begun + 1
            while self._ended < wanted and not (self._failure and self._ended > ended):
                if self._begun > self._ended:
                    if not self._changed.wait(PATIENCE_SECONDS):
                        raise Unreachable("The campaign is slow to answer.", "The page will try again.")
                elif not self._woken and (pause := self._next_at - time.monotonic()) > 0:
                    self._changed.wait(pause)
                else:
                    self._ask()
            if self._failure:
                raise Unreachable(*self._failure.typed)
            return self.latest

    def _ask(self) -> None:
        self._begun, self._woken = self._begun + 1, False
        failure: Unreachable | None = Unreachable("The look for news failed.", "The page will try again.")
        self._changed.release()
        try:
            self.latest, failure = self._campaign.tokens.news(), None
        except Unreachable as unreachable:
            failure = unreachable
        finally:
            self._changed.acquire()
            self._ended, self._failure, self._next_at = self._begun, failure, time.monotonic() + PAUSE_SECONDS
            self._changed.notify_all()
