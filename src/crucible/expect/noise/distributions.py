"""Quantiles of the distributions that the methods need. SciPy is slow to import, so it loads on first use."""

from functools import lru_cache
from math import sqrt
from statistics import NormalDist


def normal_reach(alpha: float) -> float:
    """The standard errors to each side of a two-sided interval."""
    return -NormalDist().inv_cdf(alpha / 2)


@lru_cache(maxsize=4096)
def t_reach(alpha: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, alpha / 2))


def beta_quantile(a: float, b: float, share: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, share))


@lru_cache(maxsize=4096)
def lowest_rank(n: int, q: float, alpha: float) -> int:
    """The highest rank, from 1, that exceeds quantile q with a chance of at most alpha / 2; 0 if none."""
    from scipy.special import betaincc

    def safe(rank: int) -> bool:
        return rank == 0 or (rank <= n and betaincc(rank, n - rank + 1, q) <= alpha / 2)

    rank = min(n, max(0, round(n * q - normal_reach(alpha) * sqrt(n * q * (1 - q)))))
    while not safe(rank):
        rank -= 1
    while safe(rank + 1):
        rank += 1
    return rank
