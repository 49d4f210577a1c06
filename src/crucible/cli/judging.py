"""Options that `run`, `check` and `ci` share."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import click

from crucible.cli.common import adversary_option, note, options, registry_option, theses_argument

run_options = options(
    theses_argument,
    click.option("--measurements", type=click.Path(), metavar="FILE", help="Deviations for stated claims."),
    click.option(
        "--substrate", type=click.Path(), metavar="FILE", help="Predicted and observed values instead."
    ),
    registry_option,
    click.option(
        "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Run this many sources at once."
    ),
    click.option("--dask", metavar="ADDRESS", help="Run the sources on a Dask cluster."),
    click.option(
        "--from", "parts", multiple=True, type=click.Path(), metavar="DIR", help="Judge what `collect` wrote."
    ),
    adversary_option,
)
gate_options = options(
    click.option("--baseline", type=click.Path(), metavar="FILE", help="[default: crucible-baseline.json]"),
    click.option("--against", metavar="REF", help="Read the baseline from this git ref."),
    click.option("--allow-accepted", is_flag=True, help="With --against: pass what this change accepted."),
    click.option("--partial", is_flag=True, help="Leave out baseline lines that were not measured."),
)


def progress() -> AbstractContextManager[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        return nullcontext()
    from crucible.cli.progress import progress_line

    return progress_line()


def note_errors(errors: dict[str, str]) -> None:
    for source, output in errors.items():
        if output.strip():
            note("\n".join([f"source {source} said:", *(f"  | {line}" for line in output.splitlines())]))
