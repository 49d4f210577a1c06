"""The common columns of JSON Lines in a compact form, which is quick to hand over and to turn into arrays."""

import math
import struct
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, Literal

import msgspec

from crucible.expect.data import Column, Table
from crucible.readers.columns import WHOLE_FLOATS, Place, odd_cell
from crucible.readers.json_numbers import scalars_in

MAX_LABELS = 256
_TRUTH = bytes.maketrans(b"ft", b"\0\1")
_decode_texts = msgspec.json.Decoder(list[str]).decode


class Packed(msgspec.Struct, array_like=True):
    """A run of cells in the machine's own form, which an array takes over without a Python object each."""

    kind: Literal["booleans", "whole", "decimal", "labels"]
    data: bytes
    """A byte for each boolean or label; else a double for each number, with NaN for an empty cell."""
    labels: Sequence[str] = ()
    complete: bool = True
    """Whether `block` gives the same values back, so that their text need not be kept."""

    def block(self) -> bytes:
        values: Iterable[object]
        if self.kind == "labels":
            values = map(self.labels.__getitem__, self.data)
        elif self.kind == "booleans":
            values = map(bool, self.data)
        else:
            values = map(int if self.kind == "whole" else float, memoryview(self.data).cast("d"))
        return msgspec.json.Encoder().encode_lines(values).rstrip()


def packed(block: bytes) -> Packed | None:
    """From valid JSON values, one a line. None where they are of another kind or would be changed."""
    if not block or block[:1] in b"{[":
        return None
    if block.startswith(b'"'):
        return _labels(block)
    if block[:1] in b"tf":
        plain = not block.translate(None, b"truefals\n")
        return Packed("booleans", block.translate(_TRUTH, b"rueals\n")) if plain else None
    others = block.translate(None, b"0123456789eE+-\n.")
    if others.translate(None, b"nulNa\t"):
        return None
    if others:
        block = block.replace(b"NaN", b"null").replace(b"\t", b"")
    try:
        values = scalars_in(b"[%b]" % block.replace(b"\n", b","))
    except ValueError:
        return None
    kinds = set(map(type, values))
    if others:
        values = [math.nan if value is None else value for value in values]
    if Decimal in kinds or (int in kinds and any(map(WHOLE_FLOATS.__le__, _whole_sizes(values, kinds)))):
        return None
    data = struct.pack(f"{len(values)}d", *values)
    return Packed("decimal" if float in kinds else "whole", data, complete=kinds in ({int}, {float}))


def _labels(block: bytes) -> Packed | None:
    """Text that takes few values, as labels and names of groups do."""
    cells = block.split(b"\n")
    distinct = set(cells)
    if len(distinct) > MAX_LABELS:
        return None
    try:
        labels = _decode_texts(b"[%b]" % b",".join(distinct))
    except ValueError:
        return None
    codes = {cell: code for code, cell in enumerate(distinct)}
    return Packed("labels", bytes(map(codes.__getitem__, cells)), labels)


def _whole_sizes(values: list[Any], kinds: set[type]) -> Iterable[int]:
    return map(abs, values if kinds == {int} else [value for value in values if type(value) is int])


def unpacked(runs: Sequence[Packed | None], table: Table, place: Place) -> Column | None:
    kinds = {run and run.kind for run in runs}
    if kinds not in ({"booleans"}, {"labels"}) and not kinds <= {"whole", "decimal"}:
        return None
    import numpy as np

    if "labels" in kinds:
        texts = np.concatenate(
            [np.array(r.labels, object)[np.frombuffer(r.data, np.uint8)] for r in runs if r]
        )
        return Column(texts, table=table, odd=odd_cell(place(0), texts[0]))
    data = bytearray().join(run.data for run in runs if run)
    if "booleans" in kinds:
        return Column(np.frombuffer(data, bool), table=table)
    values = np.frombuffer(data, np.float64)
    empty = np.isnan(values)
    values[empty] = 0
    numbers = values if "decimal" in kinds else values.astype(np.int64)
    return Column(numbers, empty=empty if empty.any() else None, table=table)
