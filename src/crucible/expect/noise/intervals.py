"""Picks the method for a statistic, or for a difference or ratio of two."""

from math import copysign

from msgspec.structs import replace

from crucible.expect.data import Lacking
from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.means import mean_interval
from crucible.expect.noise.mover import mover_ratio, mover_sum
from crucible.expect.noise.pairs import Pair
from crucible.expect.noise.quantiles import quantile_interval
from crucible.expect.noise.rates import rate_interval
from crucible.expect.noise.sample import Sample, Statistic
from crucible.expect.noise.summaries import Summarised, summary_interval

Term = Statistic | Summarised

WITHIN_ONE_RUN = "covers only the noise within that run; 'repeat' covers more"
VAGUE_DIVISOR = "the divisor may be 0, so the ratio has no bound. Collect more, or claim a difference"


def single(a: Term, alpha: float) -> Interval:
    if isinstance(a, Summarised):
        return replace(summary_interval(a, alpha), note=WITHIN_ONE_RUN if a.summary.serial else "")
    sample, q = a.sample, a.q

    def work() -> Interval:
        if q is not None:
            return _of_rows(quantile_interval(sample, q, alpha), sample)
        return _of_rows((rate_interval if sample.binary else mean_interval)(sample, alpha), sample)

    return sample.remember(("single", q, alpha), work)


def difference(a: Term, b: Term, alpha: float, weights: Ends = (1.0, -1.0), paired: bool = False) -> Interval:
    """Of weights[0] * a + weights[1] * b."""
    one, other = single(a, alpha).scaled(weights[0]), single(b, alpha).scaled(weights[1])
    if not all(weights):
        return one if weights[0] else other
    pair = _pair(a, b) if paired else None
    if pair is None:
        return mover_sum(one, other)

    def work() -> Interval:
        interval = pair.difference(weights, alpha) if _supported(pair, one, other) else None
        if interval is None:
            together = pair.correlation * copysign(1, weights[0] * weights[1])
            interval = mover_sum(one, other, max(0.0, together))
        return _of_rows(interval.around(one.estimate + other.estimate), pair.coarser)

    return pair.coarser.remember(("difference", pair, weights, alpha), work)


def ratio(a: Term, b: Term, alpha: float, paired: bool = False) -> Interval:
    if b.estimate == 0:
        raise Lacking("value", "the divisor is 0. Claim a difference instead")
    if b.estimate < 0:
        return ratio(a, _negated(b), alpha, paired).scaled(-1)
    top, bottom = single(a, alpha), single(b, alpha)
    one_signed = isinstance(b, Statistic) and b.sample.least >= 0
    pair = _pair(a, b) if paired else None

    def explained(interval: Interval) -> Interval:
        if interval.closed or interval.problem:
            return interval
        return replace(interval, problem=VAGUE_DIVISOR)

    if pair is None:
        return explained(mover_ratio(top, bottom, one_signed=one_signed))

    def work() -> Interval:
        bounded = (one_signed or bottom.low > 0 or not bottom.method) and _supported(pair, top, bottom)
        interval = pair.ratio(alpha) if bounded else None
        if interval is None:
            # A correlation widens the interval of a - k * b where its sign is not that of k.
            together = max(pair.correlation * (top.low < 0), -pair.correlation * (top.high > 0))
            interval = mover_ratio(top, bottom, max(0.0, together), one_signed)
        return _of_rows(explained(interval.around(top.estimate / bottom.estimate)), pair.coarser)

    return pair.coarser.remember(("ratio", pair, alpha), work)


def _pair(a: Term, b: Term) -> Pair | None:
    if isinstance(a, Summarised) or isinstance(b, Summarised):
        return None
    return a.sample.remember(("pair", a.q, b), lambda: Pair(a, b))


def _supported(pair: Pair, one: Interval, other: Interval) -> bool:
    """Pairing cannot bound a quantile that the rows or clusters are too few to bound."""
    return pair.a.q is None or (one.closed and other.closed)


def _negated(term: Term) -> Term:
    if isinstance(term, Summarised):
        return replace(term, scale=-term.scale)
    sample = term.sample
    negated = sample.remember("negated", lambda: Sample(-sample.values, sample.clusters, sample.serial))
    return Statistic(negated, None if term.q is None else 1 - term.q)


def _of_rows(interval: Interval, sample: Sample) -> Interval:
    method = interval.method
    if method and sample.groups:
        method += f", over {sample.groups.count} {'batches' if sample.serial else 'clusters'}"
    return replace(interval, n=sample.n, method=method, note=WITHIN_ONE_RUN if sample.serial else "")
