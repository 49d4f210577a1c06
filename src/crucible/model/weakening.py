"""Whether an edit moved a claim's goalposts."""

from crucible.base.numbers import plain
from crucible.model.baseline import Standing
from crucible.model.claim import Procedure
from crucible.model.verdict import Verdict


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


def _of_procedure(old: Procedure, new: Procedure) -> str:
    for was in old.expectations:
        alike = [part for part in new.expectations if part.quantity == was.quantity]
        if not alike:
            return f"it no longer tests {was.text}"
        if not any(part.bound.implies(was.bound) for part in alike):
            return f"the bound went from {was.text} to {alike[0].text}"
    if new.confidence < old.confidence:
        return f"the confidence went from {plain(old.confidence)} to {plain(new.confidence)}"
    for key in ("exact", "missing", "control"):
        if getattr(old, key) != getattr(new, key):
            return f"'{key}' changed"
    if old.control and len(new.expect) > len(old.expect):
        return "a further expectation gives the control another way to fail"
    changed = [name for name, source in old.sources.items() if new.sources.get(name) != source]
    return f"the source {changed[0]!r} changed" if changed else ""
