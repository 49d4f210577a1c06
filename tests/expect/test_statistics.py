import numpy as np
import pytest
from scipy import stats

DRAW = np.random.default_rng(7)
OLD = DRAW.uniform(100, 1000, 60).round(2)
NEW = (OLD - DRAW.uniform(1, 2, 60)).round(2)


def ends(reading):
    return reading.low, reading.high


@pytest.fixture
def timings(lab):
    return lab.table("r", {"id": range(60), "old": OLD, "new": NEW, "noise": DRAW.normal(0, 1, 60)})


def test_a_rate_gets_the_clopper_pearson_interval_at_its_confidence(lab):
    lab.table("r", {"ok": [1] * 85 + [0] * 15})
    expected = tuple(stats.binomtest(85, 100).proportion_ci(0.99))
    for quantity in ("rate(r.ok)", "mean(r.ok)", "rate(r.ok > 0.5)", "1 - mean(1 - r.ok)"):
        assert ends(lab.reading(f"{quantity} > 0.5", confidence=0.99)) == pytest.approx(expected)


def test_an_undecided_claim_is_told_how_many_samples_would_settle_it(lab):
    needed = lab.table("r", {"ok": [1] * 90 + [0] * 10}).reading("rate(r.ok) >= 0.85").needed
    lab.table("r", {"ok": ([1] * 9 + [0]) * (needed // 10 + 1)})
    assert 100 < needed < 400
    assert (lab.outcome("rate(r.ok) >= 0.85"), lab.reading("rate(r.ok) >= 0.85").needed) == ("MATCH", None)


@pytest.mark.parametrize(
    "expect",
    [
        "mean(r.old) - mean(r.new) > 1",
        "mean(r.old - r.new) > 1",
        "mean(r.new) + 1 < mean(r.old)",
        "2 * (mean(r.old) - mean(r.new)) > 2",
        "abs(mean(r.new) - mean(r.old)) < 2",
        "mean(r.old) <= 1.01 * mean(r.new)",
        "mean(r.old) / mean(r.new) > 1.001x",
        "(mean(r.old) - mean(r.new)) / mean(r.new) > 0.1%",
        "(mean(r.old) - mean(r.new)) / mean(r.old) > 0.1%",
        "100 * (1 - mean(r.new) / mean(r.old)) > 0.1",
    ],
)
def test_the_rows_of_one_table_are_paired_however_the_comparison_is_spelled(timings, expect):
    assert timings.outcome(expect) == "MATCH"


def test_scaling_and_shifting_a_ratio_moves_its_interval_alike(timings):
    low, high = ends(timings.reading("mean(r.new) / mean(r.old) > 0"))
    assert ends(timings.reading("1 - mean(r.new) / mean(r.old) > 0")) == pytest.approx((1 - high, 1 - low))


def test_other_arithmetic_gets_a_conservative_interval(timings):
    old, new = (ends(timings.reading(f"mean(r.{name}) > 0", confidence=0.975)) for name in ("old", "new"))
    product = timings.reading("mean(r.old) * mean(r.new) > 0")
    assert ends(product) == pytest.approx((old[0] * new[0], old[1] * new[1]))
    assert "Bonferroni" in product.method
    assert timings.reading(f"mean(r.old) * mean(r.new) > {OLD.mean() * NEW.mean() * 0.95}").needed > 60


@pytest.mark.parametrize("top", ["mean(r.old)", "1", "(mean(r.old) + 1)"])
def test_a_divisor_that_may_be_zero_gives_open_ends(lab, top):
    lab.table("r", {"old": OLD, "near": [-1, 1.01] * 30})
    assert ends(lab.reading(f"{top} / mean(r.near) > 0")) == (None, None)
    assert "divisor" in lab.problem(f"{top} / mean(r.near) > 0", "samples")


@pytest.mark.parametrize(
    "expect",
    [
        "mean(r.b - r.a) >= -0.01",
        "mean(100 * (r.b - r.a)) >= -1",
        "mean(r.ok - 1) >= -0.01",
        "mean(-r.bad) >= -0.01",
        "mean(r.x - r.y) >= -0.01",
        "mean(r.a) == mean(r.b)",
        "rate(r.b) / rate(r.a) >= 0.99",
        "mean(r.bad * r.x - r.bad) >= 0",
    ],
)
def test_ten_rows_with_no_spread_confirm_nothing(lab, expect):
    steady = {"a": [0, 1] * 5, "b": [0, 1] * 5, "ok": [1] * 10, "bad": [0] * 10, "x": OLD[:10], "y": OLD[:10]}
    assert lab.table("r", steady).outcome(expect) == "samples"


@pytest.mark.parametrize("unit", ["%", "s", "ms"])
def test_a_measure_of_1_is_no_success(lab, unit):
    lab.table("r", {"v": [1, 1]}, units={"v": unit})
    assert lab.outcome(f"mean(r.v) <= 1 {unit}") == "samples"


def test_a_statistic_inside_a_call_is_not_taken_as_certain(timings):
    assert "exact" in timings.problem("count(r.old > mean(r.old)) > 5", "samples")
    assert timings.outcome("count(r.old == max(r.old)) == 1") == "MATCH"


def keyed(lab, ids, new=NEW, **keys):
    lab.table("a", {"id": range(60), "t": OLD / 1000}, key="id", units={"t": "s"})
    return lab.table(
        "b", {"id": ids[::-1], "t": new[::-1], "group": [0, 1, 2] * 20}, key="id", units={"t": "ms"}, **keys
    )


def test_a_key_pairs_sources_whatever_their_order_and_units(lab):
    keyed(lab, list(range(60)))
    for expect in ("mean(a.t) - mean(b.t) > 1 ms", "min(a.t - b.t) > 0.9 ms", "mean(b.t) / mean(a.t) < 1"):
        assert lab.outcome(expect) == "MATCH"


@pytest.mark.parametrize(
    "expect", ["mean(a.t) > mean(b.t)", "min(a.t - b.t) > 0", "p50(a.t) / p50(b.t) > 0.1"]
)
@pytest.mark.parametrize(
    ("last", "words"), [(99, "only b has '99'"), (0, "duplicate keys ('0')"), (None, "empty")]
)
def test_keys_that_do_not_match_are_reported(lab, expect, last, words):
    keyed(lab, [*range(59), last])
    assert words in lab.problem(expect, "value", exact=True, missing="drop")


def test_a_pair_with_an_empty_cell_is_dropped_whole(lab):
    keyed(lab, list(range(60)), [None, *NEW[1:]])
    reading = lab.reading("mean(a.t) - mean(b.t) > 1 ms", missing="drop")
    assert (reading.n, reading.note) == (59, "dropped 1 pair with an empty cell")
    assert reading.observed == pytest.approx((OLD - NEW)[1:].mean() / 1000)


@pytest.mark.parametrize("expect", ["mean(a.t) - mean(b.t) > 0", "mean(a.t - b.t) > 0"])
def test_the_clusters_of_either_side_hold_for_a_pair(lab, expect):
    assert keyed(lab, list(range(60)), cluster="group").reading(expect).n == 3


def test_rows_of_two_sources_are_never_paired_by_their_place(lab):
    lab.table("a", {"t": OLD}).table("b", {"t": NEW})
    assert "'key'" in lab.problem("min(a.t - b.t) > 0", "value")
    assert lab.outcome("mean(a.t) > mean(b.t)") == "samples"


def test_subsets_of_one_table_are_paired_by_key_or_else_kept_apart(lab):
    columns = {"id": [*range(60)] * 2, "model": ["a"] * 60 + ["b"] * 60, "t": [*OLD, *NEW]}
    gain = "mean(r.t, where=r.model == 'a') - mean(r.t, where=r.model == 'b') > 1"
    assert lab.table("r", columns, key="id").outcome(gain) == "MATCH"
    assert "Bonferroni" not in lab.table("r", columns).reading(gain).method
    assert "Bonferroni" in lab.reading("mean(r.t, where=r.model == 'a') > mean(r.t)").method
    assert "Bonferroni" in lab.table("r", columns, cluster="id").reading(gain).method


def test_rows_that_share_a_key_are_one_sample(lab):
    lab.table("r", {"id": [*range(10)] * 10, "try": sorted([*range(10)] * 10), "ok": [1] * 100}, key="id")
    assert (lab.outcome("rate(r.ok) > 0.9"), lab.reading("rate(r.ok) > 0.9").n) == ("samples", 10)
    assert lab.reading("rate(r.ok, where=r['try'] == 0) > 0.9").method == "Clopper-Pearson"


def test_a_cluster_that_names_no_column_is_never_ignored(lab):
    lab.table("r", {"question": range(60), "ok": [1] * 60}, cluster="qestion")
    assert "'question'" in lab.problem("rate(r.ok) > 0.5", "measurement")


def test_lists_side_by_side_can_be_clustered(lab):
    lab.add("d", {"ok": [1] * 60, "q": [1, 2, 3] * 20}, cluster="q")
    assert lab.reading("rate(d.ok) > 0.5").n == 3


def test_an_end_that_lies_on_a_strict_bound_decides_nothing(lab):
    lab.table("r", {"t": [100.1] * 30 + [99] * 40})
    assert lab.outcome("median(r.t) - 100.1 < 0") == "samples"


def test_an_open_end_is_explained_only_where_it_matters(lab):
    lab.table("r", {"t": range(10, 30)})
    assert "bound this quantile" in lab.problem("p95(r.t) < 50", "samples")
    assert (lab.outcome("p95(r.t) > 12"), lab.reading("p95(r.t) > 12").problem) == ("MATCH", "")
