"""How many samples would settle a claim whose interval lies on both sides of its bound."""

from math import inf, isfinite

from crucible.expect.bound import Bound
from crucible.expect.noise.interval import Interval

MOST = 10**15


def samples_needed(interval: Interval, bound: Bound) -> int | None:
    """About the `n` at which samples like these would decide the claim. None where no number would.

    No number decides an estimate that stays exactly on the bound, so the answer there is for a truth
    that lies a quarter of the interval's reach away.
    """
    n = interval.n
    far = interval.grown(MOST / n) if n else None
    if not n or far is None:
        return None
    estimate = interval.estimate
    ends = [float(end) for end in bound.ends]
    floor = max((end for end in ends if end < estimate), default=-inf)
    ceiling = min((end for end in ends if end > estimate), default=inf)
    reaches = [reach for reach in (estimate - interval.low, interval.high - estimate) if isfinite(reach)]
    if any(abs(end - estimate) <= 1e-13 * abs(end) for end in ends):
        # A rate of 100% against a bound of 100% has no other side for the truth to lie on.
        return _round_up(16 * n) if all(reaches) else None

    def settles(count: int) -> bool:
        low, high = interval.grown(count / n) or (-inf, inf)
        return (floor == -inf or low > floor) and (ceiling == inf or high < ceiling)

    too_few, enough = n, 2 * n
    while not settles(enough):
        if enough > MOST:
            return None
        too_few, enough = enough, 4 * enough
    while _round_up(too_few + 1) < _round_up(enough):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if settles(middle) else (middle, enough)
    return _round_up(enough)


def _round_up(count: int) -> int:
    """To two significant digits, which is all that a forecast is good for."""
    step: int = 10 ** max(0, len(str(count)) - 2)
    return -(-count // step) * step
