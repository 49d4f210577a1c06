"""What evaluation tools share: a table with a row per sample, and a mean with its standard error."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

from crucible.expect.data import Lacking, Node, Reported, Summary, Table
from crucible.readers.columns import column_of
from crucible.readers.tools.samples import finite
from crucible.readers.values import absent


class Scores(Table):
    """None is an empty cell. Rows that put the same question are one cluster."""

    def __init__(
        self,
        name: str,
        columns: Mapping[str, Sequence[Any]],
        questions: Sequence[Hashable],
        *,
        notes: Sequence[str],
        why_empty: Mapping[str, str],
        units: Mapping[str, str],
    ) -> None:
        self._name = name
        self._columns = columns
        self._questions = questions
        self._why_empty = why_empty
        self._units = units
        self._built: dict[str, Node] = {}
        self.note = "; ".join(dict.fromkeys(notes))

    def rows(self) -> int:
        return len(self._questions)

    def names(self) -> Sequence[str]:
        return list(self._columns)

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str) or key not in self._columns:
            raise absent(key, self._name, self.names())
        if key not in self._built:
            column = column_of(self._columns[key], self._place, table=self, unit=self._units.get(key, ""))
            column.clusters = self._clusters
            why = self._why_empty.get(key, "") if column.empty is not None else ""
            column.note = "; ".join(filter(None, (self.note, why)))
            self._built[key] = column
        return self._built[key]

    @cached_property
    def _clusters(self) -> Any:
        import numpy as np

        numbers: dict[Hashable, int] = {}
        clusters = [numbers.setdefault(question, len(numbers)) for question in self._questions]
        return np.array(clusters) if len(numbers) < len(clusters) else None

    def _place(self, row: int) -> str:
        return f"{self._name}, row {row + 1}"


def mean_score(name: str, value: object, stderr: object, n: int | None, note: str = "") -> Summary:
    """A reported mean. A standard error that is no number, such as N/A, is unknown and not 0."""
    mean, error = finite(value), finite(stderr)
    if mean is None:
        raise Lacking("value", f"{name} is not a number. Run the evaluation again.")
    error = error if error is not None and error >= 0 else None
    summary = Summary({"mean": Reported(mean, stderr=error)}, n=n, binary=_all_0_or_1(mean, error, n))
    summary.note = note
    return summary


def _all_0_or_1(mean: float, stderr: float | None, n: int | None) -> bool:
    """Among scores from 0 to 1, only those that are all 0 or 1 spread as widely as their mean allows."""
    if stderr is None or not n or n < 2 or not 0 <= mean <= 1:
        return False
    widest = math.sqrt(mean * (1 - mean) / (n - 1))
    return abs(mean * n - round(mean * n)) < 1e-6 and math.isclose(stderr, widest, rel_tol=0.01)


def part_of_data_set(ran: int, whole: int | None) -> str:
    return f"only {ran} of the data set's {whole} samples ran" if whole and ran < whole else ""
