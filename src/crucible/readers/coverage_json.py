"""The JSON report of coverage.py. Its `percent_covered` mixes lines with branches, so the counts are used."""

from collections.abc import Hashable, Sequence

import msgspec

from crucible.expect.data import Node
from crucible.readers import File, Options
from crucible.readers.coverage import Coverage, Covered, Tally, reports_name, tally_of
from crucible.readers.files import document_in, wrong_format


class _Summary(msgspec.Struct):
    covered_lines: int
    num_statements: int
    covered_branches: int = 0
    num_branches: int = 0


class _File(msgspec.Struct):
    summary: _Summary
    executed_lines: frozenset[int] = frozenset()
    missing_lines: frozenset[int] = frozenset()
    excluded_lines: frozenset[int] = frozenset()
    executed_branches: frozenset[tuple[int, int]] = frozenset()
    missing_branches: frozenset[tuple[int, int]] = frozenset()


class _Report(msgspec.Struct):
    files: dict[str, _File]


def read(files: Sequence[File], options: Options) -> Node:
    covered = []
    for file in files:
        try:
            report = msgspec.convert(document_in(file, "json"), _Report)
        except ValueError as error:
            raise wrong_format(file, "coverage-json", str(error)) from None
        for path, entry in report.files.items():
            counts = entry.summary
            executed = entry.executed_lines - entry.excluded_lines
            lines = _tally(counts.covered_lines, counts.num_statements, executed, entry.missing_lines)
            taken, missed = entry.executed_branches, entry.missing_branches
            covered.append(
                Covered(path, lines, _tally(counts.covered_branches, counts.num_branches, taken, missed))
            )
    return Coverage(covered, reports_name([file.name for file in files]))


def _tally(covered: int, total: int, executed: frozenset[Hashable], missing: frozenset[Hashable]) -> Tally:
    """The lists can hold lines that are no statements, so they serve only where the counts agree."""
    listed = tally_of(executed, executed | missing)
    return listed if (listed.covered, listed.total) == (covered, total) else Tally(covered, total)
