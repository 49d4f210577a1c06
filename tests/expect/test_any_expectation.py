"""Whatever parses gives a reading that a record can hold and a report can show."""

import hypothesis.strategies as st
import msgspec
import pytest
from hypothesis import given, settings
from measured import Lab

from crucible.base.errors import InputError
from crucible.expect.parser import parse

COLUMNS = {
    "id": range(8),
    "t": [1.5, 2, 0, 4, 1e-300, 0.1 + 0.2, 7, -8],
    "ok": [1, 0, 1, 1, None, 1, 1, 1],
    "w": [*"aabb", None, *"ccc"],
    "huge": [1e308, -1e308, 1e308, 1.7e308, 0, 0, 1, 2],
    "big": [2**70 + i for i in range(8)],
    "same": [3] * 8,
}
NAMES = [f"{source}.{name}" for source in "rrk" for name in COLUMNS]
NAMES += ["r", "d.x", "d.s", "d.list", "d.none", "d", "p.v", "p.rows", "duration(p)", "size(d)"]
LEAVES = st.sampled_from([*NAMES, "0", "1", "-2.5", "3 ms", "1e400", "'a'", "'1'", "true"])


def joined(parts, signs):
    return st.tuples(parts, st.sampled_from(signs.split()), parts).map(lambda each: f"({' '.join(each)})")


CELLS = st.recursive(
    LEAVES, lambda parts: joined(parts, "+ - * /") | parts.map("abs({})".format), max_leaves=3
)
CONDITIONS = st.recursive(joined(CELLS, "== != < >="), lambda parts: joined(parts, "and or"), max_leaves=2)
FUNCTIONS = st.sampled_from(["mean", "mean", "median", "p95", "p0", "rate", "count", "sum", "min", "max"])
WHERE = st.just("") | st.just(", where=r.id > 3") | CONDITIONS.map(", where={}".format)
CALLS = st.builds("{}({}{})".format, FUNCTIONS, LEAVES | CELLS | CONDITIONS, WHERE)
QUANTITIES = st.recursive(CALLS | LEAVES, lambda parts: joined(parts, "+ - * /"), max_leaves=3)


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("evidence"))
    lab.table("r", COLUMNS, key="id").table("k", COLUMNS, key="id", cluster="same", units={"t": "ms"})
    lab.add("d", {"x": 2, "s": "a", "list": [1, 2.5], "none": []})
    lab.add("p", *({"v": run, "rows": [run, 0.5]} for run in range(6)))
    return lab


@settings(max_examples=300)
@given(
    QUANTITIES, st.sampled_from(["> 0", "== 1", "< 1e400"]), st.sampled_from([None, "drop", 0]), st.booleans()
)
def test_no_expectation_crashes_the_evaluator(evidence, quantity, bound, missing, exact):
    try:
        parse(f"{quantity} {bound}")
    except InputError:
        return
    verdict = evidence.verdict(f"{quantity} {bound}", missing=missing, exact=exact)
    reading = verdict.reading
    assert (reading.observed is None) == bool(reading.lacks)
    assert msgspec.json.decode(msgspec.json.encode(reading), type=type(reading)) == reading
