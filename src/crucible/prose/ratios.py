"""A bound on two quantities, restated as a bound on their ratio.

So `old / new >= 2`, `2 * new <= old` and `(old - new) / old >= 50%` are all seen to test a factor of 2.
"""

from fractions import Fraction

from crucible.expect.bound import Bound
from crucible.expect.syntax import Arithmetic, Constant, Term

_PROBES = [Fraction(7, 3), Fraction(13, 3), Fraction(22, 3)]


def as_ratio(quantity: Term, bound: Bound) -> Bound | None:
    """None unless the bound holds or fails by the ratio of two quantities alone."""
    leaves = list(dict.fromkeys(_leaves(quantity)))
    if len(leaves) != 2 or bound.unit:
        return None

    def at(ratio: Fraction, scale: int = 1) -> Fraction:
        return _value(quantity, {leaves[0]: ratio * scale, leaves[1]: Fraction(scale)})

    try:
        (r1, r2, r3), (q1, q2, q3) = _PROBES, map(at, _PROBES)
        ends: list[Fraction | None] = []
        for end in (bound.low, bound.high):
            if end is None:
                ends.append(None)
                continue
            # Such a quantity is a quotient of linear terms, so it keeps the cross-ratio of four points.
            above, below = (end - q1) * (q2 - q3) * (r2 - r1), (end - q3) * (q2 - q1) * (r2 - r3)
            root = (r1 * below - r3 * above) / (below - above)
            if at(root) != end or at(root, 5) != end:
                return None
            ends.append(root)
    except ZeroDivisionError:
        return None
    low, high = ends if q2 > q1 else reversed(ends)
    return Bound(low, high, negated=bound.negated, shown_unit=bound.shown_unit)


def _leaves(term: Term) -> list[Term]:
    if isinstance(term, Arithmetic):
        return _leaves(term.left) + _leaves(term.right)
    return [] if isinstance(term, Constant) and not term.unit else [term]


def _value(term: Term, leaves: dict[Term, Fraction]) -> Fraction:
    if not isinstance(term, Arithmetic):
        return term.value if isinstance(term, Constant) else leaves[term]
    left, right = _value(term.left, leaves), _value(term.right, leaves)
    if term.operator in "+-":
        return left + right if term.operator == "+" else left - right
    return left * right if term.operator == "*" else left / right
