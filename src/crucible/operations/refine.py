"""`refine`: rank the claims by margin, name the weakest, and say what would settle it."""

import os
from collections.abc import Mapping
from statistics import harmonic_mean
from typing import Annotated, Any

from msgspec import Meta, Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.base.numbers import rounded
from crucible.inputs.schema import convert, load_document
from crucible.inputs.supplied import substrate_measurements
from crucible.inputs.thesis_file import DEFAULT_THESIS, Located, ThesisKeys, load_thesis, thesis_of
from crucible.model.grounds import figures
from crucible.model.verdict import SEVERITY, Verdict, verdict_for
from crucible.operations.auditing import Audit
from crucible.operations.places import registry_for, thesis_or_id
from crucible.registry.layout import DEFAULT_REGISTRY


class _Rounds(Struct):
    specs: dict[str, Any]
    rounds: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    target_margin: Annotated[float, Meta(ge=0, le=1)] = 0
    cohesion_bar: Annotated[float, Meta(ge=0, le=1)] = 0


class Refined(Struct, frozen=True):
    verdicts: list[Verdict]
    """Weakest first."""
    cohesions: list[float]
    """One per round: the harmonic mean of the margins, or 0 where any is not positive."""
    reached: bool | None = None
    """For recorded rounds, whether one met both targets."""

    @property
    def weakest(self) -> Verdict:
        return self.verdicts[0]

    def as_json(self) -> dict[str, Any]:
        return {
            "reached": self.reached,
            "cohesions": self.cohesions,
            "weakest_claim": None if self.reached else self.weakest.claim.id,
            "verdicts": [verdict.as_json() | {"next_step": next_step(verdict)} for verdict in self.verdicts],
        }


def refine(
    given: StrPath | Mapping[str, Any] | None = None,
    *,
    thesis: StrPath | None = None,
    registry: StrPath | None = None,
) -> Refined:
    """`given` is a thesis or a registry, whose latest results are ranked, or a file of recorded rounds.

    Nothing is measured or recorded. `thesis` supplies the claims for rounds that have none of their own.
    """
    if given is None:
        given = (
            DEFAULT_THESIS
            if registry is None and os.path.exists(DEFAULT_THESIS)
            else registry or DEFAULT_REGISTRY
        )
    if not isinstance(given, Mapping) and (os.path.isdir(given) or given in (registry, DEFAULT_REGISTRY)):
        return _ranked(given, None)
    document, name = load_document(given, "thesis")
    if not (isinstance(document, dict) and document.keys() & {"rounds", "specs"}):
        located = load_thesis(given)
        return _ranked(registry_for(located, registry).root, located)
    config = convert({k: document.pop(k) for k in _Rounds.__struct_fields__ if k in document}, _Rounds, name)
    if thesis is not None:
        located = thesis_or_id(thesis, registry)
    elif isinstance(named := document.get("thesis"), str):
        located = thesis_or_id(
            os.path.join(os.path.dirname(name), named) if "." in named else named, registry
        )
    else:
        located = Located(thesis_of(convert({"title": "refine"} | document, ThesisKeys, name), name))
    return _over_rounds(located, config, name)


def next_step(verdict: Verdict) -> str:
    if verdict.lacks:
        return verdict.grounds
    value, bound = figures(verdict)
    share = f"{abs(verdict.margin or 0):.1%}"
    scaled = verdict.expectation is None or all(verdict.expectation.bound.ends)
    if verdict.status == "MATCH":
        return f"It holds with {share} to spare." if scaled and verdict.margin else "It holds."
    gap = f", which it misses by {share}" * (scaled and bool(verdict.margin))
    return f"Bring it from {value} to {bound}{gap}. Or claim what the data shows."


def _ranked(registry: StrPath, located: Located | None) -> Refined:
    latest = Audit(registry).latest()
    entries = [entry for tips in latest.values() for entry in tips if entry.is_assessment]
    verdicts = [
        v for entry in entries if located is None or entry.thesis == located.thesis for v in entry.verdicts
    ]
    if not verdicts:
        what = f"{located.path or 'the thesis'} as it stands" if located else "any current thesis"
        raise InputError(f"{os.fspath(registry)} has no latest results for {what}. Run `crucible run` first.")
    return Refined(_weakest_first(verdicts), [_cohesion(verdicts)])


def _over_rounds(located: Located, config: _Rounds, name: str) -> Refined:
    claims = located.thesis.claims
    rounds = [
        substrate_measurements(located.thesis, config.specs, values, name, f"rounds[{index}]")
        for index, values in enumerate(config.rounds)
    ]
    cohesions = []
    for supplied in rounds:
        verdicts = [verdict_for(claim, supplied.get(claim.sha256)) for claim in claims]
        cohesions.append(_cohesion(verdicts))
        if cohesions[-1] >= config.cohesion_bar and all(
            verdict.status == "MATCH" and rounded(verdict.margin or 0) >= config.target_margin
            for verdict in verdicts
        ):
            return Refined(_weakest_first(verdicts), cohesions, reached=True)
    return Refined(_weakest_first(verdicts), cohesions, reached=False)


def _weakest_first(verdicts: list[Verdict]) -> list[Verdict]:
    # A claim that states no test has no margin to work on, so it is never the one to name.
    return sorted(verdicts, key=lambda v: (not v.claim.is_falsifiable, SEVERITY[v.status], v.margin or 0))


def _cohesion(verdicts: list[Verdict]) -> float:
    margins = [verdict.margin or 0 if verdict.status == "MATCH" else 0 for verdict in verdicts]
    return rounded(harmonic_mean(margins))
