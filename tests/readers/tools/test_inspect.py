import json

import pytest

from crucible.expect.data import Lacking
from crucible.readers.tools import inspect_files
from crucible.readers.tools.inspect_files import zipfile


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist()}


def repacked(tools, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(tools.project.folder / "a.eval", "w", compression) as archive:
        for name, document in members.items():
            archive.writestr(name, json.dumps(document))
    return "a.eval"


def test_archives_are_read_under_zstandard_and_under_deflate(tools):
    with zipfile.ZipFile(tools.fixtures / "inspect-whole.eval") as archive:
        assert archive.getinfo("summaries.json").compress_type == zipfile.ZIP_ZSTANDARD
    for file in ("inspect-whole.eval", repacked(tools, members_of(tools.fixtures / "inspect-whole.eval"))):
        judged = tools.judge("inspect", file, "mean(s.match) >= 70%")
        assert (judged.outcome, judged.observed, judged.n) == ("MATCH", 0.95, 20)


def test_errored_samples_stay_in_the_denominator(tools):
    unasked = tools.judge("inspect", "inspect-errors.eval", "mean(s.match) >= 85%", exact=True)
    assert unasked.outcome == "value"
    assert "1 of 10 samples errored" in unasked.grounds
    as_wrong = tools.judge("inspect", "inspect-errors.eval", "mean(s.match) >= 85%", exact=True, missing=0)
    assert (as_wrong.outcome, as_wrong.observed, as_wrong.n) == ("DRIFT", 0.8, 10)
    assert tools.judge("inspect", "inspect-errors.eval", "count(s.errored) == 0").observed == 1


def test_samples_that_never_ran_stay_in_the_denominator(tools):
    members = members_of(tools.fixtures / "inspect-whole.eval")
    members["summaries.json"] = [row for row in members["summaries.json"] if row["id"] <= 5]
    judged = tools.judge("inspect", repacked(tools, members), "mean(s.match) >= 50%", missing=0)
    assert (judged.observed, judged.n) == (0.25, 20)
    del members["header.json"]["eval"]["dataset"]["sample_ids"]
    assert tools.judge("inspect", repacked(tools, members), "mean(s.match) >= 50%").outcome == "measurement"


@pytest.mark.parametrize("file", ["inspect-epochs.eval", "inspect-epochs.json"])
def test_epochs_are_averaged_and_are_not_new_samples(tools, file):
    judged = tools.judge("inspect", file, "mean(s.match) >= 10%")
    assert (judged.observed, judged.n) == (0.75, 2)


def test_an_errored_epoch_empties_its_sample(tools):
    log = tools.document("inspect-epochs.json")
    wrong = next(sample for sample in log["samples"] if sample["scores"]["match"]["value"] == "I")
    wrong["error"] = {"message": "no answer"}
    assert tools.read("inspect", tools.write("a.json", log)).child("match").empty.tolist() == [True, False]


@pytest.mark.parametrize("file", ["inspect-epochs.eval", "inspect-epochs.json"])
def test_a_dict_score_is_a_column_per_key_and_a_nan_harms_only_its_own(tools, file):
    assert tools.judge("inspect", file, "max(s['rubric.style']) == 0.5").outcome == "MATCH"
    assert tools.judge("inspect", file, "max(s['rubric.depth']) == 3").outcome == "value"


@pytest.mark.parametrize(
    ("value", "observed"), [("N", 0), ("Yes", 1), (False, 0), ("0.25", 0.25), ("N/A", None), ([1], None)]
)
def test_a_score_that_is_no_number_is_not_read_as_zero(tools, value, observed):
    log = tools.document("inspect-epochs.json")
    for sample in log["samples"]:
        sample["scores"]["match"]["value"] = value
    judged = tools.judge("inspect", tools.write("a.json", log), "max(s.match) < 0.9")
    assert (judged.observed, judged.outcome == "value") == (observed, observed is None)


@pytest.mark.parametrize("change", [{"status": "cancelled"}, {"status": "started"}, {"invalidated": True}])
def test_a_log_that_is_not_whole_is_not_measured_although_it_has_scores(tools, change):
    file = tools.write("a.json", tools.document("inspect-epochs.json") | change)
    assert tools.judge("inspect", file, "mean(s.match) >= 10%", exact=True).outcome == "measurement"


def test_an_archive_that_stopped_or_is_still_running_is_not_measured(tools):
    with pytest.raises(Lacking, match="status 'error'"):
        tools.read("inspect", "inspect-stopped.eval")
    members = members_of(tools.fixtures / "inspect-whole.eval")
    del members["header.json"], members["summaries.json"]
    with pytest.raises(Lacking, match="status 'started'"):
        tools.read("inspect", repacked(tools, members))


def test_a_run_cut_short_by_a_limit_is_not_shown_as_whole(tools):
    judged = tools.judge("inspect", "inspect-limit.eval", "mean(s.match) >= 90%", exact=True)
    assert "only 2 of the data set's 20 samples ran" in judged.grounds
    assert "only" not in tools.judge("inspect", "inspect-whole.eval", "mean(s.match) >= 50%").grounds
    log = tools.document("inspect-epochs.json")
    log["samples"][0]["limit"] = {"type": "token", "limit": 10}
    judged = tools.judge("inspect", tools.write("a.json", log), "mean(s.match) >= 50%", exact=True)
    assert "a limit cut 1 of 2 samples short" in judged.grounds


def test_a_log_without_samples_gives_the_same_interval_unless_some_errored(tools):
    whole = tools.judge("inspect", "inspect-whole.eval", "mean(s.match) >= 70%")
    bare = tools.judge("inspect", "inspect-no-samples.eval", "mean(s.match) >= 70%")
    assert (bare.outcome, bare.low, bare.n) == ("MATCH", whole.low, 20)
    members = members_of(tools.fixtures / "inspect-errors.eval") | {"summaries.json": []}
    assert (
        tools.judge("inspect", repacked(tools, members), "mean(s.match) >= 85%", exact=True).outcome
        == "value"
    )


def test_logs_form_one_table_unless_they_repeat_a_sample(tools):
    assert tools.read("inspect", "inspect-whole.eval", "inspect-errors.eval").rows() == 30
    with pytest.raises(Lacking, match="both hold sample 1"):
        tools.read("inspect", "inspect-whole.eval", "inspect-limit.eval")


def test_a_member_past_the_limit_is_refused_before_it_is_unpacked(tools, monkeypatch):
    monkeypatch.setattr(inspect_files, "MAX_MEMBER_BYTES", 5000)
    with pytest.raises(Lacking, match=r"summaries\.json in inspect-whole\.eval unpacks to more"):
        tools.read("inspect", "inspect-whole.eval")


def test_the_manifests_of_an_eval_set_are_passed_over(tools):
    manifests = [tools.write(name, {}) for name in ("eval-set.json", "logs.json")]
    assert tools.read("inspect", "inspect-whole.eval", *manifests).rows() == 20


def test_two_evaluations_pair_by_id(tools):
    members = members_of(tools.fixtures / "inspect-whole.eval")
    members["summaries.json"].reverse()
    for row in members["summaries.json"][:12]:
        row["scores"]["match"]["value"] = "I"
    files = {"new": tools.place("inspect-whole.eval"), "old": repacked(tools, members)}
    sources = {name: {"file": file, "format": "inspect", "key": "id"} for name, file in files.items()}
    (judged,) = tools.judge_all(sources, ["mean(new.match) > mean(old.match)"])
    assert (judged.outcome, judged.n) == ("MATCH", 20)
