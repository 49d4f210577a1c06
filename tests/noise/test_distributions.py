"""The series for large counts, against SciPy."""

import subprocess
import sys

import pytest
from scipy import stats

from crucible.expect.noise.distributions import beta_quantile, lowest_rank, t_reach


@pytest.mark.parametrize("alpha", [0.5, 0.05, 1e-3, 3e-4, 1e-9])
def test_large_counts_agree_with_scipy(alpha):
    close = 1e-7 if alpha > 1e-4 else 1e-5
    # Not 1000: at just that shape the inverse in SciPy 1.17 is unreliable.
    for count in 999, 1001, 12_345.5, 10**7:
        assert t_reach(alpha, count) == pytest.approx(stats.t.isf(alpha / 2, count), rel=close)
        for other in 1, 1001, 10**6:
            for shapes in (count, other), (other, count):
                for share in alpha / 2, 1 - alpha / 2:
                    assert beta_quantile(*shapes, share) == pytest.approx(
                        stats.beta.ppf(share, *shapes), close
                    )


@pytest.mark.parametrize("n", [2500, 31_337, 10**6])
@pytest.mark.parametrize("q", [0.001, 0.05, 0.5, 0.95])
def test_ranks_are_the_binomials(n, q):
    assert lowest_rank(n, q, 0.05) == stats.binom.ppf(0.025, n, q)


def test_a_large_table_needs_no_scipy():
    code = """
import sys, numpy
from crucible.expect.noise.intervals import single
from crucible.expect.noise.sample import Sample, Statistic
rows = numpy.arange(100_000)
for values, q in (rows, None), (rows, 0.95), (rows % 7 > 0, None), (rows >= 0, None):
    assert single(Statistic(Sample(values), q), 0.05).closed
print("scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("other", [10, 999, 1000, 9100, 10**5, 10**7, 10**9])
@pytest.mark.parametrize("share", [1e-5, 0.025])
def test_a_count_of_exactly_a_thousand_is_no_exception(other, share):
    for shapes in (1000, other), (other, 1000):
        assert stats.beta.cdf(beta_quantile(*shapes, share), *shapes) == pytest.approx(share, rel=1e-3)
