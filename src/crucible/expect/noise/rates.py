"""Clopper-Pearson intervals for 0/1 outcomes."""

from math import expm1, log

from crucible.expect.noise.distributions import beta_quantile
from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.sample import Sample
from crucible.expect.noise.spread import effective_rows

METHOD = "Clopper-Pearson"

ALMOST_ALL = 1 - 1e-12


def clopper_pearson(rate: float, n: float, alpha: float) -> Ends:
    """`n` may be an effective count, so neither it nor the successes need be whole."""
    ones, zeros = rate * n, (1 - rate) * n
    return (
        beta_quantile(ones, zeros + 1, alpha / 2) if ones else 0.0,
        beta_quantile(ones + 1, zeros, 1 - alpha / 2) if zeros else 1.0,
    )


def unseen_share(n: float, alpha: float) -> float:
    """How common a kind of row can be, and yet not come up among n."""
    return min(-expm1(log(min(alpha, 1.0) / 2) / n), ALMOST_ALL)


def counted_rate(rate: float, n: int, alpha: float) -> Interval:
    def ends(factor: float) -> Ends:
        return clopper_pearson(rate, n * factor, alpha)

    return Interval(rate, *ends(1), n, METHOD, forecast=ends)


def rate_interval(sample: Sample, alpha: float) -> Interval:
    rate, groups = sample.mean, sample.groups
    if groups is None:
        return counted_rate(rate, sample.rows, alpha)
    rows = effective_rows(sample.values, groups, alpha)

    def ends(factor: float) -> Ends:
        low, high = clopper_pearson(rate, rows * factor, alpha)
        # A kind of cluster that fails wholly may not have come up yet. Without this, one failed row
        # would prove more than a perfect score, which counts clusters only.
        seen = 1 - unseen_share(groups.worth * factor, alpha)
        return min(low, rate * seen), max(high, 1 - (1 - rate) * seen)

    return Interval(rate, *ends(1), groups.count, METHOD, forecast=ends)
