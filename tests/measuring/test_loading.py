import subprocess
import sys

import pytest
from measured import csv
from msgspec.structs import replace

import crucible
from crucible.expect.noise.sequential import looks
from crucible.measuring.measure import measure
from crucible.model.evidence import Evidence, Run
from crucible.model.source import Source, UntilDecided


def report(*outcomes, suite="pytest"):
    cases = "".join(
        f'<testcase classname="t" name="c{i}">{body}</testcase>' for i, body in enumerate(outcomes)
    )
    return f'<testsuites><testsuite name="{suite}">{cases}</testsuite></testsuites>'


PASSING, FAILING = report("", ""), report("", "<failure/>")


def test_a_source_without_evidence_lacks_measurement(lab):
    del lab.add("d", {"v": 1}).evidence["d"]
    assert {lab.outcome(text) for text in ("d.v > 0", "size(d) > 0", "exit_code(d) == 0")} == {"measurement"}


def test_a_failing_exit_yields_only_its_code_unless_allowed(lab):
    lab.add("d", {"v": 1}, exits=[3])
    assert {lab.outcome(text) for text in ("d.v > 0", "size(d) > 0", "duration(d) < 1 h")} == {"measurement"}
    assert lab.outcome("exit_code(d) == 0") == "DRIFT"
    assert lab.add("d", {"v": 1}, exits=[3], ok_exit=(0, 3)).outcome("d.v > 0") == "MATCH"


@pytest.mark.parametrize(
    ("output", "code", "expect", "outcome"),
    [
        (FAILING, 1, "t.failed == 0", "DRIFT"),
        (FAILING, 1, "t.failed <= 1", "MATCH"),
        (FAILING, 1, "duration(t) < 1 h", "MATCH"),
        (PASSING, 1, "t.failed == 0", "measurement"),
        (PASSING, 2, "t.failed == 0", "measurement"),
        (PASSING, 2, "duration(t) < 1 h", "measurement"),
        (FAILING, 2, "t.failed == 0", "DRIFT"),
        (FAILING, 2, "t.failed <= 1", "measurement"),
        (FAILING, 3, "t['*c0'].failed == 0", "measurement"),
        (FAILING, 2, "exit_code(t) == 2", "MATCH"),
        (report("", "<failure/>", suite="ctest"), 8, "t.failed <= 1", "MATCH"),
        ("<testsuite", 1, "t.failed == 0", "measurement"),
    ],
    ids=lambda value: value if len(str(value)) < 30 else "",
)
def test_a_test_run_that_failed_or_was_cut_short(lab, output, code, expect, outcome):
    assert lab.add("t", output, format="junit", exits=[code]).outcome(expect) == outcome


def test_the_format_follows_the_extension_or_is_asked_for(lab):
    lab.sources["r"] = Source(file="out/*")
    for names, outcome in [
        (["a.CSV"], "MATCH"),
        (["a.dat"], "measurement"),
        (["a.csv", "b.json"], "measurement"),
    ]:
        lab.evidence["r"] = Evidence((Run(tuple(lab.keep("v\n1\n", name) for name in names)),))
        assert lab.outcome("max(r.v) == 1") == outcome
    assert "'format'" in lab.problem("max(r.v) == 1", "measurement")
    assert (lab.outcome("size(r) == 8 B"), lab.outcome("exit_code(r) == 0")) == ("MATCH", "measurement")


def test_a_reader_that_crashes_harms_only_its_own_claims_and_leaks_no_path(lab):
    lab.add("good", {"v": 1}).add("gone", {"v": 2})
    lab.locate(lab.evidence["gone"].runs[0].files[0].sha256).unlink()
    gone, good = measure([lab.claim("gone.v > 0"), lab.claim("good.v > 0")], lab.evidence, lab.locate)
    assert (gone.readings[0].lacks, good.readings[0].observed) == ("measurement", 1)
    assert str(lab.folder) not in gone.readings[0].problem


def test_a_source_is_read_once_and_the_same_each_time(lab):
    lab.table("r", {"a": range(50), "b": range(0, 100, 2)})
    claims = [lab.claim(text) for text in ("mean(r.a) > 24", "mean(r.a) < mean(r.b)", "r.c > 1")]
    asked = []
    together = measure(claims, lab.evidence, lambda digest: asked.append(digest) or lab.locate(digest))
    assert len(asked) == 1
    assert together == [measure([claim], lab.evidence, lab.locate)[0] for claim in claims]


