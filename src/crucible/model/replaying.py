"""A recorded assessment beside the same sources run again."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct, to_builtins

from crucible.model.entry import Code, Entry
from crucible.model.evidence import Evidence
from crucible.model.source import Source
from crucible.model.verdict import Verdict


class Comparison(Struct, frozen=True):
    recorded: Verdict
    replayed: Verdict

    @property
    def same_verdict(self) -> bool:
        return (self.recorded.status, self.recorded.lacks) == (self.replayed.status, self.replayed.lacks)

    @property
    def same_values(self) -> bool:
        before, after = (
            [reading.observed for reading in verdict.measurement.readings] if verdict.measurement else []
            for verdict in (self.recorded, self.replayed)
        )
        return before == after

    def as_json(self) -> dict[str, Any]:
        return {
            "claim_id": self.recorded.claim.id,
            "same_verdict": self.same_verdict,
            "same_values": self.same_values,
            "recorded": self.recorded.as_json(),
            "replayed": self.replayed.as_json(),
        }


class InputChange(Struct, frozen=True):
    source: str
    name: str
    change: Literal["changed", "missing", "new"]


class Replay(Struct, frozen=True):
    entry: Entry
    comparisons: list[Comparison]
    inputs: list[InputChange]
    code: Code | None
    """Of the work tree that the replay ran in."""

    @property
    def stated(self) -> list[str]:
        """The claims that cannot be replayed, because their measurements were supplied."""
        return [claim.id for claim in self.entry.thesis.claims if claim.procedure is None]

    @property
    def same_code(self) -> bool | None:
        """None where either side had no git work tree."""
        recorded = self.entry.header.code
        return recorded.content == self.code.content if recorded and self.code else None

    def as_json(self) -> dict[str, Any]:
        return {
            "seal": self.entry.seal,
            "line": self.entry.thesis.name,
            "same_code": self.same_code,
            "changed_inputs": to_builtins(self.inputs),
            "not_replayed": self.stated,
            "claims": [comparison.as_json() for comparison in self.comparisons],
        }


class Replayed(Struct, frozen=True):
    """True where every verdict came out as recorded."""

    replays: list[Replay]
    skipped: list[Entry]
    """Latest entries with nothing to run: registrations, and assessments of stated claims alone."""
    errors: dict[str, str]
    """The end of each failing source's error output."""

    @property
    def passed(self) -> bool:
        return all(comparison.same_verdict for one in self.replays for comparison in one.comparisons)

    def __bool__(self) -> bool:
        return self.passed

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "replays": [one.as_json() for one in self.replays],
            "not_replayed": [{"seal": entry.seal, "line": entry.thesis.name} for entry in self.skipped],
        }


def sources_in_order(entry: Entry) -> dict[str, Source]:
    """As they were collected, since one command may need what an earlier one built."""
    sources = entry.thesis.sources
    return {name: sources[name] for name in entry.findings.evidence}


def input_changes(entry: Entry, again: Mapping[str, Evidence]) -> Iterator[InputChange]:
    """A file that no command writes is an input as much as those under `inputs` are."""
    for name, source in entry.thesis.sources.items():
        plain = not (source.run or source.python or source.judge)
        before, after = (_inputs(evidence[name], plain) for evidence in (entry.findings.evidence, again))
        for file in sorted(before.keys() | after.keys()):
            if before.get(file) != after.get(file):
                yield InputChange(
                    name, file, "new" if file not in before else "changed" if file in after else "missing"
                )


def _inputs(evidence: Evidence, plain: bool) -> dict[str, str]:
    read = [file for run in evidence.runs for file in run.files] if plain else []
    return {file.name: file.sha256 for file in (*evidence.inputs, *read)}
