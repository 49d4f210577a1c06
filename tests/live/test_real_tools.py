"""pytest-benchmark and Inspect, run for real under `crucible check`. Neither uses the network."""

import shutil

import pytest

BENCHMARKS = """
def test_quick(benchmark):
    benchmark.pedantic(sum, (range(100),), rounds=60, iterations=20)

def test_slow(benchmark):
    assert benchmark.pedantic(sum, (range(50_000),), rounds=60) == {total}
"""

TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import match
from inspect_ai.solver import solver

@solver
def answer():
    async def solve(state, generate):
        if state.sample_id <= 4:
            raise RuntimeError("no answer")
        state.output = ModelOutput.from_content("mockllm/model", "no" if state.sample_id <= 8 else "yes")
        return state
    return solve

@task
def agree():
    samples = [Sample(id=id, input="Say yes", target="yes") for id in range(1, 41)]
    return Task(dataset=samples, solver=answer(), scorer=match(), epochs=2, fail_on_error=False)
"""


def check(project, source, claims, code):
    checked = project.json("check", project.measured({"s": source}, claims), code=code)
    project.call("verify", project.registry)
    return {verdict["claim_id"]: verdict for verdict in checked["verdicts"]}


def outcomes(verdicts):
    return {id: verdict["lacks"] or verdict["status"] for id, verdict in verdicts.items()}


def test_pytest_benchmark_passes_the_gate_until_its_test_fails(project):
    source = {"run": "pytest bench --benchmark-json={out}", "format": "pytest-benchmark"}
    claims = {"fast": "median(s['test_slow']) / median(s['test_quick']) >= 10x"}
    project.write("bench/test_sum.py", BENCHMARKS.format(total=sum(range(50_000))))
    assert outcomes(check(project, source, claims, code=0)) == {"fast": "MATCH"}

    project.write("bench/test_sum.py", BENCHMARKS.format(total=0))
    assert outcomes(check(project, source, claims, code=1)) == {"fast": "measurement"}


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_inspect_keeps_errored_samples_and_does_not_count_epochs(project, log_format):
    assert shutil.which("inspect"), "install inspect-ai to run this test"
    project.write("task.py", TASK)
    options = f"--model mockllm/model --display none --log-format {log_format}"
    source = {"run": f"inspect eval task.py {options} --log-dir {{out}}", "format": "inspect"}
    claims = {
        "most": {"expect": "mean(s.match) >= 60%", "missing": 0},
        "flattered": {"expect": "mean(s.match) >= 85%", "missing": 0, "exact": True},
        "unasked": "mean(s.match) >= 50%",
    }
    verdicts = check(project, source, claims, code=1)
    assert outcomes(verdicts) == {"most": "MATCH", "flattered": "DRIFT", "unasked": "value"}
    assert (verdicts["most"]["observed"], verdicts["most"]["n"]) == (0.8, 40)
