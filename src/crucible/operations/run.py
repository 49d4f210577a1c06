"""`run`: challenge, measure, judge and seal."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.supplied import GivenMeasurements, GivenSubstrate, Supplied, load_supplied
from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenTheses, Located, load_theses
from crucible.model.challenge import Challenge
from crucible.model.entry import Entry, Findings, judge
from crucible.model.measurement import Measurement
from crucible.model.verdict import Verdict
from crucible.operations.places import occasion_for, registry_for
from crucible.operations.steelman import Adversaries, challenges_for, refutations_json
from crucible.registry.reading import Registry
from crucible.registry.writing import admit, append


class Collecting(Struct, frozen=True):
    """How evidence is gathered."""

    jobs: int = 1
    dask: str | None = None
    parts: Sequence[StrPath] = ()
    """Folders that `collect` wrote. With any, nothing is run."""
    progress: Callable[[str], None] | None = None


class Ran(Struct, frozen=True):
    assessments: list[Entry]
    registries: list[str]
    """Where each assessment went."""
    errors: dict[str, str]
    """The end of each failing source's error output. It is in no record."""
    unused: list[str]
    """Sources that no claim uses, which were therefore not run."""

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for assessment in self.assessments for verdict in assessment.verdicts]

    @property
    def refutations(self) -> list[Challenge]:
        return [challenge for assessment in self.assessments for challenge in assessment.challenges]

    def as_json(self) -> dict[str, Any]:
        return {
            "assessments": [assessment.as_json() for assessment in self.assessments],
            "refutations": refutations_json((one.thesis, one.challenges) for one in self.assessments),
            "verdicts": [
                verdict for assessment in self.assessments for verdict in assessment.verdicts_json()
            ],
        }


def run(
    thesis: GivenTheses = DEFAULT_THESIS,
    *,
    measurements: GivenMeasurements | None = None,
    substrate: GivenSubstrate | None = None,
    registry: StrPath | None = None,
    adversaries: Adversaries = (),
    jobs: int = 1,
    dask: str | None = None,
    parts: Sequence[StrPath] = (),
    progress: Callable[[str], None] | None = None,
) -> Ran:
    """Seal one assessment for each thesis, whatever the verdicts. All input is checked first."""
    theses = load_theses(thesis)
    supplied = load_supplied([located.thesis for located in theses], measurements, substrate)
    stores = [registry_for(located, registry) for located in theses]
    if jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more.")
    _refuse_shared_ids(theses, stores)
    for located, store in zip(theses, stores, strict=True):
        # Sealing checks this too, but by then an hour's measuring or another thesis may lie behind.
        if len(theses) > 1 or adversaries or located.sources:
            admit(store, located.thesis)
    challenged = [challenges_for(located, adversaries) for located in theses]
    unused = [name for located in theses for name in located.unused]
    ran = Ran([], [store.root for store in stores], {}, unused)
    collecting = Collecting(jobs, dask, parts, progress)
    for located, store, challenges in zip(theses, stores, challenged, strict=True):
        assessment, errors = _assess(located, store, challenges, supplied, collecting)
        ran.assessments.append(assessment)
        prefix = f"{located.thesis.name}: " * (len(theses) > 1)
        ran.errors.update({prefix + source: output for source, output in errors.items()})
    return ran


def _refuse_shared_ids(theses: Sequence[Located], stores: Sequence[Registry]) -> None:
    seals: dict[tuple[str, str], str] = {}
    for located, store in zip(theses, stores, strict=True):
        if seals.setdefault((store.root, located.thesis.id), located.thesis.seal) != located.thesis.seal:
            raise InputError(
                f"{located.path}: another of these theses has the id {located.thesis.id!r}. Change one."
            )


def _assess(
    located: Located, store: Registry, challenges: list[Challenge], supplied: Supplied, collecting: Collecting
) -> tuple[Entry, dict[str, str]]:
    thesis = located.thesis
    occasion, tracked = occasion_for(located, store)
    unbound = {
        challenge.claim_id: challenge.challenge for challenge in challenges if challenge.kind == "mismatch"
    }
    if any(claim.quoted_in is not None for claim in thesis.claims):
        from crucible.operations.quoting import unquoted

        unbound = unquoted(located) | unbound
    evidence, errors = {}, {}
    if thesis.sources:
        from crucible.operations.gathering import code_after, gather

        collection, measured = gather(located, store, occasion.code, collecting)
        evidence, errors, supplied = collection.evidence, collection.errors, supplied | measured
        if tracked:
            occasion = msgspec.structs.replace(occasion, code=code_after(located, store, tracked, evidence))
    found: list[Measurement | None] = [supplied.get(claim.sha256) for claim in thesis.claims]
    for index, claim in enumerate(thesis.claims if unbound else ()):
        if claim.id in unbound and (measurement := found[index]):
            found[index] = msgspec.structs.replace(measurement, unbound=unbound[claim.id])
    if not evidence:
        return append(store, thesis, challenges, Findings(found), occasion), errors
    from crucible.model.discretion import discreet

    sealed = [
        discreet(one, claim.procedure) if one and claim.procedure else one
        for claim, one in zip(thesis.claims, found, strict=True)
    ]
    entry = append(store, thesis, challenges, Findings(sealed, evidence), occasion)
    if sealed != found:
        entry = msgspec.structs.replace(entry, verdicts=judge(thesis, Findings(found), entry.pins))
    return entry, errors
