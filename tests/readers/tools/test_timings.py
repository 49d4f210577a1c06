"""The benchmark tools that write JSON."""

import math
import statistics

import pytest
from pytest import approx


def test_results_in_different_units_are_converted_before_they_are_compared(tools):
    # 441 ns against 0.043 ms: as they stand, the first is the larger.
    ratio = "median(s['BM_SumInMs/100000']) / median(s['BM_Sum/1000']) >= 50x"
    judged = tools.judge("google-benchmark", "google-benchmark.json", ratio)
    assert (judged.outcome, round(judged.observed)) == ("MATCH", 98)
    ratio = "mean(s['quick:size=1000']) / mean(s['quick:size=100']) >= 5x"
    assert tools.judge("jmh", "jmh.json", ratio).outcome == "MATCH"


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ("mean(s['slow@avgt']) < 1 ms", "MATCH"),
        ("mean(s['slow@thrpt']) > 100000 ops/s", "MATCH"),
        ("mean(s['slow@thrpt']) < 1 ms", "value"),
        ("mean(s['slow@thrpt']) / mean(s['quick:size=1000']) >= 2x", "value"),
        ("mean(s['slow']) < 1 ms", "measurement"),
    ],
)
def test_time_and_throughput_in_one_file_are_kept_apart(tools, expect, outcome):
    assert tools.judge("jmh", "jmh.json", expect).outcome == outcome


@pytest.mark.parametrize(
    ("format", "file", "name"),
    [
        ("hyperfine", "hyperfine.json", "broken"),
        ("google-benchmark", "google-benchmark.json", "BM_Broken"),
        ("google-benchmark", "google-benchmark.json", "BM_Skipped"),
        ("pytest-benchmark", "pytest-benchmark.json", "test_raises"),
    ],
)
def test_a_failed_run_is_not_a_fast_one(tools, format, file, name):
    assert tools.judge(format, file, f"mean(s['{name}']) < 1 s", exact=True).outcome == "measurement"


@pytest.mark.parametrize("code", [1, None])
def test_one_failed_or_killed_run_spoils_its_command_alone(tools, code):
    report = tools.document("hyperfine.json")
    report["results"][0]["exit_codes"][5] = code
    file = tools.write("a.json", report)
    assert "1 of 12 runs" in tools.judge("hyperfine", file, "mean(s.quick) < 1 s").grounds
    assert tools.judge("hyperfine", file, "mean(s.slow) < 1 s").outcome == "MATCH"


def test_aggregate_and_complexity_rows_are_not_samples(tools):
    rows = tools.document("google-benchmark.json")["benchmarks"]
    root = tools.read("google-benchmark", "google-benchmark.json")
    assert root.child("BM_Sum/1000").values.tolist() == [row["real_time"] for row in rows[:6]]
    assert not [
        name for name in root.names() if name == "BM_Sum" or name.endswith(("_mean", "_BigO", "_RMS"))
    ]


def test_aggregates_of_old_versions_are_told_by_their_names(tools):
    rows = tools.document("google-benchmark.json")["benchmarks"][:9]
    old = [{key: row[key] for key in ("name", "iterations", "real_time", "time_unit")} for row in rows]
    root = tools.read("google-benchmark", tools.write("a.json", {"benchmarks": old}))
    assert (root.names(), len(root.child("BM_Sum/1000").values)) == (["BM_Sum/1000"], 6)
    twins = tools.write("b.json", {"benchmarks": old[:2]})
    assert "ambiguous" in tools.judge("google-benchmark", twins, "mean(s['BM_Sum/1000']) < 1 s").grounds


def test_aggregates_alone_give_the_mean_an_interval_and_the_median_none(tools):
    file = "google-benchmark-aggregates.json"
    mean = tools.judge("google-benchmark", file, "mean(s['BM_SumInMs/100000']) < 1 ms")
    assert (mean.outcome, mean.n) == ("MATCH", 6)
    assert mean.low < mean.observed < mean.high
    assert tools.judge("google-benchmark", file, "median(s['BM_SumInMs/100000']) < 1 ms").outcome == "samples"


def test_repetitions_that_are_missing_are_not_passed_over(tools):
    rows = tools.document("google-benchmark.json")["benchmarks"]
    cut = tools.write("a.json", {"benchmarks": rows[:4]})
    assert tools.judge("google-benchmark", cut, "mean(s['BM_Sum/1000']) < 1 s").outcome == "measurement"
    of_five = tools.write("b.json", {"benchmarks": [row | {"iterations": 5} for row in rows[6:10]]})
    assert tools.judge("google-benchmark", of_five, "mean(s['BM_Sum/1000']) < 1 s").outcome == "measurement"


def test_pyperf_leaves_out_warm_ups_and_clusters_by_process(tools):
    runs = tools.document("pyperf.json")["benchmarks"][0]["runs"]
    assert all(run["warmups"] for run in runs)
    judged = tools.judge("pyperf", "pyperf.json", "mean(s.sort) < 1 ms")
    assert judged.observed == approx(statistics.mean(value for run in runs for value in run["values"]))
    assert (judged.outcome, judged.n) == ("MATCH", 6)


