"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import StringIO
from itertools import chain, islice
from typing import Any, TextIO

from msgspec import Struct

from crucible.expect.data import Column, Lacking, Node
from crucible.readers import File, Options
from crucible.readers.files import empty_file, encoding_of, unreadable
from crucible.readers.grid import Body, Even, Grid, batched
from crucible.readers.joined import joined
from crucible.readers.layout import SAMPLE_ROWS, Row, filled, header_index, label_of
from crucible.readers.plain_csv import is_plain, quick_column, read_cells
from crucible.readers.recognise import looks_like

MAX_CELL = 1 << 27
LARGE_BYTES = 16 << 20
"""From here on, Polars repays the time that it takes to load."""
_BLOCK = 1 << 15
# In order of preference: a comma often stands unquoted inside cells that the others separate.
_SEPARATORS = "\t;,|"


class Dialect(Struct, frozen=True):
    separator: str
    quoted: bool = True


class _BadQuote(Lacking):
    pass


def _read(format: str, files: Sequence[File], options: Options) -> Node:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    return joined([(file.name, _table(file, format)) for file in files])


read_csv = partial(_read, "csv")
read_tsv = partial(_read, "tsv")


def _table(file: File, format: str) -> Grid:
    if looks_like(file):
        raise unreadable(file, format, f"{file.name} is no table.")
    with open(file.path, encoding=encoding_of(file), errors="replace") as stream:
        named = re.fullmatch(r'"?sep=([\t -!#-~])"?[,;\t]*\n', stream.readline(1000), re.IGNORECASE)
    skip = 1 if named else 0
    separators = named[1] if named else _SEPARATORS
    # Tab-separated text often has no quoting at all, and then a quote is just a character.
    dialects = [Dialect(separator) for separator in separators] + [Dialect("\t", False)] * (
        "\t" in separators
    )
    best = None
    for dialect in dialects:
        rows = _sample(file, dialect, skip)
        index = header_index(rows)
        if index is None:
            continue
        width = len(rows[index])
        fitting = sum(len(row) == width for row in rows[index:] if filled(row))
        # Below a title, most rows must fit: one stray separator does not make a table.
        likely = width > 1 and (
            not any(map(filled, rows[:index])) or fitting > max(1, len(rows[index:]) // 2 - 5)
        )
        usual = dialect.separator == ("," if format == "csv" else "\t")
        score = (likely, fitting if likely else usual)
        if best is None or score > best[0]:
            best = score, dialect, skip + index + 1, rows[index]
    if best is None:
        for _ in _records(file, dialects[0]):
            pass
        raise empty_file(file)
    _, dialect, first, header = best
    large = os.path.getsize(file.path) >= LARGE_BYTES and encoding_of(file).startswith("utf-8")
    plain = large and first == 1 and len(header) > 1 and dialect.separator in _SEPARATORS
    if plain and is_plain(file.path, dialect.separator, len(header)):
        return _Plain(file, dialect, first, header)
    return _Delimited(file, dialect, first, header)


def _sample(file: File, dialect: Dialect, skip: int) -> list[Row]:
    """The first rows, read leniently: what is wrong with them is reported when the body is read."""
    with open(file.path, encoding=encoding_of(file), errors="replace", newline="") as stream:
        rows: list[Row] = []
        try:
            rows.extend(islice(_parser(stream, dialect, strict=False), skip, skip + SAMPLE_ROWS))
        except csv.Error:
            return rows
        return rows


def _parser(stream: Any, dialect: Dialect, strict: bool = True) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
    padded = dialect.separator != " "
    return csv.reader(
        stream, delimiter=dialect.separator, quoting=quoting, skipinitialspace=padded, strict=strict
    )


def _records(file: File, dialect: Dialect) -> Iterator[Row]:
    with _opened(file, dialect) as stream:
        yield from _parser(stream, dialect)


def _batches(file: File, dialect: Dialect, first: int, width: int) -> Iterator[list[Row] | Even]:
    """Text with no quotes and the same separators in each line is simply split, which is much quicker."""
    separator = dialect.separator
    others = bytes(set(range(256)) - set(f"{separator}\r\n".encode()))
    line = f"{separator * (width - 1)}\n".encode()
    with _opened(file, dialect) as stream:
        deque(islice(_parser(stream, dialect), first), 0)
        while text := stream.read(_BLOCK) + stream.readline():
            if dialect.quoted and '"' in text:
                # A quoted cell may go on past this block.
                yield from batched(_parser(chain(StringIO(text, newline=""), stream), dialect))
                return
            plain = text.replace("\r\n", "\n") if "\r" in text else text
            skeleton = plain.encode().translate(None, others)
            padded = " " in plain and (f"{separator} " in plain or "\n " in f"\n{plain}")
            if not padded and plain.endswith("\n") and skeleton == line * (len(skeleton) // len(line)):
                yield Even(plain[:-1].replace("\n", separator).split(separator))
            else:
                yield list(_parser(StringIO(text, newline=""), dialect))


@contextmanager
def _opened(file: File, dialect: Dialect) -> Iterator[TextIO]:
    with open(file.path, encoding=encoding_of(file), newline="") as stream:
        try:
            yield stream
        except UnicodeError:
            raise _not_text(file) from None
        except csv.Error as error:
            problem = f"{file.name}, line {_line_of(file, dialect, None)}: "
            if "field limit" in str(error):
                raise Lacking("value", f"{problem}a cell is longer than {MAX_CELL:,} characters.") from None
            mend = 'Close the quote, and write "" for a quote inside a cell.'
            raise _BadQuote("value", f"{problem}a quoted cell does not end where it should. {mend}") from None


def _line_of(file: File, dialect: Dialect, record: int | None) -> int:
    """The line on which a record starts, or the first one that cannot be parsed."""
    line = 0
    with open(file.path, encoding=encoding_of(file), errors="replace", newline="") as stream:
        parser = _parser(stream, dialect)
        try:
            for _ in islice(parser, record):
                line = parser.line_num
        except csv.Error:
            return line + 1
    return line + 1


def _not_text(file: File) -> Lacking:
    with open(file.path, encoding=encoding_of(file), errors="replace") as stream:
        line = next((number for number, text in enumerate(stream, 1) if "\ufffd" in text), 1)
    return Lacking("measurement", f"{file.name}, line {line}: the text is not UTF-8. Save the file as UTF-8.")


class _Delimited(Grid):
    def __init__(self, file: File, dialect: Dialect, first: int, header: Row) -> None:
        if "\ufffd" in "".join(header):
            raise _not_text(file)
        super().__init__(file.name, header, decimal_comma=dialect.separator == ";")
        self._file = file
        self._dialect = dialect
        self._first = first

    def records(self) -> Iterator[Row]:
        return islice(_records(self._file, self._dialect), self._first, None)

    def batches(self) -> Iterator[list[Row] | Even]:
        return _batches(self._file, self._dialect, self._first, len(self.header))

    def record_place(self, record: int) -> str:
        return f"{self.name}, line {_line_of(self._file, self._dialect, self._first + record)}"

    def gather(self, indexes: Sequence[int]) -> Body:
        try:
            return super().gather(indexes)
        except _BadQuote:
            if self._dialect.separator != "\t":
                raise
        self._dialect = Dialect("\t", quoted=False)
        return super().gather(indexes)


class _Plain(_Delimited):
    """Takes the quick way, unless the rows turn out to need a closer look."""

    def __init__(self, file: File, dialect: Dialect, first: int, header: Row) -> None:
        super().__init__(file, dialect, first, header)
        self._series: dict[int, Any] = {}
        self._quick: bool | None = None

    def rows(self) -> int:
        self._is_quick()
        return super().rows()

    def column(self, name: str) -> Column:
        index = self.header.index(name)
        self._wanted.add(name)
        if self._is_quick() and index not in self._series:
            self._series |= self._read([index]) or {}
        if index not in self._series:
            return super().column(name)
        self._wanted.clear()
        read = partial(self._take, name)
        return quick_column(self._series.pop(index), self.place, self, read, self.decimal_comma)

    def _read(self, indexes: Sequence[int]) -> dict[int, Any] | None:
        return read_cells(self._file.path, self._dialect.separator, len(self.header), indexes)

    def _is_quick(self) -> bool:
        if self._quick is None:
            self._refuse_doubtful_header()
            series = self._read([i for i, name in enumerate(self.header) if not i or name in self._wanted])
            self._quick = bool(series and self._only_data(series[0]))
            if series and self._quick:
                self._series, self._count = series, len(series[0])
        return self._quick

    def _only_data(self, first_cells: Any) -> bool:
        """No empty rows, repeated headers or totals."""
        cells = first_cells.fill_null("").str.strip_chars()
        return bool(len(cells)) and not cells.is_in(["", self.header[0]]).any() and not label_of([cells[-1]])
