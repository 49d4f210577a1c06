"""`check`: `run`, then the gate on just what it measured."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from crucible.base.files import StrPath
from crucible.inputs.supplied import GivenMeasurements, GivenSubstrate
from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenTheses, load_theses
from crucible.model.baseline import DEFAULT_BASELINE
from crucible.model.entry import Entry
from crucible.model.gate import Row
from crucible.model.verdict import Verdict
from crucible.operations.baselines import Gate, Gated
from crucible.operations.places import registry_for
from crucible.operations.run import Ran, run
from crucible.operations.steelman import Adversaries


class Checked(Struct, frozen=True):
    ran: Ran
    gated: Gated

    @property
    def passed(self) -> bool:
        return self.gated.passed

    @property
    def rows(self) -> list[Row]:
        return self.gated.rows

    @property
    def assessments(self) -> list[Entry]:
        return self.ran.assessments

    @property
    def verdicts(self) -> list[Verdict]:
        return self.ran.verdicts

    def as_json(self) -> dict[str, Any]:
        return self.ran.as_json() | self.gated.as_json()


def check(
    thesis: GivenTheses = DEFAULT_THESIS,
    *,
    measurements: GivenMeasurements | None = None,
    substrate: GivenSubstrate | None = None,
    registry: StrPath | None = None,
    baseline: StrPath | None = None,
    against: str | None = None,
    allow_accepted: bool = False,
    partial: bool = False,
    adversaries: Adversaries = (),
    jobs: int = 1,
    dask: str | None = None,
    parts: Sequence[StrPath] = (),
    progress: Callable[[str], None] | None = None,
) -> Checked:
    """With no baseline named, `crucible-baseline.json` beside each thesis serves where it exists."""
    theses = load_theses(thesis)
    gates: dict[str, tuple[Gate, list[int]]] = {}
    for index, located in enumerate(theses):
        path = located.beside(DEFAULT_BASELINE) if baseline is None else baseline
        if (key := os.path.abspath(path)) not in gates:
            root = registry_for(located, registry).root
            options = {"required": baseline is not None, "allow_accepted": allow_accepted, "partial": partial}
            gates[key] = Gate(path, root, against=against, **options), []
        gates[key][1].append(index)
    ran = run(
        theses,
        measurements=measurements,
        substrate=substrate,
        registry=registry,
        adversaries=adversaries,
        jobs=jobs,
        dask=dask,
        parts=parts,
        progress=progress,
    )
    results = []
    for gate, indexes in gates.values():
        latest: dict[str, list[Entry]] = {}
        for assessment in (ran.assessments[index] for index in indexes):
            latest.setdefault(assessment.thesis.name, []).append(assessment)
        results.append(gate.judge(latest))
    names = ", ".join(result.baseline for result in results if result.baseline)
    return Checked(ran, Gated([row for result in results for row in result.rows], names or None))
