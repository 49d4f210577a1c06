"""A judge's transcript, and the columns that follow from it. It holds raw replies and no score."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction
from statistics import median
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from crucible.model.judge import DISSENT, PAIRWISE_COLUMNS, RUBRIC_COLUMNS, Judge, Reply
from crucible.readers.judge_replies import Ruling, ruling_of

Cell = int | Fraction | None
Ordinal = Annotated[int, Meta(ge=0, lt=2**31)]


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
    written: list[str | None] | None = None
    """For numbers that were read from text: the cells as the file spells them."""


class Ties(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How the rows hang together, as `Column` has it. Their scores are no more independent than they are."""

    clusters: list[Ordinal] | None = None
    runs: list[Ordinal] | None = None
    serial: bool = False


class Transcript(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    judge: Judge
    instructions: str
    """The system message of every question."""
    rows: int
    note: str
    """What the rows' reader had to say of them, such as that only a part of the data set ran."""
    columns: dict[str, Kept]
    ties: Ties
    exchanges: list[Exchange]
    """A row with an empty cell in a column to be shown has none."""


def ruling_in(exchange: Exchange, member: str, judge: Judge) -> Ruling | None:
    if (reply := exchange.replies.get(member)) is None:
        return None
    return ruling_of(reply, exchange.label, judge, bare=judge.members[member].model is None)


def check_shape(transcript: Transcript) -> None:
    lists = [each for kept in transcript.columns.values() for each in (kept.cells, kept.written)]
    lists += [transcript.ties.clusters, transcript.ties.runs]
    if {len(each) for each in lists if each is not None} != {transcript.rows}:
        raise ValueError("its columns do not have the stated number of rows")
    asked = Counter((exchange.row, exchange.swapped) for exchange in transcript.exchanges)
    if any(times > 1 or not 0 <= row < transcript.rows for (row, _), times in asked.items()):
        raise ValueError("a question is there twice, or belongs to no row")


def judged_columns(transcript: Transcript) -> dict[str, list[Cell]]:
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
