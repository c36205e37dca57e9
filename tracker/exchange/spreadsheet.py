"""A party kept in a spreadsheet: one row a character, for any game system."""

import csv
import io
import re
from difflib import get_close_matches

from tracker.errors import Refusal
from tracker.rules import limits, registry
from tracker.rules.events import pool_label
from tracker.rules.sheets import Imported, SheetFile, is_dash
from tracker.rules.system import System

YES, NO = ("yes", "y", "true", "1", "x", "✓", "✔", "☑"), ("no", "n", "false", "0", "☐")
# How far down the header may be, below a title.
HEADER_WITHIN = 30


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _headings(system: System) -> dict[str, str]:
    """Each way to head a column, and the key that it stands for."""
    known = {_plain(h): key for key, field in system.fields.items() for h in (key, field.label, *field.aliases)}
    return known | {"name": "name", "character": "name", "charactername": "name", "npc": "npc"}


def _rows(text: str, separator: str, strict: bool = False) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    rows = ((reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader)
    return [(line, cells) for line, cells in rows if any(cells)]


def _find_header(text: str, headings: dict[str, str]) -> tuple[str, int] | None:
    """The separator, and the index of the row, that give a Name column and the most known ones."""
    found = [
        (sum(key is not None for key in keys), -index, separator)
        for separator in ",;\t|"
        for index, (_, cells) in enumerate(_rows(text[:100_000], separator)[:HEADER_WITHIN])
        if "name" in (keys := [headings.get(_plain(cell)) for cell in cells])
    ]
    best = max(found, key=lambda candidate: candidate[:2], default=None)
    return (best[2], -best[1]) if best else None


def is_table(text: str, system: System) -> bool:
    headings = _headings(system)
    try:
        if not (found := _find_header(text, headings)):
            return False
        known = [cell for cell in _rows(text[:100_000], found[0])[found[1]][1] if _plain(cell) in headings]
    except csv.Error:
        return False
    # `Name:` and a tab, with no other heading beside it, begins a form that was filled in.
    return len(known) > 1 or not known[0].endswith(":")


def read(text: str, file: str, system: System) -> SheetFile:
    headings = _headings(system)
    try:
        if not (found := _find_header(text, headings)):
            hint = "A table needs a header row with a Name column. docs/sheets.md lists the other kinds of file."
            raise Refusal(f"{file} is text, but has no Name column and no stat block.", hint)
        # Strictly, since a quote left open would swallow the rows below it. Spaces after a closed one are harmless.
        rows = _rows(re.sub(rf'" +(?=[{found[0]}\r\n]|$)', '"', text), found[0], strict=True)
    except csv.Error as error:
        raise Refusal(f"{file} is not a table: {error}.", "Look for a quote that is not closed.") from None
    (line, header), body = rows[found[1]], rows[found[1] + 1 :]
    remarks = [f"{file}: what stands above the header (line {line}) is left out."] if found[1] else []
    keys = _columns(header, system, file, remarks)
    body = [(line, cells) for line, cells in body if not _unfilled(cells, keys)]
    if not 1 <= len(body) <= limits.IN_A_FILE:
        raise Refusal(
            f"{file} has {len(body):,} rows below its header.", f"Give 1 to {limits.IN_A_FILE:,}, one a character."
        )
    characters = []
    for line, cells in body:
        try:
            if cells != header:
                characters.append(_character(cells, header, keys, system, f"{file}, line {line}"))
        except Refusal as refusal:
            raise refusal.within(f"{file}, line {line}") from None
    whole = [key for key, field in system.fields.items() if not field.part_of]
    if absent := [key for key in whole if any(key not in one.sheet for one in characters)]:
        remarks.append(f"{file}: defaults stand in where it gives no {', '.join(absent)}.")
    return SheetFile(characters, remarks)


def _unfilled(cells: list[str], keys: list[str | None]) -> bool:
    """A column of checkboxes runs on below the last character, and is saved as FALSE in every row."""
    name = "".join(cells[keys.index("name") :][:1])
    return not name and all(not cell or cell.casefold() in NO or is_dash(cell) for cell in cells)


def _columns(header: list[str], system: System, file: str, remarks: list[str]) -> list[str | None]:
    headings = _headings(system)
    keys = [headings.get(_plain(cell)) for cell in header]
    for cell, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            both = " and ".join(repr(other) for other, same in zip(header, keys, strict=True) if same == key)
            raise Refusal(f"{file}: the columns {both} mean the same.", "Keep one of them.")
        if cell and not key:
            # A slip, or the wrong system's sheet, would leave a default where the table gives a value.
            missing = [heading for heading, meant in headings.items() if meant not in keys]
            foreign = any(_plain(cell) in _headings(other) for other in registry.others(system))
            if foreign or get_close_matches(_plain(cell), missing, cutoff=0.75):
                hint = f"Rename or remove it. The columns are name, npc, {', '.join(system.fields)}."
                raise Refusal(f"{file}: the {system.name} system has no column {cell[:40]!r}.", hint)
            remarks.append(f"{file}: the unknown column {cell[:40]!r} is left out.")
    return keys


def _character(cells: list[str], header: list[str], keys: list[str | None], system: System, source: str) -> Imported:
    for index, cell in enumerate(cells):
        if cell and not any(header[index : index + 1]):
            hint = "Give the column a heading, or put quotes round a name that holds the separator."
            raise Refusal(f"{cell[:40]!r} is in column {index + 1}, which has no heading.", hint)
    given = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
    name = given.pop("name", "")
    if not name:
        raise Refusal("The row has no name.", "Give it one, or remove the row.")
    if _plain(name) in ("total", "totals", "sum", "average") or (len(cells) == 1 and len(header) > 1):
        raise Refusal(f"{name[:40]!r} looks like a footer, not a character.", "Remove the row, or give it values.")
    if len(keys) > 1 and not any(key not in (None, "name") for key in keys) and _plain(name) in _headings(system):
        raise Refusal(
            f"{name[:40]!r} is a column's heading, not a name.", "Turn the table: one row for each character."
        )
    dashed = [key for key, cell in given.items() if is_dash(cell)]
    given = {key: cell for key, cell in given.items() if key not in dashed}
    npc = "npc" in given and bool(_flag("NPC", given.pop("npc")))
    sheet = {key: 0 for key in dashed if key in system.pool_names}
    remarks = tuple(f"no {pool_label(key)}, so that pool is unused" for key in sheet)
    for key, cell in given.items():
        field = system.fields[key]
        # A spreadsheet may write 12 as 12.0 or 12,00. Three zeros could be a thousand.
        number = re.sub(r"[.,]00?$", "", cell)
        sheet[key] = _flag(field.label, cell) if field.flag else limits.whole(number, field.label)
    return Imported(name, npc, sheet, {}, source, remarks)


def _flag(what: str, cell: str) -> int:
    if cell.casefold() not in YES + NO:
        raise Refusal(f"{what} is {cell[:40]!r}.", "Write yes or no.")
    return int(cell.casefold() in YES)
