"""The sentences of a page."""

import re
from collections.abc import Iterator

from msgspec import Struct

from crucible.prose.markup import Block

MAX_SENTENCE = 1000
"""In characters. Anything longer is a list or a table that lost its marks."""

_END = re.compile(r"""`[^`]*`|(?P<end>[.!?]+["”')\]]*(?= )|[。！？])""")
_ABBREVIATION = re.compile(r"(?i)(?:\b(?:e\.g|i\.e|vs|cf|approx|ca|incl|fig|al|max|avg|mr|dr))$")
_DECORATION = re.compile(r"""^[^\w`"“'(\[<>≤≥~≈+$.-]+""")


class Sentence(Struct, frozen=True):
    text: str
    line: int
    """Where its paragraph starts."""
    stands_alone: bool
    """False in a table, where a figure means little without its row and column."""


def sentences(blocks: list[Block]) -> Iterator[Sentence]:
    """Code is left out."""
    for block in blocks:
        for text in _split(block.text) if block.role != "code" else ():
            text = _DECORATION.sub("", text).strip()
            if text and len(text) <= MAX_SENTENCE:
                yield Sentence(text, block.line, block.role != "cell")


def _split(text: str) -> Iterator[str]:
    start = 0
    for found in _END.finditer(text):
        if found["end"] and not _ABBREVIATION.search(text, max(0, found.start() - 8), found.start()):
            yield text[start : found.end()]
            start = found.end()
    yield text[start:]
