import json
import shutil

import pytest
from project import Project

import crucible

BASELINE = "crucible-baseline.json"
SOURCES = {"d": {"file": "d.csv"}, "e": {"file": "d.csv"}}
BOUND = "mean(d.x) >= 90%"


def movements(result):
    return {row.claim.id: (row.movement, row.passed) for row in result.rows}


@pytest.fixture
def guarded(project):
    project.write("d.csv", "x,y\n" + "0.97,1\n0.98,1\n0.99,1\n" * 20)
    project.write("README.md", "claim c")
    crucible.run(project.measured(SOURCES, {"c": {"expect": BOUND, "quoted_in": "README.md"}}))
    crucible.ci(write_baseline=BASELINE)
    return project


@pytest.mark.parametrize("fresh", [False, True], ids=["kept registry", "fresh registry"])
@pytest.mark.parametrize(
    "change, movement",
    [
        ({"expect": "0.9 <= mean(d['x'])", "falsification": "reworded"}, "held"),
        ({"expect": "mean(d.x) > 90%"}, "held"),
        ({"expect": "95% <= mean(d.x) <= 99.9%"}, "held"),
        ({"expect": [BOUND, "count(e) == 60"]}, "held"),
        ({"confidence": 0.99}, "held"),
        ({"expect": "mean(d.x) >= 99.5%"}, "regressed"),
        ({"expect": "mean(d.x) >= 89.99%"}, "weakened"),
        ({"expect": "mean(d.x) != 90%"}, "weakened"),
        ({"expect": "median(d.x) >= 90%"}, "weakened"),
        ({"expect": "mean(d.x, where=d.x > 0.97) >= 90%"}, "weakened"),
        ({"expect": "mean(e.x) >= 90%"}, "weakened"),
        ({"confidence": 0.9}, "weakened"),
        ({"exact": True}, "weakened"),
        ({"missing": "drop"}, "weakened"),
        ({"quoted_in": None}, "weakened"),
        ({"expect": None}, "weakened"),
    ],
)
def test_only_rewording_and_tightening_pass(guarded, fresh, change, movement):
    if fresh:
        shutil.rmtree(guarded.registry)
    thesis = guarded.measured(SOURCES, {"c": {"expect": BOUND, "quoted_in": "README.md"} | change})
    assert movements(crucible.check(thesis)) == {"c": (movement, movement == "held")}


@pytest.mark.parametrize(
    "was, now, passes",
    [
        ("1 < d.v < 9", ["d.v > 1", "d.v < 9"], True),
        ("1 < d.v < 9", ["d.v > 1", "d.v <= 9"], False),
        ("1 < d.v < 9", "d.v > 1", False),
        ("d.v <= d.w", "d.w >= d.v", True),
        ("d.v < d.w", "d.w >= d.v", False),
        ("d.v - d.w < 1", "d.w - d.v > -1", True),
        ("d.v - d.w < 1", "d.w - d.v < 1", False),
    ],
)
def test_another_spelling_of_a_bound_is_no_weakening(project, was, now, passes):
    project.write("d.json", {"v": 5, "w": 5.5})
    crucible.run(project.measured({"d": {"file": "d.json"}}, {"c": was}))
    crucible.ci(write_baseline=BASELINE)
    assert crucible.check(project.measured({"d": {"file": "d.json"}}, {"c": now})).passed == passes


def test_a_source_that_breaks_is_a_regression_even_from_lacking_samples(project):
    project.write("d.json", {"x": [1, 9, 20], "v": 1})
    thesis = project.measured({"d": {"file": "d.json"}}, {"ok": "d.v == 1", "open": "mean(d.x) > 7"})
    crucible.run(thesis)
    crucible.ci(write_baseline=BASELINE)
    project.write("d.json", {"v": 1})
    assert movements(crucible.check(thesis))["open"] == ("regressed", False)


