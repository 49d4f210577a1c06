"""Picks the method for a statistic, or for a difference or ratio of two."""

from msgspec.structs import replace

from crucible.expect.data import Lacking
from crucible.expect.noise.interval import Interval
from crucible.expect.noise.means import mean_interval
from crucible.expect.noise.mover import mover_ratio, mover_sum
from crucible.expect.noise.quantiles import quantile_interval
from crucible.expect.noise.rates import rate_interval
from crucible.expect.noise.sample import Sample, Statistic
from crucible.expect.noise.spread import spread_of
from crucible.expect.noise.summaries import Summarised, summary_interval

WITHIN_ONE_RUN = "covers only the noise within that run"


def single(a: Statistic | Summarised, alpha: float) -> Interval:
    if isinstance(a, Summarised):
        return replace(summary_interval(a, alpha), note=WITHIN_ONE_RUN if a.summary.serial else "")
    sample, key = a.sample, (a.q, alpha)
    if key not in sample.intervals:
        if a.q is not None:
            interval = quantile_interval(sample, a.q, alpha)
        elif sample.binary:
            interval = rate_interval(sample, alpha)
        else:
            interval = mean_interval(sample.mean, spread_of(sample.values, sample.groups, sample.size), alpha)
        sample.intervals[key] = replace(interval, n=sample.n, note=WITHIN_ONE_RUN if sample.serial else "")
    return sample.intervals[key]


def difference(
    a: Statistic | Summarised,
    b: Statistic | Summarised,
    alpha: float,
    weights: tuple[float, float] = (1.0, -1.0),
    paired: bool = False,
) -> Interval:
    if paired and isinstance(a, Statistic) and isinstance(b, Statistic) and a.q is None and b.q is None:
        rows = weights[0] * a.sample.values + weights[1] * b.sample.values
        sample = Sample(rows, a.sample.clusters, a.sample.serial)
        return mean_interval(sample.mean, spread_of(rows, sample.groups, sample.size), alpha)
    return mover_sum(single(a, alpha).scaled(weights[0]), single(b, alpha).scaled(weights[1]))


def ratio(
    a: Statistic | Summarised, b: Statistic | Summarised, alpha: float, paired: bool = False
) -> Interval:
    if b.estimate == 0:
        raise Lacking("value", "the divisor is 0. Claim a difference instead")
    sign = 1 if b.estimate > 0 else -1
    return mover_ratio(single(a, alpha).scaled(sign), single(b, alpha).scaled(sign))
