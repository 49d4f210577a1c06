"""The strongest test against each claim, found before anything is measured."""

from collections.abc import Iterable, Iterator

from crucible.base.errors import InputError
from crucible.model.challenge import Adversary, Challenge
from crucible.model.claim import Claim, is_visible
from crucible.model.grounds import cannot_fail
from crucible.model.thesis import Thesis

FATAL = ("vacuous", "mismatch")
"""The kinds of challenge under which a claim can never be MATCH."""


def static_challenges(claim: Claim) -> Iterator[Challenge]:
    if not claim.is_falsifiable:
        yield Challenge(claim.id, "unstated", "It cannot be refuted: it states no falsification condition.")
    elif claim.procedure is None:
        yield Challenge(claim.id, "default", f"Refuted by: {claim.falsification}")
        if claim.tolerance is None:
            yield Challenge(claim.id, "unsealed", "No tolerance is sealed, so the first run chooses it.")
    else:
        procedure = claim.procedure
        broken = f"a result that breaks {' or '.join(procedure.expect)}"
        stated = f"{claim.falsification} ({broken})" if is_visible(claim.falsification) else broken
        yield Challenge(claim.id, "default", f"Refuted by: {stated}")
        for expectation in procedure.expectations:
            if reason := procedure.vacuity(expectation):
                yield Challenge(claim.id, "vacuous", cannot_fail(reason))
        if procedure.control:
            swaps = ", ".join(f"{bad} in place of {good}" for good, bad in procedure.control.items())
            yield Challenge(claim.id, "control", f"With {swaps}, the same test must come out DRIFT.")


def proposed_challenges(thesis: Thesis, adversaries: Iterable[Adversary]) -> Iterator[Challenge]:
    """Whatever kind an adversary gives, its challenge is kept as a proposal, so that it decides nothing."""
    for adversary in adversaries:
        known = {claim.id for claim in thesis.claims}
        for proposal in adversary(thesis):
            if proposal.claim_id not in known:
                raise InputError(
                    f"an adversary named the unknown claim {proposal.claim_id!r}. Use a claim's id."
                )
            yield Challenge(proposal.claim_id, "adversary", proposal.challenge)
