"""Sets of rows, and which row of one belongs with which row of another."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from crucible.expect.data import Column, Lacking, Node
from crucible.expect.numbers import Array
from crucible.expect.origin import Found


def is_text(column: Column) -> bool:
    return column.values.dtype.kind in "OU" and len(column.values) > 0 and isinstance(column.values[0], str)


def coded(cells: list[Any]) -> tuple[Array, dict[Any, int]]:
    """A small integer per cell, equal where the cells are, and the code of each distinct cell."""
    codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    kind = np.min_scalar_type(len(codes))
    return np.fromiter(map(codes.__getitem__, cells), kind, len(cells)), codes


def rows_told(cells: Array) -> str:
    """Such as "row 7" or "3 rows, from row 7"."""
    count, first = int(np.count_nonzero(cells)), f"row {int(cells.argmax()) + 1:,}"
    return first if count == 1 else f"{count:,} rows, from {first}"


class Frame:
    """The rows of one table, of one list, or of one benchmark."""

    def __init__(self, found: Found, column: Column) -> None:
        self.origin = found.origin
        self.label = found.label if column.table is None else found.origin.name
        self.size = len(column.values)
        self.serial = column.serial
        self.runs = column.runs
        self._processes = column.clusters
        self._listed = column.table is None and found.parent is not None and found.origin.is_document()
        self._holder: Node | None = found.parent if self._listed else column.table
        """Where the `key` and `cluster` columns are."""

    @cached_property
    def _is_one_per_run(self) -> bool:
        return self.runs is not None and self._processes is None

    def has_same_rows(self, other: "Frame") -> bool:
        by_run = self._is_one_per_run and other._is_one_per_run and self.origin is other.origin
        return self is other or (by_run and np.array_equal(self.runs, other.runs))  # type: ignore[arg-type]

    @property
    def is_keyed(self) -> bool:
        return self.origin.key is not None and self._holder is not None

    @cached_property
    def clusterings(self) -> list[Array]:
        """Each way in which the rows hang together: by process, and by the `cluster` column."""
        ways = [] if self._processes is None else [self._processes]
        if self.origin.cluster is not None and (self._holder is not None or not self._is_one_per_run):
            ways.append(coded(self._labels("cluster", self.origin.cluster))[0])
        return ways

    @cached_property
    def repeated_keys(self) -> Array | None:
        """A code for each row's key, where some key has several rows and no `cluster` says more of them."""
        if self.origin.key is None or self.origin.cluster is not None or self.runs is not None:
            return None
        try:
            labels = self._key_labels
        except Lacking:
            # A document's other lists need not have the key. Pairing reports one that is at fault.
            return None
        return coded(labels)[0] if len(set(labels)) < self.size else None

    @cached_property
    def _key_labels(self) -> list[Any]:
        assert self.origin.key is not None
        return self._labels("key", self.origin.key)

    @cached_property
    def _keys(self) -> list[str]:
        keys = list(map(str, self._key_labels))
        if self.runs is None:
            return keys
        return [f"{key} of run {run + 1}" for key, run in zip(keys, self.runs.tolist(), strict=True)]

    def _labels(self, role: str, name: str) -> list[Any]:
        what = f"the '{role}' {name!r} of {self.origin.name}"
        try:
            column = self._holder.child(name) if self._holder else None
        except Lacking as lack:
            raise Lacking(lack.lacks, f"{what} cannot be used: {lack.problem}") from None
        if not isinstance(column, Column) or len(column.values) != self.size:
            raise Lacking(
                "measurement", f"{what} is no column of the rows of {self.label}. Name one that is."
            )
        if column.empty is not None and column.empty.any():
            raise Lacking("value", f"{what} is empty in {rows_told(column.empty)}. Give every row one.")
        # As numbers, versions 3.1 and 3.10 would be one label.
        spelled = column.written() if column.written and column.values.dtype.kind == "f" else column
        labels: list[Any] = spelled.values.tolist()
        if spelled.values.dtype.kind == "f":
            return [int(label) if label.is_integer() else label for label in labels]
        return labels

    def keys(self, rows: Array | None) -> list[str]:
        return self._keys if rows is None else [self._keys[row] for row in rows.tolist()]

    def order_of(self, other: "Frame") -> Array | None:
        """For each row here, the row of `other` that belongs with it. None: the row at the same place."""
        if self.has_same_rows(other):
            return None
        if self._listed and other._listed and self._holder is other._holder:
            if self.size == other.size and np.array_equal(self.runs, other.runs):  # type: ignore[arg-type]
                return None
            sizes = f"{self.label} has {self.size:,} items and {other.label} has {other.size:,}"
            raise Lacking("value", f"{sizes}, so they cannot be paired. Make them equally long.")
        if self.is_keyed and other.is_keyed:
            return match_keys(self.keys(None), other.keys(None), (self.label, other.label))
        raise Lacking(
            "value",
            f"nothing pairs the rows of {self.label} with those of {other.label}. "
            "Give both sources a 'key', or compare a statistic of each.",
        )


def match_keys(first: list[str], second: list[str], labels: tuple[str, str]) -> Array:
    """For each of the first keys, its place among the second. Every key must be in both, once."""
    sides = (first, second)
    places = [{key: place for place, key in enumerate(keys)} for keys in sides]
    for keys, known, label in zip(sides, places, labels, strict=True):
        if len(known) < len(keys):
            repeated = [key for key, count in Counter(keys).items() if count > 1]
            problem = f"{label} has duplicate keys ({_some(repeated)}), so its rows cannot be paired."
            raise Lacking("value", f"{problem} Give each row a key of its own.")
    if places[0].keys() != places[1].keys():
        strays = ([key for key in sides[side] if key not in places[1 - side]] for side in (0, 1))
        told = "; ".join(
            f"only {label} has {_some(keys)}" for label, keys in zip(labels, strays, strict=True) if keys
        )
        raise Lacking("value", f"there are unmatched keys: {told}. Measure the same rows on both sides.")
    return np.fromiter(map(places[1].__getitem__, first), np.intp, len(first))


def _some(keys: list[str]) -> str:
    more = f" and {len(keys) - 3:,} more" if len(keys) > 3 else ""
    return ", ".join(repr(key[:60]) for key in keys[:3]) + more
