"""The command line: arguments in, text out. Each command's module loads only when it is used."""

from importlib import import_module
from typing import Any

import click

from crucible.base.errors import CrucibleError, InputError
from crucible.base.version import __version__

SECTIONS = {
    "Get started": ("examples", "draft", "peek", "schema"),
    "Judge": ("check", "run", "register", "steelman", "refine"),
    "Gate and read": ("ci", "log", "drift", "report"),
    "Hand over": ("verify", "bundle", "sign", "replay", "export"),
    "Several machines, and agents": ("collect", "merge", "mcp"),
    "For users of crucible-bench": ("import", "assess", "measure", "batch", "verdicts", "review", "registry"),
}
_NAMES = [name for names in SECTIONS.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in SECTIONS["For users of crucible-bench"]:
            command = import_module("crucible.cli.crucible_bench").COMMANDS[cmd_name]
        elif cmd_name in _NAMES:
            command = import_module(f"crucible.cli.{cmd_name}").command
        elif not ctx.resilient_parsing:
            from crucible.base.errors import nearest

            ctx.fail(f"No such command {cmd_name!r}. {nearest(cmd_name, _NAMES)}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(heading):
                formatter.write_dl([(f"{n:8}", c.get_short_help_str(66)) for n, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Nothing partial was recorded.", err=True)
            ctx.exit(130)
        except (CrucibleError, OSError, MemoryError) as error:
            from crucible.cli.common import fail

            fail(ctx, error if isinstance(error, CrucibleError) else _from_the_system(error))


def _from_the_system(error: OSError | MemoryError) -> InputError:
    if isinstance(error, MemoryError):
        return InputError("out of memory. Give the process more, or split the input.")
    place = f"{error.filename}: " if error.filename else ""
    return InputError(f"{place}{error.strerror or error}. Mend that and try again.")


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="crucible", message="%(prog)s %(version)s")
def crucible() -> None:
    """Pair each claim with the result that would refute it, measure it, and seal the verdict.

    Exit codes: 0 done; 1 the gate or a replay failed; 2 bad usage, bad input or a failed write;
    3 a record or baseline does not verify.
    """
