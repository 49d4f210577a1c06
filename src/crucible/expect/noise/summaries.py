"""Intervals for statistics that a tool worked out, where the samples are gone."""

from math import isfinite, sqrt

from msgspec import Struct

from crucible.expect.data import Reported, Summary
from crucible.expect.noise.distributions import normal_reach, t_reach
from crucible.expect.noise.interval import OFFER_EXACT, Ends, Interval, lone_sample
from crucible.expect.noise.rates import counted_rate


class Summarised(Struct, frozen=True):
    summary: Summary
    name: str
    """A key of `summary.statistics`."""
    scale: float = 1.0
    """Turns the tool's unit into the base unit."""

    @property
    def estimate(self) -> float:
        return self.summary.statistics[self.name].value * self.scale


def summary_interval(statistic: Summarised, alpha: float) -> Interval:
    summary = statistic.summary
    reported = summary.statistics[statistic.name]
    value, n = reported.value, summary.n
    is_mean = statistic.name == "mean"
    # Scores that are all 0 or all 1 have a standard error of 0.
    binary = summary.binary or (not summary.unit and reported.stderr == 0 and value in (0, 1))
    if is_mean and binary and n and 0 <= value <= 1:
        interval = counted_rate(value, n, alpha)
    elif n == 1:
        interval = lone_sample(value)
    elif reported.stderr and 0 < reported.stderr < float("inf") and (n or not reported.interval):
        interval = _from_error(value, reported.stderr, n, alpha)
    elif reported.interval and reported.confidence and _has_width(reported.interval):
        interval = _from_interval(reported, reported.interval, reported.confidence, n, alpha)
    else:
        cause = "reports no spread" if reported.stderr == 0 else "kept no samples and no standard error"
        problem = f"the tool {cause}, so there is no interval. Have it keep its samples, or {OFFER_EXACT}"
        interval = Interval(value, n=n, problem=problem)
    return interval.scaled(statistic.scale)


def _has_width(ends: Ends) -> bool:
    return all(map(isfinite, ends)) and ends[0] < ends[1]


def _from_error(value: float, error: float, n: int | None, alpha: float) -> Interval:
    def ends(factor: float) -> Ends:
        reach = _blind_reach(n * factor, alpha) if n else normal_reach(alpha)
        return value - reach * error / sqrt(factor), value + reach * error / sqrt(factor)

    return Interval(value, *ends(1), n, "t on the tool's standard error", forecast=ends)


def _blind_reach(n: float, alpha: float) -> float:
    """Student's t, with room for the skew that a summary hides. The room runs out at 100 samples."""
    t = t_reach(alpha, n - 1)
    return t * (1 + 3 * max(0.0, 1 / sqrt(n) - 0.1))


def _from_interval(
    reported: Reported, ends: Ends, confidence: float, n: int | None, alpha: float
) -> Interval:
    """Stretched where the claim asks for more confidence than the tool gave, and never narrowed."""
    value = reported.value
    asked, given = (t_reach(rate, n - 1) if n else normal_reach(rate) for rate in (alpha, 1 - confidence))
    stretch = asked / given if alpha < (1 - confidence) * (1 - 1e-9) else 1.0
    low, high = (end + (end - value) * (stretch - 1) for end in ends)
    return Interval(value, min(low, value), max(high, value), n, "the tool's own interval")
