"""The table with its database far away: how long a tap waits for its answer, and for the last screen to show it.

`python -m scripts.bench.distant URL` runs it alone. It records in that campaign, so give it a copy.
"""

import json
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from scripts.bench.timing import TRACKER
from scripts.bench.trips import Wire
from tracker import Campaign, Refusal

ROUND_TRIP, PHONES, ROUNDS = 0.03, 8, 5


def _ask(url: str, token: str, line: str = "") -> Any:
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": str(time.time_ns())}
    body = json.dumps({"line": line}).encode() if line else None
    with build_opener(ProxyHandler({})).open(Request(url, body, headers)) as response:
        return json.load(response)


class Screen:
    """Asks for news as a page does."""

    def __init__(self, url: str, token: str) -> None:
        self.changed = threading.Event()
        threading.Thread(target=self._follow, args=[url, token], daemon=True).start()

    def _follow(self, url: str, token: str) -> None:
        version = ""
        with suppress(OSError, HTTPException):
            while True:
                news = _ask(f"{url}api/screen?have={version}", token)
                version = news["version"]
                if news["zones"]:
                    self.changed.set()


def _settle(screens: list[Screen]) -> None:
    for screen in screens:
        if not screen.changed.wait(60):
            raise TimeoutError("A screen did not change.")
        screen.changed.clear()


def taps(db: str) -> dict[tuple[str, str], float]:
    """Median seconds, with the GM's screen and eight phones open."""
    with Campaign.open(db) as campaign:
        name = next(iter(campaign.party().values()))
        with suppress(Refusal):
            campaign.waive("party")
        seats = [campaign.add_seat(f"Far {number}", name) for number in range(PHONES)]
    command = [TRACKER, "--db", Wire(db, ROUND_TRIP).url, "--json", "table", "--host", "127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            said = json.loads(server.stdout.readline())
            url, gm, player = said["url"], said["token"], seats[0].token
            _settle(screens := [Screen(url, token) for token in (gm, *(seat.token for seat in seats))])
            lines = {
                "the GM's call": (gm, f'check "{name}" dx --ask'),
                "a player's roll": (player, f'roll "{name}"'),
                "the party's fright": (gm, "fright party --mod 9"),
                "a player's note": (player, "note onward"),
            }
            times: dict[tuple[str, str], list[float]] = {}
            for what, (token, line) in [*lines.items()] * ROUNDS:
                start = time.monotonic()
                _ask(f"{url}api/command", token, line)
                times.setdefault((what, "distant answer"), []).append(time.monotonic() - start)
                _settle(screens)
                times.setdefault((what, "distant screens"), []).append(time.monotonic() - start)
        finally:
            server.kill()
    with Campaign.open(db) as campaign:
        for seat in seats:
            campaign.remove_seat(seat.name)
    return {key: statistics.median(seconds) for key, seconds in times.items()}


if __name__ == "__main__":
    for (what, until), seconds in taps(sys.argv[1]).items():
        print(f"{what}, {until}: {seconds * 1000:,.0f} ms")
