"""The rows behind a statistic, and how they depend on each other."""

from collections.abc import Callable, Hashable
from functools import cached_property
from math import sqrt
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
Floats = NDArray[np.float64]

BATCHES = 20


class Groups:
    """Rows that are not independent of each other: clusters, or consecutive batches."""

    def __init__(self, labels: NDArray[Any]) -> None:
        _, self.index, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.count = len(self.sizes)
        self.shares = self.sizes / len(labels)
        squares = self.shares**2
        self.worth = min(float(self.count), round(1 / float(squares.sum()), 9))
        """How many groups of equal size would tell as much (Kish)."""
        worst = float(squares.sum() ** 2 / (squares**2).sum())
        self.freedom = max(1.0, round(sqrt(self.worth * worst), 9) - 1)
        """Between Kish's count and Satterthwaite's, which takes a group's rows to agree wholly."""


class Sample:
    """At least one finite number. Many claims may share a column, so all that is worked out is kept."""

    def __init__(self, values: ArrayLike, clusters: NDArray[Any] | None = None, serial: bool = False) -> None:
        self.values: Floats = np.asarray(values, dtype=np.float64)
        self.rows = len(self.values)
        # One process is one run of back-to-back iterations.
        if serial and clusters is not None and (clusters == clusters[0]).all():
            clusters = None
        self.clusters = clusters
        """A label per row. Rows with one label are not independent."""
        self.serial = serial and clusters is None
        """Whether the rows are back-to-back iterations in one process."""
        self._known: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = work()
        known: T = self._known[key]
        return known

    @cached_property
    def groups(self) -> Groups | None:
        """None where every row stands alone."""
        if self.serial and self.rows > BATCHES:
            return Groups(np.arange(self.rows) * BATCHES // self.rows)
        if self.clusters is None:
            return None
        groups = Groups(self.clusters)
        return groups if groups.count < self.rows else None

    @property
    def n(self) -> int:
        return self.groups.count if self.groups and not self.serial else self.rows

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.values)

    @cached_property
    def least(self) -> float:
        return float(self.values.min())

    @cached_property
    def most(self) -> float:
        return float(self.values.max())

    @property
    def size(self) -> float:
        """The largest magnitude. Dividing by it keeps squares and cubes within the range of a float."""
        return max(-self.least, self.most) or 1.0

    @cached_property
    def mean(self) -> float:
        if self.size > 1e290:
            return float((self.values / self.size).mean()) * self.size
        return min(self.most, max(self.least, float(self.values.mean())))

    @property
    def binary(self) -> bool:
        return self._binary_rows == self.rows

    @property
    def mostly_binary(self) -> bool:
        """Scores from 0 to 1, of which at least half are plain passes and failures."""
        return self.binary or (self.most == 1 and 2 * self._binary_rows >= self.rows)

    @cached_property
    def _binary_rows(self) -> int:
        if self.least < 0 or self.most > 1:
            return 0
        return int(np.count_nonzero((self.values == 0) | (self.values == 1)))

    def sides(self, q: float) -> Floats:
        """1 for each row above the quantile, -1 for each below, and 0 for a tie."""
        value = self.quantile(q)
        return (self.values > value).astype(np.float64) - (self.values < value)

    def quantile(self, q: float) -> float:
        """Interpolated linearly, as NumPy does by default."""
        place = q * (self.rows - 1)
        below = int(place)
        low, high = float(self.ordered[below]), float(self.ordered[min(below + 1, self.rows - 1)])
        part = place - below
        return min(high, max(low, low * (1 - part) + high * part))


class Statistic(Struct, frozen=True):
    sample: Sample
    q: float | None = None
    """The quantile, from 0 to 1. None is the mean, or the rate."""

    @property
    def estimate(self) -> float:
        return self.sample.mean if self.q is None else self.sample.quantile(self.q)
