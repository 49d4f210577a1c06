import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from forging import digest, latest_entry, reseal

import crucible

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def problem():
    result = crucible.verify()
    assert not result.ok
    return result.problem


def test_every_record_is_named_after_its_bytes(project):
    for deviation in (0, 8):
        project.assess({"a": deviation}, sealed=False)
    records = [path for path in project.registry.rglob("[!.]*") if path.is_file()]
    assert len(records) == 5
    assert all(path.stem == digest(path.read_bytes()) for path in records)


def flip(header, findings, verdicts):
    verdicts[0][1:] = ["MATCH", None, 1.0]


def test_a_flipped_verdict_with_every_seal_recomputed_no_longer_follows(project):
    project.assess({"a": 8})
    reseal(latest_entry(project.registry), flip)
    assert "does not follow from its measurement" in problem()
    for words in (["ci"], ["log"], ["report"], ["run", *project.stated({"a": 0})]):
        project.call(*words, code=3)


def test_resealing_without_a_change_is_no_damage(project):
    project.assess({"a": 8})
    reseal(latest_entry(project.registry), lambda *parts: None)
    assert crucible.verify().ok


def test_a_pin_cannot_be_dropped_by_resealing(project):
    project.assess({"a": 8}, sealed=False)
    assert project.assess({"a": 8}, sealed=False, tolerance=16).verdicts[0].lacks == "tolerance"

    def unpin(header, findings, verdicts):
        del header["pins"]
        verdicts[0][1:] = ["MATCH", None, 0.5]

    reseal(latest_entry(project.registry), unpin)
    assert "pinned" in problem()
    project.call("ci", code=3)


def test_a_pin_outlasts_a_revision_without_the_claim(project):
    project.assess({"a": 8}, sealed=False)
    project.assess({"b": 0}, sealed=False)
    assert project.assess({"a": 8}, sealed=False, tolerance=10).verdicts[0].lacks == "tolerance"


def test_a_fork_keeps_the_smaller_pin(project):
    project.assess({"a": 1}, sealed=False, tolerance=2)
    project.registry.rename("other")
    project.assess({"a": 1}, sealed=False, tolerance=0.5)
    assert crucible.merge("other").forks == ["Service"]
    entry = project.assess({"a": 1}, sealed=False, tolerance=2)
    assert (len(entry.header.parents), entry.verdicts[0].lacks) == (2, "tolerance")
    assert crucible.verify().assessments == 3


def test_a_deviation_must_follow_from_its_substrate(project):
    project.stated({"a": None})
    crucible.run(
        "thesis.json", substrate={"specs": {"a": {"predicted": 1, "observe": "x"}}, "substrate": {"x": 9}}
    )

    def forge(header, findings, verdicts):
        findings["measurements"][0]["deviation"] = 0.0
        flip(header, findings, verdicts)

    reseal(latest_entry(project.registry), forge)
    assert "deviation that does not follow" in problem()


def test_attempts_cannot_be_understated(project):
    assert [project.assess({"a": 0}).header.attempt for _ in range(3)] == [1, 2, 3]
    reseal(latest_entry(project.registry), lambda header, *body: header.update(attempt=1))
    assert "attempts" in problem()


def test_a_run_does_not_build_on_a_line_whose_latest_entry_is_gone(project):
    project.assess({"a": 0})
    project.assess({"a": 8})
    latest_entry(project.registry).unlink()
    assert "lost" in project.call("run", *project.stated({"a": 0}), code=3).stderr


def test_a_newer_format_asks_for_an_upgrade(project):
    project.assess({"a": 0})
    reseal(latest_entry(project.registry), lambda header, *body: header.update(format=2, novelty=1))
    assert "Upgrade crucible" in project.call("verify", code=2).stderr


@posix
def test_a_pipe_or_a_link_in_place_of_a_record_is_damage(project):
    project.assess({"a": 0})
    path = latest_entry(project.registry)
    path.rename("elsewhere")
    os.mkfifo(path)
    assert "not a record" in problem()
    path.unlink()
    path.symlink_to(project.folder / "elsewhere")
    assert "is a link" in problem()


def test_registering_twice_adds_one_entry(project):
    project.stated({"a": 0})
    assert [crucible.register("thesis.json").registrations[0].new for _ in range(2)] == [True, False]
    project.assess({"a": 0})
    assert [entry["kind"] for entry in crucible.log().entries] == ["assessment", "registration"]


def test_drift_shows_how_verdicts_and_margins_moved(project):
    first = project.assess({"worse": 0, "closer": 0, "same": 0, "gone": 0})
    project.assess({"worse": 0})
    last = project.assess({"worse": 8, "closer": 0.25, "same": 0, "added": 0})
    rows = project.json("drift", "--from", first.seal[:8], "--to", last.seal[:8])["rows"]
    moved = {row["claim_id"]: row["movement"] for row in rows}
    assert moved == {
        "worse": "regressed",
        "closer": "moved",
        "same": "held",
        "added": "new",
        "gone": "dropped",
    }
    assert "MATCH -> DRIFT, margin +1 -> -15" in project.call("drift").stdout
    assert project.json("drift", "--to", last.seal) == project.json("drift")


