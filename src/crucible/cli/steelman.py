from typing import Any

import click

from crucible.cli.common import adversary_option, json_option, screen, show, theses_argument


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
    from crucible.reports import terminal

    result = steelman(**given)
    lines = terminal.challenged(screen(), result.refutations)
    show(result, lambda: "\n".join(lines), code=int(not result.passed))
