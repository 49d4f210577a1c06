import math

import pytest
from pytest import approx
from scipy import stats


def test_scores_of_0_or_1_get_the_exact_interval_for_their_count(tools):
    judged = tools.judge("lm-eval", "lm-eval.json", "mean(s.sums.acc) >= 30%")
    interval = stats.binomtest(23, 50).proportion_ci()
    assert (judged.outcome, judged.n, judged.low, judged.high) == ("MATCH", 50, *map(approx, interval))


def test_a_standard_error_of_zero_is_not_certainty(tools):
    assert (
        tools.judge("lm-eval", "lm-eval.json", "mean(s.words['exact_match,strict']) < 1%").outcome
        == "samples"
    )


def test_a_standard_error_of_na_is_unknown(tools):
    expect = "mean(s.text.word_perplexity) < 2"
    assert tools.judge("lm-eval", "lm-eval.json", expect).outcome == "samples"
    assert tools.judge("lm-eval", "lm-eval.json", expect, exact=True).outcome == "MATCH"


@pytest.mark.parametrize("value", ["N/A", math.nan, None])
def test_a_score_that_is_no_number_harms_only_its_own_claims(tools, value):
    report = tools.document("lm-eval.json")
    report["results"]["sums"]["acc,none"] = value
    file = tools.write("a.json", report)
    assert tools.judge("lm-eval", file, "mean(s.sums.acc) < 50%", exact=True).outcome == "value"
    assert tools.judge("lm-eval", file, "mean(s.logic.acc) < 90%").outcome == "MATCH"


def test_a_metric_with_two_filters_must_name_one(tools):
    judged = tools.judge("lm-eval", "lm-eval.json", "mean(s.words.exact_match) >= 50%")
    assert judged.outcome == "measurement"
    assert "'exact_match,strict', 'exact_match,loose'" in judged.grounds


def test_a_group_counts_the_samples_of_its_tasks(tools):
    judged = tools.judge("lm-eval", "lm-eval.json", "mean(s.reasoning.acc) >= 30%")
    assert (judged.outcome, judged.observed, judged.n) == ("MATCH", 0.43, 100)
    assert (
        "no score of its own" in tools.judge("lm-eval", "lm-eval.json", "mean(s.language.acc) > 1%").grounds
    )


def test_a_run_cut_short_by_a_limit_is_not_shown_as_whole(tools):
    judged = tools.judge("lm-eval", "lm-eval-limit.json", "mean(s.sums.acc) >= 70%")
    assert (judged.outcome, judged.n) == ("samples", 5)
    judged = tools.judge("lm-eval", "lm-eval-limit.json", "mean(s.sums.acc) >= 70%", exact=True)
    assert "only 5 of the data set's 50 samples ran" in judged.grounds


def test_the_sample_files_in_an_output_folder_are_passed_over(tools):
    tools.write("out/model/results_1.json", tools.text("lm-eval.json"))
    tools.write("out/model/samples_sums_1.jsonl", '{"acc": 1}\n{"acc": 0}\n')
    assert tools.judge("lm-eval", "out", "mean(s.sums.acc) >= 30%").outcome == "MATCH"
    assert '"jsonl"' in tools.judge("lm-eval", "out/model/*.jsonl", "mean(s.acc) >= 30%").grounds
