"""The standard error and skew of a mean, for rows that stand alone or come in groups."""

from math import sqrt

import numpy as np
from msgspec import Struct

from crucible.expect.noise.distributions import t_reach
from crucible.expect.noise.sample import Floats, Groups

ROUNDING = 1e-15
"""Differences below this share of a value come from floating point, and are no spread."""


class Spread(Struct, frozen=True):
    error: float
    lean: float
    """The skewness of the mean: that of the values over the root of their count. From -1 to 1."""
    count: int
    """The independent units: rows or groups."""
    freedom: float

    def grown(self, factor: float) -> "Spread":
        """What `factor` times as many units like these would show."""
        root = sqrt(factor)
        return Spread(
            self.error / root, self.lean / root, round(self.count * factor), (self.freedom + 1) * factor - 1
        )


def pulls(values: Floats, groups: Groups | None) -> Floats:
    """How far each independent unit pulls the mean. Linear in the values."""
    deviations: Floats = (values - values.mean()) / len(values)
    if groups is None:
        return deviations
    totals: Floats = np.bincount(groups.index, deviations).astype(np.float64)
    if groups.count == 1:
        return totals * 0
    # The jackknife's scaling: a large group drags the mean towards itself and so hides its own distance.
    return totals * ((1 - 1 / groups.count) / (1 - groups.shares))


def power_sums(units: Floats) -> tuple[float, float]:
    squares = units * units
    # Not a dot product, whose order of summing varies with the machine's BLAS.
    return float(squares.sum()), float((squares * units).sum())


def spread_from(squares: float, cubes: float, count: int, groups: Groups | None, size: float = 1.0) -> Spread:
    """From the power sums of the pulls of values that were divided by `size`."""
    freedom = groups.freedom if groups else count - 1
    if count < 2 or squares * count <= ROUNDING**2:
        return Spread(0.0, 0.0, count, freedom)
    error = sqrt(squares * count / (count - 1))
    lean = cubes / error**3 * count**2 / ((count - 1) * (count - 2)) if count > 2 else 0.0
    return Spread(error * size, max(-1.0, min(1.0, lean)), count, freedom)


def spread_of(values: Floats, groups: Groups | None, size: float = 1.0) -> Spread:
    units = pulls(values / size, groups)
    return spread_from(*power_sums(units), len(units), groups, size)


def effective_rows(scores: Floats, groups: Groups, alpha: float) -> float:
    """The independent rows that would pin the mean of the scores as well (Korn and Graubard)."""
    rows = len(scores)
    error = spread_of(scores, groups).error
    variance = float(scores.var())
    if groups.count == 1 or not variance:
        return groups.worth
    doubt = (t_reach(alpha, rows - 1) / t_reach(alpha, groups.freedom)) ** 2
    return max(groups.worth, doubt * min(rows, variance / error**2 if error else rows))
