from typing import Any

import click

from crucible.cli.common import json_option, note, screen, show
from crucible.cli.handover import record_argument, tsa_root_option


@click.command("verify")
@record_argument
@click.option("--expect", multiple=True, metavar="SEAL", help="Fail unless this entry is there.")
@click.option(
    "--signers",
    type=click.Path(),
    metavar="FILE",
    help="Fail unless a key in this allowed-signers file signed.",
)
@click.option("--revoked", type=click.Path(), metavar="FILE", help="Keys that no longer count.")
@tsa_root_option
@click.option(
    "--require-evidence", is_flag=True, help="Fail unless the latest measurements are derived again."
)
@json_option
def command(**given: Any) -> None:
    """Recheck a registry or a bundle. Nothing in it is run."""
    from crucible.operations.verify import verify
    from crucible.reports.verification import verified

    result = verify(**given)
    for problem in result.problems:
        note(f"error: {problem}")
    show(result, lambda: "\n".join(verified(screen(), result)), code=0 if result else 3)
