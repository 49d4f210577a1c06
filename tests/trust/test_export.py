import json

import pytest
from forging import digest, latest_entry
from trust.handing import measure

import crucible


def test_a_thesis_file_exports_with_its_hashes_and_records_nothing(project):
    project.stated({"a": 0})
    exported = json.loads(project.call("export", "thesis.json").stdout)
    assert not project.registry.exists()
    thesis = project.assess({"a": 0}).thesis
    assert (exported["seal"], exported["claims"][0]["sha256"]) == (thesis.seal, thesis.claims[0].sha256)


def test_a_statement_has_the_evidence_as_subjects(project):
    entry = measure(project, 3)
    project.call("export", "--format", "in-toto", "--out", "statement.json")
    statement = json.loads((project.folder / "statement.json").read_text())
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["subject"] == [
        {"name": name, "digest": {"sha256": digest((project.folder / name).read_bytes())}}
        for name in ("d.json", "e.json")
    ]
    assert statement["predicate"]["assessment"]["seal"] == entry.seal
    assert [verdict["status"] for verdict in statement["predicate"]["verdicts"]] == ["DRIFT", "MATCH"]
    crucible.bundle(out="packet.zip")
    for source in ("packet.zip", "thesis.json"):
        assert json.loads(crucible.export(source, format="in-toto").data) == statement


def test_subjects_have_distinct_names(project):
    sources = {name: {"run": f"echo {value}", "format": "json"} for name, value in (("a", 1), ("b", 2))}
    crucible.run(project.measured(sources, {"c": "a < b"}))
    assert len({subject["name"] for subject in crucible.export(format="in-toto").document["subject"]}) == 2


def test_an_assessment_without_evidence_is_its_own_subject(project):
    seal = project.assess({"a": 0}).seal
    assert crucible.export(format="in-toto").document["subject"][0]["digest"] == {"sha256": seal}


def test_an_edited_thesis_or_a_damaged_record_gives_no_statement(project):
    project.assess({"a": 0})
    project.stated({"a": 0}, tolerance=0.1)
    with pytest.raises(crucible.InputError, match="has changed"):
        crucible.export("thesis.json", format="in-toto")
    latest_entry(project.registry).write_text("")
    assert project.call("export", code=3).stdout == ""
