from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import adversary_option, json_option, registry_option, show, theses_argument
from crucible.cli.handover import timestamp_options
from crucible.reports.text import one_line

if TYPE_CHECKING:
    from crucible.operations.register import Registered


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
    show(result, lambda: "\n".join(map(_text, result.registrations)))


def _text(one: "Registered") -> str:
    entry = one.entry
    done = "registered" if one.new else "already measured:" if entry.is_assessment else "already registered:"
    stamped = f"\ntimestamped {one.timestamp}" * bool(one.timestamp)
    thesis = f"thesis {one_line(entry.thesis.id)}: {len(entry.thesis.claims)} claim(s)"
    return f"{done} {thesis}\nsealed {entry.seal}{stamped}"
