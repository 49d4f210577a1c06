"""Finds bounds that no evidence could break. It knows only what is certain, so it raises no false alarm."""

from collections.abc import Mapping
from fractions import Fraction

from crucible.expect.display import show_bound, show_number
from crucible.expect.ranges import Range, combine, reciprocal
from crucible.expect.syntax import (
    CONDITIONS,
    Abs,
    Aggregate,
    Arithmetic,
    Comparison,
    Constant,
    Expectation,
    Fact,
    Logic,
    Not,
    Path,
    Term,
)

_ZERO, _ONE = Fraction(0), Fraction(1)
_SHARE = Range(_ZERO, _ONE)
_NOT_NEGATIVE = Range(_ZERO)
_TEST_COUNTS = ("total", "passed", "failed", "errors", "skipped", "flaky")
_COVERAGE = ("cobertura", "lcov", "coverage-json")
_TABLES = ("csv", "tsv", "jsonl", "parquet", "text")
_BENCHMARKS = (
    *("pytest-benchmark", "hyperfine", "pyperf", "google-benchmark"),
    *("go-bench", "cargo-bench", "criterion", "jmh"),
)


def cannot_fail(expectation: Expectation, formats: Mapping[str, str | None]) -> str:
    """Why the expectation holds whatever is measured; empty where it can fail.

    `formats` gives each source's `format` key.
    """
    bound = expectation.bound
    low, high = _Analysis(formats).range(expectation.quantity).ends
    if not bound.holds_for_all(low, high):
        return ""
    if low is not None and low == high:
        fact = f"is always {show_number(low, bound)}"
    elif low is not None and high is not None:
        fact = f"always lies between {show_number(low, bound)} and {show_number(high, bound)}"
    elif low is not None:
        fact = f"is never below {show_number(low, bound)}"
    else:
        fact = f"is never above {show_number(high or _ZERO, bound)}"
    return f"the quantity {fact}, so '{show_bound(bound)}' cannot fail"


class _Analysis:
    def __init__(self, formats: Mapping[str, str | None]) -> None:
        self._formats = formats

    def range(self, term: Term) -> Range:
        match term:
            case Constant(value):
                return Range(value, value)
            case Fact():
                return _NOT_NEGATIVE
            case Path():
                return self._field(term)
            case Abs(operand):
                return self.range(operand).absolute()
            case Aggregate():
                return self._aggregate(term)
            case Arithmetic():
                return self._arithmetic(term)
        return self._condition(term) if isinstance(term, CONDITIONS) else Range()

    def _field(self, path: Path) -> Range:
        format = self._formats.get(path.source)
        if self._is_test_count(path):
            return _NOT_NEGATIVE
        if format in _COVERAGE and path.keys[-1:] in (("lines",), ("branches",)):
            return _SHARE
        return _NOT_NEGATIVE if format in _BENCHMARKS and len(path.keys) == 1 else Range()

    def _is_test_count(self, path: Path) -> bool:
        return self._formats.get(path.source) == "junit" and bool(path.keys) and path.keys[-1] in _TEST_COUNTS

    def _aggregate(self, term: Aggregate) -> Range:
        values = self.range(term.argument)
        if term.where is not None and term.where == term.argument:
            values = Range(_ONE, _ONE)
        if term.function == "count":
            return (
                Range(_ZERO, _ZERO)
                if isinstance(term.argument, CONDITIONS) and not values.high
                else _NOT_NEGATIVE
            )
        if term.function == "sum":
            return combine("*", values, _NOT_NEGATIVE)
        if term.function == "rate":
            return Range(max(values.low, _ZERO), min(values.high, _ONE))
        return values

    def _arithmetic(self, term: Arithmetic) -> Range:
        left, right = self.range(term.left), self.range(term.right)
        below, above = self._at_most(term.left, term.right), self._at_most(term.right, term.left)
        if term.operator == "/":
            if below and above:
                return Range(_ONE, _ONE)
            # A zero divisor gives no verdict, so only the other values count.
            plain = combine("*", left, reciprocal(right))
            order = (
                (_SHARE if below else Range(_ONE) if above else plain)
                if min(left.low, right.low) >= 0
                else plain
            )
        else:
            plain = order = combine(term.operator, left, right)
            if term.operator == "-":
                order = Range(_ZERO if above else plain.low, _ZERO if below else plain.high)
            elif term.operator == "*" and term.left == term.right:
                order = _NOT_NEGATIVE
        return Range(max(plain.low, order.low), min(plain.high, order.high))

    def _at_most(self, left: Term, right: Term) -> bool:
        if left == right:
            return True
        if isinstance(left, Path) and isinstance(right, Path):
            return (
                self._is_test_count(left)
                and (left.source, left.keys[:-1]) == (right.source, right.keys[:-1])
                and (
                    right.keys[-1:] == ("total",) or left.keys[-1:] + right.keys[-1:] == ("errors", "failed")
                )
            )
        if not (isinstance(left, Aggregate) and isinstance(right, Aggregate)):
            return False
        if left.function == right.function == "count":
            sources = {term.source for term in left.walk() if isinstance(term, Path | Fact)}
            return (
                right == Aggregate("count", Path(min(sources))) and len(sources) == 1 and self._is_flat(left)
            )
        if (left.argument, left.where) != (right.argument, right.where) or {left.function, right.function} & {
            "count",
            "sum",
        }:
            return False
        if left.level is not None and right.level is not None:
            return left.level <= right.level
        return left.function == "min" or right.function == "max"

    def _condition(self, term: Term) -> Range:
        if isinstance(term, Comparison):
            gap = self._arithmetic(Arithmetic("-", term.left, term.right))
            possible = {"<": gap.low < 0, "=": gap.holds_zero(), ">": gap.high > 0}
            holding = {"==": "=", "!=": "<>"}.get(term.operator, term.operator)
            outcomes = [Fraction(order in holding) for order in possible if possible[order]]
            return Range(min(outcomes), max(outcomes))
        parts = [self._condition(part) if isinstance(part, CONDITIONS) else _SHARE for part in term.parts]
        if not isinstance(term, Logic):
            return combine("-", Range(_ONE, _ONE), parts[0])
        if term.left == Not(term.right) or term.right == Not(term.left):
            return Range(_ONE, _ONE) if term.operator == "or" else Range(_ZERO, _ZERO)
        pick = min if term.operator == "and" else max
        return Range(pick(part.low for part in parts), pick(part.high for part in parts))

    def _is_flat(self, term: Term) -> bool:
        """Whether it uses only columns of sources that are certain to be one table each."""
        paths = (path for path in term.walk() if isinstance(path, Path))
        return all(len(path.keys) == 1 and self._formats.get(path.source) in _TABLES for path in paths)
