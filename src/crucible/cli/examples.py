import os

import click

from crucible.cli.common import json_option, show
from crucible.reports.text import printable


@click.command("examples")
@click.option("--out", default="crucible-examples", show_default=True, type=click.Path(), metavar="DIR")
@json_option
def command(out: str) -> None:
    """Write examples to try and to copy from."""
    from crucible.operations.examples import examples

    result = examples(out)
    first = os.path.join(out, "library", "crucible.toml")
    lines = [*(f"wrote {path}" for path in result.files), f"Try: crucible check {first}"]
    show(result, lambda: printable("\n".join(lines)))
