"""Which runs of a source may be read, and in what format."""

from crucible.expect.data import Lacking
from crucible.model.evidence import Evidence, Run
from crucible.model.source import Source
from crucible.readers import format_by_extension


def lacking(name: str, problem: str) -> Lacking:
    return Lacking("measurement", f"source {name!r}: {problem}")


def runs_of(name: str, evidence: Evidence | None) -> tuple[Run, ...]:
    if evidence is not None and evidence.problem:
        raise lacking(name, evidence.problem)
    if evidence is None or not evidence.runs:
        raise lacking(name, "it was not collected. Run it, or hand in its evidence.")
    return evidence.runs


def require_all_runs(name: str, source: Source, runs: tuple[Run, ...]) -> None:
    if isinstance(source.repeat, int) and (source.run or source.python) and len(runs) != source.repeat:
        raise lacking(
            name, f"it has {len(runs)} runs, and 'repeat' asks for {source.repeat}. Collect it again."
        )


def which(index: int, runs: tuple[Run, ...]) -> str:
    return f"run {index + 1}: " if len(runs) > 1 else ""


def ended_badly(source: Source, run: Run) -> bool:
    return run.exit_code is not None and run.exit_code not in source.ok_exit


def bad_exit(run: Run) -> str:
    return (
        f"the command exited with {run.exit_code}. Mend what failed; "
        "'ok_exit' is only for a code after which its output is whole and right."
    )


def format_of(name: str, source: Source, runs: tuple[Run, ...]) -> str:
    if source.format:
        return source.format
    if source.python or source.judge:
        return "json" if source.python else "judge"
    by_file = format_by_extension(source.file or "")
    formats = {format_by_extension(file.name) or by_file for run in runs for file in run.files}
    if len(formats) > 1:
        raise lacking(name, "its files are of several formats. Narrow the glob, or name the 'format'.")
    if not (format := next(iter(formats), by_file)):
        raise lacking(name, 'no file extension tells its format. Name it, as in format = "json".')
    return format
