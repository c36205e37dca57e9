"""GURPS sheets from other programs, with one format a module. This one tells them apart."""

import re

from tracker.errors import Refusal
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files.entries import read_json
from tracker.systems.gurps.files.gca import read_gca5


def read(text: str, label: str) -> SheetFile | None:
    if text.lstrip().startswith("<"):
        return read_gca5(text, label)
    if re.match(r"\s*(Encoding=\S+\s+)?\[Engine\]\s+version\(", text, re.IGNORECASE):
        raise Refusal(f"{label} is a GCA4 file.", "Open it in GCA5 and save it there, or paste its stat block.")
    if re.match(r'\s*(\{|\[\s*[\[{"\]0-9])', text):
        return read_json(text, label)
    return None
