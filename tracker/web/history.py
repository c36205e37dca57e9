"""The routes of the live page, for any server to mount. They only read, and leave it to the server who may ask."""

import threading
from collections.abc import Callable

from flask import Blueprint, Response, request

from tracker.campaign.api import Campaign
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.web.page import render


def blueprint(campaign: Campaign, is_gm: Callable[[], bool]) -> Blueprint:
    """`is_gm` says whose view the request in hand gets."""
    routes = Blueprint("history", __name__)
    drawing = threading.Lock()
    drawn: dict[tuple[str, int | None, bool], str] = {}

    @routes.errorhandler(Refusal)
    def refuse(refusal: Refusal) -> Response:
        return Response(str(refusal), 404 if "session" in request.args else 503, mimetype="text/plain")

    @routes.get("/")
    def page() -> str:
        session = limits.whole(request.args["session"], "session") if "session" in request.args else None
        # Every phone at the table asks for the same page at the same moment.
        with drawing:
            if (key := (campaign.seal(), session, gm := is_gm())) not in drawn:
                drawn.clear()
                drawn[key] = render(campaign, session, gm, live=True)
            return drawn[key]

    @routes.get("/seal")
    def seal() -> Response:
        return Response(campaign.seal(players=not is_gm()), mimetype="text/plain")

    return routes
