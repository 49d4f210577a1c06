"""`steelman`: the strongest test against each claim. Nothing is measured and nothing is recorded."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenTheses, Located, load_theses
from crucible.model.challenge import Adversary, Challenge
from crucible.model.steelman import FATAL, proposed_challenges, static_challenges
from crucible.model.thesis import Thesis

Adversaries = Sequence[Adversary | str]
"""Callables, or specs as `--adversary` takes them."""


class Steelman(Struct, frozen=True):
    challenged: list[tuple[Thesis, list[Challenge]]]

    @property
    def refutations(self) -> list[Challenge]:
        return [challenge for _, challenges in self.challenged for challenge in challenges]

    @property
    def passed(self) -> bool:
        """False where a bound cannot fail, or prose promises more than its bound tests."""
        return not any(challenge.kind in FATAL for challenge in self.refutations)

    def as_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "refutations": refutations_json(self.challenged)}


def steelman(thesis: GivenTheses = DEFAULT_THESIS, *, adversaries: Adversaries = ()) -> Steelman:
    """Challenge each claim of one thesis or several."""
    return Steelman(
        [(located.thesis, challenges_for(located, adversaries)) for located in load_theses(thesis)]
    )


def challenges_for(located: Located, adversaries: Adversaries = ()) -> list[Challenge]:
    challenges: list[Challenge] = []
    for claim in located.thesis.claims:
        challenges += static_challenges(claim)
        if claim.procedure:
            from crucible.prose.mismatch import mismatch

            if finding := mismatch(claim):
                challenges.append(Challenge(claim.id, "mismatch", finding))
    if adversaries:
        from pathlib import Path

        from crucible.sources.adversaries import adversary_from

        ready = [
            adversary_from(one, Path(located.folder).absolute()) if isinstance(one, str) else one
            for one in adversaries
        ]
        challenges += proposed_challenges(located.thesis, ready)
    return challenges


def refutations_json(challenged: Iterable[tuple[Thesis, list[Challenge]]]) -> list[dict[str, Any]]:
    return [
        {"thesis_id": thesis.id, **msgspec.structs.asdict(challenge)}
        for thesis, challenges in challenged
        for challenge in challenges
    ]
