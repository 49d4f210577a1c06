from typing import Any

import click

from crucible.cli.common import json_option, note, screen, show
from crucible.cli.judging import (
    note_sources,
    progress,
    require_one_registry,
    run_options,
    take_further_parts,
    write_report,
)


@click.command("run")
@run_options
@click.option("--bundle", type=click.Path(), metavar="PATH", help="Also write a bundle: a folder or a .zip.")
@json_option
def command(report: str | None, bundle: str | None, **given: Any) -> None:
    """Measure each claim and seal the verdicts, whatever they are.

    THESIS is a TOML, JSON or YAML file; the default is crucible.toml.
    """
    from crucible.operations.run import run
    from crucible.reports import terminal

    take_further_parts(given)
    if report is not None:
        require_one_registry(given, "--report")
    if bundle is not None:
        from crucible.inputs.thesis_file import load_theses
        from crucible.operations import bundle as bundling

        given["thesis"] = load_theses(given["thesis"])
        bundling.refuse_bundling(given["thesis"], bundle, given["registry"])
    with progress() as report_progress:
        ran = run(**given, progress=report_progress)
    note_sources(ran)
    write_report(ran, report)
    if bundle is not None:
        from crucible.cli.bundle import bundle_text

        note(bundle_text(bundling.bundle(ran.registries[0], out=bundle, seal=ran.assessments[0].seal)))
    show(ran, lambda: "\n".join(terminal.ran(screen(), ran.assessments)))
