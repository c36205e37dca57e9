"""The page's HTML: one frame, with its style and its script, that the report and the live page share."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

TEMPLATES = Path(__file__).with_name("templates")
# They are joined in this order, and the last one starts the page.
SCRIPTS = ("dom.js", "sources.js", "charts.js", "views.js", "page.js")


@cache
def template() -> Template:
    loader = FileSystemLoader(TEMPLATES)
    environment = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    style, *scripts = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", *SCRIPTS))
    script = "\n".join(['"use strict";', *scripts])
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template("page.html", globals={"style": style, "script": script, "script_hash": digest})
