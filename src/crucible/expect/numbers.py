"""A number per row, with exact answers at the speed of floating point.

A float stands for its shortest decimal spelling. Where a result is no such float, it carries a bound on
its rounding error, and only the rows that the bound leaves in doubt are worked out as fractions.
"""

import math
from collections.abc import Callable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crucible.base.numbers import clamped
from crucible.expect.terms import OPERATIONS

Array = NDArray[Any]
Exact = int | Fraction

_SHORT = 1e15
"""A decimal with fewer digits than this is the shortest spelling of its float."""
_MOST_PLACES = 22
"""Up to here, powers of ten are exact floats."""
_EPSILON = 2.0**-51
_TINY = 2.0**-1070
_FEW = 20_000
_LONGEST_DENOMINATOR = 4000


class Numbers:
    """One value alone stands for the same value in every row."""

    def __init__(
        self,
        floats: Array,
        error: Array | None = None,
        exactly: Callable[[Array], list[Exact]] | None = None,
        inexact_statistics: bool = False,
    ) -> None:
        self.floats = floats
        """float64, or bool."""
        self.error = error
        """How far each may lie from the true value. None: the floats stand for the values."""
        self._exactly = exactly
        self._inexact_statistics = inexact_statistics

    @staticmethod
    def of(values: Array) -> "Numbers":
        """From finite floats, booleans, integers, or objects that are integers or fractions."""
        if values.dtype == bool:
            return Numbers(values)
        if values.dtype.kind == "f" or (
            values.dtype != object and -_SHORT < values.min() <= values.max() < _SHORT
        ):
            return Numbers(values.astype(np.float64, copy=False))
        floats = (
            np.array([clamped(cell) for cell in values]) if values.dtype == object else values.astype(float)
        )
        error = np.where(np.abs(floats) < 1e308, _rounding(floats), np.inf)
        return Numbers(floats, error, lambda rows: values[rows].tolist())

    @staticmethod
    def constant(value: Fraction) -> "Numbers":
        near = clamped(value)
        return (
            Numbers(np.array([near])) if _stands_for(near) == value else Numbers.of(np.array([value], object))
        )

    def __len__(self) -> int:
        return len(self.floats)

    def exact(self, rows: Array) -> list[Exact]:
        if len(self) == 1 and (len(rows) != 1 or rows[0]):
            return self.exact(np.zeros(1, int)) * len(rows)
        if self._exactly:
            return self._exactly(rows)
        return [_stands_for(cell) for cell in self.floats[rows].astype(np.float64).tolist()]

    def take(self, rows: Array) -> "Numbers":
        if self.error is None:
            return Numbers(self.floats[rows])
        return Numbers(
            self.floats[rows], self.error[rows], lambda some: self.exact(rows[some]), self.is_floating
        )

    def filled(self, cells: Array, value: Fraction) -> "Numbers":
        fill = Numbers.constant(value)
        if self.floats.dtype == bool and value in (0, 1):
            return Numbers(np.where(cells, bool(value), self.floats))
        floats = np.where(cells, fill.floats, self.floats)
        if self.error is None and fill.error is None:
            return Numbers(floats)

        def exactly(rows: Array) -> list[Exact]:
            return [value if gap else cell for gap, cell in zip(cells[rows], self.exact(rows), strict=True)]

        return Numbers(floats, np.where(cells, fill.slack, self.slack), exactly, self.is_floating)

    @property
    def slack(self) -> Array:
        return _rounding(self.floats.astype(np.float64, copy=False)) if self.error is None else self.error

    @property
    def is_floating(self) -> bool:
        """Whether statistics of these are worked out in floating point, and so are rounded."""
        return self.decimals is None if self.error is None else self._inexact_statistics

    @cached_property
    def is_binary(self) -> bool:
        if self.floats.dtype == bool:
            return True
        if not ((self.floats == 0) | (self.floats == 1)).all():
            return False
        return self.error is None or set(self.exact(np.arange(len(self)))) <= {0, 1}

    @cached_property
    def decimals(self) -> tuple[Array, int] | None:
        """Whole floats and a number of decimal places, where all are short decimals."""
        if self.error is not None:
            return None
        floats = self.floats.astype(np.float64, copy=False)
        largest = float(max(-floats.min(), floats.max()))
        head = floats[:64]
        for places in range(_MOST_PLACES + 1):
            power = 10.0**places
            if largest * power >= _SHORT:
                break
            if (np.rint(head * power) / power == head).all():
                wholes = np.rint(floats * power)
                longer = wholes / power != floats
                if not longer.any():
                    return wholes, places
                head = floats[longer][:64]
        return None

    @cached_property
    def close(self) -> Array:
        """Floats for statistics. Rows that cancellation has spoilt are worked out anew."""
        if self.error is None:
            return self.floats.astype(np.float64, copy=False)
        tolerance = 0 if len(self) <= _FEW else 1e-10
        with np.errstate(all="ignore"):
            doubtful = np.flatnonzero(~(self.error < tolerance * np.abs(self.floats)))
        floats = self.floats.copy()
        floats[doubtful] = [clamped(Fraction(cell)) for cell in self.exact(doubtful)]
        return floats

    @cached_property
    def ordered(self) -> Array:
        return np.sort(self.close)

    @cached_property
    def total(self) -> Fraction | None:
        """None for quotients whose exact sum would have thousands of digits."""
        if self.floats.dtype == bool:
            return Fraction(int(np.count_nonzero(self.floats)))
        if self.decimals:
            wholes = self.decimals[0].astype(np.int64)
            # In two halves, so that neither sum overflows.
            total = (int((wholes >> 25).sum()) << 25) + int((wholes & (2**25 - 1)).sum())
            return Fraction(total, 10 ** self.decimals[1])
        if self.error is None:
            add = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX).add
            return Fraction(reduce(add, map(Decimal, map(repr, self.floats.tolist()))))
        running: Exact = 0
        for start in range(0, len(self), 1000):
            for cell in self.exact(np.arange(start, min(start + 1000, len(self)))):
                running += cell
                if running.denominator.bit_length() > _LONGEST_DENOMINATOR:
                    return None
        return Fraction(running)

    @cached_property
    def mean(self) -> Fraction:
        if (self.floats.dtype == bool or not self.is_floating) and self.total is not None:
            return self.total / len(self)
        # fsum rounds once, so the order of the rows and the machine make no difference.
        shrink = 2**64 if np.abs(self.close).max() > 1e290 else 1
        return Fraction(math.fsum((self.close / float(shrink)).tolist())) * shrink / len(self)

    def ranked(self, rank: int) -> Fraction:
        """The value at a place, from 0, in ascending order."""
        if self.error is None:
            if 0 < rank < len(self) - 1 or "ordered" in vars(self):
                return Fraction(_stands_for(float(self.ordered[rank])))
            return Fraction(_stands_for(float(self.floats.max() if rank else self.floats.min())))
        with np.errstate(all="ignore"):
            known = np.isfinite(self.floats + self.error)
            lows = np.where(known, self.floats - self.error, -np.inf)
            highs = np.where(known, self.floats + self.error, np.inf)
        below = highs < np.partition(lows, rank)[rank]
        doubtful = np.flatnonzero(~below & (lows <= np.partition(highs, rank)[rank]))
        return Fraction(sorted(self.exact(doubtful))[rank - np.count_nonzero(below)])

    def quantile(self, level: Fraction) -> Fraction:
        rank, part = divmod(level * (len(self) - 1), 1)
        value = self.ranked(int(rank))
        return value + part * (self.ranked(int(rank) + 1) - value) if part else value


