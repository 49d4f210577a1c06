"""How many samples a claim needs, and when repeated runs look."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from crucible.expect.bound import Bound
from crucible.expect.noise.intervals import difference, single
from crucible.expect.noise.needed import samples_needed
from crucible.expect.noise.sample import Sample, Statistic
from crucible.expect.noise.sequential import alpha_at, looks


def interval(values, q=None):
    return single(Statistic(Sample(values), q), 0.05)


def at_least(value):
    return Bound(low=Fraction(str(value)))


def at_most(value):
    return Bound(high=Fraction(str(value)))


def test_a_perfect_score_needs_what_clopper_pearson_says():
    assert samples_needed(interval([1] * 3), at_least(0.9)) == 36


@pytest.mark.parametrize("bound", [0.82, 0.88])
def test_the_forecast_for_a_rate_comes_true(bound):
    needed = samples_needed(interval(np.arange(200) < 170), at_least(bound))
    for factor, settled in (0.8, False), (1.05, True):
        n = 20 * round(needed * factor / 20)
        found = interval(np.arange(n) < n * 17 // 20)
        assert (not found.low <= bound <= found.high) == settled


def test_the_forecast_for_a_mean_comes_true():
    values = np.random.default_rng(0).normal(size=40)
    bound = values.mean() + 0.05
    copies = samples_needed(interval(values), at_most(bound)) // 40
    assert interval(np.tile(values, copies)).high < bound < interval(np.tile(values, copies * 3 // 4)).high


def test_an_open_tail_needs_the_rows_that_close_it():
    tail = interval(10 + np.arange(20) % 7, 0.95)
    assert samples_needed(tail, at_most(50)) == 72
    assert samples_needed(tail.scaled(-2), at_least(-100)) == 72
    both = difference(*(Statistic(Sample(np.arange(20)), 0.95) for _ in "ab"), 0.05)
    assert samples_needed(both, at_most(50)) == 72


def test_a_range_needs_both_ends_inside():
    found = interval(np.arange(100) < 50)
    narrow = Bound(low=Fraction(1, 10), high=Fraction(51, 100))
    assert samples_needed(found, narrow) == samples_needed(found, at_most(0.51)) > 9000


def test_an_estimate_on_the_bound_gets_a_finite_forecast():
    assert samples_needed(interval(np.arange(200) < 170), at_least(0.85)) == 3200


def test_no_count_is_promised_where_none_would_do():
    assert samples_needed(interval([1] * 50), at_least(1)) is None
    assert samples_needed(interval([2.5] * 50), at_least(1)) is None


def test_one_sample_asks_for_a_handful():
    assert samples_needed(interval([2.5]), at_least(1)) == 5


def test_looks_start_at_five_and_end_at_the_maximum():
    assert [looks(n) for n in (1, 5, 6, 30, 200)] == [
        [1],
        [5],
        [5, 6],
        [5, 10, 20, 30],
        [5, 10, 20, 40, 80, 200],
    ]


@pytest.mark.parametrize("maximum", [1, 5, 12, 200, 10_000])
def test_the_looks_spend_the_error_rate_once(maximum):
    assert sum(alpha_at(runs, maximum, 0.05) for runs in looks(maximum)) == pytest.approx(0.05)


def test_planning_loads_no_numpy():
    code = "import sys; from crucible.expect.noise import needed, sequential; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
