from typing import Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, show
from crucible.reports.text import one_line


@click.command("drift")
@registry_argument
@line_option
@click.option(
    "--from", "start", metavar="SEAL", help="The earlier assessment.  [default: the one before --to]"
)
@click.option("--to", "end", metavar="SEAL", help="The later assessment.  [default: the latest]")
@json_option
def command(**given: Any) -> None:
    """Show how each verdict and margin moved between two runs."""
    from crucible.operations.drift import drift

    result = drift(**given)
    lines = (
        one_line(f"{m.movement}  {m.verdict.claim.text}") for one in result.comparisons for m in one.moves
    )
    show(result, lambda: "\n".join(lines))
