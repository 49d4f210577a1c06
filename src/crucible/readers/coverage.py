"""What the three coverage formats share: exact shares of lines and branches, whole or by path."""

import re
from collections.abc import Hashable, Iterable, Sequence, Set
from fractions import Fraction

from msgspec import Struct

from crucible.base.errors import nearest
from crucible.expect.data import Figure, Lacking, Node
from crucible.readers.globs import matcher

_KINDS = ("lines", "branches")


class Tally(Struct, frozen=True):
    covered: int
    total: int
    parts: tuple[Set[Hashable], Set[Hashable]] | None = None
    """Those covered and all there are, where the report tells them apart. Only then can two be united."""


class Covered(Struct, frozen=True):
    """One source file in one report."""

    path: str
    lines: Tally
    branches: Tally


def tally_of(covered: Set[Hashable], every: Set[Hashable]) -> Tally:
    return Tally(len(covered), len(every), (covered, every))


class Coverage(Node):
    def __init__(self, files: Iterable[Covered], where: str, branches: Tally | None = None) -> None:
        """`branches` stands for the whole, where a header knows of more than the files list."""
        self._files: dict[str, list[Covered]] = {}
        for file in files:
            self._files.setdefault(file.path.replace("\\", "/").removeprefix("./"), []).append(file)
        self._where = where
        self._branches = branches

    def names(self) -> Sequence[str]:
        return [*_KINDS, *(self._files if len(self._files) > 1 else ())]

    def child(self, key: str | int) -> Node:
        if isinstance(key, int):
            return super().child(key)
        if key in _KINDS:
            return self._share(key)
        glob = key.replace("\\", "/").removeprefix("./")
        paths = [glob] if glob in self._files else list(filter(matcher(glob), self._files))
        if not paths:
            advice = nearest(key, [*_KINDS, *self._files])
            problem = f"no file in {self._where} matches {key!r}; a glob must match the whole path."
            raise Lacking("measurement", f"{problem} {advice}")
        return Coverage(
            (file for path in paths for file in self._files[path]), f"{self._where} under {key!r}"
        )

    def _share(self, kind: str) -> Figure:
        tallies = [self._united(path, kind) for path in self._files]
        if kind == "branches" and self._branches is not None:
            if any(len(reports) > 1 for reports in self._files.values()):
                raise self._overlap(next(path for path, seen in self._files.items() if len(seen) > 1), kind)
            tallies = [self._branches]
        covered, total = sum(tally.covered for tally in tallies), sum(tally.total for tally in tallies)
        if not total:
            mend = (
                "Is branch coverage on?" if kind == "branches" else "Check what the tool was told to measure."
            )
            raise Lacking("measurement", f"{self._where} counts no {kind}. {mend}")
        if not all(0 <= tally.covered <= tally.total for tally in tallies):
            raise Lacking("value", f"{self._where} covers more {kind} than there are. Write the report anew.")
        return Figure(Fraction(covered, total), note=f"{covered:,} of {total:,} {kind}")

    def _united(self, path: str, kind: str) -> Tally:
        reports = self._files[path]
        tallies: list[Tally] = [getattr(report, kind) for report in reports]
        if len(tallies) == 1 or not any(tally.total for tally in tallies):
            return tallies[0]
        parts = [tally.parts for tally in tallies if tally.parts]
        # Two packages can each have a src/index.js: a relative path is one file only if its lines agree.
        lines = [report.lines.parts and report.lines.parts[1] for report in reports]
        one_file = re.match(r"/|[A-Za-z]:/", path) or all(other == lines[0] for other in lines)
        if len(parts) < len(tallies) or not one_file:
            raise self._overlap(path, kind)
        return tally_of(set().union(*(part[0] for part in parts)), set().union(*(part[1] for part in parts)))

    def _overlap(self, path: str, kind: str) -> Lacking:
        # The path may be absolute, and the message is sealed.
        problem = f"{path.rpartition('/')[2]} appears more than once in {self._where}"
        mend = "Merge the reports with the tool that wrote them, or give each its own source."
        return Lacking("measurement", f"{problem}, and its {kind} cannot be united. {mend}")


def reports_name(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"the set of {len(names)} reports"
