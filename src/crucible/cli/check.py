from typing import Any

import click

from crucible.cli.common import json_option, screen, show
from crucible.cli.gating import gate_options, publish
from crucible.cli.judging import (
    note_sources,
    progress,
    require_one_registry,
    run_options,
    take_further_parts,
    write_report,
)


@click.command("check")
@run_options
@gate_options
@json_option
def command(report: str | None, out: str | None, **given: Any) -> None:
    """Measure, seal, and fail if a claim has lost standing.

    THESIS is a TOML, JSON or YAML file; the default is crucible.toml.
    """
    from crucible.operations.check import check
    from crucible.reports import terminal

    take_further_parts(given)
    if report is not None:
        require_one_registry(given, "--report")
    with progress() as report_progress:
        checked = check(**given, progress=report_progress)
    note_sources(checked.ran)
    write_report(checked.ran, report)
    publish(checked.gated, out)
    lines = terminal.checked(screen(), checked.assessments, checked.rows)
    show(checked, lambda: "\n".join(lines), code=int(not checked.passed))
