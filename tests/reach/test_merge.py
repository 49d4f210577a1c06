import shutil

import pytest
from forging import latest_entry

import crucible


def test_merging_keeps_every_run_once_with_its_evidence(project):
    thesis = project.measured({"d": {"file": "d.json"}}, {"a": "d.v > 1"})
    project.write("d.json", {"v": 2})
    crucible.run(thesis, registry="linux")
    shutil.copytree("linux", "mac")
    for registry, value in [("linux", 3), ("mac", 0), ("linux", 4)]:
        project.write("d.json", {"v": value})
        crucible.run(thesis, registry=registry)
    assert project.json("merge", "linux", "mac")["added"] == 4
    assert crucible.merge(["mac", "linux"]).added == 0
    verified = crucible.verify()
    assert (verified.assessments, verified.derived) == (4, 4)
    assert [row.verdict.status for row in crucible.ci().rows] == ["DRIFT"]


def test_nothing_is_merged_where_one_source_is_damaged(project):
    for name in ("good", "bad"):
        project.assess({"a": 0})
        project.registry.rename(name)
    latest_entry(project.folder / "bad").write_text("{}")
    project.call("merge", "good", "bad", code=3)
    assert not project.registry.exists()


def test_one_id_for_two_theses_is_refused(project):
    for text in ("first", "second"):
        crucible.run({"id": "fixed", "title": text, "claims": [{"text": text}]}, registry=text)
    with pytest.raises(crucible.InputError, match="'fixed'"):
        crucible.merge("first", registry="second")
