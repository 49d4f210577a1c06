"""The one evaluator: an expectation's quantity, over the shapes of `data`, to a reading."""

from collections.abc import Mapping
from fractions import Fraction

from crucible.base.numbers import exact, plain, stored
from crucible.expect.aggregates import Aggregator
from crucible.expect.bound import Bound
from crucible.expect.data import NO_INTERVAL, Column, Figure, Lacking, Summaries, Summary
from crucible.expect.forms import Form, Operation, form_of, zero_divisor
from crucible.expect.memo import Memo
from crucible.expect.origin import Found, Origin, unlike_units
from crucible.expect.pairing import Pairing
from crucible.expect.percentages import refuse_points, require_shares
from crucible.expect.reading import Reading
from crucible.expect.statistics import Single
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
    Text,
)
from crucible.expect.uncertainty import with_interval
from crucible.expect.units import combined

_ZERO = Constant(Fraction(0))
_MINUS_ONE = Fraction(-1)


class Evaluator:
    """Serves the claims that say the same of `missing`, and works out once what they share."""

    def __init__(self, origins: Mapping[str, Origin], missing: Fraction | str | None, memo: Memo) -> None:
        self.origins = origins
        self.pairing = Pairing(memo)
        self.aggregator = Aggregator(origins, missing, memo, self._value_of)

    def read(self, expectation: Expectation, alpha: float | None) -> Reading:
        """`alpha` is the error rate of the interval; None judges the estimate alone."""
        try:
            reading = _Evaluation(self).read(expectation.quantity, expectation.bound, alpha)
            if expectation.bound.fits(reading.unit):
                refuse_points(expectation, self.origins)
                require_shares(expectation, self.origins, lambda term: self._value_of(term)[0])
            return reading
        except Lacking as lack:
            return Reading(lacks=lack.lacks, problem=lack.problem)

    def _value_of(self, term: Term) -> tuple[Fraction, str]:
        evaluation = _Evaluation(self)
        form, unit = evaluation.form(term)
        return form.value(any(estimate.floating for estimate in form.estimates())), unit


