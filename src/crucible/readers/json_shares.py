"""A large JSON Lines file is cut in shares, one a processor. The result is the same as in one piece.

The parser holds the interpreter's lock, so threads would not help; forking is unsafe beside threads; and
`multiprocessing` would import the user's main module. So each share gets a plain Python process.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from crucible.readers.json_fields import BLOCK_BYTES, Cut, Cutter, blocks_in

if TYPE_CHECKING:
    from subprocess import Popen

SHARE_BYTES = 20 << 20
"""A smaller share does not repay the start of a process."""
MAX_SHARES = 8


class Share(msgspec.Struct, frozen=True):
    path: str
    start: int
    end: int
    keys: Sequence[str]

    def cuts(self) -> list[Cut]:
        with open(self.path, "rb") as stream:
            stream.seek(self.start)
            return list(map(Cutter(self.keys).cut, blocks_in(stream, self.end - self.start)))


def cuts_in(path: str, start: int, keys: Sequence[str]) -> list[Cut]:
    """Raises as `Cutter.cut` does."""
    size = os.path.getsize(path)
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(size // SHARE_BYTES, processors, MAX_SHARES)
    with open(path, "rb") as stream:
        edges = sorted(
            {start, size, *_row_starts(stream, range(0, size, size // count + 1)[1:] if count else ())}
        )
    shares = [Share(path, *span, keys) for span in pairwise(edges)]
    with ExitStack() as stack:
        workers = [_start(share, stack) for share in shares[1:]]
        cuts = shares[0].cuts() if shares else []
        if workers and keys:
            import numpy  # noqa: F401  It is needed next, and the others started later.
        for share, worker in zip(shares[1:], workers, strict=True):
            output = worker.stdout.read() if worker and worker.stdout else b""
            done = worker is not None and worker.wait() == 0
            # Whatever stopped a worker, doing its share here gives the result or the real error.
            cuts += msgspec.msgpack.decode(output, type=list[Cut]) if done else share.cuts()
    return cuts


def _row_starts(stream: BinaryIO, offsets: Sequence[int]) -> Iterator[int]:
    for offset in offsets:
        stream.seek(offset)
        if (found := stream.read(8 * BLOCK_BYTES).find(b"\n{")) >= 0:
            yield offset + found + 1


def _start(share: Share, stack: ExitStack) -> "Popen[bytes] | None":
    from subprocess import DEVNULL, PIPE, Popen

    # In a frozen or embedded application, sys.executable is that application.
    if not os.path.basename(sys.executable or "").lower().startswith("python"):
        return None
    try:
        # -P, so that no module in the current folder is loaded.
        command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(share).decode()]
        worker = stack.enter_context(Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL))
    except (OSError, ValueError):
        return None
    stack.callback(worker.kill)
    return worker


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.msgpack.encode(msgspec.json.decode(sys.argv[1], type=Share).cuts()))
