import csv
import io
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import Reading, cells, lacking

from crucible.base.numbers import exact
from crucible.expect.data import Lacking
from crucible.readers import delimited, plain_csv

CLEAN = "name,ok,ms\nalpha,true,10.5\nbeta,false,20\ncafé,true,-3.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "no final line break": CLEAN.rstrip(),
    "decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Results\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "title with a comma": "Results, March\n\n" + SEMICOLONS,
    "metadata": "Host,ci\nRuns,3\n\n" + CLEAN,
    "comment": "# made by a, b, c and d\n" + CLEAN,
    "titles of groups": "Case,Outcome,\n" + CLEAN,
    "totals": CLEAN + "Total,,27.25\n",
    "totals and a rounded mean": CLEAN + "\nSum,2,27.25\nMean,0.67,9.08\n",
    "empty rows": CLEAN.replace("beta", "\n,,\n  \nbeta") + ",,\n\n",
    "header again": CLEAN.replace("beta", "name,ok,ms\nbeta"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "upper case and a typeset minus": CLEAN.replace("true", "TRUE")
    .replace("false", "False")
    .replace("-", "−"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, saved):
    table = read("csv", saved)
    assert table.rows() == 3
    assert cells(table, "name") == ["alpha", "beta", "café"]
    assert cells(table, "ok") == [True, False, True]
    assert cells(table, "ms") == [10.5, 20, -3.25]


def long_file(last):
    return "id,v\n\n" + "".join(f"{i},{i % 7}\n" for i in range(30_000)) + last


def test_an_odd_cell_far_down_is_reported_with_its_line(read):
    assert read("csv", long_file("7,timeout\n")).child("v").odd == "a, line 30003 holds 'timeout'"


def test_a_decimal_far_down_is_not_rounded(read):
    assert cells(read("csv", long_file("7,0.5\n")), "v")[-1] == 0.5


def test_lines_are_counted_past_cells_with_line_breaks(read):
    table = read("csv", long_file('"two\nlines",1\n7,x\n'))
    assert table.child("v").odd == "a, line 30005 holds 'x'"


@pytest.mark.parametrize("last", ["7\n", "7,1,2\n", "7", "7\n8,1,2\n"])
def test_a_row_of_another_width_is_refused(read, last):
    assert lacking(read("csv", long_file(last)).rows).startswith("value: a, line 30003 has")


def test_a_short_header_is_not_taken_for_a_title(read):
    assert "line 2 has 3 fields" in lacking(read("csv", "a,b\nx,y,z\nu,v,w\n").rows)
    assert "line 2 has 2 fields" in lacking(read("csv", "ms\n1,5\n2,5\n3,5\n").rows)


def test_an_open_quote_is_refused_where_it_starts(read):
    assert "line 3: a quoted cell" in lacking(read("csv", 'a,b\n1,2\n3,"x\n4,y\n').rows)


def test_tab_separated_text_may_hold_bare_quotes(read):
    assert cells(read("tsv", 'a\tb\n1\t"Hi," she said\n2\t"x\n'), "b") == ['"Hi," she said', '"x']


def test_big_integers_and_long_decimals_stay_exact(read):
    table = read("csv", f"a,b,c\n{2**53 + 1},0.10000000000000000001,{10**30}\n0.5,0.1,1\n")
    assert cells(table, "a") == [2**53 + 1, Fraction(1, 2)]
    assert cells(table, "b") == [Fraction("0.10000000000000000001"), Fraction(1, 10)]
    assert cells(table, "c") == [10**30, 1]


def test_ids_and_versions_keep_their_spelling(read):
    table = read("csv", "id,python\n7,3.1\n007,3.10\n")
    assert cells(table, "id") == ["7", "007"]
    assert cells(table.child("python").written()) == table.written("python") == ["3.1", "3.10"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('k,v\na,"1,200"\nb,"1,500,000"\n', [1200, 1500000]),
        ('k,v\na,"1,200"\nb,7\n', ["1,200", "7"]),
        ("k;v\na;1.200\nb;1.234,5\n", [1200, 1234.5]),
        ("k;v\na;1.200\nb;7\n", ["1.200", "7"]),
        ("k;v\na;1.200\nb;0.125\n", [1.2, 0.125]),
        ("k;v\na;1,200\nb;1 200\n", [1.2, 1200]),
        ("k,v\na,1_000\nb,0x10\n", ["1_000", "0x10"]),
        ("k,v\na,NA\nb,NaN\nc,\nd,+.5\n", [None, None, None, 0.5]),
        ("k,v\na,NA\nb,EU\n", ["NA", "EU"]),
    ],
)
def test_a_cell_is_a_number_only_where_that_is_certain(read, text, expected):
    assert cells(read("csv", text), "v") == expected


def test_percent_signs_are_the_unit(read):
    column = read("csv", "k,v\na,85%\nb,12.5 %\n").child("v")
    assert (cells(column), column.unit) == ([85, 12.5], "%")


