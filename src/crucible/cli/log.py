from typing import Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, screen, show


@click.command("log")
@registry_argument
@line_option
@click.option("-n", "--limit", type=click.IntRange(1), metavar="N", help="Only the newest N entries.")
@json_option
def command(**given: Any) -> None:
    """List a registry's entries, newest first."""
    from crucible.operations.log import log
    from crucible.reports import terminal

    result = log(**given)
    show(result, lambda: "\n".join(terminal.logged(screen(), result.entries)))
