from typing import Any

import click

from crucible.cli.common import adversary_option, json_option, show, theses_argument
from crucible.reports.text import one_line


@click.command("steelman")
@theses_argument
@click.option(
    "--registry", hidden=True, expose_value=False, help="Taken so that `run`'s arguments serve here too."
)
@adversary_option
@json_option
def command(**given: Any) -> None:
    """Give the strongest test against each claim; measure nothing.

    Exits 1 where a bound cannot fail, or prose promises more than its bound tests.
    """
    from crucible.operations.steelman import steelman

    result = steelman(**given)
    lines = (one_line(f"{one.kind:9}  {one.claim_id}  {one.challenge}") for one in result.refutations)
    show(result, lambda: "\n".join(lines), code=int(not result.passed))
