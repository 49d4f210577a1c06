import pytest

FIGURES = {"points": 45, "old": 44.5, "share": 0.95, "whole": 1, "ratio": 1.3}
COLUMNS = {
    "metric": ["accuracy", "accuracy", "latency"],
    "value": [0.91, 0.95, 120],
    "points": [0.5, 45, 46],
    "ok": [1, 0, 1],
    "part": [0.2, 0.3, 0.5],
}


@pytest.mark.parametrize(
    "expect",
    [
        "d.points >= 90%",
        "90% <= d.points",
        "d.points != 45%",
        "d.points - d.old >= 5%",
        "d.points >= d.old + 5%",
        "d.old - d.points <= -5%",
        "1 - d.points <= 10%",
        "mean(r.points) >= 90%",
        "max(abs(r.points)) >= 90%",
        "rate(r.points >= 90%) >= 0.5",
        "count(r.points < 40%) == 0",
        "count(r.ok == 1) >= 90%",
        "sum(r.ok) >= 90%",
    ],
)
def test_a_number_out_of_100_does_not_pass_as_a_share(lab, expect):
    lab.add("d", FIGURES).table("r", COLUMNS)
    assert lab.outcome(expect, exact=True) == "value"


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ("d.share >= 90%", "MATCH"),
        ("d.whole == 100%", "MATCH"),
        ("d.points >= 0.9", "MATCH"),
        ("d.ratio >= 120%", "MATCH"),
        ("d.points / d.old >= 90%", "MATCH"),
        ("d.points / 100 >= 90%", "DRIFT"),
        ("d.points >= 90% * d.old", "MATCH"),
        ("d.points <= 5%", "DRIFT"),
        ("rate(r.points > 0.5) >= 50%", "MATCH"),
        ("sum(r.part) == 100%", "MATCH"),
        ("min(r.value, where=r.metric == 'accuracy') >= 90%", "MATCH"),
        ("rate(r.value >= 90%, where=r.metric == 'accuracy') == 1", "MATCH"),
    ],
)
def test_shares_and_ratios_need_no_unit(lab, expect, outcome):
    lab.add("d", FIGURES).table("r", COLUMNS)
    assert lab.outcome(expect, exact=True) == outcome


def test_the_unit_that_the_message_asks_for_settles_it(lab):
    assert "give 'points' the unit '%'" in lab.add("d", FIGURES).problem("d.points >= 90%", "value")
    lab.add("d", FIGURES, units={"points": "%", "ratio": "x"})
    assert [lab.outcome(f"d.{name} >= 90%") for name in ("points", "ratio")] == ["DRIFT", "MATCH"]


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ("max(r.errors) <= 5", "value"),
        ("count(r.errors > 5) == 0", "value"),
        ("min(r.errors) - max(r.errors) >= -2", "value"),
        ("max(r.errors) <= 5%", "DRIFT"),
        ("max(r.errors) <= 0.5", "MATCH"),
        ("max(r.errors) * 100 <= 50", "MATCH"),
        ("count(r.errors > 5%) <= 2", "MATCH"),
    ],
)
def test_per_cent_is_not_held_against_a_number_out_of_100(lab, expect, outcome):
    assert lab.table("r", {"id": [1, 2], "errors": ["45%", "3%"]}).outcome(expect) == outcome


def test_a_count_of_tests_is_no_share_of_them(lab):
    cases = '<testcase name="a"/><testcase name="b"/><testcase name="c"><failure/></testcase>'
    lab.add("t", f"<testsuite>{cases}</testsuite>", format="junit")
    assert lab.outcome("t.passed >= 90%") == "value"
    assert lab.outcome("t.passed / t.total >= 90%") == "DRIFT"
