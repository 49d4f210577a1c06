from typing import Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, show
from crucible.reports.text import one_line


@click.command("log")
@registry_argument
@line_option
@click.option("-n", "--limit", type=click.IntRange(1), metavar="N", help="Only the newest N entries.")
@json_option
def command(**given: Any) -> None:
    """List a registry's entries, newest first."""
    from crucible.operations.log import log

    result = log(**given)
    lines = (
        one_line(f"{e['seal'][:12]}  {e['started_at']}  {e['counts']}  {e['line']}") for e in result.entries
    )
    show(result, lambda: "\n".join(lines))
