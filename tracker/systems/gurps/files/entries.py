"""JSON: finds the entries of a file, and tells GCS's from Foundry's."""

import re
from functools import partial
from typing import Any

import msgspec

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.sheets import SheetFile
from tracker.systems.gurps.files.foundry import read_foundry
from tracker.systems.gurps.files.gcs import read_gcs
from tracker.systems.gurps.files.reading import SheetReading, check_entries, imported, place

SEE_DOCS = "docs/sheets.md lists the kinds of file that can be imported."
SAVE_AGAIN = "Save or export it again."


def read_json(text: str, label: str) -> SheetFile:
    limits.check_json(text, label)
    try:
        # Foundry keeps a compendium as one actor a line.
        lines = re.match(r"\s*\{[^\n]*\}\s*\n\{", text)
        data = msgspec.json.Decoder().decode_lines(text) if lines else msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(f"{label} is damaged, or is not a character sheet: {error}.", SAVE_AGAIN) from None
    if isinstance(data, dict) and isinstance(data.get("actors"), list):
        data = data["actors"]
    entries = data if isinstance(data, list) else [data]
    if not (entries and all(isinstance(entry, dict) for entry in entries)):
        raise Refusal(f"{label} is a JSON list, but not of characters.", SEE_DOCS)
    check_entries(label, len(entries))
    characters = [
        imported(_name(entry), place(label, index, len(entries)), partial(_read, entry, len(entries) > 1))
        for index, entry in enumerate(entries)
    ]
    return SheetFile(characters, [])


def _name(entry: dict[str, Any]) -> str:
    named = entry["profile"] if isinstance(entry.get("profile"), dict) else entry
    return str(named.get("name") or "")


def _read(entry: dict[str, Any], in_bestiary: bool) -> SheetReading:
    try:
        return _by_kind(entry, in_bestiary)
    except (msgspec.ValidationError, RecursionError) as error:
        raise Refusal(f"It is damaged, or is not a character sheet: {error}.", SAVE_AGAIN) from None


def _by_kind(data: dict[str, Any], in_bestiary: bool) -> SheetReading:
    if data.get("type") == "characterV2":
        raise Refusal("It is a Foundry actor of the unreleased kind characterV2.", "Import the GCS sheet instead.")
    if isinstance(actor := data.get("system", data.get("data")), dict):
        if "attributes" not in actor or "HP" not in actor:
            raise Refusal(
                "It is a Foundry export, but not a GURPS actor.", "Use Export Data on a GURPS Game Aid actor."
            )
        return read_foundry(actor, str(data.get("type")).strip().casefold() == "enemy", in_bestiary)
    if not (found := re.fullmatch(r"([0-9]{1,9})(\.0)?", str(data.get("version")))):
        raise Refusal("It is JSON, but neither a GCS sheet nor a Foundry actor.", SEE_DOCS)
    if (version := int(found[1])) == 1:
        raise Refusal("It is a GCS file of version 1, with no computed values.", "Save it from GCS 4 first.")
    if "attributes" not in data:
        what = "a library list" if "rows" in data else "a template"
        raise Refusal(
            f"It is {what} of GCS's, not a character.", "Apply it to a character in GCS, and import that sheet."
        )
    if not 2 <= version <= 5:
        raise Refusal(f"It is a GCS sheet of version {version}; 2 to 5 are known.", "Upgrade this program, or use CSV.")
    return read_gcs(data)
