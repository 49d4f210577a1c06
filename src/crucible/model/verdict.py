"""The ladder: the only place that decides. The first rung that applies wins."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from crucible.base.numbers import approximate, clamped, exact, rounded
from crucible.expect.reading import Reading
from crucible.model import grounds
from crucible.model.claim import Claim, Procedure, is_visible
from crucible.model.measurement import Measurement, Pin

if TYPE_CHECKING:
    from crucible.expect.syntax import Expectation

Status = Literal["MATCH", "DRIFT", "UNVERIFIABLE"]
Lacks = Literal["falsification", "measurement", "binding", "value", "tolerance", "control", "samples"]
STATUSES: tuple[Status, ...] = ("MATCH", "DRIFT", "UNVERIFIABLE")
SEVERITY: dict[Status, int] = {"DRIFT": 0, "UNVERIFIABLE": 1, "MATCH": 2}
"""Sorts the worst first."""
_WORST_FIRST = ("DRIFT", "falsification", "measurement", "binding", "value", "control", "samples", "MATCH")


class Verdict(Struct, gc=False):
    status: Status
    lacks: Lacks | None
    margin: float | None
    claim: Claim
    measurement: Measurement | None
    explain: Callable[["Verdict"], str]
    """The rung's own words, called only when they are shown."""
    pin: Pin | None = None
    part: int = 0
    """Which of a measured claim's expectations is the weakest."""

    @property
    def grounds(self) -> str:
        """Why, and for UNVERIFIABLE what to do next."""
        return self.explain(self)

    @property
    def expectation(self) -> "Expectation | None":
        return self.claim.procedure.expectations[self.part] if self.claim.procedure else None

    @property
    def reading(self) -> Reading | None:
        readings = self.measurement.readings if self.measurement else ()
        return readings[self.part] if self.part < len(readings) else None

    @property
    def tolerance(self) -> object:
        """The one that the measurement came with, or else the sealed one."""
        given = self.measurement.tolerance if self.measurement else None
        return self.claim.tolerance if given is None else given

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {
            "claim_id": self.claim.id,
            "claim_sha256": self.claim.sha256,
            "text": self.claim.text,
            "status": self.status,
            "margin": None if self.margin is None else approximate(rounded(self.margin)) or self.margin,
            "grounds": self.grounds,
            "lacks": self.lacks,
        }
        if self.claim.procedure is None:
            deviation = self.measurement.deviation if self.measurement else None
            return document | {"deviation": approximate(deviation), "tolerance": approximate(self.tolerance)}
        reading = self.reading or Reading()
        return document | {
            "expect": self.claim.procedure.expect[self.part],
            "observed": approximate(reading.observed),
            "low": approximate(reading.low),
            "high": approximate(reading.high),
            "n": reading.n,
            "unit": reading.unit,
            "method": reading.method or None,
            "needed": reading.needed,
            "exact": self.claim.procedure.exact,
            "confidence": self.claim.procedure.confidence,
        }


