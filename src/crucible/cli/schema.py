import click

from crucible.cli.common import json_option, write


@click.command("schema")
@json_option
def command() -> None:
    """Print the JSON Schema of thesis files, for editors."""
    import json

    from crucible.inputs.thesis_file import thesis_schema

    write(json.dumps(thesis_schema(), indent=2))