def _stands_for(value: float) -> Exact:
    return int(value) if value.is_integer() and abs(value) < _SHORT else Fraction(Decimal(repr(value)))


def _rounding(floats: Array) -> Array:
    error: Array = np.abs(floats) * _EPSILON + _TINY
    return error


def calculate(operator: str, left: Numbers, right: Numbers) -> Numbers:
    """`+ - * /` row by row. No divisor may be 0."""
    if operator != "/" and (short := _on_short_decimals(operator, left, right)):
        return short
    operation = OPERATIONS[operator]
    first, second = (side.floats.astype(np.float64, copy=False) for side in (left, right))
    with np.errstate(all="ignore"):
        floats = operation(first, second)
        if operator == "*":
            error = np.abs(first) * right.slack + (np.abs(second) + right.slack) * left.slack
        elif operator == "/":
            error = (left.slack + np.abs(floats) * right.slack) / np.maximum(np.abs(second) - right.slack, 0)
        else:
            error = left.slack + right.slack
        error = error * (1 + 8 * _EPSILON) + _rounding(floats)

    def exactly(rows: Array) -> list[Exact]:
        return list(map(Fraction if operator == "/" else operation, left.exact(rows), right.exact(rows)))

    return Numbers(floats, error, exactly, operator == "/" or left.is_floating or right.is_floating)


def _on_short_decimals(operator: str, left: Numbers, right: Numbers) -> Numbers | None:
    if not (left.decimals and right.decimals):
        return None
    (first, first_places), (second, second_places) = left.decimals, right.decimals
    if operator == "*":
        places = first_places + second_places
    else:
        places = max(first_places, second_places)
        first, second = first * 10.0 ** (places - first_places), second * 10.0 ** (places - second_places)
    wholes = OPERATIONS[operator](first, second)
    if places > _MOST_PLACES or max(np.abs(each).max() for each in (first, second, wholes)) >= _SHORT:
        return None
    return Numbers(wholes / 10.0**places)


def compare(operator: str, left: Numbers, right: Numbers) -> Array:
    """`== != < <= > >=` row by row."""
    operation = OPERATIONS[operator]
    holds: Array = operation(left.floats, right.floats)
    if left.error is None and right.error is None:
        return holds
    with np.errstate(all="ignore"):
        apart = np.abs(left.floats.astype(np.float64, copy=False) - right.floats)
        doubtful = np.flatnonzero(~(apart > 2 * (left.slack + right.slack)))
    holds[doubtful] = list(map(operation, left.exact(doubtful), right.exact(doubtful)))
    return holds
