"""Listening for browsers, and the app of `serve`, which only reads."""

import ipaddress
import logging
import re
import secrets
import socket
from contextlib import suppress

from flask import Flask, Response, abort, request
from waitress.server import create_server

from tracker.campaign.api import Campaign
from tracker.commands.links import Address, own_addresses
from tracker.errors import Refusal
from tracker.store.seats import GM_WATCHER, WATCHER, new_token
from tracker.web.history import blueprint
from tracker.web.watcher import Watcher

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def create_app(campaign: Campaign, gm: bool, token: str) -> Flask:
    """Rights rest on the token alone. Behind a proxy, every request seems to come from this machine."""
    app = Flask(__name__, static_folder=None)
    watcher = Watcher(campaign)
    app.register_blueprint(blueprint(lambda: campaign, lambda: gm, lambda: watcher.look().head))

    @app.before_request
    def admit() -> None:
        given = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.args.get("token", "")
        # The shell holds nothing of the campaign, and is asked for with no token on a reload.
        if request.endpoint != "history.shell" and not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "This page needs the whole link that `serve` printed.")

    app.after_request(protect)
    return app


def protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise Refusal(f"There is no port {port}.", "Give one from 0 to 65535.")
    try:
        return socket.create_server((host.strip("[]"), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        hint = "Choose another --port, or check --host."
        raise Refusal(f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}.", hint) from None


def public_url(typed: str) -> str:
    if typed and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", typed, re.IGNORECASE):
        raise Refusal(f"{typed[:80]!r} is not an address for the table.", "Give one such as https://table.example.")
    return typed and f"{typed.removesuffix('/')}/"


class Server:
    def __init__(self, app: Flask, listener: socket.socket, threads: int, max_request_body_size: int) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app, sockets=[listener], threads=threads, connection_limit=400, max_request_body_size=max_request_body_size
        )
        address, port = listener.getsockname()[:2]
        anywhere, host = ipaddress.ip_address(address).is_unspecified, f"[{address}]" if ":" in address else address
        # As other machines reach it, and as this one does.
        outside = host
        # The addresses that it also answers at, in case the one in its link is not the one that phones can reach.
        self.others: list[Address] = []
        if anywhere and ":" in address:
            outside = socket.gethostname()
        elif anywhere:
            (outside, _), *self.others = own_addresses()
        self.url = f"http://{outside}:{port}/"
        self.own_url = f"http://{'localhost' if anywhere else host}:{port}/"

    def run(self) -> None:
        with suppress(KeyboardInterrupt):
            self._server.run()


def watching(campaign: Campaign, host: str, port: int, gm: bool, new_link: bool = False) -> tuple[Server, str]:
    """The server of `serve`, and its link."""
    if gm and not _is_loopback(host):
        raise Refusal("The GM's view is served to this machine only.", "Leave out --gm or --host.")
    campaign.rules()  # A campaign that cannot be read is refused now, not on each phone.
    listener = listen(host, port)
    role = GM_WATCHER if gm else WATCHER
    if new_link:
        campaign.tokens.lasting(role, renew=True)
    try:
        token = campaign.tokens.lasting(role).token
    except Refusal:
        token = new_token()  # A read-only file cannot keep one, and is still worth showing.
    server = Server(create_app(campaign, gm, token), listener, threads=16, max_request_body_size=1_000)
    return server, f"{server.url}?token={token}"