# Kills the process at its Nth call into the operating system that writes, or that follows a write.
_DIES_AT_CALL = """
import os, signal, sys
import crucible.operations.ci, crucible.operations.run
from crucible.__main__ import main
left = int(sys.argv.pop(1))
def count(frame, event, function):
    global left
    if event == "c_return" and function.__name__ in "open write flush fsync replace mkdir unlink".split():
        left -= frame.f_globals["__name__"] in ("crucible.base.files", "crucible.registry.writing", "os")
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(count)
main()
"""


def killed_at(step, *words):
    done = subprocess.run([sys.executable, "-c", _DIES_AT_CALL, str(step), *words], capture_output=True)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


@posix
def test_kill_at_any_step_of_a_run_leaves_a_registry_that_verifies(project):
    project.assess({"a": 0})
    shutil.copytree(project.registry, "before")
    found = []
    while killed_at(len(found) + 1, "run", *project.stated({"a": 0, "b": 0}, sealed=False)):
        found.append(crucible.verify().assessments)
        assert crucible.ci().passed
        project.assess({"a": 0})
        assert crucible.verify().assessments == found[-1] + 1 and latest_entry(project.registry)
        shutil.rmtree(project.registry)
        shutil.copytree("before", project.registry)
    assert found == sorted(found) and set(found) == {1, 2} and len(found) > 25


@posix
def test_kill_at_any_step_leaves_the_old_baseline_or_the_new_one(project):
    project.assess({"a": 0})
    crucible.ci(write_baseline="b.json")
    project.assess({"a": 0, "b": 0})
    seen = []
    while killed_at(len(seen) + 1, "ci", "--write-baseline", "b.json"):
        seen.append(crucible.ci(baseline="b.json").rows[1].movement)
    assert set(seen) == {"new", "held"}


@posix
def test_a_failed_write_loses_nothing(project):
    import resource

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    project.assess({"a": 0})
    crucible.ci(write_baseline="b.json")
    before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    for words in (["run", *project.stated({"a": 0})], ["ci", "--write-baseline", "b.json"]):
        assert "cannot write" in project.call(*words, code=2, preexec_fn=no_room).stderr
    assert {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()} == before


def test_readers_never_see_concurrent_writers_as_damage(project):
    project.assess({"a": 0})

    def write(_):
        return crucible.run("thesis.json", measurements="measurements.json").assessments[0].seal

    with ThreadPoolExecutor(6) as pool:
        seals = [pool.submit(write, number) for number in range(120)]
        while not all(seal.done() for seal in seals):
            assert crucible.verify().ok and crucible.ci().passed
    assert {seal.result() for seal in seals} < {entry["seal"] for entry in crucible.log().entries}


def test_rebased_and_squashed_branches_verify(project):
    project.write(".gitignore", "measurements.json\n")
    project.assess({"a": 0}, sealed=False)
    project.commit()
    for branch in ("rebased", "squashed"):
        project.git("checkout", "-b", branch, "main")
        for _ in range(2):
            project.assess({"a": 0}, sealed=False)
            project.commit()
    project.git("checkout", "main")
    project.assess({"a": 0}, sealed=False)
    project.commit()
    project.git("merge", "--squash", "squashed")
    project.commit()
    project.git("rebase", "main", "rebased")
    assert crucible.verify().assessments == 6


def test_evidence_stays_out_of_commits(project):
    project.write("s.json", {"v": 2})
    crucible.run(project.measured({"s": {"file": "s.json"}}, {"a": "s.v > 1"}))
    project.commit()
    assert list(project.registry.glob("evidence/*")) and "evidence" not in project.git("ls-files")


@pytest.mark.parametrize(
    "name, content",
    [
        ("s.csv", "a\n1\nhunter2\n"),
        ("s.csv", 'a\n1\nit\'s "hunter2"\n'),
        ("s.csv", "a\n1\nit's hunter2\n"),
        ("s.csv", "error hunter2,b\n1,2\n"),
        ("s.jsonl", '{"a": 1}\nerror: hunter2\n'),
        ("s.json", '{"a": [1, "hunter2"]}'),
        ("s.json", '{"k": ["hunter2"], "a": 1, "a": 2}'),
        ("s.yaml", "a: hunter2\na: 2"),
    ],
)
def test_what_a_message_quotes_from_evidence_is_shown_and_not_sealed(project, name, content):
    project.write(name, content)
    ran = crucible.run(project.measured({"s": {"file": name}}, {"c": "max(s.a) == 1"}))
    assert "hunter2" in ran.verdicts[0].grounds
    sealed = latest_entry(project.registry).read_text()
    assert "hunter2" not in sealed and "withheld" in sealed
    assert crucible.verify().derived == 1
