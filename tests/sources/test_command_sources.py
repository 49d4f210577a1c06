import os
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crucible.sources.machine import this_platform
from crucible.sources.placeholder import fill_out


def test_a_string_goes_through_the_shell_and_a_list_does_not(site):
    assert site.texts(site.run(run="echo $((1 + 1))")) == {"stdout": "2\n"}
    assert site.texts(site.run(run=["echo", "$((1 + 1))"])) == {"stdout": "$((1 + 1))\n"}


def test_large_output_is_kept_whole(site):
    run = site.run(
        run=[sys.executable, "-c", "import sys; print('x' * 9**7); print('y' * 9**7, file=sys.stderr)"]
    )
    assert site.texts(run) == {"stdout": "x" * 9**7 + "\n"}


def test_a_tool_that_opens_dev_stdout_loses_nothing(site):
    assert site.texts(site.run(run="echo 1; echo 2 > /dev/stdout")) == {"stdout": "1\n2\n"}


@pytest.mark.parametrize("scratch", ["plain", 'it\'s a "$HOME" `x` \\1;'])
@pytest.mark.parametrize(
    "command",
    [
        "echo 1 > {out}",
        'echo 1 > "{out}"',
        "echo 1 > '{out}'",
        "echo \"it's\" \\\" '\\'; echo 1 > {out}",
        "# don't\necho 1 > {out}",
        'echo "$(echo 1 > "{out}")"',
        "echo 1 | dd 'of={out}'",
        ["sh", "-c", 'echo 1 > "$0"', "{out}"],
    ],
)
def test_out_works_however_it_is_quoted(site, tmp_path, monkeypatch, scratch, command):
    (tmp_path / scratch).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / scratch))
    assert site.texts(site.run(run=command)) == {"{out}": "1\n"}
    assert not list((tmp_path / scratch).iterdir())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("a '\"$`\\;(){}#*\n", min_size=1, max_size=8), st.sampled_from(["", "'", '"']))
def test_the_shell_sees_any_path_as_it_is(name, quote):
    command = fill_out(f"printf %s {quote}{{out}}{quote}", Path("/", name))
    assert subprocess.check_output(command, shell=True, text=True) == f"/{name}"


def test_other_braces_are_left_alone(site):
    run = site.run(run="out=7; echo ${out} '{a} {}' | awk '{print $0}' > {out}")
    assert site.texts(run) == {"{out}": "7 {a} {}\n"}


@pytest.mark.parametrize(("format", "name"), [("junit", "out.xml"), ("k6", "out.json"), ("lm-eval", "out")])
def test_out_has_the_extension_of_its_format(site, format, name):
    assert site.texts(site.run(run="basename {out} > {out}", format=format)) == {"{out}": name + "\n"}


def test_out_may_become_a_folder(site):
    run = site.run(run="mkdir -p {out}/deep; echo 1 > {out}/b; echo 2 > {out}/deep/a")
    assert site.texts(run) == {"{out}/b": "1\n", "{out}/deep/a": "2\n"}


def test_standard_output_never_stands_in_for_an_unwritten_out(site):
    run = site.run(run="echo 1; : {out}")
    assert (run.files, run.exit_code) == ((), 0) and "wrote nothing at {out}" in run.problem


@pytest.mark.parametrize("command", ["true", "chmod 600 r/a.json", "echo 2 > r/a.json", "echo 2 > r/c.json"])
def test_one_file_not_written_anew_makes_all_stale(site, command):
    site.write("r/a.json", "1")
    site.write("r/b.json", "1")
    run = site.run(run=command, file="r/*.json")
    assert not run.files and "is stale" in run.problem


def test_the_same_bytes_written_again_at_once_are_fresh(site):
    runs = site.evidence(run="echo 1 > r.json", file="r.json", repeat=10).runs
    assert [site.texts(run) for run in runs] == [{"r.json": "1\n"}] * 10


def test_a_file_from_an_earlier_repeat_is_stale(site):
    runs = site.evidence(run="test -e r.json || echo 1 > r.json", file="r.json", repeat=5).runs
    assert [bool(run.files) for run in runs] == [True, False]


@pytest.mark.parametrize("code", [0, 1, 3, 125, 128, 255])
def test_an_exit_code_is_recorded_with_the_files(site, code):
    run = site.run(run=f"echo 1; exit {code}")
    assert (run.exit_code, site.texts(run), run.problem) == (code, {"stdout": "1\n"}, "")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-checker", "not found"),
        (["no-such-checker"], "could not be started"),
        ("./script", "could not be run"),
        (["./script"], "could not be started"),
        ("a\0b", "could not be started"),
        ("kill -9 $$", "signal 9"),
        ("sh -c 'kill -9 $$'; exit $?", "signal 9"),
        ("echo 1; sleep 60", "timed out after 0.5 s"),
    ],
)
def test_a_command_that_gave_no_answer_has_no_exit_code(site, command, words):
    site.write("script", "true")
    run = site.run(run=command, timeout=0.5 if "timed" in words else 60)
    assert (run.exit_code, run.files) == (None, ()) and words in run.problem


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_failure_stops_no_other_source_and_its_errors_are_not_sealed(site, monkeypatch, jobs):
    monkeypatch.setenv("TOKEN", "hunter2")
    collection = site.collect(
        {
            "bad": {"run": "seq 1000 >&2; echo $TOKEN {out} $PWD >&2; exit 2"},
            "gone": {"run": ["no-such-checker"]},
            "good": {"run": "echo warning >&2; echo 1"},
        },
        jobs=jobs,
    )
    assert site.texts(collection.evidence["good"].runs[0]) == {"stdout": "1\n"}
    assert collection.evidence["good"].platform == this_platform()
    assert list(collection.errors) == ["bad"]
    assert "hunter2" in collection.errors["bad"] and len(collection.errors["bad"].splitlines()) == 20
    sealed = msgspec.json.encode(collection.evidence).decode()
    assert not [word for word in ("hunter2", tempfile.gettempdir(), os.uname().nodename) if word in sealed]
