import click

from crucible.base.errors import missing_extra


@click.command("mcp")
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--allow-run", is_flag=True, help="Let `check` run the commands, Python and judges of a thesis."
)
@click.option("--json", is_flag=True, expose_value=False, help="It speaks JSON in any case.")
def command(folder: str, allow_run: bool) -> None:
    """Serve agents over MCP on stdio, confined to one folder."""
    try:
        from crucible.mcp_server.server import serve
    except ImportError:
        raise missing_extra("mcp", "crucible mcp") from None
    serve(folder, allow_run=allow_run)
