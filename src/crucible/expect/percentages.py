"""Shares and numbers out of 100 must not be mixed: 45 would meet `>= 90%`, and 45% would meet `<= 5`."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from crucible.expect.bound import Bound
from crucible.expect.data import Column, Lacking, Node, Summaries, Summary
from crucible.expect.origin import Origin
from crucible.expect.syntax import Abs, Aggregate, Arithmetic, Constant, Expectation, Path, Term
from crucible.expect.units import parse_unit

_NEGATION = Constant(Fraction(-1))


def require_shares(
    expectation: Expectation, origins: Mapping[str, Origin], value_of: Callable[[Term], Fraction]
) -> None:
    """Raises Lacking where a percentage meets a count, or a number above 1 that has no unit."""
    operands = expectation.beside_percentages
    if _needs_a_share(expectation.quantity, expectation.bound):
        operands += (expectation.quantity,)
    for operand in operands:
        calls = (term for term in expectation.quantity.walk() if isinstance(term, Aggregate))
        around = (call for call in calls if operand in call.argument.walk())
        for term, call in _unscaled(operand, next(around, None)):
            if isinstance(term, Aggregate):
                raise Lacking("value", "a count is compared with a percentage. Use rate(), or divide it.")
            if origins[term.source].has_unit(term):
                continue
            if _exceeds_one(_largest(term, origins[term.source].find(term).node, call), value_of):
                name = next((key for key in reversed(term.keys) if isinstance(key, str)), term.source)
                raise Lacking(
                    "value",
                    f"{term} is compared with a percentage, but goes above 1 and has no unit. In the "
                    f"source's 'units', give {name!r} the unit '%' if it is out of 100, or 'x' if it is a "
                    "ratio. Divide a count by its total.",
                )


def refuse_points(expectation: Expectation, origins: Mapping[str, Origin]) -> None:
    """Raises Lacking where what is in per cent meets a bare number above 1."""
    operands, bound = expectation.beside_points, expectation.bound
    if not bound.shown_unit and max(map(abs, bound.ends)) > 1:
        operands += (expectation.quantity,)
    for operand in operands:
        for term, _ in _unscaled(operand, None):
            if isinstance(term, Path) and origins[term.source].find(term).unit == parse_unit("%"):
                raise Lacking("value", f"{term} is in per cent, but meets a bare number. Write that with %.")


def _needs_a_share(quantity: Term, bound: Bound) -> bool:
    """Whether a number out of 100 could meet this bound by being 100 times too large."""
    if bound.shown_unit != "%" or not 0 < max(map(abs, bound.ends)) <= 1:
        return False
    sums = (term for term in quantity.walk() if isinstance(term, Arithmetic) and term.operator in "+-")
    is_shifted = any(isinstance(part, Constant) for term in sums for part in term.parts)
    return is_shifted or bound.negated or not bound.holds_for_all(Fraction(0), Fraction(0))


def _unscaled(term: Term, call: Aggregate | None) -> Iterator[tuple[Path | Aggregate, Aggregate | None]]:
    """The names and counts whose scale the term keeps, each with the call that it stands in."""
    if isinstance(term, Path) or (isinstance(term, Aggregate) and term.function == "count"):
        yield term, call
    elif isinstance(term, Aggregate):
        yield from _unscaled(term.argument, term)
    elif isinstance(term, Abs) or (
        isinstance(term, Arithmetic) and (term.operator in "+-" or term.left == _NEGATION)
    ):
        for part in term.parts:
            yield from _unscaled(part, call)


def _largest(path: Path, node: Node, call: Aggregate | None) -> Term:
    if call and (call.function == "sum" or isinstance(node, Summary | Summaries)):
        return call
    return Aggregate("max", Abs(path), call and call.where) if isinstance(node, Column) else path


def _exceeds_one(term: Term, value_of: Callable[[Term], Fraction]) -> bool:
    try:
        return abs(value_of(term)) > 1
    except Lacking:
        # The quantity itself was read, so these are rows that it had no need of.
        return False
