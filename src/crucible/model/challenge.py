"""The strongest test against a claim."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from crucible.model.thesis import Thesis


class Challenge(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    claim_id: str
    kind: str
    """default, control, unstated, unsealed, vacuous, mismatch, or adversary."""
    challenge: str


Adversary = Callable[[Thesis], Iterable[Challenge]]
"""Proposes further tests. They are sealed with the run as `adversary`, and never decide."""
