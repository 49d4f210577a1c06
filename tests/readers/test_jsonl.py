import json
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import Reading, at, cells, lacking

from crucible.base.numbers import exact
from crucible.readers import json_shares

ROWS = [{"ok": True, "ms": 1.5}, {"ms": 2, "ok": False}]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


MANY = lines({"id": i, "v": i % 7} for i in range(20_000))


@pytest.mark.parametrize(
    "saved",
    [
        lines(ROWS),
        "\ufeff" + lines(ROWS).replace("\n", "\r\n\r\n"),
        lines(ROWS).rstrip().encode("utf-16"),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
    ids=["clean", "BOM and blank lines", "UTF-16", "indented"],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, saved):
    table = read("jsonl", saved)
    assert (cells(table, "ok"), cells(table, "ms"), table.rows()) == ([True, False], [1.5, 2], 2)


def test_null_nan_and_absent_fields_are_empty_cells(read):
    table = read(
        "jsonl", lines([{"v": 1}, {"v": None}, {"v": math.nan, "t": "NaN \ud83d"}, {}, {"w": -math.inf}])
    )
    assert cells(table, "v") == [1, None, None, None, None]
    assert cells(table, "t")[2] == "NaN \ud83d"
    assert cells(table, "w")[4] == -math.inf
    assert table.names() == ["v", "t", "w"]


def test_nested_fields_are_columns_of_the_same_table(read):
    table = read("jsonl", lines([{"m": {"acc": 1, "m": [5, 6]}, "acc": 9}, {"m": None}, {"m": {"acc": 0.5}}]))
    assert cells(table, "m", "acc") == [1, None, 0.5]
    assert cells(table, "m", "m", 1) == [6, None, None]
    assert at(table, "m", "acc").table is table
    assert "Did you mean 'acc'" in lacking(lambda: at(table, "m", "acx"))


@pytest.mark.parametrize("key", ["a b", 'quo"te', "é", "back\\slash", "", "NaN", "f0"])
def test_any_key_names_a_column(read, key):
    assert cells(read("jsonl", lines([{key: 1}, {key: 2, "other": 3}])), key) == [1, 2]


def test_what_comes_far_down_is_neither_dropped_nor_rounded(read):
    assert read("jsonl", MANY + '\n{"v": "n/a"}').child("v").odd == "a, line 20002 holds 'n/a'"
    assert cells(read("jsonl", MANY + '{"v": 0.5}'), "v")[-1] == 0.5
    assert cells(read("jsonl", MANY + '{"late": true}'), "late")[-2:] == [None, True]
    exactly = read("jsonl", MANY + f'{{"v": 1.00000000000000000001, "id": {2**53 + 1}}}')
    assert cells(exactly, "v")[-1] == Fraction("1.00000000000000000001")
    assert cells(exactly, "id")[-1] == 2**53 + 1


@pytest.mark.parametrize(
    "last", ['{"id": 1, "v"', '{"id": 1, "v": 1\n{"v": 2}\n', "7\n", "Killed\n", '{"v": NaN1}']
)
def test_a_broken_line_is_refused_with_its_number(read, last):
    assert lacking(read("jsonl", MANY + last).rows).startswith("value: a, line 20001 is")


def test_a_repeated_key_harms_that_column_alone(read):
    table = read("jsonl", MANY + '{"id": 1, "v": 0, "v": 1}')
    assert "line 20001 has the key 'v' twice" in lacking(lambda: table.child("v"))
    assert len(cells(table, "id")) == 20_001


@pytest.mark.parametrize(("value", "text"), [(True, "true"), (7, "7"), (0.5, "0.5"), ("é\n", "é\n")])
def test_a_late_cell_of_another_kind_leaves_the_earlier_ones_as_they_were(read, value, text):
    table = read("jsonl", lines([{"v": value}] * 20_000 + [{"v": "x"}, {}]))
    assert cells(table, "v") == [text] * 20_000 + ["x", None]


def test_labels_that_turn_up_late_are_all_kept(read):
    rows = [{"k": f"label {i // 150 % 300}", "v": i, "note": "x" * 60} for i in range(50_000)]
    table = read("jsonl", lines(rows) + '{"k": "a", "j": "a", "j": "b"}')
    table.prepare(["k", "v", "j"])
    assert cells(table, "k") == [row["k"] for row in rows] + ["a"]
    assert cells(table, "v") == [*range(50_000), None]
    assert "twice" in lacking(lambda: table.child("j"))


def test_deep_nesting_is_refused(read):
    assert "line 2" in lacking(read("jsonl", '{"v": 1}\n{"v": ' + "[" * 200_000 + "]" * 200_000 + "}").rows)


def test_lines_of_numbers_are_a_column(read):
    assert cells(read("jsonl", "1\n2.5\n", "3\n")) == [1, 2.5, 3]


def test_other_formats_are_named(read):
    assert 'format = "json"' in lacking(lambda: read("jsonl", json.dumps(ROWS)))
    assert 'format = "junit"' in lacking(lambda: read("jsonl", "<testsuite></testsuite>"))


def test_a_field_that_one_file_lacks_is_reported(read):
    table = read("jsonl", lines([{"a": 1, "m": {"x": 1}}]), lines([{"m": {"x": 2}}]), "")
    assert cells(table, "m", "x") == [1, 2]
    assert "a has 'a' and b does not" in lacking(lambda: table.child("a"))


def test_shares_give_what_one_piece_does(read, monkeypatch, tmp_path):
    monkeypatch.setattr(json_shares, "SHARE_BYTES", 1000)
    monkeypatch.setattr(json_shares.os, "sched_getaffinity", lambda _: range(3), raising=False)
    (tmp_path / "msgspec.py").write_text("open('loaded', 'w')")
    monkeypatch.chdir(tmp_path)
    done_here = []
    cuts = json_shares.Share.cuts
    monkeypatch.setattr(json_shares.Share, "cuts", lambda share: done_here.append(share) or cuts(share))
    assert cells(read("jsonl", "\ufeff" + MANY), "id") == list(range(20_000))
    assert len(done_here) == 1
    assert not (tmp_path / "loaded").exists()
    assert "line 20001" in lacking(read("jsonl", MANY + '{"id"').rows)


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_infinity=False)


@given(st.lists(st.tuples(scalars, st.text()), min_size=1, max_size=8), st.booleans())
def test_every_value_is_read_as_written(tmp_path_factory, rows, escaped):
    text = "\n".join(json.dumps({"t": t, "v": v}, ensure_ascii=escaped) for v, t in rows)
    table = Reading(tmp_path_factory.mktemp("t"))("jsonl", text)
    assert cells(table, "t") == [t for _, t in rows]
    values = [v for v, _ in rows]
    if bool in map(type, values) and not set(values) <= {None, 0, 1}:
        assert table.child("v").odd.endswith(("'true'", "'false'"))
    else:
        assert [v and exact(v + 0) for v in cells(table, "v")] == [v and exact(v + 0) for v in values]


def test_a_nested_key_that_is_not_utf8_is_reported(read):
    table = read("jsonl", b'{"a": {"caf\xe9": 1, "it\'s\\"": 2}}\n')
    assert "not UTF-8" in lacking(lambda: table.child("a").child("it's\""))
