import math

import pytest
from pytest import approx

pytestmark = pytest.mark.parametrize("file", ["k6-export.json", "k6-handle-summary.json"])


def values_of(report, metric):
    return report["metrics"][metric].get("values", report["metrics"][metric])


@pytest.mark.parametrize(
    ("expect", "outcome", "observed"),
    [
        ("s.http_req_failed.rate < 1%", "DRIFT", 0.1),
        ("s.checks.rate >= 95%", "MATCH", 0.95),
        ("s['status is 200'].rate >= 95%", "DRIFT", 0.9),
        ("s['::body::says ok'].fails == 0", "MATCH", 0),
        ("s.http_reqs.count == 20", "MATCH", 20),
    ],
)
def test_passes_are_read_the_right_way_round(tools, file, expect, outcome, observed):
    judged = tools.judge("k6", file, expect)
    assert (judged.outcome, judged.observed) == (outcome, observed)


def test_threshold_flags_are_not_offered(tools, file):
    assert tools.judge("k6", file, "s.http_req_failed.thresholds['rate<0.01'] == 1").outcome == "measurement"
    assert "thresholds" not in tools.read("k6", file).child("http_req_duration").names()


def test_durations_are_milliseconds_and_say_that_they_include_failures(tools, file):
    written = values_of(tools.document(file), "http_req_duration")["p(95)"]
    judged = tools.judge("k6", file, "s.http_req_duration['p(95)'] < 1 s")
    assert (judged.outcome, judged.observed) == ("MATCH", approx(written / 1000))
    assert "no interval; includes 2 failed requests" in judged.grounds


def test_counters_have_a_size_or_a_rate(tools, file):
    claims = ["s.data_received.count > 2 kB", "s.data_received.rate > 1 kB/s", "s.http_reqs.rate > 1 ops/s"]
    judged = tools.judge_all({"s": {"file": tools.place(file), "format": "k6"}}, claims)
    assert [each.outcome for each in judged] == ["MATCH"] * 3


def test_a_trend_of_ones_own_is_a_time_only_where_the_file_says_so(tools, file):
    assert tools.judge("k6", file, "s.queue_wait.max < 6 ms").outcome == (
        "value" if "export" in file else "MATCH"
    )
    assert tools.judge("k6", file, "s.items.max < 20").outcome == "MATCH"


@pytest.mark.parametrize("expect", ["s.never.rate < 1%", "s['http_req_duration{name:absent}'].max < 1 s"])
def test_the_zeros_of_a_metric_that_nothing_fed_are_no_measurement(tools, file, expect):
    assert tools.judge("k6", file, expect).outcome == "measurement"


def test_a_trend_that_really_is_zero_is_measured(tools, file):
    assert tools.judge("k6", file, "s.http_req_tls_handshaking.max < 1 ms").outcome == "MATCH"


def test_one_nan_harms_only_its_own_figure(tools, file):
    report = tools.document(file)
    values_of(report, "http_req_duration")["avg"] = math.nan
    name = tools.write("a.json", report)
    assert tools.judge("k6", name, "s.http_req_duration.avg < 1 s").outcome == "value"
    assert tools.judge("k6", name, "s.http_req_duration.max < 1 s").outcome == "MATCH"
