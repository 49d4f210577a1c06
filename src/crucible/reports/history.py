"""What a report keeps of a line while its entries stream past."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct, field

from crucible.model.claim import Claim
from crucible.model.entry import Entry
from crucible.model.gate import match_claims

MAX_RUNS_DRAWN = 200


class _Run(NamedTuple):
    thesis_file: str
    initials: str
    margins: list[float | None]


class Track(NamedTuple):
    """One claim over the runs, oldest first. A run that did not have the claim has a space."""

    initials: str
    """The first letter of each status."""
    margins: Sequence[float | None]


class LineHistory(Struct):
    latest: list[Entry] = []
    """The assessments that no later one follows; several on a fork."""
    awaits_run: bool = False
    """Whether a newer revision is registered and not yet run."""
    assessments: int = 0
    attempts: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    runs: list[_Run] = []
    revisions: dict[str, tuple[Claim, ...]] = {}

    def tracks(self, entry: Entry) -> list[Track]:
        """One for each claim of the entry."""
        claims = entry.thesis.claims
        places = {file: match_claims(old, claims) for file, old in self.revisions.items()}
        initials, margins = [], []
        for run in reversed(self.runs):
            if run.thesis_file != entry.header.thesis_file:
                found = places[run.thesis_file]
                run = run._replace(
                    initials="".join([" " if index is None else run.initials[index] for index in found]),
                    margins=[None if index is None else run.margins[index] for index in found],
                )
            initials.append(run.initials)
            margins.append(run.margins)
        grid, by_claim = "".join(initials), enumerate(zip(*margins, strict=True))
        return [Track(grid[index :: len(claims)], column) for index, column in by_claim]


def histories_of(entries: Iterable[Entry]) -> dict[str, LineHistory]:
    """By line name, from entries that come line by line, each before its parents."""
    return {name: _history_of(walk) for name, walk in groupby(entries, lambda entry: entry.thesis.name)}


def _history_of(newest_first: Iterable[Entry]) -> LineHistory:
    history = LineHistory()
    superseded: set[str] = set()
    for entry in newest_first:
        is_latest = entry.seal not in superseded
        superseded.discard(entry.seal)
        if entry.is_assessment or not is_latest:
            superseded.update(entry.header.parents)
        if not entry.is_assessment:
            history.awaits_run |= is_latest
            continue
        if is_latest:
            history.latest.append(entry)
        history.assessments += 1
        history.attempts[entry.header.subject] += 1
        if len(history.runs) < MAX_RUNS_DRAWN:
            file, verdicts = entry.header.thesis_file, entry.verdicts
            history.revisions[file] = entry.thesis.claims
            history.runs.append(
                _Run(file, "".join([v.status[0] for v in verdicts]), [v.margin for v in verdicts])
            )
    return history
