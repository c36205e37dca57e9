"""A party kept in a spreadsheet: one row a character, for any game system."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from tracker.errors import Refusal
from tracker.exchange.text import RIGHT_FILE, check_lines
from tracker.rules import limits, markdown, registry
from tracker.rules.engine import Engine
from tracker.rules.events import pool_label
from tracker.rules.sheets import Imported, SheetFile, is_dash

YES, NO = ("yes", "y", "true", "1", "x", "✓", "✔", "☑"), ("no", "n", "false", "0", "☐")
# How far down the header may be, below a title.
HEADER_WITHIN = 30
# The rows that hold anything, each with its number.
Rows = list[tuple[int, list[str]]]


class Header(NamedTuple):
    # Where it stands among the rows, how it heads the names, and what each heading stands for if it is known.
    position: int
    name: str
    keys: list[str | None]

    @property
    def known(self) -> int:
        return sum(key is not None for key in self.keys)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _headings(system: Engine) -> dict[str, str]:
    """Each way to head a column, and the key that it stands for."""
    known = {_plain(h): key for key, field in system.fields.items() for h in (key, field.label, *field.aliases)}
    return known | {"name": "name", "character": "name", "charactername": "name", "npc": "npc"}


def _in_words(system: Engine, key: str) -> bool:
    """Whether it is seldom given, or more than one number. Tables word those freely, so a slip stops nothing."""
    if not (field := system.fields.get(key)):
        return False
    return bool(field.seldom or field.words or field.part_of or any(f.part_of == key for f in system.fields.values()))


def filled(rows: Iterable[tuple[int, Iterable[str]]]) -> Rows:
    tidy = ((line, [" ".join(cell.split()) for cell in cells]) for line, cells in rows)
    return [(line, cells) for line, cells in tidy if any(cells)]


def _rows(text: str, separator: str, strict: bool = False) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    return filled((reader.line_num, row) for row in reader)


def header_of(rows: Rows, system: Engine) -> Header | None:
    """The first of the rows that have a Name column and the most known ones."""
    headings = _headings(system)
    found = [
        Header(index, cells[keys.index("name")], keys)
        for index, (_, cells) in enumerate(rows[:HEADER_WITHIN])
        if "name" in (keys := [headings.get(_plain(cell)) for cell in cells])
    ]
    return max(found, key=lambda header: header.known, default=None)


def _find_header(text: str, system: Engine) -> tuple[str, Header] | None:
    """With the separator that gives the best one. `## Character` and `- character` head no column."""
    found = [
        (mark, header)
        for mark in ",;\t|"
        if (header := header_of(_rows(text[:100_000], mark), system)) and (header.known > 1 or header.name[0].isalpha())
    ]
    return max(found, key=lambda pair: (pair[1].known, -pair[1].position), default=None)


def _without_front_matter(text: str) -> str:
    """Its lines stay, blank, so that line numbers hold."""
    matter, body = markdown.split(text)
    return "\n" * matter.count("\n") + body


def is_table(text: str, system: Engine) -> bool:
    """Whether it surely is one, whatever its cells say. Other text is read as a table only if it is nothing else."""
    try:
        found = _find_header(_without_front_matter(text), system)
    except csv.Error:
        return False
    if not found:
        return False
    separator, header = found
    # Bars draw a post's list of weapons too, and `Name:` begins a form that was filled in.
    if separator == "|" or header.name.endswith(":"):
        return False
    return header.known > 1 or (header.position == 0 and len(header.keys) > 1)


def read(text: str, file: str, system: Engine) -> SheetFile:
    text = _without_front_matter(text)
    try:
        if not (found := _find_header(text, system)):
            hint = "A table needs a header row with a Name column. docs/sheets.md lists the other kinds of file."
            raise Refusal(f"{file} is text, but has no Name column and no stat block.", hint)
        # A spreadsheet may save a million empty rows below the table.
        check_lines(text := _without_empty_rows(text, found[0]), file)
        if text.count(found[0]) > limits.CELLS:
            raise Refusal(f"{file} has over {limits.CELLS:,} cells.", RIGHT_FILE)
        # Strictly, since a quote left open would swallow the rows below it. Spaces after a closed one are harmless.
        rows = _rows(re.sub(rf'" +(?=[{found[0]}\n]|$)', '"', text), found[0], strict=True)
    except csv.Error as error:
        raise Refusal(f"{file} is not a table: {error}.", "Look for a quote that is not closed.") from None
    return read_rows(rows, found[1].position, file, system, "line")


def _without_empty_rows(text: str, separator: str) -> str:
    end = len(text.rstrip(f"{separator} \n"))
    return text[:end] + text[end:].partition("\n")[0]


def read_rows(rows: Rows, position: int, file: str, system: Engine, unit: str) -> SheetFile:
    """`position` is the header's among the rows, and `unit` is what their numbers count."""
    (line, header), body = rows[position], rows[position + 1 :]
    remarks = [f"{file}: what stands above the header ({unit} {line}) is left out."] if position else []
    if (columns := max(index for index, cell in enumerate(header, 1) if cell)) > limits.COLUMNS:
        raise Refusal(f"{file} has {columns:,} columns.", f"Give {limits.COLUMNS} or fewer, one for each value.")
    keys = _columns(header[:columns], system, file, remarks)
    body = [(line, cells) for line, cells in body if not (_unfilled(cells, keys) or _is_rule(cells))]
    if not 1 <= len(body) <= limits.IN_A_FILE:
        raise Refusal(
            f"{file} has {len(body):,} rows below its header.", f"Give 1 to {limits.IN_A_FILE:,}, one a character."
        )
    characters = []
    for line, cells in body:
        try:
            if cells != header:
                characters.append(_character(cells, header, keys, system, f"{file}, {unit} {line}"))
        except Refusal as refusal:
            raise refusal.within(f"{file}, {unit} {line}") from None
    whole = [key for key, field in system.fields.items() if not (field.part_of or field.seldom)]
    if absent := [key for key in whole if any(key not in one.sheet for one in characters)]:
        remarks.append(f"{file}: defaults stand in where it gives no {', '.join(absent)}.")
    return SheetFile(characters, remarks)


