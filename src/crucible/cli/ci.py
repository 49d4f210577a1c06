from typing import Any

import click

from crucible.cli.common import json_option, registry_argument, show
from crucible.cli.judging import gate_options


@click.command("ci")
@registry_argument
@gate_options
@click.option(
    "--write-baseline", type=click.Path(), metavar="FILE", help="Make the latest results the baseline."
)
@click.option("--accept", metavar="REASON", help="Write it even though the gate fails, and seal why.")
@click.option(
    "--retire", multiple=True, metavar="LINE", help="With --accept: take this line out of the gate."
)
@json_option
def command(**given: Any) -> None:
    """Hold the latest results against a baseline, or write one."""
    from crucible.operations.ci import ci
    from crucible.reports import terminal

    gated = ci(**given)
    show(gated, lambda: terminal.gate(gated.rows), code=int(not gated.passed))
