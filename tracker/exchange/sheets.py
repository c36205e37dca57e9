"""`character import`: tells what each file is by its content, and records them all as one command."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from tracker.campaign.answers import Recorded
from tracker.campaign.api import Campaign
from tracker.campaign.options import Placed
from tracker.errors import Refusal
from tracker.exchange import spreadsheet
from tracker.exchange.text import SAVE_AS_UTF8, decoded, read_bytes
from tracker.rules import limits, registry
from tracker.rules.sheets import SheetFile
from tracker.rules.system import System

SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8", and import that.'
SIGNATURES = {
    b"PK\x03\x04": ("a workbook or a zip archive", SAVE_AS_CSV),
    b"\xd0\xcf\x11\xe0": ("an old Excel or Word file", SAVE_AS_CSV),
    b"%PDF": ("a PDF", "Import the file that it was printed from."),
    b"SQLite format": ("a database", "A campaign is opened with --db."),
    b"\x89PNG": ("a picture", ""),
    b"\xff\xd8\xff": ("a picture", ""),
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
        found, said = read(file, campaign.system)
        characters += [one._replace(npc=one.npc or npc) for one in found]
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


def reads(system: System) -> str:
    return f"`character import` reads {system.sheet_files}{' and ' * bool(system.sheet_files)}CSV."


def read(file: str | Path, system: System) -> SheetFile:
    data, label = read_bytes(file), Path(file).name
    for signature, (what, hint) in SIGNATURES.items():
        if data.startswith(signature):
            raise Refusal(f"{label} is {what}.", hint or reads(system))
    text = decoded(data, label)
    if "\0" in text:
        raise Refusal(f"{label} is not UTF-8 text.", SAVE_AS_UTF8)
    if not text.strip():
        raise Refusal(f"{label} is empty.", reads(system))
    if found := system.read_sheets(text, str(file)):
        return found
    for other in registry.others(system):
        if other.read_sheets(text, str(file)):
            cause = f"It is a {other.name.upper()} sheet, and this campaign is {system.name}."
            raise Refusal(cause, "Import a CSV file instead.").within(label)
    return spreadsheet.read(text, label, system)
