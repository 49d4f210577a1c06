"""Differences and ratios of two means on the same rows, from the spread of a - k * b."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np
from msgspec.structs import replace

from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.inversion import edge
from crucible.expect.noise.means import reaches, t_interval, too_skewed
from crucible.expect.noise.rates import unseen_share
from crucible.expect.noise.sample import Groups, Sample
from crucible.expect.noise.spread import Spread, power_sums, pulls, spread_from, spread_of


class PairedMeans:
    def __init__(self, a: Sample, b: Sample, groups: Groups | None, freedom: float = inf) -> None:
        """`freedom` caps the degrees of freedom."""
        self.a, self.b, self.groups, self.freedom = a, b, groups, freedom
        self._spreads: dict[Ends, Spread] = {}

    def difference(self, weights: Ends, alpha: float) -> Interval:
        parts = weights[0] * self.a.mean, weights[1] * self.b.mean
        estimate = sum(parts)
        interval = t_interval(
            estimate, self._spread(weights), alpha, "paired differences", max(map(abs, parts))
        )
        unseen = self._unseen_change(alpha) * min(map(abs, weights))
        interval = interval.covering(estimate - unseen, estimate + unseen)
        return replace(interval, method=interval.method and f"paired {interval.method}")

    def ratio(self, alpha: float) -> Interval:
        """Fieller's interval: each k for which that of a - k * b holds 0. The mean of b is positive."""
        divisor = self.b.mean
        estimate = self.a.mean / divisor
        centre = self._spread((1.0, -estimate))
        at_estimate = t_interval(estimate, centre, alpha, "paired ratios", abs(self.a.mean))
        if not centre.error:
            return at_estimate
        spread_at = self._spread_near(estimate)
        wild = too_skewed(centre, abs(self.a.mean))

        def ends(factor: float) -> Ends:
            def rejects(k: float) -> bool:
                spread = spread_at(k - estimate).grown(factor)
                below, above = reaches(spread, alpha)
                return abs(k - estimate) * divisor > spread.error * (above if k > estimate else below)

            step = centre.grown(factor).error / divisor
            low, high = edge(rejects, estimate, -step), edge(rejects, estimate, step)
            if wild and (opened := at_estimate.grown(factor)):
                return -inf if opened[0] == -inf else low, inf if opened[1] == inf else high
            return low, high

        interval = replace(at_estimate, method="paired Fieller, widened for skew", forecast=ends)
        low, high = ends(1)
        unseen = self._unseen_change(alpha) / divisor
        return replace(interval, low=low, high=high).covering(estimate - unseen, estimate + unseen)

    def _spread(self, weights: Ends) -> Spread:
        if weights not in self._spreads:
            size = max(abs(weights[0]) * self.a.size, abs(weights[1]) * self.b.size)
            rows = weights[0] * self.a.values + weights[1] * self.b.values
            self._spreads[weights] = self._capped(spread_of(rows, self.groups, size))
        return self._spreads[weights]

    def _spread_near(self, ratio: float) -> Callable[[float], Spread]:
        """The spread of a - (ratio + shift) * b. Its power sums are polynomials in the shift."""
        size = max(self.a.size, abs(ratio) * self.b.size)
        rest = pulls((self.a.values - ratio * self.b.values) / size, self.groups)
        of_b = pulls(self.b.values / self.b.size, self.groups)
        (rr, rrr), (bb, bbb), both = power_sums(rest), power_sums(of_b), rest * of_b
        rb, rrb, rbb = (float(terms.sum()) for terms in (both, both * rest, both * of_b))
        count, per_shift = len(rest), self.b.size / size

        def spread(shift: float) -> Spread:
            k = shift * per_shift
            squares, cubes = rr - k * (2 * rb - k * bb), rrr - k * (3 * rrb - k * (3 * rbb - k * bbb))
            return self._capped(spread_from(squares, cubes, count, self.groups, size))

        return spread

    def _capped(self, spread: Spread) -> Spread:
        return replace(spread, freedom=self.freedom) if spread.freedom > self.freedom else spread

    def _unseen_change(self, alpha: float) -> float:
        """Where most pairs tie, the few that differ do not show that others could not go the other way."""
        return self._rare_change * unseen_share(self.groups.count if self.groups else self.a.rows, alpha)

    @cached_property
    def _rare_change(self) -> float:
        if self.a.mostly_binary and self.b.mostly_binary:
            return 1.0
        changes = np.abs(self.a.values - self.b.values)
        return float(changes.max()) if 2 * np.count_nonzero(changes) <= len(changes) else 0.0
