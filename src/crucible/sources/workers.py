"""What a Dask worker does. Everything crosses as plain bytes, and it needs no registry."""

import os
import tempfile
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from crucible.base.errors import CrucibleError
from crucible.base.version import __version__
from crucible.model.source import Source
from crucible.sources.attempts import Attempt, attempt
from crucible.sources.context import Context
from crucible.sources.git import code_of
from crucible.sources.machine import this_platform

CHECKOUT = "CRUCIBLE_CHECKOUT"
"""On a worker: the top of its own checkout, where that is not the path of the client's."""


class Checkout(Struct, frozen=True):
    """What a worker must have. `folder` and `registry` are relative to `top`."""

    collection: str
    version: str
    top: str
    folder: str = "."
    registry: str | None = None
    content: str | None = None
    """The code's digest. Outside git there is none, and the worker must see the file `collection`."""

    @property
    def local_top(self) -> Path:
        return Path(os.environ.get(CHECKOUT) or self.top)


class Answer(Struct, frozen=True):
    attempt: Attempt
    contents: dict[str, bytes] = {}
    """The evidence, by digest."""


@lru_cache(maxsize=16)
def objection(checkout: Checkout) -> str:
    """Why this worker is unfit. Settled once for a collection, whose commands may write tracked files."""
    top = checkout.local_top
    if checkout.version != __version__:
        return f"it has crucible {__version__}, not {checkout.version}. Install the same version there"
    if not (top / checkout.folder).is_dir():
        return f"it has no checkout at that path. Make one, or set {CHECKOUT} to where it is"
    if checkout.content is None:
        shared = (top / checkout.collection).exists()
        return "" if shared else "it does not share the thesis's folder. Share it, or track it with git"
    code = code_of(top / checkout.folder, top / checkout.registry if checkout.registry else None)
    if code is None or code.content != checkout.content:
        return "its checkout is other code. Check out the same commit, with the same changes, on both"
    return ""


def introduce(request: bytes) -> tuple[str, bytes]:
    """This worker's objection, if any, and its platform."""
    return objection(msgspec.msgpack.decode(request, type=Checkout)), msgspec.msgpack.encode(this_platform())


def run_source(request: bytes) -> bytes:
    checkout, source = msgspec.msgpack.decode(request, type=tuple[Checkout, Source])
    try:
        # A worker that joined late has not been asked yet.
        if reason := objection(checkout):
            answer = Answer(Attempt(problem=f"the worker that was to run it was refused: {reason}."))
        else:
            answer = _run(source, checkout.local_top / checkout.folder)
    except CrucibleError as error:
        answer = Answer(
            Attempt(problem="the worker could not run it. See the error shown.", errors=str(error))
        )
    return msgspec.msgpack.encode(answer)


def _run(source: Source, folder: Path) -> Answer:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(prefix="crucible-") as scratch:
        context = Context(folder, Path(scratch), Path(scratch))
        # Dask cannot stop a running task. It only marks it, when the client cancels it or is gone.
        made = attempt(source, context, stop=lambda: task.state == "cancelled")
        files = made.run.files if made.run else ()
        return Answer(made, {file.sha256: context.path_of(file).read_bytes() for file in files})
