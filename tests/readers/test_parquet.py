import io
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import polars as pl
from reading import cells, lacking


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def test_every_type_keeps_its_value(read):
    columns = {
        "narrow": (pl.Series([0.1, float("nan")], dtype=pl.Float32), [0.1, None]),
        "whole": (pl.Series([2**53 + 1, None]), [2**53 + 1, None]),
        "unsigned": (pl.Series([2**64 - 1, 1], dtype=pl.UInt64), [2**64 - 1, 1]),
        "decimal": (
            pl.Series([Decimal("0.10000000000000000001"), None]),
            [Fraction(10**19 + 1, 10**20), None],
        ),
        "*": (pl.Series([True, None]), [True, None]),
        "kind": (pl.Series(["007", "7"], dtype=pl.Categorical), ["007", "7"]),
        "day": (pl.Series([date(2024, 1, 2), None]), ["2024-01-02", None]),
        "took": (pl.Series([timedelta(milliseconds=2), None]), [2000, None]),
    }
    frame = pl.DataFrame({name: series for name, (series, _) in columns.items()} | {"m": [{"acc": 1}, None]})
    table = read("parquet", parquet(frame))
    assert {name: cells(table, name) for name in columns} == {
        name: want for name, (_, want) in columns.items()
    }
    assert (table.rows(), table.child("took").unit, cells(table, "m", "acc")) == (2, "us", [1, None])


def test_files_are_joined(read):
    assert cells(read("parquet", *(parquet(pl.DataFrame({"v": [v]})) for v in (1, 2.5))), "v") == [1, 2.5]


def test_a_damaged_or_other_file_is_refused(read):
    assert "damaged" in lacking(lambda: read("parquet", parquet(pl.DataFrame({"v": [1]}))[:-9]))
    assert 'format = "json"' in lacking(lambda: read("parquet", '{"v": 1}'))
