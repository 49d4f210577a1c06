"""Checking a registry through: every file, every link, every verdict, and all evidence that is at hand."""

import math
import re
from collections.abc import Iterator
from functools import cache

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.base.numbers import approximate
from crucible.expect.reading import Reading
from crucible.model.claim import Claim
from crucible.model.entry import Entry
from crucible.model.measurement import Measurement
from crucible.model.verdict import verdict_for
from crucible.registry.layout import line_folder
from crucible.registry.reading import Registry

# Libraries on other machines may differ in the last digits of an interval; the verdict may not.
_AGREEMENT = 1e-9


class Audit:
    """Raises DamageError at the first fault. It runs no command and loads no code from the record."""

    def __init__(self, registry: StrPath) -> None:
        self.registry = Registry(registry)
        self.derived = 0
        """Measurements that were derived again from their evidence."""
        self.underived = 0
        """Measurements of measured claims whose evidence, or whose reader, is not here."""
        self._size = cache(self._checked_size)
        self._agreed: dict[tuple[str, str | None], tuple[int, int]] = {}

    def entries(self) -> Iterator[Entry]:
        """Line by line, each entry before its parents. The record verifies only once this is exhausted."""
        for line in self.registry.lines():
            for entry in self.registry.walk(line):
                if entry.findings.evidence:
                    self.check_evidence(entry)
                yield entry
        self._check_other_files()

    def latest(self) -> dict[str, list[Entry]]:
        """By line name, the entries that nothing follows. The cost does not grow with history."""
        lines = [self.registry.latest(line) for line in self.registry.lines()]
        for entry in (entry for tips in lines for entry in tips if entry.findings.evidence):
            self.check_evidence(entry)
        return dict(sorted((tips[0].thesis.name, tips) for tips in lines))

    def check_evidence(self, entry: Entry) -> None:
        key = entry.header.thesis_file, entry.header.measurement_seal
        if key not in self._agreed:
            self._agreed[key] = self._derive(entry)
        self.derived += self._agreed[key][0]
        self.underived += self._agreed[key][1]

    def _derive(self, entry: Entry) -> tuple[int, int]:
        from crucible.measuring.measure import measure

        at_hand = {name for name in entry.thesis.sources if self._is_at_hand(entry, name)}
        measured = [verdict for verdict in entry.verdicts if verdict.claim.procedure]
        verdicts = [v for v in measured if v.claim.procedure and v.claim.procedure.sources.keys() <= at_hand]
        claims = [verdict.claim for verdict in verdicts]
        again = measure(
            claims, entry.findings.evidence, lambda digest: self.registry.path(f"evidence/{digest}")
        )
        for verdict, derived in zip(verdicts, again, strict=True):
            if not _agrees(verdict.claim, verdict.measurement or Measurement(), derived):
                fault = f"holds a measurement of {verdict.claim.id!r} that does not follow from its evidence"
                raise self.registry.entry_damage(line_folder(entry.thesis.name), entry.seal, fault)
        return len(verdicts), len(measured) - len(verdicts)

    def _is_at_hand(self, entry: Entry, name: str) -> bool:
        from crucible.readers import BUILT_IN, reader_for

        evidence = entry.findings.evidence.get(name)
        files = [file for run in evidence.runs for file in run.files] if evidence else []
        for file in files:
            if self._size(file.sha256) not in (None, file.size):
                fault = f"gives the wrong size for the evidence {file.name!r}"
                raise self.registry.entry_damage(line_folder(entry.thesis.name), entry.seal, fault)
        format = entry.thesis.sources[name].format
        try:
            if format and format not in BUILT_IN:
                reader_for(format)
        except InputError:
            return False
        return all(self._size(file.sha256) is not None for file in files)

    def _checked_size(self, digest: str) -> int | None:
        from crucible.registry.evidence import checked_size

        return checked_size(self.registry, digest)

    def _check_other_files(self) -> None:
        registry = self.registry
        for digest in registry.names("evidence"):
            self._size(digest)
        for line in registry.names("lines"):
            for stray in set(registry.names(f"lines/{line}")) - {"latest", "history"}:
                raise registry.damage(f"lines/{line}/{stray}", "does not belong in a line")
        for inside in registry.files_under(("theses", "steelman", "pins", "signatures", "timestamps")):
            registry.read(inside)


def _agrees(claim: Claim, kept: Measurement, derived: Measurement) -> bool:
    before, after = (
        verdict_for(claim, Measurement(readings=m.readings, control=m.control)) for m in (kept, derived)
    )
    return (
        (before.status, before.lacks) == (after.status, after.lacks)
        and (len(kept.readings), len(kept.control)) == (len(derived.readings), len(derived.control))
        and all(map(_same_reading, kept.readings + kept.control, derived.readings + derived.control))
    )


def _same_reading(kept: Reading, derived: Reading) -> bool:
    if (kept.lacks, kept.unit, kept.noisy, kept.n) != (derived.lacks, derived.unit, derived.noisy, derived.n):
        return False
    # A later release may word a note otherwise, but "only 10 of 100 samples ran" must keep its figures.
    if re.findall("[0-9]+", kept.note) != re.findall("[0-9]+", derived.note):
        return False
    pairs = [
        (approximate(getattr(kept, k)), approximate(getattr(derived, k))) for k in ("observed", "low", "high")
    ]
    slack = _AGREEMENT * max(abs(value or 0) for _, value in pairs)
    return all(a is b if a is None or b is None else math.isclose(a, b, abs_tol=slack) for a, b in pairs)
