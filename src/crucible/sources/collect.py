"""Collecting every source of a thesis: commands first, then plain files, then judges."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.model.evidence import Evidence
from crucible.model.source import Source
from crucible.sources.context import Context
from crucible.sources.files import FileProblem, digest_inputs, read_plain
from crucible.sources.machine import this_platform


class Collection(Struct, frozen=True):
    evidence: dict[str, Evidence]
    errors: dict[str, str] = {}
    """The end of each failing source's error output. To be shown, never stored."""


def collect(
    sources: Mapping[str, Source],
    context: Context,
    *,
    jobs: int = 1,
    dask: str | None = None,
    undecided: Callable[[Mapping[str, Evidence]], set[str]] | None = None,
) -> Collection:
    """Commands start in the order given. `undecided` names the sources whose claims still lack samples.

    Staging may end up with more files than the evidence names.
    """
    if jobs < 1:
        raise InputError(f"'jobs' is {jobs}. Give 1 or more.")
    commands = {name: source for name, source in sources.items() if source.run or source.python}
    rest = _FilesAndJudges(sources, context)
    if not commands:
        return Collection(rest.added_to({}), rest.errors)

    from crucible.sources.executors import open_executor
    from crucible.sources.rounds import run_rounds

    look = (lambda so_far: undecided(rest.added_to(so_far))) if undecided else None
    with open_executor(context, jobs, dask) as executor:
        series = run_rounds(commands, context, executor, look)
    rest.forget_files()
    evidence = rest.added_to({name: each.evidence for name, each in series.items()})
    errors = {name: each.errors for name, each in series.items() if each.errors}
    return Collection(evidence, errors | rest.errors)


class _FilesAndJudges:
    """The sources that run no command. Every look at the claims needs them, so they are remembered."""

    def __init__(self, sources: Mapping[str, Source], context: Context) -> None:
        self._sources = sources
        self._context = context
        self._files: dict[str, Evidence] = {}
        self._judged: dict[str, tuple[Evidence, Evidence]] = {}
        self.errors: dict[str, str] = {}

    def forget_files(self) -> None:
        """A command may have written them since."""
        self._files.clear()

    def added_to(self, commands: Mapping[str, Evidence]) -> dict[str, Evidence]:
        return {name: self._evidence(name, commands) for name in self._sources}

    def _evidence(self, name: str, commands: Mapping[str, Evidence]) -> Evidence:
        source = self._sources[name]
        if name in commands:
            return commands[name]
        if source.judge:
            rows = self._evidence(source.judge.rows, commands)
            if name not in self._judged or self._judged[name][0] != rows:
                self._judged[name] = rows, self._judge(name, source.judge.rows, rows)
            return self._judged[name][1]
        if name not in self._files:
            self._context.say(f"reading {name}")
            self._files[name] = read_plain(source, self._context)
        return self._files[name]

    def _judge(self, name: str, rows_name: str, rows: Evidence) -> Evidence:
        from crucible.expect.data import Lacking
        from crucible.measuring.loading import load_source
        from crucible.sources.judge import collect_judge

        source, context = self._sources[name], self._context
        try:
            inputs = digest_inputs(context.folder, source.inputs)
            table = load_source(rows_name, self._sources[rows_name], rows, context.staging.joinpath)
            run = collect_judge(name, source, table, context, lambda text: self.errors.update({name: text}))
        except FileProblem as problem:
            return Evidence(problem=str(problem), platform=this_platform())
        except Lacking as lack:
            return Evidence(problem=f"there are no rows to judge: {lack}", platform=this_platform())
        return Evidence((run,), inputs, platform=this_platform())
