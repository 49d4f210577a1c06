"""What an expectation holds to, in the terms that prose uses."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from crucible.expect.bound import Bound
from crucible.expect.syntax import (
    Abs,
    Aggregate,
    Arithmetic,
    Comparison,
    Constant,
    Expectation,
    Fact,
    Path,
    Term,
)
from crucible.prose.amounts import unit_named
from crucible.prose.ratios import as_ratio

_COUNTS = ("count", "total", "n", "passed", "failed", "errors", "skipped", "flaky", "failures", "warnings")


class Limit(Struct, frozen=True):
    written: str
    bound: Bound
    shape: Literal["ratio", "difference", "rate", "count", "value"]
    """The bound of a ratio is on one quantity over the other, however the expectation spelled it."""
    names: str
    """The words of the quantity, in lower case."""


def limits(expectation: Expectation) -> Iterator[Limit]:
    quantity, bound, written = expectation.quantity, expectation.bound, expectation.text
    names = " ".join(re.findall(r"[a-z]+", " ".join(_names(quantity)).lower()))
    if isinstance(quantity, Arithmetic) and quantity.operator == "/" and isinstance(quantity.left, Abs):
        quantity = Abs(Arithmetic("/", quantity.left.operand, quantity.right))
    if isinstance(quantity, Abs) and bound.low is None and bound.high is not None:
        both_ways = Bound(-bound.high, bound.high, unit=bound.unit, shown_unit=bound.shown_unit)
        quantity, bound = quantity.operand, both_ways
    if ratio := as_ratio(quantity, bound):
        yield Limit(written, ratio, "ratio", names)
    elif isinstance(quantity, Aggregate) and quantity.function in ("rate", "count"):
        yield Limit(written, bound, "rate" if quantity.function == "rate" else "count", names)
        if inner := _condition_kept(quantity.argument, bound):
            yield Limit(written, inner, "value", names)
    elif isinstance(quantity, Arithmetic) and quantity.operator == "-":
        yield Limit(written, _in_named_unit(bound, names), "difference", names)
    else:
        is_whole = not bound.unit and not bound.shown_unit and all(end.denominator == 1 for end in bound.ends)
        is_count = is_whole and names.rpartition(" ")[2] in _COUNTS
        yield Limit(written, _in_named_unit(bound, names), "count" if is_count else "value", names)


def _names(quantity: Term) -> Iterator[str]:
    for term in quantity.walk():
        if isinstance(term, Path):
            yield re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(term))
        elif isinstance(term, Comparison) and term.operator == "!=":
            yield "wrong"
        elif isinstance(term, Fact):
            yield "n" if term.function == "exit_code" else term.function


def _in_named_unit(bound: Bound, names: str) -> Bound:
    """A bare bound on a field such as latency_ms or size_kb is in that unit."""
    word = names.rpartition(" ")[2]
    named = unit_named(word) if len(word) > 1 and word != "min" else None
    return scaled(bound, *named) if named and not bound.unit and not bound.shown_unit else bound


def _condition_kept(condition: Term, bound: Bound) -> Bound | None:
    """The time or size that most rows are held to by rate(t < 50 ms) >= 99%, or by rate(t > 50 ms) <= 1%."""
    if not isinstance(condition, Comparison) or condition.operator[0] not in "<>":
        return None
    if not isinstance(end := condition.right, Constant) or not end.unit:
        return None
    is_ceiling = (condition.operator[0] == "<") == bool(bound.low)
    return Bound(None, end.value, unit=end.unit) if is_ceiling else Bound(end.value, unit=end.unit)


def scaled(bound: Bound, scale: Fraction, unit: str = "") -> Bound:
    low, high = (end and end * scale for end in (bound.low, bound.high))
    return Bound(low, high, negated=bound.negated, unit=unit)
