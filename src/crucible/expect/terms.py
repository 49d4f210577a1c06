"""Tokens to the tree of one quantity or condition."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from crucible.base.errors import InputError, nearest
from crucible.base.numbers import MAX_DIGITS, exact, parse_decimal
from crucible.expect.syntax import (
    CONDITIONS,
    Abs,
    Aggregate,
    Arithmetic,
    Comparison,
    Constant,
    Fact,
    Logic,
    Not,
    Path,
    Term,
    Text,
)
from crucible.expect.tokens import Token, error_at, tokenize, unquote
from crucible.expect.units import combined, describe, parse_unit

MAX_NESTING = 32
MAX_OPERATORS = 150
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
TRUTHS = {"true": 1, "True": 1, "false": 0, "False": 0}
_FACTS = ("size", "duration", "exit_code")
_FUNCTIONS = ("mean", "median", "p95", "quantile", "rate", "count", "sum", "min", "max", "abs", *_FACTS)
_PERCENTILE = re.compile(r"p(100|[0-9]{1,2}(?:\.[0-9]{1,10})?)|p(9{3,10})")
OUTSIDE_A_CALL = (
    "a condition belongs inside a call, as in rate(...) or count(...). "
    "To require several things, give 'expect' a list."
)


def is_too_long(value: Fraction) -> bool:
    """Whether arithmetic has gone past what a record can spell: about 3,600 digits."""
    return max(value.numerator.bit_length(), value.denominator.bit_length()) > 12 * MAX_DIGITS


class TermParser:
    """Recursive descent, one method a level of precedence."""

    def __init__(self, text: str, sources: frozenset[str] | None) -> None:
        self.text = text
        self.sources = sources
        self.tokens = tokenize(text)
        self.index = 0
        self._nesting = self._operators = self._aggregates = 0
        self.beside_percentages: list[Term] = []
        self.beside_points: list[Term] = []
        self._hints: dict[int, tuple[Term, list[Term]]] = {}
        """By a literal's identity, because 50% and 0.5 are equal terms: where to list what it meets."""

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self, *words: str) -> Token | None:
        token = self.tokens[self.index]
        if token.text not in words or token.kind == "unit":
            return None
        self.index += 1
        return token

    def error(self, problem: str, token: Token | None = None) -> InputError:
        return error_at(self.text, (token or self.next).at, problem)

    def unexpected(self, wanted: str) -> InputError:
        word = self.next.text
        if word == "=":
            return self.error("write '==' to compare.")
        if word in ("and", "or", "not", *COMPARISONS) and self._nesting and not self._aggregates:
            return self.error(OUTSIDE_A_CALL)
        return self.error(f"expected {wanted}, found {repr(word[:40]) if word else 'the end'}.")

    def sum(self) -> Term:
        term = self._product()
        while sign := self._operator("+", "-"):
            right = self._product()
            self._note_scale(term, right)
            term = self.arithmetic(sign.text, term, right, sign)
        return term

    def _note_scale(self, left: Term, right: Term) -> None:
        for one, other in ((left, right), (right, left)):
            if hint := self._hints.get(id(one)):
                hint[1].append(other)

    def arithmetic(self, sign: str, left: Term, right: Term, token: Token) -> Term:
        if isinstance(left, Text) or isinstance(right, Text):
            raise self.error("text cannot be used in arithmetic. Write numbers without quotes.", token)
        if not (isinstance(left, Constant) and isinstance(right, Constant)):
            return Arithmetic(sign, left, right)
        if sign == "/" and right.value == 0:
            raise self.error("this divides by zero.", token)
        unit = combined(sign, left.unit, right.unit) if sign in "*/" else self.shared_unit(left, right, token)
        value = OPERATIONS[sign](left.value, right.value)
        if is_too_long(value):
            raise self.error("this number has too many digits.", token)
        return Constant(value, unit)

    def shared_unit(self, left: Constant, right: Constant, token: Token) -> str:
        units = {constant.unit for constant in (left, right) if constant.unit or constant.value}
        if len(units) > 1:
            kinds = f"{describe(left.unit)} and {describe(right.unit)}"
            raise self.error(f"{kinds} do not fit together. Give both the same kind of unit.", token)
        return left.unit or right.unit

    def _operator(self, *words: str) -> Token | None:
        if token := self.take(*words):
            self._operators += 1
            if self._operators > MAX_OPERATORS:
                raise self.error(f"an expectation may have {MAX_OPERATORS} operators. Split it.", token)
        return token

    def _require(self, word: str) -> None:
        if not self.take(word):
            raise self.unexpected(repr(word))

    def _nested(self) -> Term:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self.error(f"brackets may nest {MAX_NESTING} deep. Remove some.")
        return self._logic("or") if self._aggregates else self.sum()

    def _close(self) -> None:
        self._require(")")
        self._nesting -= 1

    def _logic(self, word: str) -> Term:
        def operand() -> Term:
            return self._logic("and") if word == "or" else self._negation()

        term = operand()
        while sign := self._operator(word):
            term = Logic(word, self._condition(term, sign), self._condition(operand(), sign))
        return term

    def _condition(self, term: Term, token: Token) -> Term:
        if not isinstance(term, (Path, *CONDITIONS)):
            raise self.error("this needs a condition on rows, such as r.task == 'a'.", token)
        return term

    def _negation(self) -> Term:
        if sign := self._operator("not"):
            return Not(self._condition(self._negation(), sign))
        left = self.sum()
        chain: Term | None = None
        while sign := self._operator(*COMPARISONS):
            right = self.sum()
            if isinstance(left, Constant | Text) and isinstance(right, Constant | Text):
                raise self.error("this compares constants only. Write a column as src['name'].", sign)
            self._note_scale(left, right)
            link = Comparison(sign.text, left, right)
            chain, left = link if chain is None else Logic("and", chain, link), right
        return left if chain is None else chain

    def _product(self) -> Term:
        term = self._signed()
        while sign := self._operator("*", "/"):
            term = self.arithmetic(sign.text, term, self._signed(), sign)
        return term

    def _signed(self) -> Term:
        if sign := self._operator("-", "+"):
            term = self._signed()
            signed = term if sign.text == "+" else self.arithmetic("*", Constant(Fraction(-1)), term, sign)
            if hint := self._hints.get(id(term)):
                self._hints[id(signed)] = signed, hint[1]
            return signed
        return self._atom()

    def _atom(self) -> Term:
        token = self.next
        if self.take("("):
            term = self._nested()
            self._close()
            return term
        if token.kind not in ("number", "text", "name") or token.text in ("and", "or", "not"):
            raise self.unexpected("a number, a source or a function")
        self.index += 1
        if token.kind == "number":
            return self._number(token)
        if token.kind == "text":
            return Text(unquote(token.text))
        if token.text in TRUTHS:
            return Constant(Fraction(TRUTHS[token.text]))
        return self._call(token) if self.take("(") else self._path(token)

    def _number(self, token: Token) -> Constant:
        try:
            value = exact(parse_decimal(token.text.replace("_", "")))
        except ValueError:
            value = None
        if value is None:
            raise self.error(f"a number may have {MAX_DIGITS} digits, and an exponent of that size.", token)
        if self.next.kind != "unit":
            constant = Constant(value)
            if value > 1:
                self._hints[id(constant)] = constant, self.beside_points
            return constant
        try:
            unit = parse_unit(self.next.text)
        except InputError as error:
            raise self.error(str(error)) from None
        constant = Constant(value * unit.scale, unit.dimension)
        if self.next.text == "%" and 0 < constant.value <= 1:
            self._hints[id(constant)] = constant, self.beside_percentages
        self.index += 1
        return constant

    def _path(self, name: Token) -> Path:
        if self.sources is not None and name.text not in self.sources:
            mend = nearest(name.text, sorted(self.sources)) or "Define it under 'sources'."
            if any("-" in known and self.text.startswith(known, name.at) for known in self.sources):
                mend = "A hyphen is read as a minus: rename the source with an underscore."
            elif self._aggregates:
                mend += " A column is written src.name, and text goes in quotes."
            raise self.error(f"unknown source {name.text[:40]!r}. {mend}", name)
        keys: list[str | int] = []
        while step := self.take(".", "["):
            keys.append(self._field() if step.text == "." else self._item())
        return Path(name.text, tuple(keys))

    def _field(self) -> str:
        token = self.next
        if token.kind != "name":
            raise self.unexpected("a name (write any other as ['name'])")
        self.index += 1
        return token.text

    def _item(self) -> str | int:
        backwards, token = self.take("-"), self.next
        key: str | int
        if token.kind == "text" and not backwards:
            key = unquote(token.text)
        elif token.text.isdecimal() and len(token.text) < 19:
            key = -int(token.text) if backwards else int(token.text)
        else:
            raise self.unexpected("a name in quotes, or a whole number")
        self.index += 1
        self._require("]")
        return key

    def _call(self, name: Token) -> Term:
        function = name.text
        if function not in _FUNCTIONS and not _PERCENTILE.fullmatch(function):
            raise self.error(f"unknown function {function[:40]!r}. {nearest(function, _FUNCTIONS)}", name)
        over_rows = function not in ("abs", *_FACTS)
        self._aggregates += over_rows
        arguments, where = self._arguments(over_rows)
        self._aggregates -= over_rows
        if function == "count" and not arguments and where is not None:
            arguments, where = [where], None
        if len(arguments) != 1 + (function == "quantile"):
            wanted = (
                "a column and a level, as in quantile(r.t, 0.9)" if function == "quantile" else "one argument"
            )
            raise self.error(
                f"{function}() takes {wanted}{', then where=... if you wish' * over_rows}.", name
            )
        argument = arguments[0]
        if function in _FACTS:
            if not isinstance(argument, Path) or argument.keys:
                raise self.error(f"{function}() takes the name of a source, as in {function}(src).", name)
            return Fact(function, argument.source)
        if function == "abs" and isinstance(argument, Constant):
            return Constant(abs(argument.value), argument.unit)
        if isinstance(argument, Constant | Text):
            raise self.error(f"{function}() takes something measured, such as src.name or src['name'].", name)
        return self._aggregate(name, arguments, where) if over_rows else Abs(argument)

    def _arguments(self, over_rows: bool) -> tuple[list[Term], Term | None]:
        arguments: list[Term] = []
        where = None
        nesting = self._nesting
        while self.next.text != ")" and where is None:
            self._nesting = nesting
            if over_rows and self.next.text == "where" and self.tokens[self.index + 1].text == "=":
                keyword = self.next
                self.index += 2
                where = self._condition(self._nested(), keyword)
            else:
                arguments.append(self._nested())
            if not self.take(","):
                break
        self._require(")")
        self._nesting = nesting
        return arguments, where

    def _aggregate(self, name: Token, arguments: list[Term], where: Term | None) -> Aggregate:
        if name.text == "quantile":
            level = arguments[1]
            if not isinstance(level, Constant) or level.unit or not 0 <= level.value <= 1:
                raise self.error("a quantile's level is a number from 0 to 1, such as 0.95.", name)
            return Aggregate("quantile", arguments[0], where, level.value)
        if percentile := _PERCENTILE.fullmatch("p50" if name.text == "median" else name.text):
            share = Fraction(percentile[1]) / 100 if percentile[1] else Fraction(f"0.{percentile[2]}")
            return Aggregate("quantile", arguments[0], where, share)
        return Aggregate(name.text, arguments[0], where)
