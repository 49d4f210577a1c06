"""A one-line status while sources are collected."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def progress_line() -> Iterator[Callable[[str], None] | None]:
    """The callback that sets the status, or None where standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    line = Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        # Drawing takes processor time from the benchmark that it reports on.
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    )
    task = line.add_task("", total=None)
    with ExitStack() as stack:

        def show(status: str) -> None:
            line.update(task, description="".join(c if c.isprintable() else "?" for c in status))
            if not line.live.is_started:
                stack.enter_context(line)

        yield show
