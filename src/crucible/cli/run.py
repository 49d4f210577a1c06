from typing import Any

import click

from crucible.cli.common import json_option, show
from crucible.cli.judging import note_errors, progress, run_options


@click.command("run")
@run_options
@json_option
def command(**given: Any) -> None:
    """Measure each claim and seal the verdicts, whatever they are.

    THESIS is a TOML, JSON or YAML file; the default is crucible.toml.
    """
    from crucible.operations.run import run
    from crucible.reports import terminal

    with progress() as report_progress:
        ran = run(**given, progress=report_progress)
    note_errors(ran.errors)
    show(ran, lambda: "\n".join(map(terminal.ran, ran.assessments)))
