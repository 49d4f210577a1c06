"""`drift`: how each claim's verdict and margin moved between two assessments."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, Literal

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.model.baseline import standing_of
from crucible.model.entry import Entry
from crucible.model.gate import Movement, match_claims, movement_of
from crucible.model.verdict import Verdict
from crucible.operations.log import walks
from crucible.registry.layout import DEFAULT_REGISTRY


class Move(Struct, frozen=True):
    before: Verdict | None
    after: Verdict | None

    @property
    def movement(self) -> Movement | Literal["moved"]:
        """As the gate has it, and `moved` where only the margin did."""
        if self.before is None or self.after is None:
            return "new" if self.before is None else "dropped"
        movement = movement_of(standing_of(self.before), self.after)[0]
        return "moved" if movement == "held" and self.before.margin != self.after.margin else movement

    @property
    def verdict(self) -> Verdict:
        """The later one, where there are two."""
        verdict = self.after or self.before
        assert verdict
        return verdict

    def as_json(self) -> dict[str, Any]:
        return {
            "claim_id": self.verdict.claim.id,
            "text": self.verdict.claim.text,
            "movement": self.movement,
            "before": self.before and self.before.as_json(),
            "after": self.after and self.after.as_json(),
        }


class Comparison(Struct, frozen=True):
    before: Entry
    after: Entry
    moves: list[Move]


class Drift(Struct, frozen=True):
    comparisons: list[Comparison]

    def as_json(self) -> dict[str, Any]:
        return {
            "comparisons": [
                {"line": one.after.thesis.name, "from": one.before.seal, "to": one.after.seal}
                for one in self.comparisons
            ],
            "rows": [
                {"line": one.after.thesis.name, **move.as_json()}
                for one in self.comparisons
                for move in one.moves
            ],
        }


def drift(
    registry: StrPath = DEFAULT_REGISTRY,
    *,
    line: str | None = None,
    start: str | None = None,
    end: str | None = None,
) -> Drift:
    """By default, the last two assessments of each line. `start` and `end` are the starts of seals."""
    lines = [(entry for entry in walk if entry.is_assessment) for walk in walks(registry, line)]
    if start is None and end is None:
        pairs = [pair for assessments in lines if len(pair := list(islice(assessments, 2))) == 2]
    elif start is None:
        after = _find(registry, line, end or "")
        earlier = _ancestors(registry, after)
        pairs = [[after, before] for before in islice(earlier, 1)]
    else:
        before = _find(registry, line, start)
        newest = (entry for entry in walks(registry, before.thesis.name)[0] if entry.is_assessment)
        pairs = [[_find(registry, line, end) if end else next(newest), before]]
    if not pairs:
        raise InputError(
            "drift compares two assessments of one line, and there are not two yet. Run it again."
        )
    return Drift([_compare(before, after) for after, before in pairs])


def _find(registry: StrPath, line: str | None, prefix: str) -> Entry:
    entries = chain.from_iterable(walks(registry, line))
    found = list(islice((e for e in entries if e.is_assessment and e.seal.startswith(prefix.lower())), 2))
    if len(found) != 1:
        count = "more than one assessment" if found else "no assessment"
        raise InputError(f"{count} has a seal that starts with {prefix!r}. Take one from `crucible log`.")
    return found[0]


def _ancestors(registry: StrPath, entry: Entry) -> Iterator[Entry]:
    wanted = set(entry.header.parents)
    for earlier in walks(registry, entry.thesis.name)[0]:
        if earlier.seal in wanted:
            wanted.update(earlier.header.parents)
            if earlier.is_assessment:
                yield earlier


def _compare(before: Entry, after: Entry) -> Comparison:
    matched = match_claims(before.thesis.claims, after.thesis.claims)
    moves = [
        Move(None if index is None else before.verdicts[index], verdict)
        for index, verdict in zip(matched, after.verdicts, strict=True)
    ]
    kept = set(matched)
    moves += [Move(verdict, None) for index, verdict in enumerate(before.verdicts) if index not in kept]
    return Comparison(before, after, moves)
