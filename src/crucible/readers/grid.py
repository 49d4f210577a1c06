"""A table over rows of text, as CSV files and worksheets hold them."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from crucible.expect.data import Column, Lacking, Node, Table
from crucible.readers.cells import column_from, tidy
from crucible.readers.files import no_collection
from crucible.readers.layout import Row, filled, is_number, is_sure_label, label_of, looks_like_units, sums_up
from crucible.readers.values import absent

_BATCH = 512
TAIL_ROWS = 6
"""How many of the last rows may be totals or notes, and one more."""


class Body(Struct):
    """The rows below the header, without the empty ones."""

    columns: dict[int, list[str]]
    count: int = 0
    skipped: list[int] = []
    """The records that were left out, counted from the one below the header."""
    tail: list[Row] = []

    def add(self, count: int, last: list[Row]) -> None:
        self.count += count
        self.tail = (self.tail + last)[-TAIL_ROWS:]


class Even(Struct):
    """Rows that are known to have the header's width, as one run of cells."""

    cells: list[str]

    def rows(self, width: int, first: int = 0) -> list[Row]:
        return [self.cells[start : start + width] for start in range(first * width, len(self.cells), width)]


def _shared(cells: list[str]) -> Iterable[str]:
    """Where labels repeat, one string serves for all that are equal, at a fraction of the memory."""
    if len(set(cells[:32])) > 24:
        return cells
    seen: dict[str, str] = {}
    return map(seen.setdefault, cells, cells)


def batched(records: Iterator[Row]) -> Iterator[list[Row]]:
    while batch := list(islice(records, _BATCH)):
        yield batch


