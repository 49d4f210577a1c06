"""What `run` and `check` share."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import adversary_option, note, options, registry_option, report_file, theses_argument

if TYPE_CHECKING:
    from crucible.operations.run import Ran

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
    click.option(
        "--report",
        type=click.Path(),
        callback=report_file,
        metavar="FILE",
        help="Also write a report: .html, .md, .xml or .svg.",
    ),
)


def take_further_parts(given: dict[str, Any]) -> None:
    """`--from parts/*` gives the option one folder and leaves the others among the theses."""
    if given["parts"]:
        given["parts"] += tuple(filter(os.path.isdir, given["thesis"]))
        given["thesis"] = tuple(path for path in given["thesis"] if not os.path.isdir(path))


def progress() -> AbstractContextManager[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        return nullcontext()
    from crucible.cli.progress import progress_line

    return progress_line()


def note_sources(ran: "Ran") -> None:
    for source in ran.unused:
        note(f"source {source!r} was not run, as no claim uses it. Put a needed step in another's 'run'.")
    note_errors(ran.errors)


def note_errors(errors: dict[str, str]) -> None:
    for source, output in errors.items():
        if output.strip():
            note("\n".join([f"source {source} said:", *(f"  | {line}" for line in output.splitlines())]))


def write_report(ran: "Ran", out: str | None) -> None:
    if out is not None:
        from crucible.operations.report import report

        report(ran.registries[0], out=out, line=[entry.thesis.name for entry in ran.assessments])


def require_one_registry(given: dict[str, Any], option: str) -> None:
    if (
        given["registry"] is None
        and len({os.path.dirname(os.path.abspath(path)) for path in given["thesis"]}) > 1
    ):
        raise click.UsageError(
            f"{option} takes one registry, and these theses each have their own. Add --registry."
        )