def name_in(cells: list[str], keys: list[str | None]) -> str:
    return "".join(cells[keys.index("name") :][:1])


def _unfilled(cells: list[str], keys: list[str | None]) -> bool:
    """A column of checkboxes runs on below the last character, and is saved as FALSE in every row."""
    return not name_in(cells, keys) and all(not cell or cell.casefold() in NO or is_dash(cell) for cell in cells)


def _is_rule(cells: list[str]) -> bool:
    """Markdown draws one below a table's header."""
    return all(re.fullmatch(r"(:?-+:?)?", cell) for cell in cells)


def _columns(header: list[str], system: Engine, file: str, remarks: list[str]) -> list[str | None]:
    headings = _headings(system)
    keys = [headings.get(_plain(cell)) for cell in header]
    for cell, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            both = " and ".join(repr(other) for other, same in zip(header, keys, strict=True) if same == key)
            raise Refusal(f"{file}: the columns {both} mean the same.", "Keep one of them.")
        if cell and not key:
            # A slip, or the wrong system's sheet, would leave a default where the table gives a value.
            missing = [
                heading for heading, meant in headings.items() if meant not in keys and not _in_words(system, meant)
            ]
            theirs = ((other, _headings(other).get(_plain(cell))) for other in registry.others(system))
            foreign = any(meant and not _in_words(other, meant) for other, meant in theirs)
            if foreign or get_close_matches(_plain(cell), missing, cutoff=0.75):
                hint = f"Rename or remove it. The columns are name, npc, {', '.join(system.fields)}."
                raise Refusal(f"{file}: the {system.name} system has no column {cell[:40]!r}.", hint)
            remarks.append(f"{file}: the unknown column {cell[:40]!r} is left out.")
    return keys


def _character(cells: list[str], header: list[str], keys: list[str | None], system: Engine, source: str) -> Imported:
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
    remarks = [f"no {pool_label(key)}, so that pool is unused" for key in sheet]
    for key, cell in given.items():
        field = system.fields[key]
        number = _number(cell)
        if field.flag or not _in_words(system, key):
            sheet[key] = _flag(field.label, cell) if field.flag else limits.whole(number, field.label)
            continue
        close = get_close_matches(cell.casefold(), field.words, cutoff=0.9)
        try:
            sheet |= system.sheet_values({key: 0 if cell.casefold() in NO else close[0] if close else number})
        except Refusal:
            remarks.append(f"the {field.label} {cell[:40]!r} is not understood, and is left out")
    return Imported(name, npc, sheet, {}, source, tuple(remarks))


def _number(cell: str) -> str:
    """A spreadsheet may write 12 as 12.0, 12,00 or 1.2E+01, or in wide digits. Three zeros could be a thousand."""
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"-?[0-9]([.,][0-9]+)?E\+[0-9]{1,2}", cell, re.IGNORECASE):
        return f"{float(cell.replace(',', '.')):.15g}"
    return re.sub(r"[.,]00?$", "", cell)


def _flag(what: str, cell: str) -> int:
    if cell.casefold() not in YES + NO:
        raise Refusal(f"{what} is {cell[:40]!r}.", "Write yes or no.")
    return int(cell.casefold() in YES)
