"""Looks a workbook over before it is read. A tiny file can stand for billions of cells, and the reader makes each."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tracker.errors import Refusal
from tracker.rules import limits, markup

SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8", and import that.'
# A filled cell, or a run of equal ones: its last row, its last column, and how much text it holds in all.
Cell = tuple[int, int, int]


def damaged(file: str, error: Exception) -> Refusal:
    return Refusal(f"{file} is a damaged workbook or zip archive: {str(error)[:200]}.", SAVE_AS_CSV)


def check(data: bytes, file: str) -> None:
    try:
        parts = [markup.parse(part, file) for part in _unpacked(data, file) if part]
        shared = [len("".join(one.itertext())) for part in parts if part.tag == "sst" for one in part]
        sheets = [_xlsx_cells(sheet, shared, file) for part in parts for sheet in part.iter("sheetData")]
        sheets += [_ods_cells(sheet) for part in parts for sheet in part.iterfind("body/spreadsheet/table")]
        area = text = 0
        for cells in sheets:
            rows = columns = 0
            for row, column, length in cells:
                rows, columns, text = max(rows, row), max(columns, column), text + length
            area += rows * columns
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, IndexError) as error:
        raise damaged(file, error) from None
    if area > limits.CELLS:
        raise Refusal(f"{file} spans over {limits.CELLS:,} cells.", f"Clear what is far from the table. {SAVE_AS_CSV}")
    if text > limits.FILE_BYTES:
        raise _too_large(file)


def _too_large(file: str) -> Refusal:
    return Refusal(f"{file} is over {limits.FILE_BYTES // 1_000_000} MB when unpacked.", SAVE_AS_CSV)


def _unpacked(data: bytes, file: str) -> Iterator[bytes]:
    """Its XML parts. Pictures are never unpacked."""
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
                yield stream.read(part.file_size + 1)


def _xlsx_cells(sheet: Element, shared: list[int], file: str) -> Iterator[Cell]:
    number = 0
    for row in sheet:
        number, column = int(row.get("r", number + 1)), 0
        for cell in row:
            column += 1
            if address := re.fullmatch(r"([A-Z]{1,7})([0-9]+)", cell.get("r", "").upper()):
                column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(address[1])))
                number = int(address[2])
            value = cell.findtext("v")
            if not value and cell.find("f") is not None and cell.get("t") != "str":
                # It would read as empty, and take a default.
                cause = f"{file} has a formula in row {number} that was never worked out."
                raise Refusal(cause, "Open it in a spreadsheet program, and save it.")
            if len(cell):
                yield number, column, shared[int(value)] if value and cell.get("t") == "s" else 0


def _ods_cells(sheet: Element) -> Iterator[Cell]:
    number = 0
    for row in sheet.iter("table-row"):
        down = abs(int(row.get("number-rows-repeated", 1)))
        number, column = number + down, 0
        for cell in row:
            across = abs(int(cell.get("number-columns-repeated", 1)))
            column += across
            if len(cell) or any("value" in key or key == "formula" for key in cell.attrib):
                spaces = sum(abs(int(run.get("c", 1))) for run in cell.iter("s"))
                length = spaces + len("".join(cell.itertext())) + len(cell.get("string-value", ""))
                yield number, column, length * down * across
