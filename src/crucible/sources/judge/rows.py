"""The rows to be judged, as plain values that a transcript can hold."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from crucible.base.errors import nearest
from crucible.base.numbers import plain, stored
from crucible.expect.data import Column, Lacking, Node, Table
from crucible.readers.judge_transcript import Kept, Ties

MAX_ROWS = 1_000_000
_MAX_DEPTH = 32


def table_in(rows: Node, name: str) -> Table:
    if not isinstance(rows, Table):
        raise Lacking("measurement", f"{name} is not a table. Give the judge rows with named columns.")
    if not 0 < (count := rows.rows()) <= MAX_ROWS:
        raise Lacking("measurement", f"{name} has {count:,} rows. Give the judge from 1 to {MAX_ROWS:,}.")
    rows.prepare(rows.names())
    return rows


def shown_cells(table: Table, column: str) -> Sequence[Any]:
    """As the file spells them where the reader kept that, since 0.50 and 0.5 are different answers."""
    if column not in table.names():
        problem = f"the rows have no column {column!r}. {nearest(column, table.names())}"
        raise Lacking("measurement", problem.strip())
    if hasattr(table, "written") and (written := table.written(column)) is not None:
        return [_encodable(cell) for cell in written]
    node = table.child(column)
    if isinstance(node, Column) and node.written:
        node = node.written()
    return _cells(node, table.rows(), spell=True)


def kept_columns(table: Table) -> dict[str, Kept]:
    columns = {}
    for name in table.names():
        # As in any table, a column that cannot be read harms only the claims that use it.
        with suppress(Lacking):
            columns[_encodable(name)] = _kept(table.child(name), table.rows())
    return columns


def _kept(node: Node, rows: int) -> Kept:
    cells = _cells(node, rows)
    if not isinstance(node, Column):
        return Kept(cells)
    if fractions := any(isinstance(cell, Fraction) for cell in cells):
        cells = [stored(cell) if isinstance(cell, Fraction) else cell for cell in cells]
    return Kept(cells, node.unit, fractions, _cells(node.written(), rows) if node.written else None)


def ties_of(table: Table, column: str) -> Ties:
    """All columns of a table share them, so any one tells."""
    node = table.child(column)
    while not isinstance(node, Column):
        node = node.child(next(iter(node.names()), 0))
    clusters, runs = (None if each is None else each.tolist() for each in (node.clusters, node.runs))
    return Ties(clusters, runs, node.serial)


def _cells(node: Node, rows: int, *, spell: bool = False, depth: int = 0) -> list[Any]:
    if isinstance(node, Column):
        cells = node.values.tolist()
        if node.empty is not None:
            cells = [None if empty else cell for cell, empty in zip(cells, node.empty, strict=True)]
        if any(isinstance(cell, float) and math.isinf(cell) for cell in cells):
            raise Lacking("value", "a column holds an infinite number. Mend that value.")
        if spell:
            return [_shown(cell) for cell in cells]
        if depth and any(isinstance(cell, Fraction) for cell in cells):
            raise Lacking("value", "a nested number has more digits than a float. Give it its own column.")
        return [_encodable(cell) for cell in cells]
    if depth > _MAX_DEPTH:
        raise Lacking("value", f"a cell is nested more than {_MAX_DEPTH} deep. Flatten it.")
    keys: Sequence[Any] = node.names() or range(node.items() if hasattr(node, "items") else 0)
    parts = {key: _cells(node.child(key), rows, spell=spell, depth=depth + 1) for key in keys}
    return [_nested({key: cells[row] for key, cells in parts.items()}) for row in range(rows)]


def _nested(parts: dict[Any, Any]) -> Any:
    """One row's object or list, without the parts that only other rows have."""
    present = [key for key, part in parts.items() if part is not None]
    if not present:
        return None
    if isinstance(present[0], str):
        return {_encodable(key): parts[key] for key in present}
    return [parts[index] for index in range(present[-1] + 1)]


def _shown(cell: Any) -> Any:
    if isinstance(cell, Fraction):
        return plain(cell)
    # A whole number among decimals was made a float by its column.
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else _encodable(cell)
    )


def _encodable(cell: Any) -> Any:
    """JSON can spell half of a surrogate pair, and UTF-8 cannot."""
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell
