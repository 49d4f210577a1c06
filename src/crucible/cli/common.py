"""What the commands share: options, and the one way to print."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

import click
import msgspec

from crucible.base.errors import CrucibleError, InputError
from crucible.reports.text import printable

if TYPE_CHECKING:
    from crucible.reports.terminal import Screen

F = TypeVar("F", bound=Callable[..., Any])


class Result(Protocol):
    def as_json(self) -> dict[str, Any]: ...


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> None:
    ctx.meta["json"] = value or ctx.meta.get("json", False)


json_option = click.option(
    "--json",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_remember_json,
    help="Print one JSON document.",
)
theses_argument = click.argument("thesis", nargs=-1, type=click.Path())
registry_argument = click.argument("registry", default=".crucible", type=click.Path())
registry_option = click.option(
    "--registry",
    type=click.Path(),
    metavar="DIR",
    help="Where records go.  [default: .crucible beside the thesis]",
)
adversary_option = click.option(
    "--adversary",
    "adversaries",
    multiple=True,
    metavar="SPEC",
    help="Ask run:COMMAND, python:MODULE:FUNCTION or model:NAME@URL for further tests.",
)
line_option = click.option(
    "--line", metavar="NAME", help="Only this line: a thesis's name, by default its title."
)


def report_file(ctx: click.Context, _: click.Parameter, path: str | None) -> str | None:
    """For an option that names where a report goes, so that a slip shows before anything is measured."""
    if path is not None:
        from crucible.base.files import refuse_input_as_output

        refuse_input_as_output(path)
    return path


def options(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def screen() -> "Screen":
    from crucible.reports.terminal import Screen

    if not sys.stdout.isatty():
        return Screen()
    import shutil

    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    # Windows' older console prints colour codes as text.
    plain = plain or (os.name == "nt" and "WT_SESSION" not in os.environ)
    return Screen(shutil.get_terminal_size().columns, colour=not plain)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def show(result: Result, text: Callable[[], str], *, code: int = 0) -> NoReturn:
    """Print the result as JSON or as text, and end with the exit code."""
    write(_as_json(result.as_json()) if wants_json() else text())
    click.get_current_context().exit(code)


class Document(msgspec.Struct):
    """A result that is plain values already."""

    values: Any

    def as_json(self) -> Any:
        return self.values


def write(output: str | bytes) -> None:
    """Text is written in the terminal's encoding and gets a line end; bytes go out as they are."""
    try:
        if isinstance(output, str):
            sys.stdout.write(output + "\n")
        else:
            sys.stdout.flush()
            sys.stdout.buffer.write(output)
        sys.stdout.flush()
    except OSError as error:
        # Or the interpreter would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(
            f"cannot write to standard output: {error.strerror}. What was sealed stays sealed."
        ) from None


def note(text: str) -> None:
    """Say something on standard error. Users' text in it stays text."""
    click.echo(printable(text), err=True)


def fail(ctx: click.Context, error: CrucibleError) -> NoReturn:
    note(f"error: {error}")
    if ctx.meta.get("json"):
        message = str(error).encode(errors="backslashreplace").decode()
        write(_as_json({"ok": False, "passed": False, "error": message}))
    ctx.exit(error.exit_code)


def _as_json(document: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
