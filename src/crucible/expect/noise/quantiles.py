"""Intervals for quantiles, from order statistics."""

from math import ceil, inf, log, log1p, sqrt

import numpy as np
from msgspec.structs import replace

from crucible.expect.noise.distributions import lowest_rank
from crucible.expect.noise.interval import OFFER_EXACT, Ends, Interval
from crucible.expect.noise.sample import Groups, Sample
from crucible.expect.noise.spread import effective_rows

METHOD = "order statistics"

BURSTY = 2.0
"""Serial rows count as correlated once they are worth less than their number over this."""


def is_tail(q: float) -> bool:
    return not 0.25 <= q <= 0.75


def ranks(rows: int, worth: float, q: float, alpha: float) -> tuple[int, int]:
    """The ends' ranks, from 1, among rows worth so many independent ones. 0 and rows + 1 are open."""
    count = max(1, int(worth))

    def from_the_end(share: float) -> int:
        rank = lowest_rank(count, share, alpha)
        return rank and (rank - 1) * rows // count + 1

    return from_the_end(q), rows + 1 - from_the_end(1 - q)


def rows_worth(sample: Sample, groups: Groups | None, q: float, alpha: float) -> float:
    """The independent rows that would pin the quantile as well (Woodruff)."""
    if groups is None:
        return sample.rows
    # Few rows lie in a tail, too few to show how they cluster, so the median has a say as well.
    return min(effective_rows(sample.sides(at), groups, alpha) for at in {q, 0.5})


def quantile_interval(sample: Sample, q: float, alpha: float) -> Interval:
    if not 0 < q < 1:
        problem = f"no sample bounds the least or greatest value. Use min() or max(), or {OFFER_EXACT}"
        return Interval(sample.quantile(q), n=sample.n, problem=problem)
    groups = sample.groups
    if groups is None or not sample.serial:
        return _order_statistics(sample, rows_worth(sample, groups, q, alpha), q, alpha)
    # Batches must never narrow the interval, as the quantiles of small batches are biased.
    plain = _order_statistics(sample, sample.rows, q, alpha)
    if is_tail(q):
        worth = rows_worth(sample, groups, q, alpha)
        if worth * BURSTY > sample.rows:
            return plain
        wider = _order_statistics(sample, worth, q, alpha)
        return plain.covering(max(wider.low, sample.least), min(wider.high, sample.most))
    batches = np.split(sample.values, np.cumsum(groups.sizes)[:-1])
    batched = _order_statistics(
        Sample([Sample(batch).quantile(q) for batch in batches]), len(batches), 0.5, alpha
    )
    return replace(plain.covering(batched.low, batched.high), problem=plain.problem or batched.problem)


def _order_statistics(sample: Sample, worth: float, q: float, alpha: float) -> Interval:
    estimate = sample.quantile(q)
    first, last = ranks(sample.rows, worth, q, alpha)
    low = min(estimate, float(sample.ordered[first - 1])) if first else -inf
    high = max(estimate, float(sample.ordered[last - 1])) if last <= sample.rows else inf
    closes_low, closes_high = (_rows_to_close(share, alpha) for share in (q, 1 - q))

    def forecast(factor: float) -> Ends:
        # An end that has only just closed is the sample's extreme; after that it moves in.
        count = worth * factor * (1 + 1e-12)

        def end(now: float, extreme: float, closes: int) -> float:
            if count < closes:
                return now
            start, since = (now, worth) if abs(now) < inf else (extreme, closes)
            return estimate + (start - estimate) * sqrt(since / count)

        return end(low, sample.least, closes_low), end(high, sample.most, closes_high)

    problem = ""
    if low == -inf or high == inf:
        side = "either side" if (low, high) == (-inf, inf) else "below" if low == -inf else "above"
        closes = max(closes_low if low == -inf else 0, closes_high if high == inf else 0)
        cause = f"it takes {closes} independent samples to bound this quantile from {side}"
        problem = f"{cause}. Collect more, or {OFFER_EXACT}"
    return Interval(estimate, low, high, sample.n, METHOD, problem=problem, forecast=forecast)


def _rows_to_close(beyond: float, alpha: float) -> int:
    """The rows it takes to be sure of one in a tail that holds the share `beyond`."""
    return ceil(log(alpha / 2) / log1p(-beyond)) if beyond < 1 else 1
