"""From a source's evidence to the shapes that the evaluator takes."""

import os
import re
from collections.abc import Callable, Collection
from fractions import Fraction

from crucible.base.errors import CrucibleError, DamageError
from crucible.base.numbers import exact
from crucible.expect.data import Figure, Lacking, Node, Table
from crucible.expect.origin import Origin
from crucible.measuring.runs import (
    bad_exit,
    ended_badly,
    format_of,
    lacking,
    require_all_runs,
    runs_of,
    which,
)
from crucible.model.evidence import Evidence, Run
from crucible.model.source import Source
from crucible.readers import File, Options, reader_for

Locate = Callable[[str], str | os.PathLike[str]]
"""From the SHA-256 of an evidence file to where its bytes are."""

_PYTEST_RAN_TO_THE_END = (0, 1)
_SIGNALLED = 128


def load_source(name: str, source: Source, evidence: Evidence, locate: Locate) -> Node:
    """The source's content, with the runs of a `repeat` joined. Raises Lacking."""
    return LoadedSource(name, source, evidence, locate).root()


class LoadedSource(Origin):
    """Reads its files at most once, and only if a claim asks for their content."""

    def __init__(
        self,
        name: str,
        source: Source,
        evidence: Evidence | None,
        locate: Locate,
        columns: Collection[str] = (),
    ) -> None:
        super().__init__(name, source.units, source.key, source.cluster)
        self.source = source
        self.evidence = evidence
        self.cut_short = ""
        """Set where a test run failed and may not have reached its end: it can refute, but not confirm."""
        self._locate = locate
        self._columns = columns
        self._paths: dict[str, str] = {}
        self._root: Node | Lacking | None = None

    def is_document(self) -> bool:
        return format_of(self.name, self.source, runs_of(self.name, self.evidence)) in (
            "json",
            "toml",
            "yaml",
        )

    def root(self) -> Node:
        if self._root is None:
            try:
                self._root = self._load()
            except BaseException as error:
                self._root = self.as_lacking(error)
        if isinstance(self._root, Lacking):
            raise self._root.with_traceback(None)
        return self._root

    def as_lacking(self, error: BaseException) -> Lacking:
        """A reader's failure harms only its own claims. Polars panics with what is no `Exception`."""
        if isinstance(error, KeyboardInterrupt | SystemExit | DamageError | MemoryError):
            raise error
        if isinstance(error, Lacking):
            return Lacking(error.lacks, self.without_paths(error.problem))
        if isinstance(error, CrucibleError):
            return lacking(self.name, self.without_paths(str(error)))
        return lacking(
            self.name, f"it could not be read ({type(error).__name__}). Check its 'format' and its files."
        )

    def without_paths(self, text: str) -> str:
        for path, name in self._paths.items():
            text = text.replace(path, name)
        return text

    def _load(self) -> Node:
        runs = self._usable_runs(trust_reports=True)
        format = format_of(self.name, self.source, runs)
        nodes = []
        for index, run in enumerate(runs):
            if not run.files:
                raise lacking(
                    self.name, f"{which(index, runs)}it gave no file to read. Check its definition."
                )
            files = [File(file.name, os.fspath(self._locate(file.sha256))) for file in run.files]
            self._paths |= {file.path: file.name for file in files}
            if ended_badly(self.source, run):
                nodes.append(self._failing_report(files, run, which(index, runs)))
            else:
                nodes.append(reader_for(format)(files, Options(self.source.pattern)))
        node = _joined(nodes)
        if self._columns and isinstance(node, Table):
            node.prepare(self._columns)
        return node

    def _usable_runs(self, trust_reports: bool) -> tuple[Run, ...]:
        runs = runs_of(self.name, self.evidence)
        for index, run in enumerate(runs):
            failed = ended_badly(self.source, run)
            if failed and self.source.run and (run.problem or self.source.format != "junit"):
                raise lacking(self.name, which(index, runs) + bad_exit(run))
            if run.problem:
                raise lacking(self.name, which(index, runs) + run.problem)
            if failed and not trust_reports:
                self.root()
        require_all_runs(self.name, self.source, runs)
        return runs

    def _failing_report(self, files: list[File], run: Run, which_run: str) -> Node:
        """A failing exit is what a failed test looks like, but only the report can show that it was one."""
        try:
            report = reader_for("junit")(files, Options())
            failed = report.child("failed")
        except Lacking as lack:
            raise lacking(
                self.name, f"{which_run}the command exited with {run.exit_code}, and {lack}"
            ) from None
        if not (isinstance(failed, Figure) and failed.value):
            raise lacking(self.name, f"{which_run}its report shows no failure, yet {bad_exit(run)}")
        code = run.exit_code or 0
        if not 0 <= code < _SIGNALLED or (code not in _PYTEST_RAN_TO_THE_END and self._is_pytest(files)):
            self.cut_short = (
                f"source {self.name!r}: {which_run}after exit code {code}, some tests may not have run. "
                "Mend what stopped them, or add that code to 'ok_exit'."
            )
        return report

    def _is_pytest(self, files: list[File]) -> bool:
        named = re.compile(rb"<testsuites? [^>]*\bname=\"pytest")
        return "pytest" in str(self.source.run) or any(named.search(file.read(), 0, 2000) for file in files)

    def fact(self, function: str) -> Node:
        if function == "exit_code":
            return Figure(Fraction(self._exit_code()))
        runs = self._usable_runs(trust_reports=False)
        if function == "size":
            return _joined([_size(run) for run in runs])
        if any(run.duration is None for run in runs):
            raise lacking(self.name, "it runs no command, so it has no duration. Give it a 'run'.")
        return _joined([Figure(exact(run.duration), "s") for run in runs])

    def _exit_code(self) -> int:
        runs = runs_of(self.name, self.evidence)
        for index, run in enumerate(runs):
            if run.exit_code is None:
                problem = run.problem or "it runs no command, so it has no exit code. Give it a 'run'."
                raise lacking(self.name, which(index, runs) + problem)
            if run.exit_code:
                return run.exit_code
        if len(runs) != self.source.repeat and runs[-1].problem:
            raise lacking(self.name, runs[-1].problem)
        if 0 in self.source.ok_exit:
            require_all_runs(self.name, self.source, runs)
        return 0


def _size(run: Run) -> Figure:
    note = f"{len(run.files):,} files together" if len(run.files) > 1 else ""
    return Figure(Fraction(sum(file.size for file in run.files)), "B", note)


def _joined(nodes: list[Node]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    from crucible.measuring.joining import join

    return join(nodes)
