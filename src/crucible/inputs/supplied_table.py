"""Supplied measurements in a CSV file, read as any table that a spreadsheet saved."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from crucible.base.documents import decode_document
from crucible.base.errors import InputError, nearest
from crucible.base.files import read_input
from crucible.base.numbers import exact
from crucible.expect.data import Lacking
from crucible.readers import File, Options, reader_for
from crucible.readers.cells import NoNumber, doubtful_point, number_in
from crucible.readers.grid import Grid


def table_rows(path: str, keys: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, and its cells as a JSON file would have given them."""
    read_input(path)
    try:
        table = reader_for(os.path.splitext(path)[1][1:].lower())([File(path, path)], Options())
        assert isinstance(table, Grid)
        table.prepare(table.names())
        columns = {_key(name, keys, path): table.written(name) for name in table.names()}
        if len(columns) < len(table.names()):
            raise InputError(f"{path}: two columns have one name. Remove one.")
        for key in ("claim", "deviation"):
            if key not in columns:
                raise InputError(f"{path}: there is no column {key!r}. Add it.")
        values = {key: _values(key, cells, table) for key, cells in columns.items()}
    except Lacking as lacking:
        raise InputError(lacking.problem) from None
    for index, cells in enumerate(zip(*values.values(), strict=True)):
        yield f"row {index + 1} below the header", dict(zip(values, cells, strict=True))


def _key(name: str, keys: Sequence[str], path: str) -> str:
    if name.lower() not in keys:
        raise InputError(f"{path}: unknown column {name!r}. {nearest(name.lower(), keys)}")
    return name.lower()


def _values(key: str, cells: list[str | None], table: Grid) -> list[Any]:
    if key == "recheck":
        return [
            cell and decode_document(cell.encode(), "json", f"{table.name}, a 'recheck' cell,")
            for cell in cells
        ]
    if key not in ("deviation", "tolerance"):
        return [cell and cell.strip() for cell in cells]
    texts = [cell or "" for cell in cells]
    if table.decimal_comma and (row := doubtful_point(texts)) is not None:
        doubt = f"where ';' separates, the '.' of {texts[row]} may mark thousands or decimals"
        raise InputError(f"{table.place(row)}, {key}: {doubt}. Write decimals with ','.")
    return [_number(text.strip(), key, row, table) for row, text in enumerate(texts)]


def _number(text: str, key: str, row: int, table: Grid) -> object:
    if text.lower() == "nan":
        return float("nan")
    try:
        value = number_in(text.removesuffix("%"), table.decimal_comma)
    except NoNumber:
        raise InputError(
            f"{table.place(row)}, {key}: {text[:40]!r} is no number. Write one, such as 0.5."
        ) from None
    share = exact(value) if text.endswith("%") else None
    return value if share is None else share / 100
