"""Arithmetic over exact figures and statistics, kept as a sum so that differences and ratios can be seen."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import floor, log10

from msgspec import Struct

from crucible.expect.data import Lacking
from crucible.expect.ranges import Range, combine
from crucible.expect.statistics import Estimate
from crucible.expect.terms import OPERATIONS, is_too_long

DIGITS = 14


class Operation(Struct, frozen=True, eq=False):
    """What is not linear in its statistics: `*`, `/` or `abs`."""

    operator: str
    operands: "tuple[Form, ...]"


Part = Estimate | Operation


class Form(Struct, frozen=True):
    """`shift` plus each part times its weight, in base units."""

    shift: Fraction
    weights: dict[Part, Fraction] = {}

    def times(self, factor: Fraction) -> "Form":
        return Form(self.shift * factor, {part: weight * factor for part, weight in self.weights.items()})

    def plus(self, other: "Form") -> "Form":
        weights = dict(self.weights)
        for part, weight in other.weights.items():
            weights[part] = weights.get(part, 0) + weight
        return Form(self.shift + other.shift, weights)

    def estimates(self) -> Iterator[Estimate]:
        for part in self.weights:
            if isinstance(part, Estimate):
                yield part
            else:
                for operand in part.operands:
                    yield from operand.estimates()

    def value(self, floating: bool = False) -> Fraction:
        """Floating terms are good to 14 digits of the largest, so that equal means differ by exactly 0."""
        terms = [self.shift] + [weight * _value(part) for part, weight in self.weights.items()]
        total = sum(terms[1:], self.shift)
        if is_too_long(total):
            raise Lacking("value", "the arithmetic gives a number with thousands of digits. Simplify it.")
        cancels = sum(map(bool, terms)) > 1
        if total and (floating or (cancels and any(estimate.floating for estimate in self.estimates()))):
            return round(total, DIGITS - 1 - _magnitude(max(map(abs, terms))))
        return total

    def range(self, range_of: Callable[[Estimate], Range]) -> Range:
        """Interval arithmetic, from each estimate's range in its own scale."""
        total = Range(self.shift, self.shift)
        for part, weight in self.weights.items():
            if isinstance(part, Estimate):
                span, weight = range_of(part), weight * part.scale
            else:
                spans = [operand.range(range_of) for operand in part.operands]
                span = spans[0].absolute() if part.operator == "abs" else combine(part.operator, *spans)
            total = combine("+", total, span.times(weight))
        return total


def form_of(part: Part) -> Form:
    return Form(Fraction(0), {part: Fraction(1)})


def _value(part: Part) -> Fraction:
    if isinstance(part, Estimate):
        return part.value * part.scale
    values = [operand.value() for operand in part.operands]
    if part.operator == "abs":
        return abs(values[0])
    if part.operator == "/" and not values[1]:
        raise zero_divisor("the divisor")
    value: Fraction = OPERATIONS[part.operator](*values)
    return value


def zero_divisor(label: str) -> Lacking:
    return Lacking("value", f"{label} is 0, so there is no ratio. Claim a difference instead.")


def _magnitude(value: Fraction) -> int:
    power = floor(log10(value.numerator) - log10(value.denominator))
    return power + (value >= Fraction(10) ** (power + 1)) - (value < Fraction(10) ** power)
