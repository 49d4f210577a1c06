"""Finds the differences and ratios of two statistics, which have better intervals than their parts give."""

from fractions import Fraction
from typing import TYPE_CHECKING

from crucible.expect.forms import Form, Part, zero_divisor
from crucible.expect.memo import Memo
from crucible.expect.statistics import Estimate, OfRows, Single, quotient, weighted_sum

if TYPE_CHECKING:
    from crucible.expect.rows import Relation


class Pairing:
    def __init__(self, memo: Memo) -> None:
        self._memo = memo

    def ratio(self, top: Form, bottom: Form) -> Form | None:
        """(x * A + y * B) / (z * B) is a ratio of two statistics, scaled and shifted."""
        if top.shift or bottom.shift or len(bottom.weights) != 1:
            return None
        [(divisor, weight)] = bottom.weights.items()
        others = [part for part in top.weights if part is not divisor]
        if len(others) != 1 or not (pair := self._pair(others[0], divisor, None)):
            return None
        return Form(top.weights.get(divisor, 0) / weight, {pair: top.weights[others[0]] / weight})

    def in_pairs(self, form: Form) -> Form:
        """Two statistics in a sum get one interval together, which is narrower than their two."""
        if len(form.weights) == 2 and all(form.weights.values()):
            (first, one), (second, other) = form.weights.items()
            if pair := self._pair(first, second, (one, other)):
                return Form(form.shift, {pair: Fraction(1)})
        return form

    def _pair(self, first: Part, second: Part, weights: tuple[Fraction, Fraction] | None) -> Estimate | None:
        """Their weighted sum, or without weights their ratio. None where no method knows their dependence."""
        if not (isinstance(first, Single) and isinstance(second, Single)):
            return None
        relation, one, other = self._memo.get((first, second), lambda: _related(first, second), _cost)
        if relation == "entangled":
            return None

        def build() -> Estimate:
            if weights:
                return weighted_sum(one, other, weights, relation == "paired")
            if not other.value:
                raise zero_divisor("the divisor")
            return quotient(one, other, relation == "paired")

        return self._memo.get((first, second, weights), build)


def _related(first: Single, second: Single) -> "tuple[Relation, Single, Single]":
    if not (isinstance(first, OfRows) and isinstance(second, OfRows)):
        return "independent", first, second
    from crucible.expect.rows import relate

    relation, one, other = relate(first.rows, second.rows)
    if one is first.rows:
        return relation, first, second
    return relation, OfRows(one, first.level), OfRows(other, second.level)


def _cost(related: "tuple[Relation, Single, Single]") -> int:
    relation, *singles = related
    return sum(
        single.rows.cost() for single in singles if isinstance(single, OfRows) and relation == "paired"
    )
