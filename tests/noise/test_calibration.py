"""A quick seeded slice of benchmarks/calibration.py."""

import runpy
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "calibration.py"))
CASES = {case.name: case for case in BENCHMARK["CASES"]}


def rates(name, data, n, trials):
    return BENCHMARK["rates"](CASES[name], BENCHMARK["PROMISED"][data][0], n, trials)


@pytest.mark.parametrize("name", ["mean, rate", "tool's summary", "sequential mean"])
def test_few_skewed_samples_rarely_give_a_false_match(name):
    false, power = rates(name, "exponential", 10, 3000)
    assert false <= 0.05 and power >= 0.4


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.promised and case.q != 0.95])
def test_each_method_is_calibrated_and_has_power(name):
    false, power = rates(name, "normal", 30, 400)
    assert false <= 0.05 and power >= 0.6
