"""GURPS sheets from other programs, with one format a module. This one tells them apart."""

import re

from tracker.errors import Refusal
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files.entries import read_json


def read(text: str, label: str) -> SheetFile | None:
    if text.lstrip().startswith("<"):
        hint = "If it is an old GCS sheet, save it from GCS 4, or else type it in with `character add`."
        raise Refusal(f"{label} is XML, which holds no computed values.", hint)
    if re.match(r'\s*(\{|\[\s*[\[{"\]0-9])', text):
        return read_json(text, label)
    return None