class _Evaluation:
    def __init__(self, evaluator: Evaluator) -> None:
        self._origins = evaluator.origins
        self._pairing = evaluator.pairing
        self._aggregator = evaluator.aggregator
        self._forms: dict[Term, tuple[Form, str]] = {}
        self._notes: list[str] = []
        self._counts: list[int] = []
        self._floating = False

    def read(self, quantity: Term, bound: Bound, alpha: float | None) -> Reading:
        if texts := self._texts(quantity, bound):
            return texts
        form, unit = self.form(quantity)
        form = self._pairing.in_pairs(form)
        estimates = list(dict.fromkeys(form.estimates()))
        value = form.value(self._floating or any(estimate.floating for estimate in estimates))
        counts = [estimate.n for estimate in estimates if estimate.n] or self._counts
        notes = dict.fromkeys(self._notes + [note for estimate in estimates for note in estimate.notes])
        inner = alpha is not None and _has_inner_statistic(quantity)
        if estimates or inner or bound.shown_unit == "true":
            notes.pop(NO_INTERVAL, None)
        reading = Reading(
            stored(value), unit, n=min(counts, default=None), note="; ".join(filter(None, notes))
        )
        if alpha is None or not (estimates or inner):
            return reading
        return with_interval(reading, None if inner else form, bound, alpha)

    def _texts(self, quantity: Term, bound: Bound) -> Reading | None:
        """`d.status == 'ok'` is 1 where it holds. Two texts differ by 0 where they are equal, else by 1."""
        if isinstance(quantity, Comparison):
            assert isinstance(quantity.left, Path) and isinstance(quantity.right, Text)
            text = self._text(quantity.left)
            if text is None:
                found = self._find(quantity.left)
                if isinstance(found.node, Column):
                    mend = f"Write count({found.label} {quantity.operator} ...) or rate(...)."
                    raise Lacking("value", f"{found.label} is a column, not one text. {mend}")
                self._figure(found)
                raise Lacking(
                    "value", f"{found.label} is a number or a truth value. Write it without quotes."
                )
            holds = (text == quantity.right.value) == (quantity.operator == "==")
            return Reading(float(holds), note=f"{quantity.left} is {text[:80]!r}")
        if isinstance(quantity, Arithmetic) and quantity.operator == "-" and bound.low == bound.high == 0:
            first, second = (self._text(side) if isinstance(side, Path) else None for side in quantity.parts)
            if first is not None and second is not None:
                return Reading(float(first != second), note=f"as text: {first[:80]!r} and {second[:80]!r}")
        return None

    def _text(self, path: Path) -> str | None:
        node = self._find(path).node
        if isinstance(node, Column) and len(node.values) == 1 and (node.empty is None or not node.empty[0]):
            cell = node.values[0]
            return cell if isinstance(cell, str) else None
        return node.value if isinstance(node, Figure) and isinstance(node.value, str) else None

    def _find(self, term: Path | Fact) -> Found:
        return self._origins[term.source].find(term)

    def form(self, term: Term) -> tuple[Form, str]:
        """The form, and its dimension."""
        if term not in self._forms:
            self._forms[term] = self._form(term)
        return self._forms[term]

    def _form(self, term: Term) -> tuple[Form, str]:
        if isinstance(term, Constant):
            return Form(term.value), term.unit
        if isinstance(term, Path | Fact):
            return self._named(term)
        if isinstance(term, Aggregate):
            result = self._aggregator.result(term)
            if isinstance(result.value, Single):
                return form_of(result.value), result.unit
            self._notes += result.notes
            self._counts += [result.n] if result.n else []
            self._floating |= result.floating
            return Form(result.value), result.unit
        if isinstance(term, Abs):
            form, unit = self.form(term.operand)
            return form_of(Operation("abs", (self._pairing.in_pairs(form),))) if form.weights else Form(
                abs(form.shift)
            ), unit
        assert isinstance(term, Arithmetic)
        return self._arithmetic(term)

    def _named(self, term: Path | Fact) -> tuple[Form, str]:
        found = self._find(term)
        node = found.node
        if isinstance(node, Summary) and list(node.statistics) in (["mean"], ["median"]):
            level = None if "mean" in node.statistics else Fraction(1, 2)
            return self.form(Aggregate("quantile" if level else "mean", term, level=level))
        if isinstance(node, Column) and len(node.values) <= 1:
            # A benchmark that was timed once is a sample all the same.
            timed = node.table is None and "s" in found.unit.dimension and not found.origin.is_document()
            if timed:
                return self.form(Aggregate("mean", term))
            self._notes.append(NO_INTERVAL)
            return self.form(Aggregate("max", term))
        value = self._figure(found)
        counted = isinstance(term, Fact) and term.function != "duration"
        self._notes += found.notes if counted or any(found.notes) else [NO_INTERVAL]
        return Form(value), found.unit.dimension

    def _figure(self, found: Found) -> Fraction:
        node, label = found.node, found.label
        if isinstance(node, Column | Summary | Summaries):
            many = "a figure for each run" if isinstance(node, Column) and node.figures else "many values"
            raise Lacking(
                "value", f"{label} has {many}. Say which you mean, as in mean({label}) or max({label})."
            )
        if not isinstance(node, Figure):
            raise found.not_a_value()
        if isinstance(node.value, str):
            mend = "Have the source write a number, without quotes."
            raise Lacking(
                "value", f"{label} is the text {node.value[:60]!r}, where a number is needed. {mend}"
            )
        if (value := exact(node.value)) is None:
            why = f" ({node.note})" if node.note else ""
            raise Lacking(
                "value", f"{label} is null, NaN or infinite{why}. Have the source give a finite number."
            )
        return value * found.unit.scale

    def _arithmetic(self, term: Arithmetic) -> tuple[Form, str]:
        (left, left_unit), (right, right_unit) = self.form(term.left), self.form(term.right)
        if term.operator in "+-":
            if left_unit != right_unit and _ZERO not in term.parts:
                raise unlike_units(_label(term.left), left_unit, _label(term.right), right_unit)
            return left.plus(
                right if term.operator == "+" else right.times(_MINUS_ONE)
            ), left_unit or right_unit
        unit = combined(term.operator, left_unit, right_unit)
        if term.operator == "/" and not right.value():
            raise zero_divisor(f"the divisor, {_label(term.right)},")
        if not right.weights:
            return left.times(right.shift if term.operator == "*" else 1 / right.shift), unit
        if term.operator == "*" and not left.weights:
            return right.times(left.shift), unit
        ratio = self._pairing.ratio(left, right) if term.operator == "/" else None
        return ratio or form_of(
            Operation(term.operator, (self._pairing.in_pairs(left), self._pairing.in_pairs(right)))
        ), unit


def _has_inner_statistic(quantity: Term) -> bool:
    calls = (term for term in quantity.walk() if isinstance(term, Aggregate))
    inner = (term for call in calls for part in call.parts for term in part.walk())
    return any(isinstance(term, Aggregate) and term.is_statistic for term in inner)


def _label(term: Term) -> str:
    if isinstance(term, Constant):
        return f"{plain(term.value)} {term.unit}".strip()
    if isinstance(term, Aggregate):
        return f"{term.name}({term.argument if isinstance(term.argument, Path | Fact) else '...'})"
    if isinstance(term, Arithmetic):
        return f"({_label(term.left)} {term.operator} {_label(term.right)})"
    return f"abs({_label(term.operand)})" if isinstance(term, Abs) else str(term)
