"""The fixtures are what crucible-bench 1.6.0 wrote: three runs of one thesis, and another registered."""

import json
import os
import shutil
from pathlib import Path

import pytest

import crucible
from crucible.base.hashing import identity
from crucible.inputs.crucible_bench import _VERDICT_FIELDS, _seal_over


@pytest.fixture
def old(project):
    shutil.copytree(Path(__file__).with_name("crucible-bench"), project.folder, dirs_exist_ok=True)
    return project.folder / "registry"


def rows_of(old):
    return [json.loads(line) for line in (old / "assessments.jsonl").read_bytes().splitlines()]


def write_rows(old, rows):
    (old / "assessments.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_everything_comes_over_in_order_with_its_seals_and_times(project, old):
    imported = crucible.import_registry(old)
    assert (imported.assessments, imported.registrations) == (3, 1)
    assert [(d.claim_id, d.was, d.status) for d in imported.differences] == [
        ("small", "MATCH", "UNVERIFIABLE")
    ]
    kept = [(e["origin"]["seal"], e["origin"]["started_at"]) for e in crucible.log(line="Größe").entries]
    assert kept[::-1] == [(row["seal"], row["started_at"]) for row in rows_of(old)]
    assert crucible.verify().ok
    moved = {row.line: row.movement for row in crucible.ci(baseline="baseline.json").rows}
    assert moved == {"Größe": "held", "Plans": "stale"}


def test_a_repeat_adds_only_what_is_new(project, old):
    rows = rows_of(old)
    write_rows(old, rows[:2])
    crucible.import_registry(old)
    write_rows(old, rows)
    assert [crucible.import_registry(old).assessments for _ in range(2)] == [1, 0]
    assert len(list(project.registry.glob("lines/*/latest/*"))) == 2


def test_an_old_result_never_hides_a_newer_one(project, old):
    project.assess({"new": 9}, title="Größe")
    crucible.import_registry(old)
    assert "new" in [row.claim.id for row in crucible.ci().rows if not row.passed]


def test_a_change_to_any_file_imports_nothing(project, old):
    for path in [path for path in old.rglob("*") if path.is_file()]:
        original = path.read_bytes()
        for changed in (original.replace(b"a", b"b", 1), original[:-9], None):
            path.write_bytes(changed) if changed else path.unlink()
            if changed or path.name != "assessments.jsonl":
                with pytest.raises(crucible.DamageError):
                    crucible.import_registry(old)
        path.write_bytes(original)
    assert not project.registry.exists()


def test_a_flipped_verdict_is_refused_though_resealed(project, old):
    row = rows_of(old)[0]
    row["verdicts"][0]["status"] = "MATCH"
    row["verdict_seal"] = _seal_over(row["verdicts"], _VERDICT_FIELDS)
    row["seal"] = identity({k: v for k, v in row.items() if k not in ("verdicts", "measurements", "seal")})
    write_rows(old, [row])
    assert "does not follow" in project.call("import", old, code=3).stderr


def test_its_baseline_is_checked_and_forgets_nothing(project, old):
    project.assess({"a": 0})
    assert {row.movement for row in crucible.ci(baseline="baseline.json").rows} == {"new", "dropped"}
    project.write("edited.json", (project.folder / "baseline.json").read_text().replace("MATCH", "DRIFT"))
    project.call("ci", "--baseline", "edited.json", code=3)


def test_its_registry_is_left_untouched(project, old):
    before = sorted(old.rglob("*"))
    for words in (["run", *project.stated({"a": 0}), "--registry"], ["verify"], ["ci"]):
        assert "crucible import" in project.call(*words, old, code=2).stderr
    assert sorted(old.rglob("*")) == before


def test_its_commands_take_their_usual_arguments(project):
    words = project.stated({"a": 0, "b": float("nan")})
    assert project.json("assess", *words)["assessment"]["match"] == 1 and not project.registry.exists()
    thesis_id = project.json("assess", *words, "--registry", "r", "--strict", code=1)["assessment"][
        "thesis_id"
    ]
    project.write("s.json", {"specs": {"a": {"predicted": 1, "observe": "x"}}, "substrate": {"x": 9}})
    assert (
        project.json("measure", thesis_id, "--substrate", "s.json", "--registry", "r")["assessment"]["drift"]
        == 1
    )
    project.write(
        "jobs/m.json", {"jobs": [{"id": "../up", "thesis": "../thesis.json", "substrate": "../s.json"}]}
    )
    project.call("batch", "jobs/m.json", "--registry", "r", "--reports", "out")
    assert os.listdir("out") == ["0001-up.md"]
    assert len(project.json("verdicts", "r")["entries"]) == 3
    assert project.json("verdicts", "r", "--verify") == project.json("registry", "verify", "r")
    assert project.json("registry", "stats", "r")["verdicts"] == {"MATCH": 0, "DRIFT": 1, "UNVERIFIABLE": 1}
    assert [row["id"] for row in project.json("registry", "list", "r")] == [thesis_id]
    assert project.json("registry", "search", "r", "A HOLDS", "--verdict", "DRIFT")
    assert not project.json("registry", "search", "r", "--status", "fenced")
    project.call("bundle", "r", "--out", "packet")
    assert project.json("review", "packet")["ok"]


def test_prune_removes_only_old_evidence_and_leftovers_and_only_when_asked(project):
    thesis = project.measured({"d": {"file": "d.json"}}, {"a": "d.v > 1"})
    for value in (2, 3):
        project.write("d.json", {"v": value})
        crucible.run(thesis)
    os.utime(project.write(".crucible/pins/.tmp-crashed", ""), (0, 0))
    project.write(".crucible/pins/.tmp-running", "")
    before = set(project.registry.rglob("*"))
    assert len(project.json("registry", "prune", ".crucible")["orphans"]) == 2
    assert set(project.registry.rglob("*")) == before
    project.call("registry", "prune", ".crucible", "--apply")
    assert len(before - set(project.registry.rglob("*"))) == 2
    assert [path.read_text() for path in project.registry.glob("evidence/*")] == ['{"v": 3}']
    assert crucible.verify().assessments == 2
