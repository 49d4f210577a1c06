import msgspec
import pytest

from crucible.expect.noise.sequential import looks
from crucible.sources.executors import waves


def logged(name, **keys):
    return {"run": f"printf {name} >> calls", **keys}


def counts(collection):
    return {name: len(evidence.runs) for name, evidence in collection.evidence.items()}


def test_repeated_commands_take_turns_in_going_first(site):
    site.collect({"m": logged("m"), "a": logged("a", repeat=4), "b": logged("b", repeat=4)})
    assert site.read("calls") == "m" + "ab" + "ba" + "ab" + "ba"


def test_a_failure_ends_the_repeats_unless_it_is_allowed_or_a_test_report(site):
    failing = {"run": "echo '<testsuite/>'; exit 1", "repeat": 3}
    sources = {"no": failing, "ok": {**failing, "ok_exit": [1]}, "tests": {**failing, "format": "junit"}}
    assert counts(site.collect(sources)) == {"no": 1, "ok": 3, "tests": 3}


def test_an_input_that_changes_between_repeats_is_a_problem(site):
    site.write("data", "")
    sources = {"a": {"run": "true", "inputs": ["data"], "repeat": 3}, "b": {"run": "echo >> data"}}
    assert "data changed" in site.collect(sources).evidence["a"].problem


def test_claims_are_looked_at_only_at_the_planned_run_counts(site):
    seen = []

    def undecided(evidence):
        seen.append(len(evidence["a"].runs))
        return {"a"}

    assert counts(site.collect({"a": logged("a", repeat={"max": 30})}, undecided=undecided)) == {"a": 30}
    assert seen == list(looks(30))[:-1]


def test_each_source_stops_when_its_own_claims_are_decided(site):
    sources = {name: logged(name, repeat={"max": 40}) for name in "ab"}
    collection = site.collect(sources, undecided=lambda so_far: {"b"} if len(so_far["b"].runs) < 6 else set())
    assert counts(collection) == {"a": 5, "b": looks(40)[1]}


def test_a_source_resumes_when_a_later_run_reopens_its_claim(site):
    def undecided(so_far):
        return {"a"} if len(so_far["b"].runs) == 6 and len(so_far["a"].runs) == 5 else set()

    sources = {"a": logged("a", repeat={"max": 40}), "b": logged("b", repeat=6)}
    assert counts(site.collect(sources, undecided=undecided)) == {"a": looks(40)[1], "b": 6}


def test_a_look_sees_plain_files_and_the_record_has_their_last_state(site):
    seen = []

    def undecided(so_far):
        seen.append(site.texts(so_far["f"].runs[0]))
        return {"a"}

    collection = site.collect(
        {"f": {"file": "calls"}, "a": logged("a", repeat={"max": 12})}, undecided=undecided
    )
    assert seen[0] == {"calls": "a" * 5}
    assert site.texts(collection.evidence["f"].runs[0]) == {"calls": "a" * 12}


@pytest.mark.parametrize("most", [1, 3, 12])
def test_with_nobody_to_decide_a_source_runs_to_its_maximum(site, most):
    assert counts(site.collect({"a": logged("a", repeat={"max": most})})) == {"a": most}


def test_jobs_run_side_by_side(site):
    meet = "touch {}; until test -e {}; do sleep 0.02; done"
    sources = {a: {"run": meet.format(a, b), "timeout": 30} for a, b in ("ab", "ba")}
    assert [e.runs[0].exit_code for e in site.collect(sources, jobs=2).evidence.values()] == [0, 0]


def test_jobs_that_write_one_file_do_not_get_each_others_evidence(site):
    sources = {name: {"run": f"printf {name} > r.json; sleep 0.1", "file": "r.json"} for name in "abc"}
    evidence = site.collect(sources, jobs=3).evidence
    assert [site.texts(evidence[name].runs[0])["r.json"] for name in "abc"] == list("abc")


@pytest.mark.parametrize(
    ("first", "second", "apart"),
    [
        ("r/a.json", {"file": "./r/*.json"}, True),
        ("r", {"file": "r/a.json"}, True),
        ("**/a.json", {"file": "r/*/*.json"}, True),
        ("r/a*", {"file": "r/*.json"}, True),
        ("app.bin", {"inputs": ["*.bin"]}, True),
        ("r/a.json", {"file": "r/b.json"}, False),
        ("r/a-*.json", {"file": "r/b-*.json"}, False),
        ("r/*.xml", {"file": "r/*.json"}, False),
    ],
)
def test_only_sources_that_may_share_a_file_are_kept_apart(site, first, second, apart):
    sources = site.sources({"a": {"run": "x", "file": first}, "b": {"run": "x", **second}})
    assert waves(sources) == ([["a"], ["b"]] if apart else [["a", "b"]])


def test_progress_names_the_source_and_the_run(site):
    said = []
    site.context = msgspec.structs.replace(site.context, progress=said.append)
    site.collect({"bench": logged("a", repeat=2), "f": {"file": "calls"}})
    assert said == ["running bench, run 1 of 2", "running bench, run 2 of 2", "reading f"]
