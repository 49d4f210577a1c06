"""Parquet, a column at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from crucible.expect.data import Column, Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.columns import odd_cell
from crucible.readers.files import wrong_format
from crucible.readers.joined import joined
from crucible.readers.values import absent, cells_node

MAX_ROWS = 200_000_000
"""A few kilobytes of Parquet can stand for billions of rows."""


def read(files: Sequence[File], options: Options) -> Node:
    return joined([(file.name, _Parquet(file)) for file in files])


class _Parquet(Table):
    def __init__(self, file: File) -> None:
        self._file = file
        self._built: dict[str, Node] = {}
        with self._reading():
            self._scan = pl.scan_parquet(file.path, glob=False, hive_partitioning=False)
            self._names = self._scan.collect_schema().names()
            self._count: int = self._scan.select(pl.len()).collect().item()
        if self._count > MAX_ROWS:
            raise Lacking(
                "measurement", f"{file.name} has more than {MAX_ROWS:,} rows. Take a sample of them."
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise wrong_format(self._file, "parquet", "it is damaged, or no Parquet file") from None

    def rows(self) -> int:
        return self._count

    def names(self) -> Sequence[str]:
        return self._names

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str) or key not in self._names:
            raise absent(key, self._file.name, self._names)
        if key not in self._built:
            with self._reading():
                # By position, since Polars takes names such as "*" for patterns.
                series = self._scan.select(pl.nth(self._names.index(key))).collect().to_series()
                self._built[key] = self._node(series)
        return self._built[key]

    def _node(self, series: pl.Series) -> Node:
        kind, unit = series.dtype, ""
        if isinstance(kind, pl.Duration):
            series, unit = series.to_physical(), kind.time_unit
        elif kind.is_float():
            # By way of its spelling, so that a narrow float's 0.1 is one tenth too.
            series = (series if kind == pl.Float64 else series.cast(pl.String).cast(pl.Float64)).fill_nan(
                None
            )
        elif kind.is_integer():
            narrow = series.cast(pl.Int64, strict=False)
            series = narrow if narrow.null_count() == series.null_count() else series
        elif kind.is_temporal():
            series = series.cast(pl.String)
        if series.dtype in (pl.String, pl.Categorical, pl.Enum) and series.null_count() < len(series):
            return self._texts(series.cast(pl.String))
        if series.dtype not in (pl.Float64, pl.Int64, pl.Boolean):
            return cells_node(series.to_list(), self, f"{self._file.name}[{series.name!r}]", self._place)
        empty = series.is_null().to_numpy() if series.null_count() else None
        filled = series.fill_null(False if series.dtype == pl.Boolean else 0)
        return Column(filled.to_numpy(writable=True), unit=unit, empty=empty, table=self)

    def _texts(self, series: pl.Series) -> Column:
        """One Python string for each distinct text, not for each row."""
        empty = series.is_null().to_numpy()
        filled = series.fill_null("")
        distinct = filled.unique()
        texts = distinct.to_numpy()[filled.cast(pl.Enum(distinct)).to_physical().to_numpy()]
        first = int(empty.argmin())
        odd = odd_cell(self._place(first), texts[first])
        return Column(texts, empty=empty if empty.any() else None, table=self, odd=odd)

    def _place(self, row: int) -> str:
        return f"{self._file.name}, row {row + 1}"
