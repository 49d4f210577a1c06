"""A line keeps the first tolerance and spec that it records for a claim, so widening rescues nothing."""

from collections.abc import Sequence

from crucible.base.hashing import spelled
from crucible.base.numbers import approximate, exact
from crucible.model.claim import Claim
from crucible.model.measurement import Measurement, Pin

Pins = dict[str, Pin]
"""By claim hash."""


def inherit(parents: Sequence[Pins]) -> Pins:
    """Where the tips of a fork differ, the smaller tolerance stands, with its spec if it has one."""
    if len(parents) == 1:
        return parents[0]
    merged: Pins = {}
    for digest in {digest for pins in parents for digest in pins}:
        rivals = sorted({pins[digest] for pins in parents if digest in pins}, key=_strictness)
        merged[digest] = Pin(rivals[0].tolerance, next((pin.spec for pin in rivals if pin.spec), None))
    return merged


def _strictness(pin: Pin) -> tuple[object, str]:
    spec = pin.spec
    return exact(pin.tolerance) or 0, spelled([spec.predicted, spec.observe, spec.metric]) if spec else ""


def advance(pins: Pins, claims: Sequence[Claim], measurements: Sequence[Measurement | None]) -> Pins:
    """The pins after a run: the same object where it adds none."""
    added: Pins = {}
    for claim, measurement in zip(claims, measurements, strict=False):
        if measurement is None:
            continue
        if measurement.spec is None and (claim.tolerance is not None or claim.sha256 in pins):
            continue
        pin = pins.get(claim.sha256)
        if (pin and pin.spec) or claim.procedure or measurement.claim_sha256 not in (None, claim.sha256):
            continue
        fixed = pin.tolerance if pin else claim.tolerance
        given = claim.tolerance if measurement.tolerance is None else measurement.tolerance
        if given is None or (approximate(given) or 0) <= 0 or fixed not in (None, given):
            continue
        # A spec that gave no deviation showed nothing, and may only hold a typing error.
        spec = None if measurement.deviation is None else measurement.spec
        if spec or fixed is None:
            added[claim.sha256] = Pin(given, spec)
    return pins | added if added else pins
