"""The table in a real browser: a typed line to its answer, and a tap to its showing on eight phones."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from playwright.sync_api import Browser, Page, sync_playwright

from scripts.bench.timing import TRACKER, Where
from tracker import Campaign, Refusal

PHONES, TAPS = 8, 100
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# These give times on the clock that all the pages share, in milliseconds.
TYPE = """line => new Promise((done, fail) => {
    const form = document.querySelector("#typed"), start = performance.timeOrigin + performance.now();
    new MutationObserver((_, watching) => {
        if (document.body.hasAttribute("aria-busy")) return;
        watching.disconnect();
        const refused = document.querySelector("#answer.refused");
        if (refused) fail(refused.textContent);
        else done([start, performance.timeOrigin + performance.now()]);
    }).observe(document.body, { attributeFilter: ["aria-busy"] });
    form.firstElementChild.value = line;
    form.requestSubmit();
})"""
WATCH = """() => { window.shown = new Promise((done) => new MutationObserver((_, watching) => {
    watching.disconnect();
    done(performance.timeOrigin + performance.now());
}).observe(document.querySelector("[data-zone=log]"), { childList: true })); }"""
TAP = """() => {
    const start = performance.timeOrigin + performance.now();
    document.querySelector(".owed .main").click();
    return start;
}"""
LARGEST = """Math.max(...performance.getEntriesByType("resource")
    .filter((one) => one.name.includes("screen")).map((one) => one.encodedBodySize))"""


class Table:
    def __init__(self, browser: Browser, url: str, token: str) -> None:
        self.browser, self.url = browser, url
        self.gm = self.screen(token, 1280)

    def screen(self, token: str, width: int) -> Page:
        page = self.browser.new_context(viewport={"width": width, "height": 800}).new_page()
        page.goto(f"{self.url}#token={token}")
        page.locator("[data-zone=log] > *").first.wait_for()
        return page

    def type(self, line: str) -> float:
        """Seconds until the answer is on the GM's screen."""
        start, end = self.gm.evaluate(TYPE, line)
        time.sleep(0.05)  # A seat may send 20 requests a second.
        return float(end - start) / 1000

    def taps(self, campaign: Campaign) -> tuple[list[float], int]:
        """The GM calls for a roll, a player makes it, and the party has a fright, over and over.

        Gives the seconds from each tap until the last phone has changed, and the bytes of the largest update.
        """
        names = [one.name for one in campaign.status("party").characters]
        with suppress(Refusal):
            campaign.waive("party")
        phones = [self.screen(campaign.add_seat(f"Seat {n}", names[n % len(names)]).token, 390) for n in range(PHONES)]
        for page in (self.gm, *phones):
            page.evaluate("performance.clearResourceTimings(); performance.setResourceTimingBufferSize(9999)")
        times = []
        for line in [f"check {names[0]} dx --ask", "", "fright party --mod 9", "heal party 9 sp"] * (TAPS // 4):
            time.sleep(0.2)
            for phone in phones:
                phone.evaluate(WATCH)
            start = self.gm.evaluate(TYPE, line)[0] if line else phones[0].evaluate(TAP)
            times.append((max(phone.evaluate("window.shown") for phone in phones) - start) / 1000)
        return times, max(phone.evaluate(LARGEST) for phone in phones)


@contextmanager
def served(db: Where) -> Iterator[Table]:
    command = [TRACKER, "--db", str(db), "--json", "table", "--host", "127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as playwright:
        try:
            assert server.stdout
            said = json.loads(server.stdout.readline())
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            yield Table(browser, said["url"], said["token"])
        finally:
            server.kill()
