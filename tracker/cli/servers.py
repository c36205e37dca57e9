"""The commands that run a server."""

import os
import sys
import threading

from tracker.cli.files import GM_VIEW
from tracker.cli.terminal import Terminal
from tracker.commands.context import Answer
from tracker.commands.declare import NUMBER, Topic, flag, option
from tracker.commands.interpreter import TOPICS
from tracker.commands.links import PORT, Address, link
from tracker.errors import is_url
from tracker.rules.limits import FILE_BYTES
from tracker.wording.rows import Row, row
lazy from tracker.campaign.api import Campaign

topic = Topic("Keeping and sharing")
PORT_OPTION = option("--port", "N", f"Default: {PORT}. With 0, any that is free.", NUMBER, default=PORT)
NEW_LINK = flag("--new-link", "Print a new link, and end the one that it printed before.")
EVERYWHERE = "0.0.0.0"


@topic.command(
    "serve",
    "serve\nserve --host 0.0.0.0",
    PORT_OPTION,
    option("--host", "HOST", "Default: this machine only. With 0.0.0.0, phones can come.", default="127.0.0.1"),
    GM_VIEW,
    NEW_LINK,
)
def serve(terminal: Terminal, port: int, host: str, gm: bool, new_link: bool) -> None:
    """Serve the same pages, read-only and live, until Ctrl-C."""
    terminal.outside_only("serve")
    campaign = terminal.campaign
    from tracker.web.server import watching

    server, address = watching(campaign, host, port, gm, new_link)
    terminal.progress.wanted = False
    whose = "GM's" if gm else "players'"
    said = [row(f"Serving the {whose} view, until Ctrl-C, at"), row(address, hang=None), *_choices(server.others)]
    terminal.give(Answer(lambda: {"url": address}, lambda: said))
    server.run()


@topic.command(
    "table",
    "table\ntable --host 127.0.0.1 --url https://table.example",
    PORT_OPTION,
    option("--host", "HOST", "Default: all this machine's networks, so that phones can come.", default=EVERYWHERE),
    option("--url", "URL", "The public address, behind a tunnel or a proxy.", default=""),
    NEW_LINK,
)
def table(terminal: Terminal, port: int, host: str, url: str, new_link: bool) -> None:
    """Serve the GM's screen and the players' phones, until Ctrl-C."""
    terminal.outside_only("table")
    if new_link:
        from tracker.store.seats import GM

        terminal.campaign.tokens.lasting(GM, renew=True)
    serve_table(terminal, port, host, url)


def serve_table(terminal: Terminal, port: int, host: str = EVERYWHERE, url: str = "", with_seats: bool = False) -> None:
    new, where = terminal.load(), terminal.old_or_new_location
    from tracker.web.server import Server, listen, public_url
    from tracker.web.table.app import create_app
    from tracker.web.table.host import Host

    def start(name: str, system: str, start: str) -> Campaign:
        terminal.campaign = new.create(where, name, system=system, start=start, dice=terminal.dice)
        return terminal.campaign

    def find() -> Campaign | None:
        return terminal.campaign if with_seats or is_url(where) or os.path.lexists(where) else None

    url, listener = public_url(url), listen(host, port)
    served = Host(find, start, terminal.vocabulary.listed - {one.path for t in TOPICS for one in t.commands})
    # Each open screen keeps a thread waiting. The app refuses a body that is too large with better words.
    server = Server(create_app(served), listener, threads=100, max_request_body_size=2 * FILE_BYTES)
    others = [] if url else server.others
    served.serves_at(url := url or server.url)
    terminal.progress.wanted = False
    token = served.gm.token
    said = [row("The GM's screen, until Ctrl-C. Keep this link to yourself:"), row(f"{url}#token={token}", hang=None)]
    seats = {seat.name: link(served.campaign, seat) for seat in served.campaign.seats()} if with_seats else {}
    for name, address in seats.items():
        said += [row(f"For a phone, or another tab, as {name}:"), row(address, hang=None)]
    said += _choices(others)
    terminal.give(Answer(lambda: {"url": url, "token": token, **({"seats": seats} if seats else {})}, lambda: said))
    if not terminal.json:
        _open_browser(f"{server.own_url}#token={token}")
    threading.Thread(target=served.await_campaign, daemon=True).start()
    server.run()


def _choices(others: list[Address]) -> list[Row]:
    rows = [row(f"  --host {one.ip}  ", (one.adapter, "dim"), hang=None) for one in others]
    return (
        [row("If phones cannot reach that address, start again with another of this machine's:"), *rows] if rows else []
    )


def _open_browser(address: str) -> None:
    import webbrowser

    # With no desktop, a text browser would take the terminal over.
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
