"""Looks a workbook over before it is read.

A tiny file can stand for billions of cells, and the reader makes each. Nor does the reader tell which rows are hidden,
or which formulas were never worked out.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tracker.errors import Refusal
from tracker.rules import limits, markup

SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8", and import that.'
TRUE = ("1", "true")


class Cell(NamedTuple):
    """A filled cell, or a block of equal ones."""

    rows: range
    # Its last column, from 1, and how much text it holds in all.
    column: int
    length: int
    hidden: bool
    uncalculated: bool


def damaged(file: str, error: Exception) -> Refusal:
    return Refusal(f"{file} is a damaged workbook or zip archive: {str(error)[:200]}.", SAVE_AS_CSV)


def survey(data: bytes, file: str) -> dict[str, list[Cell]]:
    """The cells of each sheet, by its name."""
    try:
        parts = {path: markup.parse(part, file) for path, part in _unpacked(data, file) if part}
        shared = [len("".join(one.itertext())) for part in parts.values() if part.tag == "sst" for one in part]
        stale = any(one.get("fullCalcOnLoad") in TRUE for part in parts.values() for one in part.iterfind("calcPr"))
        names = _xlsx_names(parts)
        sheets = []
        for path, part in parts.items():
            sheets += [(names.get(path, ""), list(_xlsx_cells(one, shared, stale))) for one in part.iter("sheetData")]
            sheets += [(one.get("name", ""), list(_ods_cells(one))) for one in part.iterfind("body/spreadsheet/table")]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, IndexError) as error:
        raise damaged(file, error) from None
    if sum(_area(cells) for _, cells in sheets) > limits.CELLS:
        raise Refusal(f"{file} spans over {limits.CELLS:,} cells.", f"Clear what is far from the table. {SAVE_AS_CSV}")
    if sum(cell.length for _, cells in sheets for cell in cells) > limits.FILE_BYTES:
        raise _too_large(file)
    return dict(sheets)


def _area(cells: list[Cell]) -> int:
    return max([0, *(cell.rows.stop - 1 for cell in cells)]) * max([0, *(cell.column for cell in cells)])


def _too_large(file: str) -> Refusal:
    return Refusal(f"{file} is over {limits.FILE_BYTES // 1_000_000} MB when unpacked.", SAVE_AS_CSV)


def _unpacked(data: bytes, file: str) -> Iterator[tuple[str, bytes]]:
    """Its XML parts, with their paths. Pictures are never unpacked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            cause = f"{file} is a zip archive, but not an .xlsx or .ods workbook."
            raise Refusal(cause, f"Unpack it, if it holds sheets. {SAVE_AS_CSV}")
        parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > limits.FILE_BYTES:
            raise _too_large(file)
        for part in parts:
            with archive.open(part) as stream:
                # A part that is longer than it says fails its checksum here.
                yield part.filename.lower(), stream.read(part.file_size + 1)


def _xlsx_names(parts: dict[str, Element]) -> dict[str, str]:
    """Each sheet's name, by the path of its part."""
    paths = {
        link.get("Id"): "xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/")
        for link in parts.get("xl/_rels/workbook.xml.rels", ())
    }
    sheets = parts.get("xl/workbook.xml", Element("")).iter("sheet")
    return {paths.get(sheet.get("id"), ""): sheet.get("name", "") for sheet in sheets}


def _xlsx_cells(sheet: Element, shared: list[int], stale: bool) -> Iterator[Cell]:
    """A program that cannot calculate saves nothing with a formula, or saves 0 and marks the workbook as `stale`."""
    number = 0
    for row in sheet:
        number, column = int(row.get("r", number + 1)), 0
        for cell in row:
            column += 1
            if address := re.fullmatch(r"([A-Z]{1,7})([0-9]+)", cell.get("r", "").upper()):
                column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(address[1])))
                number = int(address[2])
            if len(cell):
                value = cell.findtext("v") or ""
                length = shared[int(value)] if value and cell.get("t") == "s" else 0
                unsaved = value in ("", "0") if stale else not value and cell.get("t") != "str"
                uncalculated = unsaved and cell.find("f") is not None
                yield Cell(range(number, number + 1), column, length, row.get("hidden") in TRUE, uncalculated)


def _ods_cells(sheet: Element) -> Iterator[Cell]:
    number = 0
    for row in sheet.iter("table-row"):
        rows = range(number + 1, number + 1 + abs(int(row.get("number-rows-repeated", 1))))
        number, column, hidden = rows.stop - 1, 0, row.get("visibility") in ("collapse", "filter")
        for cell in row:
            across = abs(int(cell.get("number-columns-repeated", 1)))
            column += across
            has_value = len(cell) > 0 or any("value" in key for key in cell.attrib)
            if has_value or "formula" in cell.attrib:
                spaces = sum(abs(int(run.get("c", 1))) for run in cell.iter("s"))
                length = spaces + len("".join(cell.itertext())) + len(cell.get("string-value", ""))
                yield Cell(rows, column, length * (rows.stop - rows.start) * across, hidden, not has_value)
