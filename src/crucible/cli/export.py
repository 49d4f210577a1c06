from typing import Any

import click

from crucible.cli.common import json_option, registry_option, show, wants_json, write
from crucible.cli.handover import choice_options
from crucible.reports.text import one_line


@click.command("export")
@click.argument("source", default=".crucible", type=click.Path())
@click.option("--format", type=click.Choice(["json", "in-toto"]), default="json", show_default=True)
@click.option("--out", type=click.Path(), metavar="FILE", help="[default: standard output]")
@choice_options
@registry_option
@json_option
def command(**given: Any) -> None:
    """Write a thesis or an assessment as JSON, or for in-toto.

    SOURCE is a thesis file, a registry or a bundle. Nothing of a fenced thesis is exported.
    """
    from crucible.operations.export import export

    result = export(**given)
    if result.out is None and not wants_json():
        write(result.data)
    else:
        show(result, lambda: one_line(f"wrote {result.out}"))
