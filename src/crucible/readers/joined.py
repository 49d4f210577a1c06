"""The tables of several files as one: their rows follow each other, and columns are matched by name."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from crucible.expect.data import Column, Lacking, Node, Table
from crucible.readers.columns import column_of


def joined(tables: Sequence[tuple[str, Table]]) -> Table:
    """Takes each table with its file's name."""
    return tables[0][1] if len(tables) == 1 else _JoinedTable(tables)


class _Joined(Node):
    def __init__(self, parts: Sequence[tuple[str, Node]], table: Table) -> None:
        self._parts = parts
        self._table = table
        self._built: dict[str | int, Node] = {}

    def names(self) -> Sequence[str]:
        return list({name: None for _, part in self._parts for name in part.names()})

    def child(self, key: str | int) -> Node:
        if key not in self._built:
            self._built[key] = self._join(key)
        return self._built[key]

    def _join(self, key: str | int) -> Node:
        children = []
        for name, part in self._parts:
            try:
                children.append((name, part.child(key)))
            except Lacking:
                if isinstance(part, Table) and len(self._parts) > 1 and not part.rows():
                    continue
                having = next((other for other, node in self._parts if key in node.names()), None)
                if having is None or key in part.names():
                    raise
                problem = f"the files' columns differ: {having} has {key!r} and {name} does not."
                raise Lacking("measurement", f"{problem} Make them agree, or narrow `file`.") from None
        if not children:
            return super().child(key)
        columns = [(name, child) for name, child in children if isinstance(child, Column)]
        if not columns:
            return _Joined(children, self._table)
        if len(columns) < len(children):
            raise Lacking(
                "value", f"{key!r} holds values in {columns[0][0]} only. Give every file one shape."
            )
        if len({column.unit for _, column in columns if len(column.values)}) > 1:
            raise Lacking("value", f"the files write {key!r} in different units. Make them agree.")
        return _stacked([column for _, column in columns], self._table)


class _JoinedTable(_Joined, Table):
    def __init__(self, tables: Sequence[tuple[str, Table]]) -> None:
        super().__init__(tables, self)
        self._tables = [table for _, table in tables]

    def rows(self) -> int:
        return sum(table.rows() for table in self._tables)

    def prepare(self, names: Collection[str]) -> None:
        for table in self._tables:
            table.prepare(names)

    def written(self, name: str) -> list[str | None] | None:
        """The cells as the files spell them, where those are text."""
        self.child(name)
        parts = [getattr(table, "written", None) for table in self._tables if table.rows()]
        return [cell for part in parts if part for cell in part(name)] if all(parts) else None

    def child(self, key: str | int) -> Node:
        if isinstance(key, int):
            raise Lacking("measurement", f"several files match, so row [{key}] is ambiguous. Name one file.")
        return super().child(key)


def _stacked(columns: Sequence[Column], table: Table) -> Column:
    import numpy as np

    columns = [column for column in columns if len(column.values)] or columns[:1]
    odd = next((column.odd for column in columns if column.odd), "")
    if odd:
        columns = [_as_written(column) for column in columns]
    if len({(column.values.dtype, bool(column.odd)) for column in columns}) == 1:
        gaps = [np.zeros(len(c.values), bool) if c.empty is None else c.empty for c in columns]
        empty = np.concatenate(gaps)
        values = np.concatenate([column.values for column in columns])
        whole = Column(values, empty=empty if empty.any() else None, table=table)
    else:
        cells = [cell for column in columns for cell in _cells(column)]
        whole = column_of(cells, lambda row: f"row {row + 1} of the joined files", table=table)
    whole.odd = odd
    if not odd:
        whole.unit = columns[0].unit
        if all(column.written for column in columns):
            whole.written = partial(_stacked_as_written, columns, table)
    return whole


def _stacked_as_written(columns: Sequence[Column], table: Table) -> Column:
    return _stacked([_as_written(column) for column in columns], table)


def _as_written(column: Column) -> Column:
    return column.written() if column.written else column


def _cells(column: Column) -> list[Any]:
    cells = column.values.astype(object)
    if column.empty is not None:
        cells[column.empty] = None
    return list(cells)
