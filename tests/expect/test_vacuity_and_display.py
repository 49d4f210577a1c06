import pytest

from crucible.expect.display import show_bound, show_value
from crucible.expect.parser import parse
from crucible.expect.reading import Reading
from crucible.expect.vacuity import cannot_fail

FORMATS = {"t": "junit", "c": "lcov", "r": "csv", "b": "hyperfine", "d": None}


@pytest.mark.parametrize(
    "text",
    [
        *("rate(r.a == r.b) >= 0", "rate(r.ok) <= 100%", "rate(r.a == r.a) > 0.9", "rate(r.ok) != 2"),
        *(
            "mean(r.a > 1) <= 1",
            "rate(r.ok) - rate(r.no) >= -1",
            "100 * rate(r.ok) <= 100",
            "rate(r.ok) < 95",
        ),
        *("rate(r.ok, where=r.ok) >= 0.9", "rate(r.ok or not r.ok) == 1", "count(r.a != r.a) == 0"),
        *("c.lines <= 100%", "c['src/*'].branches >= 0", "t.failed >= 0", "t.passed <= t.total"),
        *("t.passed / t.total <= 1", "size(d) >= 0", "duration(d) > -1 s", "count(r) >= 0", "abs(d.x) >= 0"),
        *(
            "d.x - d.x == 0",
            "d.x / d.x >= 1",
            "d.x == d['x']",
            "min(r.a) <= max(r.a)",
            "p50(r.a) <= p99(r.a)",
        ),
        *("count(r.a > 1) <= count(r)", "median(b['x']) / median(b['y']) >= 0", "exit_code(d) >= 0"),
    ],
)
def test_a_bound_that_cannot_fail_is_found(text):
    assert "cannot fail" in cannot_fail(parse(text), FORMATS)


@pytest.mark.parametrize(
    "text",
    [
        *("rate(r.ok) > 0", "rate(r.ok) < 1", "rate(r.ok) >= 1", "mean(r.ok) >= 0", "mean(r.ok) <= 1"),
        *("d.lines <= 100%", "d.failed >= 0", "t.failed == 0", "t.passed >= t.total", "t.passed < t.total"),
        *(
            "t['a*'].passed <= t['b*'].total",
            "size(d) > 0",
            "exit_code(d) <= 255",
            "d.x / d.y >= 0",
            "d.x > d.x",
        ),
        *("min(r.a) <= max(r.b)", "sum(r.a) <= max(r.a)", "min(r.a) < max(r.a)", "count(d.list) <= count(d)"),
        *("sum(r.a > 1) <= 1", "d.s == 'ok'", "count(r.a == 'x') == 0", "min(r.a) / max(r.a) <= 1"),
        "t.total > 0",
    ],
)
def test_a_bound_that_can_fail_raises_no_alarm(text):
    assert cannot_fail(parse(text), FORMATS) == ""


@pytest.mark.parametrize(
    ("bound", "reading", "shown"),
    [
        (">= 2x", Reading(1.6234, noisy=True, low=1.5512, high=1.7003), "1.62x [1.55, 1.70]"),
        ("< 100 kB", Reading(31234.0, "B"), "31.2 kB"),
        (">= 90%", Reading(0.89996), "89.996%"),
        (">= 0.85", Reading(0.9, noisy=True, low=0.84999, high=0.95), "0.9 [0.84999, 0.95]"),
        ("< 50 ms", Reading(0.016, "s", noisy=True, low=0.015), "16 ms [15, inf]"),
        ("< 1 s", Reading(9.027e-6, "s"), "9.03 us"),
        ("< 0", Reading(-0.0025, "s"), "-2.5 ms"),
        ("< 1 ms", Reading(2048.0, "B"), "2.05 kB"),
        ("== 9007199254740992", Reading("9007199254740993/1"), "9007199254740993"),
        ("== 1/3", Reading("1/3"), "0.333333"),
        ("> 1", Reading(100.01, noisy=True, low=100.001, high=100.02), "100.01 [100.00, 100.02]"),
        ("== true", Reading(0.0), "false"),
        ("> 1", Reading(lacks="value"), ""),
    ],
)
def test_a_value_shows_its_side_of_the_bound(bound, reading, shown):
    assert show_value(reading, parse(f"d {bound}").bound) == shown


@pytest.mark.parametrize("bound", [">= 2x", "< 100 kB", "!= 0", ">= 99.9999%", "> 5 GB/s", "<= 107.625 ms"])
def test_a_bound_is_shown_as_written(bound):
    assert show_bound(parse(f"d {bound}").bound) == bound
