import json
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crucible.expect.numbers import Numbers, calculate, compare

COLUMNS = {
    "task": ["a", "a", "b", "b"],
    "t": [10, 20, 35, 40],
    "x": [0.1, 0.1, 1.1, 100.1],
    "y": [0.2, 0.2, 2.2, 100.2],
    "z": [0.3, 0.3, 3.3, 200.3],
    "gap": [None, 1, 1, 0],
    "word": [None, "b", "b", "x"],
    "div": [0, 2, 5, 8],
    "odd": [1, 2, 3, "n/a"],
    "id": [1, 2, 3, 4],
    "blank": [None] * 4,
    "big": [2**53 + 1, 2**53, 2**62, 2**62],
    "py": ["3.1", "3.10", "3.10", "3.9"],
    "inf": ["inf", 1, 2, 3],
    "ok": ["true", "false", "true", "true"],
    "day": ["2026-01-05", "2026-02-01", "2026-03-01", "2026-11-01"],
}


@pytest.mark.parametrize(
    ("expect", "missing", "outcome"),
    [
        ("rate(r.x + r.y == r.z) == 1", None, "MATCH"),
        ("count(r.x * 3 == r.z) == 3", None, "MATCH"),
        ("count(r.z / r.x == 3) == 3", None, "MATCH"),
        ("sum(r.x) == 101.4", None, "MATCH"),
        ("max(r.z - r.y) == 100.1", None, "MATCH"),
        ("mean(r.y - r.x, where=r.id == 4) == 0.1", None, "MATCH"),
        ("max(abs(r.x - r.y)) == 1.1", None, "MATCH"),
        ("min(-r.t) == -40 ms", None, "MATCH"),
        ("count(r.t <= 0.035 s) == 3", None, "MATCH"),
        ("count(r.t < 35) == 2", None, "value"),
        ("count(r.x < 1 s) == 2", None, "value"),
        ("count(r.t > 0) == 4", None, "MATCH"),
        ("max(r.id / r.t) == 100 ops/s", None, "MATCH"),
        ("median(r.t) == 27.5 ms", None, "MATCH"),
        ("p90(r.t) == 38.5 ms", None, "MATCH"),
        ("min(r.big) == 9007199254740992", None, "MATCH"),
        ("count(r.big == 9007199254740992) == 1", None, "MATCH"),
        (f"sum(r.big) == {2**54 + 1 + 2**63}", None, "MATCH"),
        ("mean(r.big, where=r.id < 3) == 9007199254740992.5", None, "MATCH"),
        ("count(r.t > mean(r.t)) == 2", None, "MATCH"),
        ("mean(r.gap) > 0.6", None, "value"),
        ("mean(r.gap) == 2/3", "drop", "MATCH"),
        ("mean(r.gap) == 0.5", 0, "MATCH"),
        ("mean(r.gap) == 0.625", 0.5, "MATCH"),
        ("count(r.gap == 0) == 1", None, "value"),
        ("mean(r.gap, where=r.task == 'b') == 0.5", None, "MATCH"),
        ("sum(r.t, where=r.gap == 1) == 55 ms", None, "value"),
        ("sum(r.t, where=r.gap == 1) == 55 ms", "drop", "MATCH"),
        ("sum(r.t, where=r.gap) == 65 ms", 1, "MATCH"),
        ("rate(r.id == 1 or r.gap == 1) == 2/3", "drop", "MATCH"),
        ("mean(r.gap, where=r.id == 1) < 5", "drop", "measurement"),
        ("rate(r.word == r.task) == 0.25", 0, "MATCH"),
        ("rate(r.word == 'x') < 0.3", 1, "value"),
        ("count(r.word) == 4", None, "value"),
        ("count(r.word) == 3", "drop", "MATCH"),
        ("max(r.id / r.div) < 9", None, "value"),
        ("max(r.id / r.div) < 9", "drop", "value"),
        ("max(r.id / r.div, where=r.div > 0) == 1", None, "MATCH"),
        ("count(r.div > 0 and r.id / r.div < 1) == 2", None, "MATCH"),
        ("max(r.id / r.gap, where=r.id < 4) == 3", "drop", "MATCH"),
        ("min(r.inf) == 1", "drop", "value"),
        ("max(r.inf, where=r.id > 1) == 3", None, "MATCH"),
        ("max(r.odd) < 9", "drop", "value"),
        ("count(r.odd > 5) == 0", None, "value"),
        ("count(r.odd > '5') == 0", None, "value"),
        ("count(r.odd == r.id) == 3", None, "MATCH"),
        ("count(r.task == r.id) == 0", None, "value"),
        ("count(r.task == 1) == 0", None, "value"),
        ("count(r.id == 'a') == 0", None, "value"),
        ("count(r.id == '1.0') == 0", None, "value"),
        ("count(r.py == '3.10') == 2", None, "MATCH"),
        ("count(r.task == 'A') == 0", None, "value"),
        ("count(r.task == 'error') == 0", None, "MATCH"),
        ("count(r.day >= '2026-02-01') == 3", None, "MATCH"),
        ("mean(r.task) < 1", None, "value"),
        ("rate(r.ok) == 75%", None, "MATCH"),
        ("count(not r.ok) == 1", None, "MATCH"),
        ("count(r.ok == false) == 1", None, "MATCH"),
        ("count(r.ok) == 3", None, "MATCH"),
        ("rate(r.id) > 0.5", None, "value"),
        ("sum(r.x, where=r.id) > 0", None, "value"),
        ("count(r, where=r.task == 'b') == 2", None, "MATCH"),
        ("count(where=r.id > 9) == 0", None, "MATCH"),
        ("count(r.id > 9, where=r.task == 'c') == 0", None, "measurement"),
        ("sum(r.id, where=r.task == 'c') == 0", None, "measurement"),
        ("r.t < 1 s", None, "value"),
        ("rate(r.blank == r.task) == 0", 0, "MATCH"),
        ("rate(r.blank == r.task) == 0", "drop", "measurement"),
        ("r.task != 'c'", None, "value"),
        ("mean(r) < 1", None, "measurement"),
    ],
)
def test_rows(lab, expect, missing, outcome):
    lab.table("r", COLUMNS, units={"t": "ms"})
    assert lab.outcome(expect, missing=missing, exact=True) == outcome


