"""A judge's transcript as a table. The transcript holds no score: each is derived from its raw reply."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from statistics import median
from typing import Any, Literal

import msgspec
from msgspec import Struct

from crucible.base.numbers import exact, stored
from crucible.expect.data import Lacking, Node
from crucible.model.judge import DISSENT, PAIRWISE_COLUMNS, RUBRIC_COLUMNS, Judge, Reply
from crucible.readers import File, Options
from crucible.readers.judge_replies import Ruling, ruling_of
from crucible.readers.values import table_of

Cell = int | Fraction | None


class Exchange(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One question, and what each judge made of it."""

    row: int
    prompt: str
    label: str
    """What the reply puts before its ruling. The judged text never holds it."""
    swapped: bool = False
    """Whether the second of the compared columns was shown as A."""
    replies: dict[str, Reply] = {}
    failures: dict[str, str] = {}


class Kept(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A column of the rows that were judged."""

    cells: list[Any]
    unit: str = ""
    fractions: bool = False
    """Whether the text in it spells numbers that no float stands for."""


class Transcript(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    judge: Judge
    instructions: str
    """The system message of every question."""
    rows: int
    columns: dict[str, Kept]
    exchanges: list[Exchange]
    """A row with an empty cell in a column to be shown has none."""


def read(files: Sequence[File], options: Options) -> Node:
    if len(files) != 1:
        raise Lacking("measurement", f"a judge leaves one transcript, and there are {len(files)}. Name one.")
    (file,) = files
    try:
        transcript = msgspec.json.decode(file.read(), type=Transcript)
        _check_shape(transcript)
    except (ValueError, RecursionError) as error:
        problem = f"{file.name} is not a judge's transcript ({error}). Run the judge again."
        raise Lacking("measurement", problem) from None
    columns: dict[str, Sequence[Any]] = {
        name: [_plain(cell) for cell in cells] for name, cells in _judged_columns(transcript).items()
    }
    units = {}
    judged = set(columns)
    for original, kept in transcript.columns.items():
        name = original
        while name in judged or (name != original and name in transcript.columns) or name in columns:
            name = f"rows_{name}"
        cells = kept.cells
        columns[name] = [exact(c) if isinstance(c, str) else c for c in cells] if kept.fractions else cells
        units[name] = kept.unit
    return table_of(columns, units, "the judge's table")


def ruling_in(exchange: Exchange, member: str, judge: Judge) -> Ruling | None:
    if (reply := exchange.replies.get(member)) is None:
        return None
    return ruling_of(reply, exchange.label, judge, bare=judge.members[member].model is None)


def _check_shape(transcript: Transcript) -> None:
    if {len(kept.cells) for kept in transcript.columns.values()} != {transcript.rows}:
        raise ValueError("its columns do not have the stated number of rows")
    asked = Counter((exchange.row, exchange.swapped) for exchange in transcript.exchanges)
    if any(times > 1 or not 0 <= row < transcript.rows for (row, _), times in asked.items()):
        raise ValueError("a question is there twice, or belongs to no row")


def _judged_columns(transcript: Transcript) -> dict[str, list[Cell]]:
    judge = transcript.judge
    each = {member: _columns_of(member, transcript) for member in judge.members}
    if not judge.panel:
        return next(iter(each.values()))
    names = PAIRWISE_COLUMNS if judge.compare else RUBRIC_COLUMNS
    columns: dict[str, list[Cell]] = {name: [] for name in (*names, DISSENT)}
    for row in range(transcript.rows):
        votes: dict[str, list[Any]] = {name: [own[name][row] for own in each.values()] for name in names}
        # A panel that lacks a member is another panel, so the row is left empty.
        joint = {} if None in votes["score"] else _joint(votes)
        for name, cells in columns.items():
            cells.append(joint.get(name))
    for member, own in each.items():
        columns |= {member if name == "score" else f"{member}_{name}": cells for name, cells in own.items()}
    return columns


def _joint(votes: dict[str, list[Any]]) -> dict[str, Cell]:
    if "win" not in votes:
        return {"score": median(map(Fraction, votes["score"])), DISSENT: int(len(set(votes["score"])) > 1)}
    win, loss = (int(2 * sum(votes[name]) > len(votes[name])) for name in ("win", "loss"))
    dissent = int(len(set(zip(votes["win"], votes["loss"], strict=True))) > 1)
    return {"score": win, "win": win, "loss": loss, "agree": int(all(votes["agree"])), DISSENT: dissent}


def _columns_of(member: str, transcript: Transcript) -> dict[str, list[Cell]]:
    judge, rows = transcript.judge, range(transcript.rows)
    rulings = {(e.row, e.swapped): ruling_in(e, member, judge) for e in transcript.exchanges}
    if not judge.compare:
        scores = (rulings.get((row, False)) for row in rows)
        return {"score": [Fraction(score) if isinstance(score, int | Decimal) else None for score in scores]}
    pairs = [(rulings.get((row, False)), rulings.get((row, True))) for row in rows]

    def among(*outcomes: tuple[str, str]) -> list[Cell]:
        return [None if None in pair else int(pair in outcomes) for pair in pairs]

    win, loss, tie = ("A", "B"), ("B", "A"), ("tie", "tie")
    return {"score": among(win), "win": among(win), "loss": among(loss), "agree": among(win, loss, tie)}


def _plain(cell: Cell) -> Cell | float:
    """The narrowest type that loses nothing, so that scores make an ordinary column."""
    if cell is None or cell.denominator == 1:
        return cell if cell is None else int(cell)
    return near if isinstance(near := stored(cell), float) else cell
