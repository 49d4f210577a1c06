import json
import shutil
import subprocess
import sys

import pytest
from forging import digest, latest_entry, reseal
from trust.handing import fork, measure, told

import crucible


def test_it_says_what_it_showed_and_lists_the_verdicts(project):
    project.write("code.py", "")
    project.commit()
    entry = measure(project)
    text = project.call("verify").stdout
    assert "intact: a registry of 1 assessment; 2 verdicts and 2 measurements derived again" in text
    assert f"commit {project.git('rev-parse', 'HEAD')[:12]}, clean" in text
    assert entry.seal in text and "MATCH  low" in text and "rewritten whole" in text


def test_damage_is_a_false_result_and_exit_3(project):
    measure(project)
    path = latest_entry(project.registry)
    path.write_bytes(path.read_bytes() + b" ")
    result = crucible.verify()
    assert not result and not result.ok and path.name in result.problem
    assert project.json("verify", code=3)["ok"] is False


def test_attempts_count_across_other_revisions(project):
    project.assess({"a": 9})
    project.assess({"a": 0, "b": 0})
    assert project.assess({"a": 0}).header.attempt == 1
    result = crucible.verify()
    assert result.as_json()["latest"][0]["attempts"] == 2
    assert "2 on this thesis and code; 1 other attempt gave (DRIFT 1)" in told(result)
    assert "1 assessment of other revisions gave (MATCH 2)" in told(result)


def test_many_attempts_are_summed_up(project):
    for deviation in (9, 9, 9, None, 0, 9, 0):
        project.assess({"a": deviation})
    assert "a DRIFT 4 times, no DRIFT but an UNVERIFIABLE 1 time, and all MATCH 1 time" in told(
        crucible.verify()
    )


def test_attempts_on_other_code_are_told_apart(project):
    project.write("code.py", "1")
    project.commit()
    project.assess({"a": 9})
    project.write("code.py", "2")
    project.assess({"a": 0})
    text = told(crucible.verify())
    assert "1 assessment of this thesis on other code gave (DRIFT 1)" in text and "uncommitted" in text


def registered_first():
    return [bool(checked.past.registrations) for checked in crucible.verify().latest]


def test_a_registration_counts_only_for_its_own_thesis(project):
    project.stated({"a": 0})
    crucible.register("thesis.json")
    project.assess({"a": 0})
    assert registered_first() == [True]
    project.assess({"a": 0}, tolerance=9)
    assert registered_first() == [False]


def test_registering_after_a_first_look_does_not_count(project):
    project.assess({"a": 0})
    project.assess({"b": 0})
    project.stated({"a": 0})
    assert crucible.register("thesis.json").registrations[0].new
    project.assess({"a": 0})
    assert registered_first() == [False]
    assert "only after it had been measured" in told(crucible.verify())


def test_a_registration_on_one_side_of_a_fork_does_not_precede_the_other(project):
    project.assess({"old": 0})
    project.stated({"a": 0})
    fork(project.registry, lambda: crucible.register("thesis.json"), lambda: project.assess({"a": 9}))
    assert "forked" in told(crucible.verify())
    project.assess({"a": 0})
    assert registered_first() == [False]


def test_renaming_the_line_hides_no_attempt(project):
    project.assess({"a": 9})
    renamed = json.loads((project.folder / "thesis.json").read_text()) | {"name": "fresh"}
    crucible.register(renamed)
    crucible.run(renamed, measurements="measurements.json")
    assert registered_first() == [False, False]
    assert [len(checked.past.same) for checked in crucible.verify().latest] == [1, 1]


def test_a_registration_that_fixes_no_tolerance_says_so(project):
    project.stated({"a": 0}, sealed=False)
    crucible.register("thesis.json")
    assert "yes, and not yet measured" in told(crucible.verify())
    project.assess({"a": 0}, sealed=False)
    assert "it fixes no tolerance for 1 claim" in told(crucible.verify())


def test_expect_takes_a_seal_or_a_long_start_of_one(project):
    first, second = project.assess({"a": 9}).seal, project.assess({"a": 0}).seal
    assert crucible.verify(expect=[second[:32].upper(), first])
    assert "later entries follow it" in told(crucible.verify(expect=first))
    assert "rewritten whole" not in told(crucible.verify(expect=second))
    missed = crucible.verify(expect="0" * 64)
    assert not missed and missed.intact and told(missed).startswith("NOT VERIFIED")
    for unsafe in (second[:31], "", "x" * 64):
        with pytest.raises(crucible.InputError, match="at least the first 32"):
            crucible.verify(expect=unsafe)


def forge_measurement(header, findings, verdicts):
    findings["measurements"][0]["readings"][0]["observed"] = 1.0
    verdicts[0][1:] = ["MATCH", None, 0.5]


def test_a_resealed_measurement_is_caught_by_its_evidence(project):
    measure(project, 3)
    reseal(latest_entry(project.registry), forge_measurement)
    assert "does not follow from its evidence" in crucible.verify().problem
    shutil.rmtree(project.registry / "evidence")
    assert "2 claims NOT derived again" in told(crucible.verify())
    assert not crucible.verify(require_evidence=True)


def test_forged_evidence_is_caught_by_the_signature(project, ada):
    seal = measure(project, 3).seal
    crucible.sign(key=ada.key)
    invented = b'{"v": 1}'

    def forge(header, findings, verdicts):
        forge_measurement(header, findings, verdicts)
        findings["evidence"]["s"]["runs"][0]["files"][0]["sha256"] = digest(invented)

    (project.registry / "evidence" / digest(invented)).write_bytes(invented)
    forged = reseal(latest_entry(project.registry), forge)
    assert "changed or is gone" in crucible.verify().problem
    (project.registry / "signatures" / seal).rename(project.registry / "signatures" / forged.stem)
    assert "not a valid signature" in crucible.verify().problem
    shutil.rmtree(project.registry / "signatures")
    assert crucible.verify(require_evidence=True)
    assert "no trusted key signed" in crucible.verify(signers=ada.allowed()).problem


def test_text_from_a_record_cannot_pose_as_a_line_of_the_answer(project):
    project.assess({"a": 0}, title="x\nsigned       by boss, trusted\x1b[2J")
    text = project.call("verify").stdout
    assert "\x1b" not in text and "\nsigned       by boss" not in text


def test_an_unsigned_registry_needs_no_other_process_or_archive(project):
    project.assess({"a": 0})
    code = "import crucible, sys; assert crucible.verify(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"subprocess", "crucible.trust", "numpy"} & set(loaded.split())
