"""Running commands in rounds, until each has run as often as its `repeat` asks."""

from collections.abc import Callable, Mapping

from crucible.model.evidence import Evidence, Run
from crucible.model.source import Source, UntilDecided
from crucible.sources.attempts import Attempt
from crucible.sources.context import Context
from crucible.sources.executors import Executor
from crucible.sources.files import changed_inputs

Undecided = Callable[[Mapping[str, Evidence]], set[str]]


class Series:
    """The runs of one source so far."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.runs: list[Run] = []
        self.first = Attempt()
        self.problem = ""
        self.errors = ""
        self.failed = False
        self.stops = _stops(source)
        """The run counts at which it may end. The first is the one that it is heading for or resting at."""

    @property
    def due(self) -> bool:
        return not self.failed and len(self.runs) < self.stops[0]

    @property
    def resting(self) -> bool:
        return not self.failed and not self.due and len(self.stops) > 1

    @property
    def evidence(self) -> Evidence:
        return Evidence(tuple(self.runs), self.first.inputs, self.problem, self.first.platform)

    def add(self, attempt: Attempt) -> None:
        if not self.runs:
            self.first = attempt
        self.problem = attempt.problem or changed_inputs(self.first.inputs, attempt.inputs)
        if not self.problem and attempt.platform != self.first.platform:
            self.problem = "its runs were made on unlike machines. Use workers of one kind."
        run = attempt.run
        if run:
            self.runs.append(run)
        if self.problem or not run or run.problem:
            self.errors, self.failed = attempt.errors, True
        elif run.exit_code not in self.source.ok_exit:
            # A test run that fails still gives a report, and the next run may differ.
            self.errors, self.failed = attempt.errors, self.source.format != "junit"


def _stops(source: Source) -> list[int]:
    if not isinstance(source.repeat, UntilDecided):
        return [source.repeat]
    from crucible.expect.noise.sequential import looks

    return list(looks(source.repeat.max))


def run_rounds(
    sources: Mapping[str, Source], context: Context, executor: Executor, undecided: Undecided | None
) -> dict[str, Series]:
    """Without `undecided`, nothing can end a source early, so it runs to its maximum."""
    series = {name: Series(source) for name, source in sources.items()}
    turn = 0
    while due := [name for name in series if series[name].due]:
        # Each command goes first as often as the others, so a machine that drifts favours none.
        first = turn % len(due)
        turn += 1
        waiting = {name: sources[name] for name in due[first:] + due[:first]}
        _announce(context, waiting, series)
        for name, attempt in executor.run_each(dict(waiting)):
            series[name].add(attempt)
            del waiting[name]
            _announce(context, waiting, series)
        # A resting source is asked about again as others finish, since their runs can reopen its claim.
        resting = {name for name in series if series[name].resting}
        if resting and not all(series[name].due for name in due):
            if undecided:
                resting &= undecided({name: each.evidence for name, each in series.items()})
            for name in resting:
                del series[name].stops[0]
    return series


def _announce(context: Context, waiting: Mapping[str, Source], series: Mapping[str, Series]) -> None:
    if name := next(iter(waiting), None):
        each = series[name]
        most = f"{'at most ' if isinstance(each.source.repeat, UntilDecided) else ''}{each.stops[-1]}"
        count = f", run {len(each.runs) + 1} of {most}" if each.stops[-1] > 1 else ""
        more = f" ({len(waiting) - 1} more to go)" if len(waiting) > 1 else ""
        context.say(f"running {name}{count}{more}")