def test_a_control_is_measured_with_its_own_source(lab):
    lab.table("real", {"ok": [1] * 50, "n": [1] * 50}).table("bad", {"ok": [0, 1] * 25, "n": [1] * 50})
    for bound, outcome in [(0.8, "MATCH"), (0.5, "control")]:
        assert lab.outcome(f"rate(real.ok, where=real.n > 0) > {bound}", control={"real": "bad"}) == outcome


def test_a_figure_per_run_becomes_a_column(lab):
    lab.add("d", *({"a": 10 + run % 3, "b": 10.5 + run % 3 + run / 100} for run in range(10)))
    assert "each run" in lab.problem("d.a < 20", "value")
    assert lab.outcome("count(d.a) < 20") == "value"
    for expect in ("max(d.a) == 12", "mean(d.b) > mean(d.a)", "min(d.a / duration(d)) > 1 ops/s"):
        assert lab.outcome(expect) == "MATCH"
    assert lab.reading("mean(duration(d)) < 1 s").n == 10


def test_tables_are_joined_and_clustered_by_run(lab):
    runs = [csv(t=[run + half for half in (0, 0.5)] if run else [0, 1], q="xy") for run in range(6)]
    lab.add("r", *runs, format="csv")
    assert (lab.outcome("count(r) == 12"), lab.outcome("sum(r.t, where=r.q == 'y') == 18.5")) == (
        "MATCH",
    ) * 2
    by_run = lab.reading("mean(r.t) > 0")
    both = lab.add("r", *runs, format="csv", cluster="q").reading("mean(r.t) > 0")
    assert by_run.n == 6
    assert (both.low is None or both.low <= by_run.low) and (both.high is None or both.high >= by_run.high)


def test_an_odd_cell_or_a_gap_in_one_run_is_reported(lab):
    assert "run 2" in lab.add("d", {"v": 1}, {"v": "slow"}).problem("max(d.v) < 5", "value")
    assert "run 2" in lab.add("d", {"v": 1}, {"w": 1}).problem("max(d.v) < 5", "measurement")
    assert lab.add("d", {"v": 1}, {"v": None}).outcome("max(d.v) < 5") == "value"
    assert lab.add("d", {"v": 1}, {"v": [1]}).outcome("max(d.v) < 5") == "value"
    assert lab.add("d", [1, 2], []).outcome("max(d) < 5") == "measurement"


def test_one_failed_or_absent_run_spoils_the_source(lab):
    lab.add("d", 1, 2, 3, exits=[0, 4, 5])
    assert (lab.outcome("max(d) < 5"), lab.outcome("exit_code(d) == 4")) == ("measurement", "MATCH")
    lab.add("d", 1, 2, repeat=3)
    assert lab.outcome("max(d) < 5") == lab.outcome("exit_code(d) == 0") == "measurement"


def test_each_look_of_an_open_repeat_gets_only_a_share_of_the_error_rate(lab):
    fixed = lab.add("d", *range(100, 100 + looks(200)[0])).reading("mean(d) > 0")
    lab.sources["d"] = replace(lab.sources["d"], repeat=UntilDecided(200))
    assert lab.reading("mean(d) > 0").low < fixed.low


def test_claims_on_fields_and_test_counts_load_no_numpy_and_no_table_engine(project):
    project.write("d.json", {"v": [1, 2], "s": "ok", "rows": [{"a": 1}]})
    project.write("t.xml", PASSING)
    sources = {"d": {"file": "d.json"}, "t": {"file": "t.xml", "format": "junit"}}
    claims = ["d.v[1] / d.v[0] == 2", "d.s == 'ok'", "count(d.rows) == 1", "t.failed == 0", "size(d) < 1 kB"]
    project.measured(sources, {"c": claims})
    script = "import sys, crucible; crucible.run('thesis.json'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "polars", "scipy"} & set(loaded.split())
    assert project.json("run", "thesis.json")["verdicts"][0]["status"] == "MATCH"


def test_a_function_that_raises_is_not_told_to_use_ok_exit(project):
    project.write("probe.py", "def f():\n    raise ValueError\n")
    thesis = project.measured({"s": {"python": "probe:f"}}, {"c": {"expect": "s > 1"}})
    [verdict] = crucible.run(thesis).verdicts
    assert verdict.lacks == "measurement" and "probe:f failed" in verdict.grounds
