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


class Table:
    """A running `tracker table`."""

    def __init__(self, gm, port=0, *options):
        self.gm, self.process = gm, gm.start("--json", "table", "--host", "127.0.0.1", "--port", str(port), *options)
        said = json.loads(self.process.stdout.readline())
        self.url, self.token = said["url"], said["token"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        assert "Traceback" not in self.process.communicate()[1]

    def restart(self):
        self.__exit__()
        self.__init__(self.gm, self.url.split(":")[2].rstrip("/"))

    def ask(self, path, token, body=None, **headers):
        """The status and the JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}", **{k.replace("_", "-"): v for k, v in headers.items()}}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(urllib.request.Request(self.url + path, data, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)

    def run(self, line, token=None, **headers):
        return self.ask("api/command", token or self.token, {"line": line}, **headers)
