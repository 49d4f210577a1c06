"""JSON Lines: an object a row. Only the fields in use are decoded."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO

from crucible.base.documents import decode_document
from crucible.base.errors import InputError
from crucible.base.numbers import parse_decimal
from crucible.expect.data import Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.columns import Place
from crucible.readers.files import empty_file, encoding_of, no_collection, text_in, unreadable
from crucible.readers.joined import joined
from crucible.readers.json_fields import Cut, Cutter, blocks_in, keys_in, values_in
from crucible.readers.json_numbers import scalars_in
from crucible.readers.json_packing import unpacked
from crucible.readers.json_shares import cuts_in
from crucible.readers.values import absent, cells_node, node_of

_MALFORMED = (ValueError, RecursionError)
_STARTS = {"utf-8": 0, "utf-8-sig": 3}


def read(files: Sequence[File], options: Options) -> Node:
    starts = [_first_byte(file) for file in files]
    if not any(starts):
        raise empty_file(files[0])
    if b"{" in starts:
        return joined([(file.name, _Lines(file)) for file in files])
    return node_of([value for file in files for value in _bare_values(file)], files[0].name)


def _open(file: File) -> BinaryIO:
    """UTF-8, past any byte-order mark."""
    encoding = encoding_of(file)
    if encoding not in _STARTS:
        return BytesIO(text_in(file, "jsonl").encode())
    stream = open(file.path, "rb")  # noqa: SIM115
    stream.seek(_STARTS[encoding])
    return stream


def _first_byte(file: File) -> bytes:
    with _open(file) as stream:
        while piece := stream.read(4096):
            if piece.strip():
                return piece.lstrip()[:1]
    return b""


def _bare_values(file: File) -> list[Any]:
    """Lines of numbers or lists, rather than of objects."""
    with _open(file) as stream:
        block = stream.read()
    try:
        written = values_in(block)
    except _MALFORMED:
        raise _fault(file, block, 0, objects=False) from None
    if len(written) == 1 and written[0].startswith(b"["):
        problem = f"{file.name} is not in the format 'jsonl': it is one JSON list."
        raise Lacking("measurement", f'{problem} Set format = "json".')
    try:
        return list(decode_document(b"[%b]" % b",".join(written), "json", file.name))
    except InputError as error:
        raise Lacking("value", str(error)) from None


def _fault(file: File, block: bytes, lines_before: int, objects: bool = True) -> Lacking:
    for number, line in enumerate(block.split(b"\n"), lines_before + 1):
        try:
            if all(value[:1] in b"{n" or not objects for value in values_in(line)):
                continue
            problem = "is no object, as the other rows are"
        except _MALFORMED:
            problem = "is not valid JSON, or was cut short"
        message = f"{file.name}, line {number} {problem}: {line.decode(errors='replace').strip()[:60]!r}."
        fault = unreadable(file, "jsonl", f"{message} Mend or remove it; each line holds one JSON value.")
        return Lacking("value", fault.problem) if fault.problem.startswith(message) and number > 1 else fault
    return Lacking("value", f"{file.name} is not valid JSON Lines. Write one JSON value on each line.")


class _Objects(Node):
    """An object in each row, whose fields are columns of the table."""

    def __init__(self, blocks: Iterable[bytes], table: Table, name: str, place: Place) -> None:
        self._blocks = blocks
        self._table = table
        self._name = name
        self._place = place
        self._wanted: set[str] = set()
        self._cuts: dict[str, tuple[int, list[Cut]]] = {}
        self._built: dict[str, Node] = {}
        self._names: list[str] | None = None

    def names(self) -> Sequence[str]:
        if self._names is None:
            self._names = list({key: None for block in self._blocks for key in keys_in(block)})
        return self._names

    def prepare(self, names: Collection[str]) -> None:
        self._wanted.update(name for name in names if isinstance(name, str))

    def child(self, key: str | int) -> Node:
        if isinstance(key, int):
            raise Lacking("measurement", f"{self._name} has fields. Name one, and pick rows with `where=`.")
        if key not in self._built:
            if key not in self._cuts:
                self._wanted.add(key)
                self._load()
            self._built[key] = self._node(key, *self._cuts.pop(key))
        return self._built[key]

    def _load(self) -> list[Cut]:
        keys = sorted(self._wanted)
        try:
            cuts = self._cut(keys)
        except _MALFORMED:
            # The rows were parsed already, but not the text of the keys inside them.
            raise Lacking("value", f"{self._name} has a key that is not UTF-8. Save it as UTF-8.") from None
        self._wanted.clear()
        self._cuts |= {key: (index, cuts) for index, key in enumerate(keys)}
        return cuts

    def _cut(self, keys: Sequence[str]) -> list[Cut]:
        return list(map(Cutter(keys).cut, self._blocks))

    def _node(self, key: str, index: int, cuts: list[Cut]) -> Node:
        if all(cut.absent[index] == cut.rows for cut in cuts):
            raise absent(key, self._name, self.names())
        before = 0
        for cut in cuts:
            if cut.twice[index] >= 0:
                problem = f"{self._place(before + cut.twice[index])} has the key {key!r} twice."
                raise Lacking("value", f"{problem} Remove one.")
            before += cut.rows
        if column := unpacked([cut.packs[index] for cut in cuts if cut.rows], self._table, self._place):
            return column
        name = f"{self._name}[{key!r}]"
        blocks = [cut.block(index) for cut in cuts if cut.rows]
        if _all_objects(blocks):
            return _Objects(blocks, self._table, name, self._place)
        cells: list[Any] = []
        with no_collection():
            for block in blocks:
                cells += self._decoded(block, len(cells))
            return cells_node(cells, self._table, name, self._place)

    def _decoded(self, block: bytes, before: int) -> list[Any]:
        if not any(mark in block and b"\n" + mark in b"\n" + block for mark in (b"{", b"[")):
            listed = b"[%b]" % block.replace(b"\t", b"").replace(b"\n", b",")
            for decode in (scalars_in, _python_scalars):
                try:
                    return decode(listed)
                except _MALFORMED:
                    continue
        with suppress(InputError):
            return list(decode_document(b"[%b]" % b",".join(values_in(block)), "json", ""))
        cells = []
        for row, value in enumerate(values_in(block), before):
            try:
                cells.append(decode_document(value, "json", "the value"))
            except InputError as error:
                raise Lacking("value", f"{self._place(row)}: {error}") from None
        return cells


def _python_scalars(listed: bytes) -> list[Any]:
    """Python's own parser takes the NaN that it writes."""
    return list(json.loads(listed, parse_float=parse_decimal))


