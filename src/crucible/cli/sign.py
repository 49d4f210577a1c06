from typing import Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, show
from crucible.cli.handover import timestamp_options
from crucible.reports.text import one_line


@click.command("sign")
@registry_argument
@click.option(
    "--key",
    required=True,
    type=click.Path(),
    metavar="FILE",
    help="An SSH key, or the .pub of one in the agent.",
)
@line_option
@timestamp_options
@json_option
def command(**given: Any) -> None:
    """Verify a registry, then sign its latest entries."""
    from crucible.operations.sign import sign

    result = sign(**given)
    lines = [f"signed {entry.seal} ({one_line(entry.thesis.name)})" for entry in result.entries]
    lines.append(f"with {result.key}" + f", timestamped {result.timestamp}" * bool(result.timestamp))
    if result.underived:
        lines.append(
            f"{result.underived} measurement(s) could not be derived again: their evidence is not here"
        )
    show(result, lambda: "\n".join(lines))