def test_a_table_with_no_rows_confirms_no_condition(lab):
    lab.table("r", {"a": [], "b": []})
    assert lab.outcome("count(r.a > 1) == 0") == lab.outcome("sum(r.a) == 0") == "measurement"


@pytest.mark.parametrize(
    ("text", "keys"),
    [("a,b\n", {"format": "csv"}), ("crashed early\n", {"format": "text", "pattern": "warning: (?P<w>.+)"})],
)
def test_no_rows_is_no_count_of_zero(lab, text, keys):
    assert "has no rows" in lab.add("r", text, **keys).problem("count(r) == 0", "measurement")


def test_an_odd_cell_far_down_is_named(lab):
    lab.table("r", {"id": range(30_001), "t": [1] * 30_000 + ["oops"]})
    assert "'oops'" in lab.problem("max(r.t) < 5", "value")


def test_dropped_rows_are_counted_in_the_grounds(lab):
    lab.table("r", COLUMNS)
    assert "dropped 1 row" in lab.verdict("sum(r.gap) == 2", missing="drop").grounds


def test_numbers_are_not_compared_with_numbers_in_quotes(lab):
    lab.add("r", "\n".join(json.dumps({"a": str(i), "b": i}) for i in range(3)), format="jsonl")
    assert lab.outcome("count(r.a == r.b) == 0") == "value"


def test_floating_statistics_are_judged_to_14_digits(lab):
    values = np.random.default_rng(1).lognormal(size=300)
    lab.table("r", {"a": values, "b": values[::-1], "twice": values * 2, "near": [0.1 + 0.2] * 300})
    for expect in ("mean(r.a) == mean(r.b)", "mean(r.twice) / mean(r.a) == 2", "mean(r.near) == 0.3"):
        assert lab.outcome(expect, exact=True) == "MATCH"
    assert lab.outcome("max(r.near) <= 0.3") == "DRIFT"
    assert lab.reading("p95(r.a) < 9").observed == pytest.approx(np.quantile(values, 0.95), rel=1e-13)


NUMBER = (
    st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(-50, 50).map(lambda tenths: tenths / 10)
    | st.decimals(-(10**12), 10**12, places=3).map(float)
)
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@given(st.lists(st.tuples(NUMBER, NUMBER.filter(bool)), min_size=1, max_size=6), st.sampled_from("+-*/"))
def test_row_arithmetic_agrees_with_fractions(pairs, sign):
    left, right = (Numbers.of(np.array(side)) for side in zip(*pairs, strict=True))
    truth = [OPERATIONS[sign](Fraction(repr(a)), Fraction(repr(b))) for a, b in pairs]
    result = calculate(sign, left, right)
    assert [result.ranked(rank) for rank in range(len(truth))] == sorted(truth)
    assert result.total in (None, sum(truth))
    assert compare("<", result, Numbers.constant(truth[0])).tolist() == [each < truth[0] for each in truth]
    assert compare("==", result, Numbers.constant(truth[0])).tolist() == [each == truth[0] for each in truth]
