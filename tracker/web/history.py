"""The routes of the live page, for any server to mount. They only read, and leave it to the server who may ask."""

from collections.abc import Callable
from functools import cache

import msgspec
from flask import Blueprint, Response, request

from tracker.campaign.api import Campaign
from tracker.errors import Refusal, Unreachable, without_password
from tracker.rules import limits
from tracker.web.live import LiveView, Missing
from tracker.web.page import template

MOST_FOUND = 6_400


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, {"Cache-Control": "no-store"}, mimetype="application/json")


def blueprint(
    campaign: Callable[[], Campaign], is_gm: Callable[[], bool], head: Callable[[], str] | None = None
) -> Blueprint:
    """`is_gm` says whose view the request in hand gets. Only `shell` is free of the campaign's data."""
    routes = Blueprint("history", __name__)

    @cache
    def view(gm: bool) -> LiveView:
        return LiveView(campaign(), gm, head)

    @routes.errorhandler(Refusal)
    def refuse(refusal: Refusal) -> Response:
        # A database's own failure names it, and may come before the asker is known.
        if isinstance(refusal, Unreachable):
            return as_json({"error": str(refusal.for_players())}, 503)
        status = 404 if isinstance(refusal, Missing) else 400 if (request.endpoint or "").endswith(".search") else 503
        return as_json({"error": without_password(str(refusal))}, status)

    @routes.get("/")
    def shell() -> str:
        return template().render(live=True, name="Campaign", party=[], blocks={})

    @routes.get("/overview")
    def overview() -> Response:
        return as_json(view(is_gm()).overview(request.args.get("have", "")))

    @routes.get("/part/<int:event>")
    def part(event: int) -> Response:
        return as_json(view(is_gm()).part(event, request.args.get("have", "")))

    @routes.get("/event/<int:event>")
    def explanation(event: int) -> Response:
        return as_json(view(is_gm()).explanation(event, request.args.get("have", "")))

    @routes.get("/search")
    def search() -> Response:
        most = limits.whole(request.args.get("most", "200"), "number of results")
        if most > MOST_FOUND:
            raise Refusal(f"A search gives at most {MOST_FOUND:,} events.", "Narrow it, or choose a character.")
        return as_json(view(is_gm()).search(request.args.get("text", ""), request.args.get("who", ""), most))

    return routes