def verdict_for(claim: Claim, measurement: Measurement | None, pin: Pin | None = None) -> Verdict:
    """Judge a claim. `pin` is what the claim's line first recorded for it, if anything."""
    if claim.procedure is not None:
        return _weakest_part(claim, claim.procedure, measurement)
    if not is_visible(claim.falsification):
        return _lacking("falsification", claim, measurement, grounds.no_falsification)
    if measurement is None:
        return _lacking("measurement", claim, measurement, grounds.not_measured)
    if measurement.spec is not None and measurement.observed is None:
        return _lacking("measurement", claim, measurement, grounds.not_observed)
    if measurement.unbound or (
        measurement.claim_sha256 is not None and measurement.claim_sha256 != claim.sha256
    ):
        return _lacking("binding", claim, measurement, grounds.unbound)

    given = claim.tolerance if measurement.tolerance is None else measurement.tolerance
    deviation: Any = measurement.deviation
    tolerance: Any = given
    if type(deviation) is not float or type(tolerance) is not float:
        deviation, tolerance = exact(deviation), exact(tolerance)
    if deviation is None or not 0.0 <= deviation < inf:
        return _lacking("value", claim, measurement, grounds.unusable_deviation)
    if tolerance is None or not 0.0 < tolerance < inf:
        return _lacking("tolerance", claim, measurement, grounds.unusable_tolerance)
    fixed = pin.tolerance if claim.tolerance is None and pin is not None else claim.tolerance
    if fixed is not None and fixed != given and exact(fixed) != exact(given):
        return _lacking("tolerance", claim, measurement, grounds.other_tolerance, pin)
    if measurement.spec is not None and pin is not None and pin.spec not in (None, measurement.spec):
        return _lacking("tolerance", claim, measurement, grounds.other_spec, pin)

    margin = (tolerance - deviation) / tolerance
    if type(margin) is not float or margin == -inf:
        margin = clamped(margin)
    return Verdict("MATCH" if margin >= 0.0 else "DRIFT", None, margin, claim, measurement, grounds.deviation)


def _weakest_part(claim: Claim, procedure: Procedure, measurement: Measurement | None) -> Verdict:
    verdicts = []
    for part, expectation in enumerate(procedure.expectations):
        verdicts.append(_judge_part(claim, procedure, measurement, expectation, part))
        verdicts[-1].part = part
    return min(verdicts, key=lambda v: (_WORST_FIRST.index(v.lacks or v.status), v.margin or 0))


def _judge_part(
    claim: Claim, procedure: Procedure, measurement: Measurement | None, expectation: "Expectation", part: int
) -> Verdict:
    if procedure.vacuity(expectation):
        return _lacking("falsification", claim, measurement, grounds.vacuous)
    if measurement is None or len(measurement.readings) != len(procedure.expect):
        return _lacking("measurement", claim, measurement, grounds.not_measured)
    reading, bound = measurement.readings[part], expectation.bound
    if reading.lacks == "measurement":
        return _lacking("measurement", claim, measurement, grounds.problem)
    if measurement.unbound or measurement.claim_sha256 not in (None, claim.sha256):
        return _lacking("binding", claim, measurement, grounds.unbound)
    observed = exact(reading.observed)
    if reading.lacks or observed is None:
        return _lacking("value", claim, measurement, grounds.problem)
    if not bound.fits(reading.unit):
        return _lacking("value", claim, measurement, grounds.other_unit)
    if procedure.control and "DRIFT" not in map(_side, procedure.expectations, measurement.control):
        return _lacking("control", claim, measurement, grounds.control_stood)

    margin, status = clamped(bound.margin(observed)), _side(expectation, reading)
    if status == "UNVERIFIABLE":
        return Verdict(status, "samples", margin, claim, measurement, grounds.too_few_samples)
    return Verdict(status, None, margin, claim, measurement, grounds.against_bound)


def _side(expectation: "Expectation", reading: Reading) -> Status:
    """Where the estimate and its whole interval lie."""
    observed, bound = exact(reading.observed), expectation.bound
    if reading.lacks or observed is None or not bound.fits(reading.unit):
        return "UNVERIFIABLE"
    low, high = (exact(reading.low), exact(reading.high)) if reading.noisy else (observed, observed)
    low = None if low is None else min(low, observed)
    high = None if high is None else max(high, observed)
    if bound.holds_for_all(low, high):
        return "MATCH"
    return "DRIFT" if bound.holds_for_none(low, high) else "UNVERIFIABLE"


def _lacking(
    lacks: Lacks,
    claim: Claim,
    measurement: Measurement | None,
    explain: Callable[[Verdict], str],
    pin: Pin | None = None,
) -> Verdict:
    return Verdict("UNVERIFIABLE", lacks, None, claim, measurement, explain, pin)


def tally(verdicts: list[Verdict]) -> dict[Status, int]:
    statuses = [verdict.status for verdict in verdicts]
    return {status: statuses.count(status) for status in STATUSES}
