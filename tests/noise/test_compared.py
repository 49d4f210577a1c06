"""Differences and ratios, independent and paired."""

from math import inf, sqrt

import numpy as np
import pytest
from scipy import optimize, stats

from crucible.expect.data import Lacking
from crucible.expect.noise.intervals import difference, ratio, single
from crucible.expect.noise.sample import Sample, Statistic

Z = stats.norm.isf(0.025)


def of(values, q=None):
    return Statistic(Sample(values), q)


def ends(found):
    return found.low, found.high


def symmetric(seed, n):
    draws = np.random.default_rng(seed).normal(size=n // 2)
    return np.r_[draws, -draws]


def outcomes(neither, only_a, only_b, both):
    cells = np.repeat(np.arange(4), [neither, only_a, only_b, both])
    return of(cells % 2), of(cells // 2)


def test_a_difference_of_means_is_welchs_or_a_little_wider():
    a, b = 10 + symmetric(1, 60), 8 + 3 * symmetric(2, 40)
    low, high = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    found = difference(of(a), of(b), 0.05)
    assert found.low <= low and found.high >= high and found.n == 40
    assert ends(found) == pytest.approx((low, high), rel=0.01)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("top", "bottom"), [(5, 4), (-5, 4), (0.1, 4), (5, -4)])
def test_a_ratios_ends_are_where_the_weighted_difference_reaches_zero(top, bottom, paired):
    random = np.random.default_rng(3)
    a, b = of(top - 1 + random.exponential(size=40)), of(bottom + random.normal(size=40))
    found = ratio(a, b, 0.05, paired)
    assert found.low < found.estimate < found.high
    for end in ends(found):
        assert min(map(abs, ends(difference(a, b, 0.05, (1, -end), paired)))) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("paired", [False, True])
def test_a_divisor_that_may_be_zero_gives_no_bound(paired):
    found = ratio(of(5 + symmetric(1, 20)), of(0.1 + symmetric(2, 20)), 0.05, paired)
    assert ends(found) == (-inf, inf) and "divisor" in found.problem


def test_a_divisor_that_cannot_be_negative_keeps_the_lower_end():
    found = ratio(of(50 + symmetric(1, 20)), of([0] * 39 + [2]), 0.05)
    assert 0 < found.low < found.estimate and found.high == inf


def test_a_divisor_of_zero_lacks_a_value():
    with pytest.raises(Lacking, match="divisor"):
        ratio(of([1, 2]), of([0, 0]), 0.05)


def test_an_open_end_opens_only_the_end_that_it_feeds():
    found = difference(of(range(20), 0.95), of(range(200), 0.5), 0.05)
    assert found.low > -inf and found.high == inf and "72" in found.problem


def test_a_paired_difference_of_means_is_the_paired_t():
    b = np.random.default_rng(0).uniform(10, 1000, 60)
    a = b + 1.5 + 0.3 * symmetric(1, 60)
    assert ends(difference(of(a), of(b), 0.05, paired=True)) == pytest.approx(
        stats.ttest_rel(a, b).confidence_interval()
    )


@pytest.mark.parametrize("q", [None, 0.5, 0.9])
def test_pairing_finds_a_small_steady_gain(q):
    random = np.random.default_rng(0)
    b = random.uniform(10, 1000, 100)
    a = b + random.uniform(1, 2, 100)
    assert (
        difference(of(a, q), of(b, q), 0.05).low < 0 < difference(of(a, q), of(b, q), 0.05, paired=True).low
    )
    a = b * random.uniform(1.04, 1.06, 100)
    assert ratio(of(a, q), of(b, q), 0.05).low < 1 < ratio(of(a, q), of(b, q), 0.05, paired=True).low


def test_a_constant_gain_gives_no_interval_whatever_the_rounding():
    b = np.random.default_rng(0).uniform(10, 1000, 60)
    for found in difference(of(b + 0.1), of(b), 0.05, paired=True), ratio(of(b * 1.1), of(b), 0.05, True):
        assert ends(found) == (-inf, inf) and "exact" in found.problem


@pytest.mark.parametrize("cells", [(5, 0, 0, 5), (20, 9, 3, 168), (0, 4, 0, 26), (300, 50, 80, 570)])
def test_paired_rates_get_tangos_interval(cells):
    n, wins, losses = sum(cells), cells[1], cells[2]

    def score(delta, side):
        linear = -wins - losses + (2 * n - wins + losses) * delta
        loss = (sqrt(linear**2 + 8 * n * losses * delta * (1 - delta)) - linear) / (4 * n)
        return side * (wins - losses - n * delta) - 0.25 - Z * sqrt(n * (2 * loss + delta * (1 - delta)))

    estimate = (wins - losses) / n
    expected = [optimize.brentq(score, estimate, -side * 0.999, (side,)) for side in (1, -1)]
    assert ends(difference(*outcomes(*cells), 0.05, paired=True)) == pytest.approx(expected)


@pytest.mark.parametrize("n", [10, 30])
def test_paired_rates_keep_their_promise_for_every_truth(n):
    counts = np.array(
        [(n - wins - losses, wins, losses) for wins in range(n + 1) for losses in range(n + 1 - wins)]
    )
    lows = np.array([difference(*outcomes(*each, 0), 0.05, paired=True).low for each in counts])
    grid = [0, 0.002, 0.01, *np.arange(0.03, 0.97, 0.03), 0.983, 0.995]
    for win, loss in ((win, loss) for win in grid for loss in grid if win + loss < 1):
        chances = stats.multinomial.pmf(counts, n, [1 - win - loss, win, loss])
        assert chances[lows > win - loss].sum() <= 0.05


def test_a_paired_ratio_of_rates_does_not_collapse():
    found = ratio(*outcomes(2, 0, 0, 8), 0.05, paired=True)
    assert 0.5 < found.low < 0.8 and found.high == pytest.approx(1 / found.low)


def test_a_rare_gain_does_not_rule_out_a_rare_loss():
    b = np.r_[np.ones(20), np.full(10, 0.5)]
    a = np.r_[b[:-1], 0.6]
    assert difference(of(a), of(b), 0.05, paired=True).low < -0.1


def test_unlike_statistics_that_move_apart_get_a_wider_interval():
    values = np.random.default_rng(0).normal(size=100)
    a, b = of(values), of(-values, 0.5)
    assert difference(a, b, 0.05, paired=True).high > difference(a, b, 0.05).high


def test_tied_quantiles_are_not_treated_as_smooth():
    b = np.repeat([3, 4], 50)
    found = difference(of(np.r_[b[1:], 4], 0.5), of(b, 0.5), 0.05, paired=True)
    assert found.low < 0 and found.high >= 1


def test_a_weight_of_zero_leaves_one_statistic():
    a = of(symmetric(1, 20))
    assert ends(difference(a, of([1]), 0.05, (1, 0))) == ends(single(a, 0.05))
