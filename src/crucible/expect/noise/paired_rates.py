"""Score intervals for two 0/1 outcomes on the same rows. They do not collapse where no pair disagrees.

For a plain difference this is Tango's interval, and for a ratio Nam and Blackwelder's, each with a
small continuity correction.
"""

from collections.abc import Callable, Sequence

import numpy as np

from crucible.expect.noise.distributions import normal_reach
from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.inversion import edge, edge_within
from crucible.expect.noise.rates import clopper_pearson, unseen_share
from crucible.expect.noise.sample import Groups, Sample
from crucible.expect.noise.spread import effective_rows

METHOD = "paired score"

CONTINUITY = 0.25
"""In rows. With none, false MATCH comes close to 5% where nearly all disagreements go one way."""


class PairedRates:
    def __init__(self, a: Sample, b: Sample, groups: Groups | None) -> None:
        self.a, self.b, self.groups = a, b, groups
        counts = np.bincount((a.values + 2 * b.values).astype(np.intp), minlength=4)
        self.shares: list[float] = (counts / a.rows).tolist()
        """Of the rows where neither, only a, only b, and both are 1."""

    def difference(self, weights: Ends, alpha: float) -> Interval:
        estimate = weights[0] * self.a.mean + weights[1] * self.b.mean
        rows = self._worth(weights, alpha)

        def lowest(sign: int, factor: float) -> float:
            cells = _cells(sign * weights[0], sign * weights[1])
            exceeds = _score_test(cells, self.shares, rows * factor, alpha)
            start = sign * estimate + self._unseen(factor, alpha) * (min(cells) - sign * estimate)
            return start if exceeds(start) else edge_within(exceeds, start, min(cells))

        def ends(factor: float) -> Ends:
            return lowest(1, factor), 0.0 - lowest(-1, factor)

        return Interval(estimate, *ends(1), method=METHOD, forecast=ends)

    def ratio(self, alpha: float) -> Interval:
        estimate = self.a.mean / self.b.mean
        rows = self._worth((1.0, -estimate), alpha)

        def ends(factor: float) -> Ends:
            def exceeds(sign: int) -> Callable[[float], bool]:
                return lambda k: _score_test(_cells(sign, -sign * k), self.shares, rows * factor, alpha)(0)

            low, high = edge_within(exceeds(1), estimate, 0.0), edge(exceeds(-1), estimate, 1.0)
            unseen = self._unseen(factor, alpha)
            a, b = self.a.mean * (1 - unseen), self.b.mean * (1 - unseen)
            return min(low, a / (b + unseen)), max(high, (a + unseen) / b)

        return Interval(estimate, *ends(1), method=METHOD, forecast=ends)

    def _worth(self, weights: Ends, alpha: float) -> float:
        """The independent pairs that would tell as much."""
        if self.groups is None:
            return self.a.rows
        scores = weights[0] * self.a.values + weights[1] * self.b.values
        return effective_rows(scores / max(map(abs, weights)), self.groups, alpha)

    def _unseen(self, factor: float, alpha: float) -> float:
        """The share of clusters that could go wholly one way without one having come up."""
        return unseen_share(self.groups.count * factor, 2 * alpha) if self.groups else 0.0


def _cells(of_a: float, of_b: float) -> list[float]:
    return [0.0, of_a, of_b, of_a + of_b]


def _score_test(
    cells: Sequence[float], shares: Sequence[float], n: float, alpha: float
) -> Callable[[float], bool]:
    """Whether the rows show that the mean of a quantity, which takes one of `cells`, is above a value.

    With the mean held at that value, the likeliest chances are share / (1 + tilt * (cell - value)), and
    the variance is gap / tilt. The tilt is the root of a falling function, so there is no need to find
    it: the sign of that function at the tilt which the test asks for tells on which side it lies.
    """
    z = normal_reach(alpha)
    seen = [(cell, share) for cell, share in zip(cells, shares, strict=True) if share]
    mean = sum(cell * share for cell, share in seen)
    least = min(cells)
    correction = CONTINUITY * min(abs(cells[1]), abs(cells[2])) / n
    # Where most rows are in the lowest cell, the normal approximation is too bold.
    rest, ceiling = sum(share for cell, share in seen if cell > least), mean
    if 0 < rest < 0.5:
        ceiling = least + (mean - least) * clopper_pearson(rest, n, alpha)[0] / rest

    def exceeds(value: float) -> bool:
        gap = mean - value
        if gap <= correction or value > ceiling:
            return False
        tilt = z * z * gap / (n * (gap - correction) ** 2)
        if tilt * (value - least) >= 1:
            return False
        return sum(share * (cell - value) / (1 + tilt * (cell - value)) for cell, share in seen) > 0

    return exceeds
