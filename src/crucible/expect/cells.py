"""Arithmetic and conditions, row by row."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from crucible.expect import ranges
from crucible.expect.data import Column, Lacking
from crucible.expect.frames import coded, rows_told
from crucible.expect.numbers import Array, Numbers, calculate, compare
from crucible.expect.origin import unlike_units
from crucible.expect.ranges import Range
from crucible.expect.units import combined

ZERO, ONE = Fraction(0), Fraction(1)
SHARE = Range(ZERO, ONE)


class Gap(NamedTuple):
    """Rows that have no value. They matter only where a claim selects them."""

    rows: Array
    what: str
    mend: str
    droppable: bool = False

    def lacking(self, rows: Array) -> Lacking:
        return Lacking("value", f"{self.what} in {rows_told(rows)}. {self.mend}")


class Words:
    """Text, a cell per row."""

    def __init__(self, column: Column, order: Array | None) -> None:
        self.cells = column.values if order is None else column.values[order]

    @cached_property
    def codes(self) -> tuple[Array, dict[str, int]]:
        return coded(self.cells.tolist())


class Cells(Struct, frozen=True, dict=True):
    label: str
    numbers: Numbers | None = None
    """None for text."""
    scale: Fraction = ONE
    """Turns `numbers` into base units. It is positive."""
    unit: str = ""
    span: Range = Range()
    """Where more rows could lie, taking 0/1 columns to stay 0/1. It picks the interval's method."""
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()
    scalar: Fraction | str | None = None
    """Set where this is one value for all rows."""
    any_unit: bool = False
    """A literal 0."""
    column: Column | None = None
    order: Array | None = None
    """Where the cells are a column as it was read: that column, and the order in which it is taken."""

    @cached_property
    def words(self) -> Words | None:
        """The cells as text, where they are text or were read from it."""
        if self.column is None or (self.numbers is not None and self.column.written is None):
            return None
        written = self.column.written if self.numbers is not None else None
        return Words(written() if written else self.column, self.order)

    @cached_property
    def places(self) -> Array:
        """Where the condition holds."""
        return np.flatnonzero(self.truths())

    def numeric(self) -> Numbers:
        if self.numbers is not None:
            return self.numbers
        odd = f": {self.column.odd}" if self.column and self.column.odd else ""
        mend = "Mend what is no number, or compare it with text in quotes."
        raise Lacking("value", f"{self.label} is text, where numbers are needed{odd}. {mend}")

    def truths(self) -> Array:
        numbers = self.numeric()
        if self.unit or self.scale != 1 or not numbers.is_binary:
            mend = f"Write a condition, such as {self.label} > 0."
            raise Lacking("value", f"{self.label} holds more than true and false, or 0 and 1. {mend}")
        return numbers.floats.astype(bool, copy=False)


def scalar(value: Fraction, unit: str, label: str, any_unit: bool = False) -> Cells:
    span = Range(value, value)
    return Cells(label, Numbers.constant(value), unit=unit, span=span, scalar=value, any_unit=any_unit)


def condition(holds: Array, *parts: Cells, gaps: tuple[Gap, ...] | None = None, note: str = "") -> Cells:
    return Cells(
        "the condition",
        Numbers(holds),
        span=SHARE,
        gaps=sum((part.gaps for part in parts), ()) if gaps is None else gaps,
        notes=sum((part.notes for part in parts), (note,)),
    )


def logic(operator: str, left: Cells, right: Cells) -> Cells:
    first, second = left.truths(), right.truths()
    # `r.b > 0 and r.a / r.b > 1` guards its divisor. An empty cell is never passed over in that way.
    asked = first if operator == "and" else ~first
    later = (gap if gap.droppable else gap._replace(rows=gap.rows & asked) for gap in right.gaps)
    return condition(
        first & second if operator == "and" else first | second, left, right, gaps=(*left.gaps, *later)
    )


def absolute(cells: Cells) -> Cells:
    numbers = cells.numeric()
    signs = Numbers(np.where(compare("<", numbers, Numbers.constant(ZERO)), -1.0, 1.0))
    sizes = calculate("*", numbers, signs)
    return replace(cells, numbers=sizes, span=cells.span.absolute(), scalar=None, column=None)


def arithmetic(operator: str, left: Cells, right: Cells) -> Cells:
    first, second = left.numeric(), right.numeric()
    gaps, span = left.gaps + right.gaps, right.span
    if operator in "+-":
        unit = _shared_unit(left, right)
        first, second, scale = _on_one_scale(left, right)
        numbers = calculate(operator, first, second)
    else:
        unit = combined(operator, left.unit, right.unit)
        if isinstance(right.scalar, Fraction) and right.scalar:
            numbers, scale = _scaled(left, right.scalar if operator == "*" else 1 / right.scalar)
        elif isinstance(left.scalar, Fraction) and left.scalar and operator == "*":
            numbers, scale = _scaled(right, left.scalar)
        elif operator == "*":
            numbers, scale = calculate("*", first, second), left.scale * right.scale
        else:
            zeros = compare("==", second, Numbers.constant(ZERO))
            if zeros.any():
                second = second.filled(zeros, ONE)
                mend = "Leave such rows out with where=, or claim a difference."
                gaps += (Gap(zeros, f"the divisor {right.label} is 0", mend),)
            numbers, scale = calculate("/", first, second), left.scale / right.scale
    if operator == "/":
        span = ranges.combine("*", left.span, ranges.reciprocal(span))
    else:
        span = ranges.combine(operator, left.span, span)
    label = f"({left.label} {operator} {right.label})"
    return Cells(label, numbers, scale, unit, span, gaps, left.notes + right.notes)


def _scaled(cells: Cells, factor: Fraction) -> tuple[Numbers, Fraction]:
    numbers = cells.numeric()
    return numbers if factor > 0 else calculate("*", numbers, Numbers.constant(-ONE)), cells.scale * abs(
        factor
    )


def compare_numbers(operator: str, left: Cells, right: Cells) -> Cells:
    first, second, _ = _on_one_scale(left, right)
    _shared_unit(left, right)
    return condition(compare(operator, first, second), left, right)


def _on_one_scale(left: Cells, right: Cells) -> tuple[Numbers, Numbers, Fraction]:
    if isinstance(right.scalar, Fraction):
        scale = left.scale
    else:
        scale = right.scale if isinstance(left.scalar, Fraction) else min(left.scale, right.scale)

    def converted(cells: Cells) -> Numbers:
        if cells.scale == scale:
            return cells.numeric()
        if isinstance(cells.scalar, Fraction):
            return Numbers.constant(cells.scalar / scale)
        return calculate("*", cells.numeric(), Numbers.constant(cells.scale / scale))

    return converted(left), converted(right), scale


def _shared_unit(left: Cells, right: Cells) -> str:
    if left.unit != right.unit and not (left.any_unit or right.any_unit):
        raise unlike_units(left.label, left.unit, right.label, right.unit)
    return left.unit or right.unit
