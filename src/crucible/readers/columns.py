"""Python values to a column, in the narrowest type that changes none of them."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from crucible.base.numbers import exact, is_number
from crucible.expect.data import Column, Lacking, Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

Place = Callable[[int], str]
"""Where a row stands, such as "runs.csv, line 7". Asked only for messages, so it may be slow."""

WHOLE_FLOATS = 2**53
"""From here on, floats skip whole numbers."""


def text_of(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def odd_cell(place: str, text: str) -> str:
    return f"{place} holds {text[:60]!r}"


def column_of(
    cells: Sequence[Any],
    place: Place,
    *,
    kinds: set[type] | None = None,
    table: Table | None = None,
    unit: str = "",
) -> Column:
    """None and NaN are empty cells. One cell of text makes the whole column text."""
    import numpy as np

    kinds = set(map(type, cells)) if kinds is None else kinds
    if kinds == {str}:
        return Column(
            np.fromiter(cells, object, len(cells)), unit=unit, table=table, odd=odd_cell(place(0), cells[0])
        )
    kinds = kinds - {type(None)}
    if bool in kinds and len(kinds) > 1 and any(is_number(c) and c == c and c not in (0, 1) for c in cells):
        # Beside other numbers, false more likely means "failed" than 0.
        texts = [None if cell is None or cell != cell else text_of(cell) for cell in cells]
        column, row = column_of(texts, place, table=table, unit=unit), list(map(type, cells)).index(bool)
        column.odd = odd_cell(place(row), text_of(cells[row]))
        return column
    if kinds <= {float, int, bool} and float in kinds:
        floats = _floats(cells, mixed=int in kinds)
        if floats is not None:
            gaps = np.isnan(floats)
            floats[gaps] = 0
            return Column(floats, unit=unit, empty=gaps if gaps.any() else None, table=table)

    boxed = np.fromiter(cells, object, len(cells))
    gaps = np.equal(boxed, None) | (boxed != boxed)  # type: ignore[call-overload, unused-ignore]
    empty = gaps if gaps.any() else None
    if kinds <= {int, bool}:
        boxed[gaps] = 0
        try:
            return Column(
                boxed.astype(bool if kinds == {bool} else np.int64), unit=unit, empty=empty, table=table
            )
        except OverflowError:
            pass
    odd = next((row for row, cell in enumerate(cells) if not _is_numeric(cell)), None)
    boxed[gaps] = 0 if odd is None else ""
    if odd is None:
        numbers = [_exact_cell(cell, row, place) for row, cell in enumerate(boxed)]
        return Column(np.array(numbers, object), unit=unit, empty=empty, table=table)
    if kinds != {str}:
        boxed = np.array([text_of(cell) for cell in boxed], object)
    return Column(boxed, unit=unit, empty=empty, table=table, odd=odd_cell(place(odd), boxed[odd]))


def _floats(cells: Sequence[Any], mixed: bool) -> "NDArray[Any] | None":
    """None where a whole number would be rounded."""
    import numpy as np

    try:
        floats = np.array(cells, np.float64)
    except OverflowError:
        return None
    large = np.flatnonzero(np.abs(floats) >= WHOLE_FLOATS).tolist() if mixed else []
    return None if any(type(cells[row]) is int for row in large) else floats


def _is_numeric(cell: object) -> bool:
    return cell is None or isinstance(cell, bool) or is_number(cell)


def _exact_cell(cell: Any, row: int, place: Place) -> int | Fraction:
    number = int(cell) if isinstance(cell, int) else exact(cell)
    if number is None:
        raise Lacking("value", f"{place(row)} is infinite. Mend that value.")
    return number
