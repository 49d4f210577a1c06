import hashlib
import os
import random
import subprocess
import sys

import msgspec
import pytest

from crucible.base.errors import InputError
from crucible.sources import files
from crucible.sources.context import CHUNK


@pytest.mark.parametrize("size", [0, 5, CHUNK, 9 * CHUNK + 1])
def test_evidence_is_a_snapshot_under_its_digest(site, size):
    data = random.Random(size).randbytes(size)
    (site.folder / "data").write_bytes(data)
    (file,) = site.run(file="data").files
    site.write("data", "later")
    assert (file.sha256, file.size) == (hashlib.sha256(data).hexdigest(), size)
    assert [path.read_bytes() for path in site.context.staging.iterdir()] == [data]


def test_a_glob_gives_its_files_in_order_of_name(site):
    for name in ("r/b.json", "r/deep/c.json", "r/a.json", "r/other.txt"):
        site.write(name, name)
    assert list(site.texts(site.run(file="./r/**/*.json"))) == ["r/a.json", "r/b.json", "r/deep/c.json"]


def test_a_name_with_glob_characters_is_first_taken_literally(site):
    site.write("r[1].json", "literal")
    site.write("r1.json", "matched")
    assert site.texts(site.run(file="r[1].json")) == {"r[1].json": "literal"}


def test_a_folder_gives_each_visible_file_once(site):
    for name in ("r/a", "r/sub/b", "r/.DS_Store", "r/__pycache__/c"):
        site.write(name, name)
    (site.folder / "r/latest").symlink_to("a")
    (site.folder / "r/sub/loop").symlink_to("..")
    assert list(site.texts(site.run(file="r/"))) == ["r/a", "r/sub/b"]


def test_of_criterions_folder_only_the_new_runs_count(site):
    site.write("criterion/fib/base/sample.json", "old")
    run = site.run(
        run="mkdir criterion/fib/new; echo 1 > criterion/fib/new/sample.json",
        file="criterion",
        format="criterion",
    )
    assert list(site.texts(run)) == ["criterion/fib/new/sample.json"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("absent.json", "no file matches absent.json"),
        ("*.csv", "no file matches"),
        ("empty", "no file matches"),
        ("pipe", "pipe, socket or device"),
        ("broken", "broken cannot be read"),
        ("a\0b", "a\0b"),
    ],
)
def test_what_is_no_regular_file_is_a_problem(site, pattern, words):
    (site.folder / "empty").mkdir()
    os.mkfifo(site.folder / "pipe")
    (site.folder / "broken").symlink_to("nowhere")
    run = site.run(file=pattern)
    assert not run.files and words in run.problem and str(site.folder) not in run.problem


def test_too_many_files_are_refused(site, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    for name in "abc":
        site.write(name, name)
    assert "more than 2 files" in site.run(file="*").problem


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_can_be_sealed(site):
    site.write(os.fsdecode(b"caf\xe9.json"), "1")
    assert b"caf" in msgspec.json.encode(site.run(file="*.json"))


def test_a_file_that_changes_while_it_is_read_is_a_problem(site):
    site.write("log", "1")
    found = files.find(site.folder, "log")
    site.write("log", "12")
    with pytest.raises(files.FileProblem, match="changed while it was read"):
        files.keep(found, site.context)


def test_a_copy_that_cannot_be_made_is_an_error_and_no_verdict(site):
    site.write("a", "1")
    site.context.staging.write_text("in the way")
    with pytest.raises(InputError, match="staging"):
        site.run(file="a")


def test_a_plain_file_is_read_after_the_commands(site):
    site.write("d.json", "old")
    evidence = site.collect({"d": {"file": "d.json"}, "make": {"run": "printf new > d.json"}}).evidence
    assert site.texts(evidence["d"].runs[0]) == {"d.json": "new"}


def test_inputs_are_sealed_by_digest_and_not_copied(site):
    for name in ("data/a", "data/b", "model.bin"):
        site.write(name, name)
    evidence = site.evidence(run="true", inputs=["*.bin", "data", "data/a"])
    assert [file.name for file in evidence.inputs] == ["data/a", "data/b", "model.bin"]
    assert evidence.inputs[0].sha256 == hashlib.sha256(b"data/a").hexdigest()
    assert not site.context.path_of(evidence.inputs[0]).exists()


@pytest.mark.parametrize("source", [{"run": "touch ran"}, {"file": "d.json"}])
def test_a_missing_input_is_a_problem_and_nothing_runs(site, source):
    site.write("d.json", "1")
    assert "the input proof.v" in site.evidence(**source, inputs=["proof.v"]).problem
    assert not (site.folder / "ran").exists()


@pytest.mark.parametrize(
    "command", ["printf 2 > data/a", "touch data/b", "rm data/a", "printf 2 > data/a; touch -r old data/a"]
)
def test_an_input_that_changes_during_the_run_is_a_problem(site, command):
    for name in ("data/a", "old"):
        os.utime(site.write(name, "1"), (1e9, 1e9))
    assert "input data" in site.evidence(run=command, inputs=["data"]).problem


def test_plain_files_load_no_process_machinery(site):
    site.write("d.json", "1")
    script = """
import sys
from pathlib import Path
from crucible.model.source import Source
from crucible.sources.collect import collect
from crucible.sources.context import Context
collection = collect({"d": Source(file="d.json")}, Context(Path(), Path("s"), Path("c")))
assert collection.evidence["d"].runs[0].files
assert not {"subprocess", "concurrent.futures", "psutil", "crucible.sources.processes"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=site.folder, check=True)
