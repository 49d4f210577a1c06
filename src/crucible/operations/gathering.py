"""Collecting the evidence of a thesis and measuring its claims."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible.inputs.thesis_file import Located
from crucible.measuring.measure import measure
from crucible.model.claim import Claim
from crucible.model.entry import Code
from crucible.model.evidence import Evidence
from crucible.model.measurement import Measurement
from crucible.model.source import UntilDecided
from crucible.model.verdict import verdict_for
from crucible.registry.evidence import digests_of, keeping, staging
from crucible.registry.layout import Store
from crucible.sources.collect import Collection, collect
from crucible.sources.context import Context
from crucible.sources.git import Tracked

if TYPE_CHECKING:
    from crucible.operations.run import Collecting


def gather(
    located: Located, store: Store, code: Code | None, collecting: "Collecting"
) -> tuple[Collection, dict[str, Measurement]]:
    """The evidence, by now kept in the registry, and the measurement for each measured claim's hash."""
    claims = [claim for claim in located.thesis.claims if claim.procedure]
    with staging(store) as folder:

        def locate(digest: str) -> str:
            return os.path.join(folder, digest)

        root = Path(store.root).absolute()
        context = Context(
            Path(located.folder).absolute(), Path(folder), root / ".cache", collecting.progress, root
        )
        if collecting.parts:
            from crucible.sources.parts import load_parts

            collection = load_parts([os.fspath(p) for p in collecting.parts], located.sources, code, context)
        else:
            collection = collect(
                located.sources,
                context,
                jobs=collecting.jobs,
                dask=collecting.dask,
                undecided=lambda evidence: undecided(claims, evidence, locate),
            )
        context.say("measuring")
        with keeping(store, folder, digests_of(collection.evidence)):
            measurements = measure(claims, collection.evidence, locate)
    return collection, {claim.sha256: found for claim, found in zip(claims, measurements, strict=True)}


def undecided(
    claims: Sequence[Claim], evidence: Mapping[str, Evidence], locate: Callable[[str], str]
) -> set[str]:
    """The sources of the claims that more runs could still settle."""
    open_ended = [
        claim
        for claim in claims
        if claim.procedure
        and any(isinstance(s.repeat, UntilDecided) for s in claim.procedure.sources.values())
    ]
    names: set[str] = set()
    for claim, measurement in zip(open_ended, measure(open_ended, evidence, locate), strict=True):
        assert claim.procedure
        lacks = verdict_for(claim, measurement).lacks
        if lacks == "samples" or (lacks == "control" and control_undecided(claim, measurement)):
            names.update(claim.procedure.sources)
    return names


def control_undecided(claim: Claim, measurement: Measurement) -> bool:
    """Whether the control, judged as a claim of its own, only lacks samples."""
    assert claim.procedure
    alone = replace(claim, procedure=replace(claim.procedure, control={}))
    return verdict_for(alone, Measurement(readings=measurement.control)).lacks == "samples"


def code_after(located: Located, store: Store, before: Tracked, evidence: Mapping[str, Evidence]) -> Code:
    """The code as it was at the start, unless all that changed is tracked files that the commands wrote."""
    written = {
        os.path.realpath(located.beside(file.name))
        for name, source in located.sources.items()
        if source.run and source.file
        for run in evidence[name].runs
        for file in run.files
    }
    if written:
        after = Tracked(before.top, store.root)
        if after.differences(before) <= written:
            return after.code
    return before.code
