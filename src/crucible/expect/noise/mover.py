"""Sums and ratios of two statistics from their own intervals (MOVER: Zou and Donner).

Each end is built from the parts' ends that push it that way, so skew and open ends carry over.
"""

from collections.abc import Callable
from math import hypot, inf, sqrt

from crucible.expect.noise.interval import Ends, Interval


def mover_sum(a: Interval, b: Interval, correlation: float = 0.0) -> Interval:
    """`correlation`, from 0 to 1, is that of the two estimates."""
    estimate = a.estimate + b.estimate

    def joint(one: float, other: float) -> float:
        plain = hypot(one, other)
        if plain in (0, inf):
            return plain
        return plain * sqrt(1 + 2 * correlation * (one / plain) * (other / plain))

    def ends(of_a: Ends, of_b: Ends) -> Ends:
        return (
            estimate - joint(a.estimate - of_a[0], b.estimate - of_b[0]),
            estimate + joint(of_a[1] - a.estimate, of_b[1] - b.estimate),
        )

    return _joined(estimate, a, b, ends)


def mover_ratio(a: Interval, b: Interval, correlation: float = 0.0, one_signed: bool = False) -> Interval:
    """The ratios k for which the interval of a - k * b holds 0. `b` is positive.

    `correlation`, from 0 to 1, is how far the two estimates move so as to change the ratio together.
    `one_signed` says that the divisor cannot be negative, whatever its interval holds.
    """

    def end(top: float, top_end: float, bottom: Ends) -> float:
        """The upper end, for a numerator that may be as high as `top_end`."""
        if top_end == inf:
            return inf
        # Up to a ratio of 0 a larger divisor raises the ratio; beyond, a smaller one does.
        bottom_end = max(0.0, bottom[0]) if top_end > 0 else bottom[1]
        if bottom_end == inf or top_end == 0:
            return 0.0
        centre, rise = top / b.estimate, (top_end - top) / b.estimate
        slack = 1 - bottom_end / b.estimate
        # Solve (k - centre)² = rise² + (k slack)² + 2 correlation rise k slack for k.
        square = 1 - slack * slack
        if top_end > 0 and square <= 0:
            return inf
        half = centre + correlation * rise * slack
        rest = (centre - rise) * (centre + rise)
        root = sqrt(max(0.0, half * half - square * rest))
        return max(centre, (half + root) / square if half >= 0 else rest / (half - root))

    def ends(of_a: Ends, of_b: Ends) -> Ends:
        if of_b[0] <= 0 and not one_signed:
            return -inf, inf
        return -end(-a.estimate, -of_a[0], of_b) + 0.0, end(a.estimate, of_a[1], of_b)

    return _joined(a.estimate / b.estimate, a, b, ends)


def _joined(estimate: float, a: Interval, b: Interval, ends: Callable[[Ends, Ends], Ends]) -> Interval:
    def forecast(factor: float) -> Ends | None:
        of_a, of_b = a.grown(factor), b.grown(factor)
        return ends(of_a, of_b) if of_a and of_b else None

    low, high = ends((a.low, a.high), (b.low, b.high))
    methods = " and ".join(dict.fromkeys(filter(None, (a.method, b.method))))
    return Interval(
        estimate,
        low,
        high,
        min(a.n, b.n) if a.n and b.n else None,
        f"MOVER over {methods}" if methods else "",
        a.note or b.note,
        (a.problem or b.problem) if low == -inf or high == inf else "",
        forecast,
    )
