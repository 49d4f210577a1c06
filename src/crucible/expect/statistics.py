"""Statistics, alone and in twos, and the interval that `noise` gives each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible.base.numbers import clamped
from crucible.expect.data import Summary
from crucible.expect.noise.interval import Interval

if TYPE_CHECKING:
    from crucible.expect.noise.sample import Statistic
    from crucible.expect.noise.summaries import Summarised
    from crucible.expect.rows import Rows


class Estimate(ABC):
    """Something with an interval of its own. `scale` turns its value and that interval into base units."""

    def __init__(
        self,
        value: Fraction,
        scale: Fraction,
        floating: bool,
        n: int | None,
        notes: tuple[str, ...],
    ) -> None:
        self.value = value
        self.scale = scale
        self.floating = floating
        """Whether the value was worked out in floating point."""
        self.n = n
        self.notes = notes
        self._intervals: dict[float, Interval] = {}

    def interval(self, alpha: float) -> Interval:
        if alpha not in self._intervals:
            self._intervals[alpha] = self._interval(alpha)
        return self._intervals[alpha]

    @abstractmethod
    def _interval(self, alpha: float) -> Interval: ...


class Single(Estimate):
    @abstractmethod
    def ways(self) -> "list[Statistic] | list[Summarised]":
        """The statistic as `noise` takes it, once for each way in which its rows are clustered."""

    def _interval(self, alpha: float) -> Interval:
        from crucible.expect.noise.intervals import single

        return _widest(single(way, alpha) for way in self.ways())


class OfSummary(Single):
    def __init__(self, summary: Summary, name: str, value: Fraction, scale: Fraction) -> None:
        super().__init__(value, scale, True, summary.n, (summary.note,))
        self._summary = summary
        self._name = name

    def ways(self) -> "list[Summarised]":
        from crucible.expect.noise.summaries import Summarised

        return [Summarised(self._summary, self._name)]


class OfRows(Single):
    def __init__(self, rows: "Rows", level: Fraction | None) -> None:
        numbers, cells = rows.numbers, rows.cells
        value = numbers.mean if level is None else numbers.quantile(level)
        super().__init__(value, cells.scale, numbers.is_floating, rows.count, cells.notes)
        self.rows = rows
        self.level = level

    def ways(self) -> "list[Statistic]":
        from crucible.expect.noise.sample import Statistic

        return [
            Statistic(sample, None if self.level is None else float(self.level))
            for sample in self.rows.samples
        ]

    def _interval(self, alpha: float) -> Interval:
        rows, span = self.rows, self.rows.cells.span
        if self.level is not None:
            return super()._interval(alpha)
        if rows.numbers.floats.dtype == bool and not (rows.clusterings or rows.is_serial):
            from crucible.expect.noise.rates import counted_rate

            return counted_rate(float(self.value), rows.count, alpha)
        if -self.scale <= span.low < 0 and span.high <= self.scale:
            values = rows.numbers.close
            if ((values == 0) | (abs(values) == 1)).all():
                return _wins_less_losses(rows, alpha)
        return super()._interval(alpha)


def _wins_less_losses(rows: "Rows", alpha: float) -> Interval:
    """mean(r.b - r.a) over 0/1 outcomes is the paired difference of two rates."""
    from crucible.expect.noise.intervals import difference
    from crucible.expect.noise.sample import Statistic

    wins, losses = (rows.samples_of(rows.numbers.close == side) for side in (1, -1))
    pairs = zip(wins, losses, strict=True)
    return _widest(difference(Statistic(won), Statistic(lost), alpha, paired=True) for won, lost in pairs)


def weighted_sum(first: Single, second: Single, weights: tuple[Fraction, Fraction], paired: bool) -> Estimate:
    scale = abs(weights[0]) * first.scale
    one, other = weights[0] * first.scale / scale, weights[1] * second.scale / scale

    def interval(alpha: float) -> Interval:
        from crucible.expect.noise.intervals import difference

        return _widest(
            difference(*way, alpha, (clamped(one), clamped(other)), paired)
            for way in _ways(first, second, paired)
        )

    return _OfTwo(one * first.value + other * second.value, scale, first, second, interval)


def quotient(first: Single, second: Single, paired: bool) -> Estimate:
    def interval(alpha: float) -> Interval:
        from crucible.expect.noise.intervals import ratio

        return _widest(ratio(*way, alpha, paired) for way in _ways(first, second, paired))

    return _OfTwo(first.value / second.value, first.scale / second.scale, first, second, interval)


class _OfTwo(Estimate):
    def __init__(
        self,
        value: Fraction,
        scale: Fraction,
        first: Single,
        second: Single,
        method: Callable[[float], Interval],
    ) -> None:
        n = min(first.n, second.n) if first.n and second.n else None
        super().__init__(value, scale, first.floating or second.floating, n, first.notes + second.notes)
        self._method = method

    def _interval(self, alpha: float) -> Interval:
        return self._method(alpha)


def _ways(
    first: Single, second: Single, paired: bool
) -> "list[tuple[Statistic | Summarised, Statistic | Summarised]]":
    if paired:
        return list(zip(first.ways(), second.ways(), strict=True))
    return [(one, other) for one in first.ways() for other in second.ways()]


def _widest(intervals: Iterable[Interval]) -> Interval:
    """Rows that are clustered in two ways get an interval that holds under either."""
    widest, *others = sorted(intervals, key=lambda each: each.low - each.high)
    for other in others:
        widest = replace(widest.covering(other.low, other.high), problem=widest.problem or other.problem)
    return widest
