import sys
from typing import Any

import click

from crucible.cli.common import json_option, note, show
from crucible.cli.handover import choice_options, record_argument
from crucible.cli.judging import note_errors, progress


@click.command("replay")
@record_argument
@choice_options
@click.option("--yes", is_flag=True, help="Run the record's commands without asking.")
@json_option
def command(yes: bool, **given: Any) -> None:
    """Run a record's sources again here, and compare the verdicts.

    This runs whatever commands the record holds, so it shows them and asks first. It records nothing.
    """
    from contextlib import ExitStack

    from crucible.operations.replay import replay
    from crucible.reports.replay import outcome

    with ExitStack() as stack:
        reporters = []

        def confirm(plan: str) -> bool:
            note(plan)
            agreed = yes or _asked()
            # Only now, or the progress line would be drawn over the question.
            reporters.append(stack.enter_context(progress()) if agreed else None)
            return agreed

        def report(status: str) -> None:
            if reporters[0]:
                reporters[0](status)

        result = replay(**given, confirm=confirm, progress=report)
    note_errors(result.errors)
    show(result, lambda: outcome(result), code=0 if result else 1)


def _asked() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    click.echo("Run these with your rights? [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
