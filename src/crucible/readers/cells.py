"""Cells of text to a column. Every cell has its say: one that is no number makes the column text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from crucible.base.numbers import MAX_DIGITS, parse_decimal
from crucible.expect.data import Column, Table
from crucible.readers.columns import Place, column_of, odd_cell
from crucible.readers.json_numbers import scalars_in

_BATCH = 8192
_EMPTY = frozenset(("", "nan", "NaN", "NAN", "-nan", "null", "Null", "NULL"))
_WORDS: dict[str, Any] = {"true": True, "false": False}
_WORDS |= {sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")}
_WHOLE = re.compile(r"[-+]?(?:0|[1-9][0-9]*)")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# Digit groups are taken out only where they cannot be anything else.
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}([,. '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([.,])[0-9]+)?"
)
_THOUSAND = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WIDE_AND_TYPESET = str.maketrans("０１２３４５６７８９．－＋−", "0123456789.-+-")


_COMMA = ", and a ',' marks decimals only where ';' separates"


class NoNumber(Exception):
    pass


def tidy(cell: str) -> str:
    """Without the spaces around it, and with accents in the one form in which claims hold them."""
    return unicodedata.normalize("NFC", cell.strip())


def number_in(cell: str, decimal_comma: bool = False) -> int | float | Decimal | None:
    """None for an empty cell. Raises NoNumber, also for 007, which is an id."""
    text = cell.strip().translate(_WIDE_AND_TYPESET)
    if text in _EMPTY or text == "NA":
        return None
    if (word := _WORDS.get(text.lower())) is not None:
        return word  # type: ignore[no-any-return]
    if len(text) > MAX_DIGITS:
        raise NoNumber
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[2] or grouped[1] not in ".," or text.count(grouped[1]) > 1):
        if grouped[1] == "." and not decimal_comma:
            raise NoNumber
        text = text.replace(grouped[1], "")
    if decimal_comma:
        text = text.replace(",", ".")
    if _WHOLE.fullmatch(text):
        return int(text)
    try:
        if _DECIMAL.fullmatch(text):
            return parse_decimal(text)
    except ValueError:
        pass
    raise NoNumber


def column_from(
    read: Callable[[], Sequence[str]], place: Place, table: Table | None, decimal_comma: bool = False
) -> Column:
    """`read` gives the cells, and is called again where they are wanted as written."""
    cells = read()
    numbers, unit = cells, ""
    if next(filter(None, cells), "").rstrip().endswith("%") and all(
        text.endswith("%") or text in _EMPTY for text in map(str.strip, cells)
    ):
        numbers, unit = [cell.strip().removesuffix("%") for cell in cells], "%"
    numbers = _ungrouped(numbers, "." if decimal_comma else ",")
    values: list[Any] = []
    for start in range(0, len(cells), _BATCH):
        batch = numbers[start : start + _BATCH]
        try:
            values += _plain_numbers(batch, decimal_comma)
        except ValueError:
            known: dict[str, Any] = dict.fromkeys(batch)
            for cell in known:
                try:
                    known[cell] = number_in(cell, decimal_comma)
                except NoNumber:
                    comma = "," in cell and _DECIMAL.fullmatch(cell.strip().replace(",", "."))
                    return text_column(
                        cells, start + batch.index(cell), place, table, _COMMA if comma else ""
                    )
            values += map(known.__getitem__, batch)
    if decimal_comma and (row := doubtful_point(numbers)) is not None:
        doubt = ", and where ';' separates, its '.' may mark thousands or decimals; write decimals with ','"
        return text_column(cells, row, place, table, doubt)
    column = column_of(values, place, table=table, unit=unit)
    column.written = lambda: text_column(read(), 0, place, table)
    return column


def _ungrouped(cells: Sequence[str], mark: str) -> Sequence[str]:
    """1,200 is a whole number where a cell such as 1,500,000 or 1,200.5 shows what the mark means."""
    if mark not in "".join(cells):
        return cells
    groups = []
    for cell in cells:
        grouped = _GROUPED.fullmatch(cell.strip())
        if mark in cell and not (grouped and grouped[1] == mark):
            return cells
        groups.append(mark in cell and grouped and (grouped[2] or cell.count(mark) > 1))
    return [cell.replace(mark, "") for cell in cells] if any(groups) else cells


def _plain_numbers(batch: Sequence[str], decimal_comma: bool) -> list[Any]:
    """The quick way, for numbers that JSON would spell so too. Raises ValueError for all else."""
    text = "\n".join(batch)
    data = (text.replace(",", ".") if decimal_comma else text).encode()
    if data.translate(None, b"0123456789.eE+-\n"):
        raise ValueError
    listed = b"[%b]" % data.replace(b"\n", b",")
    if not all(batch):
        listed = listed.replace(b",,", b",null,").replace(b",,", b",null,")
        listed = listed.replace(b"[,", b"[null,").replace(b",]", b",null]")
    values = scalars_in(listed)
    if len(values) != len(batch):
        raise ValueError
    return values


def doubtful_point(cells: Sequence[str]) -> int | None:
    """The first row such as 1.234, unless other cells show that this column's points are decimal."""
    text = "".join(cells)
    if "." not in text:
        return None
    doubtful = next((row for row, cell in enumerate(cells) if _THOUSAND.fullmatch(cell.strip())), None)
    if doubtful is None or "," in text:
        return doubtful
    decimal = any(cell.count(".") == 1 and not _THOUSAND.fullmatch(cell.strip()) for cell in cells)
    return None if decimal else doubtful


def text_column(cells: Sequence[str], odd: int, place: Place, table: Table | None, why: str = "") -> Column:
    import numpy as np

    texts = list(map(str.strip, cells))
    if not all(map(str.isascii, texts)):
        texts = list(map(tidy, texts))
    empty = (
        None if _EMPTY.isdisjoint(texts) else np.fromiter(map(_EMPTY.__contains__, texts), bool, len(texts))
    )
    where = odd_cell(place(odd), texts[odd]) + why if texts else ""
    return Column(np.fromiter(texts, object, len(texts)), empty=empty, table=table, odd=where)
