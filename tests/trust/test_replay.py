import os
import sys

import pytest
from trust.handing import measure

import crucible

COUNTING = "open('calls', 'a').write('x'); print(open('d.json').read())"


@pytest.fixture
def counted(project):
    """A record whose one command leaves a mark each time it runs."""
    for name in ("d.json", "model.bin"):
        project.write(name, {"v": 1})
    source = {"run": [sys.executable, "-c", COUNTING], "format": "json", "inputs": ["d.json", "model.bin"]}
    crucible.run(project.measured({"s": source}, {"low": "s.v < 2", "said": {"falsification": "no"}}))
    return lambda: len((project.folder / "calls").read_text())


def test_nothing_runs_without_consent(project, counted):
    assert "open('calls'" in project.call("replay", code=2).stderr
    assert "open('calls'" in project.call("replay", code=2, stdin=None, input="y\n").stderr
    for options in ({}, {"confirm": lambda plan: False}):
        with pytest.raises(crucible.InputError, match="Nothing was run"):
            crucible.replay(**options)
    assert counted() == 1


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "code", "calls"), [(b"y\n", 0, 2), (b"\n", 2, 1)])
def test_a_terminal_is_asked(project, counted, answer, code, calls):
    import subprocess

    ours, theirs = os.openpty()
    os.write(ours, answer)
    done = subprocess.run(["crucible", "replay"], stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL)
    os.close(theirs)
    assert b"To replay" in os.read(ours, 4096)
    os.close(ours)
    assert (done.returncode, counted()) == (code, calls)


def test_it_compares_values_and_inputs_and_records_nothing(project, counted):
    before = sorted(project.registry.rglob("*"))
    project.write("d.json", {"v": 1.5})
    text = project.call("replay", "--yes").stdout
    assert "changed input: d.json" in text and "model.bin" not in text and "-> 1.5" in text
    assert "stated, so they cannot be replayed: said" in text
    project.write("d.json", {"v": 3})
    (claim,) = project.json("replay", "--yes", code=1)["replays"][0]["claims"]
    assert (claim["recorded"]["status"], claim["replayed"]["status"]) == ("MATCH", "DRIFT")
    assert sorted(project.registry.rglob("*")) == before


def test_one_missing_input_is_the_only_one_named(project, counted):
    (project.folder / "model.bin").unlink()
    result = crucible.replay(yes=True)
    assert not result and [(f.name, f.change) for f in result.replays[0].inputs] == [("model.bin", "missing")]


def test_a_bundle_replays_and_a_damaged_one_does_not(project, counted):
    crucible.bundle(out="packet.zip", without_evidence=True)
    assert crucible.replay("packet.zip", yes=True)
    crucible.bundle(out="packet")
    project.write("packet/extra", "")
    with pytest.raises(crucible.DamageError):
        crucible.replay("packet", yes=True)
    assert counted() == 2


def test_a_plain_file_counts_as_an_input(project):
    measure(project, 1)
    project.write("d.json", {"v": 0})
    assert [file.name for file in crucible.replay(yes=True).replays[0].inputs] == ["d.json"]


def test_stated_claims_alone_are_never_a_passing_replay(project):
    project.assess({"a": 0})
    with pytest.raises(crucible.InputError, match="stated claim cannot be replayed"):
        crucible.replay(yes=True)
    measure(project)
    assert "not replayed: Service" in project.call("replay", "--yes").stdout


def test_commands_run_in_their_first_order(project):
    def printing(name):
        return {
            "run": [sys.executable, "-c", f"open('order', 'a').write('{name}'); print(1)"],
            "format": "json",
        }

    crucible.run(project.measured({"z": printing("z"), "a": printing("a")}, {"c": "a + z < 3"}))
    assert crucible.replay(yes=True) and (project.folder / "order").read_text() == "zaza"


def test_python_and_judges_wait_for_the_same_consent_and_are_asked_afresh(project):
    mark = "    open('calls', 'a').write('x')\n"
    project.write(
        "probe.py", f"def rows():\n{mark}    return [dict(a='hi')]\ndef grade(*_):\n{mark}    return 1\n"
    )
    judge = {"python": "probe:grade", "rows": "rows", "rubric": "Good?", "show": ["a"], "scale": [0, 1]}
    sources = {"rows": {"python": "probe:rows"}, "graded": {"judge": judge}}
    crucible.run(project.measured(sources, {"c": "sum(graded.score) >= 1"}))
    with pytest.raises(crucible.InputError, match=r"(?s)call probe:rows.*call probe:grade for each row"):
        crucible.replay()
    assert (project.folder / "calls").read_text() == "xx"
    assert crucible.replay(yes=True) and (project.folder / "calls").read_text() == "xxxx"


def test_a_command_cannot_hide_behind_a_line_break_or_an_escape(project):
    crucible.run(
        project.measured({"s": {"run": "echo 1 # \x1b[2K\necho 2", "format": "json"}}, {"c": "s < 2"})
    )
    assert r'"echo 1 # \u001b[2K\necho 2"' in project.call("replay", code=2).stderr