def test_a_claim_without_an_id_is_matched_by_its_text(project):
    project.write("d.json", {"v": 5})
    thesis = {
        "title": "T",
        "sources": {"d": {"file": "d.json"}},
        "claims": [{"text": "big", "expect": "d.v > 2"}],
    }
    crucible.run(thesis)
    crucible.ci(write_baseline=BASELINE)
    for change, movement in [
        ({"expect": "d.v > 3"}, "held"),
        ({"id": "big"}, "held"),
        ({"expect": "d.v > 1"}, "weakened"),
    ]:
        thesis["claims"][0] |= change
        assert [row.movement for row in crucible.check(thesis).rows] == [movement]


def test_drift_and_lacking_samples_count_as_one(project):
    thesis = project.measured({"d": {"file": "d.csv"}}, {"ok": "count(d) > 1", "known": "mean(d.x) >= 0.9"})
    project.write("d.csv", "x\n" + "0\n" * 9)
    crucible.run(thesis)
    crucible.ci(write_baseline=BASELINE)
    for cells, movement in [("1\n" * 9, "held"), ("1\nwords\n", "regressed"), ("1\n" * 99, "improved")]:
        project.write("d.csv", "x\n" + cells)
        assert movements(crucible.check(thesis))["known"][0] == movement


def test_a_fresh_registry_does_not_forget_an_unsealed_tolerance(project):
    project.assess({"a": 0}, sealed=False)
    crucible.ci(write_baseline=BASELINE)
    shutil.rmtree(project.registry)
    project.assess({"a": 8}, sealed=False, tolerance=10)
    assert movements(crucible.ci()) == {"a": ("weakened", False)}


def test_a_baseline_with_no_match_is_refused(project):
    project.assess({"a": 8})
    assert "guard nothing" in project.call("ci", "--write-baseline", BASELINE, code=2).stderr
    assert not (project.folder / BASELINE).exists()


def test_another_file_is_never_written_over_as_a_baseline(project):
    project.assess({"a": 0})
    before = (project.folder / "thesis.json").read_bytes()
    project.call("ci", "--write-baseline", "thesis.json", "--accept", "why not", code=2)
    assert (project.folder / "thesis.json").read_bytes() == before


def test_partial_leaves_out_only_whole_lines(project):
    project.assess({"a": 0}, title="First")
    project.assess({"b": 0, "c": 0}, title="Second")
    crucible.ci(write_baseline=BASELINE)
    words = project.stated({"b": 0, "c": 0}, title="Second")
    project.call("check", *words, code=1)
    project.call("check", *words, "--partial")
    project.call("check", *project.stated({"b": 0}, title="Second"), "--partial", code=1)


def test_a_retired_line_leaves_the_gate_until_it_is_run_again(project):
    project.assess({"old": 0}, title="Old")
    project.assess({"a": 0})
    crucible.ci(write_baseline=BASELINE)
    project.assess({"old": 9}, title="Old")
    project.call("ci", "--write-baseline", BASELINE, "--retire", "Old", code=2)
    assert (
        "'Old'"
        in project.call("ci", "--write-baseline", BASELINE, "--retire", "Olf", "--accept", "x", code=2).stderr
    )
    project.call("ci", "--write-baseline", BASELINE, "--retire", "Old", "--accept", "abandoned")
    crucible.ci(write_baseline=BASELINE)
    assert movements(crucible.ci()) == {"a": ("held", True)}
    project.assess({"old": 9}, title="Old")
    assert not crucible.ci().passed


def test_a_revision_that_is_registered_and_not_run_is_stale(project):
    project.assess({"a": 0})
    project.stated({"a": 0, "b": 0})
    crucible.register("thesis.json")
    assert set(movements(crucible.ci()).values()) == {("stale", False)}


def is_stale():
    return crucible.ci().rows[0].movement == "stale"


