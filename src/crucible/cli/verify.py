import click

from crucible.cli.common import json_option, note, show


@click.command("verify")
@click.argument("record", default=".crucible", type=click.Path())
@json_option
def command(record: str) -> None:
    """Recheck a registry or a bundle. Nothing in it is run."""
    from crucible.operations.verify import verify

    result = verify(record)
    if not result.ok:
        note(f"error: {result.problem}")
    show(result, lambda: "intact" if result.ok else "NOT intact", code=0 if result.ok else 3)
