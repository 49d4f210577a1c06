from typing import Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, show, wants_json, write
from crucible.reports.text import one_line


@click.command("report")
@registry_argument
@click.option(
    "--format",
    type=click.Choice(["markdown", "html", "junit", "badge"]),
    help="[default: by the extension of --out, else markdown]",
)
@click.option("--out", type=click.Path(), metavar="FILE", help="Write here instead of to standard output.")
@line_option
@json_option
def command(**given: Any) -> None:
    """Verify a registry, then write up its latest results."""
    from crucible.operations.report import report

    result = report(**given)
    if result.out or wants_json():
        show(result, lambda: one_line(f"wrote {result.out}"))
    write(result.text.encode())
