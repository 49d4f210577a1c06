"""Whatever the rows, an interval holds its estimate, and an open end says why."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crucible.expect.bound import Bound
from crucible.expect.noise.intervals import difference, ratio, single
from crucible.expect.noise.needed import samples_needed
from crucible.expect.noise.sample import Sample, Statistic

KINDS = [
    st.sampled_from([0.0, 1.0]),
    st.sampled_from([0.0, 0.5, 1.0]),
    st.sampled_from([-1e60, -1.0, 1e-60, 3.0, 1e60]),
    st.integers(-1000, 1000).map(lambda value: value / 7),
    st.integers(1, 1000),
    st.sampled_from([-1e308, 0.0, 1.0, 1.7e308]),
]


@st.composite
def statistics(draw):
    n = draw(st.sampled_from([1, 2, 3, 8, 25, 45]))
    clusters = draw(st.none() | st.lists(st.integers(0, 12), min_size=n, max_size=n).map(np.array))
    serial, quantiles = draw(st.booleans()), st.sampled_from([None, None, None, 0.5, 0.5, 0.3, 0.95, 1.0])
    columns = [draw(st.lists(draw(st.sampled_from(KINDS)), min_size=n, max_size=n)) for _ in "ab"]
    q = draw(quantiles)
    return [
        Statistic(Sample(values, clusters, serial), each)
        for values, each in zip(columns, (q, draw(st.just(q) | quantiles)), strict=True)
    ]


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    statistics(),
    st.sampled_from([0.9, 0.5, 0.05, 1e-9]),
    st.sampled_from([(1, -1), (1, -0.9), (-100, 100), (0.5, 0.5)]),
    st.booleans(),
)
def test_every_interval_is_well_formed(both, alpha, weights, paired):
    a, b = both
    found = [single(a, alpha), difference(a, b, alpha, weights, paired)]
    if b.estimate:
        found.append(ratio(a, b, alpha, paired))
    for interval in (each for each in found if np.isfinite(each.estimate)):
        assert interval.low <= interval.estimate <= interval.high
        assert interval.closed or interval.problem or max(a.sample.size, b.sample.size) > 1e300
        needed = samples_needed(interval, Bound(low=Fraction(1, 3)))
        assert needed is None or needed > interval.n
