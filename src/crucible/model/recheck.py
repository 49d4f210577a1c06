"""What must follow from what in a record. Values in, DamageError out; nothing here reads a file.

Each message goes on from the name of the file at fault.
"""

from collections.abc import Mapping, Sequence, Set

from crucible.base.errors import DamageError, InputError
from crucible.model.challenge import Challenge
from crucible.model.claim import claim_hash
from crucible.model.entry import Entry, Header, VerdictRow, attempt_after, height_after, verdict_rows
from crucible.model.pins import Pins, advance, inherit
from crucible.model.thesis import Thesis, thesis_seal


def check_thesis(thesis: Thesis) -> None:
    for claim in thesis.claims:
        parts = claim.text, claim.falsification, claim.tolerance, claim.procedure, claim.quoted_in
        if claim_hash(*parts) != claim.sha256:
            raise DamageError(f"holds the claim {claim.id!r}, which does not match its hash")
    if not thesis.claims or len({claim.id for claim in thesis.claims}) != len(thesis.claims):
        raise DamageError("holds no claims, or two with one id")
    if thesis_seal(thesis.title, thesis.disposition, thesis.claims) != thesis.seal:
        raise DamageError("does not match the thesis's seal")
    if any(claim.procedure and claim.tolerance is not None for claim in thesis.claims):
        raise DamageError("holds a measured claim with a tolerance")
    sources = thesis.sources
    for procedure in (claim.procedure for claim in thesis.claims if claim.procedure):
        if not procedure.expect or any(sources[name] != source for name, source in procedure.sources.items()):
            raise DamageError("holds a claim with no expectation, or defines one source in two ways")
        try:
            used = {name for expectation in procedure.expectations for name in expectation.sources}
        except InputError:
            raise DamageError("holds an expectation that does not parse") from None
        if not used.union(procedure.control.values()) <= procedure.sources.keys():
            raise DamageError("holds a claim that uses a source which it does not define")


def mismatched(challenges: Sequence[Challenge]) -> set[str]:
    return {challenge.claim_id for challenge in challenges if challenge.kind == "mismatch"}


def check_entry(
    entry: Entry, stored_verdicts: list[VerdictRow], sources: Set[str], mismatches: Set[str]
) -> None:
    """`entry.verdicts` were derived afresh; they must be the ones that the entry stored."""
    header, thesis, measurements = entry.header, entry.thesis, entry.findings.measurements
    if (header.thesis_id, header.thesis_seal) != (thesis.id, thesis.seal):
        raise DamageError("names another thesis than the one it was made with")
    if not entry.is_assessment:
        return
    if not len(measurements) == len(stored_verdicts) == len(thesis.claims):
        raise DamageError("does not hold one measurement and one verdict for each claim")
    if entry.findings.evidence.keys() != sources:
        raise DamageError("does not say what each source of its thesis gave")
    derived = verdict_rows(entry.verdicts)
    if derived != stored_verdicts:
        found, kept = next(pair for pair in zip(derived, stored_verdicts, strict=True) if pair[0] != pair[1])
        raise DamageError(
            f"holds a verdict that does not follow from its measurement: claim {found[0]!r} is stored as "
            f"{kept[1]} with margin {kept[3]}, but comes out {found[1]} with margin {found[3]}"
        )
    for measurement in measurements:
        if (
            measurement
            and measurement.spec
            and measurement.deviation != measurement.spec.deviation(measurement.observed)
        ):
            raise DamageError(f"holds a deviation that does not follow from {measurement.spec.observe!r}")
    if mismatches and any(v.status == "MATCH" and v.claim.id in mismatches for v in entry.verdicts):
        raise DamageError("holds a MATCH for a claim whose prose its own steelman found unbacked")


def check_link(entry: Entry, parents: Mapping[str, Header], parent_pins: Sequence[Pins]) -> None:
    header = entry.header
    if header.height != height_after(parents):
        raise DamageError("has a height that does not follow from the entries before it")
    if header.attempt != (attempt_after(parents, header.subject) if entry.is_assessment else 0):
        raise DamageError("counts its attempts wrongly")
    pins = advance(inherit(parent_pins), entry.thesis.claims, entry.findings.measurements)
    if pins is not entry.pins and pins != entry.pins:
        raise DamageError("has pinned tolerances that do not follow from the entries before it")
