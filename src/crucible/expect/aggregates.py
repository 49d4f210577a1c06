"""One call over rows: an exact number, or a statistic."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from crucible.base.numbers import exact
from crucible.expect.data import Column, Figure, Lacking, Summaries, Summary, Table
from crucible.expect.memo import Memo
from crucible.expect.origin import Found, Origin
from crucible.expect.statistics import OfRows, OfSummary, Single
from crucible.expect.syntax import CONDITIONS, Aggregate, Fact, Path, Term

if TYPE_CHECKING:
    from crucible.expect.rows import Rows
    from crucible.expect.selection import Selector


class Result(NamedTuple):
    value: Fraction | Single
    unit: str = ""
    n: int | None = None
    notes: tuple[str, ...] = ()
    floating: bool = False


class Aggregator:
    def __init__(
        self,
        origins: Mapping[str, Origin],
        missing: Fraction | str | None,
        memo: Memo,
        value_of: Callable[[Term], tuple[Fraction, str]],
    ) -> None:
        self._origins = origins
        self._missing = missing
        self._memo = memo
        self._value_of = value_of

    @cached_property
    def _selector(self) -> "Selector":
        # Loaded late, because it needs NumPy.
        from crucible.expect.selection import Selector

        return Selector(self._origins, self._missing, self._memo, self._value_of)

    def result(self, call: Aggregate) -> Result:
        return self._memo.get((self, call), lambda: self._result(call))

    def _result(self, call: Aggregate) -> Result:
        argument = call.argument
        found = self._origins[argument.source].find(argument) if isinstance(argument, Path | Fact) else None
        if found and call.where is None and isinstance(found.node, Summary):
            return _reported(call, found, found.node)
        if found and call.where is None and isinstance(found.node, Summaries):
            return self._over_runs(call, found, found.node)
        if call.function == "count":
            return self._count(call, found)
        return _of_rows(call.function, call.level, self._selector.rows(argument, call.where))

    def _over_runs(self, call: Aggregate, found: Found, node: Summaries) -> Result:
        name = "mean" if call.function == "rate" else call.name
        rows = self._selector.rows_of(
            found._replace(notes=(*found.notes, f"over each run's {name}")), node.column(name)
        )
        if call.function == "quantile":
            return _of_rows("quantile", Fraction(1, 2), rows)
        return _of_rows(name, None, rows)

    def _count(self, call: Aggregate, found: Found | None) -> Result:
        whole_source = isinstance(call.argument, Path) and not call.argument.keys
        if found and isinstance(found.node, Table):
            if not found.node.rows():
                # A pattern that fits nothing, or a lone header, must not pass as a count of 0.
                mend = "Check what the source gave; if none is the right answer, have it write the number 0."
                raise Lacking("measurement", f"{found.label} has no rows. {mend}")
            if call.where is None:
                return Result(Fraction(found.node.rows()), notes=found.notes)
            rows = self._selector.rows(call.where, None)
            if not rows.frames or rows.frames[0][0].size != found.node.rows():
                raise Lacking("value", f"where= is not about the rows of {found.label}. Use its columns.")
            return _true_rows(rows)
        if found and not isinstance(found.node, Column | Figure | Summary | Summaries):
            raise found.not_a_value()
        if found and call.where is None and _is_empty_list(found):
            return Result(Fraction(0), notes=found.notes)
        rows = self._selector.rows(call.argument, call.where)
        if isinstance(call.argument, CONDITIONS):
            return _true_rows(rows)
        label, numbers, column = rows.cells.label, rows.cells.numbers, rows.cells.column
        if not rows.frames or (column is not None and column.figures and not whole_source):
            mend = "Compare it as it stands, or take its sum() or max()."
            raise Lacking("value", f"{label} is one figure a run, not rows to count. {mend}")
        samples = found and column and column.table is None and not found.origin.is_document()
        if numbers is not None and not (whole_source or samples or rows.cells.unit) and numbers.is_binary:
            if numbers.floats.dtype == bool and column is not None and column.table is not None:
                return _true_rows(rows)
            mend = f"Write count({label} == 1) for the ones, or count({label} >= 0) for all rows."
            raise Lacking("value", f"count({label}) is ambiguous, since it holds only 0 and 1. {mend}")
        return Result(Fraction(rows.count), notes=rows.cells.notes)


def _is_empty_list(found: Found) -> bool:
    node = found.node
    return isinstance(node, Column) and node.table is None and not len(node.values)


def _true_rows(rows: "Rows") -> Result:
    rows.cells.truths()
    return _of_rows("sum", None, rows)


def _of_rows(function: str, level: Fraction | None, rows: "Rows") -> Result:
    cells, numbers = rows.cells, rows.numbers
    if function == "rate" and (cells.unit or cells.scale != 1 or not numbers.is_binary):
        mend = f"Write a condition, such as rate({cells.label} > 0), or use mean()."
        raise Lacking(
            "value", f"rate() needs true and false, or 0 and 1, and {cells.label} holds more. {mend}"
        )
    if function in ("mean", "rate", "quantile"):
        return Result(OfRows(rows, level), cells.unit)
    if function == "sum":
        value = numbers.mean * rows.count if numbers.total is None else numbers.total
        return Result(
            value * cells.scale, cells.unit, rows.count, cells.notes, floating=numbers.total is None
        )
    value = numbers.ranked(0 if function == "min" else rows.count - 1)
    return Result(value * cells.scale, cells.unit, rows.count, cells.notes)


def _reported(call: Aggregate, found: Found, summary: Summary) -> Result:
    if call.function == "count" and summary.n is not None:
        return Result(Fraction(summary.n), notes=found.notes)
    name = "mean" if call.function == "rate" and summary.binary else call.name
    if name not in summary.statistics:
        raise not_kept(found.label, name, summary)
    value = exact(summary.statistics[name].value)
    if value is None:
        raise Lacking("value", f"the {name} of {found.label} is NaN or infinite. Check the tool's output.")
    if call.is_statistic:
        return Result(OfSummary(summary, name, value, found.unit.scale), found.unit.dimension)
    return Result(value * found.unit.scale, found.unit.dimension, summary.n, found.notes)


def not_kept(label: str, name: str, summary: Summary) -> Lacking:
    kept = ", ".join(summary.statistics) or "nothing"
    problem = f"the file kept no samples of {label} and no {name}, only: {kept}."
    return Lacking("measurement", f"{problem} Claim one of those, or have the tool keep its samples.")
