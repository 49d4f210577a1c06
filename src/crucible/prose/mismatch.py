"""Prose that promises more than its bound tests."""

from collections.abc import Iterator
from fractions import Fraction

from crucible.expect.syntax import Aggregate, Constant, Expectation, Path, Text
from crucible.model.claim import Claim
from crucible.prose.amounts import amounts
from crucible.prose.backing import backs
from crucible.prose.figures import Figure, figures
from crucible.prose.limits import Limit, limits


def mismatch(claim: Claim) -> str:
    """The finding and what to do about it, or "" where the claim's text and its bounds agree."""
    promised = figures(claim.text) if claim.procedure else []
    if not claim.procedure or not promised:
        return ""
    expectations = claim.procedure.expectations
    selectors = {selector for expectation in expectations for selector in _selectors(expectation)}
    promised = [figure for figure in promised if (figure.unit, figure.value) not in selectors]
    idle: list[Limit] = []
    unbacked = promised
    for limit in (limit for expectation in expectations for limit in limits(expectation)):
        if backed := [figure for figure in promised if backs(limit, figure)]:
            # A bound answers for one figure, so that a tight median does not cover for a lax p99.
            meant = min(backed, key=lambda figure: min(abs(figure.value - end) for end in limit.bound.ends))
            unbacked = [figure for figure in unbacked if figure.value != meant.value]
        else:
            idle.append(limit)
    for limit in idle:
        for figure in unbacked:
            if backs(limit, figure) is False:
                return _finding(figure, limit)
    return ""


def _selectors(expectation: Expectation) -> Iterator[tuple[str, Fraction]]:
    """Figures that pick the rows or the benchmark. The prose may repeat them, and promises nothing by it."""
    for term in expectation.quantity.walk():
        if isinstance(term, Aggregate):
            if term.level is not None and term.name != "median":
                yield "", term.level
            constants = (inner for inner in term.walk() if isinstance(inner, Constant))
            yield from ((constant.unit, constant.value) for constant in constants if _tells(constant))
        elif isinstance(term, Path | Text):
            name = term.value if isinstance(term, Text) else str(term)
            found = amounts(name.replace("_", " ").replace("/", " "))
            yield from ((amount.unit, amount.low) for amount in found if amount.unit in ("s", "B"))


def _tells(constant: Constant) -> bool:
    """A bare whole number, as in `ok == 1`, is not the "100%" or the "2x" of the prose."""
    return bool(constant.unit) or constant.value.denominator > 1


def _finding(figure: Figure, limit: Limit) -> str:
    side = {"least": "at least ", "most": "at most ", "either": ""}[figure.side] if figure.is_limit else ""
    promise = f"{side}{figure.text} {figure.noun}" if figure.text.isalpha() else side + figure.text
    return (
        f'The text promises "{promise.strip()}", but `{limit.written}` can hold where that is false. '
        "Make the bound test that figure, or reword the text to say what the bound tests."
    )
