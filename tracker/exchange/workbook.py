"""An .xlsx or .ods workbook: finds the sheet that holds the party, and reads it as CSV is read."""

import io
from collections.abc import Sequence

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tracker.errors import Refusal
from tracker.exchange import spreadsheet
from tracker.exchange.workbook_survey import Cell, damaged, survey
from tracker.rules.engine import Engine
from tracker.rules.sheets import SheetFile
from tracker.rules.words import listed


def read(data: bytes, file: str, system: Engine) -> SheetFile:
    cells, whole = survey(data, file), _sheets(data, file)
    hidden = {name: {row for cell in cells.get(name, ()) if cell.hidden for row in cell.rows} for name in whole}
    sheets = {name: [row for row in rows if row[0] not in hidden[name]] for name, rows in whole.items()}
    headers = {name: header for name, rows in sheets.items() if (header := spreadsheet.header_of(rows, system))}
    # Any list has names. One that has a sheet's values too is of characters.
    tables = [name for name, header in headers.items() if header.known > 1] or list(headers)
    if not tables:
        raise Refusal(
            f"{file} has no sheet with a Name column.", "Give the characters' sheet a header row, and show it."
        )
    if len(tables) > 1:
        cause = f"{file} has characters on the sheets {listed([repr(name) for name in tables])}."
        raise Refusal(cause, 'Hide all but one, or save that one as "CSV UTF-8".')
    table, header = tables[0], headers[tables[0]]
    top = sheets[table][header.position][0]
    _refuse_uncalculated(cells.get(table, []), top, header, file)
    found = spreadsheet.read_rows(sheets[table], header.position, file, system, "row")
    if others := [repr(name) for name, rows in sheets.items() if rows and name != table]:
        found.remarks.insert(0, f"{file}: the sheet {table!r} is read, and not {listed(others)}.")
    unseen = [
        (number, spreadsheet.name_in(row, header.keys)) for number, row in whole[table] if number in hidden[table]
    ]
    if named := [f"{name[:40]!r} (row {number})" for number, name in unseen if name and number > top]:
        found.remarks.append(f"{file}: hidden rows are left out: {listed(named)}.")
    return found


def _refuse_uncalculated(cells: list[Cell], top: int, header: spreadsheet.Header, file: str) -> None:
    """Such a formula would read as 0, or take a default. It does no harm where nothing is read."""
    read = {column for column, key in enumerate(header.keys, 1) if key}
    for cell in cells:
        if (
            cell.uncalculated
            and not cell.hidden
            and (top in cell.rows or (cell.rows.start > top and cell.column in read))
        ):
            cause = f"{file} has a formula in row {cell.rows.start}, column {cell.column}, that was never worked out."
            raise Refusal(cause, "Open it in Excel, or in LibreOffice and press Ctrl-Shift-F9, and save it.")


def _sheets(data: bytes, file: str) -> dict[str, spreadsheet.Rows]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _rows(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise damaged(file, error) from None


def _rows(book: CalamineWorkbook, name: str) -> spreadsheet.Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    cells: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = spreadsheet.filled((number, map(_text, row)) for number, row in enumerate(cells, 1))
    for _, row in rows:
        # Without its padding, a note below the table is told from a character.
        while not row[-1]:
            row.pop()
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    # To 15 digits, as a spreadsheet shows it: a formula's 12.000000000000002 is 12.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
