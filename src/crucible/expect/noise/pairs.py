"""Two statistics on the same rows: picks the paired method, and keeps what it worked out."""

from functools import cached_property
from math import sqrt

from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.paired_means import PairedMeans
from crucible.expect.noise.paired_quantiles import PairedQuantiles
from crucible.expect.noise.paired_rates import PairedRates
from crucible.expect.noise.sample import Floats, Statistic
from crucible.expect.noise.spread import pulls

HUGE = 1e100
"""Beyond this, row-by-row arithmetic could overflow."""


class Pair:
    def __init__(self, a: Statistic, b: Statistic) -> None:
        if a.sample.rows != b.sample.rows:
            raise ValueError("paired samples must have the same rows")
        self.a, self.b = a, b
        # Where the two sides are grouped differently, the fewer groups give the more careful interval.
        self.coarser = min(
            a.sample, b.sample, key=lambda each: each.groups.count if each.groups else each.rows
        )
        self._methods: dict[float | None, PairedRates | PairedMeans | PairedQuantiles] = {}

    def difference(self, weights: Ends, alpha: float) -> Interval | None:
        """None where no paired method applies."""
        method = self._method(alpha)
        return method.difference(weights, alpha) if method else None

    def ratio(self, alpha: float) -> Interval | None:
        method = self._method(alpha)
        return method.ratio(alpha) if method else None

    def _method(self, alpha: float) -> PairedRates | PairedMeans | PairedQuantiles | None:
        a, b, q, groups = self.a.sample, self.b.sample, self.a.q, self.coarser.groups
        if q != self.b.q or q in (0, 1) or max(a.size, b.size) > HUGE:
            return None
        key = None if q is None else alpha
        if key not in self._methods:
            if q is not None:
                self._methods[key] = PairedQuantiles(a, b, groups, q, alpha)
            else:
                self._methods[key] = (PairedRates if a.binary and b.binary else PairedMeans)(a, b, groups)
        return self._methods[key]

    @cached_property
    def correlation(self) -> float:
        """Of the two estimates."""
        one, other = (pulls(_scores(statistic), self.coarser.groups) for statistic in (self.a, self.b))
        scale = sqrt(float((one * one).sum()) * float((other * other).sum()))
        return max(-1.0, min(1.0, float((one * other).sum()) / scale)) if scale else 0.0


def _scores(statistic: Statistic) -> Floats:
    """Which way each row moves the statistic."""
    sample = statistic.sample
    return sample.values / sample.size if statistic.q is None else sample.sides(statistic.q)
