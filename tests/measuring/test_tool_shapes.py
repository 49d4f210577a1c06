"""Samples and summaries, as the readers of benchmark tools give them."""

import pytest


def go(nanoseconds):
    return f"BenchmarkA-8 100 {nanoseconds} ns/op 16 B/op 0 allocs/op 3.5 widgets/op\nPASS\n"


def criterion(value, unit):
    return f"fib    time:   [{value * 0.99:.4f} {unit} {value:.4f} {unit} {value * 1.01:.4f} {unit}]\n"


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ("b['BenchmarkA'] < 20 ns", "samples"),
        ("max(b['BenchmarkA']) < 20 ns/op", "MATCH"),
        ("b['BenchmarkA']['allocs/op'] == 0", "MATCH"),
        ("b['BenchmarkA']['B/op'] <= 16 B", "MATCH"),
        ("b['BenchmarkA']['B/op'] <= 16", "value"),
        ("b['BenchmarkA']['widgets/op'] > 4", "DRIFT"),
        ("count(b['BenchmarkA']['allocs/op']) == 1", "MATCH"),
    ],
)
def test_a_benchmark_that_ran_once(lab, expect, outcome):
    assert lab.add("b", go(12), format="go-bench").outcome(expect) == outcome


def test_a_unit_that_contradicts_the_tools_own_lacks_value(lab):
    lab.add("b", go(12), format="go-bench", units={"BenchmarkA": "ms"})
    assert "'units' says ms" in lab.problem("max(b['BenchmarkA']) < 1 s", "value")
    assert lab.outcome("b['BenchmarkA']['B/op'] == 16 B") == "MATCH"


def test_a_summary_offers_only_what_the_tool_kept(lab):
    lab.add("b", criterion(18, "µs"), format="criterion")
    assert lab.outcome("mean(b.fib) < 20 us") == lab.outcome("b.fib < 20 us") == "MATCH"
    assert lab.outcome("mean(b.fib) < 18.1 us") == "samples"
    assert "only: mean" in lab.problem("p95(b.fib) < 1 s", "measurement")
    assert lab.outcome("mean(b.fib, where=b.fib < 1 s) < 1 s") == "measurement"


def test_the_summaries_of_runs_are_samples_in_one_unit(lab):
    runs = [criterion(990, "ns"), criterion(1.02, "µs"), criterion(980, "ns"), criterion(1.01, "µs")]
    reading = lab.add("b", *runs, format="criterion").reading("mean(b.fib) < 2 us")
    assert (reading.observed, reading.n) == (1e-6, 4)
