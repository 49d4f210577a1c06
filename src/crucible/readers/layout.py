"""Which rows of a sheet are not data: the title above the header, and the totals below the last row."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from crucible.base.numbers import exact
from crucible.readers.cells import NoNumber, number_in

Row = Sequence[str]

SAMPLE_ROWS = 50
"""How many rows are looked at to find the header."""

_SURE_LABEL = re.compile(r"((grand|sub)[ -]?)?totals?|average|gesamt(summe)?|summe", re.IGNORECASE)
# These are also common names of benchmarks.
_POSSIBLE_LABEL = re.compile(r"sum|mean|avg|overall|all|total\b.*", re.IGNORECASE)


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def is_empty(cell: str) -> bool:
    try:
        return number_in(cell) is None
    except NoNumber:
        return False


def is_number(cell: str) -> bool:
    try:
        return number_in(cell, decimal_comma=True) is not None
    except NoNumber:
        return False


def header_index(rows: Sequence[Row]) -> int | None:
    """Where the header stands among the first rows; None if they are all empty."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    for position, index in enumerate(used[:-1]):
        row, below = rows[index], [rows[later] for later in used[position + 1 :]]
        typical = sorted(map(filled, below))[len(below) // 2]
        set_apart = used[position + 1] > index + 1
        comment = row[0].startswith("#") and (len(row) != len(below[0]) or _heads_numbers(below))
        narrow = filled(row) < typical and (filled(row) == 1 or _gap_follows(used, position))
        # An unnamed first column is an index, as pandas writes it.
        indexed = len(row) == 2 and not row[0].strip()
        over_one_column = set_apart and typical == 1 and _starts_numbers(below)
        if not (comment or (narrow and not indexed) or over_one_column):
            break
    else:
        index = used[-1] if used else 0
    if not used:
        return None
    if _titles_groups(rows[index], rows[index + 1 :]):
        return index + 1
    # A row with a number is no header below a title: rather, the first row was too short.
    is_data = any(map(is_number, rows[index])) or _has_table(rows[:index], rows[index])
    return used[0] if is_data else index


def _has_table(above: Sequence[Row], header: Row) -> bool:
    """Whether what looks like notes is an earlier table, written before more columns were added."""
    names = {cell.strip() for cell in header} - {""}
    return any(
        len(names.intersection(map(str.strip, row))) > 1 and any(map(is_number, below))
        for row, below in pairwise(above)
    )


def _titles_groups(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has a title for each group of columns, and the next one names them all."""
    if (
        not below
        or all(cell.strip() for cell in row[1:])
        or not len(row) <= filled(below[0]) == len(below[0])
    ):
        return False
    return _heads_numbers(below)


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first row is all words, and a column of numbers starts below it."""
    words = not any(is_number(cell) or is_empty(cell) for cell in rows[0])
    return words and bool(_numeric_columns(rows[1:], len(rows[0])))


def looks_like_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has words over columns of numbers, and nothing that could be data elsewhere."""
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return False
    numeric = _numeric_columns(rows[1:], len(rows[0]))
    words = {index: cell.strip() for index, cell in enumerate(rows[0]) if not is_empty(cell)}
    elsewhere = (word for index, word in words.items() if index not in numeric)
    return bool(numeric & words.keys()) and all(
        word[0] in "-–([" or word.lower() in ("unit", "units") for word in elsewhere
    )


def _numeric_columns(rows: Sequence[Row], width: int) -> set[int]:
    columns = (
        [row[index] for row in rows if index < len(row) and row[index].strip()] for index in range(width)
    )
    return {index for index, cells in enumerate(columns) if cells and all(map(is_number, cells))}


def _gap_follows(used: Sequence[int], position: int) -> bool:
    """Whether the row is in a short first block that an empty row sets apart from the rest."""
    return any(used[later + 1] > used[later] + 1 for later in range(position, min(len(used) - 2, 10)))


def _starts_numbers(rows: Sequence[Row]) -> bool:
    first, *rest = ("".join(row) for row in rows)
    return bool(rest) and first.strip().isidentifier() and not is_number(first) and all(map(is_number, rest))


def label_of(row: Row) -> str:
    """The word that would mark the row as totals, or nothing."""
    label = next((cell.strip() for cell in row if cell.strip()), "").rstrip(": ")
    return label if _SURE_LABEL.fullmatch(label) or _POSSIBLE_LABEL.fullmatch(label) else ""


def is_sure_label(label: str) -> bool:
    return bool(_SURE_LABEL.fullmatch(label))


def sums_up(cell: str, above: Sequence[str], decimal_comma: bool) -> bool:
    """Whether the cell is the sum or the mean of those above it, to the digits that it shows."""
    try:
        shown = number_in(cell.strip().removesuffix("%"), decimal_comma)
        numbers = [number_in(other.strip().removesuffix("%"), decimal_comma) for other in above]
    except NoNumber:
        return False
    values = [exact(number + 0) for number in numbers if number is not None]
    target = None if shown is None else exact(shown + 0)
    if target is None or not values or None in values:
        return False
    total = sum(filter(None, values), Fraction())
    places = 0 if isinstance(shown, int) else Decimal(str(shown)).as_tuple().exponent
    slack = max(Fraction(10) ** int(places) / 2, abs(target) / 10**12)
    return abs(total - target) <= slack or abs(total / len(values) - target) <= slack
