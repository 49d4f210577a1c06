import subprocess
import sys
from fractions import Fraction

import pytest
from reading import at, cells, lacking

from crucible.readers.values import table_of


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("json", '{"a": 0.1, "ok": true, "v": [1, 2.5], "rows": [{"x": 1}, {"x": 2}]}'),
        ("json", '{"a": 1e-1, "ok": true, "v": [1, 2.5], "rows": [{"x": 1}, {"x": 2}]}'.encode("utf-16")),
        ("toml", "a = 0.1\nok = true\nv = [1, 2.5]\n[[rows]]\nx = 1\n[[rows]]\nx = 2\n"),
        ("yaml", "a: 1e-1\nok: true\nv: [1, 2.5]\nrows:\n- x: 1\n- x: 2\n"),
    ],
)
def test_documents_offer_figures_columns_tables_and_items(read, format, text):
    document = read(format, text)
    assert (at(document, "a").value, at(document, "ok").value) == (Fraction(1, 10), 1)
    assert (cells(document, "v"), at(document, "v", -1).value) == ([1, 2.5], 2.5)
    assert (cells(document, "rows", "x"), at(document, "rows", 1, "x").value) == ([1, 2], 2)
    assert "is a list of 2" in lacking(lambda: at(document, "v", 2))


def test_a_nan_harms_only_its_own_field(read):
    document = read("json", '{"bad": NaN, "none": null, "good": 1, "v": [1, NaN]}')
    assert [at(document, key).value for key in ("bad", "none", "good")] == [None, None, 1]
    assert cells(document, "v") == [1, None]


def test_a_repeated_key_is_refused(read):
    assert "'a' appears twice" in lacking(lambda: read("json", '{"a": 1, "a": 2}'))


def test_lists_are_joined_and_objects_become_rows(read):
    assert cells(read("json", "[1]", "[]", "[2]")) == [1, 2]
    assert cells(read("json", '[{"x": 1}]', '[{"x": 2}]'), "x") == [1, 2]
    assert read("json", '{"x": 1}', '{"x": 2}').child("x").values.tolist() == [1, 2]
    assert "ambiguous" in lacking(lambda: read("json", "[1]", '[{"x": 2}]'))


def test_a_row_of_another_shape_is_refused(read):
    assert "a[1] is not an object" in lacking(lambda: read("json", '[{"x": 1}, 2]').child("x"))


def test_json_lines_in_a_json_file_are_named(read):
    assert 'format = "jsonl"' in lacking(lambda: read("json", '{"a": 1}\n{"a": 2}\n'))


def test_a_table_in_memory_has_units_and_empty_cells():
    table = table_of({"t": [1.5, None]}, {"t": "ms"})
    assert (cells(table, "t"), table.child("t").unit, table.rows()) == ([1.5, None], "ms", 2)


def test_documents_and_reports_load_no_numpy(tmp_path):
    (tmp_path / "json").write_text('{"v": [1, 2]}')
    (tmp_path / "junit").write_text("<testsuite><testcase/></testsuite>")
    (tmp_path / "lcov").write_text("SF:a\nDA:1,1\nend_of_record\n")
    script = """
import sys
from crucible.readers import File, Options, reader_for
read = lambda format: reader_for(format)([File(format, format)], Options())
print(read("json").child("v").child(1).value)
print(read("junit").child("total").value, read("lcov").child("lines").value)
print({"numpy", "polars"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
        == b"2 1 1 set()".split()
    )
