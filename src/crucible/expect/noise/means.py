"""Student's t, widened for skew."""

from math import inf, sqrt

from crucible.expect.noise.distributions import t_reach
from crucible.expect.noise.interval import OFFER_EXACT, Ends, Interval
from crucible.expect.noise.spread import Spread

METHOD = "t, widened for skew"

FEW = 30
STRONG_SKEW = 2.0


def reaches(spread: Spread, alpha: float) -> Ends:
    """The standard errors below and above the mean. Neither is less than Student's t."""
    t = t_reach(alpha, spread.freedom)
    widening = (2 * t * t + 1) / 6 * 2
    return t + widening * max(0.0, -spread.lean), t + widening * max(0.0, spread.lean)


def mean_interval(mean: float, spread: Spread, alpha: float, what: str = "values") -> Interval:
    count = spread.count
    if count < 2:
        problem = f"one sample shows no noise. Collect more, or {OFFER_EXACT}"
        return Interval(mean, n=count, problem=problem, forecast=_enough_at(5, mean))
    if not spread.error:
        problem = (
            f"the {what} are all equal, which says nothing of their noise. If they cannot vary, {OFFER_EXACT}"
        )
        return Interval(mean, n=count, problem=problem)
    skew = abs(spread.lean) * sqrt(count)
    # One slow run among steady timings is skew too, but it is small beside the mean.
    wild = skew > STRONG_SKEW and 2 * spread.error * sqrt(count) > abs(mean)

    def ends(factor: float) -> Ends:
        root = sqrt(factor)
        grown = Spread(
            spread.error / root, spread.lean / root, round(count * factor), (spread.freedom + 1) * factor - 1
        )
        below, above = reaches(grown, alpha)
        if wild and grown.count < FEW:
            below, above = (below, inf) if spread.lean > 0 else (inf, above)
        return mean - below * grown.error, mean + above * grown.error

    problem = ""
    if wild and count < FEW:
        problem = f"the {what} are too skewed for {count} samples to bound their mean. Collect {FEW} or more, or claim a median"
    return Interval(mean, *ends(1), count, METHOD, problem=problem, forecast=ends)


def _enough_at(count: int, mean: float):  # type: ignore[no-untyped-def]
    return lambda factor: (mean, mean) if factor >= count else (-inf, inf)
