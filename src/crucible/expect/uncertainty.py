"""Gives a reading its interval, and the samples that would settle it."""

from fractions import Fraction
from math import inf, isfinite

from msgspec.structs import replace

from crucible.base.numbers import clamped, exact, rounded
from crucible.expect.bound import Bound
from crucible.expect.forms import Form
from crucible.expect.noise.interval import Ends, Interval
from crucible.expect.noise.needed import samples_needed
from crucible.expect.ranges import Range
from crucible.expect.reading import Reading
from crucible.expect.statistics import Estimate

_INNER = (
    "A statistic inside another call has noise of its own, which no interval here covers. "
    "Put a constant in its place, or set exact = true to judge the estimate alone."
)
_OPEN_DIVISOR = "the divisor's interval holds 0. Collect more samples, or claim a difference"


def with_interval(reading: Reading, form: Form | None, bound: Bound, alpha: float) -> Reading:
    """`form` is None where a statistic feeds another call."""
    if form is None:
        return replace(reading, noisy=True, problem=_INNER)
    estimates = list(dict.fromkeys(form.estimates()))
    # Bonferroni: all of the intervals hold at once, however the statistics depend on each other.
    parts = {estimate: estimate.interval(alpha / len(estimates)) for estimate in estimates}
    span = form.range(lambda estimate: _range((parts[estimate].low, parts[estimate].high)))
    low, high = (None if end is None else _rounded(end) for end in span.ends)
    whole = _described(form, parts, reading, low, high)
    notes = dict.fromkeys([reading.note, *(part.note for part in parts.values())])
    reading = replace(reading, noisy=True, low=low, high=high, n=whole.n, method=whole.method)
    reading = replace(reading, note="; ".join(filter(None, notes)))
    ends = exact(low), exact(high)
    if not bound.fits(reading.unit) or bound.holds_for_all(*ends) or bound.holds_for_none(*ends):
        return reading
    forecastable = all(abs(end) < 1e300 for end in bound.ends)
    needed = samples_needed(whole, bound) if forecastable else None
    return replace(
        reading, needed=needed, problem=_sentence(whole.problem) if _is_cause(bound, *ends, reading) else ""
    )


def _described(
    form: Form, parts: dict[Estimate, Interval], reading: Reading, low: float | None, high: float | None
) -> Interval:
    [(first, interval), *_] = parts.items()
    if len(form.weights) == 1 and first in form.weights:
        return interval.scaled(clamped(form.weights[first] * first.scale), clamped(form.shift))

    def forecast(factor: float) -> Ends | None:
        grown = {estimate: part.grown(factor) or (-inf, inf) for estimate, part in parts.items()}
        span = form.range(lambda estimate: _range(grown[estimate]))
        least, most = (end if isinstance(end, float) else clamped(end) for end in span)
        return least, most

    methods = " and ".join(dict.fromkeys(part.method for part in parts.values() if part.method))
    counts = [part.n for part in parts.values() if part.n]
    return Interval(
        clamped(exact(reading.observed) or Fraction(0)),
        -inf if low is None else low,
        inf if high is None else high,
        min(counts, default=None),
        f"Bonferroni over {methods}" if len(parts) > 1 and methods else methods,
        problem=next((part.problem for part in parts.values() if part.problem), _OPEN_DIVISOR),
        forecast=forecast,
    )


def _is_cause(bound: Bound, low: Fraction | None, high: Fraction | None, reading: Reading) -> bool:
    """Whether an open end is what keeps the claim undecided."""
    observed = exact(reading.observed)
    if low is None and high is None:
        return True
    closed = (observed if low is None else low, observed if high is None else high)
    return closed != (low, high) and (bound.holds_for_all(*closed) or bound.holds_for_none(*closed))


def _range(ends: Ends) -> Range:
    """Rounded first, so that an end at 100.1 is not a hair off it. An end that is NaN counts as open."""
    low, high = (exact(rounded(end)) for end in ends)
    return Range(-inf if low is None else low, inf if high is None else high)


def _rounded(end: Fraction) -> float | None:
    near = rounded(clamped(end))
    return near if isfinite(near) else None


def _sentence(problem: str) -> str:
    return problem and problem[0].upper() + problem[1:].rstrip(".") + "."
