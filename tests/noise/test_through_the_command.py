"""The methods that the calibration covers are the ones that `crucible run` applies."""

import sys

import numpy as np
import pytest

from crucible.expect.noise.intervals import difference, ratio, single
from crucible.expect.noise.sample import Sample, Statistic
from crucible.expect.noise.sequential import alpha_at

RANDOM = np.random.default_rng(0)
TOPIC = np.repeat(np.arange(30), RANDOM.integers(1, 8, 30))
OLD = RANDOM.lognormal(size=30)[TOPIC] + RANDOM.exponential(size=len(TOPIC))
NEW = OLD * RANDOM.uniform(0.8, 1.0, len(TOPIC))


def of(values, q=None, clusters=None, serial=False):
    return Statistic(Sample(values, clusters, serial), q)


def check(project, sources, expected):
    claims = {str(number): f"{quantity} > 0.5" for number, quantity in enumerate(expected)}
    verdicts = project.json("run", project.measured(sources, claims))["verdicts"]
    for verdict, (quantity, interval) in zip(verdicts, expected.items(), strict=True):
        got = [verdict[key] for key in ("observed", "low", "high", "n")]
        assert got == pytest.approx([interval.estimate, interval.low, interval.high, interval.n]), quantity
    return verdicts


@pytest.mark.parametrize("keys", [{}, {"key": "id"}, {"cluster": "topic"}, {"key": "id", "cluster": "topic"}])
def test_keys_and_clusters_pick_the_method(project, keys):
    for name, values, step in ("a", OLD, 1), ("b", NEW, -1):
        rows = [f"{row},{TOPIC[row]},{value}\n" for row, value in enumerate(values)]
        project.write(f"{name}.csv", "id,topic,t\n" + "".join(rows[::step]))
    clusters, paired = TOPIC if "cluster" in keys else None, "key" in keys
    means, medians = ([of(values, q, clusters) for values in (OLD, NEW)] for q in (None, 0.5))
    rates = [of(values > 2, None, clusters) for values in (OLD, NEW)]
    expected = {
        "mean(a.t)": single(means[0], 0.05),
        "median(a.t)": single(medians[0], 0.05),
        "rate(a.t > 2)": single(rates[0], 0.05),
    }
    for call, both in ("mean({}.t)", means), ("median({}.t)", medians), ("rate({}.t > 2)", rates):
        a, b = map(call.format, "ab")
        expected[f"{a} - {b}"] = difference(*both, 0.05, paired=paired)
        expected[f"{a} - 0.9 * {b}"] = difference(*both, 0.05, (1, -0.9), paired)
        expected[f"{a} / {b}"] = ratio(*both, 0.05, paired)
        expected[f"1 - {b} / {a}"] = ratio(*both[::-1], 0.05, paired).scaled(-1, 1)
        expected[f"({a} - {b}) / {b}"] = ratio(*both, 0.05, paired).scaled(1, -1)
    check(project, {name: {"file": f"{name}.csv", **keys} for name in "ab"}, expected)


def test_a_repeated_command_spends_only_its_looks_share(project):
    script = "import os; open('calls', 'a').write('x'); print('t =', 100 + os.path.getsize('calls') % 3)"
    source = {"run": [sys.executable, "-c", script], "format": "text", "pattern": r"t = (?P<t>\d+)"}
    expected = single(of([101, 102, 100, 101, 102]), alpha_at(5, 200, 0.05))
    check(project, {"s": source | {"repeat": {"max": 200}}}, {"mean(s.t)": expected})


def test_the_evaluation_example_needs_its_pairing(project):
    project.call("examples", "--out", "ex")
    thesis = project.folder / "ex" / "evaluation" / "crucible.toml"
    assert [each["status"] for each in project.json("check", thesis)["verdicts"]] == ["MATCH", "MATCH"]
    thesis.write_text(thesis.read_text().replace('key = "image"', ""))
    assert [each["lacks"] for each in project.json("run", thesis)["verdicts"]] == [None, "samples"]
