"""The same quantile of two columns on the same rows, by way of paired means.

A quantile moves as the mean of the values does once they are clipped to its own interval (Yuen's
winsorised variance). So rows that rise and fall together cancel, as they do for means.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.paired_means import PairedMeans
from crucible.expect.noise.quantiles import ranks
from crucible.expect.noise.sample import Groups, Sample

METHOD = "paired winsorised t"


class PairedQuantiles:
    def __init__(self, a: Sample, b: Sample, groups: Groups | None, q: float, alpha: float) -> None:
        first, last = ranks(a.rows, a.rows, q, alpha)
        windows = [sample.ordered[first - 1 : last] for sample in (a, b)]
        self._views: list[PairedMeans] = []
        # Among ties a quantile jumps, and no longer moves as a mean does.
        if not first or last > a.rows or any(2 * len(np.unique(each)) <= len(each) for each in windows):
            return
        # Where most pairs tie, the rest do not show how far a pair can move.
        if 2 * np.count_nonzero(a.values == b.values) >= a.rows:
            return
        clipped = [
            np.clip(sample.values, each[0], each[-1]) for sample, each in zip((a, b), windows, strict=True)
        ]
        moves = [(each - each.mean()) * a.rows / (last - first) for each in clipped]
        # The variance is that of the window's mean, while the claim is about the quantile: cover both.
        for centres in ((a.quantile(q), b.quantile(q)), [float(each.mean()) for each in windows]):
            one, other = (Sample(centre + move) for centre, move in zip(centres, moves, strict=True))
            self._views.append(PairedMeans(one, other, groups, freedom=last - first))

    def difference(self, weights: Ends, alpha: float) -> Interval | None:
        """None where the rows do not support this method."""
        return self._over_views(lambda view: view.difference(weights, alpha))

    def ratio(self, alpha: float) -> Interval | None:
        if any(view.b.mean <= 0 for view in self._views):
            return None
        return self._over_views(lambda view: view.ratio(alpha))

    def _over_views(self, interval_of: Callable[[PairedMeans], Interval]) -> Interval | None:
        intervals = [interval_of(view) for view in self._views]
        if not intervals or not all(interval.closed for interval in intervals):
            return None
        return replace(intervals[0].covering(intervals[1].low, intervals[1].high), method=METHOD)
