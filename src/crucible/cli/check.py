from typing import Any

import click

from crucible.cli.common import json_option, show
from crucible.cli.judging import gate_options, note_errors, progress, run_options


@click.command("check")
@run_options
@gate_options
@json_option
def command(**given: Any) -> None:
    """Measure, seal, and fail if a claim has lost standing.

    THESIS is a TOML, JSON or YAML file; the default is crucible.toml.
    """
    from crucible.operations.check import check
    from crucible.reports import terminal

    with progress() as report_progress:
        checked = check(**given, progress=report_progress)
    note_errors(checked.ran.errors)
    lines = (*map(terminal.verdict_line, checked.verdicts), terminal.gate(checked.rows))
    show(checked, lambda: "\n".join(lines), code=int(not checked.passed))
