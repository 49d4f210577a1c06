"""The runs of a `repeat` as one source: a figure per run is a column, and rows are clustered by run."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from crucible.base.numbers import clamped, exact
from crucible.expect.aggregates import not_kept
from crucible.expect.data import Column, Figure, Lacking, Node, Summaries, Summary, Table
from crucible.expect.frames import is_text
from crucible.expect.units import reported_unit
from crucible.readers.columns import column_of


def join(nodes: Sequence[Node], tables: "_Tables | None" = None) -> Node:
    tables = _Tables() if tables is None else tables
    joined: Node
    if figures := _all(nodes, Figure):
        joined = _of_figures([figure.value for figure in figures], [figure.unit for figure in figures])
    elif columns := _all(nodes, Column):
        joined = _JoinedColumn(columns, tables)
    elif summaries := _all(nodes, Summary):
        joined = _JoinedSummaries(summaries, tables)
    elif parts := _all(nodes, Table):
        joined = tables.of(parts)
    elif any(isinstance(node, Figure | Column | Summary) for node in nodes):
        raise Lacking("value", "the runs gave results of unlike shapes. Have each run write the same.")
    else:
        joined = _Joined(nodes, tables)
    # A figure's note, such as "of 412 failed", is true of the whole only where every run has it.
    notes = dict.fromkeys(node.note for node in nodes if node.note)
    joined.note = "" if figures and len(notes) > 1 else "; ".join(list(notes)[:3])
    return joined


def _all(nodes: Sequence[Node], kind: type) -> list[Any]:
    return list(nodes) if all(isinstance(node, kind) for node in nodes) else []


class _Tables:
    """One joined table for each table of the runs, so that its columns stay paired."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, ...], _JoinedTable] = {}

    def of(self, parts: Sequence[Table]) -> "_JoinedTable":
        key = tuple(map(id, parts))
        if key not in self._known:
            self._known[key] = _JoinedTable(parts, self)
        return self._known[key]


class _Joined(Node):
    def __init__(self, nodes: Sequence[Node], tables: _Tables) -> None:
        self._nodes = nodes
        self._tables = tables
        self._built: dict[str | int, Node] = {}

    def names(self) -> Sequence[str]:
        return self._nodes[0].names()

    def child(self, key: str | int) -> Node:
        if key not in self._built:
            children = []
            for run, node in enumerate(self._nodes, 1):
                try:
                    children.append(node.child(key))
                except Lacking as lack:
                    raise Lacking(lack.lacks, f"run {run}: {lack.problem}") from None
            self._built[key] = join(children, self._tables)
        return self._built[key]


class _JoinedTable(_Joined, Table):
    _nodes: Sequence[Table]

    def rows(self) -> int:
        return sum(table.rows() for table in self._nodes)

    def prepare(self, names: Collection[str]) -> None:
        for table in self._nodes:
            table.prepare(names)


class _JoinedSummaries(_Joined, Summaries):
    _nodes: Sequence[Summary]

    def __init__(self, nodes: Sequence[Summary], tables: _Tables) -> None:
        super().__init__(nodes, tables)
        self.unit = _common_unit([summary.unit for summary in nodes])[0]

    def column(self, statistic: str) -> Column:
        for summary in self._nodes:
            if statistic not in summary.statistics:
                raise not_kept("each run", statistic, summary)
        values = [exact(summary.statistics[statistic].value) for summary in self._nodes]
        return _of_figures(values, [summary.unit for summary in self._nodes])


class _JoinedColumn(_Joined, Column):
    def __init__(self, columns: Sequence[Column], tables: _Tables) -> None:
        _Joined.__init__(self, columns, tables)
        sizes = [len(column.values) for column in columns]
        if 0 in sizes and any(sizes):
            raise Lacking(
                "measurement", f"run {sizes.index(0) + 1} gave no rows. Check what the source wrote."
            )
        runs = np.repeat(np.arange(len(columns)), sizes)
        rows = _concatenated(columns, runs)
        parts = [column.table for column in columns if column.table is not None]
        table = tables.of(parts) if len(parts) == len(columns) else None
        clusters = runs if max(sizes) > 1 else None
        Column.__init__(
            self, rows.values, unit=rows.unit, empty=rows.empty, table=table, clusters=clusters, odd=rows.odd
        )
        self.runs = runs
        if all(column.written for column in columns):
            self.written = lambda: _concatenated([_as_written(column) for column in columns], runs)


def _as_written(column: Column) -> Column:
    return column.written() if column.written else column


def _concatenated(columns: Sequence[Column], runs: Any) -> Column:
    unit, factors = _common_unit([column.unit for column in columns])
    odd = next((f"run {run}: {column.odd}" for run, column in enumerate(columns, 1) if column.odd), "")
    if any(map(is_text, columns)):
        columns = [_as_written(column) for column in columns]
    if len({(column.values.dtype, is_text(column), column.unit) for column in columns}) == 1:
        gaps = [
            np.zeros(len(column.values), bool) if column.empty is None else column.empty for column in columns
        ]
        empty = np.concatenate(gaps)
        values = np.concatenate([column.values for column in columns])
        return Column(values, unit=unit, empty=empty if empty.any() else None, odd=odd)
    cells: list[Any] = []
    for column, factor in zip(columns, factors, strict=True):
        own = column.values.tolist()
        for row in [] if column.empty is None else np.flatnonzero(column.empty):
            own[row] = None
        cells += own if factor == 1 else [_cell(exact(cell) or cell, factor) for cell in own]
    return column_of(cells, lambda row: f"run {runs[row] + 1}", unit=unit)


def _of_figures(values: Sequence[Fraction | str | None], units: Sequence[str]) -> Column:
    unit, factors = _common_unit(units)
    column = column_of(list(map(_cell, values, factors)), lambda row: f"run {row + 1}", unit=unit)
    column.runs = np.arange(len(values))
    column.figures = True
    return column


def _cell(value: object, factor: Fraction) -> object:
    if not isinstance(value, Fraction):
        return value
    value *= factor
    if value.denominator == 1:
        return int(value)
    return clamped(value) if exact(clamped(value)) == value else value


def _common_unit(units: Sequence[str]) -> tuple[str, list[Fraction]]:
    """The first run's unit, and the factor that turns each run's values into it."""
    known = [reported_unit(unit) for unit in units]
    if len({unit.dimension for unit in known}) > 1:
        raise Lacking(
            "value", "the runs gave results in units that do not fit. Have each run measure the same."
        )
    return units[0], [unit.scale / known[0].scale for unit in known]
