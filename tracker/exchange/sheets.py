"""`character import`: tells what each file is by its content, and records them all as one command."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import msgspec

from tracker.campaign.answers import Recorded
from tracker.campaign.api import Campaign
from tracker.campaign.write.characters import Imported
from tracker.campaign.write.work import Placed
from tracker.errors import Refusal
from tracker.exchange import spreadsheet
from tracker.exchange.text import SAVE_AS_UTF8, decoded, read_bytes
from tracker.rules import limits
from tracker.rules.registry import System
from tracker.systems.gurps import files as gurps_files

SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8", and import that.'
READS = "`character import` reads GCS sheets, Foundry actors and CSV."
SIGNATURES = {
    b"PK\x03\x04": ("a workbook or a zip archive", SAVE_AS_CSV),
    b"\xd0\xcf\x11\xe0": ("an old Excel or Word file", SAVE_AS_CSV),
    b"%PDF": ("a PDF", "Import the .gcs file that it was printed from."),
    b"SQLite format": ("a database", "A campaign is opened with --db."),
    b"\x89PNG": ("a picture", READS),
    b"\xff\xd8\xff": ("a picture", READS),
    b'{"format":"tracker-log"': ("an exported log", "`import` makes a campaign from it."),
}


def import_sheets(
    campaign: Campaign,
    files: Sequence[str | Path],
    *,
    npc: bool = False,
    update: bool = False,
    **options: Unpack[Placed],
) -> Recorded:
    characters, remarks = [], []
    for file in files:
        found, said = read(file, campaign.system, npc)
        characters += found
        remarks += said
    if len(characters) > limits.MOB:
        raise Refusal(f"That is {len(characters):,} characters.", f"Import at most {limits.MOB} at a time.")
    for index, one in enumerate(characters):
        # These would be read as a list, a pattern or an option wherever the name is typed.
        name = " ".join(re.sub(r"[,*=]|^[-\s]+", " ", one.name).split())
        if name != " ".join(one.name.split()):
            remarks.append(f"{one.source}: {one.name!r} is called {name!r}, so that it can be typed.")
        characters[index] = one._replace(name=name)
    done = campaign.import_characters(characters, update=update, **options)
    done.notices[:0] = remarks
    return done


def read(file: str | Path, system: System, npc: bool) -> tuple[list[Imported], list[str]]:
    """The characters in a file, and what was defaulted or left out."""
    data, label = read_bytes(file), Path(file).name
    for signature, (what, hint) in SIGNATURES.items():
        if data.startswith(signature):
            raise Refusal(f"{label} is {what}.", hint)
    text = decoded(data, label)
    if "\0" in text:
        raise Refusal(f"{label} is not UTF-8 text.", SAVE_AS_UTF8)
    if not (start := text.lstrip()[:1]):
        raise Refusal(f"{label} is empty.", READS)
    if start == "<":
        hint = "If it is an old GCS sheet, save it from GCS 4, or else type it in with `character add`."
        raise Refusal(f"{label} is XML, which holds no computed values.", hint)
    if not re.match(r'\s*(\{|\[\s*[\[{"\]0-9])', text):
        return spreadsheet.read(text, label, system, npc)
    try:
        reading = _read_json(msgspec.json.decode(text))
        if not reading.sheet.keys() <= system.fields.keys():
            raise Refusal(f"It is a GURPS sheet, and this campaign is {system.name}.", "Import a CSV file instead.")
    except Refusal as refusal:
        raise refusal.within(label) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(
            f"{label} is damaged, or is not a character sheet: {error}.", "Save or export it again."
        ) from None
    if not (name := reading.name.strip()):
        name = Path(file).stem.replace("_", " ")
        reading.remarks.insert(0, "the sheet has no name, so the file's is used")
    return [Imported(name, npc, reading.sheet, reading.pools, label)], [
        f"{label}: {'; '.join(reading.remarks)}."
    ] * bool(reading.remarks)


def _read_json(data: Any) -> gurps_files.Reading:
    if not isinstance(data, dict):
        raise Refusal("It is a JSON list, not one character.", READS)
    if data.get("type") == "characterV2":
        raise Refusal("It is a Foundry actor of the unreleased kind characterV2.", "Import the GCS sheet instead.")
    if isinstance(actor := data.get("system", data.get("data")), dict):
        if "attributes" not in actor or "HP" not in actor:
            raise Refusal(
                "It is a Foundry export, but not a GURPS actor.", "Use Export Data on a GURPS Game Aid actor."
            )
        return gurps_files.read_foundry(str(data.get("name") or ""), actor)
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
    return gurps_files.read_gcs(data)
