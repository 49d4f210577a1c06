"""Excel workbooks: a table per visible sheet, with the values that the formulas last gave."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from io import BytesIO
from typing import Any

from crucible.expect.data import Group, Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.columns import text_of
from crucible.readers.files import bytes_in, empty_file, no_collection, wrong_format
from crucible.readers.grid import Grid
from crucible.readers.joined import joined
from crucible.readers.layout import SAMPLE_ROWS, Row, filled, header_index, is_number
from crucible.readers.xml_reports import refuse_entities

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 30_000_000
MAX_ROWS = 1 << 20
"""Excel's own limit."""
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_TOTAL = re.compile(r"=(?:SUM|SUBTOTAL|AVERAGE)\((?:\d+,)?(?:\$?([A-Z]+)\$?\d+:\$?\1\$?\d+|\w*\[[^]]+\])\)")


def read(files: Sequence[File], options: Options) -> Node:
    books = [(file.name, _sheets(file)) for file in files]
    if all(len(sheets) == 1 for _, sheets in books):
        return joined([(name, _table(name, *sheets.values())) for name, sheets in books])
    return _Sheets(books)


class _Sheets(Group):
    """Sheets by name. A column's name serves too, where only one sheet has it."""

    def __init__(self, books: Sequence[tuple[str, dict[str, list[list[str]]]]]) -> None:
        self._books = books
        super().__init__({title: partial(self._sheet, title) for _, sheets in books for title in sheets})

    def _sheet(self, title: str) -> Table:
        for name, sheets in self._books:
            if title not in sheets:
                raise Lacking("measurement", f"{name} has no sheet {title!r}. Add it, or narrow `file`.")
        return joined(
            [(name, _table(f"{name}, sheet {title!r}", sheets[title])) for name, sheets in self._books]
        )

    def child(self, key: str | int) -> Node:
        if key in self.names():
            return super().child(key)
        having = {
            title for _, sheets in self._books for title, rows in sheets.items() if key in _header(rows)
        }
        if len(having) == 1:
            return super().child(having.pop()).child(key)
        titles = ", ".join(map(repr, self.names()))
        problem = f"{key!r} is in {len(having) or 'none'} of the sheets of {self._books[0][0]}: {titles}."
        raise Lacking(
            "measurement", f"{problem} Name the sheet and then the column: [{self.names()[0]!r}].name."
        )


class _Sheet(Grid):
    def __init__(self, name: str, rows: Sequence[Row], header: int) -> None:
        super().__init__(name, rows[header])
        self._rows = rows[header + 1 :]
        self._first = header + 2

    def records(self) -> Iterator[Row]:
        return iter(self._rows)

    def record_place(self, record: int) -> str:
        return f"{self.name}, row {self._first + record}"


def _header(rows: Sequence[Row]) -> list[str]:
    return [cell.strip() for cell in rows[_header_row(rows)]]


def _header_row(rows: Sequence[Row]) -> int:
    top = next(index for index, row in enumerate(rows) if filled(row))
    return top + (header_index(rows[top : top + SAMPLE_ROWS]) or 0)


def _table(name: str, rows: list[list[str]]) -> Table:
    header = _header_row(rows)
    used = sorted({index for row in rows[header:] for index, cell in enumerate(row) if cell})
    if len(used) * len(rows) > MAX_CELLS:
        raise _too_large(name)
    return _Sheet(name, [[row[index] if index < len(row) else "" for index in used] for row in rows], header)


def _sheets(file: File) -> dict[str, list[list[str]]]:
    data = bytes_in(file)
    if not data:
        raise empty_file(file)
    try:
        formulas = _check_archive(data, file)
        with warnings.catch_warnings(), no_collection():
            warnings.simplefilter("ignore")
            sheets = _load(data, file, values=True)
            for title, rows in _load(data, file, values=False).items() if formulas else ():
                _mark_formulas(sheets[title], rows)
    except Lacking:
        raise
    except Exception as error:  # openpyxl raises whatever its parts do on a damaged file.
        raise wrong_format(file, "xlsx", "it is damaged, or no workbook") from error
    sheets = {title: rows for title, rows in sheets.items() if any(map(filled, rows))}
    if not sheets:
        raise Lacking("measurement", f"{file.name} has no visible sheet with anything in it. Add the table.")
    return sheets


def _check_archive(data: bytes, file: File) -> bool:
    """Refuses bombs, and tells whether there are formulas."""
    formulas = False
    with zipfile.ZipFile(BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(MAX_UNPACKED_BYTES, (1 << 24) + 200 * len(data)):
            problem = f"{file.name} would unpack to {unpacked:,} bytes, past the limit."
            raise Lacking("measurement", f"{problem} Save the table as CSV.")
        for member in archive.infolist():
            content = archive.read(member)
            refuse_entities(content, file)
            formulas = formulas or bool(_FORMULA.search(content))
    return formulas


def _load(data: bytes, file: File, values: bool) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    book = load_workbook(BytesIO(data), read_only=True, data_only=values, keep_links=False)
    sheets: dict[str, list[list[str]]] = {}
    cells = 0
    sheet: Any
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # Some writers state a wrong size, and rows beyond it would be lost.
        sheet.reset_dimensions()
        rows = sheets[sheet.title] = []
        for row in sheet.iter_rows():
            rows.append([_cell_text(cell) for cell in row])
            cells += len(row)
            if cells > MAX_CELLS or len(rows) > MAX_ROWS:
                raise _too_large(file.name)
    return sheets


def _cell_text(cell: Any) -> str:
    if cell.value is None:
        # A formula that gave "" is an empty cell, unlike one that was never calculated.
        return " " if cell.data_type == "str" else ""
    # An array formula is an object.
    return text_of(
        getattr(cell.value, "text", None)
        or ("=" if cell.data_type == "f" and not isinstance(cell.value, str) else cell.value)
    )


def _mark_formulas(values: list[list[str]], formulas: list[list[str]]) -> None:
    """Blanks the closing rows that only sum up columns, and shows formulas that have no value as text."""
    closing = True
    for row, written in zip(reversed(values), reversed(formulas), strict=True):
        sums = any(_sums_own_column(cell, index) for index, cell in enumerate(written))
        if closing and sums and not any(is_number(cell) for cell in written):
            row.clear()
        elif filled(written):
            closing = False
            for index, cell in enumerate(written):
                if cell.startswith("=") and not row[index]:
                    row[index] = f"a formula never calculated; save it in Excel: {cell}"


def _sums_own_column(formula: str, index: int) -> bool:
    from openpyxl.utils import get_column_letter

    match = _TOTAL.fullmatch(formula)
    return bool(match and (match[1] == get_column_letter(index + 1) if match[1] else "SUBTOTAL" in formula))


def _too_large(name: str) -> Lacking:
    return Lacking("measurement", f"{name} has more than {MAX_CELLS:,} cells. Save the table as CSV.")
