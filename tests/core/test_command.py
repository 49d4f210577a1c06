import os
import subprocess
import sys
from pathlib import Path

import pytest

import crucible

ROOT = Path(__file__).parents[2]


def test_the_quick_start(project):
    project.call("examples", "--out", "ex")
    words = ["ex/thesis-binary-search.json", "--measurements", "ex/measurements-binary-search.json"]
    lines = project.call("run", *words).stdout.splitlines()
    assert lines[:3] == [
        "ran thesis bd7404c02eb2036e: 3 claim(s)",
        "  steelman refutations: 3",
        "  MATCH 1  DRIFT 1  UNVERIFIABLE 1",
    ]
    assert [line.split()[0] for line in lines[3:]] == ["MATCH", "DRIFT", "UNVERIFIABLE", "sealed"]


def test_examples_never_overwrite_an_edit(project):
    edited = Path(crucible.examples().files[0])
    crucible.examples()
    edited.write_text("mine")
    project.call("examples", code=2)
    assert edited.read_text() == "mine"


def test_the_demo_catches_its_flipped_verdict():
    printed = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"], capture_output=True, text=True
    ).stdout
    assert [line for line in printed.splitlines() if "verified" in line] == [
        "verified True",
        "verified False",
    ]


def test_every_command_has_help_and_json(project):
    from crucible.cli import SECTIONS
    from crucible.cli import crucible as group

    listed = project.call("--help").stdout
    for name in (name for names in SECTIONS.values() for name in names):
        assert f"  {name} " in listed
        assert any("--json" in option.opts for option in group.get_command(None, name).params), name
    assert "..." not in listed.partition("Get started")[2]


def test_a_report_never_replaces_an_input(project):
    project.assess({"a": 0})
    before = (project.folder / "thesis.json").read_bytes()
    for words in (["run", "thesis.json", "--report"], ["ci", "--out"], ["report", "--out"]):
        assert "looks like an input" in project.json(*words, "thesis.json", code=2)["error"]
    assert (project.folder / "thesis.json").read_bytes() == before and crucible.verify().assessments == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_the_exit_code_stands_with_no_output_at_all(project):
    words = " ".join(project.stated({"a": 0}))
    assert subprocess.run(f"crucible check {words} >&- 2>&-", shell=True).returncode == 0


def test_an_error_under_json_is_one_document(project):
    assert "nowhere.json" in project.json("run", "nowhere.json", code=2)["error"]


def test_a_wrong_command_offers_the_nearest(project):
    assert "'verify'" in project.call("verfy", code=2).stderr


def test_the_shell_completes_commands_and_options(project):
    def complete(line):
        env = {"_CRUCIBLE_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return project.call(env=env).stdout.split()

    assert complete("crucible che") == ["plain,check"]
    assert complete("crucible report --format h") == ["plain,html"]


def test_an_ascii_locale_prints_escapes_and_records_the_text(project):
    words = project.stated({"Größe": 0})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert r"Gr\xf6\xdfe" in project.call("run", *words, env=env).stdout
    assert project.json("run", *words, env=env)["verdicts"][0]["claim_id"] == "Größe"
    assert "Größe" in project.call("report", env=env).stdout


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_said_and_loses_no_record(project):
    reading, writing = os.pipe()
    os.close(reading)
    done = project.call("run", *project.stated({"a": 0}), stdout=writing, code=2)
    os.close(writing)
    assert done.stderr.count("\n") == 1 and "cannot write to standard output" in done.stderr
    assert crucible.verify().assessments == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_a_report_is_said(project):
    project.assess({"a": 0})
    assert "No space left" in project.call("report", "--out", "/dev/full", code=2).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_registry_verifies_and_refuses_a_run_clearly(project):
    project.assess({"a": 0})
    subprocess.run(["chmod", "-R", "a-w", project.registry], check=True)
    # Root writes anywhere unless it gives that power up.
    powerless = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    subprocess.run([*powerless, "crucible", "verify"], check=True, capture_output=True)
    done = subprocess.run([*powerless, "crucible", "run", "thesis.json"], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", project.registry], check=True)
    assert done.returncode == 2 and "Permission denied" in done.stderr and "Traceback" not in done.stderr


def test_refine_names_the_weakest_claim_and_what_would_settle_it(project):
    project.write("d.csv", "ok\n" + "1\n" * 90 + "0\n" * 10)
    claims = {"clear": "mean(d.ok) >= 0.5", "close": "mean(d.ok) >= 0.85", "tight": "mean(d.ok) >= 0.8"}
    thesis = project.measured({"d": {"file": "d.csv"}}, claims)
    with pytest.raises(crucible.InputError):
        crucible.refine(thesis)
    crucible.run(thesis)
    ranked = project.json("refine", thesis)
    assert [verdict["claim_id"] for verdict in ranked["verdicts"]] == ["close", "tight", "clear"]
    assert ranked["weakest_claim"] == "close" and ranked["verdicts"][0]["needed"] > 100
    assert "samples would settle it" in project.call("refine").stdout


@pytest.mark.parametrize("target, cohesions, code", [(0.25, [0, 0.6], 0), (0.9, [0, 0.6, 0.5], 1)])
def test_refine_stops_at_the_first_round_that_reaches_the_targets(project, target, cohesions, code):
    config = {
        "claims": [{"id": key, "text": key, "falsification": "off"} for key in "ab"],
        "specs": {key: {"predicted": 0, "tolerance": 4, "observe": key} for key in "ab"},
        "rounds": [{"a": 1, "b": 5}, {"a": 1, "b": 2}, {"a": 2, "b": 2}],
        "target_margin": target,
    }
    assert project.json("refine", project.write("rounds.json", config), code=code)["cohesions"] == cohesions
