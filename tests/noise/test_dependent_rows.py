"""Clusters and serial batches."""

from math import inf

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from crucible.expect.noise.intervals import difference, single
from crucible.expect.noise.sample import Sample, Statistic


def of(values, q=None, clusters=None, serial=False):
    return Statistic(Sample(values, clusters, serial), q)


def ends(found):
    return found.low, found.high


def labels(count, size):
    return np.repeat(np.arange(count), size)


@pytest.mark.parametrize("q", [None, 0.5])
def test_copies_of_a_row_are_not_new_samples(q):
    values, clusters = np.random.default_rng(0).exponential(size=30), labels(30, 7)
    found = single(of(values[clusters], q, clusters), 0.05)
    assert found.n == 30 and ends(found) == pytest.approx(ends(single(of(values, q), 0.05)))


def test_equal_clusters_get_t_on_their_means():
    draws = np.random.default_rng(0).normal(size=(10, 4))
    rows = 3 + np.r_[draws, -draws]
    expected = stats.ttest_1samp(rows.mean(axis=1), 0).confidence_interval()
    assert ends(single(of(rows.ravel(), clusters=labels(20, 4)), 0.05)) == pytest.approx(expected)


@pytest.mark.parametrize("good", [0, 9, 10])
def test_clusters_that_pass_or_fail_wholly_count_once(good):
    clusters = labels(10, 100)
    found = single(of(clusters < good, clusters=clusters), 0.05)
    assert ends(found) == pytest.approx(proportion_confint(good, 10, method="beta"))


def test_one_failed_row_proves_no_more_than_none():
    lows = [single(of(np.arange(1000) >= failed, clusters=labels(10, 100)), 0.05).low for failed in (0, 1)]
    assert lows[1] <= lows[0]


def test_one_giant_cluster_is_not_many():
    clusters = np.r_[np.zeros(900, int), np.arange(1, 101)]
    assert single(of(np.ones(1000), clusters=clusters), 0.05).low < 0.1


@pytest.mark.parametrize("q", [None, 0.5])
def test_one_cluster_gives_no_interval(q):
    found = single(of(np.arange(50), q, np.zeros(50)), 0.05)
    assert (found.low, found.high, found.n) == (-inf, inf, 1) and found.problem


def test_paired_clusters_that_all_agree_count_once():
    clusters = labels(10, 50)
    found = difference(*(of(clusters % 2, clusters=clusters) for _ in "ab"), 0.05, paired=True)
    plain = difference(*(of(np.arange(10) % 2) for _ in "ab"), 0.05, paired=True)
    assert found.n == 10 and ends(found) == pytest.approx(ends(plain))


def test_clusters_on_one_side_of_a_pair_count_for_both():
    random, clusters = np.random.default_rng(0), labels(12, 20)
    b = random.normal(size=240)
    gains = random.normal(size=12)
    found = difference(of(b + gains[clusters]), of(b, clusters=clusters), 0.05, paired=True)
    assert found.n == 12 and ends(found) == pytest.approx(ends(single(of(gains), 0.05)))


def test_a_serial_mean_is_that_of_twenty_batches():
    values = 100 + np.random.default_rng(0).normal(size=1000).cumsum()
    found = single(of(values, serial=True), 0.05)
    assert ends(found) == pytest.approx(ends(single(of(values.reshape(20, -1).mean(axis=1)), 0.05)))
    assert found.n == 1000 and "within that run" in found.note


def test_a_serial_median_covers_that_of_the_batch_medians():
    values = 100 + np.random.default_rng(0).normal(size=1000).cumsum()
    low, high = stats.quantile_test(np.median(values.reshape(20, -1), axis=1)).confidence_interval()
    found = single(of(values, 0.5, serial=True), 0.05)
    assert found.estimate == pytest.approx(np.median(values))
    assert ends(found) == pytest.approx((low, high))


def test_a_serial_tail_quantile_uses_its_rows_unbatched():
    values = np.random.default_rng(0).exponential(size=200)
    assert ends(single(of(values, 0.95, serial=True), 0.05)) == ends(single(of(values, 0.95), 0.05))


def test_a_burst_widens_a_serial_tail_quantile():
    values = np.sort(np.random.default_rng(0).exponential(size=200))
    assert single(of(values, 0.95), 0.05).high < single(of(values, 0.95, serial=True), 0.05).high < inf
