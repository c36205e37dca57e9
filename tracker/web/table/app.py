"""The table's routes. Rights rest on the bearer token alone, which no other site can make a browser send."""

from contextlib import ExitStack
from typing import NoReturn, TypeVar

import msgspec
import segno
from flask import Flask, Response, abort, g, request, send_from_directory
from msgspec import Struct
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tracker.commands import forms
from tracker.commands.context import CommandContext, Misuse
from tracker.commands.interpreter import complete
from tracker.commands.links import link
from tracker.errors import Forbidden, Refusal, Unreachable, without_password
from tracker.rules import registry
from tracker.rules.events import Lasting, Waited
from tracker.rules.limits import FILE_BYTES
from tracker.store.seats import GM
from tracker.web.history import as_json, blueprint
from tracker.web.server import protect
from tracker.web.table import limits
from tracker.web.table.host import Host, asker
from tracker.web.table.screens import PAGE
from tracker.wording.explanation import explain

T = TypeVar("T")
# They hold nothing of the campaign.
OPEN = ("shell", "asset", "history.shell")
POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
# Windows' registry may have other ideas of these.
ASSETS = {"js": "text/javascript", "css": "text/css"}


class Command(Struct):
    line: str | None = None
    words: list[str] | None = None


class Beginning(Struct):
    name: str
    system: str = registry.DEFAULT
    start: str = ""


def _body[T](shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Misuse(f"The request cannot be read ({error}).", 'Send JSON, such as {"line": "status"}.') from None


def _key() -> str:
    return request.headers.get("Idempotency-Key", "")


def _gm_only() -> None:
    if g.seat.role != GM:
        raise Forbidden("That is for the GM.", "Ask them.")


def create_app(host: Host) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.after_request(protect)
    history = blueprint(lambda: host.campaign, lambda: g.seat.role == GM, lambda: host.feed.watcher.latest.head)
    app.register_blueprint(history, url_prefix="/history")
    _guard(app, host)
    _api(app, host)
    _pages(app, host)
    return app


def _token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _turn_away(host: Host) -> NoReturn:
    if host.gm.has(_token()):
        abort(401, "This link was ended, or the file now holds another campaign. Start `table` again for a new link.")
    abort(401, "This link does not work. Ask the GM for a new one.")


def _guard(app: Flask, host: Host) -> None:
    limiter = limits.Limiter()

    @app.before_request
    def admit() -> None:
        request.max_content_length = FILE_BYTES if request.endpoint == "sheet" else limits.COMMAND_BYTES
        if request.endpoint and request.endpoint not in OPEN:
            is_poll = request.endpoint == "screen" or request.blueprint == "history"
            g.seat = host.seat(_token(), is_poll) or _turn_away(host)
            g.admission = ExitStack()
            # A screen asks again whenever anyone records, which is not its own doing.
            g.admission.enter_context(limiter.admitting(g.seat.token, counts=request.endpoint != "screen"))

    @app.teardown_request
    def leave(_: BaseException | None) -> None:
        if admission := g.pop("admission", None):
            admission.close()

    @app.errorhandler(Refusal)
    def refuse(refusal: Refusal) -> Response:
        said = without_password(str(refusal.for_commands()))
        if isinstance(refusal, Forbidden | Misuse):
            return as_json({"error": said}, 403 if isinstance(refusal, Forbidden) else 400)
        if isinstance(refusal, Unreachable):
            # Its words name the database, which is the GM's business.
            return as_json({"error": said if host.gm.has(_token()) else str(refusal.for_players())}, 503)
        return as_json({"error": said}, 422)

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> Response:
        too_large = f"The request is over {request.max_content_length or 0:,} bytes. Send a smaller one."
        said = too_large if isinstance(error, RequestEntityTooLarge) else error.description
        response = as_json({"error": said}, error.code or 500)
        response.headers.update((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response


def _api(app: Flask, host: Host) -> None:
    @app.post("/api/command")
    def command() -> Response:
        given = _body(Command)
        if (line := given.words if given.line is None else given.line) is None:
            raise Misuse("The request has no line.", 'Send JSON, such as {"line": "status"}.')
        return as_json(host.command(g.seat, line, _key()))

    @app.post("/api/sheet")
    def sheet() -> Response:
        _gm_only()
        name, npc = request.args.get("name", ""), "npc" in request.args
        return as_json(host.import_sheet(g.seat, name, request.get_data(), npc, _key()))

    @app.post("/api/campaign")
    def start() -> Response:
        _gm_only()
        given = _body(Beginning)
        host.start(given.name, given.system, given.start)
        return as_json({"name": host.campaign.name})


def _pages(app: Flask, host: Host) -> None:
    @app.get("/")
    def shell() -> Response:
        page = send_from_directory(PAGE, "table.html", mimetype="text/html")
        page.headers["Content-Security-Policy"] = POLICY
        return page

    @app.get("/<name>.<any(js, css):kind>")
    def asset(name: str, kind: str) -> Response:
        return send_from_directory(PAGE, f"{name}.{kind}", mimetype=ASSETS[kind])

    @app.get("/api/screen")
    def screen() -> Response:
        if not host.has_campaign():
            return as_json({"role": GM, "systems": registry.names()})
        return as_json(host.feed.wait(g.seat.token, request.args.get("have", "")) or _turn_away(host))

    @app.get("/api/form")
    def form() -> Response:
        ctx = CommandContext(host.campaign, asker(g.seat))
        return as_json(forms.form(ctx, request.args.get("command", ""), request.args.get("who", "")))

    @app.get("/api/complete")
    def completions() -> Response:
        line = request.args.get("line", "")[: limits.COMMAND_BYTES]
        return as_json(complete(host.campaign, asker(g.seat), line)[:30])

    @app.get("/api/event/<number>")
    def event(number: str) -> Response:
        ctx = CommandContext(host.campaign, asker(g.seat))
        found, words = ctx.campaign.explain(number), ctx.words
        may_amend = g.seat.role == GM and found.line.standing == "in force"
        return as_json(
            {
                "what": words.headline(found.line),
                "standing": found.line.standing,
                "sections": explain(words, found, None),
                "disputed": any(not one.closed for one in found.disputes),
                "retime": may_amend and isinstance(found.line.event, Lasting | Waited),
                "amend": forms.amendment(ctx, found.line) if may_amend else None,
            }
        )

    @app.get("/api/seats")
    def seats() -> Response:
        _gm_only()
        campaign = host.campaign
        links = [(seat, link(campaign, seat)) for seat in campaign.seats()]
        return as_json(
            [{"name": seat.name, "plays": campaign.played_by(seat), "url": url, "qr": _qr(url)} for seat, url in links]
        )


def _qr(url: str) -> str:
    return str(segno.make_qr(url).png_data_uri(scale=6, border=3))
