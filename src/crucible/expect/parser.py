"""The text of an expectation to its quantity and its bound. Nothing is ever passed to `eval`."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from crucible.base.errors import InputError
from crucible.expect.bound import Bound
from crucible.expect.syntax import Arithmetic, Comparison, Constant, Expectation, Fact, Path, Term, Text
from crucible.expect.terms import COMPARISONS, FLIPPED, OUTSIDE_A_CALL, TRUTHS, TermParser
from crucible.expect.tokens import Token
from crucible.expect.units import parse_unit

_ZERO = Constant(Fraction(0))
_TRUE = Bound(Fraction(1), Fraction(1), shown_unit="true")


class _Side(NamedTuple):
    term: Term
    tokens: list[Token]


def parse(text: str, sources: frozenset[str] | None = None) -> Expectation:
    """Raises InputError, with a caret at the spot. Names of sources are checked where `sources` is given."""
    if sources is None:
        return _parse(text)
    try:
        expectation = _parse(text)
        if sources.issuperset(expectation.sources):
            return expectation
    except InputError:
        pass
    # Once more with the names at hand, so that the error is the first in the text.
    return _Parser(text, sources).expectation()


@lru_cache(maxsize=65_536)
def _parse(text: str) -> Expectation:
    return _Parser(text, None).expectation()


class _Parser(TermParser):
    def expectation(self) -> Expectation:
        sides = [self._side()]
        signs: list[Token] = []
        while len(signs) < 2 and (sign := self.take(*COMPARISONS)):
            signs.append(sign)
            sides.append(self._side())
        spread = self.take("+-")
        tolerance = self._side() if spread else None
        self._finish(signs)
        if all(isinstance(side.term, Constant | Text) for side in sides):
            raise self.error("this compares constants only, so it measures nothing. Name a source.", signs[0])
        if spread and [sign.text for sign in signs] != ["=="]:
            raise self.error("a tolerance goes with '==', as in d.x == 5 +- 0.1.", spread)
        if any(isinstance(side.term, Text) for side in sides):
            quantity, bound = self._against_text(sides, signs[-1], spread), _TRUE
        elif len(signs) == 2:
            quantity, bound = sides[1].term, self._range(sides, signs)
        else:
            quantity, bound = self._single(sides[0], signs[0].text, sides[1], tolerance)
        uses = [term for term in quantity.walk() if isinstance(term, Path | Fact)]
        read = [use for use in uses if isinstance(use, Path)]
        sources, content = (tuple(dict.fromkeys(use.source for use in some)) for some in (uses, read))
        beside = tuple(self.beside_percentages), tuple(self.beside_points)
        return Expectation(self.text, quantity, bound, sources, content, *beside)

    def _side(self) -> _Side:
        start = self.index
        return _Side(self.sum(), self.tokens[start : self.index])

    def _finish(self, signs: list[Token]) -> None:
        if self.next.text in ("and", "or", "not", *COMPARISONS):
            raise self.error(OUTSIDE_A_CALL)
        if self.next.text == "," and self.tokens[self.index - 1].kind == "number":
            raise self.error("a number has no commas. Write 1000 or 1_000, and 0.5 with a point.")
        if self.next.kind != "end":
            raise self.unexpected("the end" if signs else "a comparison such as '<' or '>='")
        if not signs:
            raise self.error("there is no comparison. Add the bound, such as '>= 0.9' or '== true'.")

    def _against_text(self, sides: list[_Side], sign: Token, spread: Token | None) -> Term:
        field, text = sorted((side.term for side in sides[:2]), key=lambda term: isinstance(term, Text))
        if len(sides) > 2 or spread or sign.text not in ("==", "!=") or not isinstance(field, Path):
            problem = "text can only be compared with a field, by '==' or '!='. Write numbers without quotes."
            raise self.error(problem, sign)
        return Comparison(sign.text, field, text)

    def _range(self, sides: list[_Side], signs: list[Token]) -> Bound:
        if signs[0].text[0] != signs[1].text[0] or signs[0].text[0] not in "<>":
            raise self.error("a range is written LOW <= QUANTITY <= HIGH.", signs[1])
        if signs[0].text[0] == ">":
            sides, signs = sides[::-1], signs[::-1]
        low, high = (self._constant(side, "the ends of a range") for side in sides[::2])
        unit = self.shared_unit(low, high, signs[1])
        low_strict, high_strict = (len(sign.text) == 1 for sign in signs)
        if low.value > high.value or (low.value == high.value and (low_strict or high_strict)):
            raise self.error("no value lies in this range. Put the lower end first.", signs[1])
        shown = _shown_unit(sides[0].tokens + sides[2].tokens, unit)
        return Bound(low.value, high.value, low_strict, high_strict, unit=unit, shown_unit=shown)

    def _single(self, left: _Side, sign: str, right: _Side, tolerance: _Side | None) -> tuple[Term, Bound]:
        if isinstance(left.term, Constant):
            left, sign, right = right, FLIPPED[sign], left
        if isinstance(right.term, Constant):
            quantity, limit, written = left.term, right.term, right.tokens
        else:
            quantity, limit, written = Arithmetic("-", left.term, right.term), _ZERO, []
        if tolerance is None:
            bound = Bound(
                low=None if sign[0] == "<" else limit.value,
                high=None if sign[0] == ">" else limit.value,
                low_strict=sign == ">",
                high_strict=sign == "<",
                negated=sign == "!=",
                unit=limit.unit,
            )
        else:
            width = self._constant(tolerance, "a tolerance")
            if width.value < 0:
                raise self.error("a tolerance cannot be negative.", tolerance.tokens[0])
            unit = self.shared_unit(limit, width, tolerance.tokens[0])
            bound = Bound(limit.value - width.value, limit.value + width.value, unit=unit)
            written = written + tolerance.tokens
        return quantity, replace(bound, shown_unit=_shown_unit(written, bound.unit))

    def _constant(self, side: _Side, role: str) -> Constant:
        if not isinstance(side.term, Constant):
            problem = f"{role} must be constant. Give 'expect' a list of two comparisons instead."
            raise self.error(problem, side.tokens[0])
        return side.term


def _shown_unit(written: list[Token], dimension: str) -> str:
    if len(written) == 1 and written[0].text in TRUTHS:
        return "true"
    units = (token.text for token in written if token.kind == "unit")
    return next((unit for unit in units if parse_unit(unit).dimension == dimension), "").replace("×", "x")