class Grid(Table):
    def __init__(self, name: str, header: Row, decimal_comma: bool = False) -> None:
        self.name = name
        self.header = list(map(tidy, header))
        self.decimal_comma = decimal_comma
        self._wanted: set[str] = set()
        self._cells: dict[int, list[str]] = {}
        self._built: dict[str, Node] = {}
        self._skipped: list[int] = []
        self._count: int | None = None
        self._fault: Lacking | None = None
        if all(is_number(cell) for cell in self.header if cell):
            raise Lacking("measurement", f"{name} starts with numbers. Add a header that names the columns.")

    @abstractmethod
    def records(self) -> Iterator[Row]:
        """All rows below the header."""

    @abstractmethod
    def record_place(self, record: int) -> str:
        """Where one of `records` stands."""

    def names(self) -> Sequence[str]:
        return list(dict.fromkeys(filter(None, self.header)))

    def prepare(self, names: Collection[str]) -> None:
        self._wanted.update(names)

    def rows(self) -> int:
        if self._count is None:
            self._load()
        return self._count or 0

    def child(self, key: str | int) -> Node:
        if isinstance(key, int):
            problem = f"{self.name} is a table. Name a column, and pick rows with `where=`."
            raise Lacking("measurement", problem)
        if not key or key not in self.header:
            raise absent(key, self.name, self.names())
        if self.header.count(key) > 1:
            raise Lacking(
                "measurement", f"{self.name} has several columns named {key!r}. Rename all but one."
            )
        if key not in self._built:
            self._built[key] = self.column(key)
            self._built[key].note = self.note
        return self._built[key]

    def column(self, name: str) -> Column:
        return column_from(partial(self._take, name), self.place, self, self.decimal_comma)

    def written(self, name: str) -> list[str | None]:
        self.child(name)
        return [cell if cell.strip() else None for cell in self._take(name)]

    def _take(self, name: str) -> list[str]:
        """The cells are handed over, not kept: as text they take many times the memory of a column."""
        index = self.header.index(name)
        if index not in self._cells:
            self._wanted.add(name)
            self._load()
        return self._cells.pop(index)

    def _load(self) -> None:
        if self._fault:
            raise self._fault
        indexes = [index for index, name in enumerate(self.header) if name in self._wanted]
        self._wanted = set()
        try:
            with no_collection():
                body = self.gather(indexes)
                self._skipped = body.skipped
                if self._count is None:
                    self._refuse_doubtful_header()
                    self._count = body.count - self._closing_rows(body)
                    self.note = "totals left out" if self._count < body.count else ""
        except Lacking as fault:
            self._fault = fault
            raise
        for cells in body.columns.values():
            del cells[self._count :]
        self._cells |= body.columns

    def batches(self) -> Iterator[list[Row] | Even]:
        """The same rows as `records`, many at a time."""
        return batched(self.records())

    def gather(self, indexes: Sequence[int]) -> Body:
        body = Body({index: [] for index in indexes})
        width, start = len(self.header), 0
        for batch in self.batches():
            if isinstance(batch, Even):
                count = len(batch.cells) // width
                if self._all_data(batch.cells[::width]):
                    for index, cells in body.columns.items():
                        cells += _shared(batch.cells[index::width])
                    body.add(count, batch.rows(width, max(0, count - TAIL_ROWS)))
                    start += count
                    continue
                batch = batch.rows(width)
            rows = batch
            if set(map(len, batch)) != {width} or not self._all_data(list(map(itemgetter(0), batch))):
                rows = list(self._sifted(batch, start, body.skipped))
            for index, cells in body.columns.items():
                cells += _shared(list(map(itemgetter(index), rows)))
            body.add(len(rows), rows[-TAIL_ROWS:])
            start += len(batch)
        if width == 1 and body.tail and not body.tail[-1][0].strip():
            body.count = self._last_filled() + 1
        if width == 1:
            body.tail = []
        return body

    def _all_data(self, first_cells: Sequence[str]) -> bool:
        """Whether the first cells alone show that no row is empty or repeats the header."""
        stripped = list(map(str.strip, first_cells))
        return all(stripped) and self.header[0] not in stripped

    def _sifted(self, batch: Sequence[Row], start: int, skipped: list[int]) -> Iterator[Row]:
        width = len(self.header)
        for record, row in enumerate(batch, start):
            blank = not "".join(row).strip()
            if width == 1 and (blank or len(row) == 1):
                yield row[:1] or [""]
            elif blank or (
                row[0].strip() == self.header[0] and [cell.strip() for cell in row] == self.header
            ):
                skipped.append(record)
            elif len(row) == width:
                yield row
            else:
                fields = f"{len(row)} field{'s' * (len(row) != 1)}"
                problem = f"{self.record_place(record)} has {fields} where the header has {width}."
                mend = (
                    "Put quotes around cells that hold the separator" if len(row) > width else "Complete it"
                )
                raise Lacking("value", f"{problem} {mend}, or remove the line.")

    def _last_filled(self) -> int:
        """Blank lines inside a one-column table are empty cells, but not those after its end."""
        last = -1
        for record, row in enumerate(self.records()):
            if row and row[0].strip():
                last = record
        return last

    def _refuse_doubtful_header(self) -> None:
        first = list(islice(self.records(), 20))
        if filled(self.header) == 1 and any(filled(row) > 2 for row in first):
            problem = f"{self.name} starts with {''.join(self.header)[:60]!r}, which may be a title."
            raise Lacking("value", f"{problem} Remove the title, or name every column.")
        if len(self.header) > 1 and looks_like_units(first):
            problem = (
                f"{self.record_place(0)} holds words above the numbers, so it may be a second header row."
            )
            raise Lacking("value", f"{problem} Remove it; units go in the source's `units`.")

    def _closing_rows(self, body: Body) -> int:
        """How many of the last rows are totals, which their numbers have to show."""
        tail = body.tail
        if len(tail) > 1 and filled(tail[-1]) == 1 < filled(tail[-2]) and self._set_apart(body.count - 1):
            problem = (
                f"{self.place(body.count - 1)} stands apart with one cell, so it may be a note or a row."
            )
            raise Lacking("value", f"{problem} Remove it, or the empty line above it.")
        labelled = next((n for n, row in enumerate(reversed(tail)) if not label_of(row)), 0)
        if not labelled:
            return 0
        columns = self.gather(range(len(self.header))).columns
        end = body.count - labelled
        totals = 0
        for row in reversed(tail[-labelled:]):
            label = label_of(row)
            if any(cell.strip() == label for cells in columns.values() for cell in cells[:end]):
                break
            figures = [index for index, cell in enumerate(row) if is_number(cell.strip().removesuffix("%"))]
            fits = [sums_up(row[index], columns[index][:end], self.decimal_comma) for index in figures]
            if end > 1 and fits and (all(fits) or (any(fits) and is_sure_label(label))):
                totals += 1
            elif is_sure_label(label) or (end > 1 and any(fits) and filled(row) < len(row)):
                place = self.place(body.count - totals - 1)
                problem = f"{place} is labelled {label!r} but does not sum up the rows above it."
                raise Lacking("value", f"{problem} Remove it if it is no data, or rename it if it is.")
            else:
                break
        return totals

    def _set_apart(self, row: int) -> bool:
        return self._record_of(row) - 1 > self._record_of(row - 1)

    def _record_of(self, row: int) -> int:
        for skipped in self._skipped:
            if skipped > row:
                break
            row += 1
        return row

    def place(self, row: int) -> str:
        return self.record_place(self._record_of(row))
