import io
import zipfile

from openpyxl import Workbook
from reading import cells, lacking

ROWS = [["name", "ms"], ["a", 1.5], ["b", 2]]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def edited(data, old, new):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            copy.writestr(
                name, source.read(name).replace(old, new) if "sheet1" in name else source.read(name)
            )
    return buffer.getvalue()


def test_a_table_is_found_below_a_title_and_above_its_totals(read):
    rows = [["Results"], [], *([None, *row] for row in ROWS), [None, None, "=SUM(C4:C5)"]]
    table = read("xlsx", workbook(data=rows, hidden=[["x"], [1]], empty=[]))
    assert (table.rows(), table.names(), cells(table, "ms")) == (2, ["name", "ms"], [1.5, 2])


def test_a_formula_gives_its_last_value_and_is_never_an_empty_cell(read):
    data = workbook(data=[*ROWS, ["c", "=B2*2"]])
    assert "row 4 holds 'a formula never calculated" in read("xlsx", data).child("ms").odd
    assert cells(read("xlsx", edited(data, b"<f>B2*2</f><v />", b"<f>B2*2</f><v>3</v>")), "ms") == [1.5, 2, 3]


def test_an_error_cell_is_reported(read):
    assert (
        read("xlsx", workbook(data=[*ROWS, ["c", "#DIV/0!"]])).child("ms").odd == "a, row 4 holds '#DIV/0!'"
    )


def test_rows_past_a_wrongly_stated_size_count(read):
    assert read("xlsx", edited(workbook(data=ROWS), b'ref="A1:B3"', b'ref="A1:B2"')).rows() == 2


def test_a_column_in_two_sheets_is_ambiguous(read):
    book = read("xlsx", workbook(old=ROWS, new=[["ms", "mb"], [9, 4]]))
    assert (cells(book, "new", "ms"), cells(book, "mb")) == ([9], [4])
    assert "'ms' is in 2 of the sheets" in lacking(lambda: book.child("ms"))


def test_bombs_are_refused(read):
    data = workbook(data=ROWS)
    padded = edited(data, b"<sheetData>", b" " * 40_000_000 + b"<sheetData>")
    assert "would unpack" in lacking(lambda: read("xlsx", padded))
    declared = edited(data, b"<worksheet ", b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet ')
    assert "entities" in lacking(lambda: read("xlsx", declared))
    assert "more than" in lacking(lambda: read("xlsx", edited(data, b'<row r="3"', b'<row r="999999999"')))


def test_another_format_is_refused(read):
    assert "not in the format 'xlsx'" in lacking(lambda: read("xlsx", "a,b\n1,2\n"))
