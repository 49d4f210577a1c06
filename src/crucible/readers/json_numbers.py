"""Many JSON scalars at once, exactly, at the speed of a parser that knows only floats."""

import math
import struct
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, Literal

import msgspec

from crucible.base.numbers import parse_decimal
from crucible.expect.data import Column, Table
from crucible.readers.columns import WHOLE_FLOATS

_TRUTH = bytes.maketrans(b"ft", b"\0\1")

_decode = msgspec.json.Decoder().decode
_decode_exactly = msgspec.json.Decoder(float_hook=parse_decimal).decode
_encode = msgspec.json.Encoder().encode


def scalars_in(listed: bytes) -> list[Any]:
    """The values of a JSON array. Raises ValueError where it is none."""
    try:
        values: list[Any] = _decode(listed)
    except msgspec.ValidationError:
        return list(_decode_exactly(listed))
    # A float that is spelled back as it was written stands for just that decimal.
    spelled = _encode(values)
    if spelled == listed:
        return values
    written = listed[1:-1].split(b",")
    if len(written) != len(values):
        return list(_decode_exactly(listed))
    for row, (before, after) in enumerate(zip(written, spelled[1:-1].split(b","), strict=False)):
        if (
            before != after
            and type(values[row]) is float
            and (len(before) > 15 or not abs(values[row]) > 1e-300)
        ):
            values[row] = parse_decimal(before.decode())
    return values


class Packed(msgspec.Struct, array_like=True):
    """A run of cells in the machine's own form, which an array takes over without a Python object each."""

    kind: Literal["booleans", "whole", "decimal"]
    data: bytes
    """A byte for each boolean, else a double for each number, with NaN for an empty cell."""


def packed(block: bytes) -> Packed | None:
    """From valid JSON values, one a line. None where they are of another kind or would be changed."""
    if not block or block[:1] in b'"{[':
        return None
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
    return Packed("decimal" if float in kinds else "whole", struct.pack(f"{len(values)}d", *values))


def _whole_sizes(values: list[Any], kinds: set[type]) -> Iterable[int]:
    return map(abs, values if kinds == {int} else [value for value in values if type(value) is int])


def unpacked(runs: Sequence[Packed | None], table: Table) -> Column | None:
    kinds = {run and run.kind for run in runs}
    if kinds != {"booleans"} and not kinds <= {"whole", "decimal"}:
        return None
    import numpy as np

    data = bytearray().join(run.data for run in runs if run)
    if "booleans" in kinds:
        return Column(np.frombuffer(data, bool), table=table)
    values = np.frombuffer(data, np.float64)
    empty = np.isnan(values)
    values[empty] = 0
    numbers = values if "decimal" in kinds else values.astype(np.int64)
    return Column(numbers, empty=empty if empty.any() else None, table=table)
