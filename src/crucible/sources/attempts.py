"""One run of a `run` or `python` source, on this machine."""

import tempfile
from pathlib import Path

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.model.evidence import EvidenceFile, Platform, Run
from crucible.model.source import Source
from crucible.sources import files
from crucible.sources.context import CHUNK, Context
from crucible.sources.machine import this_platform
from crucible.sources.placeholder import OUT, Command, fill_out, has_out, out_name
from crucible.sources.processes import Outcome, Stop, call_function, discard, run_command


class Attempt(Struct, frozen=True):
    run: Run | None = None
    inputs: tuple[EvidenceFile, ...] = ()
    problem: str = ""
    """Why nothing of the source may be used."""
    errors: str = ""
    platform: Platform | None = None


def attempt(source: Source, context: Context, stop: Stop | None = None) -> Attempt:
    try:
        inputs = files.digest_inputs(context.folder, source.inputs)
        run, errors = _call(source, context, stop) if source.python else _run(source, context, stop)
        problem = files.changed_inputs(inputs, files.digest_inputs(context.folder, source.inputs))
    except files.FileProblem as error:
        return Attempt(problem=str(error), platform=this_platform())
    except OSError as error:
        raise InputError(f"cannot use a temporary folder: {error}. Make room, or set TMPDIR.") from None
    return Attempt(run, inputs, problem, errors, this_platform())


def _call(source: Source, context: Context, stop: Stop | None) -> tuple[Run, str]:
    assert source.python
    outcome = call_function(source.python, context.folder, timeout=source.timeout, stop=stop)
    kept = () if outcome.problem else (context.keep_bytes(OUT, outcome.output),)
    return Run(kept, outcome.exit_code, outcome.duration, outcome.problem), outcome.errors


def _run(source: Source, context: Context, stop: Stop | None) -> tuple[Run, str]:
    assert source.run
    run = _run_for_files if source.file or has_out(source.run) else _run_for_output
    outcome, kept, problem = run(source.run, source, context, stop)
    return Run(kept, outcome.exit_code, outcome.duration, problem), outcome.errors


_Result = tuple[Outcome, tuple[EvidenceFile, ...], str]


def _run_for_output(command: Command, source: Source, context: Context, stop: Stop | None) -> _Result:
    with tempfile.SpooledTemporaryFile(max_size=CHUNK) as printed:
        outcome = run_command(command, context.folder, timeout=source.timeout, sink=printed.write, stop=stop)
        if outcome.problem:
            return outcome, (), outcome.problem
        return outcome, (context.keep_stream("stdout", printed),), ""


def _run_for_files(command: Command, source: Source, context: Context, stop: Stop | None) -> _Result:
    folder, pattern = context.folder, source.file
    before = files.stamps_before_run(folder, pattern, source.format) if pattern else {}
    with tempfile.TemporaryDirectory(prefix="crucible-", ignore_cleanup_errors=True) as scratch:
        out = Path(scratch, out_name(source.format)).absolute()
        outcome = run_command(fill_out(command, out), folder, timeout=source.timeout, sink=discard, stop=stop)
        if outcome.problem:
            return outcome, (), outcome.problem
        try:
            found = files.find(out.parent, out.name, source.format, shown_as=OUT)
            if not found and pattern:
                found = files.written_anew(folder, pattern, source.format, before)
            if not found:
                return (
                    outcome,
                    (),
                    "the command wrote nothing at {out}. Check the option that it is given to.",
                )
            return outcome, files.keep(found, context), ""
        except files.FileProblem as problem:
            return outcome, (), str(problem)
