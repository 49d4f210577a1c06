"""Cutting single fields out of many JSON values, without building anything for the other fields.

A block is a run of JSON values with line breaks between them. What is cut out of a block is a block
again, with a value for each row, so nested fields are reached by cutting twice.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import Any, BinaryIO, Literal

import msgspec

from crucible.readers.json_packing import MAX_LABELS, Packed, packed

BLOCK_BYTES = 1 << 17
"""Small enough for the processor's cache."""

_MAX_LESSONS = 20
"""After this many surprises, a file's labels are no longer worth learning."""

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
    """One for each key; empty where its pack tells it all."""
    packs: list[Packed | None]
    """The same again, where they are plain numbers, booleans or labels."""
    absent: list[int]
    """For each key, how many rows lack it."""
    twice: list[int]
    """For each key, the first row that has it twice, or -1."""

    def add(self, block: bytes, pack: Packed | None = None) -> None:
        pack = pack or packed(block)
        self.packs.append(pack)
        self.blocks.append(b"" if pack and pack.complete else block)
        self.absent.append(block.count(ABSENT) if b"\t" in block else 0)

    def block(self, index: int) -> bytes:
        pack = self.packs[index]
        return pack.block() if pack and pack.complete else self.blocks[index]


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
        self._row = self._row_type({})
        self._decode = msgspec.json.Decoder(self._row | None).decode_lines if self._plain else _objects
        self._codes: dict[int, dict[str, int]] = {}
        """For the keys that held labels so far, a code for each label."""
        self._decode_labelled = self._decode
        self._lessons = _MAX_LESSONS if self._plain else 0

    def cut(self, block: bytes) -> Cut:
        """Raises ValueError or RecursionError where a row is malformed or no object."""
        cut = self._cut_labelled(block) or self._cut_anything(block)
        # msgspec takes the last of two equal keys. A key written just once per row cannot be one of those.
        present = zip(self._keys, (cut.rows - lacking for lacking in cut.absent), strict=True)
        doubtful = [key for key, count in present if _mentions(key, block) != count]
        twice = _first_repeats(block, doubtful) if doubtful else {}
        cut.twice = [twice.get(key, -1) for key in self._keys]
        return cut

    def _cut_labelled(self, block: bytes) -> Cut | None:
        """A parser that knows a field's labels makes no object for each cell. Any surprise gives None."""
        if not self._codes:
            return None
        try:
            rows = self._decode_labelled(block)
        except ValueError:
            return None
        cut = Cut(len(rows), [], [], [], [])
        for index, getter in enumerate(self._getters):
            if codes := self._codes.get(index):
                cut.add(b"", Packed("labels", bytes(map(codes.__getitem__, map(getter, rows))), list(codes)))
            else:
                cut.add(b"\n".join(map(getter, rows)))
        return cut

    def _cut_anything(self, block: bytes) -> Cut:
        try:
            rows, blocks = self._fields(block)
        except msgspec.DecodeError:
            rows, blocks = self._fields(_disguised(block))
            blocks = list(map(_undisguised, blocks))
        cut = Cut(rows, [], [], [], [])
        for part in blocks:
            cut.add(part)
        self._learn(cut)
        return cut

    def _learn(self, cut: Cut) -> None:
        known, self._codes = self._codes, {}
        self._lessons -= 1
        for index, pack in enumerate(cut.packs if self._lessons >= 0 else ()):
            labels = (
                list(dict.fromkeys([*known.get(index, ()), *pack.labels])) if pack and pack.labels else []
            )
            if 0 < len(labels) <= MAX_LABELS:
                self._codes[index] = {label: code for code, label in enumerate(labels)}
        if self._codes:
            self._decode_labelled = msgspec.json.Decoder(self._row_type(self._codes)).decode_lines

    def _row_type(self, labels: Mapping[int, Iterable[str]]) -> Any:
        fields: list[Any] = [
            (f"f{index}", Literal[tuple(labels[index])])
            if index in labels
            else (f"f{index}", msgspec.Raw, msgspec.Raw(ABSENT))
            for index in range(len(self._keys))
        ]
        names = {f"f{index}": key for index, key in enumerate(self._keys)} if self._plain else None
        return msgspec.defstruct("Row", fields, rename=names, kw_only=bool(labels), gc=False)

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
