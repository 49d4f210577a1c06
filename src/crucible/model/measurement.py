"""What was found for one claim."""

from typing import Any, Literal

from msgspec import Struct

from crucible.base.numbers import Number, exact, stored
from crucible.expect.reading import Reading


class Spec(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    """How a deviation follows from a substrate."""

    predicted: Number
    observe: str
    metric: Literal["abs", "rel"] = "abs"

    def deviation(self, observed: Number | None) -> Number | None:
        """None where either number cannot be used, or the divisor is zero."""
        value, predicted = exact(observed), exact(self.predicted)
        if value is None or predicted is None or (self.metric == "rel" and predicted == 0):
            return None
        return stored(abs(value - predicted) / (abs(predicted) if self.metric == "rel" else 1))


class Measurement(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A stated claim's deviation, or a measured claim's readings."""

    deviation: Number | None = None
    tolerance: Number | None = None
    method: str = ""
    evidence: tuple[str, ...] = ()
    claim_sha256: str | None = None
    """Where given, the measurement counts for that claim alone."""
    recheck: dict[str, Any] | None = None
    """The supplier's own note on how to measure again. It is sealed and never acted on."""
    measured_at: float | None = None
    """Of an imported measurement, in seconds since 1970."""
    spec: Spec | None = None
    observed: Number | None = None
    """The substrate's value, from which `spec` gives the deviation."""
    readings: tuple[Reading, ...] = ()
    """One per expectation."""
    control: tuple[Reading, ...] = ()
    """The same, with the control's sources in place."""
    unbound: str = ""
    """Why the claim's prose is not tied to its test or to its page, and what to do."""


class Pin(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The first usable tolerance and substrate spec that a line recorded for a claim."""

    tolerance: Number
    spec: Spec | None = None
