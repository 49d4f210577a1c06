"""Records of format 1, as they were first written. A failure here means that users' records would break."""

import json
import shutil
from pathlib import Path

import pytest
from trust import second_verifier

import crucible

RECORDS = Path(__file__).parent / "format-1"
LATEST = json.loads((RECORDS / "latest.json").read_text())


@pytest.mark.parametrize(("name", "tips"), [("registry", 3), ("bundle", 1), ("bundle.zip", 1)])
def test_it_verifies_with_its_evidence_signatures_and_timestamps(name, tips):
    trusting = {"signers": RECORDS / "allowed_signers", "tsa_root": RECORDS / "root.pem"}
    result = crucible.verify(RECORDS / name, **trusting, require_evidence=True)
    assert result, result.problem
    assert (len(result.latest), result.derived) == (tips, 10)
    for checked in result.latest:
        assert {v.claim.id: v.lacks or v.status for v in checked.entry.verdicts} == LATEST[checked.entry.seal]
        assert checked.past.registrations


def test_the_second_verifier_accepts_them():
    assert second_verifier.verify(RECORDS / "registry") == sorted(LATEST)
    assert second_verifier.verify(RECORDS / "bundle")[0] in LATEST
    second_verifier.verify_baseline(RECORDS / "baseline.json")


def test_the_baseline_holds_and_the_registry_can_grow(project):
    shutil.copytree(RECORDS / "registry", project.registry)
    rows = project.json("ci", "--baseline", RECORDS / "baseline.json")["rows"]
    assert len(rows) == 9 and {row["movement"] for row in rows} == {"held"}
    entry = project.assess({"a": 0}, title="Größe und Genauigkeit")
    assert len(entry.header.parents) == 2 and crucible.verify()
