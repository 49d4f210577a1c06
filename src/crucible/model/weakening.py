"""Whether an edit moved a claim's goalposts."""

from typing import TYPE_CHECKING

from crucible.base.numbers import plain
from crucible.model.baseline import Standing
from crucible.model.claim import Procedure
from crucible.model.verdict import Verdict

if TYPE_CHECKING:
    from crucible.expect.bound import Bound
    from crucible.expect.syntax import Expectation, Term


def weakening(before: Standing, now: Verdict) -> str:
    """What changed, or nothing where the test is the same or stricter."""
    old, new = before.claim, now.claim
    if old.quoted_in not in (None, new.quoted_in):
        return f"it is no longer tied to {old.quoted_in}"
    if old.procedure and new.procedure:
        return "" if old.procedure == new.procedure else _of_procedure(old.procedure, new.procedure)
    if old.sha256 != new.sha256 or old.tolerance != new.tolerance:
        return "the claim was edited"
    measurement = now.measurement
    if measurement is None:
        return ""
    if None not in (before.tolerance, measurement.tolerance) and before.tolerance != measurement.tolerance:
        return f"the tolerance went from {plain(before.tolerance)} to {plain(measurement.tolerance)}"
    if before.spec not in (None, measurement.spec):
        return "the substrate spec changed"
    return ""


def _bound_on(quantity: "Term", expectation: "Expectation") -> "Bound | None":
    """What the expectation asks of that quantity, if anything. `B > A` asks of `A - B` what `A < B` does."""
    from crucible.expect.syntax import Arithmetic

    own = expectation.quantity
    if (
        isinstance(own, Arithmetic)
        and own != quantity == Arithmetic("-", own.right, own.left)
        and own.operator == "-"
    ):
        return expectation.bound.mirrored
    return expectation.bound if own == quantity else None


def _of_procedure(old: Procedure, new: Procedure) -> str:
    for was in old.expectations:
        alike = {part.text: bound for part in new.expectations if (bound := _bound_on(was.quantity, part))}
        if not alike:
            return f"it no longer tests {was.text}"
        if not all(any(bound.implies(side) for bound in alike.values()) for side in was.bound.sides):
            return f"the bound went from {was.text} to {' and '.join(alike)}"
    if new.confidence < old.confidence:
        return f"the confidence went from {plain(old.confidence)} to {plain(new.confidence)}"
    for key in ("exact", "missing", "control"):
        if getattr(old, key) != getattr(new, key):
            return f"'{key}' changed"
    if old.control and len(new.expect) > len(old.expect):
        return "a further expectation gives the control another way to fail"
    changed = [name for name, source in old.sources.items() if new.sources.get(name) != source]
    return f"the source {changed[0]!r} changed" if changed else ""
