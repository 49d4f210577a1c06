"""The benchmark tools that print their results."""

import pytest
from pytest import approx

from crucible.expect.data import Lacking


@pytest.mark.parametrize("name", ["BenchmarkFlaky", "BenchmarkBroken", "BenchmarkSkipped"])
def test_a_go_benchmark_that_failed_in_any_run_is_not_measured(tools, name):
    judged = tools.judge("go-bench", "go-bench-failed.txt", f"median(s.{name}) < 1 s", exact=True)
    assert judged.outcome == "measurement"


def test_go_results_are_found_past_what_a_benchmark_prints(tools):
    root = tools.read("go-bench", "go-bench-failed.txt")
    assert root.child("BenchmarkChatty").values.tolist() == [41.19, 74.64, 64.24]
    assert root.child("BenchmarkFine").values.tolist() == [44.58, 61.15, 56.37]


@pytest.mark.parametrize(
    "ending",
    [
        "BenchmarkA-2 \tpanic: out of range\n",
        "BenchmarkA-2 \t",
        "BenchmarkA-2 \t 100\t 4",
        "panic: out of range\n",
        "--- FAIL: BenchmarkA\n",
        "ok  \tp\t1s\npkg: p\n--- FAIL: BenchmarkA\nFAIL\tp\t1s\n",
    ],
)
def test_a_go_benchmark_that_crashed_after_a_good_run_is_not_measured(tools, ending):
    text = "pkg: p\nBenchmarkB-2 \t 100\t 9 ns/op\nBenchmarkA\nBenchmarkA-2 \t 100\t 45 ns/op\n" + ending
    root = tools.read("go-bench", tools.write("a.txt", text))
    assert root.child("BenchmarkB").values.tolist() == [9]
    for name in ("BenchmarkA", "BenchmarkA-2"):
        with pytest.raises(Lacking):
            root.child(name)


def test_go_runs_appended_to_one_file_are_clustered_by_process(tools):
    file = tools.write("a.txt", tools.text("go-bench.txt") * 3)
    samples = tools.read("go-bench", file).child("BenchmarkSplit/size=16")
    assert samples.clusters.tolist() == [0] * 10 + [1] * 10 + [2] * 10


def test_go_runs_on_different_machines_are_not_pooled(tools):
    text = tools.text("go-bench.txt")
    file = tools.write("a.txt", text + text.replace("cpu: ", "cpu: another "))
    assert "ambiguous" in tools.judge("go-bench", file, "median(s['BenchmarkSplit/size=16']) < 1 s").grounds


def test_go_packages_are_told_apart_by_their_closing_lines_too(tools):
    lines = tools.text("go-bench.txt").splitlines(keepends=True)
    file = tools.write("a.txt", "".join(line for line in lines if line.startswith(("Benchmark", "ok"))))
    assert len(tools.read("go-bench", file).child("store.BenchmarkLoad").values) == 10


@pytest.mark.parametrize(
    ("expect", "observed"),
    [
        ("max(s['BenchmarkSplit/size=256']['B/op']) < 3 kB", 2304),
        ("max(s['BenchmarkSplit/size=256']['MB/s']) > 1 MB/s", 104.63e6),
        ("max(s['parse.BenchmarkLoad']['hits/op']) == 3", 3),
    ],
)
def test_each_go_metric_has_its_own_unit(tools, expect, observed):
    judged = tools.judge("go-bench", "go-bench.txt", expect)
    assert (judged.outcome, judged.observed) == ("MATCH", approx(observed))


def test_a_ratio_over_a_zero_baseline_lacks_a_value(tools):
    ratio = "median(s['store.BenchmarkLoad']['B/op']) / median(s['parse.BenchmarkLoad']['B/op']) >= 2x"
    assert tools.judge("go-bench", "go-bench.txt", ratio).outcome == "value"
    ratio = "median(s.small) / median(s.empty) >= 2x"
    assert tools.judge("cargo-bench", "cargo-bench.txt", ratio, exact=True).outcome == "value"


def test_the_range_that_cargo_prints_is_no_interval(tools):
    assert tools.judge("cargo-bench", "cargo-bench.txt", "median(s.large) < 1 s").outcome == "samples"
    judged = tools.judge("cargo-bench", "cargo-bench.txt", "median(s.large) < 1 s", exact=True)
    assert (judged.outcome, judged.observed) == ("MATCH", 7593.42e-9)


@pytest.mark.parametrize("name", ["broken", "later"])
def test_a_cargo_benchmark_that_panicked_or_was_ignored_is_not_measured(tools, name):
    judged = tools.judge("cargo-bench", "cargo-bench.txt", f"median(s.{name}) < 1 s", exact=True)
    assert judged.outcome == "measurement"


def test_a_cargo_benchmark_never_takes_the_result_of_the_next(tools):
    text = "test a ... \ntest b c ... loading\nbench:  1,234 ns/iter (+/- 5)\n"
    root = tools.read("cargo-bench", tools.write("a.txt", text))
    assert root.child("b c").statistics["median"].value == 1234
    with pytest.raises(Lacking, match="did not finish"):
        root.child("a")


def test_criterion_changes_are_not_times_and_long_names_are_found(tools):
    root = tools.read("criterion", "criterion.txt")
    assert root.names() == ["fib 10", "parse/a name too long for the column"]
    judged = tools.judge("criterion", "criterion.txt", f"mean(s['{root.names()[1]}']) < 9 us")
    assert (judged.outcome, judged.low, judged.observed, judged.high) == (
        "MATCH",
        7.7641e-6,
        7.9899e-6,
        8.2357e-6,
    )


def test_each_of_criterions_three_figures_has_its_own_unit(tools):
    text = "a    time:   [999.10 ns 1.0020 µs 1.0100 µs]\n"
    text += "     thrpt:  [990.10 Kelem/s 998.00 Kelem/s 1.0009 Melem/s]\n"
    file = tools.write("a.txt", text)
    time = tools.judge("criterion", file, "mean(s.a) > 1 us")
    assert (time.outcome, time.low) == ("samples", 999.1e-9)
    assert tools.judge("criterion", file, "mean(s.a.thrpt) > 1 ops/s").high == 1_000_900


@pytest.mark.parametrize(
    ("format", "file", "name"),
    [("go-bench", "go-bench.txt", "store.BenchmarkLoad"), ("cargo-bench", "cargo-bench.txt", "small")],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_output_saved_on_windows_or_in_colour_reads_the_same(tools, format, file, name, encoding):
    text = tools.text(file).replace("\n", "\r\n").replace("bench:", "\x1b[36mbench\x1b(B\x1b[m:")
    expect = f"median(s['{name}']) < 1 s"
    saved = tools.judge(format, tools.write("a.txt", text.encode(encoding)), expect, exact=True)
    assert (saved.outcome, saved.observed) == (
        "MATCH",
        tools.judge(format, file, expect, exact=True).observed,
    )
