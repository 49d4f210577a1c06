import click

from crucible.cli.common import json_option, show
from crucible.reports.text import one_line


@click.command("merge")
@click.argument("sources", nargs=-1, required=True, type=click.Path())
@click.option("--registry", default=".crucible", show_default=True, type=click.Path(), metavar="DIR")
@json_option
def command(sources: tuple[str, ...], registry: str) -> None:
    """Add other registries to this one, after verifying each."""
    from crucible.operations.merge import merge

    merged = merge(sources, registry=registry)
    lines = [f"added {merged.added} entries to {merged.registry}; {merged.already_there} were there already"]
    lines += [f"fork in {line}: the worst result counts until the next run" for line in merged.forks]
    show(merged, lambda: "\n".join(map(one_line, lines)))
