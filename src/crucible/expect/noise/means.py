"""Student's t, widened for skew."""

from math import inf, sqrt

from msgspec.structs import replace

from crucible.expect.noise.distributions import normal_reach, t_reach
from crucible.expect.noise.interval import OFFER_EXACT, Ends, Interval, lone_sample
from crucible.expect.noise.rates import unseen_share
from crucible.expect.noise.sample import Sample
from crucible.expect.noise.spread import Spread, spread_of

METHOD = "t, widened for skew"

FEW = 30
STRONG_SKEW = 2.0


def reaches(spread: Spread, alpha: float) -> Ends:
    """The standard errors below and above the mean. Neither is less than Student's t.

    The long-tailed side gets the Cornish-Fisher term for skew, times a factor of 2 to 3.5: the samples
    that mislead are those that missed the tail, and they show only part of the skew. Fewer than 10
    may show none, so both sides get some. benchmarks/calibration.py holds these constants to account.
    """
    t, z = t_reach(alpha, spread.freedom), max(1.0, normal_reach(alpha))
    n = spread.count
    per_lean = (2 * z * z + 1) / (6 * z) * (2 + 15 / max(n, 10))
    hidden = 2 * max(0.0, 1 / n - 1 / 10)
    below, above = (t * (1 + per_lean * (max(0.0, side * spread.lean) + hidden)) for side in (-1, 1))
    return below, above


def mean_interval(sample: Sample, alpha: float) -> Interval:
    spread = spread_of(sample.values, sample.groups, sample.size)
    if sample.serial and not spread.error:
        # A pattern that repeats in every batch.
        spread = spread_of(sample.values, None, sample.size)
    mean = sample.mean
    interval = t_interval(mean, spread, alpha, "values", level=abs(mean))
    if not sample.mostly_binary:
        return interval
    # Partial credit on one row must not prove more than a perfect score does.
    unseen = unseen_share(spread.count, alpha)
    return interval.covering(mean * (1 - unseen), mean + (1 - mean) * unseen)


def t_interval(mean: float, spread: Spread, alpha: float, what: str, level: float) -> Interval:
    """`what` names the values in messages, and `level` is the size of the quantities that were measured."""
    if spread.count < 2:
        return lone_sample(mean)
    if not spread.error:
        problem = f"the {what} are all equal, so they show no noise. If they cannot vary, {OFFER_EXACT}"
        return Interval(mean, n=spread.count, problem=problem)
    wild = too_skewed(spread, level)

    def ends(factor: float) -> Ends:
        grown = spread.grown(factor)
        below, above = reaches(grown, alpha)
        if wild and grown.count < FEW:
            below, above = (below, inf) if spread.lean > 0 else (inf, above)
        return mean - below * grown.error, mean + above * grown.error

    interval = Interval(mean, *ends(1), spread.count, METHOD, forecast=ends)
    if not wild:
        return interval
    cause = f"the {what} are too skewed for {spread.count} samples to bound their mean"
    return replace(interval, problem=f"{cause}. Collect at least {FEW}, or claim a median")


def too_skewed(spread: Spread, level: float) -> bool:
    """One slow run among steady timings is strong skew too, but it is small beside their level."""
    root = sqrt(spread.count)
    return spread.count < FEW and abs(spread.lean) * root > STRONG_SKEW and spread.error * root > level / 2
