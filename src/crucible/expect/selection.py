"""From the argument and the `where` of a call to the rows that it is about."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import reduce

import numpy as np
from msgspec.structs import replace

from crucible.base.numbers import plain
from crucible.expect import cells as rowwise
from crucible.expect.cells import SHARE, ZERO, Cells, Gap
from crucible.expect.data import Column, Figure, Lacking, Summaries, Summary
from crucible.expect.frames import Frame, is_text
from crucible.expect.memo import Memo
from crucible.expect.numbers import Array, Numbers
from crucible.expect.origin import Found, Origin
from crucible.expect.ranges import Range
from crucible.expect.rows import Rows
from crucible.expect.syntax import (
    Abs,
    Aggregate,
    Arithmetic,
    Comparison,
    Constant,
    Fact,
    Logic,
    Path,
    Term,
    Text,
)
from crucible.expect.words import compare_text

_FILL_OR_DROP = 'Fill the cells, or have the claim say missing = "drop" or missing = NUMBER.'


class Selector:
    """Serves the claims that say the same of `missing`."""

    def __init__(
        self,
        origins: Mapping[str, Origin],
        missing: Fraction | str | None,
        memo: Memo,
        value_of: Callable[[Term], tuple[Fraction, str]],
    ) -> None:
        self._origins = origins
        self._drop = missing == "drop"
        self._fill = missing if isinstance(missing, Fraction) else None
        self._memo = memo
        self._value_of = value_of
        """A figure or an inner call: its value in base units, and its dimension."""
        self._frames: dict[Hashable, Frame] = {}
        self._orders: dict[tuple[Frame, Frame], Array | None] = {}
        self._columns: dict[tuple[Term, Frame], Cells] = {}

    def rows(self, argument: Term, where: Term | None) -> Rows:
        return self._memo.get((self, argument, where), lambda: self._select(argument, where), Rows.cost)

    def rows_of(self, found: Found, column: Column) -> Rows:
        """All rows of a column that no name leads to."""
        frame = Frame(found, column)
        return self._kept(self._read(found, column, None), [(frame, None)], None)

    def _select(self, argument: Term, where: Term | None) -> Rows:
        uses = [
            self._origins[use.source].find(use) for term in (argument, where) if term for use in _uses(term)
        ]
        frames = dict.fromkeys(self._frame(use, use.node) for use in uses if isinstance(use.node, Column))
        base = next(iter(frames), None)
        aligned = [(frame, self._order(base, frame)) for frame in frames if base]
        return self._kept(
            self._cells(argument, base), aligned, None if where is None else self._cells(where, base)
        )

    def _kept(self, values: Cells, frames: list[tuple[Frame, Array | None]], where: Cells | None) -> Rows:
        size = frames[0][0].size if frames else 1
        chosen, kept, gaps = None, None, []
        if where is not None:
            values = replace(values, notes=values.notes + where.notes)
            chosen, kept = where.truths(), where.places
            if len(chosen) < size:
                chosen = np.broadcast_to(chosen, size)
                kept = np.flatnonzero(chosen)
            # A row of which `where` cannot tell is no row that it leaves out.
            gaps = [(gap, np.broadcast_to(gap.rows, size)) for gap in where.gaps]
        gaps += [
            (gap, np.broadcast_to(gap.rows if chosen is None else gap.rows & chosen, size))
            for gap in values.gaps
        ]
        empty = [rows for gap, rows in gaps if gap.droppable]
        dropped = reduce(np.logical_or, empty) if self._drop and empty else None
        for gap, rows in sorted(gaps, key=lambda each: not each[0].droppable):
            if (left := rows if dropped is None else rows & ~dropped).any():
                raise gap.lacking(left)
        if dropped is not None and (count := np.count_nonzero(dropped)):
            kept = np.flatnonzero(~dropped if chosen is None else chosen & ~dropped)
            note = f"dropped {count:,} {'row' if count == 1 else 'rows'} with an empty cell"
            values = replace(values, notes=(*values.notes, note))
        return Rows(values, frames, chosen, kept)

    def _frame(self, found: Found, column: Column) -> Frame:
        owner = id(column if column.table is None else column.table)
        if owner not in self._frames:
            if not len(column.values):
                raise Lacking("measurement", f"{found.label} has no rows. Check what the source gave.")
            self._frames[owner] = Frame(found, column)
        return self._frames[owner]

    def _order(self, base: Frame, frame: Frame) -> Array | None:
        if (base, frame) not in self._orders:
            self._orders[base, frame] = base.order_of(frame)
        return self._orders[base, frame]

    def _cells(self, term: Term, base: Frame | None) -> Cells:
        if isinstance(term, Constant):
            label = f"{plain(term.value)} {term.unit}".strip()
            return rowwise.scalar(term.value, term.unit, label, any_unit=not (term.value or term.unit))
        if isinstance(term, Text):
            return Cells(repr(term.value[:60]), scalar=term.value)
        if isinstance(term, Path | Fact):
            return self._named(term, base)
        if isinstance(term, Aggregate):
            return rowwise.scalar(*self._value_of(term), f"{term.name}(...)")
        return self._memo.get((self, term, base), lambda: self._calculated(term, base), _cost)

    def _calculated(self, term: Term, base: Frame | None) -> Cells:
        first, *rest = (self._cells(part, base) for part in term.parts)
        if isinstance(term, Arithmetic):
            return rowwise.arithmetic(term.operator, first, *rest)
        if isinstance(term, Logic):
            return rowwise.logic(term.operator, first, *rest)
        if isinstance(term, Comparison):
            if first.numbers is None or rest[0].numbers is None:
                return compare_text(term.operator, first, rest[0], self._fill)
            return rowwise.compare_numbers(term.operator, first, *rest)
        return rowwise.absolute(first) if isinstance(term, Abs) else rowwise.condition(~first.truths(), first)

    def _named(self, term: Path | Fact, base: Frame | None) -> Cells:
        found = self._origins[term.source].find(term)
        node = found.node
        if isinstance(node, Column) and base:
            if (term, base) not in self._columns:
                self._columns[term, base] = self._read(
                    found, node, self._order(base, self._frame(found, node))
                )
            return self._columns[term, base]
        if isinstance(node, Summary | Summaries):
            problem = f"the file kept only statistics of {found.label}, and no rows."
            raise Lacking("measurement", f"{problem} Put it alone in a call, as in mean({found.label}).")
        if isinstance(node, Figure) and isinstance(node.value, str):
            return Cells(found.label, scalar=node.value)
        if not isinstance(node, Figure):
            raise found.not_a_value()
        return replace(rowwise.scalar(*self._value_of(term), found.label), notes=found.notes)

    def _read(self, found: Found, column: Column, order: Array | None) -> Cells:
        values, empty = column.values, column.empty
        if order is not None:
            values, empty = values[order], None if empty is None else empty[order]
        gaps, notes = [], found.notes
        if empty is not None and self._fill is None:
            why = f" ({column.note})" if column.note else ""
            gaps.append(
                Gap(empty, f"{found.label}{why} is empty, null or NaN", _FILL_OR_DROP, droppable=True)
            )
        elif empty is not None and empty.any():
            notes += (f"empty cells count as {plain(self._fill)}",)
        if is_text(column):
            return Cells(found.label, gaps=tuple(gaps), notes=notes, column=column, order=order)
        if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
            values = np.where(finite, values, 0)
            infinite = ~finite if empty is None else ~finite & ~empty
            gaps.append(Gap(infinite, f"{found.label} is infinite", "Mend those values."))
        numbers = Numbers.of(values)
        if empty is not None:
            numbers = numbers.filled(empty, self._fill or ZERO)
        scale, unit = found.unit.scale, found.unit.dimension
        span = Range() if numbers.floats.min() < 0 else Range(ZERO)
        if span.low == 0 and scale == 1 and not unit and numbers.is_binary:
            span = SHARE
        return Cells(found.label, numbers, scale, unit, span, tuple(gaps), notes, column=column, order=order)


def _uses(term: Term) -> Iterator[Path | Fact]:
    """An inner call has rows of its own."""
    if isinstance(term, Path | Fact):
        yield term
    elif not isinstance(term, Aggregate):
        for part in term.parts:
            yield from _uses(part)


def _cost(cells: Cells) -> int:
    numbers = cells.numeric()
    return numbers.floats.nbytes * (2 if numbers.error is None else 3)