def _all_objects(blocks: Sequence[bytes]) -> bool:
    starts: set[bytes] = set()
    for block in blocks:
        if block[:1] not in b"{n":
            return False
        starts.update(value[:1] for value in values_in(block))
    return b"{" in starts and starts <= {b"{", b"n"}


class _FileBlocks:
    def __init__(self, file: File) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        with _open(self._file) as stream:
            yield from blocks_in(stream)


class _Lines(_Objects, Table):
    def __init__(self, file: File) -> None:
        super().__init__(_FileBlocks(file), self, file.name, self._line)
        self._file = file
        self._count: int | None = None
        self._fault: Lacking | None = None

    def rows(self) -> int:
        if self._count is None:
            self._load()
        return self._count or 0

    def names(self) -> Sequence[str]:
        self.rows()
        return super().names()

    def _cut(self, keys: Sequence[str]) -> list[Cut]:
        if self._fault:
            raise self._fault
        encoding = encoding_of(self._file)
        try:
            cuts = (
                cuts_in(self._file.path, _STARTS[encoding], keys)
                if encoding in _STARTS
                else super()._cut(keys)
            )
        except _MALFORMED:
            self._fault = self._first_fault()
            raise self._fault from None
        self._count = sum(cut.rows for cut in cuts)
        return cuts

    def _first_fault(self) -> Lacking:
        cutter, lines = Cutter(()), 0
        for block in self._blocks:
            try:
                cutter.cut(block)
            except _MALFORMED:
                return _fault(self._file, block, lines)
            lines += block.count(b"\n")
        return _fault(self._file, b"", 0)

    def _line(self, row: int) -> str:
        line = 1
        for block in self._blocks:
            values = values_in(block)
            if row < len(values):
                end = 0
                for value in values[:row]:
                    end = block.index(value, end) + len(value)
                line += block.count(b"\n", 0, block.index(values[row], end))
                break
            row -= len(values)
            line += block.count(b"\n")
        return f"{self._name}, line {line}"
