"""A judge's transcript as a table: the scores, derived from the raw replies, beside the rows' columns."""

from collections.abc import Sequence

import msgspec

from crucible.base.numbers import exact, stored
from crucible.expect.data import Column, Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.columns import column_of
from crucible.readers.judge_transcript import Cell, Kept, Ties, Transcript, check_shape, judged_columns
from crucible.readers.values import absent, cells_node

_NAME = "the judge's table"


def read(files: Sequence[File], options: Options) -> Node:
    if len(files) != 1:
        raise Lacking("measurement", f"a judge leaves one transcript, and there are {len(files)}. Name one.")
    (file,) = files
    try:
        transcript = msgspec.json.decode(file.read(), type=Transcript)
        check_shape(transcript)
    except (ValueError, RecursionError) as error:
        problem = f"{file.name} is not a judge's transcript ({error}). Run the judge again."
        raise Lacking("measurement", problem) from None
    return _Judged(transcript)


class _Judged(Table):
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._built: dict[str, Node] = {}
        self.note = transcript.note
        judged = judged_columns(transcript)
        self._columns = {name: Kept(list(map(_plain, cells))) for name, cells in judged.items()}
        for name, kept in transcript.columns.items():
            if name in judged:
                while name in self._columns or name in transcript.columns:
                    name = f"rows_{name}"
            self._columns[name] = kept

    def rows(self) -> int:
        return self._transcript.rows

    def names(self) -> Sequence[str]:
        return list(self._columns)

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str) or key not in self._columns:
            raise absent(key, _NAME, self.names())
        if key not in self._built:
            self._built[key] = _tied(self._node(key), self._transcript.ties)
        return self._built[key]

    def _node(self, name: str) -> Node:
        kept = self._columns[name]
        cells = [exact(c) if isinstance(c, str) else c for c in kept.cells] if kept.fractions else kept.cells
        node = cells_node(cells, self, f"{_NAME}[{name!r}]", _place, kept.unit)
        node.note = self.note
        if isinstance(node, Column) and (written := kept.written):
            node.written = lambda: column_of(written, _place, table=self)
        return node


class _TiedParts(Node):
    """A column of objects or lists, whose parts hang together as its rows do."""

    def __init__(self, whole: Node, ties: Ties) -> None:
        self._whole = whole
        self._ties = ties

    def names(self) -> Sequence[str]:
        return self._whole.names()

    def child(self, key: str | int) -> Node:
        return _tied(self._whole.child(key), self._ties)


def _tied(node: Node, ties: Ties) -> Node:
    import numpy as np

    if ties == Ties():
        return node
    if not isinstance(node, Column):
        return _TiedParts(node, ties)
    node.clusters = None if ties.clusters is None else np.array(ties.clusters)
    node.runs = None if ties.runs is None else np.array(ties.runs)
    node.serial = ties.serial
    return node


def _place(row: int) -> str:
    return f"{_NAME}, row {row + 1}"


def _plain(cell: Cell) -> Cell | float:
    """The narrowest type that loses nothing, so that scores make an ordinary column."""
    if cell is None or cell.denominator == 1:
        return cell if cell is None else int(cell)
    return near if isinstance(near := stored(cell), float) else cell
