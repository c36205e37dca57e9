"""`character import`: tells what each file is by its content, and records them all as one command."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from tracker.campaign.answers import Recorded
from tracker.campaign.api import Campaign
from tracker.campaign.options import Placed
from tracker.errors import Refusal
from tracker.exchange import logfile, spreadsheet
from tracker.exchange.own_pools import with_usable_names
from tracker.exchange.selection import picked, typable
from tracker.exchange.text import SAVE_AS_UTF8, decoded, label_of, read_bytes
from tracker.rules import limits, registry
from tracker.rules.engine import Engine
from tracker.rules.sheets import Imported, SheetFile
from tracker.rules.words import listed

FILES_NAME = "the sheet has no name, so the file's is used"
SIGNATURES = {
    b"\xd0\xcf\x11\xe0": ("an old Excel or Word file, or a workbook with a password", "Save it as .xlsx with none."),
    b"%PDF": ("a PDF", "Import the file that it was printed from."),
    logfile.DATABASE: ("a database", "A campaign is opened with --db."),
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
    only: str | Sequence[str] = (),
    name: str | None = None,
    count: int | None = None,
    away: bool = False,
    **options: Unpack[Placed],
) -> Recorded:
    found = [(file, read(file, campaign.system)) for file in files]
    offered = [
        (file, _named(one, file, alone=len(sheets.characters) == 1))
        for file, sheets in found
        for one in sheets.characters
    ]
    taken = [offered[index] for index in picked([one for _, one in offered], [only] if isinstance(only, str) else only)]
    if name is not None and len(taken) > 1:
        raise Refusal(f"--name names one character, and there are {len(taken):,}.", "Pick one with --only.")
    characters, remarks = [], [remark for _, sheets in found for remark in sheets.remarks]
    for _, one in taken:
        if one.refusal:
            raise one.refusal.within(one.source if len(offered) == 1 else f"{one.source} ({one.name[: limits.NAME]!r})")
        if name is not None:
            one = one._replace(name=name, remarks=tuple(remark for remark in one.remarks if remark != FILES_NAME))
        elif not one.name:
            raise Refusal("The character has no name.", "Give one in the file, or with --name.").within(one.source)
        elif (typed := typable(one.name)) != " ".join(one.name.split()):
            remarks.append(f"{one.source}: {one.name!r} is called {typed!r}, so that it can be typed.")
            one = one._replace(name=typed)
        characters.append(with_usable_names(one, campaign.system)._replace(npc=one.npc or npc))
    for file, _ in found:
        from_file = [one for (its, _), one in zip(taken, characters, strict=True) if its == file]
        remarks += _remarks(label_of(file), from_file)
    done = campaign.import_characters(characters, update=update, count=count, away=away, **options)
    done.notices[:0] = remarks
    return done


def _named(one: Imported, file: str | Path, alone: bool) -> Imported:
    if one.name or not alone or file == "-":
        return one
    return one._replace(name=Path(file).stem.replace("_", " "), remarks=(FILES_NAME, *one.remarks))


def _remarks(label: str, characters: list[Imported]) -> list[str]:
    """Each thing is said once, with whom it is about, since a bestiary would repeat it hundreds of times."""
    about: dict[str, list[str]] = {}
    for one in characters:
        for remark in dict.fromkeys(one.remarks):
            about.setdefault(remark, []).append(one.name)
    together: dict[str, list[str]] = {}
    for remark, names in about.items():
        whom = label if len(names) == len(characters) else f"{label} ({listed(names)})"
        together.setdefault(whom, []).append(remark)
    # These quote the file, which must not be able to forge a line on the screen.
    return [limits.UNSAFE.sub(" ", f"{whom}: {'; '.join(remarks)}.") for whom, remarks in together.items()]


def reads(system: Engine) -> str:
    own = system.game.readers.kinds
    return f"`character import` reads {own}{', ' * bool(own)}CSV, .xlsx and .ods."


def read(file: str | Path, system: Engine) -> SheetFile:
    data, label = read_bytes(file), label_of(file)
    if data.startswith(b"PK\x03\x04"):
        from tracker.exchange import workbook

        return workbook.read(data, label, system)
    for signature, (what, hint) in SIGNATURES.items():
        if data.startswith(signature):
            raise Refusal(f"{label} is {what}.", hint or reads(system))
    text = decoded(data, label).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise Refusal(f"{label} is not UTF-8 text.", SAVE_AS_UTF8)
    # What is copied from a chat comes in a code fence. Its first line stays, blank, so that line numbers hold.
    if (bare := text.strip()).startswith("```") and bare.endswith("\n```"):
        text = re.sub(r"```.*", "", text.rstrip().removesuffix("```"), count=1)
    if not text.strip():
        raise Refusal(f"{label} is empty.", reads(system))
    for one in (system, *registry.others(system)):
        found = one.game.readers.sheets(text, label)
        if not (found or spreadsheet.is_table(text, system)):
            found = one.game.readers.stat_blocks(text, label)
        if found and one is not system:
            cause = f"It is a {one.name.upper()} sheet, and this campaign is {system.name}."
            raise Refusal(cause, "Import a spreadsheet instead.").within(label)
        if found:
            return found
    return spreadsheet.read(text, label, system)
