"""Running one command, or one Python function, in a child process that leaves nothing behind."""

import io
import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NoReturn

from msgspec import Struct, structs

from crucible.sources.process_trees import ProcessTree

MAX_OUTPUT = 2 << 30
TAIL_BYTES = 4000
TAIL_LINES = 20
# The heading tells nothing that its frames do not, and reads as if crucible itself had crashed.
_TRACEBACK_HEADING = re.compile(r"\W*(?:E +|Exception Group )?Traceback(?: \(most recent call last\))?:")
GRACE = 0.5
"""Seconds that a command has to obey SIGTERM, and that its children have to finish writing after it."""
_TICK = 0.05

Stop = Callable[[], bool]


class Outcome(Struct, frozen=True):
    exit_code: int | None
    """None if the command was not found, was killed or timed out."""
    duration: float
    output: bytes = b""
    """Standard output, unless it went to a sink; or the JSON that a function returned."""
    errors: str = ""
    """The end of the error output, or else of standard output. To be shown, never stored."""
    problem: str = ""
    """Why there is no exit code or no returned value, and what to do. Safe to store."""


def run_command(
    command: str | Sequence[str],
    folder: Path,
    *,
    timeout: float,
    stdin: bytes | None = None,
    sink: Callable[[bytes], object] | None = None,
    stop: Stop | None = None,
) -> Outcome:
    """A string goes through the shell, a list does not. `sink` takes standard output as it comes.

    Ctrl-C reaches only the main thread, so a caller in another passes `stop`, which is polled.
    """
    output = io.BytesIO()
    with ExitStack() as stack:
        stack.enter_context(ending_on_signals())
        feed: IO[bytes] | int = subprocess.DEVNULL
        if stdin is not None:
            feed = file = stack.enter_context(tempfile.TemporaryFile())
            file.write(stdin)
            file.seek(0)
        try:
            started = time.perf_counter()
            tree = ProcessTree(command, folder, os.environ, feed)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            return Outcome(None, 0.0, problem=f"the command could not be started ({reason}). {_INSTALL}")
        outcome = _supervise(tree, started, timeout, sink or output.write, stop)
    return structs.replace(outcome, output=output.getvalue())


def call_function(
    target: str, folder: Path, *, timeout: float, arguments: Sequence[object] = (), stop: Stop | None = None
) -> Outcome:
    """Call `module:function` with JSON arguments. Barring a problem, `output` is its value as JSON."""
    with tempfile.TemporaryDirectory(prefix="crucible-", ignore_cleanup_errors=True) as scratch:
        value = Path(scratch, "value.json")
        # -B leaves no __pycache__, and -P keeps the script's neighbours from hiding the user's modules.
        command = [sys.executable, "-B", "-P", str(Path(__file__).with_name("child.py")), target, str(value)]
        given = json.dumps(list(arguments)).encode()
        outcome = run_command(command, folder, timeout=timeout, stdin=given, sink=discard, stop=stop)
        if outcome.exit_code == 0 and value.exists():
            return structs.replace(outcome, output=value.read_bytes())
    if outcome.problem.startswith(_NOT_FOUND):
        problem = f"{target} could not be imported. Check the name, and that its imports are installed."
    else:
        problem = outcome.problem or f"{target} failed, or returned no usable value. See its error output."
    return structs.replace(outcome, problem=problem)


