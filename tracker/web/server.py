"""The live pages. They only read."""

import ipaddress
import logging
import re
import secrets
import socket
from contextlib import suppress

from flask import Flask, Response, abort, request
from waitress.server import create_server

from tracker.campaign.api import Campaign
from tracker.errors import Refusal
from tracker.web.history import blueprint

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
    """With no token, only requests addressed to this machine are answered."""
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(blueprint(campaign, lambda: gm))

    @app.before_request
    def admit() -> None:
        if token:
            given = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.args.get("token", "")
            # The shell holds nothing of the campaign, and is asked for with no token on a reload.
            if request.endpoint != "history.shell" and not secrets.compare_digest(given.encode(), token.encode()):
                abort(403, "This page needs the whole link that `serve` printed.")
        # Another site can point its own name at this machine, but the browser then sends that name.
        elif not _is_loopback(re.sub(r":[0-9]+$", "", request.headers.get("Host", ""))):
            abort(403, "This page is served to this machine only.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    return app


class Server:
    def __init__(self, campaign: Campaign, host: str, port: int, gm: bool) -> None:
        if gm and not _is_loopback(host):
            raise Refusal("The GM's view is served to this machine only.", "Leave out --gm or --host.")
        if not 0 <= port <= 65_535:
            raise Refusal(f"There is no port {port}.", "Give one from 0 to 65535.")
        token = "" if _is_loopback(host) else secrets.token_urlsafe(16)
        campaign.rules()  # A campaign that cannot be read is refused now, not on each phone.
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host.strip("[]"), port), family=family)
        except (OSError, TypeError) as error:
            hint = "Choose another --port, or check --host."
            raise Refusal(f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}.", hint) from None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(create_app(campaign, gm, token), sockets=[listener], max_request_body_size=1_000)
        address, port = listener.getsockname()[:2]
        if ipaddress.ip_address(address).is_unspecified:
            address = socket.gethostname()
        self.link = f"http://{f'[{address}]' if ':' in address else address}:{port}/" + (
            f"?token={token}" if token else ""
        )

    def run(self) -> None:
        with suppress(KeyboardInterrupt):
            self._server.run()
