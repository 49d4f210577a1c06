"""The geometry of the page's two drawings. Only numbers go in, so the paths are safe as they stand."""

import re
from fractions import Fraction

from msgspec import Struct

from crucible.base.numbers import exact, plain
from crucible.expect.bound import Bound
from crucible.model.verdict import STATUSES, Status, Verdict
from crucible.reports.history import MAX_RUNS_DRAWN, Track

_INSET = 12
"""Per cent of the gauge that stays free at each side."""
_HEIGHT = 30
_POINTS = [[f" {run} {level}" for level in range(_HEIGHT + 1)] for run in range(MAX_RUNS_DRAWN)]


class Gauge(Struct, frozen=True):
    """An estimate and its interval against the bound, in per cent of the width."""

    zones: list[tuple[float, float]]
    """Where the bound holds."""
    limits: list[tuple[float, str]]
    estimate: float
    interval: tuple[float, float] | None


class Trend(Struct, frozen=True):
    """A claim's margin over the runs, one unit of width to a run, with the bound at a margin of 0."""

    runs: int
    line: str
    bound: int
    strips: dict[Status, str]
    """By status, a path over the runs that had it."""
    summary: str


def gauge_of(verdict: Verdict) -> Gauge | None:
    if verdict.margin is None or verdict.measurement is None:
        return None
    if verdict.expectation and verdict.reading:
        from crucible.expect.display import show_number

        bound, reading = verdict.expectation.bound, verdict.reading
        labels = {end: show_number(end, bound) for end in bound.ends}
        value, interval = exact(reading.observed), (exact(reading.low), exact(reading.high))
        if not reading.noisy or interval == (None, None):
            return _gauge(bound, labels, value, None)
        return _gauge(bound, labels, value, interval)
    tolerance = exact(verdict.tolerance) or Fraction(0)
    labels = {Fraction(0): "0", tolerance: plain(verdict.tolerance)}
    return _gauge(Bound(Fraction(0), tolerance), labels, exact(verdict.measurement.deviation), None)


def _gauge(
    bound: Bound,
    labels: dict[Fraction, str],
    value: Fraction | None,
    interval: tuple[Fraction | None, Fraction | None] | None,
) -> Gauge:
    points = [point for point in (*labels, value, *(interval or ())) if point is not None]
    if interval is None:
        # Two points alone would look the same however near they were.
        points.append(Fraction(0))
    least, span = min(points), max(points) - min(points)

    def place(point: Fraction | None, open_end: float) -> float:
        if point is None:
            return open_end
        return round(_INSET + (100 - 2 * _INSET) * float((point - least) / span), 1) if span else 50

    start, end = place(bound.low, 0), place(bound.high, 100)
    limits = [(place(point, 0), label) for point, label in labels.items()]
    if len(limits) == 2 and limits[1][0] - limits[0][0] < 2 * _INSET:
        limits = [(limits[0][0], ""), (limits[1][0], f"{limits[0][1]} to {limits[1][1]}")]
    return Gauge(
        [(0, start), (end, 100)] if bound.negated else [(start, end)],
        limits,
        place(value, 0),
        (place(interval[0], 0), place(interval[1], 100)) if interval else None,
    )


def trend_of(track: Track) -> Trend:
    margins = [margin for margin in track.margins if margin is not None]
    # Halved, so that the span of two finite floats is finite.
    top, bottom = max([0.0, *margins]) / 2, min([0.0, *margins]) / 2
    span = (top - bottom) or 1
    points = zip(_POINTS, track.margins, strict=False)
    line = "".join(
        [at[int((top - margin / 2) / span * _HEIGHT)] for at, margin in points if margin is not None]
    )
    letters = track.initials
    strips = {
        status: "".join([f"M{run.start()} 0h{len(run[0])}" for run in re.finditer(f"{status[0]}+", letters)])
        for status in STATUSES
        if status[0] in letters
    }
    summary = ", ".join(f"{letters.count(status[0])} {status}" for status in strips)
    return Trend(len(letters), line, int(top / span * _HEIGHT), strips, summary)