def discard(chunk: bytes) -> None:
    """The sink for standard output that is no evidence."""


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that children and scratch files go."""

    def unwind(number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    taken = []
    if threading.current_thread() is threading.main_thread():
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


class _Drain(threading.Thread):
    """Empties one pipe. A file in its place would be cut short by a tool that opens /dev/stdout."""

    def __init__(self, pipe: IO[bytes] | None, sink: Callable[[bytes], object]) -> None:
        super().__init__(daemon=True)
        assert pipe
        self.pipe, self.sink = pipe, sink
        self.tail = b""
        self.problem = ""
        self.last_call = False
        self.start()

    def run(self) -> None:
        size = 0
        with self.pipe:
            for chunk in self._chunks():
                self.tail = (self.tail + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]
                size += len(chunk)
                if size > MAX_OUTPUT and self.sink is not discard:
                    self.problem = "the command printed more than 2 GiB. Have it write to {out} instead."
                    return
                try:
                    self.sink(chunk)
                except OSError as error:
                    self.problem = f"the command's output could not be kept ({error.strerror}). Make room."
                    return

    def _chunks(self) -> Iterator[bytes]:
        if sys.platform == "win32":
            yield from iter(lambda: self.pipe.read(1 << 16), b"")
        else:
            # A process that could not be ended may hold the pipe open for ever, so never block on it.
            ready = select.poll()
            ready.register(self.pipe, select.POLLIN)
            while not self.last_call:
                if ready.poll(_TICK * 1000):
                    if not (chunk := self.pipe.read(1 << 16)):
                        return
                    yield chunk
            if ready.poll(0):
                yield self.pipe.read(1 << 20)  # as much as a pipe can hold

    def finish(self) -> str:
        self.last_call = True
        self.join()
        lines = self.tail.decode(errors="replace").strip().splitlines()
        return "\n".join([line for line in lines if not _TRACEBACK_HEADING.match(line)][-TAIL_LINES:])


def _supervise(
    tree: ProcessTree, started: float, timeout: float, sink: Callable[[bytes], object], stop: Stop | None
) -> Outcome:
    exited = threading.Event()
    duration = 0.0

    def wait() -> None:
        # Popen.wait with a timeout polls, which would blur the duration by up to 50 ms.
        nonlocal duration
        tree.process.wait()
        duration = time.perf_counter() - started
        exited.set()

    problem = ""
    tidy = False
    try:
        threading.Thread(target=wait, daemon=True).start()
        out, err = _Drain(tree.process.stdout, sink), _Drain(tree.process.stderr, discard)
        while not problem and not exited.wait(_TICK):
            if time.perf_counter() - started > timeout:
                problem = _timed_out(timeout)
            elif stop and stop():
                problem = "the command was stopped. Run it again."
            else:
                problem = out.problem
        if not problem:
            out.join(GRACE)
            err.join(_TICK if out.is_alive() else GRACE)
            tidy = not (out.is_alive() or err.is_alive())
    finally:
        try:
            if not exited.is_set() and tree.ask_to_end():
                exited.wait(GRACE)
        finally:
            tree.end(strays=not tidy)
    exited.wait(10 * GRACE)
    printed, errors = out.finish(), err.finish()
    late = _timed_out(timeout) if duration > timeout else ""
    problem = problem or out.problem or late or _no_answer(tree.process.returncode, errors)
    exit_code = None if problem else tree.process.returncode
    return Outcome(exit_code, round(duration, 6), errors=errors or printed, problem=problem)


_NOT_FOUND = "the command was not found"
_INSTALL = "Check its name, and that it is installed and executable."


def _timed_out(timeout: float) -> str:
    return f"the command timed out after {timeout:g} s. Raise 'timeout', or make it finish sooner."


def _no_answer(code: int, errors: str) -> str:
    """Why an exit code is not the command's own answer; empty where it is."""
    if code in (126, 127):
        return f"{_NOT_FOUND} or could not be run (exit code {code}). {_INSTALL}"
    if sys.platform == "win32":
        if code == 9009 or (code == 1 and "is not recognized as an internal or external" in errors):
            return f"{_NOT_FOUND}. {_INSTALL}"
        if 0xC0000000 <= code < 0xD0000000:
            return f"the command crashed (status {code:#x}). Find out why, and run it again."
    # A shell, a wrapper script or a container reports a child's death by signal N as 128 + N.
    elif code < 0 or 128 < code < 128 + signal.NSIG:
        number = -code if code < 0 else code - 128
        return f"the command was killed by signal {number}. Find out why, and run it again."
    return ""
