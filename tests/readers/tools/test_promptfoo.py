import pytest

from crucible.expect.data import Lacking


def cells(column):
    empty = [False] * len(column.values) if column.empty is None else column.empty
    return [None if gap else value for value, gap in zip(column.values.tolist(), empty, strict=True)]


# For each of two providers: a pass, a failed assertion, an error of the first provider, and no assertion.
SUCCESS = [True, True, False, False, None, True, None, None]


def test_a_failed_assertion_is_a_failure_and_an_error_or_no_assertion_is_empty(tools):
    assert cells(tools.read("promptfoo", "promptfoo.json").child("success")) == SUCCESS


def test_old_layouts_without_a_failure_reason_read_the_same(tools):
    rows = tools.document("promptfoo.json")["results"]["results"]
    old = [
        {key: row[key] for key in row if key not in ("failureReason", "testCase", "testIdx")} for row in rows
    ]
    assert cells(tools.read("promptfoo", tools.write("a.json", {"results": old})).child("success")) == SUCCESS


def test_empty_rows_stay_in_the_denominator(tools):
    expect = "rate(s.success, where=s.provider == 'candidate') >= 50%"
    unasked = tools.judge("promptfoo", "promptfoo.json", expect, exact=True)
    assert unasked.outcome == "value"
    assert "1 errored, 2 had no assertion" in unasked.grounds
    as_failed = tools.judge("promptfoo", "promptfoo.json", expect, exact=True, missing=0)
    assert (as_failed.outcome, as_failed.observed) == ("DRIFT", 0.25)


def test_repeats_are_not_new_samples(tools):
    judged = tools.judge("promptfoo", "promptfoo-repeat.json", "rate(s.success) >= 10%")
    assert (judged.observed, judged.n) == (0.5, 2)


def test_an_error_or_a_cached_reply_is_not_a_fast_one(tools):
    report = tools.document("promptfoo.json")
    report["results"]["results"][0]["response"]["cached"] = True
    latency = tools.read("promptfoo", tools.write("a.json", report)).child("latency")
    assert (latency.unit, latency.empty.nonzero()[0].tolist()) == ("ms", [0, 4])


def test_a_named_metric_is_a_column(tools):
    assert cells(tools.read("promptfoo", "promptfoo.json").child("greeting"))[:5] == [1, 1, 0, 0, None]


def test_part_of_a_run_is_not_shown_as_whole(tools):
    judged = tools.judge("promptfoo", "promptfoo-first.json", "rate(s.success) >= 90%", exact=True)
    assert "only 1 of the 2 tests ran" in judged.grounds
    report = tools.document("promptfoo.json")
    del report["results"]["results"][2:]
    with pytest.raises(Lacking, match="holds 2 results and counts 8"):
        tools.read("promptfoo", tools.write("a.json", report))


def test_a_rerun_in_another_file_is_not_pooled(tools):
    with pytest.raises(Lacking, match="hold the same test"):
        tools.read("promptfoo", "promptfoo-first.json", "promptfoo-repeat.json")


def test_one_provider_of_several_gets_the_interval_that_it_would_alone(tools):
    expect = "rate(s.success, where=s.provider == 'echo') >= 1%"
    among = tools.judge("promptfoo", "promptfoo.json", expect, missing=0)
    rows = tools.document("promptfoo.json")["results"]["results"][1::2]
    alone = tools.judge("promptfoo", tools.write("a.json", {"results": rows}), expect, missing=0)
    assert (among.n, among.low, among.high) == (4, alone.low, alone.high)
