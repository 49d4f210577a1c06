"""Interval arithmetic on exact numbers."""

import math
from fractions import Fraction
from typing import NamedTuple

End = Fraction | float
"""The only floats are the two infinities."""


class Range(NamedTuple):
    """Closed where it is finite."""

    low: End = -math.inf
    high: End = math.inf

    @property
    def ends(self) -> tuple[Fraction | None, Fraction | None]:
        """With None for an open end, as `Bound` takes them."""
        low, high = (None if isinstance(end, float) else end for end in self)
        return low, high

    def holds_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def times(self, factor: Fraction) -> "Range":
        if factor == 1:
            return self
        low, high = _times(self.low, factor), _times(self.high, factor)
        return Range(low, high) if factor > 0 else Range(high, low)

    def absolute(self) -> "Range":
        return Range(max(self.low, -self.high, Fraction(0)), max(-self.low, self.high))


def combine(operator: str, left: Range, right: Range) -> Range:
    """All results of `+ - * /` on values of the two ranges. A divisor that may be 0 opens both ends."""
    if operator == "-":
        return combine("+", left, Range(-right.high, -right.low))
    if operator == "+":
        return Range(_plus(left.low, right.low), _plus(left.high, right.high))
    if operator == "/":
        return Range() if right.holds_zero() else combine("*", left, reciprocal(right))
    products = [_times(first, second) for first in left for second in right]
    return Range(min(products), max(products))


def reciprocal(values: Range) -> Range:
    """Of the values other than 0."""
    if values.low < 0 < values.high or values.low == values.high == 0:
        return Range()
    low, high = (
        Fraction(0) if isinstance(end, float) else 1 / end if end else None for end in reversed(values)
    )
    return Range(-math.inf if low is None else low, math.inf if high is None else high)


# A Fraction meets an infinity by hand, because Python would first turn it into a float, which can overflow.
def _plus(first: End, second: End) -> End:
    if isinstance(first, float) or not second:
        return first
    return second if isinstance(second, float) or not first else first + second


def _times(first: End, second: End) -> End:
    if first == 0 or second == 0:
        return Fraction(0)
    if isinstance(first, float) or isinstance(second, float):
        return math.inf if (first > 0) == (second > 0) else -math.inf
    return first * second
