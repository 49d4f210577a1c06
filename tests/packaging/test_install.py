"""Installing as users do. `make test-packaging` runs these; they need a package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from project import Project
from ruamel.yaml import YAML

import crucible

ROOT = Path(__file__).parents[2]
ACTION = YAML(typ="safe").load(ROOT / "action.yml")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, **options)


def new_python(folder):
    run(sys.executable, "-m", "venv", folder, check=True)
    return folder / "bin/python"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_runs_outside_the_checkout_with_no_extras(project, way):
    python = new_python(project.folder / "venv")
    target = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", ROOT, check=True)
        (target,) = project.folder.glob("*.whl")
    run(python, "-m", "pip", "install", target, check=True)
    command = python.with_name("crucible")
    run(command, "examples", "--out", "ex", check=True)
    checked = run(command, "check", "ex/evaluation/crucible.toml", "--report", "report.html")
    assert "gate passed" in checked.stdout, checked
    assert run(command, "verify", "ex/evaluation/.crucible").returncode == 0
    project.write("README.md", "It is pleasant to use.\n")
    for extra, words in {
        "mcp": ["mcp"],
        "dask": ["run", "ex/library/crucible.toml", "--dask", "tcp://127.0.0.1:1"],
        "judge": ["draft", "README.md", "--model", "m", "--endpoint", "http://127.0.0.1:1/v1"],
        "timestamps": ["verify", "ex/evaluation/.crucible", "--tsa-root", "README.md"],
    }.items():
        refused = run(command, *words)
        assert refused.returncode == 2 and f"crucible-claims[{extra}]" in refused.stderr, refused


def test_actionlint_accepts_the_action_and_the_documented_workflow(project):
    project.commit()
    project.write("crucible/action.yml", (ROOT / "action.yml").read_text())
    workflow = (ROOT / "docs/ci.md").read_text().partition('title=".github/workflows/claims.yml"\n')[2]
    workflow = workflow.partition("```")[0].replace("OWNER/crucible@REF", "./crucible")
    project.write(".github/workflows/claims.yml", workflow)
    # It reads only an action's metadata, so the steps are put before it as a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    project.write(
        ".github/workflows/steps.yml", {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}
    )
    assert shutil.which("actionlint"), "install actionlint"
    linted = run("actionlint")
    assert linted.returncode == 0, linted


def test_the_action_gates_a_pull_request_in_a_shallow_clone(project, tmp_path_factory):
    project.write("d.json", {"v": 2})
    crucible.run(project.measured({"d": {"file": "d.json"}}, {"c": "d.v >= 2"}))
    crucible.ci(write_baseline="crucible-baseline.json")
    project.commit()
    project.git("checkout", "-b", "change")
    crucible.run(project.measured({"d": {"file": "d.json"}}, {"c": "d.v >= 1"}))
    crucible.ci(write_baseline="crucible-baseline.json", accept="a looser promise")
    project.commit()
    clone = Project(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "--depth=1", project.folder.as_uri(), ".")
    env = os.environ | {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_STEP_SUMMARY": "summary",
    }
    env |= {"PYTHON": str(new_python(project.folder / "venv")), "THESIS": "thesis.json", "AGAINST": "main"}

    def step(index, **more):
        return run(
            "bash",
            "-eo",
            "pipefail",
            "-c",
            ACTION["runs"]["steps"][index]["run"],
            cwd=clone.folder,
            env=env | more,
        )

    assert step(0).returncode == 0
    failed = step(1)
    assert failed.returncode == 1 and "::error file=thesis.json" in failed.stdout, failed
    assert step(1, ALLOW_ACCEPTED="true", REPORT="r.html").returncode == 0
    assert "a looser promise" in (clone.folder / "summary").read_text() and (clone.folder / "r.html").exists()