def test_staleness_follows_content_and_not_commits(project):
    for name in ("lib.py", 'odd "näme"\n.txt', "gone.py"):
        project.write(name, "1")
    project.stated({"a": 0})
    project.commit()
    project.write("lib.py", "2")
    project.write('odd "näme"\n.txt', "2")
    (project.folder / "gone.py").unlink()
    assert not project.assess({"a": 0}).header.code.clean
    project.commit()
    project.write("untracked.py", "1")
    assert not is_stale()
    project.git("update-index", "--assume-unchanged", "lib.py")
    project.write("lib.py", "3")
    assert is_stale()


def test_a_registry_at_the_top_hides_no_code(project):
    project.write("lib.py", "1")
    words = project.stated({"a": 0})
    project.commit()
    project.call("run", *words, "--registry", ".")
    project.call("ci", ".")
    project.write("lib.py", "2")
    project.call("ci", ".", code=1)


def test_a_changed_submodule_is_other_code(project, tmp_path_factory):
    inner = Project(tmp_path_factory.mktemp("inner"))
    inner.write("lib.py", "1")
    inner.commit()
    project.stated({"a": 0})
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.folder, "vendor")
    project.assess({"a": 0})
    project.commit()
    assert not is_stale()
    project.write("vendor/lib.py", "2")
    assert is_stale()


def test_a_tracked_result_file_that_the_command_rewrites_is_not_stale(project):
    project.write("out.json", {"v": 1})
    thesis = project.measured(
        {"s": {"run": "echo '{\"v\": 2}' > out.json", "file": "out.json"}}, {"a": "s.v == 2"}
    )
    project.commit()
    crucible.run(thesis)
    assert crucible.ci().passed


@pytest.fixture
def pull_request(project):
    project.assess({"a": 0, "b": 0})
    crucible.ci(write_baseline=BASELINE)
    project.commit()
    project.git("checkout", "-b", "change")
    return project


def passes_against_main(**options):
    return crucible.check("thesis.json", measurements="measurements.json", against="main", **options).passed


def test_a_baseline_written_afresh_accepts_nothing(pull_request):
    (pull_request.folder / BASELINE).unlink()
    pull_request.assess({"a": 9, "b": 0})
    crucible.ci(write_baseline=BASELINE)
    assert not passes_against_main(allow_accepted=True)


def test_an_acceptance_covers_what_it_named_and_no_more(pull_request):
    pull_request.assess({"a": 9, "b": 0})
    crucible.ci(write_baseline=BASELINE, accept="slower disk")
    crucible.ci(write_baseline=BASELINE)
    assert passes_against_main(allow_accepted=True) and not passes_against_main()
    words = ["check", *pull_request.stated({"a": 9, "b": 0}), "--against", "main"]
    assert "slower disk. A reviewer" in pull_request.call(*words, code=1).stdout
    for later in ({"a": 9, "b": 9}, {"b": 0}):
        pull_request.stated(later)
        assert not passes_against_main(allow_accepted=True)


def test_an_acceptance_does_not_stretch_to_a_baseline_written_over_it(pull_request):
    pull_request.assess({"a": 9, "b": 0})
    crucible.ci(write_baseline=BASELINE, accept="slower disk")
    assert json.loads((pull_request.folder / BASELINE).read_text())["accepted"][0]["changes"] == {
        "Service": {"a": "regressed"}
    }
    pull_request.assess({"b": 0})
    assert not crucible.ci(write_baseline=BASELINE).written


def test_moving_the_baseline_escapes_nothing(pull_request):
    pull_request.git("mv", BASELINE, "other-baseline.json")
    with pytest.raises(crucible.InputError, match="which this change removes"):
        passes_against_main(baseline="other-baseline.json")


def test_a_shallow_clone_is_told_what_to_fetch(pull_request, tmp_path_factory):
    pull_request.commit()
    clone = Project(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "--depth=1", pull_request.folder.as_uri(), ".")
    told = clone.call("ci", "--against", "origin/main", code=2).stderr
    assert "shallow clone" in told
    clone.git(*told.split("`")[1].split()[1:])
    clone.call("check", "thesis.json", "--measurements", "measurements.json", "--against", "origin/main")
