"""Ways to open the two pages."""

import json
import signal
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

MARKUP = "</script><img src onerror{{7}}>"


def report(gm, page, options="", place=""):
    """Writes one, and opens it from file://."""
    said = gm(f"report page.html --force {options}")
    page.goto("about:blank")
    page.goto(Path("page.html").resolve().as_uri() + place)
    expect(page.locator("h1")).to_be_visible()
    if place.startswith(("#s", "#p", "#e")):
        expect(page.locator("main .waiting")).to_have_count(0)
    return said


def chosen(page):
    """The replay's row that is selected."""
    return page.locator("#track [aria-current]")


@contextmanager
def serving(gm, *options):
    with gm.start("--json", "serve", "--port", "0", *options) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]


def status_of(url, **request):
    try:
        return (
            urllib.request.build_opener(urllib.request.ProxyHandler({}))
            .open(urllib.request.Request(url, **request))
            .status
        )
    except urllib.error.HTTPError as error:
        return error.code
