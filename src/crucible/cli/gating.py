"""What `check` and `ci` share: the gate's options, its summary, and what GitHub Actions is told."""

import os
from typing import TYPE_CHECKING

import click

from crucible.cli.common import options, report_file, wants_json, write

if TYPE_CHECKING:
    from crucible.operations.baselines import Gated

gate_options = options(
    click.option("--baseline", type=click.Path(), metavar="FILE", help="[default: crucible-baseline.json]"),
    click.option("--against", metavar="REF", help="Read the baseline from this git ref."),
    click.option("--allow-accepted", is_flag=True, help="With --against: pass what this change accepted."),
    click.option("--partial", is_flag=True, help="Leave out baseline lines that were not measured."),
    click.option(
        "--out",
        type=click.Path(),
        callback=report_file,
        metavar="FILE",
        help="Write the Markdown summary here.",
    ),
)


def publish(gated: "Gated", out: str | None) -> None:
    on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    if out is None and not on_github:
        return
    from crucible.base.files import write_failed, write_output
    from crucible.reports.github import annotations
    from crucible.reports.markdown import gate_summary

    summary = gate_summary(gated.rows, gated.baseline).encode(errors="replace")
    if out is not None:
        write_output(out, summary)
    if on_github and (commands := "\n".join(annotations(gated.rows, _thesis_text))):
        if wants_json():
            click.echo(commands, err=True)
        else:
            write(commands)
    if on_github and (step_summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            with open(step_summary, "ab") as file:
                file.write(b"\n" + summary)
        except OSError as error:
            raise write_failed(step_summary, error) from None


def _thesis_text(path: str) -> str:
    """Empty where the file has gone, so that the annotation still names it."""
    from crucible.base.documents import decode_text
    from crucible.base.errors import InputError
    from crucible.base.files import read_input
    from crucible.sources.git import work_tree

    here = os.path.join(work_tree(os.curdir) or os.curdir, path)
    try:
        return decode_text(read_input(here), path) if os.path.isfile(here) else ""
    except InputError:
        return ""
