"""Large CSV files through Polars, where they are so regular that no two parsers could disagree.

Polars pads short rows and rounds long numbers without a word, so it is given only files whose every line
was checked, reads them as text, and converts only what provably stays the same.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from crucible.expect.data import Column, Table
from crucible.readers.cells import column_from, number_in, text_column
from crucible.readers.columns import Place

if TYPE_CHECKING:
    import polars as pl

_BLOCK = 1 << 18
_SAMPLE = 10_000
_NUMBER = r"\A-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?\z"
_SAFE_LENGTH = 15
"""Every number this short is the shortest spelling of a float."""


def is_plain(path: str, separator: str, width: int) -> bool:
    """Whether there is no quote, and every line has the same number of cells."""
    line = f"{separator * (width - 1)}\n".encode()
    others = bytes(set(range(256)) - set(line + b'"\r'))
    with open(path, "rb") as stream:
        while block := stream.read(_BLOCK) + stream.readline():
            ended = block if block.endswith(b"\n") else block + b"\n"
            skeleton = (ended.replace(b"\r\n", b"\n") if b"\r" in ended else ended).translate(None, others)
            if skeleton != line * (len(skeleton) // len(line)):
                return False
    return True


def read_cells(
    path: str, separator: str, width: int, indexes: Sequence[int]
) -> "dict[int, pl.Series] | None":
    """The columns below the first line, as text. None where that is not UTF-8."""
    import polars as pl

    schema = dict.fromkeys(map(str, range(width)), pl.String)
    scan = pl.scan_csv(
        path, separator=separator, has_header=False, schema=schema, quote_char=None, glob=False
    )
    try:
        frame = scan.select(list(map(str, indexes))).collect()
    except pl.exceptions.PolarsError:
        return None
    return {index: frame[str(index)][1:] for index in indexes}


def quick_column(
    cells: "pl.Series", place: Place, table: Table, read: Callable[[], Sequence[str]], decimal_comma: bool
) -> Column:
    """What `column_from` makes of these cells. `read` gives them again."""
    if cells[:_SAMPLE].n_unique() <= _SAMPLE // 10:
        column = _by_distinct(cells.fill_null(""), place, table, decimal_comma)
    elif decimal_comma or (numbers := _numbers(cells, table)) is None:
        column = column_from(cells.fill_null("").to_list, place, table, decimal_comma)
    else:
        column = numbers
    if not column.odd:
        column.written = lambda: text_column(read(), 0, place, table)
    return column


def _by_distinct(cells: "pl.Series", place: Place, table: Table, decimal_comma: bool) -> Column:
    import polars as pl

    distinct = cells.unique(maintain_order=True)
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    few = column_from(
        distinct.to_list, lambda code: place(int((codes == code).argmax())), table, decimal_comma
    )
    empty = None if few.empty is None else few.empty[codes]
    return Column(few.values[codes], unit=few.unit, empty=empty, table=table, odd=few.odd)


def _numbers(cells: "pl.Series", table: Table) -> Column | None:
    import polars as pl

    if not cells.str.contains(_NUMBER).all():
        return None
    numbers = cells.cast(pl.Int64, strict=False) if "." not in (cells[0] or "") else None
    if numbers is None or numbers.null_count() != cells.null_count():
        numbers = cells.cast(pl.Float64)
        long = cells.str.len_bytes() > _SAFE_LENGTH
        respelled = cells.filter(long).filter(cells.filter(long) != numbers.filter(long).cast(pl.String))
        if any(type(number_in(cell)) is not float for cell in respelled.to_list()):
            return None
    empty = cells.is_null().to_numpy() if cells.null_count() else None
    return Column(numbers.fill_null(0).to_numpy(writable=True), empty=empty, table=table)
