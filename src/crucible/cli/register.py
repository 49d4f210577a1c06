from typing import Any

import click

from crucible.cli.common import adversary_option, json_option, registry_option, show, theses_argument
from crucible.cli.handover import timestamp_options
from crucible.reports.text import one_line


@click.command("register")
@theses_argument
@registry_option
@adversary_option
@timestamp_options
@json_option
def command(**given: Any) -> None:
    """Seal the claims and their bounds before measuring them."""
    from crucible.operations.register import register

    result = register(**given)
    lines = (
        f"{'registered' if one.new else 'already registered:'} thesis {one_line(one.entry.thesis.id)}: "
        f"{len(one.entry.thesis.claims)} claim(s)\nsealed {one.entry.seal}"
        + f"\ntimestamped {one.timestamp}"
        * bool(one.timestamp)
        for one in result.registrations
    )
    show(result, lambda: "\n".join(lines))
