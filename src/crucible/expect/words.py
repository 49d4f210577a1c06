"""Conditions on text. One that could only ever be false by accident is refused, not counted."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from crucible.expect.cells import Cells, Gap, Words, condition
from crucible.expect.data import Lacking
from crucible.expect.numbers import Array
from crucible.expect.terms import FLIPPED, OPERATIONS


def compare_text(operator: str, left: Cells, right: Cells, fill: Fraction | None) -> Cells:
    """At least one side is text. `fill` is the claim's `missing`, where that is a number."""
    if left.scalar is not None:
        left, operator, right = right, FLIPPED[operator], left
    if isinstance(left.scalar, str) and isinstance(right.scalar, str):
        return condition(np.array([OPERATIONS[operator](left.scalar, right.scalar)]), left, right)
    if blank := next(filter(None, map(_if_all_empty, (left, right))), None):
        # A column with nothing in it has no type to be wrong about.
        holds, note = np.zeros(len(blank.numeric()), bool), ""
    elif isinstance(right.scalar, str):
        holds, note = _against_literal(operator, left, _words(left, right), right.scalar)
    else:
        holds, note = _against_column(operator, left, _words(left, right), right)
    if fill is None:
        return condition(holds, left, right, note=note)
    # A number equals no text. That is what the claim meant only where it is also the condition's value.
    gaps = []
    for side in (left, right):
        if side.column is not None and side.column.empty is not None:
            empty = side.column.empty if side.order is None else side.column.empty[side.order]
            if fill == {"==": 0, "!=": 1}.get(operator):
                holds = np.where(empty, bool(fill), holds)
            else:
                mend = (
                    "A number cannot fill text, but for 0 with '==' and 1 with '!='. Say missing = \"drop\"."
                )
                gaps.append(Gap(empty, f"{side.label} is empty", mend))
    return condition(holds, left, right, gaps=(*left.gaps, *right.gaps, *gaps), note=note)


def _if_all_empty(cells: Cells) -> Cells | None:
    empty = cells.column.empty if cells.column and cells.numbers is not None else None
    return cells if empty is not None and empty.all() else None


def _words(cells: Cells, other: Cells) -> Words:
    if cells.words is None or isinstance(other.scalar, Fraction):
        text, number = (cells, other) if cells.numbers is None else (other, cells)
        raise _unlike(text, number)
    return cells.words


def _unlike(text: Cells, number: Cells) -> Lacking:
    odd = f" ({text.column.odd})" if text.column and text.column.odd else ""
    kinds = f"{text.label} is text{odd}, but {number.label} is a number or a truth value"
    mend = "Mend that cell, or put" if odd else "Put"
    return Lacking("value", f"{kinds}. {mend} quotes around text, and only around text.")


def _against_literal(operator: str, cells: Cells, words: Words, literal: str) -> tuple[Array, str]:
    codes, known = words.codes
    if operator not in ("==", "!="):
        _refuse_order_of_numbers(cells, [literal])
        return np.array([OPERATIONS[operator](word, literal) for word in known])[codes], ""
    if literal in known:
        return OPERATIONS[operator](codes, known[literal]), ""
    loose = _loosely(literal)
    for word in known:
        if _loosely(word) == loose:
            problem = f"no cell of {cells.label} is {literal[:60]!r}, but some are {word[:60]!r}."
            raise Lacking("value", f"{problem} Spell it as the file does.")
    if cells.numbers is not None and isinstance(loose, str):
        raise _unlike(Cells(repr(literal[:60])), cells)
    return np.full(len(codes), operator == "!="), f"no cell of {cells.label} is {literal[:60]!r}"


def _against_column(operator: str, left: Cells, words: Words, right: Cells) -> tuple[Array, str]:
    others = _words(right, left)
    if operator not in ("==", "!="):
        _refuse_order_of_numbers(left, words.codes[1])
        _refuse_order_of_numbers(right, others.codes[1])
    holds: Array = OPERATIONS[operator](words.cells, others.cells)
    if left.numbers is None and right.numbers is None:
        return holds, ""
    text, number = (left, right) if left.numbers is None else (right, left)
    differing = ~holds if operator == "==" else holds
    pairs = zip(words.cells[differing].tolist(), others.cells[differing].tolist(), strict=True)
    # 1 and 1.0 are equal as numbers and differ as text, and words alone would never equal a number.
    if differing.all() or any(_loosely(first) == _loosely(second) for first, second in pairs):
        raise _unlike(text, number)
    return holds, f"compared as text, since {text.column.odd}" if text.column and text.column.odd else ""


def _refuse_order_of_numbers(cells: Cells, words: Iterable[str]) -> None:
    if cells.numbers is not None or any(not isinstance(_loosely(word), str) for word in words):
        odd = f" ({cells.column.odd})" if cells.column and cells.column.odd else ""
        problem = f"{cells.label} would be ordered as text{odd}, in which '10' comes before '9'."
        raise Lacking(
            "value", f"{problem} Write numbers without quotes, and mend any cell that is no number."
        )


def _loosely(word: str) -> str | float:
    try:
        return float(word) if any(map(str.isdigit, word)) else word.strip().casefold()
    except ValueError:
        return word.strip().casefold()