def test_pyperf_memory_is_a_size(tools):
    assert tools.judge("pyperf", "pyperf-memory.json", "mean(s.sort) < 1 MB").outcome == "MATCH"
    assert tools.judge("pyperf", "pyperf-memory.json", "mean(s.sort) > 1 s").outcome == "value"


def test_only_iterations_of_one_process_are_serial(tools):
    assert tools.read("pytest-benchmark", "pytest-benchmark.json").child("test_quick").serial
    runs = tools.read("hyperfine", "hyperfine.json").child("quick")
    assert (runs.serial, runs.clusters) == (False, None)
    forks = tools.read("jmh", "jmh.json").child("slow@avgt")
    assert (forks.serial, forks.clusters.tolist()) == (False, sorted(list(range(5)) * 3))


def test_fewer_values_than_rounds_fall_back_on_the_summary(tools):
    report = tools.document("pytest-benchmark.json")
    stats = report["benchmarks"][0]["stats"]
    stats["data"] = sorted(stats["data"])[:5]
    for file in (tools.write("a.json", report), "pytest-benchmark-saved.json"):
        judged = tools.judge("pytest-benchmark", file, "mean(s.test_quick) < 1 ms")
        assert (judged.outcome, judged.observed, judged.n) == ("MATCH", approx(stats["mean"]), 40)


@pytest.mark.parametrize("gap", [math.nan, None, "NaN", math.inf, "fast", [1]])
def test_one_unusable_sample_harms_only_the_claims_that_touch_it(tools, gap):
    report = tools.document("pytest-benchmark.json")
    report["benchmarks"][0]["stats"]["data"][3] = gap
    file = tools.write("a.json", report)
    assert tools.judge("pytest-benchmark", file, "median(s.test_quick) < 1 s").outcome == "value"
    assert tools.judge("pytest-benchmark", file, "median(s.test_slow) < 1 s").outcome == "MATCH"


def test_a_nan_counter_leaves_the_time_of_its_benchmark_usable(tools):
    file = "google-benchmark.json"
    assert tools.judge("google-benchmark", file, "mean(s.BM_Odd.hit_rate) > 0", exact=True).outcome == "value"
    assert tools.judge("google-benchmark", file, "mean(s.BM_Odd) < 1 s", exact=True).outcome == "MATCH"


def test_jmh_without_raw_data_uses_its_own_interval(tools):
    report = tools.document("jmh.json")
    for benchmark in report:
        benchmark["primaryMetric"]["rawData"] = []
    file = tools.write("a.json", report)
    judged = tools.judge("jmh", file, "mean(s['quick:size=1000']) < 3 us")
    low, high = report[0]["primaryMetric"]["scoreConfidence"]
    assert (judged.outcome, judged.low, judged.high) == ("MATCH", approx(low / 1e6), approx(high / 1e6))
    assert tools.judge("jmh", file, "mean(s.cold) < 1 s").outcome == "samples"


def test_jmh_histograms_weigh_each_time_by_its_count(tools):
    # A tenth of the calls take twice as long.
    assert tools.judge("jmh", "jmh.json", "p95(s.tail) < 6 us", exact=True).outcome == "DRIFT"
    assert tools.judge("jmh", "jmh.json", "p80(s.tail) < 6 us", exact=True).outcome == "MATCH"


def test_a_vast_histogram_is_not_spread_out(tools):
    report = tools.document("jmh.json")
    report[4]["primaryMetric"]["rawDataHistogram"][0][0][0][1] = 10**12
    judged = tools.judge("jmh", tools.write("a.json", report), "mean(s.tail) < 1 ms")
    assert judged.observed == approx(report[4]["primaryMetric"]["score"] / 1e6)


def test_jmh_megabytes_are_powers_of_1024(tools):
    rate = tools.document("jmh.json")[0]["secondaryMetrics"]["gc.alloc.rate"]["score"]
    judged = tools.judge("jmh", "jmh.json", "mean(s['quick:size=1000']['gc.alloc.rate']) < 1 GB/s")
    assert judged.observed == approx(rate * 2**20)


def test_criterion_reads_only_new_and_agrees_with_its_own_estimates(tools):
    new, base = (tools.document(f"criterion/fib 10/{run}/estimates.json") for run in ("new", "base"))
    tools.place("criterion")
    tools.write("criterion/fib 10/base/sample.json", {"iters": [1] * 20, "times": [1] * 20})
    judged = tools.judge("criterion", "criterion", "mean(s['fib 10']) < 1 ms")
    assert judged.observed == approx(new["mean"]["point_estimate"] / 1e9)
    tools.write("criterion/fib 10/base/estimates.json", base | {"median": base["std_dev"]})
    (tools.project.folder / "criterion/fib 10/new/sample.json").unlink()
    judged = tools.judge("criterion", "criterion", "median(s['fib 10']) < 1 ms")
    assert (judged.outcome, judged.observed) == ("MATCH", approx(new["median"]["point_estimate"] / 1e9))


def test_criterion_throughput_follows_from_the_declared_bytes(tools):
    name = "s['parse/a name too long for the column']"
    time = tools.judge("criterion", "criterion", f"max({name}) < 1 s").observed
    assert tools.judge("criterion", "criterion", f"min({name}.thrpt) > 1 MB/s").observed == approx(
        1024 / time
    )
