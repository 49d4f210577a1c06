"""Quantiles of the distributions that the methods need.

Importing SciPy takes about as long as reading a million rows. So it loads on first use, and large counts
do without it: their series agree with it to 7 digits at usual confidences, and to 5 at extreme ones.
"""

from functools import lru_cache
from math import exp, expm1, log, log1p, sqrt
from statistics import NormalDist

LARGE = 1000


@lru_cache(maxsize=256)
def normal_reach(alpha: float) -> float:
    """The standard errors to each side of a two-sided interval."""
    return -NormalDist().inv_cdf(alpha / 2)


@lru_cache(maxsize=4096)
def t_reach(alpha: float, freedom: float) -> float:
    if freedom < LARGE:
        from scipy.special import stdtrit

        return -float(stdtrit(freedom, alpha / 2))
    # Fisher's series in 1 / freedom.
    z = normal_reach(alpha)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def beta_quantile(a: float, b: float, share: float) -> float:
    if b == 1:
        return exp(log(share) / a)
    if a == 1:
        return -expm1(log1p(-share) / b) if share < 1 else 1.0
    # LARGE must not rise: SciPy 1.17 can be far off where the smaller shape is exactly 1000.
    if min(a, b) >= LARGE and share < 1:
        return 1 / (1 + exp(-_log_odds_quantile(a, b, NormalDist().inv_cdf(share))))
    from scipy.special import betaincinv

    return float(betaincinv(a, b, share))


def _log_odds_quantile(a: float, b: float, z: float) -> float:
    """Cornish and Fisher's series. The log odds of a beta are the difference of two gammas' logs."""
    of_a, of_b = _log_gamma_cumulants(a), _log_gamma_cumulants(b)
    mean, variance, *higher = (of_a[k] - (-1) ** k * of_b[k] for k in range(5))
    deviation = sqrt(variance)
    third, fourth, fifth = (cumulant / deviation**order for order, cumulant in enumerate(higher, 3))
    reach = (
        z
        + third * (z**2 - 1) / 6
        + fourth * (z**3 - 3 * z) / 24
        - third**2 * (2 * z**3 - 5 * z) / 36
        + fifth * (z**4 - 6 * z**2 + 3) / 120
        - third * fourth * (z**4 - 5 * z**2 + 2) / 24
        + third**3 * (12 * z**4 - 53 * z**2 + 17) / 324
    )
    return float(mean + deviation * reach)


def _log_gamma_cumulants(shape: float) -> tuple[float, ...]:
    """The first five polygamma functions, for a large shape."""
    x = shape - 0.5
    return log(x) + 1 / (24 * x**2), 1 / x - 1 / (12 * x**3), -1 / x**2, 2 / x**3, -6 / x**4


@lru_cache(maxsize=4096)
def lowest_rank(n: int, q: float, alpha: float) -> int:
    """The highest rank, from 1, that exceeds quantile q with a chance of at most alpha / 2; 0 if none."""

    def safe(rank: int) -> bool:
        return rank == 0 or (rank <= n and beta_quantile(rank, n - rank + 1, 1 - alpha / 2) <= q)

    rank = min(n, max(0, round(n * q - normal_reach(alpha) * sqrt(n * q * (1 - q)))))
    while not safe(rank):
        rank -= 1
    while safe(rank + 1):
        rank += 1
    return rank
