from typing import Any

import click

from crucible.cli.common import json_option, note, registry_argument, screen, show
from crucible.cli.gating import gate_options, publish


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
def command(out: str | None, **given: Any) -> None:
    """Hold the latest results against a baseline, or write one."""
    from crucible.operations.ci import ci
    from crucible.reports import terminal

    gated = ci(**given)
    publish(gated, out)
    if given["write_baseline"] is not None and not gated.written:
        note(f"{given['write_baseline']} was kept, as the gate fails. To lower it, add --accept REASON.")
    lines = terminal.gated(screen(), gated.rows, gated.baseline, gated.written)
    show(gated, lambda: "\n".join(lines), code=int(not gated.passed))
