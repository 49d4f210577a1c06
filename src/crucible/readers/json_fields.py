"""Cutting single fields out of many JSON values, without building anything for the other fields.

A block is a run of JSON values with line breaks between them. What is cut out of a block is a block
again, with a value for each row, so nested fields are reached by cutting twice.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec

from crucible.readers.json_packing import Packed, packed

BLOCK_BYTES = 1 << 17
"""Small enough for the processor's cache."""

ABSENT = b"null\t"
"""Stands for a field that a row does not have: null to a parser, yet it can be counted."""

# Python writes these, and msgspec refuses them. Each disguise is valid both inside and outside a string
# where its original is, and is taken off again in what was cut out.
_DISGUISES = (
    (b"-Infinity", b"-0.0e-000000000071"),
    (b"Infinity", b"-0.0e-000000000072"),
    (b"NaN", b"-0.0e-000000000073"),
    (b"\\ud", b"\\/-0.0e-000000000074"),
)
_split = msgspec.json.Decoder(msgspec.Raw).decode_lines
_objects = msgspec.json.Decoder(dict[str, msgspec.Raw] | None).decode_lines
_pairs = json.JSONDecoder(object_pairs_hook=list, parse_float=len, parse_int=len).decode


class Cut(msgspec.Struct, array_like=True):
    """What one block gave."""

    rows: int
    blocks: list[bytes]
    """One for each key."""
    packs: list[Packed | None]
    """The same again, where they are plain numbers, booleans or labels."""
    absent: list[int]
    """For each key, how many rows lack it."""
    twice: list[int]
    """For each key, the first row that has it twice, or -1."""


def blocks_in(stream: BinaryIO, size: int = sys.maxsize) -> Iterator[bytes]:
    """Ends each block before a line that starts with "{", so that an indented object stays whole."""
    pieces: list[bytes] = []
    while piece := stream.read(min(BLOCK_BYTES, size)):
        size -= len(piece)
        end = piece.rfind(b"\n{") + 1
        if end:
            yield b"".join([*pieces, memoryview(piece)[:end]])
            pieces = []
        pieces.append(piece[end:])
    yield b"".join(pieces)


def values_in(block: bytes) -> list[bytes]:
    """Each row as it is written. Raises ValueError or RecursionError."""
    try:
        return list(map(bytes, _split(block)))
    except msgspec.DecodeError:
        return [_undisguised(bytes(value)) for value in _split(_disguised(block))]


def keys_in(block: bytes) -> list[str]:
    """Of all its objects, in the order in which they appear."""
    try:
        rows = _objects(block)
    except ValueError:
        rows = [dict(pairs or ()) for pairs in _pairs_in(block)]
    return list(dict.fromkeys(chain.from_iterable(filter(None, rows))))


class Cutter:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._getters = [attrgetter(f"f{index}") for index in range(len(keys))]
        # msgspec takes no field whose name JSON has to escape.
        self._plain = all(
            json.dumps(key, ensure_ascii=False)[1:-1] == key and key.isprintable() for key in keys
        )
        absent = msgspec.Raw(ABSENT)
        fields = [(f"f{index}", msgspec.Raw, absent) for index in range(len(keys))]
        names = {f"f{index}": key for index, key in enumerate(keys)} if self._plain else None
        self._row: Any = msgspec.defstruct("Row", fields, rename=names, gc=False)
        self._decode = msgspec.json.Decoder(self._row | None).decode_lines if self._plain else _objects

    def cut(self, block: bytes) -> Cut:
        """Raises ValueError or RecursionError where a row is malformed or no object."""
        try:
            rows, blocks = self._fields(block)
        except msgspec.DecodeError:
            rows, blocks = self._fields(_disguised(block))
            blocks = list(map(_undisguised, blocks))
        absent = [cut.count(ABSENT) if b"\t" in cut else 0 for cut in blocks]
        # msgspec takes the last of two equal keys. A key written just once per row cannot be one of those.
        doubtful = [
            key
            for key, lacking in zip(self._keys, absent, strict=True)
            if _mentions(key, block) != rows - lacking
        ]
        twice = _first_repeats(block, doubtful) if doubtful else {}
        return Cut(
            rows, blocks, list(map(packed, blocks)), absent, [twice.get(key, -1) for key in self._keys]
        )

    def _fields(self, block: bytes) -> tuple[int, list[bytes]]:
        rows = self._decode(block)
        if not self._plain:
            rows = [self._row(*((row or {}).get(key, ABSENT) for key in self._keys)) for row in rows]
        with suppress(AttributeError):
            return len(rows), [b"\n".join(map(getter, rows)) for getter in self._getters]
        null = self._row()
        return len(rows), [b"\n".join([getter(row or null) for row in rows]) for getter in self._getters]


def _mentions(key: str, block: bytes) -> int:
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    return sum(block.count(spelling.encode(errors="replace") + b":") for spelling in spellings)


def _pairs_in(block: bytes) -> list[Any]:
    """Each row's keys and values, repeats included. The numbers are left unread."""
    listed = b",".join(values_in(block)).decode(errors="replace")
    return list(_pairs(f"[{listed}]"))


def _first_repeats(block: bytes, keys: Sequence[str]) -> dict[str, int]:
    repeats: dict[str, int] = {}
    for row, pairs in enumerate(_pairs_in(block)):
        if pairs and len(dict(pairs)) < len(pairs):
            names = [name for name, _ in pairs]
            repeats = {key: row for key in keys if names.count(key) > 1} | repeats
    return repeats


def _disguised(block: bytes) -> bytes:
    for original, disguise in _DISGUISES:
        # A digit that followed would pass for part of the disguise.
        ending = b"" if original.startswith(b"\\") else rb"(?![0-9])"
        block = re.sub(re.escape(original) + ending, disguise.replace(b"\\", b"\\\\"), block)
    return block


def _undisguised(block: bytes) -> bytes:
    for original, disguise in _DISGUISES:
        block = block.replace(disguise, original)
    return block
