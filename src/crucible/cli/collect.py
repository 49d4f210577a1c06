from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, show
from crucible.cli.judging import note_errors, progress
from crucible.reports.text import one_line

if TYPE_CHECKING:
    from crucible.model.evidence import Evidence


@click.command("collect")
@click.argument("thesis", default="crucible.toml", type=click.Path())
@click.option("--only", multiple=True, metavar="SOURCE", help="Just this source; may be repeated.")
@click.option("--out", required=True, type=click.Path(), metavar="DIR", help="Where the parts go.")
@click.option("--registry", type=click.Path(), metavar="DIR", help="The one that `check` will be given.")
@click.option("--jobs", type=click.IntRange(1), default=1, metavar="N", help="Run this many sources at once.")
@click.option("--dask", metavar="ADDRESS", help="Run the sources on a Dask cluster.")
@json_option
def command(**given: Any) -> None:
    """Gather evidence here, for `check --from` to judge elsewhere.

    A source that fails is written too, so that its claims get their verdict there.
    """
    from crucible.operations.collect import collect

    with progress() as report_progress:
        collected = collect(**given, progress=report_progress)
    note_errors(collected.errors)
    lines = [f"source {name}: {_summary(evidence)}" for name, evidence in collected.evidence.items()]
    lines.append(f"wrote {len(lines)} part(s) to {collected.out}. Judge them with `crucible check --from`.")
    show(collected, lambda: "\n".join(map(one_line, lines)))


def _summary(evidence: "Evidence") -> str:
    runs = evidence.runs
    if problem := evidence.problem or runs[-1].problem:
        return problem
    files = f"{sum(len(run.files) for run in runs)} file(s)"
    if runs[-1].exit_code is None:
        return files
    return f"{files} from {len(runs)} run(s), exit code {runs[-1].exit_code}"
