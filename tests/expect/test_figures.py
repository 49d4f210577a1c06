import pytest

DOCUMENT = """{"a": 0.1, "b": 0.2, "zero": 0, "big": 9007199254740993, "t": 1500, "cover": 85, "null": null,
"ok": true, "status": "ok", "same": "ok", "quoted": "0.9", "list": [3, 1, 2], "none": [], "flags": [0, 1, 1],
"wait": {"p50": 20, "n": 7}, "rows": [{"x": 1}, {"x": 4}], "pred": [1, 2, 3], "label": [1, 2, 4]}"""


@pytest.fixture
def document(lab):
    return lab.add("d", DOCUMENT, units={"t": "ms", "cover": "%", "wait": "ms", "wait.n": "x"})


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ("d.a + d.b == 0.3", "MATCH"),
        ("d.a / 3 * 3 == d.a", "MATCH"),
        ("abs(d.a - d.b) <= 0.1", "MATCH"),
        ("d.big == 9007199254740992", "DRIFT"),
        ("d.big - 9007199254740992 == 1", "MATCH"),
        ("d.t == 1.5 s", "MATCH"),
        ("d.t > 0", "MATCH"),
        ("d.t < 2000", "value"),
        ("d.a < 1 s", "value"),
        ("d.t > d.a", "value"),
        ("d.t / 1 s == 1.5", "MATCH"),
        ("d.list[0] / d.t == 2 ops/s", "MATCH"),
        ("d.cover >= 90%", "DRIFT"),
        ("d.wait.p50 < 21 ms", "MATCH"),
        ("d.wait.n == 7", "MATCH"),
        ("d.a / d.zero > 1", "value"),
        ("d.null < 1", "value"),
        ("d.ok == true", "MATCH"),
        ("d.ok == false", "DRIFT"),
        ("d.status == 'ok'", "MATCH"),
        ("'ok' != d.status", "DRIFT"),
        ("d.status == d.same", "MATCH"),
        ("d.status == d.quoted", "DRIFT"),
        ("d.ok != 'false'", "value"),
        ("d.status != 1", "value"),
        ("d.quoted > 0.5", "value"),
        ("d.list[-1] == 2", "MATCH"),
        ("d.list[3] == 2", "measurement"),
        ("d.list < 5", "value"),
        ("d.wait < 5 s", "measurement"),
        ("max(d.list) == 3", "MATCH"),
        ("sum(d.rows.x) == 5", "MATCH"),
        ("count(d.rows) == 2", "MATCH"),
        ("count(d.none) == 0", "MATCH"),
        ("max(d.none) < 5", "measurement"),
        ("count(d.flags) == 3", "value"),
        ("count(d.a) <= 1", "value"),
        ("count(d.wait) <= 5", "measurement"),
        ("count(d.pred == d.label) == 2", "MATCH"),
        ("count(d.list > d.a * 15) == 2", "MATCH"),
        ("count(d.pred == d.rows.x) == 1", "value"),
        ("mean(d.a) < 1", "samples"),
    ],
)
def test_fields(document, expect, outcome):
    assert document.outcome(expect) == outcome


def test_a_wrong_name_lists_the_nearest(document):
    assert "'cover'" in document.problem("d.covr > 1", "measurement")


def test_a_single_figure_is_shown_as_having_no_interval(document):
    assert "no interval" in document.verdict("d.a < 1").grounds


def test_a_lone_number_takes_the_only_unit(lab):
    assert lab.add("d", 250, units={"value": "ms"}).outcome("d == 0.25 s") == "MATCH"


def test_a_misspelt_name_in_units_does_not_leave_a_percentage_bare(lab):
    lab.add("d", {"cover": 85}, units={"covr": "%"})
    assert "'covr'" in lab.problem("d.cover >= 90%", "value")
