"""The tools: each confines its paths and calls the function that the command line calls."""

import os

from crucible.mcp_server import results
from crucible.mcp_server.confinement import Confinement
from crucible.operations.check import check
from crucible.operations.draft import draft
from crucible.operations.drift import drift
from crucible.operations.log import log
from crucible.operations.peek import peek
from crucible.operations.register import register
from crucible.operations.report import Format, report
from crucible.operations.steelman import steelman
from crucible.operations.verify import verify
from crucible.prose.toolchains import MANIFESTS


class Tools:
    def __init__(self, confined: Confinement) -> None:
        self._confined = confined

    def peek(self, file: str, format: str | None = None, pattern: str | None = None) -> results.Peeked:
        """List what a results file offers, as expressions for a claim's `expect`."""
        self._confined.files("", file, format)
        return results.Peeked(**peek(file, format=format, pattern=pattern).as_json())

    def draft(self, documents: list[str], out: str | None = None) -> results.Drafted:
        """Find the checkable claims in documents and draft a thesis. With `out`, write that new file."""
        path = self._confined.new_file(out, (".toml",)) if out else "crucible.toml"
        folder = os.path.realpath(os.path.dirname(path))
        while len(folder) >= len(self._confined.root) and folder != os.path.dirname(folder):
            for name in MANIFESTS:
                self._confined.path(os.path.join(folder, name))
            folder = os.path.dirname(folder)
        drafted = draft([self._confined.path(one) for one in documents], out=path, write=bool(out))
        return results.Drafted(**drafted.as_json())

    def steelman(self, thesis: str = "crucible.toml") -> results.Steelman:
        """Give the strongest test against each claim, and find bounds that cannot fail. Measures nothing."""
        return results.Steelman(**steelman(self._confined.thesis(thesis)).as_json())

    def register(self, thesis: str = "crucible.toml", registry: str | None = None) -> results.Registered:
        """Seal the claims and their bounds. Do this before the work that they are to judge."""
        located = self._confined.thesis(thesis)
        return results.Registered(
            **register(located, registry=self._confined.registry(registry, located)).as_json()
        )

    def check(
        self,
        thesis: str = "crucible.toml",
        registry: str | None = None,
        measurements: str | None = None,
        substrate: str | None = None,
        against: str | None = None,
    ) -> results.Checked:
        """Measure each claim, seal the verdicts and apply the gate. Every attempt stays on the record.

        `measurements` and `substrate` are files for stated claims. `against` is a git ref with the baseline.
        """
        located = self._confined.thesis(thesis)
        self._confined.measurable(located)
        checked = check(
            located,
            registry=self._confined.registry(registry, located),
            measurements=measurements and self._confined.path(measurements),
            substrate=substrate and self._confined.path(substrate),
            against=against,
        )
        return results.Checked(**checked.as_json(), errors=checked.ran.errors)

    def verify(
        self, record: str | None = None, expect: str | None = None, signers: str | None = None
    ) -> results.Verified:
        """Recheck a registry or a bundle. `expect` is a seal that must be in it."""
        allowed = self._confined.path(signers) if signers else None
        verified = verify(self._confined.registry(record), expect=expect or (), signers=allowed)
        return results.Verified(**verified.as_json())

    def log(self, registry: str | None = None, line: str | None = None, limit: int = 20) -> results.Log:
        """List a registry's entries, newest first."""
        return results.Log(**log(self._confined.registry(registry), line=line, limit=max(1, limit)).as_json())

    def drift(
        self,
        registry: str | None = None,
        line: str | None = None,
        start: str | None = None,
        end: str | None = None,
    ) -> results.Drift:
        """Show how verdicts and margins moved between two seals; by default, the last two assessments."""
        return results.Drift(
            **drift(self._confined.registry(registry), line=line, start=start, end=end).as_json()
        )

    def report(
        self,
        registry: str | None = None,
        format: Format | None = None,
        out: str | None = None,
        line: str | None = None,
    ) -> results.Report:
        """Verify a registry and write up its latest results. With `out`, write them to that new file."""
        path = self._confined.new_file(out, (".md", ".html", ".xml", ".svg")) if out else None
        return results.Report(
            **report(self._confined.registry(registry), format=format, out=path, line=line).as_json()
        )
