"""What every method returns."""

from collections.abc import Callable
from math import inf, sqrt

from msgspec import Struct
from msgspec.structs import replace

Ends = tuple[float, float]

HANDFUL = 5
OFFER_EXACT = "set `exact = true` to judge the estimate alone"


class Interval(Struct, frozen=True):
    estimate: float
    low: float = -inf
    high: float = inf
    """An open end is infinite. Where both are, there is no interval."""
    n: int | None = None
    """The rows, or the clusters, behind it. For two independent statistics, those of the smaller."""
    method: str = ""
    note: str = ""
    problem: str = ""
    """Why an end is open, and what to do."""
    forecast: Callable[[float], Ends | None] | None = None
    """See `grown`. Without one, the interval narrows with the square root of the samples."""

    @property
    def closed(self) -> bool:
        return -inf < self.low and self.high < inf

    def grown(self, factor: float) -> Ends | None:
        """The ends to expect from `factor` times as many samples like these. None: more would not help."""
        if self.forecast:
            return self.forecast(factor)
        if (self.low, self.high) == (-inf, inf):
            return None
        shrink = sqrt(factor)
        return (
            self.estimate - (self.estimate - self.low) / shrink,
            self.estimate + (self.high - self.estimate) / shrink,
        )

    def scaled(self, weight: float, shift: float = 0.0) -> "Interval":
        """The interval of `weight * statistic + shift`."""

        def move(ends: Ends) -> Ends:
            low, high = sorted(weight * end + shift if weight else shift for end in ends)
            return low, high

        def forecast(factor: float) -> Ends | None:
            ends = self.grown(factor)
            return ends and move(ends)

        low, high = move((self.low, self.high))
        return replace(self, estimate=weight * self.estimate + shift, low=low, high=high, forecast=forecast)

    def covering(self, *values: float) -> "Interval":
        """This interval, widened to hold the values."""
        low, high = min(self.low, *values), max(self.high, *values)
        if (low, high) == (self.low, self.high):
            return self
        wider = replace(self, low=low, high=high, forecast=None)
        return wider if wider.closed else replace(wider, forecast=self.forecast)

    def around(self, estimate: float) -> "Interval":
        """With an estimate that was worked out another way, and may differ in its last digits."""
        return replace(self, estimate=estimate, low=min(self.low, estimate), high=max(self.high, estimate))


def lone_sample(value: float) -> Interval:
    """No interval. With no spread to go by, the forecast is only the handful that would show one."""

    def forecast(factor: float) -> Ends:
        return (value, value) if factor >= HANDFUL else (-inf, inf)

    problem = f"one sample shows no noise. Collect more, or {OFFER_EXACT}"
    return Interval(value, n=1, problem=problem, forecast=forecast)
