"""GURPS sheets from other programs, with one format a module. This one tells them apart."""

import re
from typing import Any

import msgspec

from tracker.errors import Refusal
from tracker.rules.sheets import Imported, SheetFile
from tracker.systems.gurps.files.foundry import read_foundry
from tracker.systems.gurps.files.gcs import read_gcs
from tracker.systems.gurps.files.reading import SheetReading

READS = "`character import` reads GCS sheets, Foundry actors and CSV."


def read(text: str, label: str) -> SheetFile | None:
    if text.lstrip().startswith("<"):
        hint = "If it is an old GCS sheet, save it from GCS 4, or else type it in with `character add`."
        raise Refusal(f"{label} is XML, which holds no computed values.", hint)
    if not re.match(r'\s*(\{|\[\s*[\[{"\]0-9])', text):
        return None
    try:
        reading = _read_json(msgspec.json.decode(text))
    except Refusal as refusal:
        raise refusal.within(label) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(
            f"{label} is damaged, or is not a character sheet: {error}.", "Save or export it again."
        ) from None
    return SheetFile(
        [Imported(reading.name.strip(), False, reading.sheet, reading.pools, label, tuple(reading.remarks))], []
    )


def _read_json(data: Any) -> SheetReading:
    if not isinstance(data, dict):
        raise Refusal("It is a JSON list, not one character.", READS)
    if data.get("type") == "characterV2":
        raise Refusal("It is a Foundry actor of the unreleased kind characterV2.", "Import the GCS sheet instead.")
    if isinstance(actor := data.get("system", data.get("data")), dict):
        if "attributes" not in actor or "HP" not in actor:
            raise Refusal(
                "It is a Foundry export, but not a GURPS actor.", "Use Export Data on a GURPS Game Aid actor."
            )
        return read_foundry(str(data.get("name") or ""), actor)
    version = data.get("version")
    if not isinstance(version, int):
        raise Refusal("It is JSON, but neither a GCS sheet nor a Foundry actor.", READS)
    if version == 1:
        raise Refusal("It is a GCS file of version 1, with no computed values.", "Save it from GCS 4 first.")
    if "attributes" not in data:
        what = "a library list" if "rows" in data else "a template"
        raise Refusal(
            f"It is {what} of GCS's, not a character.", "Apply it to a character in GCS, and import that sheet."
        )
    if not 2 <= version <= 5:
        raise Refusal(f"It is a GCS sheet of version {version}; 2 to 5 are known.", "Upgrade this program, or use CSV.")
    return read_gcs(data)
