import os
import pty
import subprocess

import pytest
from project import SCRIPTS

import crucible

TIMED = {
    "run": "echo x >> calls; echo t=$(( 100 + $(wc -l < calls) % 3 ))",
    "format": "text",
    "pattern": r"t=(?P<t>\d+)",
    "repeat": {"max": 12},
}


def statuses(result):
    return [verdict["lacks"] or verdict["status"] for verdict in result["verdicts"]]


def calls(project):
    return (project.folder / "calls").read_text().split()


def test_every_claim_of_the_example_library_matches(project):
    project.call("examples", "--out", "ex")
    assert statuses(project.json("check", "ex/library/crucible.toml")) == ["MATCH"] * 4
    project.call("verify", "ex/library/.crucible")


def test_parts_from_two_jobs_are_judged_together(project):
    project.measured(
        {n: {"run": f"echo {n} >> calls; echo 1", "format": "json"} for n in "ab"}, {"c": "a + b == 2"}
    )
    project.commit()
    for name in "ab":
        assert (
            f"source {name}: 1 file"
            in project.call("collect", "thesis.json", "--only", name, "--out", f"parts/{name}").stdout
        )
    assert not project.registry.exists()
    assert statuses(project.json("check", "thesis.json", "--from", "parts/a", code=1)) == ["measurement"]
    assert statuses(project.json("check", "thesis.json", "--from", "parts")) == ["MATCH"]
    assert calls(project) == ["a", "b"]
    project.call("verify")


def test_a_failure_is_shown_where_it_happens_and_judged_later(project):
    project.measured({"proof": {"run": "echo $WHY >&2; exit 1"}}, {"c": "exit_code(proof) == 0"})
    done = project.call("collect", "thesis.json", "--out", "part", env={"WHY": "unsound"})
    assert "unsound" in done.stderr
    assert not [path for path in project.folder.glob("part/*.json") if "unsound" in path.read_text()]
    assert statuses(project.json("check", "thesis.json", "--from", "part", code=1)) == ["DRIFT"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "bnch", "--out", "part"], "Did you mean 'bench'?"),
        (["--out", "thesis.json"], "cannot write"),
    ],
)
def test_bad_arguments_stop_it_before_anything_runs(project, words, message):
    project.measured({"bench": {"run": "touch ran"}}, {"c": "exit_code(bench) == 0"})
    assert message in project.call("collect", "thesis.json", *words, code=2).stderr
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize(("bound", "runs"), [("150", 5), ("limit", 12)])
def test_a_source_stops_early_only_if_its_claims_can_be_judged_here(project, bound, runs):
    sources = {"s": TIMED, "limit": {"run": "echo 150", "format": "json"}}
    crucible.collect(project.measured(sources, {"c": f"mean(s.t) < {bound}"}), only="s", out="part")
    assert len(calls(project)) == runs


def test_a_judge_brings_its_rows_along(project):
    project.write("rows.csv", "answer\n1\n2\n")
    project.write("grader.py", "def grade(question):\n    return 1\n")
    judge = {
        "rows": "rows",
        "rubric": "Right?",
        "show": ["answer"],
        "scale": [0, 1],
        "python": "grader:grade",
    }
    thesis = project.measured(
        {"rows": {"file": "rows.csv"}, "graded": {"judge": judge}}, {"c": "sum(graded.score) == 2"}
    )
    assert set(crucible.collect(thesis, only="graded", out="part").evidence) == {"rows", "graded"}
    assert crucible.check(thesis, parts=["part"]).passed
    (project.folder / "rows.csv").unlink()
    assert "no rows to judge" in crucible.collect(thesis, out="part").evidence["graded"].problem


@pytest.mark.parametrize(("value", "outcome"), [("nan", "MATCH"), ("inf", "value")])
def test_nan_from_a_function_may_be_dropped_but_infinity_may_not(project, value, outcome):
    project.write("probe.py", f"def f():\n    return [1, float('{value}')]\n")
    claims = {"plain": "min(s) == 1", "drop": {"expect": "min(s) == 1", "missing": "drop"}}
    assert statuses(crucible.run(project.measured({"s": {"python": "probe:f"}}, claims)).as_json()) == [
        "value",
        outcome,
    ]


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(project):
    project.measured({"slow": {"run": "true"}}, {"c": "exit_code(slow) == 0"})
    assert project.call("check", "thesis.json").stderr == ""
    screen, terminal = pty.openpty()
    command = [os.path.join(SCRIPTS, "crucible"), "check", "thesis.json"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True, timeout=60)
    shown = os.read(screen, 10000)
    os.close(screen)
    os.close(terminal)
    assert b"running slow" in shown


def test_commands_run_in_the_order_of_the_thesis_file(project):
    sources = {name: {"run": f"echo {name} >> calls"} for name in ("make", "bench")}
    crucible.collect(project.measured(sources, {"c": "exit_code(bench) + exit_code(make) == 0"}), out="part")
    assert calls(project) == ["make", "bench"]
