import click

from crucible.base.errors import InputError
from crucible.cli.common import json_option, show
from crucible.reports.text import one_line


@click.command("draft")
@click.argument("documents", metavar="DOC...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--out",
    default="crucible.toml",
    show_default=True,
    type=click.Path(allow_dash=True),
    metavar="FILE",
    help="The thesis to write, which must not exist yet. With -, print it.",
)
@click.option("--model", metavar="NAME", help="Let this model pick further sentences.")
@click.option(
    "--endpoint", metavar="URL", help="Its OpenAI-compatible address. The documents are sent there."
)
@json_option
def command(documents: tuple[str, ...], out: str, model: str | None, endpoint: str | None) -> None:
    """Start a thesis from the claims that a README or a paper makes."""
    from crucible.operations.draft import draft

    prints = out == "-"
    result = draft(
        documents, out="crucible.toml" if prints else out, write=not prints, model=model, endpoint=endpoint
    )
    if not result.claims:
        raise InputError(
            f"found no checkable claim in {', '.join(documents)}, so nothing was written. A claim gives a "
            'figure or a comparison, such as "twice as fast", "under 100 kB" or "all tests pass". '
            "To write one yourself, start from `crucible examples`."
        )
    lines = [f"{claim.quoted_in}:{claim.line}  {claim.text}" for claim in result.claims]
    lines.append(f"wrote {out} with {len(result.claims)} claim(s). None passes until it is measured.")
    check = "crucible check" if out == "crucible.toml" else f"crucible check {out}"
    lines.append(f"Next: uncomment each `expect` and its source, put in your own names, and run `{check}`.")
    show(result, lambda: result.text.rstrip() if prints else "\n".join(map(one_line, lines)))