def test_a_blank_line_inside_one_column_is_an_empty_cell(read):
    assert cells(read("csv", "v\n1\n\n3\n\n\n"), "v") == [1, None, 3]


def test_a_repeated_column_name_harms_that_column_alone(read):
    table = read("csv", "a,a,b\n1,2,3\n")
    assert "several columns named 'a'" in lacking(lambda: table.child("a"))
    assert cells(table, "b") == [3]


def test_a_benchmark_called_sum_is_a_row(read):
    assert read("csv", "op,n,ms\nmin,10,1\nmax,10,2\nsum,10,7\n").rows() == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "Total,,99\n", "line 5 is labelled 'Total'"),
        (CLEAN + ",,\nSource: CI,,\n", "line 6 stands apart"),
        (CLEAN.replace("ms\n", "ms\n,,(ms)\n"), "line 2 holds words"),
        ("Results,,\nname,2023,2024\na,1,2\n", "may be a title"),
        ("1,2\n3,4\n", "Add a header"),
        ("name,t\na,900\n\nname,t,u\nb,3,1\nc,4,1\nd,4,1\n", "line 4 has 3 fields"),
        ("", "a is empty"),
        (CLEAN.encode("cp1252"), "line 4: the text is not UTF-8"),
        ('{"a": 1, "b": 2}', 'format = "json"'),
    ],
)
def test_an_ambiguous_file_gets_the_cause(read, text, cause):
    assert cause in lacking(lambda: read("csv", text).rows())


def test_files_are_joined_by_column_name(read):
    table = read("csv", "a,b,c\n1,7,1\n", "b,a\nx,2.5\n", "a,b\n")
    assert (table.rows(), cells(table, "a"), cells(table, "b")) == (2, [1, 2.5], ["7", "x"])
    assert table.child("a").table is table
    assert table.child("b").odd == "b, line 2 holds 'x'"
    assert "a has 'c' and b does not" in lacking(lambda: table.child("c"))


numbers = st.one_of(
    st.integers(-(10**25), 10**25).map(str),
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.floats(allow_nan=False, allow_infinity=False).map("{:.17g}".format),
    st.decimals(-(10**6), 10**6, places=22).map(str),
)


@given(st.lists(st.tuples(st.text('x,;"\n\t é', max_size=6), numbers), min_size=1, max_size=8))
def test_every_number_is_read_as_written(tmp_path_factory, rows):
    text = io.StringIO()
    csv.writer(text).writerows([("name", "v"), *((f"k{name}k", number) for name, number in rows)])
    table = Reading(tmp_path_factory.mktemp("t"))("csv", text.getvalue())
    assert cells(table, "name") == [f"k{name}k" for name, _ in rows]
    assert list(map(exact, cells(table, "v"))) == [Fraction(Decimal(number)) for _, number in rows]


@given(st.text('ab1,;"\n\r\t #.%', max_size=40))
def test_any_text_gives_whole_columns_or_a_reason(tmp_path_factory, text):
    try:
        table = Reading(tmp_path_factory.mktemp("t"))("csv", text)
        lengths = {len(cells(table, name)) for name in table.names()}
    except Lacking as refusal:
        assert refusal.problem.startswith("a")
    else:
        assert lengths == {table.rows()}


POOLS = [
    ["1", "-20", str(2**53 + 1), "7", ""],
    ["0.5", "1e-05", "3", "0.30000000000000004", "1.2345678901234567e-05", "-0", ""],
    [
        "0.5",
        "0.10000000000000001",
        str(2**53 + 1),
        str(10**20),
        "1e400",
        "007",
        "+1",
        "1.",
        " 2",
        "NA",
        "inf",
    ],
    ["true", "FALSE", "a", "é", "Total", "k", "", " ", "5%", "1.200"],
]
plain_columns = st.sampled_from(POOLS).flatmap(
    lambda pool: st.lists(st.sampled_from(pool), min_size=4, max_size=4)
)


@given(plain_columns, plain_columns, st.sampled_from(",;"), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_large_file_reads_as_a_small_one_does(tmp_path_factory, first, second, separator, end, varied):
    text = "\ufeff" + end.join(map(separator.join, [("k", "v"), *zip(first, second, strict=True)]))
    read = Reading(tmp_path_factory.mktemp("t"))

    def outcome():
        try:
            table = read("csv", text)
            columns = [table.child(name) for name in table.names()]
            written = [column.written and cells(column.written()) for column in columns]
            return table.rows(), written, [(cells(column), column.odd, column.unit) for column in columns]
        except Lacking as refusal:
            return refusal.problem

    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_BYTES", 0)
        patch.setattr(plain_csv, "_SAMPLE", 1 if varied else 100)
        assert outcome() == small


@pytest.mark.parametrize("last", ["7\n", "7,1,2\n", "7\n8,1,2\n", "7,1\r8\n"])
def test_a_large_file_with_a_row_of_another_width_is_refused(read, monkeypatch, last):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    assert "where the header has 2" in lacking(read("csv", long_file(last).replace("\n\n", "\n")).rows)
