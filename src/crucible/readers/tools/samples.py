"""A benchmark's samples as a column, or what is left of them as a summary."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from crucible.expect.data import Column, Group, Lacking, Node, Reported, Summary

if TYPE_CHECKING:
    from numpy.typing import NDArray

Metrics = Mapping[str, Callable[[], Node]]
Values: TypeAlias = "Sequence[Any] | NDArray[Any]"


def finite(value: Any) -> float | None:
    """None for whatever a tool writes in place of a number: null, NaN, "NaN", "N/A"."""
    return float(value) if type(value) in (float, int, Fraction) and abs(value) < 1e308 else None


def floats(name: str, values: Values) -> "NDArray[Any]":
    """Null becomes NaN. Text counts where it spells a number."""
    import numpy as np

    try:
        array = np.array(values, np.float64)
        if array.ndim == 1:
            return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise Lacking("value", f"a sample of {name!r} is not a number. Run the benchmark again.")


def samples_of(name: str, processes: Sequence[Values], unit: str, others: Metrics | None = None) -> Column:
    """`processes` holds the back-to-back samples of each process."""
    values = processes[0] if len(processes) == 1 else list(chain.from_iterable(processes))
    sizes = [size for size in map(len, processes) if size]
    column = independent_samples(name, floats(name, values), unit, others)
    if len(sizes) == 1:
        column.serial = True
    elif len(sizes) < len(values):
        column.clusters = clusters_of(sizes)
    return column


def independent_samples(
    name: str, values: "NDArray[Any]", unit: str, others: Metrics | None = None
) -> Column:
    if not len(values):
        raise Lacking("measurement", f"{name!r} has no samples. Run the benchmark again, to its end.")
    gaps = values != values
    values[gaps] = 0
    return Column(values, unit=unit, empty=gaps if gaps.any() else None, others=_group(others))


def clusters_of(sizes: Sequence[int]) -> "NDArray[Any]":
    import numpy as np

    return np.repeat(np.arange(len(sizes)), sizes)


def summary_of(
    name: str,
    statistics: Mapping[str, object],
    unit: str,
    *,
    n: int | None = None,
    stddev: object = None,
    serial: bool = False,
    others: Metrics | None = None,
) -> Summary:
    """Each statistic is a Reported, or what the file holds for it. `stddev` is that of the samples."""
    reported = {}
    for statistic, value in statistics.items():
        if isinstance(value, Reported):
            reported[statistic] = value
        elif (number := finite(value)) is not None:
            reported[statistic] = Reported(number)
    if not reported:
        raise Lacking("value", f"the result of {name!r} is not a number. Run it again.")
    if "mean" in reported and n and n > 1 and (spread := finite(stddev)) is not None and spread >= 0:
        reported["mean"] = Reported(reported["mean"].value, stderr=spread / math.sqrt(n))
    return Summary(reported, n=n, unit=unit, serial=serial, others=_group(others))


def with_interval(value: object, low: object, high: object, confidence: object) -> Reported | None:
    """A statistic, with the tool's own interval where that is usable."""
    estimate, start, end, level = map(finite, (value, low, high, confidence))
    if estimate is None:
        return None
    if start is None or end is None or level is None or not (start <= estimate <= end and 0 < level < 1):
        return Reported(estimate)
    return Reported(estimate, interval=(start, end), confidence=level)


def _group(others: Metrics | None) -> Group | None:
    return Group(others) if others else None
