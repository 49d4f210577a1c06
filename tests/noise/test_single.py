"""One statistic, against SciPy and statsmodels."""

from math import inf

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from crucible.expect.data import Reported, Summary
from crucible.expect.noise.intervals import single
from crucible.expect.noise.sample import Sample, Statistic
from crucible.expect.noise.summaries import Summarised


def interval(values, q=None, alpha=0.05, **rows):
    return single(Statistic(Sample(values, **rows), q), alpha)


def ends(found):
    return found.low, found.high


def reported(value, n=None, binary=False, scale=1.0, alpha=0.05, **noise):
    summary = Summary({"mean": Reported(value, **noise)}, n=n, binary=binary)
    return single(Summarised(summary, "mean", scale), alpha)


@pytest.mark.parametrize(("ones", "n"), [(0, 1), (3, 3), (0, 40), (171, 200), (1, 100_000)])
@pytest.mark.parametrize("alpha", [0.2, 0.05, 1e-4])
def test_a_rate_gets_clopper_pearson(ones, n, alpha):
    found = interval(np.arange(n) < ones, alpha=alpha)
    assert ends(found) == pytest.approx(proportion_confint(ones, n, alpha, method="beta"), rel=1e-8)


@pytest.mark.parametrize("half", [5, 15, 100])
def test_a_mean_of_symmetric_values_gets_students_t(half):
    draws = np.random.default_rng(half).normal(size=half)
    values = 7 + np.r_[draws, -draws]
    assert ends(interval(values)) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_skew_widens_only_the_long_tailed_side():
    values = np.random.default_rng(0).exponential(size=40)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    found = interval(values)
    assert found.low == pytest.approx(low) and high < found.high < inf
    assert ends(interval(-values)) == pytest.approx((-found.high, -found.low))


def test_strong_skew_on_few_rows_leaves_that_side_open():
    found = interval([2, 3, 2, 4, 3, 2, 3, 2, 3, 90])
    assert found.low > -inf and found.high == inf and "skewed" in found.problem


def test_one_slow_run_among_steady_timings_keeps_an_interval():
    assert interval([100, 101, 100, 99, 100, 101, 100, 99, 100, 130]).closed


@pytest.mark.parametrize("values", [[0.1] * 30, [0.3, 0.1 + 0.2] * 15, [5]])
def test_no_spread_gives_a_mean_no_interval(values):
    found = interval(values)
    assert ends(found) == (-inf, inf) and "exact" in found.problem


def test_partial_credit_proves_no_more_than_a_perfect_score():
    assert interval([1] * 29 + [0.9]).low <= interval([1] * 30).low


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_does_not_matter(scale):
    values = np.random.default_rng(0).exponential(size=40)
    assert np.array(ends(interval(values * scale))) / scale == pytest.approx(ends(interval(values)))


@pytest.mark.parametrize("n", [5, 6, 20, 71, 72, 1000])
@pytest.mark.parametrize("q", [0.01, 0.5, 0.95])
def test_a_quantile_gets_order_statistics(n, q):
    values = np.random.default_rng(n).lognormal(size=n)
    expected = stats.quantile_test(values, p=q).confidence_interval()
    found = interval(values, q)
    assert found.estimate == pytest.approx(np.quantile(values, q))
    assert ends(found) == tuple(np.where(np.isnan(expected), (-inf, inf), expected))
    assert bool(found.problem) != found.closed


def test_an_extreme_has_no_interval():
    assert "max()" in interval(range(100), 1.0).problem


def test_a_reported_error_gets_t_and_the_base_unit():
    expected = stats.t.interval(0.95, 499, 0.020, 0.001)
    assert ends(reported(20, 500, scale=1e-3, stderr=1)) == pytest.approx(expected)


def test_a_reported_error_on_few_samples_leaves_room_for_skew():
    assert reported(20, 10, stderr=1).high > stats.t.interval(0.95, 9, 20, 1)[1]


@pytest.mark.parametrize("known", [{"stderr": 0.0}, {"binary": True}])
def test_a_perfect_reported_score_is_not_certain(known):
    assert ends(reported(1.0, 10, **known)) == pytest.approx(proportion_confint(10, 10, method="beta"))


@pytest.mark.parametrize("stderr", [None, 0.0, float("nan"), -1.0])
def test_a_summary_with_no_usable_error_has_no_interval(stderr):
    found = reported(0.4, 10, stderr=stderr)
    assert ends(found) == (-inf, inf) and "exact" in found.problem


def test_a_tools_interval_is_stretched_but_never_narrowed():
    given = {"interval": (9.0, 12.0), "confidence": 0.95}
    assert ends(reported(10, **given)) == ends(reported(10, alpha=0.2, **given)) == (9, 12)
    stretch = stats.norm.isf(0.005) / stats.norm.isf(0.025)
    assert ends(reported(10, alpha=0.01, **given)) == pytest.approx((10 - stretch, 10 + 2 * stretch))
